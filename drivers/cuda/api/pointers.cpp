// What a program can ask about a pointer.

#include <cstring>

#include "drivers/cuda/call.hpp"
#include "drivers/cuda/context_handles.hpp"

namespace ppt::cuda {

using device::is_on_host;
using device::Memory;
using device::pointer_to;

namespace {

constexpr int kNoDevice = -2;

/// The start of `cudaPointerAttributes`.
struct PointerAttributes {
  enum Type : int { kUnregistered, kHost, kDevice, kManaged };

  Type type;
  int device;
  const void* on_device;
  const void* on_host;
};

/// `CUpointer_attribute`.
enum class PointerAttribute : int {
  kContext = 1,
  kMemoryType = 2,
  kDevicePointer = 3,
  kHostPointer = 4,
  kSynchronizesCopies = 6,
  kBufferId = 7,
  kIsManaged = 8,
  kDevice = 9,
  kHasLegacyIpc = 10,
  kRangeStart = 11,
  kRangeSize = 12,
  kIsMapped = 13,
  kHandleTypes = 14,
  kHasRdma = 15,
  kAccess = 16,
  kPool = 17,
  kMappingSize = 18,
  kMappingStart = 19,
  kBlockId = 20,
  kCanDecompress = 21,
};

/// What the driver knows of a pointer. These defaults are those of one that it does not know.
struct PointerFacts {
  ContextHandle context{};
  unsigned memory_type = 0;
  const void* on_device = nullptr;
  const void* on_host = nullptr;
  Memory::Record record;
  bool is_managed = false;
  int device = kNoDevice;
  emulator::AddressRange range;    ///< of addresses, which may be only reserved
  emulator::AddressRange mapping;  ///< the part of them that one piece of memory backs
  unsigned access = 0;
  device::PoolHandle pool{};
};

std::optional<PointerFacts> facts_of(Context& context, const void* pointer) {
  constexpr unsigned kOnHost = 1;    // CU_MEMORYTYPE_HOST
  constexpr unsigned kOnDevice = 2;  // CU_MEMORYTYPE_DEVICE, which managed memory has too
  constexpr unsigned kReadWrite = 3;
  const Address address = device::address_of(pointer);
  const Memory::Allocation* const found = context.memory.find(pointer);
  const emulator::AddressRange* const reserved = context.virtual_memory.reservation_at(address);
  if (found == nullptr && reserved == nullptr) return std::nullopt;
  PointerFacts facts;
  const ContextHandle current = ContextHandles::current();
  facts.context = current == ContextHandle::kNone ? ContextHandle::kPrimary : current;
  facts.memory_type = is_on_host(found) ? kOnHost : kOnDevice;
  facts.is_managed = context.memory.is_managed(pointer);
  facts.on_device = pointer;
  if (facts.is_managed || is_on_host(found)) facts.on_host = pointer;
  facts.device = 0;
  if (reserved != nullptr) {
    facts.range = *reserved;
    if (const auto* const mapping = context.virtual_memory.mapping_at(address)) {
      facts.mapping = mapping->range;
      facts.access = static_cast<unsigned>(mapping->access);
    }
    return facts;
  }
  if (const Memory::Record* const record = context.memory.record_of(*found)) facts.record = *record;
  facts.range = facts.mapping = context.memory.device().array_at(address);
  facts.access = kReadWrite;
  facts.pool = context.pools.owner_of(pointer_to(found->begin)).value_or(device::PoolHandle{});
  if (facts.pool != device::PoolHandle{}) facts.context = ContextHandle::kNone;
  return facts;
}

void write_attribute(const PointerFacts& facts, PointerAttribute attribute, void* to) {
  require(to != nullptr);
  const auto give = [&](auto value) { std::memcpy(to, &value, sizeof value); };
  const auto give_truth = [&](bool value) { give(value ? 1U : 0U); };
  using enum PointerAttribute;
  switch (attribute) {
    case kContext: return give(facts.context);
    case kMemoryType: return give(facts.memory_type);
    case kDevicePointer: return give(raw(device::address_of(facts.on_device)));
    case kHostPointer: return give(raw(device::address_of(facts.on_host)));
    case kSynchronizesCopies:
      return give_truth(facts.record.synchronizes_copies || facts.is_managed);
    case kBufferId:
    case kBlockId: return give(facts.record.id);
    case kIsManaged: return give_truth(facts.is_managed);
    case kDevice: return give(facts.device);
    case kRangeStart: return give(facts.range.begin);
    case kRangeSize: return give(facts.range.size());
    case kIsMapped: return give_truth(facts.mapping.size() > 0);
    case kAccess: return give(facts.access);
    case kPool: return give(facts.pool);
    case kMappingSize: return give(facts.mapping.size());
    case kMappingStart: return give(facts.mapping.begin);
    case kHandleTypes: return give(std::uint64_t{0});
    case kHasLegacyIpc:
    case kHasRdma:
    case kCanDecompress: return give_truth(false);
  }
  throw Refusal(Status::kInvalidValue);
}

}  // namespace

PPT_API Status cudaPointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  return call([&](Context& context) {
    const Memory::Allocation* const found = context.memory.find(pointer);
    PointerAttributes& result = pointee(attributes);
    if (found == nullptr) {
      const void* const on_device = context.memory.reaches_pageable() ? pointer : nullptr;
      result = {PointerAttributes::kUnregistered, kNoDevice, on_device, pointer};
    } else if (is_on_host(found)) {
      result = {PointerAttributes::kHost, 0, pointer, pointer};
    } else if (context.memory.is_managed(pointer)) {
      result = {PointerAttributes::kManaged, 0, pointer, pointer};
    } else {
      result = {PointerAttributes::kDevice, 0, pointer, nullptr};
    }
  });
}

PPT_API Status cuPointerGetAttribute(void* value, PointerAttribute attribute, const void* pointer) {
  return driver_call([&](Context& context) {
    const std::optional<PointerFacts> facts = facts_of(context, pointer);
    require(facts && (attribute != PointerAttribute::kHostPointer || facts->on_host != nullptr));
    write_attribute(*facts, attribute, value);
  });
}

/// Unlike the call for one attribute, it takes any pointer.
PPT_API Status cuPointerGetAttributes(unsigned count, const PointerAttribute* attributes,
                                      void* const* values, const void* pointer) {
  return driver_call([&](Context& context) {
    require(attributes != nullptr && values != nullptr);
    const PointerFacts facts = facts_of(context, pointer).value_or(PointerFacts{});
    for (unsigned i = 0; i < count; ++i) write_attribute(facts, attributes[i], values[i]);
  });
}

PPT_API Status cuPointerSetAttribute(const unsigned* value, PointerAttribute attribute,
                                     const void* pointer) {
  return driver_call([&](Context& context) {
    const Memory::Allocation* const found = context.memory.find(pointer);
    require(found != nullptr && attribute == PointerAttribute::kSynchronizesCopies);
    pointee(context.memory.record_of(*found)).synchronizes_copies = pointee(value) != 0;
  });
}

PPT_API Status cuMemGetAddressRange_v2(std::uint64_t* begin, std::size_t* size,
                                       const void* pointer) {
  return driver_call([&](Context& context) {
    const emulator::AddressRange range =
        facts_of(context, pointer).value_or(PointerFacts{}).mapping;
    require(range.size() > 0, Status::kSymbolNotFound);  // the driver's CUDA_ERROR_NOT_FOUND
    if (begin != nullptr) *begin = range.begin;
    if (size != nullptr) *size = range.size();
  });
}

}  // namespace ppt::cuda
