// ppt._native. Results cross as the reports' JSON, so Python sees the fields that files have.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <deque>

#include "core/support/thread_pool.hpp"
#include "drivers/files/command_files.hpp"
#include "drivers/files/output_file.hpp"
#include "drivers/files/stored_code.hpp"
#include "drivers/python/launch.hpp"
#include "engine/advice/explain.hpp"
#include "engine/kernel_steps.hpp"
#include "engine/sweep.hpp"
#include "reports/explanations.hpp"
#include "reports/gpu_report.hpp"
#include "reports/reports.hpp"
#include "reports/sweep_reports.hpp"

namespace ppt::python {
namespace {

namespace py = pybind11;
using Options = std::map<std::string, std::string>;

/// Thrown once Python's own exception is set. It is not a std::exception, which would fail only one
/// kernel.
struct Interrupted {};

/// Runs `work` while other Python threads run, and lets Ctrl-C end it where it reports progress.
template <class Function>
auto interruptibly(const Function& work) {
  constexpr double kBetweenLooks = 0.1;  // seconds
  Stopwatch watch;
  const std::function<void(double)> on_progress = [&](double /*share*/) {
    if (watch.seconds() < kBetweenLooks) return;
    watch = {};
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw Interrupted{};
  };
  try {
    const py::gil_scoped_release released;
    return work(on_progress);
  } catch (const Interrupted&) {
    throw py::error_already_set();
  }
}

Plan plan_with(const Options& options, unsigned threads, bool advises) {
  Plan plan;
  plan.options.kept_kernels = kept_kernels_for(advises ? Depth::kEveryKernel : Depth::kNone);
  for (const auto& [key, text] : options) plan.set_option({key, text, "ppt"});
  plan.options.threads = threads;
  return plan;
}

std::string json_with_advice(const Prediction& prediction, const Gpu& gpu,
                             const PredictOptions& options) {
  ThreadPool pool(options.threads);
  return json_report(explain(prediction, gpu,
                             options.kept_kernels > 0 ? Depth::kEveryKernel : Depth::kNone, pool));
}

std::string predict_app(const std::string& folder, const Gpu& gpu, const Options& options,
                        unsigned threads, bool advises) {
  return interruptibly([&](const std::function<void(double)>& on_progress) {
    Plan plan = plan_with(options, threads, advises);
    plan.options.on_progress = on_progress;
    Prediction prediction = predict(open_app(folder, plan.isa), gpu, plan.options);
    if (advises)
      files::code_texts_in(folder, [&](const std::string& warning) {
        prediction.warnings.push_back(warning);
      }).place(prediction);
    return json_with_advice(prediction, gpu, plan.options);
  });
}

/// Returns the JSON of the results, and if `by_design` that of the designs in place of their rows.
/// The paths of the page and the journal are absolute.
std::pair<py::bytes, py::bytes> sweep_plan(const std::string& plan_or_file, bool is_file,
                                           bool by_design, const Options& options, unsigned threads,
                                           const std::optional<std::string>& page,
                                           const std::optional<std::string>& journal,
                                           const std::string& program) {
  return interruptibly([&](const std::function<void(double)>& on_progress) {
    Plan plan = is_file ? read_plan(plan_or_file) : parse_plan(plan_or_file, "ppt.sweep", "");
    for (const auto& [key, text] : options) plan.set_option({key, text, "ppt.sweep"});
    plan.options.threads = threads;
    if (by_design && !plan.baseline && !plan.gpus.empty()) plan.baseline = plan.gpus.front();
    Sweep sweep(plan, kernel_cells);
    files::CommandFiles files;
    if (is_file) files.reads(plan_or_file, "the plan");
    files.reads_inputs_of(plan);
    files.writes("html", page);
    files.writes("journal", journal);
    files.check();
    if (journal) sweep.open_journal(*journal, program);
    Team alone;
    sweep.run(alone, on_progress);
    const SweepTable table(sweep.space());
    std::string json = table.json_head();
    SweepTotals totals = sweep.read([&](const SweepPoint& point) {
      if (!by_design) json += table.json(point);
    });
    if (page) files::write_output(*page, sweep_page(sweep.space(), totals));
    totals.warnings.insert(totals.warnings.begin(), totals.errors.begin(), totals.errors.end());
    json += SweepTable::json_tail(totals);
    return std::pair(json, by_design ? designs_json(sweep.space(), totals) : "");
  });
}

/// `views` keeps the arrays where they are.
Argument argument_of(const py::handle& value, std::deque<py::buffer_info>& views) {
  if (py::isinstance<py::bytes>(value)) return value.cast<std::string>();
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (py::isinstance<py::int_>(value)) {
    return Integer{PyLong_AsUnsignedLongLongMask(value.ptr()), value < py::int_(0)};
  }
  const py::buffer_info& view = views.emplace_back(value.cast<py::buffer>().request());
  return Array{
      {static_cast<std::byte*>(view.ptr), static_cast<std::size_t>(view.size * view.itemsize)},
      !view.readonly};
}

/// The JSON, and what the kernel printed.
std::pair<py::bytes, py::bytes> launch_ptx(const std::string& ptx, const std::string& kernel,
                                           std::array<unsigned, 3> grid,
                                           std::array<unsigned, 3> block, const py::list& arguments,
                                           std::uint32_t shared, std::optional<unsigned> registers,
                                           std::optional<std::array<unsigned, 3>> cluster,
                                           std::optional<unsigned> carveout, const Gpu& gpu,
                                           const Options& options, unsigned threads, bool advises) {
  const Plan plan = plan_with(options, threads, advises);
  LaunchRequest request{
      ptx, kernel,  grid,    block, {shared}, registers, plan.isa.value_or(Isa::kPtx),
      {},  cluster, carveout};
  std::deque<py::buffer_info> views;
  for (const py::handle value : arguments) request.arguments.push_back(argument_of(value, views));
  return interruptibly([&](const std::function<void(double)>& /*on_progress*/) {
    const Launched launched = launch(request, gpu, plan.options);
    return std::pair(json_with_advice(launched.prediction, gpu, plan.options), launched.output);
  });
}

std::map<std::string, std::string> settings_of(const Gpu& gpu) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, setting] : gpu.settings) texts[key] = setting.text;
  return texts;
}

}  // namespace
}  // namespace ppt::python

PYBIND11_MODULE(_native, module) {
  using namespace ppt;
  using namespace ppt::python;
  module.attr("version") = PPT_VERSION;
  py::register_exception<Error>(module, "Error");
  py::class_<Gpu>(module, "Gpu")
      .def(py::init(&load_gpu))
      .def_readonly("name", &Gpu::name)
      .def("settings", &settings_of)
      .def("yaml", [](const Gpu& gpu) { return gpu_yaml(gpu); });
  module.def("shipped_gpus", &shipped_gpus);
  module.def("predict", &predict_app);
  module.def("sweep", &sweep_plan);
  module.def("launch", &launch_ptx);
}
