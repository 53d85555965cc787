// Bulk and tensor copies, each held against what the PTX manual says that it moves.
#include <cuda.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <cuda/barrier>
#include <vector>

#include "cases.cuh"

using Bytes = std::vector<uint8_t>;
constexpr unsigned kTileBytes = 8192;

#define TO_BARRIER ".mbarrier::complete_tx::bytes"
#define LOAD ".shared::cta.global" TO_BARRIER
#define STORE ".global.shared::cta.bulk_group"

__device__ unsigned shared(const void* at) { return __cvta_generic_to_shared(at); }

struct Stage {
  alignas(1024) uint8_t tile[kTileBytes];
  uint64_t barrier;

  __device__ void open(uint8_t fill = 0xEE) {
    for (unsigned i = threadIdx.x; i < kTileBytes; i += blockDim.x) tile[i] = fill;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared(&barrier)));
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
  }
  __device__ void expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&barrier)),
                 "r"(bytes));
  }
  __device__ void wait(unsigned parity = 0) {
    asm volatile(
        "{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}" ::
            "r"(shared(&barrier)),
        "r"(parity)
        : "memory");
  }
  __device__ void show(uint8_t* out) {
    for (unsigned i = threadIdx.x; i < kTileBytes; i += blockDim.x) out[i] = tile[i];
  }
  __device__ void take(const uint8_t* in) {
    for (unsigned i = threadIdx.x; i < kTileBytes; i += blockDim.x) tile[i] = in[i];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
  }
};

__device__ void finish_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

__device__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

enum Form { k1d, k2d, k3d, k5d, kIm2col, kFourRows, kWide, kSum };
struct Copy {
  Form form;
  int at[5];
  unsigned bytes = 0;  // that the barrier expects
  uint16_t offsets[2] = {};
  unsigned start = 0;  // within the tile
};

#define OPERANDS                                                                            \
  ::"r"(shared(stage.tile + c.start)), "l"(map), "r"(shared(&stage.barrier)), "r"(c.at[0]), \
      "r"(c.at[1]), "r"(c.at[2]), "r"(c.at[3]), "r"(c.at[4]), "h"(c.offsets[0]),            \
      "h"(c.offsets[1]) : "memory"
#define TENSOR "cp.async.bulk.tensor"

__device__ void load_box(const CUtensorMap* map, Copy c, uint8_t* out) {
  __shared__ Stage stage;
  stage.open();
  if (threadIdx.x == 0) {
    stage.expect(c.bytes);
    if (c.form == k1d) asm volatile(TENSOR ".1d" LOAD " [%0], [%1, {%3}], [%2];" OPERANDS);
    if (c.form == k2d) asm volatile(TENSOR ".2d" LOAD " [%0], [%1, {%3, %4}], [%2];" OPERANDS);
    if (c.form == k3d) asm volatile(TENSOR ".3d" LOAD " [%0], [%1, {%3, %4, %5}], [%2];" OPERANDS);
    if (c.form == k5d)
      asm volatile(TENSOR ".5d" LOAD " [%0], [%1, {%3, %4, %5, %6, %7}], [%2];" OPERANDS);
    if (c.form == kIm2col)
      asm volatile(TENSOR ".4d.im2col" LOAD " [%0], [%1, {%3,%4,%5,%6}], [%2], {%8,%9};" OPERANDS);
#if __CUDA_ARCH__ >= 1000
    if (c.form == kFourRows)
      asm volatile(TENSOR ".2d.tile::gather4" LOAD " [%0], [%1, {%3,%4,%5,%6,%7}], [%2];" OPERANDS);
    if (c.form == kWide)
      asm volatile(TENSOR ".3d.im2col::w" LOAD " [%0], [%1, {%3,%4,%5}], [%2], {%8,%9};" OPERANDS);
#endif
  }
  stage.wait();
  stage.show(out);
}

__global__ void load(const __grid_constant__ CUtensorMap map, Copy c, uint8_t* out) {
  load_box(&map, c, out);
}

__constant__ CUtensorMap constant_map;
__global__ void load_by_pointer(const CUtensorMap* map, Copy c, uint8_t* out) {
  load_box(map != nullptr ? map : &constant_map, c, out);
}

