// Arrays, textures and surfaces. Each texel of a test's array holds a number that tells its place.
#include <cuda.h>
#include <cuda_fp16.h>

#include <numeric>
#include <vector>

#include "cases.cuh"

using Floats = std::vector<float>;
using Texture = cudaTextureObject_t;

Floats counting(size_t count) {
  Floats values(count);
  std::iota(values.begin(), values.end(), 0.f);
  return values;
}

template <class Texel>
void fill(cudaArray_t array, const std::vector<Texel>& texels) {
  cudaMemcpy3DParms copy{};
  OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  copy.extent.height = std::max<size_t>(copy.extent.height, 1);
  copy.extent.depth = std::max<size_t>(copy.extent.depth, 1);
  copy.srcPtr = {(void*)texels.data(), copy.extent.width * sizeof(Texel), 0, copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
}

template <class Texel>
cudaResourceDesc array_of(const std::vector<Texel>& texels, cudaExtent extent, unsigned flags = 0,
                          cudaChannelFormatDesc channels = cudaCreateChannelDesc<Texel>()) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  OK(cudaMalloc3DArray(&resource.res.array.array, &channels, extent, flags));
  fill(resource.res.array.array, texels);
  return resource;
}

cudaTextureDesc reading(cudaTextureFilterMode filter = cudaFilterModePoint,
                        cudaTextureAddressMode edge = cudaAddressModeClamp,
                        bool normalized = false) {
  cudaTextureDesc how{{edge, edge, edge}, filter};
  how.normalizedCoords = normalized;
  return how;
}

Texture texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& how = reading(),
                   const cudaResourceViewDesc* view = nullptr) {
  Texture texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &how, view));
  return texture;
}

cudaSurfaceObject_t surface_of(const cudaResourceDesc& resource) {
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  return surface;
}

Floats contents_of(const cudaResourceDesc& resource, size_t count) {
  Floats values(count);
  OK(cudaMemcpyFromArray(values.data(), resource.res.array.array, 0, 0, 4 * count,
                         cudaMemcpyDeviceToHost));
  return values;
}

enum Form {
  kLine,
  kPlane,
  kVolume,
  kLineLayer,
  kPlaneLayer,
  kCube,
  kCubeLayer,
  kIndexed,
  kLevel,
  kGradient,
  kLayerGradient,
  kGather,
  kFour,
  kTwoOfFour,
  kSigned,
  kSizes,
  kLoad,
  kLoadClamped,
  kLoadOrZero,
  kLoadSlice,
  kLoadLayer,
  kLoadLineLayer,
  kLoadFour,
  kLoadByte
};

__device__ float4 padded(float x, float y = 0) { return make_float4(x, y, 0, 0); }

__device__ __forceinline__ float4 evaluate(Form form, Texture t, float x, float y, float z,
                                           float w) {
  switch (form) {
    case kLine: return padded(tex1D<float>(t, x));
    case kPlane: return padded(tex2D<float>(t, x, y));
    case kVolume: return padded(tex3D<float>(t, x, y, z));
    case kLineLayer: return padded(tex1DLayered<float>(t, x, y));
    case kPlaneLayer: return padded(tex2DLayered<float>(t, x, y, z));
    case kCube: return padded(texCubemap<float>(t, x, y, z));
    case kCubeLayer: return padded(texCubemapLayered<float>(t, x, y, z, w));
    case kIndexed: return padded(tex1Dfetch<float>(t, x));
    case kLevel: return padded(tex2DLod<float>(t, x, y, z));
    case kGradient: return padded(tex2DGrad<float>(t, x, y, {z, 0}, {0, w}));
    case kLayerGradient: return padded(tex2DLayeredGrad<float>(t, x, y, z, {0, w}, {0, 0}));
    case kGather: return tex2Dgather<float4>(t, x, y, 0);
    case kFour: return tex2D<float4>(t, x, y);
    case kTwoOfFour: return padded(tex2D<float4>(t, y, x).w, tex2D<float4>(t, y, x).y);
    case kSigned: return padded(float(tex2D<int>(t, x, y)));
    case kSizes: {
      unsigned width, height;
      asm("txq.width.b32 %0, [%2]; txq.height.b32 %1, [%2];" : "=r"(width), "=r"(height) : "l"(t));
      return padded(float(width), float(height));
    }
    case kLoad: return padded(surf2Dread<float>(t, x, y));
    case kLoadClamped: return padded(surf2Dread<float>(t, x, y, cudaBoundaryModeClamp));
    case kLoadOrZero: return padded(surf2Dread<float>(t, x, y, cudaBoundaryModeZero));
    case kLoadSlice: return padded(surf3Dread<float>(t, x, y, z));
    case kLoadLayer: return padded(surf2DLayeredread<float>(t, x, y, z));
    case kLoadLineLayer: return padded(surf1DLayeredread<float>(t, x, y));
    case kLoadFour: return surf2Dread<float4>(t, x, y);
    case kLoadByte: return padded(float(surf1Dread<unsigned char>(t, x)));
  }
  return padded(0);
}

