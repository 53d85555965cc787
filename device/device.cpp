#include "device/device.hpp"

#include <algorithm>

#include "core/support/default_floats.hpp"
#include "device/kept_operation.hpp"
#include "device/kernel_runner.hpp"
#include "device/library_repeats.hpp"
#include "device/limits.hpp"
#include "engine/demands.hpp"

namespace ppt::device {

Device::Device(std::vector<Gpu> gpus, Options options, Supervisor& supervisor)
    : gpus_(std::move(gpus)),
      options_(std::move(options)),
      supervisor_(supervisor),
      memory_(gpus_),
      runner_(std::make_unique<KernelRunner>(gpus_, options_, supervisor, memory_)),
      library_repeats_(std::make_unique<LibraryRepeats>()),
      clock_(gpu(), options_.launch),
      wall_clock_(gpu(), options_.launch) {}

Device::~Device() = default;

void Device::after_submitted(std::uint64_t stream, std::function<void()> action) {
  backlog_.empty() ? action() : backlog_.push_back({stream, {}, std::move(action)});
}

void Device::submit(std::uint64_t stream, const Operation& operation) {
  if (backlog_.empty()) return run(stream, operation);
  const auto kept = std::make_shared<KeptOperation>(operation, memory_);
  backlog_.push_back(
      {stream, events_recorded_by(operation), [=, this] { run(stream, kept->operation()); }});
}

void Device::launch(std::uint64_t stream, const Graph& graph) {
  if (backlog_.empty()) return run(stream, graph, {order_.next_in(stream), {}});
  backlog_.push_back({stream, events_recorded_by(graph),
                      [=, this] { run(stream, graph, {order_.next_in(stream), {}}); }});
}

void Device::run(std::uint64_t stream, const Operation& operation) {
  Position at{order_.next_in(stream), {stream, 0}, Command::Issue::kQueued};
  dispatch(operation, at);
}

void Device::run(std::uint64_t stream, const Graph& graph, GraphProgress progress) {
  for (const Graph::Node& node : std::span(graph.nodes).subspan(progress.ends.size())) {
    if (backlog_.has_suspended_kernel()) {
      return backlog_.push_front(
          {stream, events_recorded_by(graph), [=, this] { run(stream, graph, progress); }});
    }
    Frontier point = node.after.empty() ? progress.start : Frontier{};
    for (const std::size_t earlier : node.after) point.include(progress.ends[earlier]);
    Position at{point, {stream, node.branch}, progress.issue};
    dispatch(node.operation, at);
    progress.issue = at.issue;
    progress.ends.push_back(std::move(point));
  }
  Frontier& end = order_.next_in(stream);
  if (!progress.ends.empty()) end.drop(progress.start);
  for (const Frontier& point : progress.ends) end.include(point);
}

void Device::dispatch(const Operation& operation, Position& at) {
  const auto* const function = std::get_if<HostFunction>(&operation);
  if (fault() && (function == nullptr || !function->runs_after_fault)) return;
  follow_host();
  std::visit([&](const auto& typed) { this->execute(typed, at); }, operation);
  if (function == nullptr) memory_.managed().forget_touches();
}

void Device::execute(const KernelLaunch& launch, Position& at) {
  if (launch.make_runtime) return run_family(launch, at);
  KernelLaunch own = launch;
  const Command command = place(own, at);
  if (!backlog_.can_suspend(*launch.kernel)) return run_kernel(std::move(own), command);
  own.launch.host = &backlog_;
  backlog_.start(*launch.kernel, {command.stream, {}, [=, this] { run_kernel(own, command); }});
}

void Device::run_kernel(KernelLaunch launch, Command command) {
  const DefaultFloats floats;
  const std::vector<Demand> demands = runner_->run(std::move(launch), command);
  memory_.managed().forget_touches();  // again, if the kernel was suspended
  schedule(command, demands);
  if (!runner_->has_reached_count()) return;
  flush_output();
  supervisor_.end_program();
}

void Device::execute(const Copy& copy, Position& at) {
  const std::optional<Transfer> on_gpu = check(copy, memory_);
  const std::vector<HostCopy> written = perform(copy, memory_, runner_->ledger());
  if (memory_.is_managed(copy.to.begin)) {
    const bool on_device = on_gpu && on_gpu->direction != Transfer::Direction::kToHost;
    const Pagings evictions =
        memory_.managed().overwrite(range_of(copy.to.begin, copy.to.span(copy.box)), on_device);
    migrate(Transfer::Direction::kToHost, Route::kMigration, evictions, at);
  }
  if (!on_gpu) {  // The host copies within its own memory, as it does to stage pageable memory.
    return pass_host_time(transfer_time_us(Route::kPageable, copy.size(), gpu()));
  }
  transfer(*on_gpu, at);
  if (on_gpu->direction == Transfer::Direction::kToHost) return;
  for (const HostCopy& bytes : written) note_written(bytes);
}

void Device::execute(const LibraryWork& work, Position& at) {
  const DefaultFloats floats;
  Ledger& ledger = runner_->ledger();
  ledger.begin_operation();
  const LibraryOutcome outcome = options_.sample ? perform(work, memory_, ledger, true)
                                                 : library_repeats_->perform(work, memory_, ledger);
  if (!outcome.cost) return;
  fetch_operands(outcome, at);
  std::vector<LibraryCall> calls(gpus_.size());
  std::vector<Demand> demands(gpus_.size());
  for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
    calls[gpu].name = work.name;
    calls[gpu].estimate = outcome.cost(gpus_[gpu], options_.launch);
    demands[gpu] = demand_of(calls[gpu].estimate, gpus_[gpu]);
  }
  if (!options_.reports_all()) calls.clear();
  const Command command = place(Command::Kind::kLibraryCall, at);
  runner_->note(command);
  schedule(command, demands, calls);
  if (options_.trace_folder)
    supervisor_.warn("a trace holds no calls of libraries, so its total time is not the program's");
  for (const HostCopy& bytes : outcome.written) note_written(bytes);
  if (outcome.written_to_host.value > 0)
    transfer({Transfer::Direction::kToHost, Route::kPinned, outcome.written_to_host}, at);
  if (outcome.returned.value > 0)
    transfer({Transfer::Direction::kToHost, Route::kPageable, outcome.returned}, at);
}

