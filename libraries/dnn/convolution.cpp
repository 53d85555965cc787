#include "libraries/dnn/convolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/hardware/architecture.hpp"
#include "libraries/dnn/convolution_model.hpp"
#include "libraries/dnn/convolution_results.hpp"
#include "libraries/dnn/refusal.hpp"
#include "libraries/identity.hpp"

namespace ppt::dnn {
namespace {

bool all_are(std::span<const Index> figures, Index value) {
  return std::ranges::all_of(figures, [&](Index figure) { return figure == value; });
}

bool forbids_tf32() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): as cuDNN does
  const char* const value = std::getenv("NVIDIA_TF32_OVERRIDE");
  return value != nullptr && std::string_view(value) == "0";
}

std::string name_of(const Convolution& convolution, unsigned sm_version) {
  constexpr std::array kPasses{"Forward", "BackwardData", "BackwardFilter"};
  std::string name = fmt::format("cudnnConvolution{}-{}-w{}",
                                 kPasses.at(static_cast<std::size_t>(convolution.pass)),
                                 convolution.x.text(), text_of(convolution.w.sizes));
  const Window& window = convolution.window;
  if (!all_are(window.padding_before, 0)) name += "-pad" + text_of(window.padding_before);
  if (window.padding_after != window.padding_before) name += "-end" + text_of(window.padding_after);
  if (!all_are(window.strides, 1)) name += "-stride" + text_of(window.strides);
  if (!all_are(window.dilations, 1)) name += "-dilation" + text_of(window.dilations);
  const blas::Compute compute = convolution.compute_on(sm_version);
  if (compute == blas::Compute::kFastTf32) name += "-tf32";
  if (compute == blas::Compute::kFast16F) name += "-fp16";
  for (const Pointwise& step : convolution.epilogue) name += fmt::format("-{}", step.name());
  return name;
}

}  // namespace

void Window::check() const {
  require(!strides.empty(), "the convolution has no dimension of space");
  const auto check_each = [&](const Shape& figures, Index least, const std::string& what) {
    const auto is_in_range = [&](Index figure) {
      return figure >= least && figure <= std::numeric_limits<int>::max();
    };
    require(figures.size() == strides.size() && std::ranges::all_of(figures, is_in_range),
            fmt::format("the {} {} are not {} numbers of at least {}", what, text_of(figures),
                        strides.size(), least));
  };
  check_each(strides, 1, "strides");
  check_each(dilations, 1, "dilations");
  check_each(padding_before, 0, "paddings");
  check_each(padding_after, 0, "paddings");
}

Shape Window::output_sizes(const Tensor& x, const Tensor& w) const {
  check();
  const std::size_t dimensions = strides.size() + 2;
  require(x.sizes.size() == dimensions && w.sizes.size() == dimensions,
          fmt::format("the image of {} and the filter of {} need {} dimensions each",
                      text_of(x.sizes), text_of(w.sizes), dimensions));
  Shape sizes{x.sizes[0], w.sizes[0]};
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const Index padded = padding_before[axis] + x.space()[axis] + padding_after[axis];
    require(w.space()[axis] - 1 <= (padded - 1) / dilations[axis],
            fmt::format("the filter of {} is larger than the padded image of {}", text_of(w.sizes),
                        text_of(x.sizes)));
    const Index reach = ((w.space()[axis] - 1) * dilations[axis]) + 1;
    sizes.push_back(((padded - reach) / strides[axis]) + 1);
  }
  return sizes;
}

void Convolution::check() const {
  const Shape expected = window.output_sizes(x, w);
  require(x.channels() % w.channels() == 0 && w.sizes[0] % groups() == 0,
          fmt::format("the channels of the image of {} and the filter of {} form no groups",
                      text_of(x.sizes), text_of(w.sizes)));
  require(y.sizes == expected,
          "the output has the sizes " + text_of(y.sizes) + ", and not " + text_of(expected));
  require(inputs()[0]->type == inputs()[1]->type, "the two inputs differ in type");
  require_support(epilogue.empty() || blend.beta == 0, "a fused convolution takes no beta");
  for (const Pointwise& step : epilogue) {
    if (step.kind != Pointwise::Kind::kRelu) std::ignore = step.other.broadcast_to(output().sizes);
  }
  require_support(!method || suits(*method), "the algorithm does not suit this convolution");
}

// The conditions follow the tables of supported configurations in cuDNN's manual.
bool Convolution::suits(Method candidate) const {
  constexpr Index kLargestFourierFilter = 32;
  const bool is_dense = w.space().size() == 2 && all_are(window.strides, 1) &&
                        all_are(window.dilations, 1) && x.type != Type::kBfloat &&
                        x.type != Type::kDouble;
  switch (candidate) {
    case Method::kPlainProduct:
      return taps() == 1 && groups() == 1 && all_are(window.strides, 1) &&
             all_are(window.padding_before, 0) && all_are(window.padding_after, 0) &&
             !x.is_channels_last() && !y.is_channels_last();
    case Method::kFusedWinograd:
      return is_dense && all_are(w.space(), 3) && pass != Pass::kBackwardFilter;
    case Method::kWinograd: return is_dense && (all_are(w.space(), 3) || all_are(w.space(), 5));
    case Method::kFourier: return is_dense && std::ranges::max(w.space()) <= kLargestFourierFilter;
    default: return true;
  }
}

const Tensor& Convolution::output() const {
  if (pass == Pass::kForward) return y;
  return pass == Pass::kBackwardData ? x : w;
}

std::array<const Tensor*, 2> Convolution::inputs() const {
  return {pass == Pass::kBackwardData ? &y : &x, pass == Pass::kBackwardFilter ? &y : &w};
}

blas::Compute Convolution::compute_on(unsigned sm_version) const {
  using blas::Compute;
  const Type type = inputs()[0]->type;
  // A tensor core sums over channels, so it is of no use where a group has only one.
  const bool is_depthwise = groups() > 1 && w.channels() == 1;
  const bool on_lanes = math == Math::kLanes || is_depthwise ||
                        method.value_or(Method::kImplicitProduct) != Method::kImplicitProduct;
  if (type == Type::kDouble) return on_lanes ? Compute::k64FPedantic : Compute::k64F;
  if (on_lanes) return Compute::k32FPedantic;
  if (type != Type::kFloat) return Compute::k32F;
  const Architecture architecture(sm_version);
  if (architecture.has_bf16_and_tf32) return forbids_tf32() ? Compute::k32F : Compute::kFastTf32;
  return math == Math::kHalves && architecture.has_tensor_cores ? Compute::kFast16F : Compute::k32F;
}

LibraryWork work_of(const Convolution& convolution, unsigned sm_version) {
  const auto run = [=](Operands& operands) -> CostModel {
    for (const Tensor* input : convolution.inputs()) input->declare_input(operands);
    for (const Pointwise& step : convolution.epilogue) step.other.declare_input(operands);
    convolution.output().declare_output(operands, convolution.blend);
    if (!operands.skip_arithmetic()) compute(convolution, sm_version);
    return [=](const Gpu& gpu, LaunchMode launch) { return estimate(convolution, gpu, launch); };
  };
  const std::string name = name_of(convolution, sm_version);
  return {name, run, false, identity_of(name, convolution)};
}

}  // namespace ppt::dnn
