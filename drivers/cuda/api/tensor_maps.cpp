// Making tensor maps, with the checks that cuda.h lists and those that an H100's driver adds.

#include <cstring>

#include "core/hardware/architecture.hpp"
#include "drivers/cuda/call.hpp"
#include "emulator/tensors/tensor_map.hpp"

namespace ppt::cuda {
namespace {

using emulator::SwizzleAtom;
using emulator::TensorMap;
using emulator::TensorType;

constexpr std::uint64_t kAddressLimit = 1ULL << 57U;
constexpr unsigned kLargestBox = 256;
constexpr unsigned kMostPixels = 1024;
constexpr unsigned kPaddedRow = 128;  ///< the elements in a row of a padded type's box

/// The user hears which rule a call broke, since its error does not say.
void check(bool holds, const char* rule) {
  if (!holds) throw Refusal(Status::kInvalidValue, rule);
}

/// The arguments that all kinds of map have, with the driver's numbers for its enumerations.
struct Arguments {
  unsigned type;
  unsigned rank;
  const void* address;
  const std::uint64_t* sizes;
  const std::uint64_t* strides;
  const std::uint32_t* steps;
  unsigned interleave;
  unsigned swizzle;
  unsigned promotion;
  unsigned fill;
};

unsigned alignment_of(const TensorMap& map) {
  return map.interleave == 32 || is_padded(map.type) ? 32 : 16;
}

void set_address(TensorMap& map, const void* address) {
  map.address = reinterpret_cast<std::uintptr_t>(address);
  check(map.address % alignment_of(map) == 0 && map.address < kAddressLimit,
        "globalAddress must be a multiple of 16, or of 32 for padded types and that interleave");
}

void set_format(TensorMap& map, const Arguments& given, const Architecture& architecture) {
  using enum TensorType;
  constexpr TensorType kTypes[] = {kU8,          kU16, kU32,      kS32,     kU64,         kS64,
                                   kF16,         kF32, kF64,      kBf16,    kF32Flushing, kF32,
                                   kF32Flushing, kU4,  kU4Padded, kU6Padded};
  constexpr unsigned kFirstTf32 = 11;
  constexpr unsigned kSwizzleOf128 = 3;  // The later ones span 128 bytes too, with larger atoms.
  check(given.type < std::size(kTypes) && given.interleave <= 2 && given.swizzle <= 6 &&
            given.promotion <= 3 && given.fill <= 1,
        "one of its enumerations has no such value");
  map.type = kTypes[given.type];
  map.rounds_to_tf32 = given.type == kFirstTf32 || given.type == kFirstTf32 + 1;
  map.interleave = 16 * given.interleave;
  if (given.swizzle != 0) map.swizzle = 16U << std::min(given.swizzle, kSwizzleOf128);
  map.atom = static_cast<SwizzleAtom>(std::max(given.swizzle, kSwizzleOf128) - kSwizzleOf128);
  map.promotion = given.promotion;
  map.fills_with_nan = given.fill == 1;
  check(
      architecture.has_packed_tensor_maps || (map.type < kU4 && map.atom == SwizzleAtom::k16Bytes),
      "this GPU has neither packed types nor swizzles of larger atoms");
  check(!map.fills_with_nan || (map.type >= kF16 && map.type <= kBf16),
        "only a floating-point type can be filled with NaN");
  if (!is_padded(map.type)) return;
  check((map.swizzle == 0 || map.swizzle == 128) && map.atom != SwizzleAtom::k32BytesFlipped &&
            (map.type == kU6Padded ? map.interleave == 0 : map.atom != SwizzleAtom::k64Bytes),
        "this padded type has no such swizzle or interleave");
}

TensorMap map_of(const Arguments& given, const Context& context) {
  const Architecture architecture(context.gpu().sm_version);
  if (!architecture.has_clusters) throw Refusal(Status::kNotSupported, "this GPU has no TMA unit");
  TensorMap map;
  set_format(map, given, architecture);
  set_address(map, given.address);
  map.rank = given.rank;
  check(map.rank >= (map.interleave != 0 ? 3 : 1) && map.rank <= emulator::kMostTensorDimensions,
        "tensorRank must be from 1 to 5, and at least 3 with an interleave");
  check(given.sizes != nullptr && given.steps != nullptr && given.strides != nullptr,
        "none of its arrays may be null, not even the globalStrides of one dimension");
  for (unsigned i = 0; i < map.rank; ++i) {
    map.sizes[i] = given.sizes[i];
    map.steps[i] = given.steps[i];
    if (i > 0) map.strides[i] = given.strides[i - 1];
    check(map.sizes[i] - 1 <= UINT32_MAX, "each globalDim must be from 1 to 2^32");
    check(map.steps[i] - 1 < 8, "each of elementStrides must be from 1 to 8");
    check(map.strides[i] % alignment_of(map) == 0 && map.strides[i] < 1ULL << 40U,
          "each of globalStrides must be below 2^40, and aligned as globalAddress must be");
  }
  check(map.type < TensorType::kU4 || map.sizes[0] % (is_padded(map.type) ? kPaddedRow : 2) == 0,
        "globalDim[0] must be even for a packed type, and a multiple of 128 for a padded one");
  return map;
}

void set_row(TensorMap& map, std::uint32_t elements) {
  map.box[0] = elements;
  check(elements - 1 < kLargestBox, "a box must have from 1 to 256 elements in each dimension");
  check(!is_padded(map.type) || elements == kPaddedRow, "a padded type's rows have 128 elements");
  const unsigned bits = elements * bits_of(map.type);
  check(bits % 128 == 0, "a box's rows must be a multiple of 16 bytes");
  check(map.swizzle == 0 || map.interleave != 0 || bits <= 8 * map.swizzle,
        "a box's rows must fit its swizzle's span");
}

/// The corners have an entry for each spatial dimension that a copy walks along.
void set_pixels(TensorMap& map, std::span<const int> lower, std::span<const int> upper,
                std::uint32_t pixels) {
  map.is_im2col = true;
  map.pixels = pixels;
  check(pixels - 1 < kMostPixels, "pixelsPerColumn must be from 1 to 1024");
  const unsigned bits = emulator::bits_per_spatial_dimension(static_cast<unsigned>(lower.size()));
  const auto packed = [&](int value, unsigned index) {
    check(value >= -(1 << (bits - 1)) && value < 1 << (bits - 1),
          "a corner of the pixel box is out of range for this rank");
    return (static_cast<std::uint32_t>(value) % (1U << bits)) << (bits * index);
  };
  for (unsigned i = 0; i < lower.size(); ++i) {
    map.lower_corner |= packed(lower[i], i);
    map.upper_corner |= packed(upper[i], i);
    // With an interleave, the channels come after the spatial dimensions.
    const std::uint64_t size = map.sizes[map.interleave != 0 ? i : i + 1];
    check(static_cast<std::int32_t>(static_cast<std::int64_t>(size) + upper[i]) > lower[i],
          "the pixel box is empty, or ends beyond 2^31");
  }
}

/// cuda.h also asks for an alignment of 64 bytes, which the driver does not check.
void check_place(const void* map) { check(map != nullptr, "tensorMap must not be null"); }

void write(const TensorMap& map, void* to, const Context& context) {
  check_place(to);
  const bool for_blackwell = Architecture(context.gpu().sm_version).has_packed_tensor_maps;
  check(map.nominal_box_bytes(false) <= context.gpu().shared.size.value,
        "a box must fit an SM's shared memory");
  std::memcpy(to, map.encode(for_blackwell).data(), TensorMap::kBytes);
}

}  // namespace

PPT_API Status cuTensorMapEncodeTiled(void* result, unsigned type, unsigned rank, void* address,
                                      const std::uint64_t* sizes, const std::uint64_t* strides,
                                      const std::uint32_t* box, const std::uint32_t* steps,
                                      unsigned interleave, unsigned swizzle, unsigned promotion,
                                      unsigned fill) {
  return driver_call([&](Context& context) {
    TensorMap map =
        map_of({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill},
               context);
    set_row(map, pointee(box));
    for (unsigned i = 1; i < rank; ++i) {
      map.box[i] = box[i];
      check(box[i] - 1 < kLargestBox, "a box must have from 1 to 256 elements in each dimension");
    }
    write(map, result, context);
  });
}

PPT_API Status cuTensorMapEncodeIm2col(void* result, unsigned type, unsigned rank, void* address,
                                       const std::uint64_t* sizes, const std::uint64_t* strides,
                                       const int* lower, const int* upper, std::uint32_t channels,
                                       std::uint32_t pixels, const std::uint32_t* steps,
                                       unsigned interleave, unsigned swizzle, unsigned promotion,
                                       unsigned fill) {
  return driver_call([&](Context& context) {
    TensorMap map =
        map_of({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill},
               context);
    check(rank >= 3, "im2col needs a tensorRank of at least 3");
    set_row(map, channels);
    set_pixels(map, {&pointee(lower), rank - 2}, {&pointee(upper), rank - 2}, pixels);
    write(map, result, context);
  });
}

PPT_API Status cuTensorMapEncodeIm2colWide(void* result, unsigned type, unsigned rank,
                                           void* address, const std::uint64_t* sizes,
                                           const std::uint64_t* strides, int lower, int upper,
                                           std::uint32_t channels, std::uint32_t pixels,
                                           const std::uint32_t* steps, unsigned interleave,
                                           unsigned mode, unsigned swizzle, unsigned promotion,
                                           unsigned fill) {
  return driver_call([&](Context& context) {
    if (!Architecture(context.gpu().sm_version).has_packed_tensor_maps)
      throw Refusal(Status::kNotSupported, "this GPU has no wide im2col");
    TensorMap map =
        map_of({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill},
               context);
    check(rank >= 3 && mode <= 1, "it needs a tensorRank of at least 3, and a mode of W or W128");
    check(map.swizzle >= 64 && map.atom <= SwizzleAtom::k32Bytes,
          "its swizzle must be 64B, 128B or 128B_ATOM_32B");
    set_row(map, channels);
    set_pixels(map, {&lower, 1}, {&upper, 1}, mode == 1 ? 128 : pixels);
    write(map, result, context);
  });
}

PPT_API Status cuTensorMapReplaceAddress(std::byte* bytes, void* address) {
  return driver_call([&](Context&) {
    check_place(bytes);
    try {
      TensorMap map = TensorMap::decode(
          std::span<const std::byte, TensorMap::kUsedBytes>(bytes, TensorMap::kUsedBytes));
      set_address(map, address);
      std::memcpy(bytes, &map.address, sizeof map.address);
    } catch (const emulator::BadCopy& reason) {
      throw Refusal(Status::kInvalidValue, reason.what());
    }
  });
}

}  // namespace ppt::cuda
