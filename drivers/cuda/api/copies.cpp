// Copies and fills. Each is a box of rows, of which the usual one has a single row. Those that only
// the driver has are in driver_copies.cpp, and those that only arrays have in array_copies.cpp.

#include "drivers/cuda/api/copies.hpp"

#include <algorithm>
#include <functional>
#include <span>

namespace ppt::cuda {

using device::address_of;
using device::ArrayHandle;
using device::Copy;
using device::Extent;
using device::PitchedPointer;
using device::pointer_to;
using device::Position;
using device::Rows;
using device::saturated;
using std::size_t;

namespace {

/// `cudaMemcpy3DPeerParms`.
struct PeerBoxCopy {
  BoxEnd from;
  int from_device;
  BoxEnd to;
  int to_device;
  Extent extent;
};

/// `cudaMemcpyAttributes` and `CUmemcpyAttributes`. The rest of it is hints.
struct BatchAttributes {
  unsigned source_order;
  int hints[5];
};

Copy fill(Rows to, int value, Extent box) {
  return {to, std::nullopt, box, true, false, static_cast<std::uint8_t>(value)};
}

Rows rows_of(PitchedPointer pointer, Position corner, Extent box) {
  const auto [x, y, z] = corner;
  const bool is_one_row = box.height <= 1 && box.depth <= 1;
  require(box.width <= pointer.pitch || is_one_row, Status::kInvalidPitchValue);
  require(saturated(1, x, box.width) <= pointer.pitch || is_one_row);
  require(box.depth <= 1 || saturated(1, y, box.height) <= pointer.height);
  const size_t slice_pitch = saturated(pointer.pitch, pointer.height);
  const size_t offset = saturated(z, slice_pitch, saturated(y, pointer.pitch, x));
  return {pointer_to(Address{saturated(1, raw(address_of(pointer.begin)), offset)}), pointer.pitch,
          slice_pitch};
}

Rows rows_of(Context& context, const DriverBoxEnd& end, Extent box) {
  require(end.type >= MemoryType::kHost && end.type <= MemoryType::kUnified && end.level == 0);
  if (end.type == MemoryType::kArray) return context.arrays.at(end.array).rows(end.position, box);
  void* const begin = end.type == MemoryType::kHost ? end.host : end.address;
  return rows_of({begin, end.pitch, 0, end.height}, end.position, box);
}

/// The bytes of an array's texel, and 0 for an end that is no array.
size_t texel_bytes(Context& context, const BoxEnd& end) {
  if (end.array == ArrayHandle::kNone) return 0;
  require(end.pointer.begin == nullptr);
  return context.arrays.at(end.array).shape.format.bytes();
}

/// The runtime holds even a single row or slice against the pitch and the height that are given.
void require_inside(PitchedPointer pointer, Position corner, Extent box) {
  if (box.width == 0 || box.height == 0 || box.depth == 0) return;
  require(box.width <= pointer.pitch || (box.height == 1 && box.depth == 1),
          Status::kInvalidPitchValue);
  require(box.height <= pointer.height || box.depth == 1, Status::kInvalidPitchValue);
  require(pointer.pitch == 0 || saturated(1, corner.x, box.width) <= pointer.pitch);
  require(pointer.height == 0 || saturated(1, corner.y, box.height) <= pointer.height);
}

Rows rows_of(Context& context, const BoxEnd& end, Extent box) {
  if (end.array == ArrayHandle::kNone) {
    require_inside(end.pointer, end.position, box);
    return rows_of(end.pointer, end.position, box);
  }
  Position corner = end.position;
  corner.x = saturated(corner.x, texel_bytes(context, end));
  return context.arrays.at(end.array).rows(corner, box);
}

Copy peer_copy(Context& context, const PeerBoxCopy& copy) {
  require_device(copy.from_device);
  require_device(copy.to_device);
  return box_copy(context, BoxCopy{copy.from, copy.to, copy.extent, CopyKind::kOnDevice});
}

Copy peer_line(void* to, int to_device, const void* from, int from_device, size_t size) {
  require_device(to_device);
  require_device(from_device);
  return line(to, from, size, CopyKind::kOnDevice);
}

/// A single row needs no pitch, but one that is given must hold it.
Copy plane(Rows to, Rows from, size_t width, size_t height, CopyKind kind) {
  for (const size_t pitch : {to.pitch, from.pitch})
    require(height != 1 || pitch == 0 || width <= pitch);
  return copy_of(to, from, {width, height, 1}, kind);
}

/// A copy to or from a symbol must have the kind `across`, or stay on the device.
void* part_of_symbol(Context& context, const void* symbol, size_t offset, size_t size,
                     CopyKind kind, CopyKind across) {
  const auto variable = registry().variable(symbol, context);
  require(kind == across || kind == CopyKind::kOnDevice || kind == CopyKind::kDefault,
          Status::kInvalidMemcpyDirection);
  if (saturated(1, offset, size) > variable.size.value) {
    throw Refusal(Status::kInvalidValue, std::to_string(size) + " B from offset " +
                                             std::to_string(offset) + " overrun a variable of " +
                                             std::to_string(variable.size.value) + " B");
  }
  return pointer_to(Address{raw(variable.address) + offset});
}

// A fill does not wait for the device, and so reports no fault.
constexpr StreamHandle kNotWaiting = StreamHandle::kDefault;

auto box_fill(PitchedPointer to, int value, Extent box) {
  return [=](Context&) {
    require(box.width <= to.pitch || (box.height <= 1 && box.depth <= 1));
    return fill(rows_of(to, {}, box), value, box);
  };
}

/// `firsts` has the first of `copies` copies to which each set of attributes applies.
void check_batch(std::span<const BatchAttributes> attributes, std::span<const size_t> firsts,
                 size_t copies) {
  constexpr unsigned kSourceOrders = 3;
  require(!firsts.empty() && firsts.front() == 0 && firsts.back() < copies &&
          std::ranges::adjacent_find(firsts, std::greater_equal{}) == firsts.end());
  for (const BatchAttributes& one : attributes)
    require(one.source_order >= 1 && one.source_order <= kSourceOrders);
}

}  // namespace

Copy copy_of(Rows to, Rows from, Extent box, CopyKind kind) {
  require(kind <= CopyKind::kDefault, Status::kInvalidMemcpyDirection);
  const auto is = [&](CopyKind one) { return kind == one || kind == CopyKind::kOnDevice; };
  return {to, from, box, is(CopyKind::kToDevice), is(CopyKind::kToHost)};
}

Copy line(void* to, const void* from, size_t size, CopyKind kind) {
  return copy_of({to, size}, {from, size}, {size, 1, 1}, kind);
}

Copy box_copy(Context& context, const BoxCopy& copy) {
  const size_t to_texel = texel_bytes(context, copy.to);
  const size_t from_texel = texel_bytes(context, copy.from);
  require(to_texel == from_texel || to_texel == 0 || from_texel == 0);
  Extent box = copy.extent;
  box.width = saturated(box.width, std::max({to_texel, from_texel, size_t{1}}));
  return copy_of(rows_of(context, copy.to, box), rows_of(context, copy.from, box), box, copy.kind);
}

Copy box_copy(Context& context, const DriverBoxCopy& copy) {
  return {rows_of(context, copy.to, copy.extent), rows_of(context, copy.from, copy.extent),
          copy.extent, copy.to.type == MemoryType::kDevice, copy.from.type == MemoryType::kDevice};
}

Copy copy_to_symbol(Context& context, const void* symbol, const void* from, size_t size,
                    size_t offset, CopyKind kind) {
  return line(part_of_symbol(context, symbol, offset, size, kind, CopyKind::kToDevice), from, size,
              kind);
}

Copy copy_from_symbol(Context& context, void* to, const void* symbol, size_t size, size_t offset,
                      CopyKind kind) {
  return line(to, part_of_symbol(context, symbol, offset, size, kind, CopyKind::kToHost), size,
              kind);
}

Copy element_fill(void* to, size_t pitch, std::uint32_t value, unsigned element_bytes, size_t width,
                  size_t height) {
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  require(raw(address_of(to)) % element_bytes == 0 && (height <= 1 || pitch % element_bytes == 0));
  const Extent box{saturated(width, element_bytes), height, 1};
  const std::uint32_t bits = value & (UINT32_MAX >> (32 - (8 * element_bytes)));
  return {{to, pitch}, std::nullopt, box, true, false, bits, element_bytes};
}

PPT_API Status cudaMemcpy(void* to, const void* from, size_t size, CopyKind kind) {
  return submit_copy(kWaiting, [&](Context&) { return line(to, from, size, kind); });
}
PPT_API Status cudaMemcpyAsync(void* to, const void* from, size_t size, CopyKind kind,
                               StreamHandle stream) {
  return submit_copy(stream, [&](Context&) { return line(to, from, size, kind); });
}
PPT_PER_THREAD(cudaMemcpy, _ptds, 4)
PPT_PER_THREAD(cudaMemcpyAsync, _ptsz, 5)

PPT_API Status cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, CopyKind kind) {
  return submit_copy(kWaiting, [&](Context&) {
    return plane({to, to_pitch}, {from, from_pitch}, width, height, kind);
  });
}
PPT_API Status cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                 size_t width, size_t height, CopyKind kind, StreamHandle stream) {
  return submit_copy(stream, [&](Context&) {
    return plane({to, to_pitch}, {from, from_pitch}, width, height, kind);
  });
}
PPT_PER_THREAD(cudaMemcpy2D, _ptds, 7)
PPT_PER_THREAD(cudaMemcpy2DAsync, _ptsz, 8)