// Machine code has one form of each instruction for a handle that all lanes share, and another for
// a handle of each lane's own. Here the second lane has another texture than the first.
__global__ void probe(Form form, Texture shared, const Texture* own, float4 at, float4* results) {
  if (threadIdx.x == 0) results[0] = evaluate(form, shared, at.x, at.y, at.z, at.w);
  results[1 + threadIdx.x] = evaluate(form, own[threadIdx.x], at.x, at.y, at.z, at.w);
}

Floats four(Form form, Texture texture, float4 at, Texture other = 0, float of_other = 0) {
  static Texture* const own = on_device<Texture>(2);
  static float4* const results = on_device<float4>(3);
  const Texture both[] = {texture, other};
  OK(cudaMemcpy(own, both, sizeof both, cudaMemcpyHostToDevice));
  probe<<<1, other ? 2 : 1>>>(form, texture, own, at, results);
  const float4 a = fetch(results), b = fetch(results + 1);
  CHECK(Floats{a.x, a.y, a.z, a.w} == Floats{b.x, b.y, b.z, b.w});
  if (other) CHECK(fetch(results + 2).x == of_other);
  return {a.x, a.y, a.z, a.w};
}

float one(Form form, Texture texture, float4 at) { return four(form, texture, at)[0]; }

void check_addressing() {
  const auto array = array_of(counting(4 * 3), {4, 3, 0});  // x + 4 y
  CHECK(one(kPlane, texture_of(array), {2.9f, 1}) == 6);
  CHECK(one(kPlane, texture_of(array), {-5, 70}) == 8);
  // Without normalised coordinates, wrapping becomes clamping.
  CHECK(one(kPlane, texture_of(array, reading(cudaFilterModePoint, cudaAddressModeWrap)), {5}) ==
        3);
  const Texture wraps = texture_of(array, reading(cudaFilterModePoint, cudaAddressModeWrap, true));
  const Texture mirrors =
      texture_of(array, reading(cudaFilterModePoint, cudaAddressModeMirror, true));
  CHECK(four(kPlane, wraps, {1.3f, -0.1f}, mirrors, 2)[0] == 1 + 8);
  auto bordered = reading(cudaFilterModeLinear, cudaAddressModeBorder);
  bordered.borderColor[0] = 100;
  CHECK(one(kPlane, texture_of(array, bordered), {4, 0.5f}) == (3 + 100) / 2.f);
  // A line is read as a plane at y = 0, which is halfway to the border.
  CHECK(one(kLine, texture_of(array_of(counting(4), {4}), bordered), {2}) == (1.5f + 100) / 2);
  bordered.addressMode[1] = cudaAddressModeClamp;
  CHECK(one(kLine, texture_of(array_of(counting(4), {4}), bordered), {2}) == 1.5f);
  CHECK(four(kSizes, wraps, {}) == Floats{4, 3, 0, 0});
}

void check_filtering() {
  const auto linear = reading(cudaFilterModeLinear);
  const Texture plane =
      texture_of(array_of(counting(4 * 3), {4, 3, 0}, cudaArrayTextureGather), linear);
  CHECK(one(kPlane, plane, {1.75f, 1}) == 1.25f + 4 * 0.5f);
  CHECK(one(kPlane, plane, {0.5f + 0.3f, 0.5f}) == 77 / 256.f);  // 0.3 is 76.8 / 256
  CHECK(four(kGather, plane, {2, 1}) == Floats{5, 6, 2, 1});
  const Texture volume = texture_of(array_of(counting(4 * 3 * 2), {4, 3, 2}), linear);
  CHECK(one(kVolume, volume, {2, 1.5f, 0.75f}) == 1.5f + 4 + 12 * 0.25f);
  const Texture layers =
      texture_of(array_of(counting(4 * 3 * 2), {4, 3, 2}, cudaArrayLayered), linear);
  CHECK(one(kPlaneLayer, layers, {2, 1.5f, 9}) == 1.5f + 4 + 12);
  const Texture lines = texture_of(array_of(counting(4 * 3), {4, 0, 3}, cudaArrayLayered), linear);
  CHECK(one(kLineLayer, lines, {1, 2}) == 8.5f);
}

