#include "drivers/cuda/properties.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>

#include "core/hardware/persisting_l2.hpp"
#include "device/launch_checks.hpp"

namespace ppt::cuda {
namespace {

/// What a property is in `cudaDeviceProp`.
enum class Field : std::uint8_t { kInt, kSize, kIntIn12, kIntIn13, kNone };

struct Property {
  int attribute;  ///< its `cudaDeviceAttr`, or 0
  std::uint64_t value;
  Field field = Field::kInt;
};

constexpr int kLastAttribute = 147;
constexpr std::size_t kNameBytes = 256;
constexpr std::size_t kHeadBytes = 284;  // the name, the UUID, the LUID and its mask

std::uint64_t kilohertz(double hertz) {
  return static_cast<std::uint64_t>(std::round(hertz / 1e3));
}

std::uint64_t double_slowdown(const Gpu& gpu) {
  const double slowdown =
      ratio(gpu.isa.at("fp64").interval.value, gpu.isa.at("fp32").interval.value);
  return static_cast<std::uint64_t>(std::round(slowdown));
}

/// In the order of `cudaDeviceProp`, after its head. What this runtime lacks is reported as absent,
/// so that programs which ask can do without. The limits of textures are those of every GPU since
/// Pascal, for programs that only print them.
std::vector<Property> properties_of(const Gpu& gpu) {
  using enum Field;
  // Programs take twice the clock times the bus for the peak bandwidth.
  const double memory_clock = gpu.dram.bandwidth.value * gpu.clock.value * 4 / gpu.dram.bus_width;
  const unsigned threads = gpu.sm.threads_per_block;
  const auto has = [](bool feature) { return feature ? 1U : 0U; };
  // clang-format off
  return {
      {0, gpu.dram.size.value, kSize},                        // totalGlobalMem
      {8, device::default_shared_limit(gpu).value, kSize},            // sharedMemPerBlock
      {12, gpu.sm.registers_per_block},                       // regsPerBlock
      {10, kWarpSize},                                        // warpSize
      {11, INT_MAX, kSize},                                   // memPitch
      {1, threads},                                           // maxThreadsPerBlock
      {2, threads}, {3, threads}, {4, device::kMostBlockDepth},       // maxThreadsDim
      {5, device::kMostBlocks.x}, {6, device::kMostBlocks.y}, {7, device::kMostBlocks.z},  // maxGridSize
      {13, kilohertz(gpu.clock.value), kIntIn12},             // clockRate
      {9, 65536, kSize},                                      // totalConstMem
      {75, gpu.sm_version / 10}, {76, gpu.sm_version % 10},   // major, minor
      {14, 512, kSize}, {51, 32, kSize},                      // textureAlignment, ...PitchAlignment
      {15, 1, kIntIn12},                                      // deviceOverlap
      {16, gpu.sms},                                          // multiProcessorCount
      {17, 0, kIntIn12},                                      // kernelExecTimeoutEnabled
      {18, 0},                                                // integrated
      {19, 1},                                                // canMapHostMemory
      {20, 0, kIntIn12},                                      // computeMode
      {21, 131072}, {77, 32768}, {69, 1U << 28U, kIntIn12},   // maxTexture1D, Mipmap, Linear
      {22, 131072}, {23, 65536}, {73, 32768}, {74, 32768},    // maxTexture2D, Mipmap
      {70, 131072}, {71, 65000}, {72, 2097120},               // maxTexture2DLinear
      {45, 32768}, {46, 32768},                               // maxTexture2DGather
      {24, 16384}, {25, 16384}, {26, 16384},                  // maxTexture3D
      {47, 8192}, {48, 8192}, {49, 32768},                    // maxTexture3DAlt
      {52, 32768}, {42, 32768}, {43, 2048},                   // maxTextureCubemap, 1DLayered
      {27, 32768}, {28, 32768}, {29, 2048},                   // maxTexture2DLayered
      {53, 32768}, {54, 2046},                                // maxTextureCubemapLayered
      {55, 32768}, {56, 131072}, {57, 65536},                 // maxSurface1D, 2D
      {58, 16384}, {59, 16384}, {60, 16384},                  // maxSurface3D
      {61, 32768}, {62, 2048},                                // maxSurface1DLayered
      {63, 32768}, {64, 32768}, {65, 2048},                   // maxSurface2DLayered
      {66, 32768}, {67, 32768}, {68, 2046},                   // maxSurfaceCubemap, Layered
      {30, 512, kSize},                                       // surfaceAlignment
      {31, 1},                                                // concurrentKernels
      {32, has(gpu.dram.partial_write_reads)},                // ECCEnabled, which causes such reads
      {33, 1}, {34, 0}, {50, 0},                              // pciBusID, pciDeviceID, pciDomainID
      {35, 0},                                                // tccDriver
      {40, gpu.host.copy_engines},                            // asyncEngineCount
      {41, 1},                                                // unifiedAddressing
      {36, kilohertz(memory_clock), kIntIn12},                // memoryClockRate
      {37, gpu.dram.bus_width},                               // memoryBusWidth
      {38, gpu.l2.size.value},                                // l2CacheSize
      {108, most_persisting_l2(gpu).value},                   // persistingL2CacheMaxSize
      {39, std::uint64_t{gpu.sm.warps} * kWarpSize},          // maxThreadsPerMultiProcessor
      {78, 1},                                                // streamPrioritiesSupported
      {79, 1}, {80, 1},                                       // global and localL1CacheSupported
      {81, gpu.shared.size.value, kSize},                     // sharedMemPerMultiprocessor
      {82, gpu.sm.registers},                                 // regsPerMultiprocessor
      {83, 1},                                                // managedMemory
      {84, 0}, {85, 0},                                       // isMultiGpuBoard, ...GroupID
      {86, has(gpu.host.coherent)},                           // hostNativeAtomicSupported
      {87, double_slowdown(gpu), kIntIn12},                   // singleToDoublePrecisionPerfRatio
      {88, has(gpu.host.coherent)},                           // pageableMemoryAccess
      {89, 1},                                                // concurrentManagedAccess
      {90, 1},                                                // computePreemptionSupported
      {91, 1},                                                // canUseHostPointerForRegisteredMem
      {95, 1}, {96, 0, kIntIn12},                             // cooperativeLaunch, MultiDevice
      {97, gpu.shared.per_block.value, kSize},                // sharedMemPerBlockOptin
      {100, has(gpu.host.coherent)},                          // ...UsesHostPageTables
      {101, has(gpu.host.coherent)},                          // directManagedMemAccessFromHost
      {106, gpu.sm.blocks},                                   // maxBlocksPerMultiProcessor
      {109, Architecture(gpu.sm_version).largest_l2_window},  // accessPolicyMaxWindowSize
      {111, gpu.shared.reserved.value, kSize},                // reservedSharedMemPerBlock
      {99, 1}, {112, 0}, {113, 1},                            // hostRegister, sparse, ...ReadOnly
      {114, 0}, {115, 1},                                     // timelineSemaphore, memoryPools
      {116, 0}, {117, 0}, {118, 0}, {119, 0},                 // gpuDirectRDMA..., pools' handles
      {121, 0}, {125, 0},                                     // deferredMapping..., ipcEvent...
      {120, has(gpu.cluster.blocks > 0)}, {0, 0},             // clusterLaunch, unifiedFunction...
      {130, 0, kIntIn13}, {131, UINT_MAX, kIntIn13},          // deviceNumaConfig, Id: none is -1
      {102, 1, kNone},                                        // virtual memory management
      {126, sync_domains(gpu), kNone},                        // cudaDevAttrMemSyncDomainCount
      {44, 1, kNone},                                         // CAN_TEX2D_GATHER
      {127, has(gpu.cluster.blocks > 0), kNone},              // TENSOR_MAP_ACCESS_SUPPORTED
      {142, 1, kNone}, {144, 1, kNone},                       // pools on the host and its nodes
  };
  // clang-format on
}

}  // namespace

unsigned sync_domains(const Gpu& gpu) { return Architecture(gpu.sm_version).has_clusters ? 4 : 1; }

Uuid uuid_of(const Gpu& gpu) {
  Uuid uuid{};
  uuid.fill('.');  // CuPy ends it at the first zero.
  ("ppt " + gpu.name).copy(uuid.data(), uuid.size());
  return uuid;
}

std::optional<int> attribute_of(const Gpu& gpu, int attribute) {
  if (attribute < 1 || attribute > kLastAttribute) return std::nullopt;
  const std::vector<Property> properties = properties_of(gpu);
  const auto found = std::ranges::find(properties, attribute, &Property::attribute);
  return found == properties.end() ? 0 : static_cast<int>(found->value);
}

void write_properties(const Gpu& gpu, int major, void* properties) {
  auto* const bytes = static_cast<char*>(properties);
  std::memset(bytes, 0, major == 12 ? 1032 : 1008);
  gpu.description.copy(bytes, kNameBytes - 1);
  std::ranges::copy(uuid_of(gpu), bytes + kNameBytes);
  std::size_t offset = kHeadBytes;
  const auto append = [&](auto value) {
    offset = round_up(offset, sizeof value);
    std::memcpy(bytes + offset, &value, sizeof value);
    offset += sizeof value;
  };
  const Field of_this_version = major == 12 ? Field::kIntIn12 : Field::kIntIn13;
  for (const Property& property : properties_of(gpu)) {
    if (property.field == Field::kSize) append(property.value);
    if (property.field == Field::kInt || property.field == of_this_version) {
      append(static_cast<int>(property.value));
    }
  }
}

}  // namespace ppt::cuda