PPT_API Status cudaMemcpy3D(const BoxCopy* copy) {
  return submit_copy(kWaiting, [&](Context& context) { return box_copy(context, pointee(copy)); });
}
PPT_API Status cudaMemcpy3DAsync(const BoxCopy* copy, StreamHandle stream) {
  return submit_copy(stream, [&](Context& context) { return box_copy(context, pointee(copy)); });
}
PPT_PER_THREAD(cudaMemcpy3D, _ptds, 1)
PPT_PER_THREAD(cudaMemcpy3DAsync, _ptsz, 2)

PPT_API Status cudaMemcpy3DPeer(const PeerBoxCopy* copy) {
  return submit_copy(kWaiting, [&](Context& context) { return peer_copy(context, pointee(copy)); });
}
PPT_API Status cudaMemcpy3DPeerAsync(const PeerBoxCopy* copy, StreamHandle stream) {
  return submit_copy(stream, [&](Context& context) { return peer_copy(context, pointee(copy)); });
}
PPT_PER_THREAD(cudaMemcpy3DPeer, _ptds, 1)
PPT_PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz, 2)

PPT_API Status cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                              size_t size) {
  return submit_copy(kWaiting,
                     [&](Context&) { return peer_line(to, to_device, from, from_device, size); });
}
PPT_API Status cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                   size_t size, StreamHandle stream) {
  return submit_copy(stream,
                     [&](Context&) { return peer_line(to, to_device, from, from_device, size); });
}

