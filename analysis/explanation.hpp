#pragma once

#include <optional>
#include <span>

#include "analysis/roofline.hpp"
#include "core/cause.hpp"
#include "core/kept_launch.hpp"
#include "core/prediction.hpp"

namespace ppt {

/// A change to a kernel that removes one of its limits. docs/advice.md says when each is proposed.
struct Advice {
  enum class Kind : std::uint8_t {
    kCoalesce,
    kBankConflicts,
    kLocalMemory,
    kConstantLanes,
    kAtomics,
    kPrefetch,
    kSharedTiles,
    kRegisterTiles,
    kRereads,
    kWiderAccesses,
    kMoreWork,
    kDivergence,
    kMoreBlocks,
    kLastWave,
    kResidentBlocks,
    kBlockSize,
    kDivision,
    kSinglePrecision,
    kTensorCores,
    kGroupProducts,
    kAsyncCopies,
    kDeeperPipeline,
    kCount
  };

  Kind kind = Kind::kCoalesce;
  std::vector<std::size_t> instructions;  ///< those to change, as indices in the profile
  double figure = 0;  ///< that its wording quotes, such as the outputs of a thread
  LaunchShape shape;  ///< after the change, as are the next two
  Occupancy occupancy;
  std::uint64_t cycles = 0;
};

/// The time of a launch at the GPU's limits, for the work that it must do.
struct Floor {
  enum class Limit : std::uint8_t { kLaunch, kArithmetic, kL2, kDram };

  std::uint64_t cycles = 0;  ///< with the cost of the launch
  Limit limit = Limit::kLaunch;
};

/// A change to how a program gives the GPU its work.
struct ProgramAdvice {
  enum class Kind : std::uint8_t { kGraph, kFuse, kOverlapCopies };

  Kind kind = Kind::kGraph;
  std::uint64_t launches = 0;                    ///< that it is about
  std::vector<const KernelPrediction*> kernels;  ///< those to fuse
  double elapsed_us = 0;                         ///< after the change
};

/// Theoretical occupancy, as one figure of a launch changes and the others stay.
struct OccupancyCurves {
  struct Point {
    std::uint64_t at = 0;
    double occupancy = 0;
  };
  std::vector<Point> by_threads;
  std::vector<Point> by_registers;
  std::vector<Point> by_shared_bytes;
};

/// What the page shows of a launch, beyond its prediction.
struct Details {
  Roofline roofline;
  OccupancyCurves occupancy;
  Bytes l2_size;
  std::vector<std::optional<CycleStack>> stalls;  ///< as `stalls_of` gives them
};

/// All launches of one kernel on one GPU. The pointers lead into their Prediction.
struct Explanation {
  std::vector<const KernelPrediction*> launches;
  double time_us = 0;  ///< the sum over the launches
  /// `floor`, `advice` and `details` describe this launch. They are empty unless its profile was
  /// kept.
  const KernelPrediction* slowest = nullptr;
  std::optional<Floor> floor;
  std::vector<Advice> advice;  ///< the largest gain first
  std::optional<Details> details;
};

/// The kernels of one prediction, the one with the most time first.
struct Explained {
  const Prediction* prediction = nullptr;
  std::vector<Explanation> kernels;
  std::vector<ProgramAdvice>
      advice{};  ///< the largest gain first. NOLINT(readability-redundant-member-init)
  std::optional<int> exit_status = std::nullopt;  ///< where a program ran
};

}  // namespace ppt
