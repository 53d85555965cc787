// The attributes of streams, and the lines that access-policy windows keep in L2.

#include "drivers/cuda/api/stream_attributes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/hardware/architecture.hpp"
#include "drivers/cuda/call.hpp"
#include "drivers/cuda/properties.hpp"

namespace ppt::cuda {
namespace {

/// Those of `cudaLaunchAttributeID` that a stream has.
enum class Attribute : int {
  kWindow = 1,
  kSynchronizationPolicy = 3,
  kPriority = 8,
  kSyncDomainMap = 9,
  kSyncDomain = 10,
};

template <class Value>
Value value_at(const void* from) {
  require(from != nullptr);
  Value value{};
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

int number_at(const void* from, int least, int most) {
  const auto number = value_at<int>(from);
  require(number >= least && number <= most);
  return number;
}

void set_priority(Context& context, device::Stream& stream, int priority) {
  stream.priority = std::clamp(priority, device::Streams::kHighestPriority, 0);
  context.device.after_submitted(
      stream.number, [&device = context.device, number = stream.number, own = stream.priority] {
        device.order().set_priority(number, own);
      });
}

[[noreturn]] void refuse_attribute() {
  throw Refusal(Status::kInvalidValue, "a stream has no such attribute");
}

}  // namespace

L2Window l2_window_at(const void* value, const Gpu& gpu) {
  static_assert(sizeof(L2Window) == 32);
  const auto window = value_at<L2Window>(value);
  const auto refuse_unless = [](bool condition, const std::string& reason) {
    if (!condition) throw device::Failure(device::Problem::kInvalidValue, reason);
  };
  // An empty window only takes an earlier one away, and programs leave its other fields unset.
  if (window.size.value == 0) return {};
  // A GPU with no windows takes any, and ignores it.
  const unsigned most = Architecture(gpu.sm_version).largest_l2_window;
  refuse_unless(most == 0 || window.size.value <= most,
                fmt::format("an access-policy window may have {} B", most));
  refuse_unless(window.hit_ratio >= 0 && window.hit_ratio <= 1,
                "the window's hitRatio is not from 0 to 1");
  refuse_unless(window.hit <= AccessProperty::kPersisting, "the window's hitProp is no property");
  refuse_unless(window.miss <= AccessProperty::kStreaming,
                "the window's missProp is neither normal nor streaming");
  return window;
}

PPT_API Status cudaStreamSetAttribute(StreamHandle handle, Attribute attribute, const void* value) {
  return call([&](Context& context) {
    device::Stream& stream = context.streams.at(handle);
    device::StreamAttributes& own = stream.attributes;
    switch (attribute) {
      using enum Attribute;
      case kWindow: own.l2_window = l2_window_at(value, context.gpu()); break;
      case kSynchronizationPolicy: own.synchronization_policy = number_at(value, 1, 4); break;
      case kPriority: set_priority(context, stream, value_at<int>(value)); break;
      case kSyncDomainMap: {
        const auto map = value_at<decltype(own.sync_domain_map)>(value);
        require(std::ranges::max(map) < std::max(sync_domains(context.gpu()), 2U));
        own.sync_domain_map = map;
        break;
      }
      case kSyncDomain: own.sync_domain = number_at(value, 0, 1); break;
      default: refuse_attribute();
    }
  });
}
PPT_PER_THREAD(cudaStreamSetAttribute, _ptsz, 3)
PPT_DRIVER_FORM(cuStreamSetAttribute, cudaStreamSetAttribute, 3)
PPT_PER_THREAD(cuStreamSetAttribute, _ptsz, 3)

PPT_API Status cudaStreamGetAttribute(StreamHandle handle, Attribute attribute, void* value) {
  return call([&](Context& context) {
    const device::Stream& stream = context.streams.at(handle);
    require(value != nullptr);
    const auto give = [&](const auto& field) { std::memcpy(value, &field, sizeof field); };
    switch (attribute) {
      using enum Attribute;
      case kWindow: return give(stream.attributes.l2_window);
      case kSynchronizationPolicy: return give(stream.attributes.synchronization_policy);
      case kPriority: return give(stream.priority);
      case kSyncDomainMap: return give(stream.attributes.sync_domain_map);
      case kSyncDomain: return give(stream.attributes.sync_domain);
      default: refuse_attribute();
    }
  });
}
PPT_PER_THREAD(cudaStreamGetAttribute, _ptsz, 3)
PPT_DRIVER_FORM(cuStreamGetAttribute, cudaStreamGetAttribute, 3)
PPT_PER_THREAD(cuStreamGetAttribute, _ptsz, 3)

PPT_API Status cudaStreamCopyAttributes(StreamHandle to, StreamHandle from) {
  return call([&](Context& context) {
    const device::Stream source = context.streams.at(from);
    device::Stream& stream = context.streams.at(to);
    stream.attributes = source.attributes;
    set_priority(context, stream, source.priority);
  });
}
PPT_PER_THREAD(cudaStreamCopyAttributes, _ptsz, 2)
PPT_DRIVER_FORM(cuStreamCopyAttributes, cudaStreamCopyAttributes, 2)
PPT_PER_THREAD(cuStreamCopyAttributes, _ptsz, 2)

PPT_API Status cudaCtxResetPersistingL2Cache() {
  return call([](Context& context) { context.device.reset_persisting_l2(); });
}
PPT_DRIVER_FORM(cuCtxResetPersistingL2Cache, cudaCtxResetPersistingL2Cache, 0)

}  // namespace ppt::cuda