PPT_API Status cudaMemcpyBatchAsync_v2(void* const* to, const void* const* from,
                                       const size_t* sizes, size_t count,
                                       const BatchAttributes* attributes, const size_t* firsts,
                                       size_t attribute_count, StreamHandle stream) {
  return call([&](Context& context) {
    require(to != nullptr && from != nullptr && sizes != nullptr);
    if (context.streams.at(stream).number == 0)
      throw Refusal(Status::kInvalidValue, "a batch of copies cannot use the legacy stream");
    check_batch({&pointee(attributes), attribute_count}, {&pointee(firsts), attribute_count},
                count);
    for (size_t i = 0; i < count; ++i)
      make_copy(context, stream, line(to[i], from[i], sizes[i], CopyKind::kDefault));
  });
}
PPT_PER_THREAD(cudaMemcpyBatchAsync_v2, _ptsz, 8)
PPT_DRIVER_FORM(cuMemcpyBatchAsync_v2, cudaMemcpyBatchAsync_v2, 8)
PPT_PER_THREAD(cuMemcpyBatchAsync_v2, _ptsz, 8)

/// CUDA 12's form, which can say which copy failed. `SIZE_MAX` there names none.
PPT_API Status cuMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* sizes,
                                  size_t count, const BatchAttributes* attributes,
                                  const size_t* firsts, size_t attribute_count, size_t* failed,
                                  StreamHandle stream) {
  if (failed != nullptr) *failed = SIZE_MAX;
  return cuMemcpyBatchAsync_v2(to, from, sizes, count, attributes, firsts, attribute_count, stream);
}
PPT_PER_THREAD(cuMemcpyBatchAsync, _ptsz, 9)

