#include "drivers/cli/run_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/hardware/architecture.hpp"
#include "drivers/cli/explaining.hpp"
#include "drivers/cli/gpus.hpp"
#include "drivers/cli/output.hpp"
#include "drivers/cli/progress_bar.hpp"
#include "drivers/cli/report_writer.hpp"
#include "drivers/cli/tracing.hpp"
#include "drivers/launcher/code_text_finder.hpp"
#include "drivers/launcher/preload.hpp"
#include "drivers/launcher/program.hpp"
#include "drivers/launcher/recording.hpp"
#include "drivers/launcher/results.hpp"
#include "drivers/launcher/signals.hpp"
#include "drivers/link/messages.hpp"
#include "drivers/link/socket.hpp"
#include "emulator/module.hpp"
#include "engine/outcome.hpp"
#include "reports/reports.hpp"
#include "toolchain/device_code.hpp"
#include "toolchain/tools.hpp"

namespace ppt::cli {
namespace {

namespace fs = std::filesystem;

/// Returns an empty string if the GPU's SASS can run.
std::string why_sass_cannot_run(const Gpu& gpu) {
  if (Architecture(gpu.sm_version).emulator_runs_sass) return "";
  return fmt::format("the emulator does not run the machine code of {} (sm_{})", gpu.name,
                     gpu.sm_version);
}

std::optional<Isa> isa_of(const RunCommand& command, const Gpu& gpu) {
  const std::string obstacle = why_sass_cannot_run(gpu);
  if (obstacle.empty()) return command.isa;
  if (command.isa == Isa::kSass) throw Error(obstacle + "; leave out --sass to run PTX");
  return Isa::kPtx;
}

bool stores_code(const RunCommand& command) {
  return command.trace_folder && command.format == TraceFormat::kNative;
}

/// The request has absolute paths, because the program may change its working folder.
run::Request request_of(const RunCommand& command, const Gpu& seen, bool for_other_report) {
  run::Request request;
  for (const std::string& gpu : command.gpus)
    request.gpus.push_back(is_shipped(gpu) ? gpu : fs::absolute(gpu).string());
  request.assignments = command.assignments;
  request.device.granularity = command.options.granularity;
  request.device.launch = command.options.launch;
  request.device.kernels = command.options.kernels;
  request.device.choice = command.choice;
  request.device.isa = isa_of(command, seen);
  request.device.threads = command.options.threads;
  request.device.strict = command.options.strict;
  request.device.kept_kernels = stores_code(command) ? SIZE_MAX : kept_kernels_for(command.outputs);
  if (for_other_report) request.device.kept_kernels = 0;  // Only advice needs them.
  request.device.reports_unchosen = for_other_report;
  request.device.sample = command.sample;
  request.device.shows_progress = can_show_at_cursor();
  request.device.format = command.format;
  return request;
}

class ProgramRun {
 public:
  /// With no `other`, it writes the reports of `ppt run`.
  ProgramRun(const RunCommand& command, const OtherReport* other)
      : command_(command),
        other_(other),
        gpus_(load_gpus(command.gpus, command.assignments)),
        request_(request_of(command, gpus_.front(), other != nullptr)),
        results_(request_, gpus_),
        writer_(command.outputs) {
    if (request_.device.isa != command.isa)
      isa_note_ = "PTX runs in place of SASS: " + why_sass_cannot_run(gpus_.front());
  }

  int run() {
    toolchain::Invocation program(command_.program, command_.arguments);
    const bool is_source = program.file.extension() == ".cu";
    if (!is_source) program.file = run::find_program(command_.program);
    prepare_outputs(program.file);
    if (!isa_note_.empty()) complain("note", isa_note_);
    if (is_source) {
      program.file = compile(program.file);
    } else {
      program.name = command_.program;
      workspace_.look_for_tools_beside(program.file);
    }
    const toolchain::Ending ending = execute(program);
    if (launchers_.empty() && !results_.has_library_calls() && ending.signal == 0)
      results_.add_warning(why_no_kernel());
    const bool reported = other_ != nullptr ? report_otherwise() : report(ending);
    if (has_reached_count_) complain("note", "--launch-count has ended the program");
    if (ending.status() != 0) {
      complain("error", "the program " + ending.text());
      return ending.status();
    }
    return static_cast<int>(!reported || std::ferror(stderr) != 0);  // The summary is a result too.
  }

