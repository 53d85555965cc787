#include "engine/advice/explain.hpp"

#include <deque>
#include <functional>

#include "compute_model/grid/waves.hpp"
#include "compute_model/timing.hpp"
#include "core/support/thread_pool.hpp"
#include "engine/advice/floor.hpp"
#include "engine/advice/program_advice.hpp"
#include "engine/advice/proposals.hpp"
#include "engine/advice/rewrite.hpp"

namespace ppt {
namespace {

std::vector<Explanation> kernels_by_time(const Prediction& prediction, const LaunchLog& log) {
  std::vector<Explanation> kernels;
  std::map<KernelIdentity, std::size_t> index;
  for (const KernelPrediction& launch : prediction.kernels) {
    const auto [entry, fresh] = index.try_emplace(launch.identity(), kernels.size());
    if (fresh) kernels.emplace_back().slowest = &launch;
    Explanation& kernel = kernels[entry->second];
    kernel.launches.push_back(&launch);
    if (kernel.slowest->timing.cycles < launch.timing.cycles) kernel.slowest = &launch;
  }
  log.each([&](const Launched& work) {
    if (work.kernel != nullptr)
      kernels[index.at(work.kernel->identity())].time_us += work.kernel->time_us;
  });
  std::ranges::stable_sort(kernels, std::greater{}, &Explanation::time_us);
  return kernels;
}

OccupancyCurves occupancy_curves(const LaunchShape& shape, const Gpu& gpu) {
  constexpr unsigned kSharedSteps = 96;
  OccupancyCurves curves;
  const auto add = [&](std::vector<OccupancyCurves::Point>& to, std::uint64_t at,
                       const LaunchShape& changed) {
    to.push_back({at, occupancy_of(changed, gpu).theoretical});
  };
  LaunchShape other = shape;
  for (other.threads = kWarpSize; other.threads <= gpu.sm.threads_per_block;
       other.threads += kWarpSize) {
    add(curves.by_threads, other.threads, other);
  }
  other = shape;
  for (other.registers = 1; other.registers <= gpu.sm.registers_per_thread; ++other.registers)
    add(curves.by_registers, other.registers, other);
  other = shape;
  const std::uint64_t most = gpu.shared.per_block.value;
  std::vector<std::uint64_t> sizes{shape.shared.value};
  for (unsigned step = 0; step <= kSharedSteps; ++step) sizes.push_back(most * step / kSharedSteps);
  std::ranges::sort(sizes);
  for (const std::uint64_t size : sizes) {
    other.shared = {size};
    add(curves.by_shared_bytes, size, other);
  }
  return curves;
}

Details details_of(const KernelPrediction& launch, const Gpu& gpu, LaunchMode mode) {
  const Profile& profile = launch.kept->profile;
  return {.roofline = roofline_of(profile, gpu),
          .occupancy = occupancy_curves(launch.shape, gpu),
          .l2_size = gpu.l2.size,
          .stalls = stalls_of(profile, gpu, launch.occupancy.blocks_per_sm, mode)};
}

/// Sectors that are no longer made dirty are not written back, nor are those of earlier work that
/// nothing pushes out of L2 any more.
void spare_write_backs(const Counts& before, Profile& profile) {
  const Counts after = profile.total();
  const std::uint64_t spared =
      before[Count::kDirtied] - std::min(before[Count::kDirtied], after[Count::kDirtied]);
  profile.written_back.value -= std::min(profile.written_back.value, spared);
  const std::uint64_t brought = after[Count::kDramSectors] + after[Count::kDirtied];
  if (brought < before[Count::kDramSectors] + before[Count::kDirtied])
    profile.written_back.value = std::min(profile.written_back.value, brought);
  if (before[Count::kPartialsOpened] == 0) return;
  profile.fill_reads = {scaled(profile.fill_reads.value, ratio(after[Count::kPartialsOpened],
                                                               before[Count::kPartialsOpened]))};
}

/// Times the changed kernel, which is never taken to be faster than its memory's floor. Empty if
/// the change gains too little, or would not fit an SM.
std::optional<Advice> tried(const Proposal& proposal, const KernelTraits& kernel,
                            const Floor& floor, LaunchMode mode) {
  Profile profile = kernel.profile;
  proposal.change(profile);
  spare_write_backs(kernel.all, profile);
  Advice advice{proposal.kind, proposal.instructions, proposal.figure, profile.kernel.shape,
                occupancy_of(profile.kernel.shape, kernel.gpu)};
  if (advice.occupancy.blocks_per_sm == 0) return std::nullopt;
  advice.cycles = time_kernel(profile, kernel.gpu, mode).cycles;
  if (floor.limit != Floor::Limit::kArithmetic)
    advice.cycles = std::max(advice.cycles, floor.cycles);
  if (ratio(kernel.launch.timing.cycles, advice.cycles) < proposal.least_gain) return std::nullopt;
  return advice;
}

/// The work on one kept launch, as tasks for any thread.
class Examination {
 public:
  Examination(Explanation& kernel, const Gpu& gpu, LaunchMode mode)
      : kernel_(kernel),
        gpu_(kernel.slowest->clock == gpu.clock ? gpu : at_clock(gpu, kernel.slowest->clock)),
        mode_(mode),
        traits_(*kernel.slowest, gpu_),
        floor_(floor_of(*kernel.slowest, gpu_)) {}

