#include "device/copy.hpp"

#include <algorithm>
#include <cstring>

#include "device/repeats/ledger.hpp"

namespace ppt::device {
namespace {

/// Where one end of a copy really lies.
enum class Side : std::uint8_t { kDevice, kPinned, kPageable };

/// Managed memory is where its first page is, unless the copy `pulls` it to the device.
Side side_of(const Rows& rows, Extent box, bool on_device, bool pulls, const Memory& memory) {
  require(box.width <= rows.pitch || box.height == 1, Problem::kInvalidPitch);
  const Memory::Allocation* const found = memory.check(rows.begin, rows.span(box), on_device);
  if (found == nullptr) return Side::kPageable;
  return is_on_host(found) || (!pulls && memory.has_moved_to_host(rows.begin)) ? Side::kPinned
                                                                               : Side::kDevice;
}

Route route_over_link(Side host) {
  return host == Side::kPinned ? Route::kPinned : Route::kPageable;
}

/// The four bytes that a fill repeats.
std::uint32_t pattern_of(const Copy& fill) {
  if (fill.value_bytes == 1) return (fill.value & 0xFFU) * 0x01010101U;
  return fill.value_bytes == 2 ? (fill.value & 0xFFFFU) * 0x00010001U : fill.value;
}

void fill_row(const Copy& copy, void* to, Memory& memory, bool discards) {
  const AddressRange written = range_of(to, {copy.box.width});
  if (discards && emulator::DeviceMemory::arenas().holds(written)) {
    memory.device().clear(written);
  } else if (copy.value_bytes == 1 || copy.value == 0) {
    std::memset(to, static_cast<int>(copy.value), written.size());
  } else if (copy.value_bytes == 2) {
    std::fill_n(static_cast<std::uint16_t*>(to), written.size() / 2,
                static_cast<std::uint16_t>(copy.value));
  } else {
    std::fill_n(static_cast<std::uint32_t*>(to), written.size() / 4, copy.value);
  }
}

template <class Visit>
void each_row(Extent box, const Visit& visit) {
  for (std::size_t z = 0; z < box.depth; ++z) {
    for (std::size_t y = 0; y < box.height; ++y) visit(y, z);
  }
}

/// Where the destination is known to hold the bytes already, its digests stay valid.
void write(const Copy& copy, Memory& memory, Digests& digests) {
  constexpr std::uint64_t kLargestRewritten = 64U << 20U;
  const AddressRange span = range_of(copy.to.begin, copy.to.span(copy.box));
  const bool is_in_use = digests.is_in_use(span);
  // Zeros take no memory of the host's, but pages that are written again and again should stay.
  const bool discards = copy.value == 0 && (!is_in_use || span.size() > kLargestRewritten);
  const auto write_rows = [&] {
    each_row(copy.box, [&](std::size_t y, std::size_t z) {
      if (!copy.from) return fill_row(copy, copy.to.row(y, z), memory, discards);
      std::memmove(copy.to.row(y, z), copy.from->row(y, z), copy.box.width);
    });
  };
  const bool is_one_row = copy.box.height == 1 && copy.box.depth == 1;
  if (is_one_row && !copy.from) return digests.fill(span, pattern_of(copy), write_rows);
  if (is_one_row && is_in_use && std::memcmp(copy.to.begin, copy.from->begin, span.size()) == 0)
    return;
  digests.note_write(span);
  write_rows();
}

}  // namespace

std::optional<Transfer> check(const Copy& copy, const Memory& memory) {
  using enum Transfer::Direction;
  const Bytes size = copy.size();
  require(copy.from || copy.box.width <= copy.to.pitch || copy.box.height == 1);
  const Side to = side_of(copy.to, copy.box, copy.to_device, copy.to_device, memory);
  if (!copy.from) {
    if (to != Side::kDevice) return std::nullopt;
    return Transfer{kFill, Route::kFill, size};
  }
  const Side from = side_of(*copy.from, copy.box, copy.from_device, false, memory);
  if (to == Side::kDevice && from == Side::kDevice)
    return Transfer{kOnDevice, Route::kOnDevice, size};
  if (to == Side::kDevice) return Transfer{kToDevice, route_over_link(from), size};
  if (from == Side::kDevice) return Transfer{kToHost, route_over_link(to), size};
  return std::nullopt;
}

std::vector<HostCopy> perform(const Copy& copy, Memory& memory, Ledger& ledger) {
  if (copy.empty()) return {};
  ledger.digests().begin_operation();
  write(copy, memory, ledger.digests());
  std::vector<HostCopy> written;
  each_row(copy.box, [&](std::size_t y, std::size_t z) {
    const Bytes width{copy.box.width};
    const AddressRange row = range_of(copy.to.row(y, z), width);
    copy.from ? ledger.note_copy(row, raw(address_of(copy.from->row(y, z))))
              : ledger.note_overwrite(row, std::nullopt);
    if (y > 0 && copy.to.pitch == width.value) {
      written.back().size += width;
    } else {
      written.push_back({Address{row.begin}, width});
    }
  });
  return written;
}

}  // namespace ppt::device