PPT_API Status cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                                  CopyKind kind) {
  return submit_copy(kWaiting, [&](Context& context) {
    return copy_to_symbol(context, symbol, from, size, offset, kind);
  });
}
PPT_API Status cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                       size_t offset, CopyKind kind, StreamHandle stream) {
  return submit_copy(stream, [&](Context& context) {
    return copy_to_symbol(context, symbol, from, size, offset, kind);
  });
}
PPT_PER_THREAD(cudaMemcpyToSymbol, _ptds, 5)
PPT_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, 6)

PPT_API Status cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                    CopyKind kind) {
  return submit_copy(kWaiting, [&](Context& context) {
    return copy_from_symbol(context, to, symbol, size, offset, kind);
  });
}
PPT_API Status cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                         CopyKind kind, StreamHandle stream) {
  return submit_copy(stream, [&](Context& context) {
    return copy_from_symbol(context, to, symbol, size, offset, kind);
  });
}
PPT_PER_THREAD(cudaMemcpyFromSymbol, _ptds, 5)
PPT_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, 6)

PPT_API Status cudaMemset(void* to, int value, size_t size) {
  return submit_copy(kNotWaiting, [&](Context&) { return fill({to, size}, value, {size, 1, 1}); });
}
PPT_API Status cudaMemsetAsync(void* to, int value, size_t size, StreamHandle stream) {
  return submit_copy(stream, [&](Context&) { return fill({to, size}, value, {size, 1, 1}); });
}
PPT_PER_THREAD(cudaMemset, _ptds, 3)
PPT_PER_THREAD(cudaMemsetAsync, _ptsz, 4)

PPT_API Status cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return submit_copy(kNotWaiting,
                     [&](Context&) { return fill({to, pitch}, value, {width, height, 1}); });
}
PPT_API Status cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                 StreamHandle stream) {
  return submit_copy(stream,
                     [&](Context&) { return fill({to, pitch}, value, {width, height, 1}); });
}
PPT_PER_THREAD(cudaMemset2D, _ptds, 5)
PPT_PER_THREAD(cudaMemset2DAsync, _ptsz, 6)

PPT_API Status cudaMemset3D(PitchedPointer to, int value, Extent box) {
  return submit_copy(kNotWaiting, box_fill(to, value, box));
}
PPT_API Status cudaMemset3DAsync(PitchedPointer to, int value, Extent box, StreamHandle stream) {
  return submit_copy(stream, box_fill(to, value, box));
}
PPT_PER_THREAD(cudaMemset3D, _ptds, 3)
PPT_PER_THREAD(cudaMemset3DAsync, _ptsz, 4)

}  // namespace ppt::cuda
