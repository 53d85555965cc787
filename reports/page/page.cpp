#include <fmt/format.h>

#include <set>

#include "core/support/text.hpp"
#include "reports/explanations.hpp"
#include "reports/format.hpp"
#include "reports/html.hpp"
#include "reports/page/assets.hpp"
#include "reports/page/library_calls.hpp"
#include "reports/page/parts.hpp"
#include "reports/page/wide_table.hpp"
#include "reports/range_tables.hpp"

namespace ppt {
namespace {

constexpr std::size_t kOpenKernels = 3;
constexpr std::size_t kMostLaunchesListed = 1000;

using page::labelled;
using page::wide_table;
using Row = std::vector<std::string>;

/// A launch's figures, under the titles that come first.
Row facts_of(const KernelPrediction& launch) {
  const LaunchShape& shape = launch.shape;
  return {std::to_string(launch.id),
          microseconds(launch.time_us),
          with_commas(launch.timing.cycles),
          std::string(kCauseNames[launch.timing.bottleneck]),
          fmt::format("{} \u00d7 {}", with_commas(shape.blocks), shape.threads),
          with_commas(launch.warp_instructions),
          fmt::format("{:.2f}", launch.ipc),
          fmt::format("{} of {}", whole_percent(launch.timing.achieved_occupancy),
                      whole_percent(launch.occupancy.theoretical)),
          launch.occupancy.limiter()};
}

Row titles_of_facts() {
  return {"id",  "time (us)", "cycles",   "bottleneck", "grid", "warp instructions",
          "IPC", "occupancy", "capped by"};
}

std::string floor_of(const Explanation& kernel) {
  if (!kernel.floor) return "";
  return fmt::format(" Its floor is {} us, by {}.",
                     microseconds(time_us_at(*kernel.slowest, kernel.floor->cycles)),
                     cause_of(*kernel.floor));
}

class ApplicationPage {
 public:
  ApplicationPage(std::span<const Explained> gpus, const CodeTexts& texts)
      : gpus_(gpus),
        texts_(texts),
        labels_(first()),
        kernels_(side_by_side(gpus)),
        total_us_(gpus.size()) {
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
      for (const Explanation& kernel : gpus[gpu].kernels) total_us_[gpu] += kernel.time_us;
    }
    for (std::size_t k = 0; k < kernels_.size(); ++k)
      anchors_[kernels_[k].front()->slowest->identity()] = fmt::format("k{}", k + 1);
  }

  [[nodiscard]] std::string markup() const {
    std::string body = heading() + groups() + html::element("h2", "Kernels by time") + overview() +
                       page::library_calls(gpus_);
    if (const std::vector<Tip> tips =
            kernels_.size() > 1 ? best_tips(gpus_) : tips_for(kernels_, gpus_);
        !tips.empty())
      body += html::element("h2", "Advice") + tip_table(tips, true);
    body += tips_on_program() + remarks();
    if (!kernels_.empty()) body += html::element("h2", "Each kernel");
    for (const OnEachGpu& kernel : kernels_) body += section(kernel);
    return body + fmt::format("<script>{}</script>\n", page::kScript);
  }

 private:
  [[nodiscard]] const Prediction& first() const { return *gpus_.front().prediction; }
  [[nodiscard]] const std::string& gpu_name(std::size_t gpu) const {
    return gpus_[gpu].prediction->gpu;
  }

  [[nodiscard]] std::string heading() const {
    std::vector<std::string> times;
    times.reserve(gpus_.size());
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      const Prediction& prediction = *gpus_[gpu].prediction;
      const bool whole = prediction.kernels.size() == first().kernels.size();
      times.push_back(
          fmt::format("{} us on {} at {:g} MHz{}", microseconds(total_us_[gpu]), prediction.gpu,
                      prediction.clock.value / 1e6,
                      whole ? "" : fmt::format(" ({} launches)", prediction.kernels.size())));
    }
    return html::element(
        "p", fmt::format("Predicted time in kernels: {}. Launches: {}, {}. {}, granularity {}.",
                         fmt::join(times, "; "), with_commas(first().kernels.size()),
                         name_of(first().launch),
                         mixes_isas(first()) ? "SASS and PTX" : isa_name(first()),
                         static_cast<int>(first().granularity)));
  }