void check_cubemaps() {
  const auto faces =
      array_of(counting(2 * 2 * 12), {2, 2, 12}, cudaArrayCubemap | cudaArrayLayered);
  const Texture cubes = texture_of(faces, reading(cudaFilterModePoint, cudaAddressModeClamp, true));
  // By the programming guide's table: the face, then whether t and s are positive.
  const std::pair<float4, float> seen[] = {
      {{2, 1, -1}, 0 + 0 + 1},  {{-2, -1, -1}, 4 + 2 + 0}, {{1, 2, 1}, 8 + 2 + 1},
      {{1, -2, 1}, 12 + 0 + 1}, {{-1, -1, 2}, 16 + 2 + 0}, {{-1, 1, -2, 1}, 24 + 20 + 0 + 1}};
  for (const auto& [direction, texel] : seen) CHECK(one(kCubeLayer, cubes, direction) == texel);
  auto how = reading(cudaFilterModeLinear, cudaAddressModeClamp, true);
  const auto cube = array_of(counting(2 * 2 * 6), {2, 2, 6}, cudaArrayCubemap);
  CHECK(one(kCube, texture_of(cube, how), {1, 0.5f, 1}) == 17);
  how.seamlessCubemap = 1;  // The right edge of +z meets the left edge of +x.
  CHECK(one(kCube, texture_of(cube, how), {1, 0.5f, 1}) == (17 + 0) / 2.f);
}

void check_formats() {
  auto fractions = reading();
  fractions.readMode = cudaReadModeNormalizedFloat;
  const Texture colours = texture_of(array_of<uchar4>({{}, {255, 51, 0, 102}}, {2, 1}), fractions);
  CHECK(four(kFour, colours, {1}) == Floats{1, 0.2f, 0, 0.4f});
  CHECK(four(kTwoOfFour, colours, {0, 1}) == Floats{0.4f, 0.2f, 0, 0});
  const auto shorts = array_of<short>({-32768, -7}, {2, 1});
  CHECK(one(kSigned, texture_of(shorts), {1}) == -7);
  CHECK(one(kPlane, texture_of(shorts, fractions), {0}) == -1);
  const auto halves =
      array_of<unsigned short>({0x3C00, 0xC500}, {2, 1}, 0, cudaCreateChannelDescHalf());
  CHECK(one(kPlane, texture_of(halves, reading(cudaFilterModeLinear)), {1}) == (1 - 5) / 2.f);
  const cudaResourceViewDesc as_signed{cudaResViewFormatSignedShort1, 2, 1};
  // The array's own format decides whether texels are read as integers.
  CHECK(one(kPlane, texture_of(halves, reading(), &as_signed), {1}) == short(0xC500) / 32767.f);
  const cudaResourceViewDesc as_unsigned{cudaResViewFormatUnsignedShort1, 2, 1};
  CHECK(one(kSigned, texture_of(shorts, reading(), &as_unsigned), {1}) == 65536 - 7);
}

void check_linear_memory() {
  float* const values = on_device<float>(32);
  OK(cudaMemcpy(values, counting(32).data(), 128, cudaMemcpyHostToDevice));
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {values, cudaCreateChannelDesc<float>(), 40};
  CHECK(one(kIndexed, texture_of(resource), {9}) == 9);
  CHECK(one(kIndexed, texture_of(resource), {10}) == 0);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {values, cudaCreateChannelDesc<float>(), 5, 4, 32};
  CHECK(one(kPlane, texture_of(resource, reading(cudaFilterModeLinear)), {9, 2}) == 4 + 8 * 1.5f);
}

Texture mipmap(cudaExtent extent, unsigned flags) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  const auto channels = cudaCreateChannelDesc<float>();
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, extent, 99, flags));
  for (unsigned number = 0; number < 4; ++number) {  // x + width y + 1000 level
    cudaArray_t level;
    OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, number));
    Floats texels = counting(128);
    for (float& texel : texels) texel += 1000 * number;
    fill(level, texels);
  }
  auto how = reading(cudaFilterModePoint, cudaAddressModeClamp, true);
  how.mipmapFilterMode = cudaFilterModeLinear;
  how.maxMipmapLevelClamp = 2;
  return texture_of(resource, how);
}

void check_mipmaps() {
  const Texture levels = mipmap({8, 4, 0}, 0);
  CHECK(one(kPlane, levels, {0.9f, 0.9f}) == 31);
  CHECK(one(kLevel, levels, {0.9f, 0.9f, 1}) == 1007);
  CHECK(one(kLevel, levels, {0, 0, 1.25f}) == 1250);
  CHECK(one(kLevel, levels, {0, 0, 3}) == 2000);
  CHECK(one(kGradient, levels, {0, 0, 0.125f, 0.5f}) == 1000);  // steps of one and of two texels
  CHECK(one(kLayerGradient, mipmap({8, 4, 2}, cudaArrayLayered), {0.9f, 0, 1, 0.5f}) ==
        1000 + 8 + 3);
}