__global__ void store(const __grid_constant__ CUtensorMap given, Copy c, const uint8_t* in) {
  __shared__ Stage stage;
  const CUtensorMap* const map = &given;
  stage.take(in);
  if (threadIdx.x != 0) return;
  if (c.form == k2d) asm volatile(TENSOR ".2d" STORE " [%1, {%3, %4}], [%0];" OPERANDS);
  if (c.form == kIm2col)
    asm volatile(TENSOR ".4d.im2col_no_offs" STORE " [%1, {%3, %4, %5, %6}], [%0];" OPERANDS);
  if (c.form == kSum)
    asm volatile("cp.reduce.async.bulk.tensor.2d.add" STORE " [%1, {%3, %4}], [%0];" OPERANDS);
#if __CUDA_ARCH__ == 1000
  if (c.form == kFourRows)
    asm volatile(TENSOR ".2d.tile::scatter4" STORE " [%1, {%3,%4,%5,%6,%7}], [%0];" OPERANDS);
#endif
  finish_stores();
}

Bytes numbered(size_t size, unsigned seed = 1) {
  Bytes bytes(size);
  for (uint8_t& byte : bytes) byte = (seed = seed * 1664525 + 1013904223) >> 24;
  return bytes;
}

template <class Value>
Value* upload(const std::vector<Value>& values) {
  Value* const copy = on_device<Value>(values.size());
  OK(cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  return copy;
}

template <class Function>
Function* from_driver(const char* name) {
  void* function = nullptr;
  OK(cudaGetDriverEntryPointByVersion(name, &function, 12080, cudaEnableDefault, nullptr));
  return reinterpret_cast<Function*>(function);
}
#define DRIVER(name) from_driver<decltype(name)>(#name)

struct Tensor {
  CUtensorMapDataType type;
  std::vector<cuuint64_t> sizes;
  std::vector<cuuint64_t> strides;
  std::vector<cuuint32_t> box;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  std::vector<cuuint32_t> steps = {1, 1, 1, 1, 1};
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  Bytes data = numbered(1 << 16);
  uint8_t* address = upload(data);

  CUresult encode(CUtensorMap* map) const {
    // The driver wants an array of strides even for one dimension, which has none.
    const cuuint64_t* const some_strides = strides.empty() ? sizes.data() : strides.data();
    return DRIVER(cuTensorMapEncodeTiled)(map, type, sizes.size(), address, sizes.data(),
                                          some_strides, box.data(), steps.data(), interleave,
                                          swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, fill);
  }
  CUtensorMap tiled() const {
    alignas(64) CUtensorMap map;
    DONE(encode(&map));
    return map;
  }
  CUtensorMap im2col(std::vector<int> lower, std::vector<int> upper) const {
    alignas(64) CUtensorMap map;
    DONE(DRIVER(cuTensorMapEncodeIm2col)(&map, type, sizes.size(), address, sizes.data(),
                                         strides.data(), lower.data(), upper.data(), box[0], box[1],
                                         steps.data(), interleave, swizzle, {}, fill));
    return map;
  }
  /// Of a tensor of bytes; -1 outside it.
  long offset_of(std::vector<long> at) const {
    long offset = 0;
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (at[i] < 0 || at[i] >= long(sizes[i])) return -1;
      offset += at[i] * (i == 0 ? 1 : strides[i - 1]);
    }
    return offset;
  }
  uint8_t at(std::vector<long> place) const {
    return offset_of(place) < 0 ? 0 : data[offset_of(place)];
  }
};
constexpr auto kBytes = CU_TENSOR_MAP_DATA_TYPE_UINT8;

Bytes loaded(const CUtensorMap& map, Copy copy) {
  uint8_t* const out = on_device<uint8_t>(kTileBytes);
  load<<<1, 64>>>(map, copy, out);
  return download(out, kTileBytes);
}

Bytes stored(const Tensor& tensor, const CUtensorMap& map, Copy copy, const Bytes& tile) {
  store<<<1, 64>>>(map, copy, upload(tile));
  return download(tensor.address, tensor.data.size());
}

/// A tile that has `byte(column, row)` in its first rows.
template <class Byte>
Bytes tile_of(int width, int rows, Byte byte) {
  Bytes tile(kTileBytes, 0xEE);
  for (int i = 0; i < width * rows; ++i) tile[i] = byte(i % width, i / width);
  return tile;
}