  [[nodiscard]] const std::string& anchor_of(const KernelPrediction& launch) const {
    return anchors_.at(launch.identity());
  }

  [[nodiscard]] std::string link_to(const KernelPrediction& launch) const {
    return fmt::format(R"(<a href="#{}">{}</a>)", anchor_of(launch),
                       html::escape(labels_.full(launch)));
  }

  [[nodiscard]] std::string groups() const {
    std::vector<const Prediction*> predictions(gpus_.size());
    std::ranges::transform(gpus_, predictions.begin(), &Explained::prediction);
    return range_markup(predictions,
                        [&](const KernelPrediction& launch) { return link_to(launch); });
  }

  [[nodiscard]] std::string overview() const {
    if (kernels_.empty()) return html::element("p", "No kernel was predicted.");
    const bool several = gpus_.size() > 1;
    std::string rows = "<tr><th>kernel<th>launches<th>share";
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu)
      rows += "<th>" + html::escape(several ? gpu_name(gpu) : "time") + " (us)";
    rows += "<th class=text>what limits it" + (several ? " on " + html::escape(gpu_name(0)) : "");
    for (const OnEachGpu& kernel : kernels_) {
      const Explanation& own = *kernel.front();
      const std::string share = whole_percent(ratio(own.time_us, total_us_.front()));
      rows +=
          fmt::format("\n<tr><td>{}{}<td class=bar style=\"--share:{}\">{}", link_to(*own.slowest),
                      labelled("launches", with_commas(own.launches.size())), share, share);
      for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
        const bool whole =
            kernel[gpu] != nullptr && kernel[gpu]->launches.size() >= own.launches.size();
        rows += labelled(gpu_name(gpu) + " (us)",
                         whole ? microseconds(kernel[gpu]->time_us) : "failed");
      }
      rows += "<td class=text>" + html::escape(own.details ? page::limit_of(own) : "");
    }
    return wide_table(rows);
  }

  [[nodiscard]] std::string tip_table(const std::vector<Tip>& tips, bool names) const {
    std::string rows = names ? "<tr><th>kernel<th class=text>change" : "<tr><th class=text>change";
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu)
      rows += "<th>predicted gain on " + html::escape(gpu_name(gpu));
    for (const Tip& tip : tips) {
      rows += names ? "\n<tr><td>" + link_to(*tip.kernel->slowest) : "\n<tr>";
      rows += "<td class=text>" + html::escape(tip.change);
      for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu)
        rows += tip.gains[gpu].empty() ? "<td>" : labelled(gpu_name(gpu), tip.gains[gpu]);
    }
    return wide_table(rows);
  }

  [[nodiscard]] std::string tips_on_program() const {
    std::vector<std::string> items;
    for (const ProgramAdvice& advice : gpus_.front().advice)
      items.push_back(change_of(advice, labels_) + ' ' +
                      gain_between(first().elapsed_us(), advice.elapsed_us));
    return items.empty() ? "" : html::element("h2", "For the whole program") + html::list(items);
  }

  [[nodiscard]] std::string remarks() const {
    std::vector<std::string> items;
    std::set<std::string> seen;
    for (const Explained& gpu : gpus_) {
      for (const KernelFailure& failure : gpu.prediction->failures) {
        if (seen.insert(failure.message).second)
          items.push_back(fmt::format("Launch {} failed: {}", failure.id, failure.message));
      }
      for (const std::string& warning : gpu.prediction->warnings) {
        if (seen.insert(warning).second) items.push_back(warning);
      }
    }
    if (items.empty()) return "";
    return html::element("h2", "Errors and warnings") + "<div class=scroll>" + html::list(items) +
           "</div>\n";
  }

  [[nodiscard]] std::string section(const OnEachGpu& kernel) const {
    const Explanation& own = *kernel.front();
    const bool open = &kernel - kernels_.data() < std::ptrdiff_t{kOpenKernels};
    const std::string contents = whole_name(*own.slowest) + facts(kernel) + launches(own) +
                                 (own.details ? explanation(kernel) : "") +
                                 html::element("h3", "Notes") + html::list(own.slowest->notes);
    return fmt::format(
        "<details class=kernel id={}{}><summary><b>{}</b> {} us</summary>\n{}</details>\n",
        anchor_of(*own.slowest), open ? " open" : "", html::escape(labels_.full(*own.slowest)),
        microseconds(own.time_us), open ? contents : "<noscript>" + contents + "</noscript>");
  }

  /// Empty if the label has all of it.
  [[nodiscard]] std::string whole_name(const KernelPrediction& launch) const {
    const std::string name = demangled(launch.name);
    if (labels_.full(launch).starts_with(printable(name))) return "";
    return "<details><summary>Its whole name</summary>" + html::element("small", name) +
           "</details>\n";
  }

  [[nodiscard]] std::string facts(const OnEachGpu& kernel) const {
    std::string sentences;
    std::vector<Row> rows{titles_of_facts()};
    rows.front().insert(rows.front().begin(), "GPU");
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      if (kernel[gpu] == nullptr) continue;
      Row& row = rows.emplace_back(facts_of(*kernel[gpu]->slowest));
      row.insert(row.begin(), gpu_name(gpu));
      if (kernel[gpu]->details)
        sentences += html::element("p", (gpus_.size() > 1 ? gpu_name(gpu) + ": " : "") +
                                            page::limit_of(*kernel[gpu]) + floor_of(*kernel[gpu]));
    }
    return sentences + html::table(rows);
  }

  static std::string launches(const Explanation& kernel) {
    const std::size_t count = kernel.launches.size();
    if (count == 1) return "";
    std::vector<Row> rows{titles_of_facts()};
    for (const KernelPrediction* const launch :
         std::span(kernel.launches).first(std::min(count, kMostLaunchesListed)))
      rows.push_back(facts_of(*launch));
    return fmt::format(
        "<details><summary>This is the slowest of {} launches; --kernel picks another.</summary>"
        "<div class=scroll>{}</div>{}</details>\n",
        with_commas(count), html::table(rows),
        count > kMostLaunchesListed ? html::element("small", "--csv has the later ones too.") : "");
  }

  using Chart = std::pair<const char*, std::string (*)(const Explanation&)>;

  /// With several GPUs, each kind of chart has a row.
  [[nodiscard]] std::string figures(const OnEachGpu& kernel,
                                    std::initializer_list<Chart> charts) const {
    const bool several = gpus_.size() > 1;
    std::string markup;
    for (const auto& [caption, draw] : charts) {
      if (several && !markup.empty()) markup += "</div><div class=figures>";
      for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
        if (kernel[gpu] == nullptr || !kernel[gpu]->details) continue;
        markup += html::figure(caption + (several ? ", " + gpu_name(gpu) : ""), draw(*kernel[gpu]));
      }
    }
    return "<div class=figures>" + markup + "</div>\n";
  }

  [[nodiscard]] std::string explanation(const OnEachGpu& kernel) const {
    // With only one kernel, its advice already stands just above.
    const std::vector<Tip> tips =
        kernels_.size() > 1 ? tips_for({&kernel, 1}, gpus_) : std::vector<Tip>{};
    const Explanation& own = *kernel.front();
    return (tips.empty() ? "" : html::element("h3", "Advice") + tip_table(tips, false)) +
           html::element("h3", gpus_.size() > 1 ? "Source, on " + gpu_name(0) : "Source") +
           page::source_view(own, texts_, anchor_of(*own.slowest)) +
           html::element("h3", "Where the time goes") +
           figures(kernel, {{"Roofline", page::roofline},
                            {"Cycle stack", page::cycle_stack},
                            {"Memory", page::memory_chart},
                            {"Power", page::energy_stack}}) +
           html::element("h3", "Hit rate over cache size") +
           figures(kernel, {{"L1", page::l1_hit_curve}, {"L2", page::l2_hit_curve}}) +
           html::element("h3", "Occupancy") +
           figures(kernel, {{"Over block size", page::occupancy_by_threads},
                            {"Over registers", page::occupancy_by_registers},
                            {"Over shared memory", page::occupancy_by_shared}});
  }

  std::span<const Explained> gpus_;
  const CodeTexts& texts_;
  KernelLabels labels_;
  std::vector<OnEachGpu> kernels_;
  std::vector<double> total_us_;  // by GPU
  std::map<KernelIdentity, std::string> anchors_;
};

}  // namespace

std::string application_page(std::string_view title, std::span<const Explained> gpus,
                             const CodeTexts& texts) {
  return html::page(title, ApplicationPage(gpus, texts).markup(), page::kStyle);
}

}  // namespace ppt