  void add_details(std::vector<std::function<void()>>& tasks) {
    tasks.emplace_back([this] { kernel_.details = details_of(*kernel_.slowest, gpu_, mode_); });
  }

  void add_trials(std::vector<std::function<void()>>& tasks) {
    if (traits_.profile.blocks == 0) return;
    for (const auto propose : {propose_on_accesses, propose_on_reuse, propose_on_threads,
                               propose_on_grid, propose_on_units, propose_on_pipelines})
      propose(traits_, proposals_);
    // Only another unit can go below a floor of arithmetic.
    std::erase_if(proposals_, [&](const Proposal& proposal) {
      const bool changes_unit = proposal.kind >= Advice::Kind::kSinglePrecision &&
                                proposal.kind <= Advice::Kind::kGroupProducts;
      return ratio(traits_.launch.timing.cycles, floor_.cycles) < proposal.least_gain &&
             (!changes_unit || floor_.limit != Floor::Limit::kArithmetic);
    });
    results_.resize(proposals_.size());
    for (std::size_t i = 0; i < proposals_.size(); ++i)
      tasks.emplace_back([this, i] { results_[i] = tried(proposals_[i], traits_, floor_, mode_); });
  }

  void finish() {
    kernel_.floor = floor_;
    for (std::optional<Advice>& advice : results_) {
      if (advice) kernel_.advice.push_back(std::move(*advice));
    }
    std::ranges::stable_sort(kernel_.advice, {}, &Advice::cycles);
    // Wider accesses also give a thread more work, so they get a line only if they gain more.
    const auto more_work =
        std::ranges::find(kernel_.advice, Advice::Kind::kMoreWork, &Advice::kind);
    if (more_work == kernel_.advice.end()) return;
    std::erase_if(kernel_.advice, [cycles = more_work->cycles](const Advice& advice) {
      return advice.kind == Advice::Kind::kWiderAccesses &&
             ratio(cycles, advice.cycles) < threshold::kLeastAdvisedGain;
    });
  }

 private:
  Explanation& kernel_;
  Gpu gpu_;
  LaunchMode mode_;
  KernelTraits traits_;
  Floor floor_;
  Proposals proposals_;
  std::vector<std::optional<Advice>> results_;  // by proposal
};

}  // namespace

Explained explain(const Prediction& prediction, const Gpu& gpu, Depth depth, ThreadPool& pool) {
  return explain(prediction, log_of(prediction), gpu, depth, pool);
}

Explained explain(const Prediction& prediction, const LaunchLog& log, const Gpu& gpu, Depth depth,
                  ThreadPool& pool) {
  Explained explained{&prediction, kernels_by_time(prediction, log)};
  if (depth == Depth::kNone) return explained;
  double total_us = 0;
  for (const Explanation& kernel : explained.kernels) total_us += kernel.time_us;
  std::deque<Examination> examinations;
  std::vector<std::function<void()>> tasks;
  for (Explanation& kernel : explained.kernels) {
    const bool is_minor = ratio(kernel.time_us, total_us) < threshold::kLeastShareOfKernel;
    if (!kernel.slowest->kept || (depth == Depth::kFewKernels && is_minor)) continue;
    Examination& examination = examinations.emplace_back(kernel, gpu, prediction.launch);
    if (depth == Depth::kPage) examination.add_details(tasks);
    examination.add_trials(tasks);
  }
  pool.run(tasks.size(), [&](std::size_t task, std::size_t) { tasks[task](); });
  for (Examination& examination : examinations) examination.finish();
  explained.advice = advice_on_program(explained, log, gpu);
  return explained;
}

}  // namespace ppt
