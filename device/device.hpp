#pragma once

#include <thread>

#include "compute_model/streams/scheduler.hpp"
#include "device/backlog.hpp"
#include "device/operation.hpp"
#include "device/supervisor.hpp"
#include "emulator/gpu_clock.hpp"

namespace ppt::device {

class KernelRunner;
class LibraryRepeats;
struct LibraryOutcome;

/// One virtual GPU: its memory, the work that it does, and its predicted time.
///
/// Each operation runs on the CPU as soon as it is submitted, which keeps every order that CUDA
/// promises. Only its place in time is left open, until the host waits for it. The exception is
/// the Backlog behind a kernel that waits for the host. One thread uses a device at a time, and
/// programs reach it through a Context.
class Device {
 public:
  /// The program sees the first of `gpus`, and its work is predicted on all. `supervisor` must
  /// outlive it.
  Device(std::vector<Gpu> gpus, Options options, Supervisor& supervisor);
  ~Device();

  [[nodiscard]] const Gpu& gpu() const { return gpus_.front(); }
  [[nodiscard]] const Options& options() const { return options_; }
  Supervisor& supervisor() { return supervisor_; }
  Memory& memory() { return memory_; }
  /// Knows streams by the numbers that reports give them.
  StreamOrder& order() { return order_; }

  /// Lets a launch return while its kernel waits for the host; otherwise that is a deadlock. Every
  /// caller must then hold `lock`, and the device must last until the process ends.
  void let_kernels_wait(DeviceLock lock) { backlog_.enable(lock); }
  Backlog& backlog() { return backlog_; }
  /// Does `action` once all that was submitted has run on the CPU, which nearly always is at once.
  void after_submitted(std::uint64_t stream, std::function<void()> action);

  /// Behind a kernel that faulted, an operation or a graph is dropped.
  void submit(std::uint64_t stream, const Operation& operation);
  void launch(std::uint64_t stream, const Graph& graph);
  /// Reports a launch that could not start.
  void refuse(const std::string& mangled_name, const std::string& reason);
  /// For bytes that reached memory, and so L2, by no operation.
  void note_written(const HostCopy& bytes);
  /// No later launch may pass for a repeat of an earlier one, as more than memory has changed.
  void forget_launches();

  /// Both apply to the launches that run from now on, those of graphs included.
  void set_aside_l2(Bytes size) { l2_set_aside_ = size; }
  void reset_persisting_l2() { ++l2_resets_; }

  /// Has the host wait for the managed pages that it has touched since the last call. Every
  /// operation and every wait starts with this.
  void follow_host();

  /// The host waits for the GPU. Nothing before the point may be in the backlog.
  void wait_for(const Frontier& point);
  /// Waits for the mark, and returns when it was reached.
  double time_of(const Mark& mark);
  /// The host's predicted clock, which launches and waits advance.
  [[nodiscard]] double host_us() const { return clock_.host_us(); }
  /// The host does something of its own. Events show that, and reports do not, as it differs from
  /// run to run.
  void pass_host_time(double time_us) {
    clock_.pass_host_time(time_us);
    pass_wall_time(time_us);
  }
  /// What the program's own clocks show: `host_us`, had it also been told of all wall time.
  [[nodiscard]] double wall_us() const { return wall_clock_.host_us(); }
  /// Host time that is too short or too erratic for events to show. The GPU works on during it.
  void pass_wall_time(double time_us) { wall_clock_.pass_host_time(time_us); }

  /// What stopped a kernel, if one was stopped since the last reset.
  [[nodiscard]] std::optional<Problem> fault() const;
  /// Passes on what kernels have printed.
  void flush_output();
  void reset();

 private:
  /// Where an operation stands among the others.
  struct Position {
    Frontier& point;
    Frontier::Track track;
    Command::Issue issue;
  };

  /// How far the launch of a graph has come.
  struct GraphProgress {
    Frontier start;
    std::vector<Frontier> ends;  ///< of the nodes that have run
    Command::Issue issue = Command::Issue::kFirstGraphNode;
  };

  void run(std::uint64_t stream, const Operation& operation);
  void run(std::uint64_t stream, const Graph& graph, GraphProgress progress);
  void dispatch(const Operation& operation, Position& at);
  void execute(const KernelLaunch& launch, Position& at);
  void execute(const Copy& copy, Position& at);
  void execute(const Prefetch& prefetch, Position& at);
  void execute(const LibraryWork& work, Position& at);
  void execute(const HostFunction& function, Position& at);
  void execute(const EventRecord& record, Position& at);
  static void execute(const EventWait& wait, Position& at);
  static void execute(const Join&, Position&) {}
  void execute(const Discard& discard, Position&) { memory_.discard(discard.range); }

  void note_waiting_thread(const Frontier& point);
  void advance_host_to(const Frontier& point);
  void run_kernel(KernelLaunch launch, Command command);
  /// Runs a kernel that calls the device runtime, and then all that it and its descendants submit.
  void run_family(const KernelLaunch& launch, Position& at);
  /// Runs one kernel of such a family, which leaves what it submits in `children`.
  void run_relative(KernelLaunch launch, Position& at, ChildWork& children);
  /// Also gives the launch what it takes from the device's present state.
  Command place(KernelLaunch& launch, Position& at);
  Command place(Command::Kind kind, Position& at);
  Command place(const Transfer& transfer, Position& at);
  void transfer(const Transfer& transfer, Position& at);
  /// A command for the pages that move in one direction, if any do.
  void migrate(Transfer::Direction direction, Route route, const Pagings& pagings, Position& at);
  /// The commands that bring a library call's operands to the GPU.
  void fetch_operands(const LibraryOutcome& outcome, Position& at);
  void schedule(const Command& command, std::span<const Demand> demands,
                std::span<const LibraryCall> calls = {});

  std::vector<Gpu> gpus_;
  Options options_;
  Supervisor& supervisor_;
  Memory memory_;
  std::unique_ptr<KernelRunner> runner_;
  std::unique_ptr<LibraryRepeats> library_repeats_;
  StreamOrder order_;
  Scheduler clock_;       // of the first GPU, as the program's events show it
  Scheduler wall_clock_;  // of the first GPU, as the program's own clocks show it
  std::optional<std::thread::id> first_waiter_;  // for a stream other than the legacy one
  emulator::GpuClock kernels_clock_;
  /// Until the program sets it or uses a window, it has no effect and is left out of launches.
  std::optional<Bytes> l2_set_aside_;
  std::uint64_t l2_resets_ = 0;
  unsigned child_branches_ = 0;  // that kernels' children have taken within graphs
  bool last_was_graph_node_ = false;
  Backlog backlog_{supervisor_};
};

}  // namespace ppt::device
