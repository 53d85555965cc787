#include "libraries/blas/model.hpp"

#include "core/error.hpp"
#include "libraries/blas/cost_energy.hpp"
#include "libraries/blas/factorizations.hpp"
#include "libraries/blas/tiled_product.hpp"

namespace ppt::blas {
namespace {

using enum Argument;
using enum Operation;

class CallModel {
 public:
  CallModel(const Call& call, const Gpu& gpu, Circumstances circumstances)
      : call_(call), gpu_(gpu), circumstances_(circumstances) {}

  [[nodiscard]] CallEstimate estimate() const {
    constexpr double kUncertainty =
        1.4;  // the 90th percentile of the held-out shapes in docs/cublas.md
    constexpr double kMostCycles = 1e19;
    const bool in_stream = circumstances_.launch == LaunchMode::kStream;
    Cost cost = is_tiled() ? cost_of(product(), arithmetic_, residence(), gpu_) : streamed();
    if (operation_ == kTrsm || operation_ == kTrsv || call_.routine().factorizes())
      add_substitution(cost);
    if (arithmetic_.emulated) add_splitting(cost);
    cost.fixed += (in_stream ? gpu_.launch.stream : gpu_.launch.isolated).value;
    if (!(cost.total() < kMostCycles)) throw Error("it is too large for any GPU");

    const double cycles_per_us = gpu_.clock.value / 1e6;
    const double cycles = std::round(cost.total());
    const double gap = in_stream ? gpu_.launch.gap.value : 0;
    Cost parts = cost;
    parts.demands[residence().latency] += cost.serial;
    const Cause limit_of_work = parts.heaviest();
    parts.demands[Cause::kLaunch] = cost.fixed + gap;
    return {.cycles = static_cast<std::uint64_t>(cycles),
            .launch_cycles = static_cast<std::uint64_t>(cost.fixed),
            .time_us = cycles / cycles_per_us,
            .uncertainty = kUncertainty,
            .gap_us = gap / cycles_per_us,
            .limit = parts.heaviest(),
            .limit_of_work = limit_of_work,
            .peak_us = multiply_adds() / (arithmetic_.peak * gpu_.sms) / cycles_per_us,
            .sm_share = cost.sm_share,
            .dram_us = cost.demands[Cause::kDramBandwidth] / cycles_per_us,
            .clock = gpu_.clock,
            .energy = energy_of(activity_of(cost, gpu_), cycles / cycles_per_us, gpu_)};
  }

 private:
  [[nodiscard]] double size(Argument argument) const {
    return static_cast<double>(call_[argument]);
  }
  [[nodiscard]] bool is_one_of(std::initializer_list<Operation> operations) const {
    return std::ranges::find(operations, operation_) != operations.end();
  }

  /// cuBLAS hands a product with a single row or column to gemv.
  [[nodiscard]] bool is_tiled() const {
    if (operation_ == kGemm) return call_[m] > 1 && call_[n] > 1;
    return is_one_of({kSymm, kSyrk, kSyr2k, kTrmm, kTrsm});
  }

  /// Of the elements that are used, in the whole batch. A vector with gaps wastes sectors.
  [[nodiscard]] double bytes_of(Argument which) const {
    if (operation_ == kGeam && which == b && !circumstances_.accumulates) return 0;
    const Operand operand = call_.operand(which);
    const Variant variant = call_.routine().variant;
    const bool is_triangle = call_.routine().takes(uplo) && variant != Variant::kBand &&
                             variant != Variant::kPacked &&
                             which == (is_one_of({kSyrk, kSyr2k}) ? c : a);
    const double spread = operand.is_vector
                              ? std::clamp(std::abs(static_cast<double>(operand.leading)), 1.0,
                                           ratio(kSectorBytes, size_of(operand.type)))
                              : 1;
    const bool is_shared = call_.routine().takes(stride_a) && operand.stride == 0 && knows_strides_;
    return operand.bytes() * spread * (is_triangle ? 0.5 : 1) * (is_shared ? 1 : size(batch));
  }

  /// Of the operands that are read and then written.
  [[nodiscard]] double updated_bytes() const {
    if (is_one_of({kGer, kSyr, kGetrf, kGeqrf})) return bytes_of(a);
    if (operation_ == kGels) return bytes_of(a) + bytes_of(c);
    if (is_one_of({kSwap, kRot})) return bytes_of(b) + bytes_of(c);
    const bool updates =
        circumstances_.accumulates || is_one_of({kAxpy, kScal, kTrmv, kTrsv, kTrsm, kGetrs});
    return updates && operation_ != kGeam ? bytes_of(c) : 0;
  }

  [[nodiscard]] Residence residence() const {
    const double footprint = bytes_of(a) + bytes_of(b) + bytes_of(c) + circumstances_.further_bytes;
    const double traffic = footprint + updated_bytes();
    if (circumstances_.launch == LaunchMode::kStream && footprint <= l2_capacity(gpu_))
      return {traffic, true, gpu_.l2.latency.value, Cause::kL2Latency};
    return {traffic, false, (gpu_.l2.far_latency + gpu_.dram.latency).value, Cause::kDramLatency};
  }

  [[nodiscard]] double real_products() const {
    if (!is_complex(call_.scalar_type())) return 1;
    const bool is_pedantic =
        call_.compute() == Compute::k32FPedantic || call_.compute() == Compute::k64FPedantic;
    return call_.routine().variant == Variant::kThreeProducts && !is_pedantic ? 3 : 4;
  }