__global__ void transpose(cudaSurfaceObject_t to, cudaSurfaceObject_t from) {
  const float value = surf2Dread<float>(from, 4 * threadIdx.x, threadIdx.y);
  surf2Dwrite(value, to, 4 * threadIdx.y, threadIdx.x, cudaBoundaryModeZero);
}

void check_surfaces() {
  const auto array = array_of(counting(4 * 3), {4, 3, 0}, cudaArraySurfaceLoadStore);
  const auto surface = surface_of(array);
  CHECK(one(kLoad, surface, {8, 1}) == 6);
  CHECK(one(kLoadClamped, surface, {400, -1}) == 3);
  CHECK(one(kLoadOrZero, surface, {16, 1}) == 0);
  CHECK(four(kLoadFour, surface, {0, 2}) == Floats{8, 9, 10, 11});
  CHECK(one(kLoadSlice, surface_of(array_of(counting(24), {4, 3, 2})), {4, 2, 1}) == 21);
  CHECK(one(kLoadLayer, surface_of(array_of(counting(24), {4, 3, 2}, cudaArrayLayered)),
            {4, 2, 1}) == 21);
  CHECK(one(kLoadLineLayer, surface_of(array_of(counting(12), {4, 0, 3}, cudaArrayLayered)),
            {4, 2}) == 9);
  CHECK(one(kLoadByte, surface_of(array_of<unsigned char>({1, 200, 3}, {3})), {1}) == 200);
  const auto turned = array_of(Floats(6), {3, 2, 0}, cudaArraySurfaceLoadStore);
  transpose<<<1, dim3(4, 3)>>>(surface_of(turned), surface);
  CHECK(contents_of(turned, 6) == Floats{0, 4, 8, 1, 5, 9});
}

CASE(instructions) {
  check_addressing();
  check_filtering();
  check_cubemaps();
  check_formats();
  check_linear_memory();
  check_mipmaps();
  check_surfaces();
}

CASE(copies) {
  const auto wide = array_of(counting(12), {4, 3, 0}), narrow = array_of(Floats(12), {3, 4, 0});
  const cudaArray_t from = wide.res.array.array, to = narrow.res.array.array;
  OK(cudaMemcpyArrayToArray(to, 4, 0, from, 8, 0, 36));
  CHECK(contents_of(narrow, 12) == Floats{0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0, 0});
  OK(cudaMemcpy2DArrayToArray(to, 0, 2, from, 4, 1, 8, 2));
  OK(cudaMemcpy2DToArray(to, 8, 0, counting(4).data(), 8, 4, 2, cudaMemcpyHostToDevice));
  Floats corner(4);
  OK(cudaMemcpy2DFromArray(corner.data(), 8, to, 4, 1, 8, 2, cudaMemcpyDeviceToHost));
  CHECK(corner == Floats{5, 2, 6, 9});
  FAILS(cudaErrorInvalidValue,
        cudaMemcpy2DToArray(to, 8, 0, corner.data(), 8, 8, 1, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidMemcpyDirection,
        cudaMemcpyToArray(to, 0, 0, corner.data(), 4, cudaMemcpyDeviceToHost));
  OK(cudaFreeArray(to));
}

// NVIDIA's runtime crashes on this.
CASE(freed_twice) {
  const cudaArray_t array = array_of(counting(4), {4}).res.array.array;
  OK(cudaFreeArray(array));
  FAILS(cudaErrorInvalidResourceHandle, cudaFreeArray(array));
}

CASE(refusals) {
  cudaArray_t array;
  const auto three = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
  const auto single = cudaCreateChannelDesc<float>();
  FAILS(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &three, 4, 4));
  FAILS(cudaErrorInvalidValue, cudaMalloc3DArray(&array, &single, {4, 5, 6}, cudaArrayCubemap));
  Texture texture;
  const auto linear = reading(cudaFilterModeLinear);
  auto resource = array_of<int>({1}, {1});
  FAILS(cudaErrorInvalidFilterSetting,
        cudaCreateTextureObject(&texture, &resource, &linear, nullptr));
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {on_device<float>(8) + 1, single, 4};
  FAILS(cudaErrorInvalidValue, cudaCreateTextureObject(&texture, &resource, &linear, nullptr));
}