/// The manual's tables: line `n` has its atoms exchanged by the lowest bits of `n`.
int swizzled(int at, int span, int atom = 16) {
  return at / 128 * 128 + ((at % 128 / atom) ^ (at / 128 % (span / atom))) * atom + at % atom;
}

std::string hex(const CUtensorMap& map) {
  std::string text;
  for (int i = 0; i < 80; ++i) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", reinterpret_cast<const uint8_t*>(&map)[i]);
    text += digits;
  }
  return text;
}

// The bytes are those of driver 580: on an H100, and as the ptxv project recorded them on a GB300.
CASE(a_map_has_the_bytes_that_the_driver_gives_it) {
  Tensor matrix{
      CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, {128, 512}, {256}, {64, 128}, CU_TENSOR_MAP_SWIZZLE_128B};
  alignas(64) CUtensorMap map = matrix.tiled();
  DONE(DRIVER(cuTensorMapReplaceAddress)(&map, reinterpret_cast<void*>(0x7f0000001000)));
  int major = 0;
  OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  CHECK(hex(map) ==
        std::string("00100000007f00001065") + (major == 9 ? "04" : "24") +
            "0010000000000000000000000000000000000000007f000000ff010000"
            "0000000000000000000000000000003f7f0000000000000000400000000000000004000000000000");
  Tensor images{CU_TENSOR_MAP_DATA_TYPE_UINT32, {8, 6, 5, 4, 2}, {32, 192, 960, 3840}, {8, 64}};
  images.address = reinterpret_cast<uint8_t*>(0x10000);
  CHECK(hex(images.im2col({-1, -1, -1}, {1, 0, -1})) ==
        "000001000000000041010000020000000c0000003c000000f0000000000000000700000005000000"
        "04000000030000000100000000000007ff7f017c3f00000000080000000000001000000000000000");
}

CASE(tiles_of_any_rank_are_filled_outside_their_tensor) {
  const Tensor line{kBytes, {100}, {}, {64}};
  CHECK(loaded(line.tiled(), {k1d, {48}, 64}) ==
        tile_of(64, 1, [&](int x, int) { return line.at({48 + x}); }));
  const Tensor matrix{kBytes, {40, 10}, {48}, {64, 16}};
  CHECK(loaded(matrix.tiled(), {k2d, {-16, -3}, 1024}) ==
        tile_of(64, 16, [&](int x, int y) { return matrix.at({x - 16, y - 3}); }));
  // With a step of 2, a side of 5 has three elements.
  const Tensor five{kBytes, {32, 6, 3, 4, 3}, {32, 256, 1024, 4096}, {16, 5, 2, 2, 2},
                    {},     {1, 2, 1, 1, 1}};
  CHECK(loaded(five.tiled(), {k5d, {16, 3, -1, 1, 2}, 16 * 24}) ==
        tile_of(16, 24, [&](int x, int y) {
          return five.at({16 + x, 3 + y % 3 * 2, y / 3 % 2 - 1, 1 + y / 6 % 2, 2 + y / 12});
        }));
}

CASE(floats_are_filled_with_nan_and_rounded_to_tf32) {
  Tensor line{CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, {3}, {}, {4}};
  line.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA;
  line.address = (uint8_t*)upload(std::vector<uint32_t>{0x3F801000, 0x3F803000, 0x3F801001, 0});
  const uint32_t expected[] = {0x3F800000, 0x3F804000, 0x3F802000, 0x7FF77FF7};
  CHECK(std::memcmp(loaded(line.tiled(), {k1d, {0}, 16}).data(), expected, 16) == 0);
}

void check_swizzle(CUtensorMapSwizzle swizzle, int span, int width, int atom = 16, int flip = 0) {
  const Tensor matrix{kBytes, {256, 64}, {256}, {unsigned(width), 16}, swizzle};
  const Copy copy{k2d, {32, 5}, 16U * width, {}, 128};
  Bytes tile(kTileBytes, 0xEE);
  Bytes after = matrix.data;
  const Bytes other = numbered(kTileBytes, 2);
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < width; ++x) {
      int at = swizzled(128 + y * span + x, span, atom);
      at ^= at / 128 % 2 * flip;
      tile[at] = matrix.at({32 + x, 5 + y});
      after[matrix.offset_of({32 + x, 5 + y})] = other[at];
    }
  }
  CHECK(loaded(matrix.tiled(), copy) == tile);
  CHECK(stored(matrix, matrix.tiled(), copy, other) == after);
}

