#include "libraries/dnn/convolution_model.hpp"

#include "libraries/blas/cost_energy.hpp"
#include "libraries/blas/tiled_product.hpp"
#include "libraries/dnn/kernels.hpp"

namespace ppt::dnn {
namespace {

using blas::Arithmetic;
using blas::Compute;
using blas::Cost;
using blas::Product;
using blas::Residence;

// These describe cuDNN's kernels on any GPU. docs/cudnn.md names the times that they were tuned on.

/// How much longer a kernel's loop takes than a plain product's, for finding each element's place
/// in the image and testing whether it is padding.
constexpr double kGatherOnLanes = 1.1;
constexpr double kGatherOnTensorCores = 1.2;
/// The further factor of a filter's gradient, whose loop runs over the positions, and so finds new
/// places in each step.
constexpr double kGatherForFilter = 1.3;
/// The fewest positions that a tile takes, as in the names of kernels such as `scudnn_128x32`.
constexpr double kPositionsOfTile = 128;

double real(Index count) { return static_cast<double>(count); }
double rounded_up(double count, double unit) { return std::ceil(count / unit) * unit; }

/// The unit that cuBLAS would use for matrices of the type, whose columns are aligned by default.
Arithmetic arithmetic_of(Type type, Compute mode, const Gpu& gpu,
                         Index column = blas::kWidestLoad) {
  using enum blas::Argument;
  blas::Call call(*blas::find_routine("cublasGemmEx"));
  for (const auto argument : {type_a, type_b, type_c}) call[argument] = static_cast<Index>(type);
  for (const auto argument : {m, n, k, lda, ldb, ldc}) call[argument] = column;
  call[compute] = static_cast<Index>(mode);
  return arithmetic_of(call, gpu);
}

/// Winograd's and Fourier's methods cut the image into overlapping squares and transform each. For
/// each point of a transformed square, the convolution is then one product over the channels.
struct Transform {
  double side = 0;  ///< of a square of the image
  double points = 0;
  bool is_complex = false;
};

class ConvolutionModel {
 public:
  ConvolutionModel(const Convolution& convolution, const Gpu& gpu, LaunchMode launch)
      : own_(convolution), gpu_(gpu), launch_(launch) {}

  [[nodiscard]] CallEstimate by(Method method) const {
    switch (method) {
      case Method::kPlainProduct:
        if (allowed_.is_tensor()) return plain_product();
        break;
      case Method::kFusedWinograd: return fused_winograd();
      // cuDNN's numerical notes name the sides: 6 for filters of 3 by 3, and 13 for 5 by 5.
      case Method::kWinograd:
        return transformed(own_.taps() == 9 ? Transform{6, 36} : Transform{13, 169});
      // The transform of real values is symmetric, so only half of it and one row are kept.
      case Method::kFourier: return transformed({32, 32 * 17, true});
      default: break;
    }
    const CallEstimate plain = own_.groups() > 1 ? faster(on_lanes(), direct()) : on_lanes();
    return allowed_.is_tensor() ? faster(on_tensor_cores(), plain) : plain;
  }

  static CallEstimate faster(const CallEstimate& one, const CallEstimate& other) {
    return other.cycles < one.cycles ? other : one;
  }

 private:
  [[nodiscard]] double multiply_adds() const {
    return real(own_.y.elements()) * channels_ * real(own_.taps());
  }

  /// Of what is read beside the two inputs.
  [[nodiscard]] double added_bytes() const {
    double bytes = own_.blend.beta != 0 ? own_.output().bytes() : 0;
    for (const Pointwise& step : own_.epilogue) bytes += step.other.bytes();
    return bytes;
  }

  /// A stride that is longer than the filter skips a part of x. In NCHW, what it skips within a row
  /// shares its sectors with what is read.
  [[nodiscard]] double used_share_of_x(bool channels_last) const {
    if (own_.pass == Pass::kBackwardData) return 1;
    double share = 1;
    for (std::size_t axis = 0; axis + (channels_last ? 0 : 1) < own_.w.space().size(); ++axis)
      share *= std::min(1.0, ratio(own_.w.space()[axis], own_.window.strides[axis]));
    return share;
  }

  [[nodiscard]] double footprint() const {
    return (own_.x.bytes() * used_share_of_x(own_.x.is_channels_last())) + own_.w.bytes() +
           own_.y.bytes() + added_bytes();
  }

  [[nodiscard]] CallEstimate estimate_of(const Kernels& kernels, const Arithmetic& unit) const {
    return kernels.estimate(multiply_adds() / (unit.peak * gpu_.sms));
  }

