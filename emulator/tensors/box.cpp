#include "emulator/tensors/box.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.hpp"

namespace ppt::emulator {
namespace {

using Inside = BoxShape::Inside;
using Coordinates = TensorMap::ByDimension<std::int64_t>;

/// No block has this much shared memory, and below it no size in a Box overflows.
constexpr std::uint64_t kMostBoxBytes = 1U << 24U;

/// An interleaved tensor's innermost dimension counts slices of channels.
std::int64_t element_bits(const TensorMap& map) {
  return map.interleave != 0 ? 8 * map.interleave : bits_of(map.type);
}

std::uint32_t step_of(const TensorMap& map, unsigned dimension) {
  return dimension == 0 && map.interleave == 0 ? 1 : map.steps[dimension];
}

std::uint32_t elements_along(const TensorMap& map, unsigned dimension) {
  // The last dimension but one picks an interleaved tensor's channels, and a box has only one slice
  // of those, whatever its map says.
  if (map.interleave != 0 && dimension + 2 == map.rank) return 1;
  return static_cast<std::uint32_t>(divide_up(map.box[dimension], step_of(map, dimension)));
}

Inside inside_along(const TensorMap& map, unsigned dimension, std::int64_t start) {
  const std::uint32_t count = elements_along(map, dimension);
  const auto size = static_cast<std::int64_t>(map.sizes[dimension]);
  if (start >= 0 && start + map.box[dimension] <= size) return {0, count};
  const auto steps_to = [&](std::int64_t border) {
    const auto distance = static_cast<std::uint64_t>(std::max<std::int64_t>(border - start, 0));
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(divide_up(distance, step_of(map, dimension)), count));
  };
  return {steps_to(0), steps_to(size)};
}

/// Entry number `index` of a corner that has `dimensions` of them.
std::int64_t corner_along(std::uint32_t corner, unsigned index, unsigned dimensions) {
  const unsigned bits = bits_per_spatial_dimension(dimensions);
  return static_cast<std::int32_t>(corner << (32 - (bits * (index + 1)))) >> (32 - bits);
}

void check_mode(const TensorMap& map, const BoxRequest& request) {
  if (request.rank != map.rank) {
    throw BadCopy(
        fmt::format("it is for {} dimensions, and its tensor map has {}", request.rank, map.rank));
  }
  if (map.is_im2col != (request.mode >= BoxMode::kIm2col) || (map.is_im2col && map.rank < 3))
    throw BadCopy("its tensor map was made for another mode, tiled or im2col");
  if (request.mode == BoxMode::kFourRows && (map.rank != 2 || map.box[1] != 1))
    throw BadCopy("to gather or scatter four rows, a tensor map's box must be one row");
  if (map.interleave != 0 && (request.mode != BoxMode::kTiled || bits_of(map.type) < 8))
    throw BadCopy("the emulator copies interleaved tensors only as tiles of whole bytes");
  if (request.mode == BoxMode::kWide128 && request.offsets % (1U << kHaloBits) != 0)
    throw BadCopy("the emulator lacks the halo of im2col::w::128");
}

void check_alignment(const TensorMap& map, const BoxRequest& request) {
  constexpr std::int64_t kChunkBits = std::int64_t{8} * kChunkBytes;
  const std::int64_t bits = element_bits(map);
  if (map.address % kChunkBytes != 0 || map.box[0] * bits % kChunkBits != 0)
    throw BadCopy("its tensor map's address or its box's rows are no multiples of 16 bytes");
  if (request.coordinates[0] * bits % kChunkBits != 0) {
    throw BadCopy(fmt::format("its innermost coordinate, {}, is not at a multiple of 16 bytes",
                              request.coordinates[0]));
  }
}

/// A store writes whole chunks, also where a row of the tensor ends within one.
std::uint32_t stored_end(const TensorMap& map, std::uint32_t end) {
  if (is_padded(map.type) || map.interleave != 0) return end;
  return static_cast<std::uint32_t>(round_up(end, 8 * kChunkBytes / bits_of(map.type)));
}

void check_store(const TensorMap& map, const BoxRequest& request) {
  if (map.type == TensorType::kU4Padded) throw BadCopy("padded 4-bit elements cannot be stored");
  if (std::ranges::min(request.coordinates) < 0)
    throw BadCopy("a store's coordinates must not be negative");
  for (unsigned i = 0; map.is_im2col && i < map.rank - 2; ++i) {
    if (corner_along(map.lower_corner, i, map.rank - 2) < 0 ||
        corner_along(map.upper_corner, i, map.rank - 2) > 0)
      throw BadCopy("the corners of an im2col store must lie inside the tensor");
  }
}

/// Adds a box's rows one after another.
class RowWriter {
 public:
  RowWriter(const TensorMap& map, const BoxShape& shape, Box& box)
      : map_(map), shape_(shape), box_(box) {
    // The slices of an interleaved tensor may be strided, so each is a row.
    const bool by_slices = map.interleave != 0;
    const Inside inside = by_slices ? Inside{0, 1} : shape.inside[0];
    const std::uint32_t elements = by_slices ? 1 : std::max(map.box[0], inside.end);
    const auto bytes = [&](std::uint32_t count) {
      return static_cast<std::uint32_t>(count * element_bits(map) / 8);
    };
    const auto shared_bytes = [&](std::uint32_t count) {
      return is_padded(map.type) ? count : bytes(count);
    };
    first_ = {bytes(inside.begin), shared_bytes(inside.begin)};
    counted_ = bytes(elements);
    box.inside_bytes = bytes(inside.end - inside.begin);
    box.row_bytes = shared_bytes(elements);
    // A row that is narrower than its swizzle still takes the swizzle's whole span.
    box.pitch = by_slices ? box.row_bytes : std::max(box.row_bytes, map.swizzle);
    box.is_clipped = box.inside_bytes != counted_;
  }