CASE(a_swizzle_goes_by_the_address_in_shared_memory) {
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_32B, 32, 32);
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_64B, 64, 64);
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_128B, 128, 128);
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_128B, 128, 48);
}

CASE(an_interleaved_box_counts_slices_and_has_one_group_of_channels) {
  Tensor slices{CU_TENSOR_MAP_DATA_TYPE_FLOAT16, {16, 4, 3}, {256, 1024}, {8, 3, 2}, {}, {2, 1, 1}};
  slices.interleave = CU_TENSOR_MAP_INTERLEAVE_16B;
  CHECK(loaded(slices.tiled(), {k3d, {1, 2, 1}, 128}) == tile_of(16, 8, [&](int x, int y) {
          return slices.data[(1 + y / 4) * 1024 + 2 * 256 + (1 + y % 4 * 2) * 16 + x];
        }));
}

CASE(im2col_gives_the_pixels_that_a_convolution_needs) {
  // A filter of 3 by 3 with a padding of 1 and a stride of 2 has 4 by 3 results for each image.
  const Tensor images{kBytes, {32, 7, 5, 2}, {32, 224, 1120}, {16, 24}, {}, {1, 2, 2, 1}};
  const CUtensorMap map = images.im2col({-1, -1}, {-1, -1});
  CHECK(
      loaded(map, {kIm2col, {16, 1, -1, 0}, 16 * 24, {2, 1}}) == tile_of(16, 24, [&](int c, int y) {
        const int result = 1 + y;
        return images.at({16 + c, result % 4 * 2 - 1 + 2, result / 4 % 3 * 2 - 1 + 1, result / 12});
      }));
  const Tensor output{kBytes, {16, 4, 3, 2}, {16, 64, 192}, {16, 8}};
  const Bytes tile = numbered(kTileBytes, 2);
  Bytes after = output.data;
  std::copy_n(tile.begin(), 16 * 8, after.begin() + 16 * 9);
  CHECK(stored(output, output.im2col({0, 0}, {0, 0}), {kIm2col, {0, 1, 2, 0}}, tile) == after);
}

/// A row of ten integers ends within its third 16 bytes.
CASE(a_store_or_a_sum_is_clipped_to_its_tensor_in_whole_16_bytes) {
  const Tensor matrix{CU_TENSOR_MAP_DATA_TYPE_INT32, {10, 6}, {64}, {8, 4}};
  const Bytes tile = numbered(kTileBytes, 2);
  Bytes after = matrix.data;
  for (const Form form : {kSum, k2d}) {
    for (int i = 0; i < 8 * 2; ++i) {
      uint32_t& cell = reinterpret_cast<uint32_t*>(after.data())[(4 + i / 8) * 16 + 4 + i % 8];
      cell = (form == kSum ? cell : 0) + reinterpret_cast<const uint32_t*>(&tile[0])[i];
    }
    CHECK(stored(matrix, matrix.tiled(), {form, {4, 4}}, tile) == after);
  }
}

__global__ void build_map(CUtensorMap* map, const uint8_t* address, unsigned rows) {
  __shared__ alignas(128) uint32_t draft[32];
  draft[threadIdx.x] = 0;
  __syncwarp();
#define REPLACE(field, type, values) \
  "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " values ";"
  if (threadIdx.x == 0) {
    asm volatile(REPLACE("global_address", "b64", "%1") REPLACE("rank", "b32", "1")
                     REPLACE("box_dim", "b32", "0, 16") REPLACE("box_dim", "b32", "1, 8") REPLACE(
                         "global_dim", "b32", "0, 100") REPLACE("global_dim", "b32", "1, %2")
                         REPLACE("global_stride", "b64", "0, 256")
                             REPLACE("element_stride", "b32", "1, 2")
                                 REPLACE("elemtype", "b32", "6") REPLACE("swizzle_mode", "b32", "1")
                                     REPLACE("interleave_layout", "b32", "0")
                                         REPLACE("fill_mode", "b32", "1")::"r"(shared(draft)),
                 "l"(address), "r"(rows)
                 : "memory");
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128; fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map),
      "r"(shared(draft))
      : "memory");
}