  /// The pass as a product for each group. `positions` are those of the whole batch, and each
  /// meets `taps` weights of each of a filter's `channels`.
  [[nodiscard]] Product product_for(double positions, double channels, double taps,
                                    double filters) const {
    Product product{.m = positions,
                    .n = filters,
                    .k = channels * taps,
                    .batch = real(own_.groups()),
                    .input_size = size_,
                    .output_size = real(size_of(own_.output().type)),
                    .accumulates = added_bytes() >= own_.output().bytes()};
    if (own_.pass == Pass::kBackwardFilter) {
      std::swap(product.m, product.k);
    } else {
      product.m = rounded_up(positions, kPositionsOfTile);
    }
    if (own_.pass == Pass::kBackwardData) {
      product.n = channels;
      product.k = filters * taps;
    }
    return product;
  }

  [[nodiscard]] bool is_strided_gradient() const {
    return own_.pass == Pass::kBackwardData && product_of(own_.window.strides) > 1;
  }

  /// Of a kernel that gathers the image's patches as it loads them, so memory holds only the image.
  [[nodiscard]] Cost gathering(Product product, const Arithmetic& unit,
                               const Residence& residence) const {
    product.k *= unit.is_tensor() ? kGatherOnTensorCores : kGatherOnLanes;
    if (own_.pass == Pass::kBackwardFilter) {
      product.k *= kGatherForFilter;
    } else {
      product.may_split = unit.is_tensor();
    }
    return cost_of(product, unit, residence, gpu_);
  }

  [[nodiscard]] Product implicit_product(double channels, double filters) const {
    // With a stride, the positions of x's gradient fall into phases. Each meets a part of the taps.
    double phases = 1;
    for (std::size_t axis = 0; is_strided_gradient() && axis < own_.w.space().size(); ++axis)
      phases *= real(std::min(own_.window.strides[axis], own_.w.space()[axis]));
    Product product = product_for(positions_, channels, real(own_.taps()) / phases, filters);
    product.batch *= phases;
    return product;
  }

  [[nodiscard]] CallEstimate on_lanes() const {
    if (is_strided_gradient()) return scattering();
    Kernels kernels(gpu_, launch_);
    kernels.add(
        gathering(implicit_product(channels_, filters_), lanes_, kernels.residence(footprint())));
    const CallEstimate gathered = estimate_of(kernels, lanes_);
    return own_.pass == Pass::kBackwardData ? faster(gathered, scattering()) : gathered;
  }

  /// One kernel clears x's gradient. The next computes the patches' gradient, and adds each of its
  /// elements to x's with an atomic, for which L2 reads and writes the gaps of the stride as well.
  [[nodiscard]] CallEstimate scattering() const {
    Kernels kernels(gpu_, launch_);
    kernels.add_streamed(own_.x.bytes());
    Product product = product_for(positions_, channels_ * real(own_.taps()), 1, filters_);
    product.accumulates = true;
    Cost cost = gathering(product, lanes_, kernels.residence(footprint() + own_.x.bytes()));
    const double atomics = product.m * product.n * product.batch;
    cost.serial += 2 * atomics * size_ * real(own_.window.strides.back()) / gpu_.l2.bandwidth.value;
    kernels.add(cost);
    return estimate_of(kernels, lanes_);
  }

  /// Tensor cores load 16 bytes of consecutive channels. A tensor that has its channels first, or
  /// too few for that, is copied into that form before the product, or out of it afterwards.
  [[nodiscard]] CallEstimate on_tensor_cores() const {
    const auto padded_bytes = [&](const Tensor& tensor) {
      const double channels = &tensor == &own_.y ? filters_ : channels_;
      return tensor.bytes() * rounded_up(channels, blas::kWidestLoad / size_) / channels;
    };
    Kernels kernels(gpu_, launch_);
    const auto convert = [&](const Tensor& tensor) {
      if (!tensor.is_channels_last() || padded_bytes(tensor) > tensor.bytes())
        kernels.add_streamed(tensor.bytes() + padded_bytes(tensor));
    };
    for (const Tensor* input : own_.inputs()) convert(*input);
    if (is_strided_gradient()) kernels.add_streamed(own_.x.bytes());  // It is cleared first.
    // A step of the kernel's loop takes its channels from one tap, however few that has.
    const double step = static_cast<double>(gpu_.cublas.tensor_step.value) / size_;
    const double bytes = (padded_bytes(own_.x) * used_share_of_x(true)) + padded_bytes(own_.w) +
                         padded_bytes(own_.y) + added_bytes();
    kernels.add(gathering(implicit_product(rounded_up(channels_, step), rounded_up(filters_, step)),
                          allowed_, kernels.residence(bytes)));
    convert(own_.output());
    return estimate_of(kernels, allowed_);
  }

