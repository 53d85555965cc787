#include "drivers/cuda/host_time.hpp"

#include <cmath>

namespace ppt::cuda {
namespace {

using host_clock::Nanoseconds;
using host_clock::ppt_host_clock;

double microseconds(Nanoseconds time) { return static_cast<double>(time) / 1e3; }

}  // namespace

HostTime::HostTime(device::Device& device) : device_(device) {
  if (&ppt_host_clock != nullptr) told_ = ppt_host_clock.read();
}

void HostTime::begin_call() {
  if (&ppt_host_clock == nullptr) return;
  const host_clock::Reading now = ppt_host_clock.read();
  const Nanoseconds long_gaps = now.long_gaps - told_.long_gaps;
  device_.pass_host_time(microseconds(long_gaps));
  device_.pass_wall_time(microseconds(now.total - told_.total - long_gaps));
  told_ = now;
  call_began_us_ = device_.wall_us();
}

void HostTime::end_call() {
  if (&ppt_host_clock == nullptr) return;
  const Nanoseconds predicted = std::llround((device_.wall_us() - call_began_us_) * 1e3);
  host_clock::advance_by_a_call(predicted);
  told_.total += predicted;
}

}  // namespace ppt::cuda