 private:
  void prepare_outputs(const fs::path& program) {
    files::CommandFiles files = other_ != nullptr ? other_->inputs : files::CommandFiles();
    files.reads_gpus(command_.gpus);
    files.runs(program, command_.arguments);
    if (command_.trace_folder) {
      tracing_.emplace(*command_.trace_folder, command_.format);
      files.writes_trace(*command_.trace_folder, command_.format);
    }
    writer_.prepare(std::move(files));
    if (command_.default_gpu)
      complain("note", "tracing on the " + gpus_.front().name + "; --config names another GPU");
  }

  fs::path compile(const fs::path& source) {
    run::Compilation plan = run::plan_compilation(source, gpus_.front(), workspace_.scratch());
    if (!command_.macros.empty()) run::define_macros(command_.macros, plan);
    if (!plan.note.empty()) warn(plan.note);
    architecture_noted_ = !plan.note.empty();
    constexpr const char* kHint =
        "; what follows it is for the program, and NVCC_APPEND_FLAGS gives nvcc more sources and "
        "flags";
    run::compile(plan, command_.arguments.empty() ? "" : kHint);
    return plan.program;
  }

  toolchain::Ending execute(toolchain::Invocation& program) {
    const run::Linkage linkage = run::linkage_of(program.file);
    // Report a missing tool before the program starts.
    if (linkage.has_device_code && request_.device.isa == Isa::kSass)
      toolchain::cuda_tools("nvdisasm", program.file);
    const run::Preload preload(linkage);
    if (linkage.has_device_code) built_ = program.file;
    run::Listener listener([&](const std::string& bytes) {
      std::optional<run::Message> message = run::decode<run::Message>(bytes);
      return message ? std::visit([&](auto& body) { return answer(body); }, *message) : "";
    });
    program.variables = preload.variables();
    program.variables.insert(command_.variables.begin(), command_.variables.end());
    program.variables["NVTX_INJECTION64_PATH"] = preload.driver();
    if (command_.outputs.timeline) program.variables[run::kAnnotationsVariable] = "1";
    program.variables[run::kAddressVariable] = listener.address();
    if (command_.outputs.takes_standard_output() || command_.is_step)
      program.output = STDERR_FILENO;
    program.folder = command_.folder;
    const toolchain::Ending ending = run::run_in_foreground(program);
    listener.finish();
    tell("");  // The program may have died while its progress was shown.
    return ending;
  }

  // The answers run on the listener's thread, while the main one waits for the program.

  std::string answer(run::Hello hello) {
    run::Welcome welcome{++processes_, request_};
    recording_.add_process(welcome.process, hello.pid);
    if (tracing_)
      welcome.request.device.trace_folder = tracing_->add_process(welcome.process, hello.pid);
    return encode(welcome);
  }

  std::string answer(run::Goodbye goodbye) {
    if (tracing_) tracing_->note_exit(goodbye.process);
    return "";
  }

  std::string answer(const toolchain::CodeQuery& query) {
    const toolchain::FoundCode found =
        toolchain::find_device_code(query, gpus_.front(), workspace_);
    if (!architecture_noted_) {
      for (const std::string& warning : found.warnings) warn(warning);
    }
    if (command_.outputs.html || stores_code(command_)) code_texts_.note(query, found.code);
    return run::encode(found.code);
  }

  std::string answer(const run::KernelEnded& ended, bool is_chosen = true) {
    if (is_chosen && launchers_.insert(ended.process).second && launchers_.size() > 1) {
      warn("several processes launch kernels, and each has the GPU to itself");
      if (tracing_) warn("the trace holds only the kernels of the last process to launch one");
    }
    if (tracing_) tracing_->note_launch(ended.process);
    Outcome outcome = unpack(ended.outcome);
    if (auto* const failure = std::get_if<KernelFailure>(&outcome)) {
      failure->id = results_.id_of(ended.process, failure->id);
      writer_.report(*failure);
      results_.add(std::move(*failure));
    } else {
      auto& kernel = std::get<KernelPrediction>(outcome);
      kernel.id = results_.id_of(ended.process, kernel.id);
      if (!is_chosen) unchosen_.insert(kernel.id);
      if (!isa_note_.empty()) kernel.notes.insert(kernel.notes.begin(), isa_note_);
      if (ended.gpu == 0) writer_.write(results_.first(), kernel);
      results_.add(ended.gpu, std::move(kernel));
    }
    return "";
  }

  std::string answer(run::Submitted& submitted) {
    recording_.add_command(submitted.process, submitted.ranges);
    results_.add(std::move(submitted));
    return "";
  }

  std::string answer(run::Predicted& predicted) {
    for (const run::KernelEnded& kernel : predicted.kernels)
      answer(kernel, predicted.submitted.command.item.has_value());
    return answer(predicted.submitted);
  }

