#include "analysis/roofline.hpp"

#include <algorithm>

#include "core/pipeline_events.hpp"

namespace ppt {
namespace {

constexpr double kPerTensorPass = 2 * kMultiplyAddsPerPass;  // operations

struct Arithmetic {
  std::string timing_class;
  const char* name;
  const char* unit;
  double per_issue;  // operations of one warp's instruction at most, or of one pass
};

const std::vector<Arithmetic>& arithmetics() {
  static const std::vector<Arithmetic> kAll{
      {"fp32", "FP32", "FLOP", 2 * kWarpSize},
      {"fp64", "FP64", "FLOP", 2 * kWarpSize},
      {"fp16", "FP16", "FLOP", 4 * kWarpSize},
      {"bf16", "BF16", "FLOP", 4 * kWarpSize},
      {"tensor_fp16", "FP16 tensor", "FLOP", kPerTensorPass},
      {"tensor_fp16_acc16", "FP16 tensor", "FLOP", kPerTensorPass},
      {"tensor_tf32", "TF32 tensor", "FLOP", kPerTensorPass},
      {"tensor_fp8", "FP8 tensor", "FLOP", kPerTensorPass},
      {"tensor_fp64", "FP64 tensor", "FLOP", kPerTensorPass},
      {"tensor_int8", "INT8 tensor", "OP", kPerTensorPass},
      {"tensor_group", "FP16-equivalent tensor", "FLOP", kPerTensorPass}};
  return kAll;
}

/// For each use of a floating-point unit. Those also compare, convert, and load constants.
double operations_per_lane(const Instruction& instruction) {
  const Opcode& opcode = instruction.opcode;
  const bool loads_constant = opcode.may_be_a_move && instruction.reads.empty();
  if (opcode.type != OpcodeType::kFloat || loads_constant) return 0;
  // A pair of FP32 values takes the unit once for each.
  return opcode.text.ends_with("f32x2") ? opcode.operations / 2.0 : opcode.operations;
}

double passes_in(const BlockPaths& block) {
  double passes = 0;
  for (const WarpPath& warp : block.warps) {
    EventReader events(warp.events);
    while (const auto event = events.next())
      passes += event->kind == PipelineEvent::Kind::kProduct ? event->subject : 0;
  }
  return passes;
}

/// The passes of each tensor core for `tcgen05.mma`, whose size only the trace's events give.
double passes_in_tensor_memory(const Profile& profile) {
  double passes = 0;
  for (const BlockClass& of_class : profile.classes) {
    double of_cluster = passes_in(of_class.paths);
    for (const BlockPaths& partner : of_class.partners) of_cluster += passes_in(partner);
    passes += of_cluster * of_class.scale * ratio(of_class.blocks, of_class.partners.size() + 1);
  }
  // One block issues a pair's products, and all of a kernel's are of one kind.
  const bool in_pairs = std::ranges::any_of(profile.instructions, [](const Instruction& one) {
    const std::string& text = one.opcode.text;
    return one.opcode.type == OpcodeType::kTensor &&
           (text.find(".2CTA") != std::string::npos || text.find("group::2") != std::string::npos);
  });
  return in_pairs ? 2 * passes : passes;
}

double operations_of(const Profile& profile, const Arithmetic& kind) {
  constexpr double kTensorCores = 4;
  double sum = kind.timing_class == "tensor_group"
                   ? passes_in_tensor_memory(profile) * kTensorCores * kPerTensorPass
                   : 0;
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const Instruction& instruction = profile.instructions[i];
    if (instruction.opcode.type != OpcodeType::kFloat &&
        instruction.opcode.type != OpcodeType::kTensor)
      continue;
    const auto uses = std::ranges::count(instruction.opcode.classes, kind.timing_class);
    if (uses == 0) continue;
    const double per_lane = kind.timing_class.starts_with("tensor")
                                ? instruction.opcode.passes * kPerTensorPass / kWarpSize
                                : operations_per_lane(instruction);
    sum += static_cast<double>(uses) * per_lane *
           static_cast<double>(profile.counts[i][Count::kLanes]);
  }
  return sum;
}

}  // namespace

Roofline roofline_of(const Profile& profile, const Gpu& gpu) {
  const Counts all = profile.total();
  const double issues = gpu.clock.value * gpu.sms * gpu.sm.sub_cores * gpu.sm.issue_width;
  Roofline roofline;
  for (const Arithmetic& kind : arithmetics()) {
    const Roofline::Ceiling work{
        kind.name, operations_of(profile, kind),
        ratio(issues * kind.per_issue, gpu.isa.at(kind.timing_class).interval.value)};
    if (std::string_view(kind.unit) == "FLOP") roofline.flops += work.amount;
    if (work.seconds() <= roofline.work.seconds()) continue;
    roofline.work = work;
    roofline.unit = kind.unit;
  }
  if (roofline.unit.empty()) {
    roofline.work = {"issue", static_cast<double>(all[Count::kLanes]), issues * kWarpSize};
    roofline.unit = "inst";
  }
  const auto level = [&](const char* name, std::uint64_t bytes, Bandwidth bandwidth) {
    return Roofline::Ceiling{name, static_cast<double>(bytes), bandwidth.value * gpu.clock.value};
  };
  const Sectors dram =
      Sectors{all[Count::kDramSectors]} + profile.fill_reads + profile.written_back;
  roofline.l1 =
      level("L1", (all[Count::kL1Wavefronts] + all[Count::kSharedWavefronts]) * kLineBytes,
            gpu.l1.bandwidth * gpu.sms);
  roofline.l2 = level("L2", all[Count::kL2Sectors] * kSectorBytes,
                      std::min(gpu.l2.bandwidth, gpu.l2.sm_bandwidth * gpu.sms));
  roofline.dram = level("DRAM", dram.value * kSectorBytes, gpu.dram.bandwidth);
  return roofline;
}

}  // namespace ppt
