#pragma once

#include "reports/advice_wording.hpp"

namespace ppt {

/// One kernel's explanation on each GPU. The first is never null; another is null if no launch was
/// predicted on that GPU.
using OnEachGpu = std::vector<const Explanation*>;

std::vector<OnEachGpu> side_by_side(std::span<const Explained> gpus);

/// One piece of advice, for all GPUs that get it. A change to the launch may differ between them.
struct Tip {
  const Explanation* kernel = nullptr;  ///< on the first GPU that gets the advice
  std::string change;                   ///< a sentence
  std::vector<std::string> gains;       ///< by GPU; empty where it is not advised
  double saving = 0;  ///< the best GPU's share of time saved, if all launches gain alike
};

/// The largest saving first.
std::vector<Tip> tips_for(std::span<const OnEachGpu> kernels, std::span<const Explained> gpus);

/// The few best tips of a whole application.
std::vector<Tip> best_tips(std::span<const Explained> gpus);

}  // namespace ppt
