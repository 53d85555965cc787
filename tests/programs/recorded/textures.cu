// Fetches at random places, from textures of each format, shape and mode.
#include "recorded.cuh"

constexpr int kFetches = 1024;

enum Shape {
  kLine,
  kPlane,
  kVolume,
  kCube,
  kLevels,
  kGradients,
  kVolumeGradients,
  kGather,
  kLineLayer,
  kIntegers
};

struct Place {
  float x, y, z;
  float4 along_x, along_y;
};

__global__ void fetch(Shape shape, cudaTextureObject_t texture, const Place* places, float4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [x, y, z, along_x, along_y] = places[i];
  if (shape == kLine) out[i] = tex1D<float4>(texture, x);
  if (shape == kPlane) out[i] = tex2D<float4>(texture, x, y);
  if (shape == kVolume) out[i] = tex3D<float4>(texture, x, y, z);
  if (shape == kCube) out[i] = texCubemap<float4>(texture, x, y, z);
  if (shape == kLevels) out[i] = tex2DLod<float4>(texture, x, y, z);
  if (shape == kGradients)
    out[i] = tex2DGrad<float4>(texture, x, y, {along_x.x, along_x.y}, {along_y.x, along_y.y});
  if (shape == kLineLayer) out[i] = tex1DLayered<float4>(texture, x, 1);
  if (shape == kIntegers) reinterpret_cast<uint4*>(out)[i] = tex2D<uint4>(texture, x, y);
  if (shape == kGather) out[i] = tex2Dgather<float4>(texture, x, y, 0);
}

// This is a kernel of its own because its machine code calls the driver, so it runs from PTX.
__global__ void fetch_by_volume_gradients(Shape, cudaTextureObject_t texture, const Place* places,
                                          float4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto [x, y, z, along_x, along_y] = places[i];
  out[i] = tex3DGrad<float4>(texture, x, y, z, along_x, along_y);
}

struct TexelPlace {
  u32 x, y, z, level, channel;
};
struct Texels {
  const char* name;
  cudaChannelFormatKind kind;
  int bits;
  u64 (*draw)(Random&, TexelPlace);
  int channels = 4;
};

u64 any_bits(Random& random, TexelPlace) { return random.bits(); }
constexpr auto kFloat = cudaChannelFormatKindFloat;
// With these two, each channel of a result is the weight of one texel.
const Texels kEvenWeights{
    "even_weights", kFloat, 32, [](Random&, TexelPlace p) {
      return bits_of<float>(p.x % 2 + p.y % 2 * 2 == p.channel && (p.z + p.level) % 2 == 0);
    }};
const Texels kOddWeights{
    "odd_weights", kFloat, 32, [](Random&, TexelPlace p) {
      return bits_of<float>(p.x % 2 + p.y % 2 * 2 == p.channel && (p.z + p.level) % 2 == 1);
    }};
const Texels kPlaces{"places", kFloat, 32, [](Random&, TexelPlace p) {
                       const u32 values[] = {p.x, p.y, p.z, p.level};
                       return bits_of<float>(values[p.channel]);
                     }};
const Texels kFloats{"f32", kFloat, 32, [](Random& r, TexelPlace) { return kF32.near_one(r, 3); },
                     1};
const Texels kBytes{"u8", cudaChannelFormatKindUnsigned, 8, any_bits};
const Texels kFormats[] = {
    kEvenWeights,
    kFloats,
    {"wide_f32", kFloat, 32, [](Random& r, TexelPlace) { return kF32.near_one(r, 20); }, 2},
    {"special_f32", kFloat, 32,
     [](Random& r, TexelPlace) { return r.one_in(2) ? kF32.special(r) : kF32.number(r, 0, 2); }, 1},
    {"f16", kFloat, 16, [](Random& r, TexelPlace) { return kF16.near_one(r, 6); }, 2},
    {"special_f16", kFloat, 16,
     [](Random& r, TexelPlace) { return r.one_in(2) ? kF16.special(r) : kF16.number(r, 0, 2); }, 1},
    kBytes,
    {"s8", cudaChannelFormatKindSigned, 8, any_bits, 2},
    {"u16", cudaChannelFormatKindUnsigned, 16, any_bits, 2},
    {"s16", cudaChannelFormatKindSigned, 16, any_bits, 2},
};

