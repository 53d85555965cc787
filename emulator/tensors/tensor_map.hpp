#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

// The 128 bytes of a `CUtensorMap`. NVIDIA calls them opaque, but machine code patches them with
// plain stores. The layout is as measured on an H100, and by Meta's ptxv project on a GB300. It
// agrees with what ptxas makes of `tensormap.replace` for sm_90a and sm_100a.
namespace ppt::emulator {

inline constexpr unsigned kMostTensorDimensions = 5;

/// Why the TMA unit cannot make a copy.
struct BadCopy : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Some bits of one of a tensor map's 32-bit words.
struct MapField {
  unsigned byte = 0;  ///< where the word starts
  unsigned first = 0;
  unsigned bits = 32;
};

/// Ranks, sizes and steps are stored less one, and strides in units of 16 bytes. The address takes
/// the first two words.
namespace map_fields {

inline constexpr MapField kIm2col{8, 0, 1};
inline constexpr MapField kRank{8, 4, 3};
inline constexpr MapField kType{8, 7, 4};
inline constexpr MapField kInterleave{8, 11, 2};
inline constexpr MapField kSwizzle{8, 13, 2};
inline constexpr MapField kFill{8, 15, 1};
inline constexpr MapField kTensorFloat{8, 16, 1};
inline constexpr MapField kPromotion{8, 17, 2};
inline constexpr MapField kAtom{8, 19, 2};
inline constexpr MapField kIsLarge{8, 21, 1};
inline constexpr MapField kSwizzleOf96{8, 22, 1};
inline constexpr MapField kLowerCorner{0x38, 0, 16};
inline constexpr MapField kUpperCorner{0x38, 16, 16};
inline constexpr MapField kPixels{0x3C, 0, 10};
/// The first stride is the second dimension's.
constexpr MapField stride_low(unsigned index) { return {0x0C + (4 * index)}; }
constexpr MapField stride_high(unsigned index) { return {0x1C, 4 * index, 4}; }
constexpr MapField size(unsigned dimension) { return {0x20 + (4 * dimension)}; }
constexpr MapField step(unsigned dimension) { return {0x34, 3 * dimension, 3}; }
constexpr MapField box(unsigned dimension) {
  return dimension == 0 ? MapField{0x34, 24, 8} : MapField{0x38, 8 * (dimension - 1), 8};
}

}  // namespace map_fields

/// In the hardware's numbers, which are neither the driver's nor PTX's.
enum class TensorType : std::uint8_t {
  kU8,
  kU16,
  kU32,
  kS32,
  kU64,
  kS64,
  kF16,
  kF32,
  kF32Flushing,
  kF64,
  kBf16,
  kU4,
  kU4Padded,  ///< this and the next take 16 bytes of shared memory for each 16 elements
  kU6Padded,
};

/// In global memory.
constexpr unsigned bits_of(TensorType type) {
  constexpr unsigned kBits[] = {8, 16, 32, 32, 64, 64, 16, 32, 32, 64, 16, 4, 4, 6};
  return kBits[static_cast<unsigned>(type)];
}
constexpr bool is_padded(TensorType type) { return type >= TensorType::kU4Padded; }

/// What stays together when a swizzle of 128 bytes reorders a line of shared memory.
enum class SwizzleAtom : std::uint8_t { k16Bytes, k32Bytes, k32BytesFlipped, k64Bytes };

struct TensorMap {
  static constexpr std::size_t kBytes = 128;
  /// The rest follows from these. Maps that a kernel builds leave it empty.
  static constexpr std::size_t kUsedBytes = 64;
  template <class T>
  using ByDimension = std::array<T, kMostTensorDimensions>;

  std::uint64_t address = 0;
  unsigned rank = 1;
  TensorType type = TensorType::kU8;
  bool rounds_to_tf32 = false;
  bool fills_with_nan = false;
  bool is_im2col = false;
  unsigned interleave = 0;  ///< the bytes of a slice of channels: 0, 16 or 32
  unsigned swizzle = 0;     ///< the bytes that it spans: 0, 32, 64 or 128
  SwizzleAtom atom = SwizzleAtom::k16Bytes;
  unsigned promotion = 0;  ///< as `CUtensorMapL2promotion`
  ByDimension<std::uint64_t> sizes{};
  ByDimension<std::uint64_t> strides{};  ///< in bytes; the first is unused
  ByDimension<std::uint32_t> steps{};    ///< CUDA's element strides
  ByDimension<std::uint32_t> box{};      ///< for im2col, only the first, which counts channels
  // These are for im2col. A corner's 16 bits are shared among the spatial dimensions.
  std::uint32_t lower_corner = 0;
  std::uint32_t upper_corner = 0;
  std::uint32_t pixels = 0;

  /// Throws BadCopy if the bytes are no tensor map.
  static TensorMap decode(std::span<const std::byte, kUsedBytes> bytes);
  /// Gives the bytes that the driver would. A few of them differ between Hopper and Blackwell.
  [[nodiscard]] std::array<std::byte, kBytes> encode(bool for_blackwell) const;
  /// The size of a box as the driver reckons it, which is not always what a copy moves.
  [[nodiscard]] std::uint64_t nominal_box_bytes(bool for_blackwell) const;
};

/// How many of the 16 bits of a corner, or of a copy's offsets, each spatial dimension has.
constexpr unsigned bits_per_spatial_dimension(unsigned dimensions) { return 16 / dimensions; }

}  // namespace ppt::emulator
