#pragma once

#include <functional>

#include "device/failure.hpp"
#include "device/managed/managed_memory.hpp"

namespace ppt::device {

inline Address address_of(const void* pointer) {
  return Address{reinterpret_cast<std::uintptr_t>(pointer)};
}
// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(raw(address)); }
inline emulator::AddressRange range_of(const void* begin, Bytes size) {
  return {raw(address_of(begin)), raw(address_of(begin)) + size.value};
}

/// The unit in which a GPU maps memory.
inline constexpr Bytes kDevicePage{2U << 20U};
/// More than any allocation can have.
inline constexpr Bytes kAddressSpace{1ULL << 47U};

/// The program's allocations, within the GPU's capacity. Its calls throw a Failure.
class Memory {
 public:
  using Kind = emulator::DeviceMemory::Kind;
  using Allocation = emulator::DeviceMemory::Allocation;

  /// What is kept about each allocation that the program made.
  struct Record {
    std::uint64_t id = 0;  ///< never used twice
    unsigned flags = 0;
    Bytes charged;                     ///< its size, if that counts against the capacity
    bool synchronizes_copies = false;  ///< only read back
  };

  /// The capacity is that of the first GPU.
  explicit Memory(std::span<const Gpu> gpus)
      : capacity_(gpus.front().dram.size),
        reaches_pageable_(gpus.front().host.coherent),
        managed_(gpus, device_, used_) {}

  emulator::DeviceMemory& device() { return device_; }
  [[nodiscard]] const emulator::DeviceMemory& device() const { return device_; }
  ManagedMemory& managed() { return managed_; }
  /// Whether the GPU can address all of the host's memory.
  [[nodiscard]] bool reaches_pageable() const { return reaches_pageable_; }
  [[nodiscard]] Bytes available() const { return capacity_ - used_; }

  /// Null for no bytes.
  void* allocate(Bytes size, Kind kind, unsigned flags = 0);
  /// For an owner that charges for the room by itself, as a pool does.
  void* allocate_uncharged(Bytes size, Kind kind);
  /// Addresses alone, for VirtualMemory.
  emulator::AddressRange reserve(Bytes size, std::uint64_t alignment);
  /// Takes room of the GPU's capacity, or gives it back.
  void charge(Bytes size);
  void refund(Bytes size) { used_ = used_ - size; }
  /// The bytes read as zeros from now on, and take no memory of the host's.
  void discard(emulator::AddressRange range);
  void adopt(void* host, Bytes size, unsigned flags);
  void release(void* begin);
  /// Also what kernels allocated, but not the variables of modules.
  void release_all();

  /// Says that the range's bytes can be reached at another address too.
  void note_alias(emulator::AddressRange range) {
    aliased_.push_back(range);
    aliased_ = emulator::merged(aliased_);
  }
  /// All addresses for which that has ever been so.
  [[nodiscard]] const emulator::AddressRanges& aliased() const { return aliased_; }

  /// The allocation that holds this byte, or null.
  [[nodiscard]] const Allocation* find(const void* pointer) const;
  [[nodiscard]] bool is_managed(const void* pointer) const {
    return device_.is_managed(address_of(pointer));
  }
  /// Whether this byte is managed, and lies on the host alone.
  [[nodiscard]] bool has_moved_to_host(const void* pointer) const {
    return is_managed(pointer) && managed_.is_only_on_host(address_of(pointer));
  }
  /// Null for an allocation that a module or a kernel made.
  Record* record_of(const Allocation& allocation);

  /// Refuses bytes that a copy must not touch. Returns their allocation, or null for pageable
  /// memory, which is refused if they are to be `on_device` and the GPU cannot reach it.
  const Allocation* check(const void* begin, Bytes size, bool on_device) const;
  /// Refuses a pointer that is not the start of an allocation of this kind, as the program made it.
  void require_start(const void* begin, Kind kind) const;
  /// Refuses bytes that do not all lie in one managed allocation or variable.
  void require_managed(const void* begin, Bytes size) const;
  /// The same, but for pageable memory that the GPU can reach.
  void require_movable(const void* begin, Bytes size) const;

  /// If set, it can give up spare room before a charge fails.
  std::function<void()> on_shortage;

 private:
  /// What an allocation of device memory would add to the room in use.
  [[nodiscard]] Bytes growth_by(Bytes size) const;
  /// `needed` is the room that `size` bytes take.
  void require_room(Bytes size, Bytes needed) const;
  void note_addresses(emulator::AddressRange range);

  emulator::DeviceMemory device_;
  Bytes capacity_;
  bool reaches_pageable_;
  Bytes used_;
  Bytes in_shared_pages_;  // the sum of the small allocations
  ManagedMemory managed_;
  std::map<Address, Record> records_;
  emulator::AddressRanges aliased_;
  std::uint64_t last_id_ = 0;
  // All that was ever allocated lies between these, and so nothing of the host's does.
  Address lowest_{UINT64_MAX};
  Address highest_{};
};

/// Whether it is memory of the host's that kernels can address. It may be null.
inline bool is_on_host(const Memory::Allocation* allocation) {
  return allocation != nullptr && (allocation->kind == Memory::Kind::kPinned ||
                                   allocation->kind == Memory::Kind::kRegistered);
}

}  // namespace ppt::device
