#include "device/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace ppt::device {
namespace {

/// The driver copies so much pageable memory into its queue of commands, and returns at once
/// (CUDA programming guide, "Concurrent Execution between Host and Device").
constexpr Bytes kLargestInlineCopy{64U << 10U};

std::vector<std::byte> parameters_of(const emulator::Kernel& kernel, const void* const* arguments) {
  std::vector<std::byte> bytes(kernel.parameter_bytes);
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (arguments == nullptr || arguments[i] == nullptr) {
      throw Failure(Problem::kInvalidValue, fmt::format("its argument {} is missing", i + 1));
    }
    const auto [offset, size] = kernel.parameters[i];
    std::memcpy(bytes.data() + offset, arguments[i], size);
  }
  return bytes;
}

/// After CUDA's "API synchronization behavior".
bool host_waits_for(const std::optional<Transfer>& transfer, bool asynchronous) {
  if (!transfer) return !asynchronous;
  if (transfer->route == Route::kPinned) return !asynchronous;
  if (transfer->route != Route::kPageable) return false;
  return !asynchronous || transfer->direction == Transfer::Direction::kToHost ||
         transfer->size > kLargestInlineCopy;
}

/// The legacy stream waits for others.
Backlog::Selection work_of(const Stream& stream) {
  return [number = stream.number](const Backlog::Entry& entry) {
    return number == 0 || entry.stream == number;
  };
}

Backlog::Selection records_of(const Event& event) {
  return [state = event.state](const Backlog::Entry& entry) {
    return std::ranges::count(entry.events, state) > 0;
  };
}

}  // namespace

Module& Context::load(const CodeImage& image) {
  return modules_.emplace_back(image, gpu(), device.options(), device.supervisor(),
                               memory.device());
}

KernelLaunch Context::prepare(const Function& function, const LaunchRequest& request,
                              const void* const* arguments) {
  function.module->make_ready(function);
  if (const std::string& lacking = function.kernel->unsupported;
      !lacking.empty() && device.options().isa == Isa::kSass) {
    throw Failure(Problem::kNotSupported,
                  lacking + "; without --sass, the kernel's PTX would be tried");
  }
  if (!function.warning.empty()) warn(function.warning);
  emulator::Launch launch = checked_launch(function, request, gpu());
  launch.parameters = parameters_of(*function.kernel, arguments);
  launch.stack = {settings.limits[Limit::kStack]};
  launch.heap = {settings.limits[Limit::kHeap]};
  std::optional<int> priority;
  if (request.priority) priority = std::clamp(*request.priority, Streams::kHighestPriority, 0);
  return {function.kernel, std::move(launch), function.note,          priority,
          nullptr,         nullptr,           request.is_programmatic};
}

void Context::launch_graph(ExecutableHandle handle, StreamHandle stream) {
  Executable& executable = graphs.executable(handle);
  streams.forbid_capture(stream);
  // These are copies, since other threads may call while a host function of the graph runs.
  const std::shared_ptr<const Plan> plan = executable.plan();
  const EventState last_launch = executable.last_launch();
  const std::uint64_t number = streams.at(stream).number;
  graphs.memory.launch(plan->memory_steps, (executable.flags() & Executable::kFreeOnLaunch) != 0);
  device.submit(number, EventWait{last_launch});
  device.launch(number, plan->graph);
  device.submit(number, EventRecord{last_launch});
  device.after_submitted(number, [plan] {});  // keeps its memory and its user objects until then
}

void* Context::allocate(StreamHandle stream, PoolHandle pool, Bytes size) {
  streams.forbid_waiting_for_capture(stream);
  const bool captures = streams.at(stream).captures();
  if (!captures) streams.forbid_unsafe_call();
  if (!captures || size.value == 0) return pools.allocate(pool, size);
  if (pools.at(pool).kind != Memory::Kind::kDevice)
    throw Failure(Problem::kNotSupported, "a graph can allocate only device memory");
  void* begin = nullptr;
  streams.capture(stream, [&](GraphHandle graph) {
    const MemoryStep step = graphs.memory.plan_allocation(size, graph);
    begin = step.block->begin;
    return NodeWork{step};
  });
  return begin;
}

