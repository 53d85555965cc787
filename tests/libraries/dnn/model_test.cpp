#include "libraries/dnn/batch_norm_model.hpp"
#include "libraries/dnn/convolution_model.hpp"
#include "tests/support/check.hpp"

namespace ppt::test {
namespace {

using dnn::Convolution;
using dnn::Index;
using dnn::Method;
using dnn::Tensor;
using dnn::Type;

/// It keeps the size of its 64 images of 56 by 56, and has filters of 3 by 3.
Convolution layer(Type type, bool channels_last, Index channels = 256, Index groups = 1) {
  Convolution own;
  own.x = own.y = Tensor::packed(type, {64, channels, 56, 56}, channels_last);
  own.w = Tensor::packed(type, {channels, channels / groups, 3, 3}, channels_last);
  own.window = {{1, 1}, {1, 1}, {1, 1}, {1, 1}};
  return own;
}

dnn::BatchNorm training(bool channels_last, Index channels) {
  dnn::BatchNorm norm;
  norm.phase = dnn::BatchNorm::Phase::kTraining;
  norm.x = norm.y = Tensor::packed(Type::kFloat, {256, channels, 256, 256}, channels_last);
  norm.scale = dnn::BatchNorm::parameters_for(norm.x, false);
  return norm;
}

template <class Call>
CallEstimate on_a100(const Call& call) {
  return estimate(call, load_gpu("A100"), LaunchMode::kStream);
}

double dram_us(double bytes) {
  const Gpu gpu = load_gpu("A100");
  return 1e6 * bytes / (gpu.dram.bandwidth.value * gpu.dram.efficiency * gpu.clock.value);
}

TEST_CASE("cuDNN: a large convolution of halves is bound by the tensor cores") {
  const CallEstimate time = on_a100(layer(Type::kHalf, true));
  CHECK(time.limit == Cause::kTensorPipe);
  // The A100 does 312 TFLOPS, which is 156 million multiply-adds in a microsecond.
  CHECK(time.peak_us == within(0.01, 64.0 * 56 * 56 * 256 * 256 * 9 / 156e6));
  CHECK(time.share_of_peak() > 0.6);
  CHECK(time.share_of_peak() < 1);
}

TEST_CASE("cuDNN: tensor cores pay for converting NCHW, by reading and writing x and y once more") {
  const Convolution first = layer(Type::kHalf, false);
  const double extra_us = on_a100(first).time_us - on_a100(layer(Type::kHalf, true)).time_us;
  CHECK(extra_us == within(0.1, dram_us(4 * first.x.bytes())));
}

TEST_CASE("cuDNN: a filter of 1 by 1 needs no conversion of NCHW, as on the H100") {
  Convolution own;
  own.x = Tensor::packed(Type::kFloat, {32, 64, 56, 56}, false);
  own.w = Tensor::packed(Type::kFloat, {256, 64, 1, 1}, false);
  own.y = Tensor::packed(Type::kFloat, {32, 256, 56, 56}, false);
  own.window = {{0, 0}, {0, 0}, {1, 1}, {1, 1}};
  // The card's times in TF32, from validation/measured/H100/frameworks.csv.
  for (const auto& [pass, measured_us] :
       {std::pair(dnn::Pass::kForward, 53.0), std::pair(dnn::Pass::kBackwardData, 50.0),
        std::pair(dnn::Pass::kBackwardFilter, 52.0)}) {
    own.pass = pass;
    const CallEstimate time = estimate(own, load_gpu("H100"), LaunchMode::kStream);
    CHECK(time.period_us() == within(0.2, measured_us));
  }
  own.window.strides = {2, 2};
  CHECK_FALSE(own.suits(Method::kPlainProduct));
}

TEST_CASE("cuDNN: without tensor cores, Winograd's method beats the peak of plain multiply-adds") {
  Convolution own = layer(Type::kFloat, false);
  own.math = dnn::Math::kLanes;
  CHECK(on_a100(own).share_of_peak() > 1);
  own.method = Method::kImplicitProduct;
  CHECK(on_a100(own).share_of_peak() < 1);
}

TEST_CASE("cuDNN: a depthwise convolution takes about as long as moving its image twice") {
  const Convolution own = layer(Type::kFloat, true, 256, 256);
  CHECK(on_a100(own).time_us == within(0.25, dram_us(2 * own.x.bytes())));
}

TEST_CASE("cuDNN: a batch norm reads x twice in training, and once in inference") {
  dnn::BatchNorm norm = training(true, 256);
  CHECK(on_a100(norm).time_us == within(0.01, dram_us(3 * norm.x.bytes())));
  norm.phase = dnn::BatchNorm::Phase::kInference;
  CHECK(on_a100(norm).time_us == within(0.01, dram_us(2 * norm.x.bytes())));
}

TEST_CASE("cuDNN: in NCHW a batch norm gives each channel a block, so fewer are no faster") {
  const CallEstimate few = on_a100(training(false, 4));
  CHECK(few.limit == Cause::kDramLatency);
  CHECK(few.time_us == within(0.01, on_a100(training(false, 8)).time_us));
}

}  // namespace
}  // namespace ppt::test
