#pragma once

#include <algorithm>
#include <cstdint>

// How the stand-ins control the program's clocks, which libppt_host_clock.so keeps.
namespace ppt::host_clock {

using Nanoseconds = std::int64_t;

/// No call is free, or time would never pass for a program that repeats one until a deadline.
constexpr Nanoseconds kShortestCall = 500;

/// The program's time. Only the difference of two readings has a meaning.
struct Reading {
  Nanoseconds total = 0;
  /// The part of `total` that was long work or sleep between two calls. Unlike the rest, it does
  /// not come and go with the machine's load.
  Nanoseconds long_gaps = 0;
};

struct Control {
  /// The calling thread enters ppt. The clocks stand still while any thread is inside. Calls nest.
  void (*enter)();
  void (*leave)();
  /// Only for a thread that is inside.
  Reading (*read)();
  /// Only for a thread that is inside. CPU time advances too, since CUDA's waits spin.
  void (*advance)(Nanoseconds predicted);
  /// How many times the calling thread has entered and not yet left.
  unsigned (*depth)();
};

/// Its address is null in a process that has not preloaded the library.
extern "C" [[gnu::weak, gnu::visibility("default")]] const Control ppt_host_clock;

inline void enter_ppt() {
  if (&ppt_host_clock != nullptr) ppt_host_clock.enter();
}

inline void leave_ppt() {
  if (&ppt_host_clock != nullptr) ppt_host_clock.leave();
}

/// The program's clocks leave out the time for which this lasts.
class InsidePpt {
 public:
  InsidePpt() { enter_ppt(); }
  InsidePpt(const InsidePpt&) = delete;
  InsidePpt& operator=(const InsidePpt&) = delete;
  ~InsidePpt() { leave_ppt(); }
};

/// Lets the clocks run while it lasts, however often the thread has entered ppt.
class OutsidePpt {
 public:
  OutsidePpt() {
    for (unsigned entry = 0; entry < depth_; ++entry) leave_ppt();
  }
  OutsidePpt(const OutsidePpt&) = delete;
  OutsidePpt& operator=(const OutsidePpt&) = delete;
  ~OutsidePpt() {
    for (unsigned entry = 0; entry < depth_; ++entry) enter_ppt();
  }

 private:
  unsigned depth_ = &ppt_host_clock != nullptr ? ppt_host_clock.depth() : 0;
};

/// Only for a thread that is inside.
inline void advance_by_a_call(Nanoseconds predicted = 0) {
  if (&ppt_host_clock != nullptr) ppt_host_clock.advance(std::max(predicted, kShortestCall));
}

}  // namespace ppt::host_clock
