#include "reports/advice_wording.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "analysis/waste.hpp"
#include "reports/format.hpp"

namespace ppt {
namespace {

constexpr std::size_t kMostPlaces = 4;

using Indices = std::vector<std::size_t>;
using enum Advice::Kind;

/// A wording may name `at`, the places; `figure`, as in `Advice`; and `blocks`, `threads` and
/// `shared`, each also with `_now`.
struct Wording {
  std::string_view name;
  std::string_view text;
};

constexpr auto kWordings = enum_table<Advice::Kind, Wording>({
    {kCoalesce, {"coalesce", "Coalesce the strided {waste}."}},
    {kBankConflicts, {"bank_conflicts", "Remove the bank conflicts of the shared {waste}."}},
    {kLocalMemory,
     {"local_memory",
      "Keep in registers what spills, or lies in an array in local memory at {at}."}},
    {kConstantLanes,
     {"constant_lanes",
      "Move the constant table that is read at {at} to shared or global memory: a warp's lanes "
      "want {figure:.3g} different words, which take turns."}},
    {kAtomics, {"atomics", "Spread the atomics at {at} over more addresses."}},
    {kPrefetch,
     {"prefetch",
      "Prefetch its managed memory with cudaMemPrefetchAsync, which takes a copy's time."}},
    {kSharedTiles,
     {"shared_tiles",
      "Reuse data through shared memory: an SM loads each value {figure:.0f} times at {at}. Have "
      "each block load a tile once."}},
    {kRegisterTiles,
     {"register_tiles",
      "Reuse data through registers: give each thread a tile of outputs {figure} times as wide and "
      "as high, so that each value read at {at} serves {figure} times as many."}},
    {kRereads,
     {"rereads",
      "Reuse data through registers: keep the {figure} words that a thread has read, in place of "
      "reading them again at {at}."}},
    {kWiderAccesses,
     {"wider_accesses",
      "Use wider accesses at {at}: vectors of {figure:.3g} bytes, such as float4."}},
    {kMoreWork,
     {"more_work",
      "Give each thread more independent work: {figure} times as many elements at a time, by "
      "separate or wider accesses, at "
      "{at}."}},
    {kDivergence,
     {"divergence",
      "Reduce divergence: only {figure:.3g} of a warp's lanes run the code at {at}. Put threads "
      "that go the same way into the same warps."}},
    {kMoreBlocks,
     {"more_blocks",
      "Too few blocks fill the GPU: divide the work among {blocks} blocks of {threads} threads in "
      "place of {blocks_now} of {threads_now}."}},
    {kLastWave,
     {"last_wave",
      "The last wave is partial, at {figure:.2f} blocks for each SM: divide the work evenly among "
      "{blocks} blocks in place of {blocks_now}."}},
    {kResidentBlocks,
     {"resident_blocks",
      "Keep {warps} warps resident on an SM in place of {warps_now}, with {resources}."}},
    {kBlockSize, {"block_size", "Launch blocks of {threads} threads in place of {threads_now}."}},
    {kDivision,
     {"division",
      "Avoid the integer division or remainder at {at}, which takes about {figure:.0f} "
      "instructions: use a constant divisor, or shifts and masks."}},
    {kSinglePrecision, {"single_precision", "Use single precision in place of double at {at}."}},
    {kTensorCores,
     {"tensor_cores",
      "Use the tensor cores for the multiply-adds at {at}, if they are a matrix product whose "
      "inputs need only 10 bits of mantissa."}},
    {kGroupProducts,
     {"group_products",
      "Use the tensor cores' asynchronous products (wgmma or tcgen05.mma) in place of those at "
      "{at}, with copies by the TMA unit that run ahead."}},
    {kAsyncCopies,
     {"async_copies",
      "Use asynchronous copies (cp.async or TMA) for the loads at {at}, so that the next tile "
      "arrives in a second buffer while this one is worked on."}},
    {kDeeperPipeline,
     {"deeper_pipeline",
      "Deepen the pipeline of the copies at {at} by {figure} of its stages, to {shared} B of "
      "shared memory in place of {shared_now}."}},
});

/// "a, b and c"
std::string enumerated(std::vector<std::string> items) {
  std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : fmt::format("{} and {}", fmt::join(items, ", "), last);
}

/// The instruction's position, as exactly as the trace tells it.
std::string where_is(const KeptLaunch& launch, std::size_t index) {
  const CodePlace place = launch.place_of(index);
  const KernelInfo& kernel = launch.profile.kernel;
  if (place.source.line > 0) return label_of(place.source);
  if (kernel.listing != Listing::kEveryWarp) return launch.profile.instructions[index].opcode.text;
  if (kernel.isa == Isa::kPtx) return fmt::format("PTX line {}", place.pc);
  // PCs count from the kernel's start, and wrap round for a function that was linked before it.
  if (place.pc > INT32_MAX)
    return launch.profile.instructions[index].opcode.text + " in a function that it calls";
  return fmt::format("PC 0x{:04x}", place.pc);
}

struct Place {
  std::uint64_t executions = 0;
  std::size_t first = 0;  ///< of its instructions
  std::string label;
};

/// The places that run most often come first.
std::vector<Place> places_by_executions(const KeptLaunch& launch, const Indices& instructions) {
  std::map<std::string, Place> by_label;
  for (const std::size_t i : instructions) {
    const std::string label = where_is(launch, i);
    const Counts& counts = launch.profile.counts[i];
    by_label.try_emplace(label, Place{0, i, label}).first->second.executions +=
        counts[Count::kExecutions] + counts[Count::kRecords];
  }
  std::vector<Place> places;
  places.reserve(by_label.size());
  for (auto& [label, place] : by_label) places.push_back(std::move(place));
  std::ranges::stable_sort(places, std::greater{}, &Place::executions);
  return places;
}

/// The busiest few, in the order of the code.
std::string places_of(const KeptLaunch& launch, const Indices& instructions) {
  std::vector<Place> places = places_by_executions(launch, instructions);
  const std::size_t all = places.size();
  places.resize(std::min(all, kMostPlaces));
  std::ranges::sort(places, {}, &Place::first);
  std::vector<std::string> labels(places.size());
  std::ranges::transform(places, labels.begin(), &Place::label);
  if (all > places.size()) labels.push_back(fmt::format("{} more", all - places.size()));
  return enumerated(labels);
}

/// "loads at a.cu:3 (16 sectors a request where 4 would do) and stores at ..."
std::string wasteful_accesses(const KeptLaunch& launch, const Advice& advice) {
  const bool global = advice.kind == Advice::Kind::kCoalesce;
  const Count requests = global ? Count::kRequests : Count::kSharedRequests;
  const Count taken = global ? Count::kSectors : Count::kSharedWavefronts;
  std::map<Action, Indices> by_action;
  for (const std::size_t i : advice.instructions)
    by_action[launch.profile.instructions[i].opcode.action].push_back(i);
  std::vector<std::string> parts;
  for (const auto& [action, instructions] : by_action) {
    Counts sum;
    std::uint64_t needed = 0;
    for (const std::size_t i : instructions) {
      const Counts& counts = launch.profile.counts[i];
      sum += counts;
      needed += global ? counts[requests] *
                             needed_per_request(launch.profile.instructions[i].opcode, counts)
                       : counts[taken] - counts[Count::kSharedConflicts];
    }
    const char* const noun = action == Action::kStore ? "stores" : "loads";
    parts.push_back(fmt::format("{} at {} ({:.3g} {} a request where {:.3g} would do)",
                                action == Action::kAsyncCopy ? "copies" : noun,
                                places_of(launch, instructions), ratio(sum[taken], sum[requests]),
                                global ? "sectors" : "wavefronts", ratio(needed, sum[requests])));
  }
  return enumerated(parts);
}

std::string fewer_resources(const LaunchShape& now, const LaunchShape& then) {
  std::vector<std::string> parts;
  if (then.registers < now.registers)
    parts.push_back(fmt::format("{} registers a thread (now {})", then.registers, now.registers));
  if (then.shared < now.shared) {
    parts.push_back(fmt::format("{} B of shared memory a block (now {})",
                                with_commas(then.shared.value), with_commas(now.shared.value)));
  }
  if (!parts.empty()) parts.front().insert(0, "at most ");
  if (now.carveout && !then.carveout)
    parts.push_back(fmt::format("no preferred carve-out (now {}%)", *now.carveout));
  return enumerated(parts);
}

}  // namespace

std::string_view name_of(Advice::Kind kind) { return kWordings[kind].name; }

std::string_view name_of(ProgramAdvice::Kind kind) {
  if (kind == ProgramAdvice::Kind::kGraph) return "graph";
  return kind == ProgramAdvice::Kind::kFuse ? "fuse" : "overlap_copies";
}

std::string change_of(const KernelPrediction& launch, const Advice& advice) {
  const KeptLaunch& kept = *launch.kept;
  const LaunchShape& now = launch.shape;
  const LaunchShape& then = advice.shape;
  std::string text = fmt::format(
      fmt::runtime(kWordings[advice.kind].text),
      fmt::arg("at", advice.instructions.empty() ? "" : places_of(kept, advice.instructions)),
      fmt::arg("waste", advice.kind <= kBankConflicts ? wasteful_accesses(kept, advice) : ""),
      fmt::arg("resources", advice.kind == kResidentBlocks ? fewer_resources(now, then) : ""),
      fmt::arg("figure", advice.figure), fmt::arg("blocks", with_commas(then.blocks)),
      fmt::arg("blocks_now", with_commas(now.blocks)), fmt::arg("threads", then.threads),
      fmt::arg("threads_now", now.threads), fmt::arg("shared", with_commas(then.shared.value)),
      fmt::arg("shared_now", with_commas(now.shared.value)),
      fmt::arg("warps", advice.occupancy.blocks_per_sm * then.warps()),
      fmt::arg("warps_now", launch.occupancy.blocks_per_sm * now.warps()));
  // Its figure is the share of those sectors whose addresses were loaded.
  if (advice.kind == kCoalesce && advice.figure > 0.5) {
    boost::replace_first(text, "strided", "scattered");
    text += " Their addresses come from data, so that takes another order or layout of the data.";
  }
  if (advice.kind == kCoalesce && then.blocks > now.blocks)
    text += " Give each row to a warp in place of a thread.";
  return text;
}

std::string change_of(const ProgramAdvice& advice, const KernelLabels& labels) {
  const std::string launches = with_commas(advice.launches);
  if (advice.kind == ProgramAdvice::Kind::kGraph)
    return fmt::format("Capture the {} launches that follow each other in a CUDA graph.", launches);
  if (advice.kind == ProgramAdvice::Kind::kOverlapCopies)
    return "Overlap the copies with the kernels: if the data has independent parts, send four "
           "through streams of their own, from pinned memory.";
  return fmt::format(
      "Fuse {} with {}, which follows it with as many threads. That saves {} of the launches, and "
      "perhaps traffic too.",
      labels.brief(*advice.kernels.front()), labels.brief(*advice.kernels.back()), launches);
}

std::vector<FileLine> lines_of(const KernelPrediction& launch, const Advice& advice) {
  std::vector<FileLine> lines;
  for (const Place& place : places_by_executions(*launch.kept, advice.instructions)) {
    if (FileLine source = launch.kept->place_of(place.first).source; source.line > 0)
      lines.push_back(std::move(source));
  }
  return lines;
}

std::string gain_between(double before_us, double after_us) {
  return fmt::format("{:.2f} -> {:.2f} us ({:.2f}x)", before_us, after_us,
                     ratio(before_us, after_us));
}

std::string_view cause_of(const Floor& floor) {
  switch (floor.limit) {
    case Floor::Limit::kArithmetic: return "its arithmetic at the peak rate";
    case Floor::Limit::kL2: return "its data passing L2 once";
    case Floor::Limit::kDram: return "its data passing DRAM once";
    default: return "the cost of a launch";
  }
}

double time_us_at(const KernelPrediction& launch, std::uint64_t cycles) {
  return launch.time_us * ratio(cycles, launch.timing.cycles);
}

std::string label_of(const FileLine& source) {
  if (source.file.empty()) return fmt::format("line {}", source.line);
  return fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(), source.line);
}

}  // namespace ppt
