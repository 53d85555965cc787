#include "emulator/tensors/tensor_map.hpp"

#include <bit>
#include <cstring>

namespace ppt::emulator {
namespace {

using namespace map_fields;

constexpr unsigned kStrideUnit = 16;
/// For Blackwell, the driver marks tensors of this size and above.
constexpr std::uint64_t kLargeTensor = 128U << 10U;
constexpr MapField kBoxBytes{0x40};
constexpr MapField kSwizzlePeriod{0x48};

class Words {
 public:
  Words() = default;
  explicit Words(std::span<const std::byte> bytes) {
    std::memcpy(words_.data(), bytes.data(), bytes.size());
  }

  [[nodiscard]] std::uint32_t get(MapField field) const {
    return (words_[field.byte / 4] >> field.first) & mask_of(field);
  }
  /// The field must still be zero.
  void set(MapField field, std::uint64_t value) {
    words_[field.byte / 4] |= (static_cast<std::uint32_t>(value) & mask_of(field)) << field.first;
  }
  void mark(MapField field, bool is_set) { set(field, is_set ? 1 : 0); }
  [[nodiscard]] auto bytes() const {
    return std::bit_cast<std::array<std::byte, TensorMap::kBytes>>(words_);
  }

 private:
  static std::uint32_t mask_of(MapField field) { return UINT32_MAX >> (32 - field.bits); }

  std::array<std::uint32_t, TensorMap::kBytes / 4> words_{};
};

std::uint64_t nominal_element_bytes(const TensorMap& map, bool for_blackwell) {
  return for_blackwell && map.interleave != 0 ? map.interleave : bits_of(map.type) / 8;
}

void set_derived_words(const TensorMap& map, bool for_blackwell, Words& words) {
  std::uint64_t tensor = nominal_element_bytes(map, for_blackwell);
  for (unsigned i = 0; i < map.rank; ++i) tensor *= map.sizes[i];
  words.mark(kIsLarge, for_blackwell && tensor >= kLargeTensor);
  words.set(kBoxBytes, map.nominal_box_bytes(for_blackwell));
  words.set(kSwizzlePeriod, map.swizzle == 0 ? 16 : 8 * map.swizzle);
}

}  // namespace

TensorMap TensorMap::decode(std::span<const std::byte, kUsedBytes> bytes) {
  const Words words(bytes);
  if (words.get(kRank) >= kMostTensorDimensions || words.get(kInterleave) > 2 ||
      words.get(kType) > static_cast<unsigned>(TensorType::kU6Padded)) {
    throw BadCopy("its tensor map is none that the driver would make");
  }
  if (words.get(kSwizzleOf96) != 0) throw BadCopy("the emulator lacks the swizzle of 96 bytes");
  TensorMap map;
  std::memcpy(&map.address, bytes.data(), sizeof map.address);
  map.rank = words.get(kRank) + 1;
  map.type = static_cast<TensorType>(words.get(kType));
  map.rounds_to_tf32 = words.get(kTensorFloat) != 0 &&
                       (map.type == TensorType::kF32 || map.type == TensorType::kF32Flushing);
  map.fills_with_nan = words.get(kFill) != 0;
  map.is_im2col = words.get(kIm2col) != 0;
  map.interleave = 16 * words.get(kInterleave);
  map.swizzle = words.get(kSwizzle) == 0 ? 0 : 16U << words.get(kSwizzle);
  if (map.swizzle == 128) map.atom = static_cast<SwizzleAtom>(words.get(kAtom));
  map.promotion = words.get(kPromotion);
  for (unsigned i = 0; i < map.rank; ++i) {
    map.sizes[i] = std::uint64_t{words.get(size(i))} + 1;
    map.steps[i] = words.get(step(i)) + 1;
    if (i == 0 || !map.is_im2col) map.box[i] = words.get(map_fields::box(i)) + 1;
    if (i == 0) continue;
    const std::uint64_t high = words.get(stride_high(i - 1));
    map.strides[i] = ((high << 32U) | words.get(stride_low(i - 1))) * kStrideUnit;
  }
  if (!map.is_im2col) return map;
  map.lower_corner = words.get(kLowerCorner);
  map.upper_corner = words.get(kUpperCorner);
  map.pixels = words.get(kPixels) + 1;
  return map;
}

std::uint64_t TensorMap::nominal_box_bytes(bool for_blackwell) const {
  std::uint64_t bytes = nominal_element_bytes(*this, for_blackwell);
  if (is_im2col) return bytes * box[0] * pixels;
  for (unsigned i = 0; i < rank; ++i) bytes *= box[i] / steps[i];
  return bytes;
}

std::array<std::byte, TensorMap::kBytes> TensorMap::encode(bool for_blackwell) const {
  Words words(std::as_bytes(std::span(&address, 1)));
  words.mark(kIm2col, is_im2col);
  words.set(kRank, rank - 1);
  words.set(kType, static_cast<unsigned>(type));
  words.set(kInterleave, interleave / 16);
  words.set(kSwizzle, static_cast<unsigned>(std::bit_width(swizzle / 32)));
  words.mark(kFill, fills_with_nan);
  words.mark(kTensorFloat, rounds_to_tf32);
  words.set(kPromotion, promotion);
  words.set(kAtom, static_cast<unsigned>(atom));
  for (unsigned i = 0; i < rank; ++i) {
    words.set(size(i), sizes[i] - 1);
    words.set(step(i), steps[i] - 1);
    if (i == 0 || !is_im2col) words.set(map_fields::box(i), box[i] - 1);
    if (i == 0) continue;
    words.set(stride_low(i - 1), strides[i] / kStrideUnit);
    words.set(stride_high(i - 1), strides[i] / kStrideUnit >> 32U);
  }
  if (is_im2col) {
    words.set(kLowerCorner, lower_corner);
    words.set(kUpperCorner, upper_corner);
    words.set(kPixels, pixels - 1);
  }
  set_derived_words(*this, for_blackwell, words);
  return words.bytes();
}

}  // namespace ppt::emulator
