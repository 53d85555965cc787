#pragma once

#include <array>
#include <optional>

#include "core/hardware/gpu.hpp"

namespace ppt::cuda {

/// The device's place on the PCIe bus, as domain, bus, device and function.
inline constexpr const char* kBusId = "0000:01:00.0";

using Uuid = std::array<char, 16>;

/// It is the same for every run on one GPU's description.
Uuid uuid_of(const Gpu& gpu);

/// The domains of memory synchronisation. Which one a kernel is in changes nothing here.
unsigned sync_domains(const Gpu& gpu);

/// The value of a `cudaDeviceAttr` or `CUdevice_attribute`, which are numbered alike, if it is one.
std::optional<int> attribute_of(const Gpu& gpu, int attribute);

/// Fills a `cudaDeviceProp` as that major version of CUDA lays it out.
void write_properties(const Gpu& gpu, int major, void* properties);

}  // namespace ppt::cuda