void Device::execute(const HostFunction& function, Position& at) {
  flush_output();
  // The function must read a time after the work before it, and the program's clocks never go back.
  for (const auto& [track, command] : at.point.last()) wall_clock_.wait_for(command);
  const Frontier point = at.point;  // other threads may change the stream while the function runs
  const double before_us = host_us();
  function.run();
  // Events hear only of a long function, which then holds up what is submitted after it.
  const double long_us = host_us() - before_us;
  if (long_us == 0) return;
  for (const auto& [track, command] : point.last()) {
    clock_.wait_for(command);
    if (const auto span = clock_.watch(command))
      clock_.pass_host_time(std::max(0.0, (*span)->end_us + long_us - host_us()));
  }
}

void Device::execute(const EventRecord& record, Position& at) {
  Mark mark{at.point, host_us(), {}};
  for (const auto& [track, command] : at.point.last()) {
    if (auto span = clock_.watch(command)) mark.spans.push_back(std::move(span));
  }
  *record.event = std::move(mark);
}

void Device::execute(const EventWait& wait, Position& at) {
  if (const std::optional<Mark>& mark = *wait.event) at.point.include(mark->point);
}

Command Device::place(Command::Kind kind, Position& at) {
  Command command = order_.place(at.point, at.track);
  command.kind = kind;
  command.issue = at.issue;
  last_was_graph_node_ = at.issue != Command::Issue::kQueued;
  if (at.issue == Command::Issue::kFirstGraphNode) at.issue = Command::Issue::kGraphNode;
  return command;
}

