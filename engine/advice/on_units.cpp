// Advice on arithmetic that a faster unit could do.

#include "core/hardware/architecture.hpp"
#include "engine/advice/on_pipelines.hpp"
#include "engine/advice/on_reuse.hpp"
#include "engine/advice/proposals.hpp"

namespace ppt {
namespace {

using enum Advice::Kind;

bool runs_as(const Opcode& opcode, const char* timing_class) {
  return std::ranges::count(opcode.classes, timing_class) > 0;
}

bool converts_between_widths(const Opcode& opcode) {
  const std::string& text = opcode.text;
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  return (text.starts_with("F2F") && has("F64")) ||
         (text.starts_with("cvt") && has("f64") && has("f32"));
}

/// In machine code, a double is selected or moved in two halves, the upper one in an odd register.
Indices moves_of_upper_halves(const KernelTraits& kernel, const Indices& doubles) {
  Indices moves;
  if (kernel.profile.kernel.isa != Isa::kSass) return moves;
  for (const std::size_t i : doubles) {
    if (!runs_as(kernel.opcode(i), "fp64")) continue;
    for (const Register read : kernel.profile.instructions[i].reads) {
      const auto writer =
          read % 2 == 1 && read < kFirstSassPredicate ? kernel.writer_of(read, i) : std::nullopt;
      if (!writer) continue;
      const Opcode& opcode = kernel.opcode(*writer);
      const bool only_moves = opcode.type == OpcodeType::kBit || opcode.type == OpcodeType::kCopy;
      if (only_moves && opcode.action == Action::kCompute && opcode.writes == 1)
        moves.push_back(*writer);
    }
  }
  return moves;
}

/// Conversions between the two precisions fall away, and often cost more than the arithmetic.
void propose_single_precision(const KernelTraits& kernel, Proposals& to) {
  const Indices conversions =
      kernel.where([&](std::size_t i) { return converts_between_widths(kernel.opcode(i)); });
  const Indices doubles = kernel.where([&](std::size_t i) {
    return runs_as(kernel.opcode(i), "fp64") || converts_between_widths(kernel.opcode(i));
  });
  const bool are_costly =
      kernel.costs(Cause::kFp64Pipe) || (!conversions.empty() && kernel.costs(Cause::kSfuPipe));
  if (doubles.empty() || !are_costly) return;
  const auto change = [=, &kernel](Profile& profile) {
    const auto latency = static_cast<std::uint8_t>(kernel.gpu.isa.at("fp32").latency.value);
    for (const std::size_t i : doubles) {
      Instruction& instruction = profile.instructions[i];
      for (std::string& timing_class : instruction.opcode.classes) {
        if (timing_class == "fp64" || timing_class == "convert64") timing_class = "fp32";
      }
      if (!instruction.schedule) continue;
      instruction.schedule->stall = std::min(instruction.schedule->stall, latency);
      instruction.reads.clear();  // Half as many registers no longer clash in their banks.
    }
    if (!kernel.is_rewritable()) return;
    Rewrite rewrite(profile);
    rewrite.remove(conversions);
    rewrite.remove(moves_of_upper_halves(kernel, doubles));
    rewrite.apply();
  };
  to.push_back({kSinglePrecision, doubles, change, 0, threshold::kLeastAdvisedGain});
}

/// The assembler divides through a reciprocal that it rounds up, and then corrects the quotient
/// twice. These are the instructions that follow from each such conversion.
Indices steps_of_divisions(const KernelTraits& kernel, const Indices& starts) {
  constexpr std::size_t kMostSteps = 17;
  Indices steps;
  for (const std::size_t start : starts) {
    const std::vector<Instruction>& code = kernel.profile.instructions;
    std::vector<Register> results = code[start].writes;
    const std::size_t end = steps.size() + kMostSteps;
    steps.push_back(start);
    for (std::size_t i = start + 1;
         i < code.size() && steps.size() < end && code[i].opcode.action != Action::kBranch; ++i) {
      const bool follows =
          std::ranges::find_first_of(code[i].reads, results) != code[i].reads.end();
      if (!follows || (kernel.role(i) != Role::kIndexing && kernel.role(i) != Role::kArithmetic))
        continue;
      steps.push_back(i);
      results.insert(results.end(), code[i].writes.begin(), code[i].writes.end());
    }
  }
  return steps;
}

void propose_no_division(const KernelTraits& kernel, Proposals& to) {
  const Indices starts = kernel.where([&](std::size_t i) {
    return kernel.opcode(i).text.starts_with("I2F") && kernel.opcode(i).text.ends_with(".RP");
  });
  const Indices steps = steps_of_divisions(kernel, starts);
  if (ratio(kernel.sum(steps, Count::kExecutions), kernel.all[Count::kExecutions]) <
      threshold::kLeastAdvisedShare)
    return;
  const auto change = [=](Profile& profile) {
    Rewrite rewrite(profile);
    rewrite.remove(steps);
    rewrite.apply();
  };
  to.push_back({kDivision, starts, change, ratio(steps.size(), starts.size())});
}

/// For a product whose threads already keep tiles in registers, so that this is its next step.
void propose_tensor_cores(const KernelTraits& kernel, Proposals& to) {
  const Indices products = multiply_adds_of(kernel);
  if (multiply_adds_per_word(kernel) < 1.5 || runs_as(kernel.opcode(products.front()), "fp64"))
    return;
  const bool in_halves = !runs_as(kernel.opcode(products.front()), "fp32");
  const Opcode product =
      describe_opcode(Isa::kSass, in_halves ? "HMMA.16816.F32" : "HMMA.1688.F32.TF32");
  const Architecture architecture(kernel.gpu.sm_version);
  if (!(in_halves ? architecture.has_tensor_cores : architecture.has_bf16_and_tf32)) return;
  const auto change = [=, &kernel](Profile& profile) {
    Rewrite rewrite(profile);
    const double multiply_adds = kWarpSize * kernel.opcode(products.front()).operations / 2.0;
    for (const std::size_t i :
         rewrite.thin(products, multiply_adds / (product.passes * kMultiplyAddsPerPass)))
      profile.instructions[i].opcode = product;
    // The lanes of a warp then share its fragments, and none reads a word that another does.
    for (const std::size_t i : kernel.with_role(Role::kSharedLoad))
      profile.counts[i][Count::kSharedWavefronts] /= 2;
    rewrite.apply();
  };
  to.push_back({kTensorCores, products, change, in_halves ? 16.0 : 32.0});
}

/// `wgmma` and `tcgen05.mma` read their operands in shared memory, which the TMA unit fills.
void propose_group_products(const KernelTraits& kernel, Proposals& to) {
  const Indices products = kernel.where([&](std::size_t i) {
    return runs_as(kernel.opcode(i), "tensor_fp16") ||
           runs_as(kernel.opcode(i), "tensor_fp16_acc16");
  });
  const double faster = ratio(kernel.gpu.isa.at("tensor_fp16").interval.value,
                              kernel.gpu.isa.at("tensor_group").interval.value);
  if (products.empty() || !Architecture(kernel.gpu.sm_version).has_warp_group_products ||
      kernel.share_in_loops() < 0.5 || kernel.with_role(Role::kSharedLoad).empty())
    return;
  const auto change = [=, &kernel](Profile& profile) {
    Rewrite rewrite(profile);
    for (const std::size_t i : products) {
      profile.instructions[i].opcode.classes.front() = "tensor_fp16";
      if (auto& schedule = profile.instructions[i].schedule) *schedule = {.stall = 1};
    }
    rewrite.thin(products, 1 / faster);
    rewrite.remove(kernel.with_role(Role::kSharedLoad, threshold::kTripsOfLoop));
    rewrite.thin(kernel.with_role(Role::kIndexing, threshold::kTripsOfLoop), 0.25);
    const Staging staging = staging_of(kernel);
    copy_ahead(kernel, staging, profile, rewrite);
    // The TMA unit takes none of L1's or shared memory's bandwidth.
    for (const Indices& copies : {staging.loads, kernel.with_role(Role::kAsyncCopy)}) {
      for (const std::size_t i : copies)
        profile.counts[i][Count::kSharedWavefronts] = profile.counts[i][Count::kL1Wavefronts] = 0;
    }
    rewrite.apply();
  };
  to.push_back({kGroupProducts, products, change});
}

}  // namespace

void propose_on_units(const KernelTraits& kernel, Proposals& to) {
  propose_single_precision(kernel, to);
  if (!kernel.is_rewritable()) return;
  propose_no_division(kernel, to);
  propose_tensor_cores(kernel, to);
  propose_group_products(kernel, to);
}

}  // namespace ppt
