#include "drivers/cuda/registry.hpp"

#include "drivers/cuda/status.hpp"
#include "toolchain/fat_binary.hpp"

namespace ppt::cuda {
namespace {

using toolchain::FatHeader;

/// `__fatBinC_Wrapper_t`.
struct Wrapper {
  static constexpr int kLinked = 2;  ///< the version that `nvcc -rdc` writes

  int magic;
  int version;
  const FatHeader* data;
  const FatHeader* const* linked_from;  ///< ends with a null
};

std::string_view bytes_of(const FatHeader& fat) {
  if (fat.magic != FatHeader::kMagic) return {};
  return {reinterpret_cast<const char*>(&fat), fat.header_bytes + fat.payload_bytes};
}

}  // namespace

device::Module& Registry::Binary::in(device::Context& context) {
  if (module == nullptr) module = &context.load(image);
  return *module;
}

Registry::Binary& Registry::add_binary(const void* wrapper) {
  const Wrapper& given = *static_cast<const Wrapper*>(wrapper);
  Binary& binary = binaries_.emplace_back();
  handles_[&binary] = &binary;
  binary.image.bytes = bytes_of(*given.data);
  if (given.version == Wrapper::kLinked && given.linked_from != nullptr) {
    for (const auto* fat = given.linked_from; *fat != nullptr; ++fat)
      binary.image.linked_from.push_back(bytes_of(**fat));
  }
  return binary;
}

void Registry::add_function(Binary& binary, const void* host, const char* name) {
  kernels_[host] = {&binary, name};
}

void Registry::add_variable(Binary& binary, const void* host, const char* name) {
  variables_[host] = {&binary, name};
}

Registry::Binary& Registry::load(std::string_view image) {
  Binary& binary = binaries_.emplace_back();
  handles_[&binary] = &binary;
  binary.own_bytes = image;
  binary.image.bytes = binary.own_bytes;
  return binary;
}

void Registry::unload(const void* handle) {
  for (const std::string& name : binary(handle).kernels) kernels_.erase(&name);
  handles_.erase(handle);
}

Registry::Binary& Registry::binary(const void* handle) {
  require(handles_.contains(handle), Status::kInvalidResourceHandle);
  return *handles_.at(handle);
}

const void* Registry::kernel_named(Binary& binary, const std::string& name,
                                   device::Context& context) {
  require(binary.in(context).has_kernel(name), Status::kSymbolNotFound);
  const void* const handle = &*binary.kernels.insert(name).first;
  kernels_[handle] = {&binary, name};
  return handle;
}

Registry::Binary& Registry::binary_of(const void* kernel) {
  require(kernels_.contains(kernel), Status::kInvalidDeviceFunction);
  return *kernels_.at(kernel).binary;
}

device::Function& Registry::function(const void* host, device::Context& context) {
  const auto found = kernels_.find(host);
  if (found == kernels_.end()) {
    using enum device::Problem;
    throw device::Failure(host == nullptr ? kNoSuchKernel : kInvalidHandle,
                          "the function is no registered kernel");
  }
  return found->second.binary->in(context).function(found->second.name);
}

emulator::Module::Variable Registry::variable(const void* host, device::Context& context) {
  const auto found = variables_.find(host);
  if (found == variables_.end()) {
    throw Refusal(Status::kInvalidSymbol, "the symbol is no __device__ or __constant__ variable");
  }
  return found->second.binary->in(context).variable(found->second.name);
}

void Registry::place_managed(Binary& binary, device::Context& context) {
  for (; !binary.unplaced.empty(); binary.unplaced.pop_back()) {
    const auto& [slot, name] = binary.unplaced.back();
    const auto [address, size] = binary.in(context).variable(name);
    *slot = device::pointer_to(address);
    context.memory.device().note_managed(device::range_of(*slot, size));
    add_variable(binary, *slot, name.c_str());
  }
}

const std::string* Registry::name_of(const void* host) const {
  const auto found = kernels_.find(host);
  return found == kernels_.end() ? nullptr : &found->second.name;
}

const std::string& Registry::known_name_of(const void* host) const {
  require(kernels_.contains(host), Status::kInvalidDeviceFunction);
  return kernels_.at(host).name;
}

}  // namespace ppt::cuda