CASE(a_map_may_be_constant_or_built_by_a_kernel) {
  const Tensor matrix{CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
                      {100, 9},
                      {256},
                      {16, 8},
                      CU_TENSOR_MAP_SWIZZLE_32B,
                      {1, 2},
                      CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA};
  const CUtensorMap map = matrix.tiled();
  const Copy copy{k2d, {88, 4}, 128};
  CUtensorMap* const built = on_device<CUtensorMap>(1);
  build_map<<<1, 32>>>(built, matrix.address, 9);
  OK(cudaMemcpyToSymbol(constant_map, &map, sizeof map));
  for (const CUtensorMap* const where : {built, (CUtensorMap*)nullptr}) {
    uint8_t* const out = on_device<uint8_t>(kTileBytes);
    load_by_pointer<<<1, 64>>>(where, copy, out);
    CHECK(download(out, kTileBytes) == loaded(map, copy));
  }
}

/// Every thread makes copies of its own.
__global__ void reverse_and_reduce(const uint8_t* in, uint8_t* out, float* sums, __half* most) {
  __shared__ Stage stage;
  stage.open();
  if (threadIdx.x == 0) stage.expect(32 * 48);
  __syncwarp();
  const unsigned own = shared(stage.tile + 48 * threadIdx.x);
  asm volatile("cp.async.bulk" LOAD " [%0], [%1], 48, [%2];" ::"r"(own), "l"(in + 48 * threadIdx.x),
               "r"(shared(&stage.barrier))
               : "memory");
  stage.wait();
  asm volatile("cp.async.bulk" STORE " [%0], [%1], 48;" ::"l"(out + 48 * (31 - threadIdx.x)),
               "r"(own)
               : "memory");
  finish_stores();
  for (int i = 0; i < 4; ++i) reinterpret_cast<float*>(stage.tile)[12 * threadIdx.x + i] = i;
  for (int i = 0; i < 8; ++i)
    reinterpret_cast<__half*>(stage.tile)[24 * threadIdx.x + 8 + i] = int(threadIdx.x) - i;
  asm volatile(
      "fence.proxy.async;"
      "cp.reduce.async.bulk" STORE
      ".add.f32 [%0], [%2], 16;"
      "cp.reduce.async.bulk" STORE ".max.f16 [%1], [%2 + 16], 16;" ::"l"(sums),
      "l"(most), "r"(own)
      : "memory");
  finish_stores();
}

CASE(each_thread_copies_and_reduces_its_own_bytes) {
  const Bytes in = numbered(32 * 48);
  uint8_t* const out = on_device<uint8_t>(in.size());
  float* const sums = on_device<float>(4);
  __half* const most = on_device<__half>(8);
  reverse_and_reduce<<<3, 32>>>(upload(in), out, sums, most);
  const Bytes reversed = download(out, in.size());
  for (int i = 0; i < 32 * 48; ++i) CHECK(reversed[i] == in[(31 - i / 48) * 48 + i % 48]);
  CHECK(download(sums, 4) == std::vector<float>{0, 96, 192, 288});
  for (int i = 0; i < 8; ++i) CHECK(float(fetch(most + i)) == 31 - i);
}

__global__ void copy_with_libcudacxx(const int4* in, int4* out) {
  __shared__ int4 staged[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) cuda::memcpy_async(staged, in, cuda::aligned_size_t<16>(1024), barrier);
  barrier.arrive_and_wait();
  out[threadIdx.x] = staged[threadIdx.x];
}

CASE(an_aligned_memcpy_async_is_a_bulk_copy) {
  const Bytes in = numbered(1024);
  uint8_t* const out = on_device<uint8_t>(1024);
  copy_with_libcudacxx<<<1, 64>>>((int4*)upload(in), (int4*)out);
  CHECK(download(out, 1024) == in);
}

// Cases for clusters