struct Trial {
  Shape shape;
  cudaExtent extent;
  cudaTextureDesc how;
  float least, most;  // of the coordinates, in sizes of the texture
};

cudaTextureDesc reading(cudaTextureFilterMode filter,
                        cudaTextureAddressMode edge = cudaAddressModeClamp,
                        bool normalized = false) {
  cudaTextureDesc how{{edge, edge, edge}, filter};
  how.normalizedCoords = normalized;
  how.mipmapFilterMode = filter;
  how.maxMipmapLevelClamp = 99;
  return how;
}

void fill(cudaArray_t array, u32 level, const Texels& texels, Random& random,
          const std::string& name) {
  cudaMemcpy3DParms copy{};
  check(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  const u32 width = copy.extent.width, channels = texels.channels;
  const u32 height = copy.extent.height = std::max<size_t>(copy.extent.height, 1);
  copy.extent.depth = std::max<size_t>(copy.extent.depth, 1);
  const size_t pitch = width * channels * texels.bits / 8;
  u32 next = 0;
  auto bytes = elements(pitch * height * copy.extent.depth, texels.bits, [&] {
    const u32 i = next / channels, channel = next++ % channels;
    return texels.draw(random, {i % width, i / width % height, i / width / height, level, channel});
  });
  keep(name + ".input" + std::to_string(level), bytes);
  copy.srcPtr = {bytes.data(), pitch, 0, height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  check(cudaMemcpy3D(&copy));
}

cudaResourceDesc resource_for(const Trial& trial, const Texels& texels, const std::string& name) {
  Random random(name);
  const auto bits = [&](int channel) { return channel < texels.channels ? texels.bits : 0; };
  const cudaChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3), texels.kind};
  cudaResourceDesc resource{cudaResourceTypeArray};
  if (trial.shape < kLevels || trial.shape > kVolumeGradients) {
    const unsigned flags = trial.shape == kCube        ? cudaArrayCubemap
                           : trial.shape == kGather    ? cudaArrayTextureGather
                           : trial.shape == kLineLayer ? cudaArrayLayered
                                                       : 0;
    check(cudaMalloc3DArray(&resource.res.array.array, &format, trial.extent, flags));
    fill(resource.res.array.array, 0, texels, random, name);
    return resource;
  }
  constexpr u32 kLevelCount = 5;
  resource.resType = cudaResourceTypeMipmappedArray;
  check(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, trial.extent, kLevelCount));
  for (u32 number = 0; number < kLevelCount; ++number) {
    cudaArray_t level;
    check(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, number));
    fill(level, number, texels, random, name);
  }
  return resource;
}

// A quarter of the places lie where a weight or a texel is about to change.
std::vector<Place> places_for(const Trial& trial, Random random) {
  std::vector<Place> places(kFetches);
  for (int i = 0; i < kFetches; ++i) {
    const auto along = [&](size_t texels) {
      const float size = std::max<size_t>(texels, 1);
      float at = random.real(trial.least * size, trial.most * size);
      const int steps = random.one_of({1, 512});
      if (i % 4 == 0) at = std::round(at * steps) / steps;
      if (trial.how.normalizedCoords) at /= size;
      return i % 8 == 0 && at != 0 ? from_bits<float>(bits_of(at) + random.between(-2, 2)) : at;
    };
    const auto slope = [&] {
      const float length = random.real(-0.25, 0.25);
      return std::ldexp(length, -random.between(0, 2));
    };
    const auto [width, height, depth] = trial.extent;
    places[i] = {along(width),
                 along(height),
                 along(trial.shape == kCube ? width : depth),
                 {slope(), slope(), slope()},
                 {slope(), slope(), slope()}};
    if (trial.shape == kLevels) places[i].z = random.real(-0.5, 4.5);
    if (i % 4 == 1) places[i].along_x.y = places[i].along_x.z = 0;
    if (i % 4 == 1 || i % 4 == 2) places[i].along_y = {};
  }
  return places;
}

