#include "reports/advice_text.hpp"

#include <fmt/format.h>

#include "reports/explanations.hpp"
#include "reports/format.hpp"

namespace ppt {
namespace {

constexpr std::size_t kMostFloors = 3;
constexpr std::size_t kMostTips = 5;

double time_of(const Explained& gpu) {
  double sum = 0;
  for (const Explanation& kernel : gpu.kernels) sum += kernel.time_us;
  return sum;
}

std::string floors_of(const Explained& gpu, const KernelLabels& labels) {
  std::string text;
  std::size_t listed = 0;
  for (const Explanation& kernel : gpu.kernels) {
    if (!kernel.floor || ++listed > kMostFloors) continue;
    const KernelPrediction& launch = *kernel.slowest;
    text += fmt::format("  {}: {} of its {} us, by {}\n", labels.brief(launch),
                        microseconds(time_us_at(launch, kernel.floor->cycles)),
                        microseconds(launch.time_us), cause_of(*kernel.floor));
  }
  return text.empty() ? ""
                      : fmt::format("\nThe floor on {}, for the work that a launch must do:\n{}",
                                    printable(gpu.prediction->gpu), text);
}

std::string tips_on_program(const Explained& gpu, const KernelLabels& labels) {
  std::string text;
  for (const ProgramAdvice& advice : gpu.advice)
    text +=
        fmt::format("  {}\n    {}\n", gain_between(gpu.prediction->elapsed_us(), advice.elapsed_us),
                    change_of(advice, labels));
  return text.empty()
             ? ""
             : "\nFor the whole program, from its first launch or copy to its last:\n" + text;
}

}  // namespace

std::vector<OnEachGpu> side_by_side(std::span<const Explained> gpus) {
  std::vector<OnEachGpu> kernels;
  std::map<KernelIdentity, std::size_t> index;
  for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    for (const Explanation& kernel : gpus[gpu].kernels) {
      const KernelIdentity key = kernel.slowest->identity();
      if (gpu == 0) {
        index[key] = kernels.size();
        kernels.emplace_back(gpus.size());
      }
      if (const auto found = index.find(key); found != index.end())
        kernels[found->second][gpu] = &kernel;
    }
  }
  return kernels;
}

std::vector<Tip> tips_for(std::span<const OnEachGpu> kernels, std::span<const Explained> gpus) {
  std::vector<Tip> tips;
  std::map<std::tuple<std::size_t, Advice::Kind, std::string>, std::size_t> index;
  for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    const double all = time_of(gpus[gpu]);
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      const Explanation* const kernel = kernels[k][gpu];
      if (kernel == nullptr) continue;
      const KernelPrediction& launch = *kernel->slowest;
      for (const Advice& advice : kernel->advice) {
        const std::string change = change_of(launch, advice);
        const auto [entry, fresh] = index.try_emplace(
            {k, advice.kind, advice.instructions.empty() ? change : ""}, tips.size());
        if (fresh) tips.push_back({kernel, change, std::vector<std::string>(gpus.size())});
        Tip& tip = tips[entry->second];
        tip.gains[gpu] = gain_between(launch.time_us, time_us_at(launch, advice.cycles));
        if (launch.id != tip.kernel->slowest->id)
          tip.gains[gpu] += fmt::format(" at id {}", launch.id);
        const double left = ratio(advice.cycles, launch.timing.cycles);
        tip.saving = std::max(tip.saving, (1 - left) * ratio(kernel->time_us, all));
      }
    }
  }
  std::ranges::stable_sort(tips, std::greater{}, &Tip::saving);
  return tips;
}

std::vector<Tip> best_tips(std::span<const Explained> gpus) {
  std::vector<Tip> tips = tips_for(side_by_side(gpus), gpus);
  tips.resize(std::min(tips.size(), kMostTips));
  return tips;
}

std::string advice_summary(std::span<const Explained> gpus) {
  const KernelLabels labels(*gpus.front().prediction);
  std::string text;
  for (const Tip& tip : best_tips(gpus)) {
    std::vector<std::string> gains;
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
      if (tip.gains[gpu].empty()) continue;
      const std::string name = gpus.size() > 1 ? printable(gpus[gpu].prediction->gpu) + " " : "";
      gains.push_back(name + tip.gains[gpu]);
    }
    const KernelPrediction& launch = *tip.kernel->slowest;
    text += fmt::format("  {} (id {}): {}\n    {}\n", labels.brief(launch), launch.id,
                        fmt::join(gains, " | "), printable(tip.change));
  }
  if (!text.empty()) text.insert(0, "\nAdvice, with the predicted time before and after:\n");
  return floors_of(gpus.front(), labels) + text + tips_on_program(gpus.front(), labels);
}

}  // namespace ppt
