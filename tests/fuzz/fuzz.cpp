// libFuzzer's targets: one for each kind of input. PPT_FUZZ names the one to run. An Error is the
// right answer to bad input; any other exception, like a sanitizer's report, is a fault.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>

#include "analysis/code_texts.hpp"
#include "analysis/counting/code.hpp"
#include "analysis/counting/executed.hpp"
#include "analysis/counting/flux.hpp"
#include "analysis/kernel_name.hpp"
#include "analysis/measurement.hpp"
#include "core/hardware/gpgpusim/import.hpp"
#include "core/hardware/pptgpu_import.hpp"
#include "core/support/compression.hpp"
#include "core/support/thread_pool.hpp"
#include "core/support/varint.hpp"
#include "emulator/backends/lowering.hpp"
#include "emulator/backends/programs.hpp"
#include "emulator/backends/x86_compiler.hpp"
#include "emulator/sass/cubin.hpp"
#include "engine/advice/explain.hpp"
#include "engine/kernel_steps.hpp"
#include "engine/sweep/journal.hpp"
#include "engine/sweep/tasks.hpp"
#include "libraries/blas/predicted_log.hpp"
#include "memory_model/caches/warm_l2.hpp"
#include "tests/support/ptx_kernel.hpp"
#include "tests/support/sass_kernel.hpp"
#include "trace/formats/native/block_list.hpp"
#include "trace/formats/native/container.hpp"
#include "trace/packed/packed_cursor.hpp"
#include "trace/trace_writer.hpp"