/// Block 0 sends a tile to blocks 1 and 3, and block 2 sends a line to 0 and 2. Then block 1 adds
/// its first words to those of block 0, and block 3 copies its own to block 2.
__global__ void __cluster_dims__(4)
    spread(const __grid_constant__ CUtensorMap map, const uint8_t* line, uint8_t* out) {
  __shared__ Stage stage;
  const unsigned tile = shared(stage.tile), barrier = shared(&stage.barrier);
  const bool leads = threadIdx.x == 0, receives = blockIdx.x % 2 == 0;
  stage.open();
  if (leads) stage.expect(256);
  sync_cluster();
#define MULTICAST ".shared::cluster.global" TO_BARRIER ".multicast::cluster"
  if (leads && blockIdx.x == 0) {
    asm volatile(TENSOR ".1d" MULTICAST " [%0], [%1, {16}], [%2], 10;" ::"r"(tile), "l"(&map),
                 "r"(barrier));
  }
  if (leads && blockIdx.x == 2) {
    asm volatile("cp.async.bulk" MULTICAST
                 ".L2::cache_hint [%0], [%1], 256, [%2], 5, %3;" ::"r"(tile),
                 "l"(line), "r"(barrier), "l"(0x12F0000000000000ULL));
  }
  stage.wait();
  if (leads && receives) stage.expect(32);
  sync_cluster();
#define TO_NEIGHBOUR(copy, operation)                                                          \
  asm volatile(                                                                                \
      "{.reg .b32 t, b; mapa.shared::cluster.u32 t, %0, %2;"                                   \
      "mapa.shared::cluster.u32 b, %1, %2;" copy                                               \
      ".shared::cluster.shared::cta" TO_BARRIER operation " [t], [%0], 32, [b];}" ::"r"(tile), \
      "r"(barrier), "r"(blockIdx.x - 1))
  if (leads && blockIdx.x == 1) TO_NEIGHBOUR("cp.reduce.async.bulk", ".xor.b32");
  if (leads && blockIdx.x == 3) TO_NEIGHBOUR("cp.async.bulk", "");
  if (receives) stage.wait(1);
  sync_cluster();
  stage.show(out + kTileBytes * blockIdx.x);
}

CASE(cluster_blocks_receive_multicasts_and_each_others_copies) {
  const Tensor tensor{kBytes, {1024}, {}, {256}};
  const Bytes line = numbered(256, 2);
  uint8_t* const out = on_device<uint8_t>(4 * kTileBytes);
  spread<<<4, 32>>>(tensor.tiled(), upload(line), out);
  for (int rank = 0; rank < 4; ++rank) {
    CHECK(download(out + rank * kTileBytes, kTileBytes) == tile_of(256, 1, [&](int x, int) {
            const int sent = tensor.data[16 + x];
            if (rank % 2 == 1 || (rank == 2 && x < 32)) return sent;
            return line[x] ^ (x < 32 ? sent : 0);
          }));
  }
}

// Cases for Blackwell

CASE(blackwell_swizzles_larger_atoms) {
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B, 128, 128, 32);
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B, 128, 128, 32, 8);
  check_swizzle(CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B, 128, 128, 64);
}

CASE(blackwell_gathers_and_scatters_four_rows) {
  const Tensor matrix{kBytes, {64, 20}, {64}, {32, 1}};
  const Copy copy{kFourRows, {16, 7, 25, 0, 3}, 128};
  CHECK(loaded(matrix.tiled(), copy) ==
        tile_of(32, 4, [&](int x, int y) { return matrix.at({16 + x, copy.at[1 + y]}); }));
  const Bytes tile = numbered(kTileBytes, 2);
  Bytes after = matrix.data;
  for (const int y : {0, 2, 3}) std::copy_n(&tile[32 * y], 32, &after[64 * copy.at[1 + y] + 16]);
  CHECK(stored(matrix, matrix.tiled(), copy, tile) == after);
}

CASE(blackwell_pads_elements_of_four_and_six_bits) {
  const Tensor dense{CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, {256, 4}, {128}, {64, 2}};
  CHECK(loaded(dense.tiled(), {k2d, {32, 1}, 64}) ==
        tile_of(32, 2, [&](int x, int y) { return dense.data[128 * (1 + y) + 16 + x]; }));
  for (const unsigned packed : {8, 12}) {
    const Tensor padded{
        packed == 8 ? CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B : CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B,
        {256, 4},
        {256},
        {128, 2}};
    const Bytes tile = loaded(padded.tiled(), {k2d, {128, 1}, 16 * packed});
    for (int chunk = 0; chunk < 16; ++chunk) {
      const int from = 256 * (1 + chunk / 8) + (8 + chunk % 8) * packed;
      CHECK(std::memcmp(&tile[16 * chunk], &padded.data[from], packed) == 0);
    }
    if (packed == 8) continue;
    const Bytes after = stored(padded, padded.tiled(), {k2d, {0, 0}}, tile);
    for (int bit = 0; bit < 128 * 6; ++bit)
      CHECK((after[bit / 8] >> bit % 8 & 1) == (tile[bit / 6] >> bit % 6 & 1));
  }
}