  std::string answer(const run::Annotation& annotation) {
    recording_.add(annotation);
    return "";
  }

  std::string answer(const run::Warning& warning) {
    warn(warning.text);
    return "";
  }

  static std::string answer(const run::Progressed& message) {
    show_progress(message.progress);
    return "";
  }

  std::string answer(run::CountReached reached) {
    has_reached_count_ = true;
    if (tracing_) tracing_->note_exit(reached.process);
    run::end_foreground();
    return "";
  }

  void warn(const std::string& warning) {
    results_.add_warning(warning);
    writer_.warn(warning);
  }

  [[nodiscard]] std::string why_no_kernel() const {
    if (processes_ == 0) {
      return "the program launched no kernel, and never called CUDA; one that it starts must keep "
             "LD_PRELOAD, LD_AUDIT and PPT_LINK in its environment";
    }
    const std::string none = "the program launched no kernel";
    return request_.device.kernels.empty() && !command_.choice.kernel_name &&
                   command_.choice.skip == 0
               ? none
               : none + ' ' + describe(command_.choice);
  }

  CodeTexts find_code_texts(const Prediction& prediction) {
    if (!command_.outputs.html && !stores_code(command_)) return {};
    return code_texts_.find(prediction, built_, gpus_.front(), workspace_);
  }

  bool report_otherwise() {
    const std::vector<Prediction> predictions =
        results_.finish({}, run::Results::Holding::kExcerpt);
    const std::vector<LaunchLog> logs = results_.logs();
    return other_->write({predictions.front(), logs.front(), unchosen_}, writer_);
  }

  bool report(toolchain::Ending ending) {
    // The other reports read the launches from the logs, one at a time.
    const Outputs& outputs = command_.outputs;
    const bool needs_all = outputs.html || outputs.timeline || outputs.folder;
    using enum run::Results::Holding;
    const std::vector<Prediction> predictions =
        results_.finish(recording_.ranges(), needs_all ? kAll : kExcerpt);
    const std::vector<LaunchLog> logs = results_.logs();
    const Subject subject{
        command_.program, predictions, logs, gpus_, find_code_texts(predictions.front()),
        ending.status()};
    const bool has_failures = !predictions.front().failures.empty();
    const Tracing::Outcome trace =
        tracing_ ? tracing_->finish(ending, has_failures, subject.texts) : Tracing::Outcome{};
    writer_.remove_outdated_reports(predictions.front(), [&](unsigned id) {
      return !command_.options.wants(id) || !command_.choice.takes_all();
    });
    const std::string advice =
        command_.is_step ? "" : explain_and_write(command_, subject, writer_);
    std::string by_name;
    if (command_.outputs.timeline)
      by_name = writer_.write(predictions.front(), recording_.timeline(predictions.front()));
    const bool has_work =
        !predictions.front().kernels.empty() || !predictions.front().library_calls.empty();
    if (has_work && !command_.is_step) {
      std::string text = '\n' + summary(predictions, logs) + by_name + advice;
      if (command_.outputs.folder) text += "\nReports are in " + *command_.outputs.folder + '\n';
      if (trace.is_kept) {
        text += fmt::format("\nThe {} is in {}\n",
                            command_.format == TraceFormat::kFlux ? "profile" : "trace",
                            *command_.trace_folder);
      }
      tell(text);
    }
    const bool succeeded = writer_.finish(predictions) && trace.error.empty();
    if (!trace.warning.empty()) complain("warning", trace.warning);
    if (!trace.error.empty()) complain("error", trace.error);
    return succeeded;
  }

  const RunCommand& command_;
  const OtherReport* other_;
  std::vector<Gpu> gpus_;
  run::Request request_;
  run::Results results_;
  run::Recording recording_;
  ReportWriter writer_;
  std::optional<Tracing> tracing_;
  toolchain::Workspace workspace_;
  run::CodeTextFinder code_texts_;
  fs::path built_;  // the program, unless it only starts the one that uses CUDA
  unsigned processes_ = 0;
  std::set<unsigned> launchers_;  // the processes that launched a kernel
  std::set<unsigned> unchosen_;   // the launches that are heard of only for `other_`
  std::string isa_note_;          // where the GPU rules out SASS
  bool architecture_noted_ = false;
  bool has_reached_count_ = false;
};

}  // namespace

int run_program(const RunCommand& command) { return ProgramRun(command, nullptr).run(); }

int run_program(const RunCommand& command, const OtherReport& report) {
  return ProgramRun(command, &report).run();
}

}  // namespace ppt::cli