// NOLINTNEXTLINE(*-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace ppt {
namespace {

namespace fs = std::filesystem;

/// Sound inputs may be long to predict. Beyond these, they are only read.
constexpr std::uint64_t kMostTimedInstructions = 5'000;
constexpr std::uint64_t kMostReplayedBlocks = 300;

/// Inputs are written here, one after another.
struct Scratch {
  Scratch() { create_directory(path); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { remove_all(path); }

  fs::path path = fs::temp_directory_path() / fmt::format("ppt-fuzz-{}", ::getpid());
};

const fs::path& scratch() {
  static const Scratch kScratch;
  return kScratch.path;
}

fs::path write(const std::string& name, std::string_view bytes) {
  fs::path file = scratch() / name;
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

/// An input of several files has a line `@@` between them.
std::string_view take_file(std::string_view& input) {
  constexpr std::string_view kSeparator = "\n@@\n";
  const std::string_view file = input.substr(0, input.find(kSeparator));
  input.remove_prefix(std::min(input.size(), file.size() + kSeparator.size()));
  return file;
}

const Gpu& small_gpu() {
  static const Gpu kGpu = load_gpu("A100", {"sms=2", "sm.blocks=2", "l2.size=64KiB"});
  return kGpu;
}

std::uint64_t straight_runs_of(Cursor* cursor) {
  std::uint64_t sum = 0;
  for (auto* packed = dynamic_cast<PackedCursor*>(cursor);
       packed != nullptr && packed->next_segment();) {
    while (const StraightRun* straight_run = packed->segment().next_straight_run())
      sum += std::uint64_t{straight_run->length} * straight_run->repeats;
  }
  return sum;
}

/// A few bytes of a native trace can stand for billions of instructions.
bool repeats_much(KernelTrace& trace) {
  std::uint64_t sum = straight_runs_of(trace.open_listing().get());
  TextBuffer text;
  const native::HeldBlocks blocks(trace.blocks(), trace.sample());
  for (const BlockRange held : blocks.ranges()) {
    for (std::uint64_t block = held.begin; block < held.end; ++block) {
      for (const auto& cursor : trace.open_block(block, text))
        sum += straight_runs_of(cursor.get());
    }
  }
  return sum > kMostTimedInstructions;
}

/// Counts, converts or predicts, as `choice` has it. It takes the steps of `predict`, which itself
/// would take any exception for a failed kernel.
void use_app(const fs::path& folder, std::optional<Isa> isa, const Gpu& gpu, std::size_t choice) {
  ThreadPool pool(1);
  PredictOptions options;
  options.granularity = static_cast<Granularity>(1 + (choice % 3));
  options.launch = choice % 2 == 0 ? LaunchMode::kIsolated : LaunchMode::kStream;
  options.kept_kernels = 1;
  const KernelSource source = open_app(folder, isa).kernels.front();
  const auto trace = source.open(pool);
  if (native::HeldBlocks(trace->blocks(), trace->sample()).count() > kMostReplayedBlocks) return;
  if (exists(folder / "kernel_1.ppttrace") && repeats_much(*trace)) return;
  if (choice % 5 == 0) {
    CountReport report;
    return count_launch(*trace, pool, report);
  }
  if (choice % 11 < 2) {
    const TraceFormat format = choice % 11 == 0 ? TraceFormat::kNative : TraceFormat::kPptGpu;
    remove_all(folder / "converted");
    create_directory(folder / "converted");
    return create_trace(folder / "converted", format, "")
        ->add(*trace, {source.copies_before, source.commands}, pool);
  }
  Unsettled read{read_kernel(*trace, gpu, options, pool), 0};
  if (options.launch == LaunchMode::kStream) {
    WarmL2 l2(gpu);
    for (const HostCopy& copy : source.copies_before) l2.copy(copy);
    l2.settle(read.kernel.boundary, read.kernel.profile);
  }
  Prediction prediction;
  prediction.clock = gpu.clock;
  prediction.launch = options.launch;
  prediction.kernels.push_back(time_settled(std::move(read), gpu, options));
  if (choice % 7 == 0) explain(prediction, gpu, Depth::kPage, pool);
}

void pptgpu_app(std::string_view input) {
  const std::size_t choice = input.size();
  write("app_config.py", take_file(input));
  write("sass_traces/kernel_1.sass", take_file(input));
  write("ptx_traces/kernel_1.ptx", take_file(input));
  write("memory_traces/kernel_1_block_0.mem", take_file(input));
  write("memory_traces/kernel_1_block_1.mem", input);
  use_app(scratch(), choice / 2 % 2 == 0 ? Isa::kSass : Isa::kPtx, small_gpu(), choice);
}

void accelsim_app(std::string_view input) {
  const std::size_t choice = input.size();
  write("kernelslist.g", take_file(input));
  write("kernel-1.traceg", input);
  use_app(scratch(), {}, small_gpu(), choice);
}

void tracez_app(std::string_view input) {
  write("kernelslist.g", "kernel-1.tracez\n");
  write("kernel-1.tracez", input);
  use_app(scratch(), {}, small_gpu(), input.size());
}

void native_app(std::string_view input) {
  write("kernel_1.ppttrace", input);
  use_app(scratch(), {}, small_gpu(), input.size());
}

void code_texts(std::string_view input) {
  std::string file = "PPTCODE1";
  put_varint(file, input.size());
  decode_code_texts(file + compress(input));
}

void gpu_file(std::string_view input) {
  const Gpu gpu = load_gpu(write("gpu.yaml", input));
  const fs::path seed = fs::path(PPT_FUZZ_FOLDER) / "seeds/accelsim/grouped";
  static const std::string kSeed = read_small_file(seed);
  std::string_view files = kSeed;
  write("kernelslist.g", take_file(files));
  write("kernel-1.traceg", files);
  use_app(scratch(), {}, gpu, input.size());
}

void hardware_file(std::string_view input) { import_pptgpu(write("CARD.py", input)); }

void gpgpusim_file(std::string_view input) { import_gpgpusim({write("gpgpusim.config", input)}); }

void plan(std::string_view input) {
  const Plan read = parse_plan(std::string(input), "plan.yaml", scratch());
  std::size_t values = read.listed.size();
  double cells = 1;
  for (const Plan::Axis& axis : read.axes) {
    values += axis.values.size();
    cells *= static_cast<double>(axis.values.size());
  }
  if (values * read.gpus.size() > 100 || cells > 1e4) return;  // each value makes a GPU
  const Designs designs(read);
  if (designs.space().searched) return;
  static_cast<void>(designs.conditions().excess_of(designs.gpu(designs.space().designs() - 1)));
}

/// The input is first a journal, and then a record with the right check.
void journal(std::string_view input) {
  Journal read(write("journal", "ppt sweep journal 1\n" + std::string(input)),
               [](Journal::Name, Journal::Offset) {});
  const Journal::Offset offset = read.add({}, input);
  read.flush();
  TaskResult::decode(read.read(offset));
}

void code(std::string_view input) {
  CountReport report;
  count_code(std::string(input), "code", {}, report);
}

void flux_files(std::string_view input) {
  CountReport report;
  const flux::Text analysis{"analysis", take_file(input)};
  flux::count_analysis(analysis, report);
  flux::count_launches({"counts", input}, analysis, report);
}

void profiler_export(std::string_view input) {
  for (const MeasuredKernel& kernel : read_measurement(write("export.csv", input)).kernels) {
    const KernelName name(kernel.name);
    meanings_of(name, {name});
  }
}

void blas_log(std::string_view input) {
  blas::Log log([](std::uint64_t, const std::string&) {});
  log.add(input);
  blas::predict(std::move(log).finish(), {&small_gpu(), 1}, LaunchMode::kStream);
}

void cubin(std::string_view input) { emulator::read_cubin(input, "cubin"); }

/// The input is a kernel's body. It is decoded, analysed, sliced and compiled, but not run.
template <class Kernel>
void decoded_kernel(std::string_view input) {
  constexpr auto kKind = emulator::Backend::Kind::kAvx2;
  Kernel loaded{std::string(input)};
  const emulator::Kernel& kernel = loaded.kernel();
  if (const auto* slice = kernel.programs->slice()) kernel.programs->sliced(*slice, {kKind});
  emulator::X86Compiler compiler(kKind);
  const emulator::Lowering lowering(*kernel.code);
  for (const emulator::Segment& segment : kernel.programs->whole({kKind}).segments)
    compiler.compile(lowering.graph_of(segment.contents(), input.size() % 2 == 0));
}

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

constexpr Target kTargets[] = {{"accelsim", accelsim_app},
                               {"blas", blas_log},
                               {"code_texts", code_texts},
                               {"cubin", cubin},
                               {"export", profiler_export},
                               {"flux", flux_files},
                               {"gpgpusim", gpgpusim_file},
                               {"gpu", gpu_file},
                               {"hardware", hardware_file},
                               {"journal", journal},
                               {"native", native_app},
                               {"plan", plan},
                               {"pptgpu", pptgpu_app},
                               {"ptx", code},
                               {"ptx_kernel", decoded_kernel<test::PtxKernel>},
                               {"sass", code},
                               {"sass_kernel", decoded_kernel<test::SassKernel>},
                               {"tracez", tracez_app}};

const Target& target() {
  static const Target& chosen = []() -> const Target& {
    const char* const name = std::getenv("PPT_FUZZ");  // NOLINT(concurrency-mt-unsafe)
    const auto* const found =
        std::ranges::find(kTargets, name != nullptr ? name : "", &Target::name);
    if (found == std::end(kTargets)) throw Error("PPT_FUZZ names no target; use scripts/fuzz");
    return *found;
  }();
  return chosen;
}

/// Changes the launch, the index or the body, and packs them again, so that the checksums hold.
std::string mutated_native(std::string_view input, unsigned seed) {
  native::ContainerReader before(write("before", input));
  std::array<std::string, 3> parts{before.launch(), before.index(), {}};
  before.read({0, before.body_size()}, parts[2]);
  std::minstd_rand random(seed);
  std::string& part = parts[random() % parts.size()];
  const std::size_t size = part.size();
  part.resize(size + 16);
  // The index holds the size of the body.
  const std::size_t changed =
      LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(part.data()), size, part.size());
  part.resize(&part == &parts[2] ? size : changed);
  ThreadPool pool(1);
  native::ContainerWriter after(scratch() / "after", parts[0], pool);
  after.append(parts[2]);
  after.finish(parts[1]);
  return read_small_file(scratch() / "after");
}

}  // namespace
}  // namespace ppt

// NOLINTBEGIN(*-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ppt::Target& target = ppt::target();
  try {
    target.run({reinterpret_cast<const char*>(data), size});
  } catch (const ppt::Error&) {
    return 0;
  }
  return 0;
}

extern "C" [[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data,
                                                                              std::size_t size,
                                                                              std::size_t room,
                                                                              unsigned seed) {
  if (ppt::target().name != "native" || seed % 16 == 0) return LLVMFuzzerMutate(data, size, room);
  try {
    const std::string bytes = ppt::mutated_native({reinterpret_cast<char*>(data), size}, seed);
    return bytes.copy(reinterpret_cast<char*>(data), room);
  } catch (const ppt::Error&) {
    return LLVMFuzzerMutate(data, size, room);
  }
}
// NOLINTEND(*-identifier-naming)