CASE(blackwell_walks_along_the_width) {
  const Tensor rows{kBytes, {64, 5, 3}, {64, 320}, {}};
  alignas(64) CUtensorMap map;
  DONE(DRIVER(cuTensorMapEncodeIm2colWide)(
      &map, kBytes, 3, rows.address, rows.sizes.data(), rows.strides.data(), -1, -1, 64, 6,
      rows.steps.data(), {}, CU_TENSOR_MAP_IM2COL_WIDE_MODE_W, CU_TENSOR_MAP_SWIZZLE_64B, {}, {}));
  // Six pixels and a halo of two, of which the bases run from -1 to 3 and the offset is 2.
  const Bytes tile = loaded(map, {kWide, {0, 1, 0}, 8 * 64, {2, 2}});
  for (int i = 0; i < 8 * 64; ++i)
    CHECK(tile[swizzled(i, 64)] == rows.at({i % 64, (2 + i / 64) % 5 - 1 + 2, (2 + i / 64) / 5}));
}

/// Both blocks' copies tell the barrier of the first.
__global__ void __cluster_dims__(2)
    load_in_pair(const __grid_constant__ CUtensorMap map, uint8_t* out) {
#if __CUDA_ARCH__ == 1000
  __shared__ Stage stage;
  stage.open();
  if (threadIdx.x == 0 && blockIdx.x == 0) stage.expect(128);
  sync_cluster();
  if (threadIdx.x == 0) {
    asm volatile(TENSOR ".1d.cta_group::2.shared::cluster.global" TO_BARRIER
                        " [%0], [%1, {%3}], [%2];" ::"r"(shared(stage.tile)),
                 "l"(&map), "r"(shared(&stage.barrier) & 0xFEFFFFFF), "r"(64 * blockIdx.x));
  }
  if (blockIdx.x == 0) stage.wait();
  sync_cluster();
  if (threadIdx.x != 0) return;
  asm volatile(
      "st.bulk.weak.shared::cta [%0 + 16], 8, 0; fence.proxy.async;"
      "cp.async.bulk" STORE ".cp_mask [%1], [%0], 64, 0x7FFF;" ::"r"(shared(stage.tile)),
      "l"(out + 64 * blockIdx.x)
      : "memory");
  finish_stores();
#endif
}

CASE(blackwell_loads_in_pairs_and_stores_zeros_and_masked_bytes) {
  const Tensor line{kBytes, {128}, {}, {64}};
  uint8_t* const out = upload(Bytes(128, 7));
  load_in_pair<<<2, 32>>>(line.tiled(), out);
  const Bytes result = download(out, 128);
  for (int i = 0; i < 128; ++i)
    CHECK(result[i] == (i % 16 == 15 ? 7 : i % 64 / 8 == 2 ? 0 : line.data[i]));
}

// Cases whose reports are looked at

/// Each block adds up `trips` tiles of 64 rows by 128 bytes, and stores one.
__global__ void walk(const __grid_constant__ CUtensorMap in,
                     const __grid_constant__ CUtensorMap out, int trips) {
  __shared__ Stage stage;
  stage.open(0);
  unsigned sum = 0;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
    if (threadIdx.x == 0) {
      stage.expect(kTileBytes);
      asm volatile(TENSOR ".2d" LOAD " [%0], [%1, {%3, %4}], [%2];" ::"r"(shared(stage.tile)),
                   "l"(&in), "r"(shared(&stage.barrier)), "r"(128 * trip), "r"(64 * blockIdx.x));
    }
    stage.wait(trip % 2);
    sum += stage.tile[threadIdx.x];
    __syncthreads();
  }
  stage.tile[threadIdx.x] = sum;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile(TENSOR ".2d" STORE " [%1, {0, %2}], [%0];" ::"r"(shared(stage.tile)), "l"(&out),
               "r"(64 * blockIdx.x)
               : "memory");
  finish_stores();
}

__global__ void look_up(const uint8_t* indices, int* table) {
  table[32 * indices[threadIdx.x]] = 1;
}

