#pragma once

#include "compute_model/memory/memory_path.hpp"
#include "compute_model/sm/instruction_cache.hpp"
#include "compute_model/sm/product_queue.hpp"
#include "compute_model/sm/units.hpp"

namespace ppt {

/// What the sub-cores of one SM share.
struct Sm {
  /// The `sms` of its cluster, which are its copies, get `share` of what all SMs use together.
  Sm(const Gpu& gpu, double share, unsigned sms, InstructionCache at_start)
      : memory(gpu, share, sms), instructions(std::move(at_start)), products(gpu) {}

  MemoryPath memory;
  InstructionCache instructions;
  UnitTimes units;        ///< of those that its sub-cores share
  ProductQueue products;  ///< those that take all its tensor cores, as `tcgen05.mma` does
  CycleStack busy;
  Cycles operand_reads;  ///< for how long products have read shared memory
  Cycles shuffling;      ///< for how long shuffles have held the unit for loads and stores

  [[nodiscard]] Cycles array_use() const {
    return busy[Cause::kSharedBandwidth] + busy[Cause::kL1Bandwidth];
  }
};

}  // namespace ppt