  void add(std::uint64_t offset, bool is_inside) {
    if (std::uint64_t{box_.shared_bytes()} + box_.pitch > kMostBoxBytes)
      throw BadCopy("its box is larger than any shared memory");
    if (is_inside && box_.inside_bytes > 0)
      box_.rows.push_back({offset + first_.offset, box_.shared_bytes() + first_.place});
    box_.is_clipped |= !is_inside;
    box_.counted_bytes += counted_;
    ++box_.all_rows;
  }

  /// Adds the rows of a tile's lowest `dimensions`.
  void add_tile(unsigned dimensions, std::uint64_t offset, bool is_inside) {
    if (dimensions == (map_.interleave != 0 ? 0 : 1)) return add(offset, is_inside);
    const unsigned along = dimensions - 1;
    const std::uint64_t stride = along == 0 ? map_.interleave : map_.strides[along];
    const Inside inside = shape_.inside[along];
    for (std::uint32_t i = 0; i < elements_along(map_, along); ++i) {
      add_tile(along, offset + (stride * i * map_.steps[along]),
               is_inside && i >= inside.begin && i < inside.end);
    }
  }

  /// Adds the row at these coordinates, of which the first is unused.
  void add_at(const Coordinates& at) {
    std::uint64_t offset = 0;
    bool is_inside = true;
    for (unsigned i = 1; i < map_.rank; ++i) {
      is_inside &= static_cast<std::uint64_t>(at[i]) < map_.sizes[i];
      offset += static_cast<std::uint64_t>(at[i]) * map_.strides[i];
    }
    add(offset, is_inside);
  }

  /// A filter's base walks between the corners, along W first and from image to image last. Each
  /// row is the pixel at the offsets from there. The wide modes walk along W only.
  void add_pixels() {
    const bool is_wide = shape_.mode != BoxMode::kIm2col;
    const unsigned walked = is_wide ? 1 : map_.rank - 2;
    const unsigned bits = bits_per_spatial_dimension(walked);
    const std::uint32_t offsets = is_wide ? shape_.offsets >> kHaloBits : shape_.offsets;
    const std::uint32_t halo = is_wide ? shape_.offsets % (1U << kHaloBits) : 0;
    Coordinates base{};
    std::ranges::copy(shape_.coordinates, base.begin());
    for (auto left = shape_.mode == BoxMode::kWide128 ? 128 : map_.pixels + halo; left > 0;
         --left) {
      Coordinates pixel = base;
      for (unsigned i = 0; i < walked; ++i) pixel[i + 1] += (offsets >> (bits * i)) % (1U << bits);
      add_at(pixel);
      advance(base, walked);
    }
  }

 private:
  void advance(Coordinates& base, unsigned walked) const {
    for (unsigned i = 0; i < walked; ++i) {
      const std::int64_t end =
          static_cast<std::int64_t>(map_.sizes[i + 1]) + corner_along(map_.upper_corner, i, walked);
      base[i + 1] += map_.steps[i + 1];
      if (base[i + 1] < end) return;
      base[i + 1] = corner_along(map_.lower_corner, i, walked);
    }
    base[map_.rank - 1] += map_.steps[map_.rank - 1];
  }

  const TensorMap& map_;
  const BoxShape& shape_;
  Box& box_;
  Box::Row first_;             // what a row has before its first element inside the tensor
  std::uint32_t counted_ = 0;  // for each row
};

}  // namespace

PlacedShape place_box(const TensorMap& map, const BoxRequest& request) {
  check_mode(map, request);
  check_alignment(map, request);
  if (request.stores) check_store(map, request);
  PlacedShape placed{{request.mode}, map.address};
  placed.origin += static_cast<std::uint64_t>(request.coordinates[0] * element_bits(map) / 8);
  placed.shape.inside[0] = inside_along(map, 0, request.coordinates[0]);
  if (request.stores) placed.shape.inside[0].end = stored_end(map, placed.shape.inside[0].end);
  if (request.mode != BoxMode::kTiled) {
    placed.shape.coordinates = request.coordinates;
    placed.shape.offsets = request.offsets;
    return placed;
  }
  for (unsigned i = 1; i < map.rank; ++i) {
    placed.origin += static_cast<std::uint64_t>(request.coordinates[i]) * map.strides[i];
    placed.shape.inside[i] = inside_along(map, i, request.coordinates[i]);
  }
  return placed;
}

Box::Box(const TensorMap& map, const BoxShape& shape) {
  RowWriter writer(map, shape, *this);
  if (shape.mode >= BoxMode::kIm2col) {
    writer.add_pixels();
  } else if (shape.mode == BoxMode::kFourRows) {
    for (const std::int32_t row : std::span(shape.coordinates).subspan(1)) writer.add_at({0, row});
  } else {
    writer.add_tile(map.rank, 0, true);
  }
  if (rows.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(rows, {}, &Row::offset);
  begin = lowest.offset;
  end = highest.offset + inside_bytes;
}

}  // namespace ppt::emulator
