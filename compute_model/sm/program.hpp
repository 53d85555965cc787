#pragma once

#include <span>

#include "compute_model/memory/memory_demand.hpp"
#include "compute_model/sm/instruction_cache.hpp"
#include "compute_model/sm/pipeline_plan.hpp"
#include "compute_model/sm/register_banks.hpp"

namespace ppt {

/// An asynchronous matrix product's load on one sub-core.
struct Product {
  Cycles tensor_core;
  Cycles operands;            ///< for which all of shared memory's bandwidth would be needed
  bool in_registers = false;  ///< whether its sums are
};

/// One machine instruction, priced for one GPU. A PTX instruction becomes any number of them.
struct Operation {
  Action action = Action::kCompute;
  Async async = Async::kNone;
  bool issues = true;  ///< false for PTX that compiles to nothing, and only passes values on
  bool accesses_memory = false;  ///< other than by a bulk copy
  bool shuffles = false;         ///< whether it passes values between lanes
  BankReads bank_reads{};        ///< known only with a schedule
  std::uint32_t line = 0;        ///< of the instruction cache
  ClassTiming timing;
  Cause unit_cause = Cause::kIssue;  ///< what a wait for its unit counts as
  Cycles further_dispatch;  ///< for which it keeps its sub-core from issuing, after its own cycle
  std::vector<Register> reads;
  std::vector<Register> writes;
  std::uint32_t groups_left = 0;  ///< by a wait for asynchronous work
  MemoryDemand memory;            ///< of a bulk copy: for each sector
  double bulk_sectors = 0;        ///< per execution, for a trace that has no events
  Cycles retry_turn;              ///< for which a try at a shared word makes other warps' fail
  Product product;                ///< where its opcode has its shape

  // With a schedule, `reads` and `writes` hold only what StallCounts needs to follow.
  Schedule schedule;
  std::uint64_t pc = 0;
  Cycles stall;
  ClassTiming assumed;   ///< by the compiler
  Cycles read_latency;   ///< from its issue, or its turn in L1, until it has read its operands
  unsigned counted = 0;  ///< a bit for each scoreboard that some wait lets stay above zero
};

/// Whether it is a register spill that the emulator has added to PTX. No other access can touch its
/// address, so only its register orders it.
inline bool is_spill(const Opcode& opcode) {
  return opcode.space == Space::kLocal && opcode.text.find(".spill") != std::string::npos;
}

/// A profile's instructions as operations.
class Program {
 public:
  Program(const Profile& profile, const Gpu& gpu, LaunchMode launch);

  [[nodiscard]] std::span<const Operation> operations(std::uint32_t instruction) const {
    return std::span(operations_)
        .subspan(first_[instruction], first_[instruction + 1] - first_[instruction]);
  }
  [[nodiscard]] const Instruction& instruction(std::uint32_t index) const {
    return profile_.instructions[index];
  }
  [[nodiscard]] const PipelinePlan& plan(std::size_t of_class) const { return plans_[of_class]; }
  [[nodiscard]] std::size_t registers() const { return chain_ + 1; }
  /// As the kernel finds it.
  [[nodiscard]] InstructionCache instruction_cache() const { return {gpu_, lines_, is_cold_}; }
  [[nodiscard]] Hertz clock() const { return gpu_.clock; }
  /// Whether the compiler's schedule takes the place of register dependences.
  [[nodiscard]] bool scheduled() const { return scheduled_; }
  /// PTX comes before the compiler's scheduling, which starts loads early.
  [[nodiscard]] bool hoists_loads() const { return profile_.kernel.isa == Isa::kPtx; }
  /// Puts the loads among these instructions, and all that they need, before the rest.
  void hoist_loads(std::vector<std::uint32_t>& window) const;

 private:
  void lower(std::size_t index, const Gpu& gpu, const MemoryDemands& demands);
  void lay_out();
  void adopt_schedules(const Gpu& gpu);

  const Profile& profile_;
  const Gpu& gpu_;
  bool is_cold_;
  std::uint32_t lines_ = 0;  // of code
  bool scheduled_ = false;
  Register guard_ = 0;  // the latest predicate, where the trace does not name guards
  Register chain_ = 0;  // links the operations of one instruction
  std::vector<Operation> operations_;
  std::vector<std::size_t> first_;
  std::vector<PipelinePlan> plans_;  // by class
  /// A cache for `hoist_loads`. For each instruction it holds the latest window that started there,
  /// in its original and in its new order.
  mutable std::vector<std::array<std::vector<std::uint32_t>, 2>> hoisted_;
};

}  // namespace ppt
