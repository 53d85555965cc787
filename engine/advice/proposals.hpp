#pragma once

#include <functional>

#include "analysis/explanation.hpp"
#include "engine/advice/kernel_traits.hpp"
#include "engine/advice/thresholds.hpp"

namespace ppt {

/// Advice that is worth timing. Its `change` may refer to the traits that it was made from.
struct Proposal {
  Advice::Kind kind = Advice::Kind::kCoalesce;
  Indices instructions;
  /// Edits a copy of the kernel's profile into the one that the changed kernel would leave.
  std::function<void(Profile&)> change;
  double figure = 0;  ///< as in `Advice`
  double least_gain = threshold::kLeastGainOfRewrite;
};
using Proposals = std::vector<Proposal>;

// Each of these adds the proposals of one topic, and has a file named after it.
void propose_on_accesses(const KernelTraits& kernel, Proposals& to);
void propose_on_reuse(const KernelTraits& kernel, Proposals& to);
void propose_on_threads(const KernelTraits& kernel, Proposals& to);
void propose_on_grid(const KernelTraits& kernel, Proposals& to);
void propose_on_units(const KernelTraits& kernel, Proposals& to);
void propose_on_pipelines(const KernelTraits& kernel, Proposals& to);

}  // namespace ppt
