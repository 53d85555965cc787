#include "device/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/hardware/persisting_l2.hpp"
#include "device/failure.hpp"

namespace ppt::device {
namespace {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = kKiB * kKiB;

/// The values that a limit can have.
struct Choice {
  std::size_t least = 0;
  std::size_t unit = 1;
  std::size_t most = SIZE_MAX;
  Problem beyond = Problem::kInvalidValue;
};

/// L2 is set aside in sixteenths.
std::size_t l2_step(const Gpu& gpu) { return gpu.l2.size.value / 16; }

Choice choice_for(Limit limit, const Gpu& gpu) {
  const std::size_t memory = gpu.dram.size.value;
  switch (limit) {
    using enum Limit;
    case kStack: return {.unit = 16, .most = 512 * kKiB};
    case kPrintfBuffer: return {512 * kKiB, 256, memory, Problem::kOutOfMemory};
    case kHeap: return {4 * kMiB, 64 * kKiB, memory, Problem::kOutOfMemory};
    case kPendingLaunches: return {.least = 32};
    case kL2Fetch: return {.most = 128};
    case kPersistingL2: return {.unit = l2_step(gpu), .most = most_persisting_l2(gpu).value};
    case kSyncDepth: break;
  }
  return {};
}

}  // namespace

Bytes first_persisting_l2(const Gpu& gpu) {
  return std::min(Bytes{3 * l2_step(gpu)}, most_persisting_l2(gpu));
}

Limits::Limits(const Gpu& gpu)
    : values_{kKiB, 64 * kKiB * gpu.sms, 8 * kMiB, 2, 2048, 64, first_persisting_l2(gpu).value} {}

bool Limits::exists(Limit limit, const Gpu& gpu) {
  return limit <= Limit::kPersistingL2 &&
         (limit != Limit::kSyncDepth || Architecture(gpu.sm_version).has_sync_depth_limit);
}

void Limits::set(Limit limit, std::size_t wanted, const Gpu& gpu) {
  const auto [least, unit, most, beyond] = choice_for(limit, gpu);
  if (most == 0) return;  // A GPU with no persisting lines ignores the limit, as it does windows.
  if (wanted > most) throw Failure(beyond, fmt::format("the limit can be at most {}", most));
  values_.at(static_cast<unsigned>(limit)) = std::max(least, round_up(wanted, unit));
}

}  // namespace ppt::device