uint8_t* run_walk(unsigned blocks, unsigned trips, int launches, bool is_managed = false) {
  Tensor in{kBytes, {128 * trips, 64 * blocks}, {128 * trips}, {128, 64}};
  Tensor out{kBytes, {128, 64 * blocks}, {128}, {128, 64}};
  const size_t bytes = size_t{kTileBytes} * trips * blocks;
  OK(is_managed ? cudaMallocManaged(&in.address, bytes) : cudaMalloc(&in.address, bytes));
  if (is_managed) std::memset(in.address, 1, bytes);
  out.address = on_device<uint8_t>(kTileBytes * blocks);
  for (int i = 0; i < launches; ++i) walk<<<blocks, 32>>>(in.tiled(), out.tiled(), trips);
  OK(cudaDeviceSynchronize());
  return out.address;
}

CASE(reported_small_walk) { run_walk(4, 8, 1); }
CASE(reported_managed_walk) { CHECK(fetch(run_walk(4, 64, 1, true)) == 64); }
CASE(reported_large_walk) {
  look_up<<<1, 32>>>(run_walk(2048, 256, 4) + 1000 * kTileBytes, on_device<int>(32 * 256));
}

__global__ void prefetch(const __grid_constant__ CUtensorMap map, const uint8_t* line) {
  asm volatile(
      "prefetch.tensormap [%0]; cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {0, 8}];"
      "cp.async.bulk.prefetch.L2.global [%1], 1024;"
      "cp.async.bulk.prefetch.L2.global [%2], 1024;" ::"l"(&map),
      "l"(line), "l"(4096ULL));
}

CASE(reported_prefetches) {
  const Tensor matrix{kBytes, {256, 64}, {256}, {128, 16}};
  prefetch<<<1, 1>>>(matrix.tiled(), matrix.address + 32768);
  OK(cudaDeviceSynchronize());
}

CASE(reported_refusals) {
  alignas(64) CUtensorMap maps[2];
  const auto is_refused = [&](const Tensor& tensor) {
    return tensor.encode(maps) == CUDA_ERROR_INVALID_VALUE;
  };
  CHECK(is_refused({kBytes, {64, 4}, {72}, {16, 1}}));
  CHECK(is_refused({kBytes, {64, 0}, {64}, {16, 1}}));
  CHECK(is_refused({kBytes, {64, 4}, {64}, {24, 1}}));
  CHECK(is_refused({kBytes, {64, 4}, {64}, {16, 257}}));
  CHECK(is_refused({kBytes, {64, 4}, {64}, {64, 1}, CU_TENSOR_MAP_SWIZZLE_32B}));
  CHECK(is_refused({kBytes, {64, 4}, {64}, {16, 1}, {}, {1, 9}}));
  CHECK(is_refused({CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, {64}, {}, {64}}));
  CHECK(is_refused({kBytes, {64, 4, 4}, {64, 256}, {256, 256, 4}}));
  const Tensor sound{kBytes, {64}, {}, {16}};
  DONE(sound.encode((CUtensorMap*)((char*)maps + 16)));
  DONE(sound.encode(maps));
  GIVES(CUDA_ERROR_INVALID_VALUE,
        DRIVER(cuTensorMapEncodeTiled)(maps, kBytes, 1, sound.address, sound.sizes.data(), nullptr,
                                       sound.box.data(), sound.steps.data(), {}, {}, {}, {}));
  GIVES(CUDA_ERROR_INVALID_VALUE, DRIVER(cuTensorMapReplaceAddress)(maps, sound.address + 8));
}

CASE(reported_faults) {
  const auto stops = [](cudaError_t error, Tensor tensor, Copy copy) {
    load<<<1, 32>>>(tensor.tiled(), copy, on_device<uint8_t>(kTileBytes));
    CHECK(cudaDeviceSynchronize() == error);
    OK(cudaDeviceReset());
  };
  stops(cudaErrorIllegalInstruction, {kBytes, {64}, {}, {16}}, {k2d, {}, 16});
  stops(cudaErrorIllegalInstruction, {kBytes, {64}, {}, {16}}, {k1d, {3}, 16});
  stops(cudaErrorMisalignedAddress, {kBytes, {64}, {}, {16}}, {k1d, {}, 16, {}, 16});
  stops(cudaErrorIllegalAddress, {kBytes, {256, 256}, {256}, {256, 256}}, {k2d, {}, 16});
  stops(cudaErrorIllegalAddress, {kBytes, {16, 2}, {1ULL << 36}, {16, 2}}, {k2d, {}, 32});
}
