#include "drivers/cli/convert_command.hpp"

#include <fmt/format.h>

#include <set>

#include "core/support/thread_pool.hpp"
#include "core/support/whole_file.hpp"
#include "drivers/cli/output.hpp"
#include "drivers/cli/progress_bar.hpp"
#include "drivers/files/stored_code.hpp"
#include "drivers/files/trace_folder.hpp"
#include "trace/formats/native/native_app.hpp"
#include "trace/trace.hpp"

namespace ppt::cli {
namespace {

struct Converted {
  std::set<std::string_view> isas;
  std::vector<std::string> warnings;
};

Converted convert(const App& app, TraceWriter& writer, unsigned threads) {
  ThreadPool pool(threads);
  ProgressBar bar;
  Converted converted{{}, app.warnings};
  std::uint64_t total = 0;
  std::uint64_t done = 0;
  for (const KernelSource& source : app.kernels) total += source.cost;
  for (const KernelSource& source : app.kernels) {
    const std::unique_ptr<KernelTrace> trace = source.open(pool);
    writer.add(*trace, {source.copies_before, source.commands}, pool);
    converted.isas.insert(name_of(trace->info().isa));
    for (std::string& warning : trace->warnings()) converted.warnings.push_back(std::move(warning));
    done += source.cost;
    bar.show(ratio(done, total));
  }
  return converted;
}

/// The texts are decoded and encoded again, so that no other data is copied under their file's
/// name.
void copy_code_texts(const std::filesystem::path& from, const std::filesystem::path& to) {
  const CodeTexts texts =
      files::code_texts_in(from, [](const std::string& warning) { complain("warning", warning); });
  if (!texts.kernels.empty()) write_whole_file(to / native::kCodeFile, encode(texts));
}

}  // namespace

void run_convert(const ConvertCommand& command) {
  const App app = open_app(command.app, command.isa);
  if (std::error_code absent; std::filesystem::equivalent(command.out, command.app, absent))
    throw Error(command.out, "holds the trace to be converted; give --out another folder");
  files::TraceFolder folder(command.out, command.format);
  const std::filesystem::path draft = folder.new_draft();
  const auto writer = create_trace(draft, command.format, app.gpu, app.warnings);
  const Converted converted = convert(app, *writer, command.threads);
  if (command.format == TraceFormat::kNative) copy_code_texts(command.app, draft);
  folder.mark_whole(draft);
  folder.keep(draft);
  for (const std::string& warning : converted.warnings) complain("warning", warning);
  tell(fmt::format("wrote {} {} kernel{} to {}\n", app.kernels.size(),
                   fmt::join(converted.isas, " and "), app.kernels.size() == 1 ? "" : "s",
                   command.out));
}

}  // namespace ppt::cli