void Context::release(StreamHandle stream, void* begin) {
  streams.forbid_waiting_for_capture(stream);
  const Stream& own = streams.at(stream);
  if (begin == nullptr) return;
  if (memory.is_managed(begin) && !is_stream_ordered(begin))
    throw Failure(Problem::kNotSupported, "managed memory cannot be freed in a stream");
  if (!own.captures()) {
    streams.forbid_unsafe_call();
    return release_after_submitted(own.number, begin);
  }
  streams.capture(stream, [&](GraphHandle graph) {
    return NodeWork{graphs.memory.plan_release(begin, graph)};
  });
}

bool Context::is_stream_ordered(const void* begin) const {
  return pools.owner_of(begin) || graphs.memory.has(begin);
}

void Context::release_after_submitted(std::uint64_t stream, void* begin) {
  if (graphs.memory.has(begin)) {
    return device.after_submitted(stream, [this, block = graphs.memory.release(begin)] {
      memory.discard(range_of(block->begin, block->size));
    });
  }
  if (!pools.owner_of(begin)) memory.require_start(begin, Memory::Kind::kDevice);
  device.after_submitted(stream, [this, begin] {
    pools.owner_of(begin) ? pools.release(begin) : memory.release(begin);
  });
}

void Context::copy(StreamHandle stream, const Copy& copy, bool asynchronous) {
  streams.at(stream);
  if (!asynchronous) {
    streams.forbid_capture(stream);
    wait_for({});
  }
  if (copy.empty()) return;
  device.follow_host();
  const std::optional<Transfer> transfer = check(copy, memory);
  streams.submit(stream, copy);
  if (host_waits_for(transfer, asynchronous) && !streams.at(stream).captures())
    device.wait_for(end_of(stream));
}

void Context::call_library(StreamHandle stream, const LibraryWork& work) {
  if (work.returns_to_host) {
    streams.forbid_capture(stream);
    wait_for({});
  }
  streams.submit(stream, work);
  if (work.returns_to_host) device.wait_for(end_of(stream));
}

void Context::wait_for(const Frontier& point) {
  device.wait_for(point);
  device.flush_output();
  sticky_ = device.fault();
  if (sticky_) throw Failure(*sticky_);
}

Frontier Context::end_of(StreamHandle stream) {
  const Stream own = streams.at(stream);  // another thread may destroy it during the wait
  device.backlog().finish(work_of(own));
  return device.order().end_of(own.number);
}

bool Context::can_finish(StreamHandle stream) {
  streams.forbid_capture(stream);
  streams.forbid_unsafe_call();
  return !device.backlog().still_has(work_of(streams.at(stream)));
}

bool Context::can_finish(EventHandle event) {
  return !device.backlog().still_has(records_of(streams.events.at(event)));
}

void Context::synchronize() {
  device.backlog().finish();
  wait_for(device.order().end_of_all());
  pools.release_excess();
}

void Context::synchronize(StreamHandle stream) {
  streams.forbid_capture(stream);
  streams.forbid_unsafe_call();
  wait_for(end_of(stream));
  pools.release_excess();
}

void Context::synchronize(EventHandle event) {
  device.backlog().finish(records_of(streams.uncaptured(event)));
  wait_for(streams.uncaptured(event).state->value_or(Mark{}).point);
  pools.release_excess();
}

double Context::elapsed_us(EventHandle start, EventHandle end) {
  wait_for({});
  const auto time_of = [&](EventHandle handle) {
    device.backlog().finish(records_of(streams.uncaptured(handle)));
    const Event& event = streams.uncaptured(handle);
    require(event.is_timed && event.state->has_value(), Problem::kInvalidHandle);
    return device.time_of(**event.state);
  };
  const double end_us = time_of(end);
  return end_us - time_of(start);
}

void Context::reset() {
  // Graphs and pools give their memory back first, as the device frees all that is left.
  device.backlog().finish();
  graphs.clear();
  pools.reset();
  device.reset();
  textures.destroy_all();
  arrays.forget_all();
  for (Module& module : modules_) module.reset();
  streams.clear();
  settings = Settings(gpu());
  sticky_.reset();
}

}  // namespace ppt::device