  /// In NCHW an image is a matrix of positions by channels, which a filter of one tap multiplies as
  /// it lies. Each image gives a part of the filter's gradient, and a second kernel sums those.
  [[nodiscard]] CallEstimate plain_product() const {
    const Index positions = product_of(own_.y.space());
    const Arithmetic unit = arithmetic_of(type_, own_.compute_on(gpu_.sm_version), gpu_, positions);
    const bool for_filter = own_.pass == Pass::kBackwardFilter;
    Product product = product_for(real(positions), channels_, 1, filters_);
    product.batch = real(own_.y.sizes[0]);
    if (!for_filter) product.m = real(positions);
    const double parts = for_filter && product.batch > 1 ? product.batch * own_.w.bytes() : 0;

    Kernels kernels(gpu_, launch_);
    kernels.add(cost_of(product, unit, kernels.residence(footprint() + parts), gpu_));
    if (parts > 0) kernels.add_streamed(parts + own_.w.bytes());
    return estimate_of(kernels, unit);
  }

  /// Each thread sums one output, and loads both factors of each multiply-add through L1.
  [[nodiscard]] CallEstimate direct() const {
    Kernels kernels(gpu_, launch_);
    Cost cost = kernels.streamed(footprint(), footprint());
    cost.demands[lanes_.pipe] = multiply_adds() / (lanes_.rate * gpu_.sms);
    cost.demands[Cause::kL1Bandwidth] =
        2 * multiply_adds() * std::max(size_, 4.0) / (gpu_.l1.bandwidth.value * gpu_.sms);
    kernels.add(cost);
    return estimate_of(kernels, lanes_);
  }

  /// Of the whole batch. Neighbours overlap by one less than the filter's side.
  [[nodiscard]] double squares(double side) const {
    double count = real(own_.y.sizes[0]);
    for (std::size_t axis = 0; axis < 2; ++axis)
      count *= std::ceil(real(own_.y.space()[axis]) / (side + 1 - real(own_.w.space()[axis])));
    return count;
  }

  /// One kernel transforms the filters. The other transforms squares of 4 by 4 as it loads them,
  /// and sums their 16 points in registers.
  [[nodiscard]] CallEstimate fused_winograd() const {
    constexpr double kSide = 4;
    Kernels kernels(gpu_, launch_);
    kernels.add_streamed(own_.w.bytes() * (1 + (kSide * kSide / real(own_.taps()))));
    kernels.add(gathering(product_for(squares(kSide), channels_, kSide * kSide, filters_), lanes_,
                          kernels.residence(footprint())));
    return estimate_of(kernels, lanes_);
  }

  /// Two kernels transform the inputs, one multiplies them, and the last transforms the output.
  [[nodiscard]] CallEstimate transformed(Transform transform) const {
    const double size = double{sizeof(float)} * (transform.is_complex ? 2 : 1);
    const double count = squares(transform.side);
    const auto transformed_bytes = [&](const Tensor& tensor) {
      const double many = &tensor == &own_.w ? real(tensor.sizes[0]) : count;
      return many * real(tensor.channels()) * transform.points * size;
    };
    Product product = product_for(count, channels_, 1, filters_);
    product.batch *= transform.points;
    product.input_size = product.output_size = size;
    product.multiply_adds = transform.is_complex ? 4 : 1;
    product.accumulates = false;

    Kernels kernels(gpu_, launch_);
    for (const Tensor* input : own_.inputs())
      kernels.add_streamed(input->bytes() + transformed_bytes(*input));
    const double bytes =
        transformed_bytes(own_.x) + transformed_bytes(own_.w) + transformed_bytes(own_.y);
    kernels.add(cost_of(product, lanes_, kernels.residence(bytes), gpu_));
    kernels.add_streamed(transformed_bytes(own_.output()) + own_.output().bytes() + added_bytes());
    return estimate_of(kernels, lanes_);
  }

  const Convolution& own_;
  const Gpu& gpu_;
  LaunchMode launch_;
  Type type_ = own_.inputs()[0]->type;
  double size_ = size_of(type_);
  double channels_ = real(own_.w.channels());                       // of one group
  double filters_ = real(own_.w.sizes[0] / own_.groups());          // of one group
  double positions_ = real(own_.y.elements() / own_.y.channels());  // of the whole batch
  Arithmetic allowed_ = arithmetic_of(type_, own_.compute_on(gpu_.sm_version), gpu_);
  Arithmetic lanes_ = arithmetic_of(
      type_, type_ == Type::kDouble ? Compute::k64FPedantic : Compute::k32FPedantic, gpu_);
};

CallEstimate at_its_clock(const Convolution& convolution, const Gpu& gpu, LaunchMode launch) {
  const ConvolutionModel model(convolution, gpu, launch);
  if (convolution.method) return model.by(*convolution.method);
  CallEstimate best = model.by(Method::kImplicitProduct);
  for (const Method method :
       {Method::kPlainProduct, Method::kFusedWinograd, Method::kWinograd, Method::kFourier}) {
    if (convolution.suits(method)) best = ConvolutionModel::faster(best, model.by(method));
  }
  return best;
}

}  // namespace

CallEstimate estimate(const Convolution& convolution, const Gpu& gpu, LaunchMode launch) {
  return blas::sustained(
      gpu, launch, [&](const Gpu& clocked) { return at_its_clock(convolution, clocked, launch); });
}

}  // namespace ppt::dnn
