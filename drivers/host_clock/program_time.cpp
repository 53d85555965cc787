#include "drivers/host_clock/program_time.hpp"

#include <pthread.h>

#include <array>

#include "drivers/host_clock/stoppable_clock.hpp"

namespace ppt::host_clock {
namespace {

/// A gap between two calls is long from this much work and sleep on. The code between a
/// benchmark's events takes microseconds, or some hundreds with page faults and symbol look-ups,
/// and must leave the events' times the same in every run.
constexpr Nanoseconds kLongGap = kMillisecond;

/// While the clocks stand still, a deadline comes no nearer. Waits are then longer by this much, so
/// that a thread which is just short of its deadline does not spin.
constexpr Nanoseconds kWaitWhileStopped = kMillisecond;

struct Thread {
  StoppableClock cpu{CLOCK_THREAD_CPUTIME_ID};
  std::atomic<unsigned> depth = 0;     ///< of its nested entries into ppt
  std::atomic<Nanoseconds> slept = 0;  ///< since it left ppt
  Nanoseconds cpu_on_leaving = 0;
  long blockings_on_leaving = 0;
};

constinit thread_local Thread thread;
constinit StoppableClock wall{CLOCK_MONOTONIC};
constinit StoppableClock process_cpu{CLOCK_PROCESS_CPUTIME_ID};

/// By a wall clock's id, how far it is ahead of CLOCK_MONOTONIC; zero until it is first read.
constinit std::array<std::atomic<Nanoseconds>, CLOCK_TAI + 1> epochs{};

/// What threads share as they enter and leave ppt. Reading a clock needs none of it.
struct Boundary {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  unsigned threads_inside = 0;
  const Thread* last_to_leave = nullptr;
  Nanoseconds wall_on_leaving = 0;
  Nanoseconds long_gaps = 0;
};

constinit Boundary boundary;

/// All wall clocks are the one stoppable clock plus a constant, so they stop and start together.
Nanoseconds epoch_of(clockid_t clock) {
  if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE) return 0;
  if (clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM) clock = CLOCK_REALTIME;
  if (clock == CLOCK_BOOTTIME_ALARM) clock = CLOCK_BOOTTIME;
  std::atomic<Nanoseconds>& epoch = epochs[static_cast<std::size_t>(clock)];
  if (Nanoseconds unset = 0; epoch == unset) {
    const Nanoseconds monotonic = real_time(CLOCK_MONOTONIC);
    epoch.compare_exchange_strong(unset, (real_time(clock) - monotonic) | 1);  // never zero
  }
  return epoch;
}

/// How often the thread has given up its CPU to wait for something, as opposed to being preempted.
long blockings() {
  rusage usage{};
  real_getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// The thread's CPU time since it left ppt.
Nanoseconds stop_own_clock() {
  return thread.cpu.raise_to(thread.cpu.stop()) - thread.cpu_on_leaving;
}

/// Ends the gap since the last call.
void stop_all_clocks() {
  Nanoseconds now = wall.stop();
  process_cpu.raise_to(process_cpu.stop());
  const Nanoseconds worked = stop_own_clock();
  // A thread that never blocked needed only its CPU time. Other processes took the rest of the gap,
  // which is left out as far as the program has not seen it.
  if (boundary.last_to_leave == &thread && blockings() == thread.blockings_on_leaving)
    now = std::min(now, wall.latest() + worked);
  const Nanoseconds gap = wall.raise_to(now) - boundary.wall_on_leaving;
  if (const Nanoseconds own = std::min(gap, worked + thread.slept); own >= kLongGap)
    boundary.long_gaps += own;
}

/// The wall clock starts last, as reading the others takes system calls.
void start_shared_clocks() {
  boundary.last_to_leave = &thread;
  boundary.wall_on_leaving = wall.latest();
  process_cpu.start();
  wall.start();
}

void enter() {
  if (thread.depth++ > 0) return;
  ::pthread_mutex_lock(&boundary.mutex);
  if (boundary.threads_inside++ == 0) {
    stop_all_clocks();
  } else {
    stop_own_clock();
  }
  ::pthread_mutex_unlock(&boundary.mutex);
}

void leave() {
  if (thread.depth == 1) {
    ::pthread_mutex_lock(&boundary.mutex);
    thread.slept = 0;
    thread.cpu_on_leaving = thread.cpu.latest();
    thread.blockings_on_leaving = blockings();
    thread.cpu.start();
    if (--boundary.threads_inside == 0) start_shared_clocks();
    ::pthread_mutex_unlock(&boundary.mutex);
  }
  --thread.depth;  // last, since a signal handler must not wait for clocks that this thread stops
}

Reading read() { return {wall.latest(), boundary.long_gaps}; }

void advance(Nanoseconds predicted) {
  for (StoppableClock* clock : {&wall, &process_cpu, &thread.cpu}) clock->advance(predicted);
}

unsigned depth() { return thread.depth; }

/// The child has only the thread that forked, and its CPU time starts at zero.
void restart_in_child() {
  boundary = {.threads_inside = is_inside_ppt() ? 1U : 0U};
  if (!is_inside_ppt() && !wall.lag()) start_shared_clocks();
  boundary.last_to_leave = nullptr;
  process_cpu.reset();
  thread.cpu.reset();
  thread.cpu_on_leaving = 0;
}

[[gnu::constructor]] void watch_for_forks() {
  ::pthread_atfork(nullptr, nullptr, restart_in_child);
}

}  // namespace

constinit const Control ppt_host_clock{enter, leave, read, advance, depth};

bool is_wall_clock(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_TAI ||
         (clock >= CLOCK_MONOTONIC_RAW && clock <= CLOCK_BOOTTIME_ALARM);
}

Nanoseconds program_time(clockid_t clock) {
  if (clock == CLOCK_PROCESS_CPUTIME_ID) return process_cpu.read();
  if (clock == CLOCK_THREAD_CPUTIME_ID) return thread.cpu.read();
  return epoch_of(clock) + wall.read();
}

Nanoseconds real_deadline(clockid_t clock, Nanoseconds deadline) {
  const Nanoseconds monotonic = deadline - epoch_of(clock);
  const std::optional<Nanoseconds> lag = wall.lag();
  const Nanoseconds left = lag ? monotonic + *lag - real_time(CLOCK_MONOTONIC)
                               : monotonic - wall.latest() + kWaitWhileStopped;
  // The real clock is read afresh, as it may have been set since its epoch was noted. To a timer,
  // zero would mean "never".
  return std::max<Nanoseconds>(real_time(clock) + left, 1);
}

bool is_inside_ppt() { return thread.depth > 0; }

void note_sleep(Nanoseconds time) { thread.slept += time; }

}  // namespace ppt::host_clock