CASE(driver) {
  OK(cudaFree(nullptr));
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY};
  const CUDA_ARRAY_DESCRIPTOR shape{4, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  CHECK(cuArrayCreate(&resource.res.array.hArray, &shape) == CUDA_SUCCESS);
  CHECK(cuMemcpyHtoA(resource.res.array.hArray, 2, "\x33\xFF", 2) == CUDA_SUCCESS);
  CUDA_TEXTURE_DESC how{
      {CU_TR_ADDRESS_MODE_MIRROR}, CU_TR_FILTER_MODE_POINT, CU_TRSF_NORMALIZED_COORDINATES};
  how.maxMipmapLevelClamp = 3;
  CUtexObject texture;
  CHECK(cuTexObjectCreate(&texture, &resource, &how, nullptr) == CUDA_SUCCESS);
  CHECK(one(kLine, texture, {1.3f}) == 0.2f);  // The driver reads integers as fractions by default.

  cudaTextureDesc same;
  OK(cudaGetTextureObjectTextureDesc(&same, texture));
  CHECK(same.addressMode[0] == cudaAddressModeMirror &&
        same.readMode == cudaReadModeNormalizedFloat);
  CHECK(same.normalizedCoords && same.maxMipmapLevelClamp == 3);
  cudaResourceDesc pitched{cudaResourceTypePitch2D};
  pitched.res.pitch2D = {on_device<float>(32), cudaCreateChannelDesc<short2>(), 5, 4, 32};
  CHECK(cuTexObjectGetResourceDesc(&resource, texture_of(pitched)) == CUDA_SUCCESS);
  const auto& [address, format, channels, width, height, pitch] = resource.res.pitch2D;
  CHECK(format == CU_AD_FORMAT_SIGNED_INT16 && channels == 2 && width == 5 && height == 4 &&
        pitch == 32);
}

void expect_fault(Form form, Texture texture, float4 at) {
  probe<<<1, 1>>>(form, texture, on_device<Texture>(1), at, on_device<float4>(2));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

CASE(destroyed) {
  const auto array = array_of(counting(4), {4});
  const Texture texture = texture_of(array);
  OK(cudaDestroyTextureObject(texture));
  texture_of(array);
  expect_fault(kLine, texture, {});
}

CASE(outside) { expect_fault(kLoad, surface_of(array_of(counting(12), {4, 3})), {0, 3}); }

__global__ void sample(Texture texture, float offset, int step, float* never) {
  const float value =
      tex2D<float>(texture, step * threadIdx.x + offset, step * threadIdx.y + offset);
  if (value < 0) *never = value;
}

__global__ void store_block(cudaSurfaceObject_t surface) {
  surf2Dwrite(1.f, surface, 4 * threadIdx.x, threadIdx.y);
}

CASE(traffic) {
  const auto array = array_of(Floats(256 * 256), {256, 256});
  cudaResourceDesc pitched{cudaResourceTypePitch2D};
  pitched.res.pitch2D = {on_device<float>(256 * 256), cudaCreateChannelDesc<float>(), 256, 256,
                         1024};
  const dim3 column(1, 32), block(8, 4);
  const Texture linear = texture_of(array, reading(cudaFilterModeLinear));
  sample<<<1, column>>>(texture_of(array), 0, 1, nullptr);
  sample<<<1, column>>>(texture_of(pitched), 0, 1, nullptr);
  sample<<<1, block>>>(linear, 1, 1, nullptr);
  sample<<<1, block>>>(linear, 4, 16, nullptr);
  store_block<<<1, block>>>(surface_of(array));
}

constexpr int kFetches = 64;

__global__ void stream(Texture texture, float* sums) {
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < kFetches; ++i) sum += tex3D<float>(texture, threadIdx.x % 8, i % 8, i / 8);
  sums[threadIdx.x] = sum;
}

CASE(rate) {
  const auto volume = array_of(Floats(8 * 8 * 8), {8, 8, 8});
  float* const sums = on_device<float>(1024);
  stream<<<4, 1024>>>(texture_of(volume), sums);
  stream<<<4, 1024>>>(texture_of(volume, reading(cudaFilterModeLinear)), sums);
}

__global__ void follow(Texture indices, float* marks) { marks[int(tex1D<float>(indices, 0))] += 1; }

CASE(repeats) {
  const auto array = array_of(Floats{0}, {1});
  const Texture texture = texture_of(array);
  float* const marks = on_device<float>(2);
  for (int launch = 0; launch < 4; ++launch) {
    if (launch == 3) fill(array.res.array.array, Floats{1});
    follow<<<1, 1>>>(texture, marks);
  }
  CHECK(fetch(marks + 1) == 1);
}