  [[nodiscard]] Product product() const {
    Product product{.m = size(m),
                    .n = size(n),
                    .k = size(k),
                    .batch = size(batch),
                    .input_size = static_cast<double>(size_of(call_.operand(a).type)),
                    .output_size = static_cast<double>(size_of(call_.operand(c).type)),
                    .multiply_adds = real_products(),
                    .accumulates = updated_bytes() > 0};
    const auto order = static_cast<double>(call_.order());
    if (operation_ == kSymm) product.k = order;
    if (is_one_of({kTrmm, kTrsm})) product.k = (order + 1) / 2;
    if (operation_ == kSyr2k) product.k *= 2;
    if (is_one_of({kSyrk, kSyr2k})) {
      product.m = product.n;
      product.triangular = true;
    }
    if (call_[transa] != kNoTranspose) product.bytes_along_k += bytes_of(a);
    if (operation_ == kGemm && call_[transb] == kNoTranspose) product.bytes_along_k += bytes_of(b);
    return product;
  }

  /// Real ones, and none that only fill up a tile.
  [[nodiscard]] double multiply_adds() const {
    if (is_one_of({kCopy, kSwap, kAmax, kAmin})) return 0;
    if (call_.routine().factorizes())
      return multiply_adds_of_factorization(call_) * size(batch) * real_products();
    if (operation_ == kGemm || is_tiled()) {
      const Product own = product();
      const double outputs = own.m * (own.triangular ? (own.n + 1) / 2 : own.n);
      return outputs * own.k * own.batch * own.multiply_adds;
    }
    const double elements =
        call_.routine().takes(a) ? bytes_of(a) / size_of(call_.routine().type) : size(n);
    return elements * real_products() * (is_one_of({kSymv, kGeam, kRot}) ? 2 : 1);
  }

  /// Each element is moved once: one trip to read and one to write.
  [[nodiscard]] Cost streamed() const {
    const Residence found = residence();
    Cost cost{.fixed = startup(gpu_), .serial = 2 * found.trip, .demands = {}};
    // One block factorizes each matrix.
    if (call_.routine().factorizes()) cost.sm_share = std::min(1.0, size(batch) / gpu_.sms);
    cost.demands[arithmetic_.pipe] =
        multiply_adds() / (arithmetic_.rate * gpu_.sms * cost.sm_share);
    if (found.in_l2) {
      cost.demands[Cause::kL2Bandwidth] =
          found.bytes / std::min(gpu_.l2.bandwidth, gpu_.l2.sm_bandwidth * gpu_.sms).value;
    } else {
      cost.demands[Cause::kDramBandwidth] = found.bytes / dram_rate(gpu_);
    }
    if (call_.routine().takes(result)) cost.fixed += further_launch(gpu_);  // to sum the blocks'
    return cost;
  }

  /// Each row of a triangle waits for the one before. Between blocks of rows, trsm launches an
  /// update and the next solve, and trsv passes results through L2.
  void add_substitution(Cost& cost) const {
    const double rows = operation_ == kTrsm ? static_cast<double>(call_.order()) : size(n);
    const char* const unit = real_type(call_.scalar_type()) == Type::kDouble ? "fp64" : "fp32";
    double chain = rows * (gpu_.shared.latency + (gpu_.isa.at(unit).latency * 2)).value;
    if (operation_ == kTrsv) chain += std::ceil(rows / kWarpSize) * 2 * gpu_.l2.latency.value;
    if (operation_ == kTrsm)
      cost.fixed += 2 * (std::ceil(rows / gpu_.cublas.solved_rows) - 1) * further_launch(gpu_);
    cost.demands[Cause::kDependence] = chain;
  }

  /// A kernel of its own reads A and B, and writes their narrow parts, which are about as large.
  void add_splitting(Cost& cost) const {
    const double rate = residence().in_l2 ? gpu_.l2.bandwidth.value : dram_rate(gpu_);
    cost.fixed += further_launch(gpu_);
    cost.serial += 2 * (bytes_of(a) + bytes_of(b)) / rate;
  }

  const Call& call_;
  const Gpu& gpu_;
  Circumstances circumstances_;
  Operation operation_ = call_.routine().operation;
  Arithmetic arithmetic_ = arithmetic_of(call_, gpu_);
  bool knows_strides_ = call_[stride_c] != 0;  // A log has none.
};

/// Unless it is eager, cuBLAS emulates only where that is faster.
CallEstimate emulated_or_native(const Call& call, const Gpu& gpu, Circumstances circumstances) {
  const CallEstimate as_asked = CallModel(call, gpu, circumstances).estimate();
  if (call.emulates_eagerly || !arithmetic_of(call, gpu).emulated) return as_asked;
  Call native = call;
  const bool of_singles = call.compute() == Compute::kEmulatedBf16x9;
  native[compute] = static_cast<std::int64_t>(of_singles ? Compute::k32F : Compute::k64F);
  return std::ranges::min(CallModel(native, gpu, circumstances).estimate(), as_asked, {},
                          &CallEstimate::cycles);
}

}  // namespace

CallEstimate estimate(const Call& call, const Gpu& gpu, Circumstances circumstances) {
  return sustained(gpu, circumstances.launch, [&](const Gpu& clocked) {
    if (call.sm_count_target == 0) return emulated_or_native(call, clocked, circumstances);
    Gpu part = clocked;
    part.sms = std::min(gpu.sms, call.sm_count_target);
    return emulated_or_native(call, part, circumstances);
  });
}

}  // namespace ppt::blas
