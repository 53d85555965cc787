#include "drivers/cli/explaining.hpp"

#include "core/support/thread_pool.hpp"
#include "engine/advice/explain.hpp"
#include "reports/explanations.hpp"

namespace ppt::cli {
namespace {

Depth depth_of(const Outputs& outputs) {
  if (outputs.html) return Depth::kPage;
  if (!outputs.has_advice) return Depth::kNone;
  return outputs.json ? Depth::kEveryKernel : Depth::kFewKernels;
}

std::string last_name_of(const std::filesystem::path& path) {
  const std::filesystem::path whole = absolute(path).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

}  // namespace

std::size_t kept_kernels_for(const Outputs& outputs) { return kept_kernels_for(depth_of(outputs)); }

std::string explain_and_write(const PredictingCommand& command, const Subject& subject,
                              ReportWriter& writer) {
  ThreadPool pool(command.options.threads);
  std::vector<Explained> gpus;
  gpus.reserve(subject.gpus.size());
  for (const Gpu& gpu : subject.gpus)
    gpus.push_back(explain(subject.predictions[gpus.size()], subject.logs[gpus.size()], gpu,
                           depth_of(command.outputs), pool));
  gpus.front().exit_status = subject.exit_status;
  writer.write_data(gpus.front(), subject.logs.front());
  if (command.outputs.html)
    writer.write(*command.outputs.html,
                 application_page(last_name_of(subject.path), gpus, subject.texts));
  return advice_summary(gpus);
}

}  // namespace ppt::cli