void record_fetches(const std::string& title, Trial trial, const Texels& texels) {
  const std::string name = title + "." + texels.name;
  if (texels.kind != kFloat && trial.shape != kIntegers)
    trial.how.readMode = cudaReadModeNormalizedFloat;
  const cudaResourceDesc resource = resource_for(trial, texels, name);
  cudaTextureObject_t texture;
  check(cudaCreateTextureObject(&texture, &resource, &trial.how, nullptr));
  const DeviceArray<Place> places(places_for(trial, Random(title)));
  keep(name + ".input", places.read());
  const DeviceArray<float4> results(kFetches);
  const auto kernel = trial.shape == kVolumeGradients ? fetch_by_volume_gradients : fetch;
  kernel<<<kFetches / 128, 128>>>(trial.shape, texture, places.data(), results.data());
  record(name, results.read());
}

constexpr auto kPoint = cudaFilterModePoint, kLinear = cudaFilterModeLinear;
constexpr auto kClamp = cudaAddressModeClamp;

CASE("formats") {
  for (const Texels& texels : kFormats) {
    record_fetches("point", {kPlane, {32, 32}, reading(kPoint), 0, 1}, texels);
    record_fetches("line", {kLine, {64}, reading(kLinear), 0, 1}, texels);
    record_fetches("plane", {kPlane, {16, 16}, reading(kLinear), -0.05, 1.05}, texels);
    record_fetches("volume", {kVolume, {8, 8, 8}, reading(kLinear), 0, 1}, texels);
  }
  record_fetches("volume", {kVolume, {8, 8, 8}, reading(kLinear), 0, 1}, kOddWeights);
  record_fetches("integers", {kIntegers, {32, 32}, reading(kPoint), 0, 1}, kFormats[7]);
}

CASE("sRGB") {
  for (const auto filter : {kPoint, kLinear}) {
    Trial trial{kPlane, {32, 32}, reading(filter), 0, 1};
    trial.how.sRGB = 1;
    record_fetches(filter == kPoint ? "srgb_point" : "srgb_linear", trial, kBytes);
  }
}

CASE("edges") {
  const char* const names[] = {"wrap", "clamp", "mirror", "border"};
  for (int edge = 0; edge < 4; ++edge) {
    for (const auto filter : {kPoint, kLinear}) {
      const std::string title = names[edge] + std::string(filter == kPoint ? "_point" : "_linear");
      Trial trial{
          kPlane, {13, 100}, reading(filter, cudaTextureAddressMode(edge), true), -1.5, 2.5};
      for (int i = 0; i < 4; ++i) trial.how.borderColor[i] = 0.3f + 0.5f * i;
      record_fetches(title, trial, kPlaces);
      if (edge != cudaAddressModeBorder) continue;
      trial.least = -0.1, trial.most = 1.1;
      for (const Texels& texels : {kBytes, kFormats[4], kFormats[7]})
        record_fetches(title, trial, texels);
    }
  }
  record_fetches("line_border", {kLine, {13}, reading(kLinear, cudaAddressModeBorder), -0.1, 1.1},
                 kPlaces);
  record_fetches("layer_border",
                 {kLineLayer, {13, 0, 2}, reading(kLinear, cudaAddressModeBorder), -0.1, 1.1},
                 kPlaces);
  record_fetches("long", {kLine, {30001}, reading(kLinear), 0, 1}, kEvenWeights);
  record_fetches("unnormalized_wrap",
                 {kPlane, {13, 7}, reading(kLinear, cudaAddressModeWrap), -1, 2}, kPlaces);
  record_fetches("unnormalized_mirror",
                 {kPlane, {13, 7}, reading(kLinear, cudaAddressModeMirror), -1, 2}, kPlaces);
  record_fetches("gather", {kGather, {13, 7}, reading(kLinear), -0.1, 1.1}, kFloats);
}