Command Device::place(KernelLaunch& launch, Position& at) {
  // The scheduler takes a programmatic launch to come the way that the command before it did.
  const bool continues =
      at.issue == (last_was_graph_node_ ? Command::Issue::kGraphNode : Command::Issue::kQueued);
  Command command = place(Command::Kind::kKernel, at);
  if (launch.is_programmatic && continues) command.issue = Command::Issue::kProgrammatic;
  command.priority = launch.priority.value_or(command.priority);
  launch.launch.clock = &kernels_clock_;
  L2Policy& policy = launch.launch.l2_policy;
  if (policy.window && !l2_set_aside_) l2_set_aside_ = first_persisting_l2(gpu());
  policy.set_aside = l2_set_aside_.value_or(Bytes{});
  if (policy.set_aside.value > 0) policy.resets = l2_resets_;
  return command;
}

Command Device::place(const Transfer& transfer, Position& at) {
  Command command = place(Command::Kind::kTransfer, at);
  command.transfer = transfer;
  runner_->note(command);
  return command;
}

void Device::transfer(const Transfer& transfer, Position& at) {
  const Command command = place(transfer, at);
  std::vector<Demand> demands;
  demands.reserve(gpus_.size());
  for (const Gpu& one : gpus_) demands.push_back(demand_of(transfer, one));
  schedule(command, demands);
}

void Device::schedule(const Command& command, std::span<const Demand> demands,
                      std::span<const LibraryCall> calls) {
  const Demand& own = demands.front();
  clock_.submit(command, own);
  kernels_clock_.advance({(own.gap_us + own.time_us) * 1e-6 * gpu().clock.value});
  // The host's faults are noticed only after the fact. The program's clocks ran while it really
  // faulted, and a second charge would fall into whatever it times next.
  const bool is_past = command.transfer.route == Route::kFaults &&
                       command.transfer.direction == Transfer::Direction::kToHost;
  wall_clock_.submit(command, is_past ? Demand{} : own);
  clock_.forget_past();
  wall_clock_.forget_past();
  supervisor_.report(command, demands, calls);
}

void Device::wait_for(const Frontier& point) {
  follow_host();
  note_waiting_thread(point);
  advance_host_to(point);
}

void Device::note_waiting_thread(const Frontier& point) {
  const bool in_own_stream =
      std::ranges::any_of(point.last(), [](const auto& last) { return last.first.first != 0; });
  if (!in_own_stream || options_.launch == LaunchMode::kIsolated) return;
  if (!first_waiter_) first_waiter_ = std::this_thread::get_id();
  if (first_waiter_ == std::this_thread::get_id()) return;
  supervisor_.warn(
      "several threads wait for streams, and are timed as one: their work overlaps less than on a "
      "card, and its start times differ from run to run");
}

void Device::advance_host_to(const Frontier& point) {
  for (const auto& [track, command] : point.last()) {
    clock_.wait_for(command);
    wall_clock_.wait_for(command);
  }
  order_.host_waits_for(point);
}

double Device::time_of(const Mark& mark) {
  wait_for(mark.point);
  double time_us = mark.host_us;
  for (const auto& span : mark.spans) time_us = std::max(time_us, (*span)->end_us);
  return time_us;
}

void Device::refuse(const std::string& mangled_name, const std::string& reason) {
  after_submitted(0, [=, this] { runner_->refuse(mangled_name, reason); });
}

void Device::note_written(const HostCopy& bytes) { runner_->note_written(bytes); }

void Device::forget_launches() { runner_->forget_launches(); }

std::optional<Problem> Device::fault() const { return runner_->fault(); }

void Device::flush_output() { runner_->flush_output(); }

void Device::reset() {
  backlog_.finish();
  wait_for(order_.end_of_all());
  runner_->reset();
  l2_set_aside_.reset();
  memory_.release_all();
}

}  // namespace ppt::device
