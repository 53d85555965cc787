#include "emulator/products/factor.hpp"

#include "emulator/products/vectors.hpp"

namespace ppt::emulator {
namespace {

using vectors::Floats;
using vectors::Shorts;
using vectors::Words;
using Bytes8 [[gnu::vector_size(8), gnu::aligned(1), gnu::may_alias]] = std::uint8_t;
using Integers [[gnu::vector_size(32)]] = std::int32_t;
using Square = Floats[Factor::kPanel];

constexpr Words kCounting{0, 1, 2, 3, 4, 5, 6, 7};

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// Each reader widens eight elements that begin at `from`. Only TF32's reach into the `next` chunk.

struct Tf32Reader {
  static constexpr unsigned kBits = 32;
  template <class Host>
  void widen(const std::byte* from, const std::byte* next, Floats& to) const {
    using Four [[gnu::vector_size(16)]] = std::uint32_t;
    const Words words =
        __builtin_shufflevector(read<Four>(from), read<Four>(next), 0, 1, 2, 3, 4, 5, 6, 7);
    to = reinterpret_cast<Floats>(words & 0xFFFFE000U);
  }
};

struct HalfReader {
  static constexpr unsigned kBits = 16;
  template <class Host>
  void widen(const std::byte* from, const std::byte* /*next*/, Floats& to) const {
    Host::widen_halves(*reinterpret_cast<const Shorts*>(from), to);
  }
};

struct BFloatReader {
  static constexpr unsigned kBits = 16;
  template <class Host>
  void widen(const std::byte* from, const std::byte* /*next*/, Floats& to) const {
    Words words;
    for (unsigned i = 0; i < 8; ++i) words[i] = read<std::uint16_t>(from + (2 * std::size_t{i}));
    to = reinterpret_cast<Floats>(words << 16U);
  }
};

struct IntegerReader {
  static constexpr unsigned kBits = 8;
  std::int32_t sign = 0;

  template <class Host>
  void widen(const std::byte* from, const std::byte* /*next*/, Floats& to) const {
    Integers values;
    for (unsigned i = 0; i < 8; ++i) values[i] = std::to_integer<std::int32_t>(from[i]);
    to = __builtin_convertvector((values ^ sign) - sign, Floats);
  }
};

struct BitReader {
  static constexpr unsigned kBits = 1;
  template <class Host>
  void widen(const std::byte* from, const std::byte* /*next*/, Floats& to) const {
    const Words bits = ((Words{} + std::to_integer<std::uint32_t>(*from)) >> kCounting) & 1U;
    to = __builtin_convertvector(reinterpret_cast<Integers>(bits), Floats);
  }
};

/// A float of at most eight bits is a half with the same exponent and mantissa, times a power of
/// two. That holds for its denormals too.
template <unsigned Bits>
struct SmallFloatReader {
  static constexpr unsigned kBits = Bits;
  unsigned exponent_bits = 0;
  unsigned mantissa_bits = 0;