CASE("the precision of normalised coordinates") {
  const cudaExtent extents[] = {{1001},     {4001},       {8192},       {8193},
                                {16384},    {16385},      {32768},      {32769},
                                {65536},    {65537},      {131001},     {30001, 3},
                                {3, 30001}, {1001, 3, 3}, {3, 3, 3001}, {3, 3, 16001}};
  for (const cudaExtent extent : extents) {
    const Shape shape = extent.depth ? kVolume : extent.height ? kPlane : kLine;
    const std::string title = "normalized_" + std::to_string(extent.width) + "x" +
                              std::to_string(extent.height) + "x" + std::to_string(extent.depth);
    record_fetches(title, {shape, extent, reading(kLinear, kClamp, true), 0, 1}, kEvenWeights);
  }
}

CASE("a border's colour has the texels' format") {
  for (Texels texels : kFormats) {
    for (const Shape shape : {kPlane, kIntegers}) {
      if (shape == kIntegers && texels.kind == kFloat) continue;
      const std::string name =
          std::string(shape == kPlane ? "colours." : "integer_colours.") + texels.name;
      Random random(name);
      Trial trial{shape, {2, 2}, reading(kPoint, cudaAddressModeBorder)};
      if (texels.kind != kFloat && shape == kPlane)
        trial.how.readMode = cudaReadModeNormalizedFloat;
      const cudaResourceDesc resource = resource_for(trial, texels, name);
      constexpr int kColours = 128;
      const DeviceArray<Place> outside(std::vector<Place>{{-1, -1}});
      const DeviceArray<float4> results(kColours);
      std::vector<float> colours;
      for (int i = 0; i < kColours; ++i) {
        for (float& channel : trial.how.borderColor) {
          channel = i % 4 > 1 ? random.real(-1.2, 1.2)
                              : from_bits<float>(i % 4 ? kF32.special(random)
                                                       : kF32.near_one(random, 30));
          colours.push_back(channel);
        }
        cudaTextureObject_t texture;
        check(cudaCreateTextureObject(&texture, &resource, &trial.how, nullptr));
        fetch<<<1, 1>>>(shape, texture, outside.data(), results.data() + i);
      }
      keep(name + ".input", colours);
      record(name, results.read());
    }
  }
}

CASE("cubemaps") {
  Trial trial{kCube, {8, 8, 6}, reading(kPoint, kClamp, true), -1, 1};
  record_fetches("cube_point", trial, kPlaces);
  trial.how.filterMode = kLinear;
  record_fetches("cube_linear", trial, kPlaces);
  trial.how.seamlessCubemap = 1;
  record_fetches("cube_seamless", trial, kPlaces);
  trial.how = reading(kLinear, cudaAddressModeWrap, true);
  record_fetches("cube_wrap", trial, kPlaces);
}

CASE("mipmaps") {
  Trial trial{kLevels, {32, 32}, reading(kPoint, kClamp, true), 0, 1};
  record_fetches("nearest_level", trial, kPlaces);
  trial.how.mipmapFilterMode = kLinear;
  record_fetches("two_levels", trial, kPlaces);
  record_fetches("gradients", {kGradients, trial.extent, trial.how, 0, 1}, kPlaces);
  trial.how.filterMode = kLinear;
  for (const Texels& texels : {kEvenWeights, kOddWeights, kFloats, kBytes})
    record_fetches("trilinear", trial, texels);
  trial.how.disableTrilinearOptimization = 1;
  for (const Texels& texels : {kEvenWeights, kOddWeights, kPlaces})
    record_fetches("full_trilinear", trial, texels);
  record_fetches("full_gradients", {kGradients, trial.extent, trial.how, 0, 1}, kPlaces);
  trial.how.mipmapLevelBias = 0.3, trial.how.minMipmapLevelClamp = 0.6,
  trial.how.maxMipmapLevelClamp = 3.2;
  record_fetches("biased_levels", trial, kPlaces);
  trial.how.mipmapLevelBias = -0.7;
  record_fetches("lowered_levels", trial, kPlaces);
  trial.how = reading(kLinear, kClamp, true);
  record_fetches("volume_gradients", {kVolumeGradients, {16, 16, 16}, trial.how, 0, 1}, kPlaces);
  record_fetches("uneven_levels", {kLevels, {100, 37}, trial.how, 0, 1}, kPlaces);
}
