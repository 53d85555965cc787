#pragma once

#include <memory>

#include "device/handles.hpp"
#include "device/memory.hpp"

namespace ppt::device {

enum class BackingHandle : std::uintptr_t {};

/// Reserves addresses, makes device memory that has none, and maps the one to the other. Its calls
/// throw a Failure.
class VirtualMemory {
 public:
  using Range = emulator::AddressRange;

  /// Physical memory, which lasts while it is held or mapped.
  struct Backing {
    Bytes size;
    int handle_types = 0;  ///< only read back
    /// The host's pages for it. They are shared, so that they can appear at several addresses.
    std::shared_ptr<void> pages;
    unsigned holders = 1;
    unsigned mappings = 0;
  };

  struct Mapping {
    Range range;
    BackingHandle backing{};
    int access = 0;  ///< as `CUmemAccess_flags`. With any, kernels can both read and write.
  };

  explicit VirtualMemory(Memory& memory) : memory_(memory) {}

  /// An `alignment` of zero is that of a page.
  Range reserve(Bytes size, std::uint64_t alignment);
  void unreserve(Range range);

  BackingHandle create(Bytes size, int handle_types);
  const Backing& at(BackingHandle handle) { return held(handle); }
  /// Holds the memory that is mapped there once more.
  BackingHandle retain(Address address);
  void release(BackingHandle handle);

  /// Kernels and copies can use the range only once it has been given access.
  void map(Range range, BackingHandle handle);
  /// The range of these two may have gaps, but no part of a mapping.
  void set_access(Range range, int access);
  void unmap(Range range);

  /// Null if there is none.
  [[nodiscard]] const Range* reservation_at(Address address) const;
  [[nodiscard]] const Mapping* mapping_at(Address address) const;

 private:
  Backing& held(BackingHandle handle);
  std::vector<Mapping*> whole_mappings(Range range);
  [[nodiscard]] bool has_mapping_in(Range range) const;
  void change_access(Mapping& mapping, int access);
  void drop_if_unused(BackingHandle handle);

  Memory& memory_;
  Handles<BackingHandle, Backing, Problem::kInvalidValue> backings_;
  std::map<std::uint64_t, Range> reservations_;  // by their ends
  std::map<std::uint64_t, Mapping> mappings_;    // by their ends
};

}  // namespace ppt::device
