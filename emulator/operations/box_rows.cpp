#include "emulator/operations/box_rows.hpp"

#include <cstring>

#include "core/support/bits.hpp"
#include "emulator/operations/floats.hpp"

namespace ppt::emulator::operations {
namespace {

/// Each 16 bits of an element outside the tensor, if the fill is NaN.
constexpr std::uint16_t kNanFill = 0x7FF7;
constexpr std::uint32_t kAllBytes = 0xFFFF;

ElementReduction reduction_of(BulkCopy::Reduction reduction, TensorType type) {
  using enum TensorType;
  using enum BulkCopy::Reduction;
  const auto index = static_cast<std::size_t>(reduction);
  const unsigned width = bits_of(type) / 8;
  const bool is_bitwise = reduction >= kAnd && reduction <= kXor;
  if ((is_bitwise && width >= 4) || type == kU32 ||
      (type >= kS32 && type <= kS64 && reduction <= kMax))
    return {integer_atomic(index, type == kS32 || type == kS64), width};
  if ((type == kF16 || type == kBf16) && reduction <= kMax)
    return {small_float_atomic(index, type == kBf16), width};
  if (type >= kF32 && type <= kF64 && reduction == kAdd)
    return {type == kF64 ? Atomic::kAddDouble : Atomic::kAddFloats, width, type == kF32Flushing};
  throw BadCopy("its elements' type has no such reduction");
}

/// The TMA unit rounds to the nearest, with ties to even. It flushes nothing, in either type.
void round_to_tf32(std::span<std::byte, kChunkBytes> chunk) {
  constexpr unsigned kDroppedBits = 13;
  std::array<float, kChunkBytes / sizeof(float)> values{};
  std::memcpy(values.data(), chunk.data(), kChunkBytes);
  for (float& value : values) {
    const std::uint32_t bits = narrow(value, kTensorFloat);
    value = std::bit_cast<float>(bits << kDroppedBits);
  }
  std::memcpy(chunk.data(), values.data(), kChunkBytes);
}

/// Packs the lower six bits of each byte into the first twelve bytes.
void pack_six_bits(std::span<std::byte, kChunkBytes> chunk) {
  for (std::size_t group = 0; group < 4; ++group) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 4; ++i)
      bits |= (std::to_integer<std::uint32_t>(chunk[(4 * group) + i]) & 0x3FU) << (6 * i);
    std::memcpy(&chunk[3 * group], &bits, 3);
  }
}

}  // namespace

BoxRows::BoxRows(const BulkCopy& copy, const TensorMap& map, const Box& box, std::uint32_t start)
    : map_(map),
      box_(box),
      start_(start),
      packed_bytes_(is_padded(map.type) ? 2 * bits_of(map.type) : kChunkBytes) {
  if (map.atom != SwizzleAtom::k16Bytes) atom_bytes_ = map.atom == SwizzleAtom::k64Bytes ? 64 : 32;
  if (map.swizzle != 0) line_mask_ = (map.swizzle / atom_bytes_) - 1;
  if (copy.reduction)
    reduction_ = reduction_of(*copy.reduction, copy.has_map() ? map.type : copy.type);
  is_plain_ = !reduction_ && !copy.byte_mask && !is_padded(map.type) &&
              map.atom != SwizzleAtom::k32BytesFlipped &&
              (!map.rounds_to_tf32 || copy.kind == BulkCopy::Kind::kStore);
}

std::uint32_t BoxRows::reach() const {
  return static_cast<std::uint32_t>(round_up(box_.shared_bytes(), std::max(map_.swizzle, 1U)));
}

void BoxRows::flip(std::uint32_t at, Chunk& chunk) const {
  if (map_.atom == SwizzleAtom::k32BytesFlipped && at / kLineBytes % 2 == 1)
    std::ranges::rotate(chunk, chunk.begin() + (kChunkBytes / 2));
}

void BoxRows::fill(std::byte* shared) const {
  std::array<std::uint16_t, kChunkBytes / 2> chunk{};
  if (map_.fills_with_nan) chunk.fill(kNanFill);
  for (std::uint32_t row = 0; row < box_.all_rows; ++row) {
    for (std::uint32_t at = 0; at < box_.row_bytes; at += kChunkBytes)
      std::memcpy(shared + swizzled(start_ + (row * box_.pitch) + at), chunk.data(), kChunkBytes);
  }
}

void BoxRows::load(Box::Row row, const std::byte* from, std::byte* shared) const {
  std::uint32_t at = start_ + row.place;
  std::uint32_t left = box_.inside_bytes;
  for (; is_plain_ && left >= kChunkBytes; left -= kChunkBytes, at += kChunkBytes) {
    std::memmove(shared + swizzled(at), from, kChunkBytes);
    from += kChunkBytes;
  }
  for (; left > 0; at += kChunkBytes) {
    const std::uint32_t bytes = std::min(left, packed_bytes_);
    Chunk chunk;  // NOLINT(*-member-init): it starts with what is there, which may be the fill
    std::memcpy(chunk.data(), shared + swizzled(at), kChunkBytes);
    if (reduction_) {
      reduction_->apply({from, bytes}, chunk.data());
    } else {
      Chunk loaded{};
      std::memcpy(loaded.data(), from, bytes);
      if (map_.rounds_to_tf32) round_to_tf32(loaded);
      std::memcpy(chunk.data(), loaded.data(), is_padded(map_.type) ? kChunkBytes : bytes);
    }
    flip(at, chunk);
    std::memcpy(shared + swizzled(at), chunk.data(), kChunkBytes);
    from += bytes;
    left -= bytes;
  }
}

void BoxRows::store(Box::Row row, const std::byte* shared, std::byte* to,
                    std::uint32_t byte_mask) const {
  std::uint32_t at = start_ + row.place;
  std::uint32_t left = box_.inside_bytes;
  for (; is_plain_ && left >= kChunkBytes; left -= kChunkBytes, at += kChunkBytes) {
    std::memcpy(to, shared + swizzled(at), kChunkBytes);
    to += kChunkBytes;
  }
  for (; left > 0; at += kChunkBytes) {
    const std::uint32_t bytes = std::min(left, packed_bytes_);
    Chunk chunk;  // NOLINT(*-member-init)
    std::memcpy(chunk.data(), shared + swizzled(at), kChunkBytes);
    flip(at, chunk);
    if (map_.type == TensorType::kU6Padded) pack_six_bits(chunk);
    if (reduction_) {
      reduction_->apply({chunk.data(), bytes}, to);
    } else {
      each_bit(byte_mask & (kAllBytes >> (kChunkBytes - bytes)),
               [&](unsigned i) { to[i] = chunk[i]; });
    }
    to += bytes;
    left -= bytes;
  }
}

}  // namespace ppt::emulator::operations
