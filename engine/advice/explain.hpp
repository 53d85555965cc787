#pragma once

#include "analysis/explanation.hpp"
#include "core/launch_log.hpp"

namespace ppt {

class ThreadPool;

enum class Depth : std::uint8_t {
  kNone,         ///< the launches are only grouped
  kFewKernels,   ///< advice on those with the slowest launches
  kEveryKernel,  ///< advice on all
  kPage,         ///< also their details
};

/// The value of `PredictOptions::kept_kernels` that `explain` needs to reach that depth.
constexpr std::size_t kept_kernels_for(Depth depth) {
  if (depth == Depth::kNone) return 0;
  return depth == Depth::kFewKernels ? 8 : SIZE_MAX;
}

/// Groups the launches by kernel, and times each kept launch again with each piece of advice
/// followed. `gpu` is the one that the prediction was made for.
Explained explain(const Prediction& prediction, const Gpu& gpu, Depth depth, ThreadPool& pool);
/// The same for a prediction that may hold only some of its launches, among them each kernel's
/// slowest.
Explained explain(const Prediction& prediction, const LaunchLog& log, const Gpu& gpu, Depth depth,
                  ThreadPool& pool);

}  // namespace ppt
