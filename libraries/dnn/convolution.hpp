#pragma once

#include <optional>

#include "libraries/dnn/pointwise.hpp"

namespace ppt::dnn {

/// Which of y = w * x is computed from the other two. A backward pass has gradients in their place.
enum class Pass : std::uint8_t { kForward, kBackwardData, kBackwardFilter };

/// The units that a convolution may use.
enum class Math : std::uint8_t {
  kLanes,        ///< no tensor cores
  kTensorCores,  ///< which take singles as TF32, on a GPU that has that type
  kHalves        ///< as `kTensorCores`, but a GPU without TF32 takes singles as halves
};

/// cuDNN's algorithms, as far as their times differ. docs/cudnn.md describes each.
enum class Method : std::uint8_t {
  kImplicitProduct,
  kPlainProduct,
  kFusedWinograd,
  kWinograd,
  kFourier
};

/// How a filter moves over an image, in each dimension of space.
struct Window {
  Shape padding_before;
  Shape padding_after;
  Shape strides;
  Shape dilations;
  bool flips = false;  ///< It is a true convolution, and no cross-correlation.

  /// Throws a Refusal unless each dimension has all four figures, and those are in range.
  void check() const;
  /// The sizes of y. Throws a Refusal if the filter does not fit the image.
  [[nodiscard]] Shape output_sizes(const Tensor& x, const Tensor& w) const;
};

struct Convolution {
  Pass pass = Pass::kForward;
  Tensor x;
  Tensor w;  ///< Its channels are those of one group.
  Tensor y;
  Window window;
  Math math = Math::kTensorCores;
  std::optional<Method> method;  ///< none for the fastest on each GPU
  Blend blend;
  std::vector<Pointwise> epilogue;  ///< With one, `blend` has no beta.

  /// Throws a Refusal if the tensors do not fit each other, or the method does not suit them.
  void check() const;
  [[nodiscard]] bool suits(Method candidate) const;

  [[nodiscard]] Index groups() const { return x.channels() / w.channels(); }
  /// The weights that a filter has for one channel.
  [[nodiscard]] Index taps() const { return product_of(w.space()); }
  [[nodiscard]] const Tensor& output() const;
  [[nodiscard]] std::array<const Tensor*, 2> inputs() const;
  /// The compute type of cuBLAS that stands for its math on such a GPU.
  [[nodiscard]] blas::Compute compute_on(unsigned sm_version) const;
};

/// What the device is to do for a valid convolution, in the arithmetic of a GPU of `sm_version`.
LibraryWork work_of(const Convolution& convolution, unsigned sm_version);

}  // namespace ppt::dnn