  template <class Host>
  void widen(const std::byte* from, const std::byte* /*next*/, Floats& to) const {
    Shorts codes;
    if constexpr (Bits == 8) {
      codes = __builtin_convertvector(*reinterpret_cast<const Bytes8*>(from), Shorts);
    } else {
      // Each half of the elements lies within a word.
      const auto low = read<std::uint32_t>(from);
      const auto high = read<std::uint32_t>(from + Bits - 4) >> (32 - (4 * Bits));
      const Words words{low, low, low, low, high, high, high, high};
      codes = __builtin_convertvector((words >> ((kCounting & 3U) * Bits)) & 0xFFU, Shorts);
    }
    const unsigned width = exponent_bits + mantissa_bits;
    const auto magnitude_mask = static_cast<std::uint16_t>((1U << width) - 1);
    const Shorts magnitude = codes & magnitude_mask;
    Shorts halves = (magnitude << (10 - mantissa_bits)) | (codes >> width << 15U);
    // Of the formats without an infinity, only E4M3 has a NaN. This code is one in E5M2 too.
    halves |= reinterpret_cast<Shorts>(magnitude == 0x7F);
    Host::widen_halves(halves, to);
    to *= static_cast<float>(1U << (16 - (1U << (exponent_bits - 1))));
  }
};

void transpose(Square& rows) {
  Square pairs;
  for (unsigned i = 0; i < 8; i += 2) {
    pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  Square fours;
  for (unsigned i = 0; i < 8; i += 2) {
    const unsigned from = (i & 4U) + (i / 2 % 2);
    fours[i] = __builtin_shufflevector(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    fours[i + 1] =
        __builtin_shufflevector(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (unsigned i = 0; i < 4; ++i) {
    rows[i] = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

/// Reads a matrix in squares of eight lines by eight elements.
template <class Host, class Reader>
class SquareReader {
 public:
  SquareReader(const std::byte* memory, const ChunkLayout& layout, Reader reader,
               unsigned per_chunk, bool evens_first)
      : memory_(memory),
        layout_(layout),
        reader_(reader),
        log_per_chunk_(static_cast<unsigned>(std::countr_zero(per_chunk))) {
    for (unsigned i = 0; i < 8; ++i) {
      const unsigned line = evens_first ? (2 * (i % 4)) + (i / 4) : i;
      line_offsets_[i] = layout.unswizzled(line, 0) - layout.start;
    }
  }

  void read(unsigned line, unsigned element, Square& to) const {
    const unsigned chunk = element >> log_per_chunk_;
    const std::byte* const from =
        memory_ + ((element - (chunk << log_per_chunk_)) / 8 * Reader::kBits);
    Words own;
    Words next{};
    find(line, chunk, own);
    if (Reader::kBits == 32) find(line, chunk + 1, next);
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i)
      reader_.template widen<Host>(from + own[i], from + next[i], to[i]);
  }

 private:
  /// `ChunkLayout::address`, for eight lines at once.
  void find(unsigned line, unsigned chunk, Words& addresses) const {
    const Words plain =
        (line_offsets_ + layout_.unswizzled(line, chunk)) & ChunkLayout::kAddressMask;
    addresses = plain ^ (((plain - layout_.pattern_start) >> layout_.swizzle_shift) &
                         layout_.swizzled_bits);
  }

  const std::byte* memory_;
  ChunkLayout layout_;
  Reader reader_;
  unsigned log_per_chunk_;
  Words line_offsets_{};
};

template <class Host, class Reader>
void fill_panels(const SquareReader<Host, Reader> squares, bool transposed, Factor::Part part,
                 Floats* to) {
  for (unsigned row = part.first; row < part.first + part.count; row += Factor::kPanel) {
    for (unsigned k = 0; k < part.depth; k += Factor::kPanel) {
      Square square;
      squares.read(transposed ? k : row, transposed ? row : k, square);
      if (!transposed) {
        transpose(square);
      } else if (part.evens_first) {
        for (Floats& one : square) one = __builtin_shufflevector(one, one, 0, 2, 4, 6, 1, 3, 5, 7);
      }
      for (const Floats& one : square) *to++ = one;
    }
  }
}

template <class Use>
void with_reader(Storage storage, const Use& use) {
  const bool in_bytes = storage.packing == Storage::Packing::kBytes;
  switch (storage.element) {
    case Element::kTf32: return use(Tf32Reader{});
    case Element::kF16: return use(HalfReader{});
    case Element::kBf16: return use(BFloatReader{});
    case Element::kU8: return use(IntegerReader{0});
    case Element::kS8: return use(IntegerReader{0x80});
    case Element::kE4m3: return use(SmallFloatReader<8>{4, 3});
    case Element::kE5m2: return use(SmallFloatReader<8>{5, 2});
    case Element::kE3m2:
      return in_bytes ? use(SmallFloatReader<8>{3, 2}) : use(SmallFloatReader<6>{3, 2});
    case Element::kE2m3:
      return in_bytes ? use(SmallFloatReader<8>{2, 3}) : use(SmallFloatReader<6>{2, 3});
    // In its byte, it looks like an E2M3 whose last two bits are zero.
    case Element::kE2m1:
      return in_bytes ? use(SmallFloatReader<8>{2, 3}) : use(SmallFloatReader<4>{2, 1});
    default: return use(BitReader{});
  }
}

}  // namespace

SharedMatrix Factor::Part::within(std::uint64_t descriptor, SharedMatrix::Format format,
                                  bool transposed, Storage storage) const {
  const unsigned along = transposed ? first + count : depth;
  return {descriptor, format, transposed, transposed ? depth : first + count,
          static_cast<unsigned>(divide_up(along, storage.per_chunk()))};
}

void Factor::resize(unsigned rows, unsigned depth) {
  panels_ = rows / kPanel;
  depth_ = depth;
  values_.resize(std::max(values_.size(), std::size_t{panels_} * depth));
}

void Factor::append(const std::byte* memory, const ChunkLayout& layout, Storage storage,
                    Part part) {
  const std::size_t before = std::size_t{panels_} * part.depth;
  resize((panels_ * kPanel) + part.count, part.depth);
  const auto added = std::span(values_).subspan(before, std::size_t{part.count} / kPanel * depth_);
  with_reader(storage, [&]<class Reader>(Reader reader) {
    vectors::on_best_host([&]<class Host>(Host /*host*/) {
      fill_panels(SquareReader<Host, Reader>(memory, layout, reader, storage.per_chunk(),
                                             part.evens_first && !layout.transposed),
                  layout.transposed, part, reinterpret_cast<Floats*>(added.data()));
    });
  });
  if (!storage.negated) return;
  for (Eight& values : added) {
    for (float& value : values) value = -value;
  }
}

void Factor::copy(const Factor& other, unsigned first, unsigned count) {
  resize(count, other.depth_);
  std::copy_n(other.panel(first / kPanel), std::size_t{panels_} * depth_, values_.begin());
}

void Factor::expand(const Factor& sparse, std::span<const std::uint64_t> metadata,
                    Storage storage) {
  resize(sparse.panels_ * kPanel, 2 * sparse.depth_);
  std::fill_n(values_.begin(), std::size_t{panels_} * depth_, Eight{});
  // These count in halves of an element.
  unsigned unit = storage.per_chunk() == 32 ? 4 : 2;
  if (storage.element == Element::kTf32) unit = 1;
  for (unsigned row = 0; row < panels_ * kPanel; ++row) {
    for (unsigned k = 0; k < sparse.depth_; ++k) {
      const unsigned stored = 2 * k / unit;
      const auto index = static_cast<unsigned>(metadata[row] >> (2 * stored)) & 3U;
      const unsigned place = (stored / 2 * 4) + index;
      at(row, ((place * unit) + (2 * k % unit)) / 2) += sparse.panel(row / kPanel)[k][row % kPanel];
    }
  }
}

void Factor::spread(const Factor& rows) {
  resize(4 * rows.panels_ * kPanel, rows.depth_);
  auto* const first = reinterpret_cast<Floats*>(values_.data());
  vectors::on_best_host([&, depth = std::size_t{depth_}](auto /*host*/) {
    for (unsigned panel = 0; panel < rows.panels_; ++panel) {
      const auto* const from = reinterpret_cast<const Floats*>(rows.panel(panel));
      Floats* const to = first + (4 * depth * panel);
      for (std::size_t k = 0; k < depth; ++k) {
        const Floats one = from[k];
        to[k] = __builtin_shufflevector(one, one, 0, 0, 0, 0, 1, 1, 1, 1);
        to[depth + k] = __builtin_shufflevector(one, one, 2, 2, 2, 2, 3, 3, 3, 3);
        to[(2 * depth) + k] = __builtin_shufflevector(one, one, 4, 4, 4, 4, 5, 5, 5, 5);
        to[(3 * depth) + k] = __builtin_shufflevector(one, one, 6, 6, 6, 6, 7, 7, 7, 7);
      }
    }
  });
}

void Factor::scale(unsigned panel, unsigned first, unsigned depth, const Eight& by) {
  for (Eight& values : std::span(values_).subspan((std::size_t{panel} * depth_) + first, depth)) {
    for (unsigned i = 0; i < kPanel; ++i) values[i] *= by[i];
  }
}

}  // namespace ppt::emulator
