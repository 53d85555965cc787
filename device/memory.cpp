#include "device/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace ppt::device {
namespace {

constexpr std::uint64_t kAllocationUnit = 512;

Bytes whole_pages(Bytes size) { return {round_up(size.value, kDevicePage.value)}; }

/// Allocations of up to half a page share pages, and a larger one has its own.
Bytes part_in_shared_pages(Bytes size) {
  return {size.value <= kDevicePage.value / 2 ? round_up(size.value, kAllocationUnit) : 0};
}

bool is_mapped(const void* begin, Bytes size) {
  const std::uint64_t into_page = raw(address_of(begin)) % static_cast<unsigned>(getpagesize());
  void* const page = pointer_to(Address{raw(address_of(begin)) - into_page});
  return size < kAddressSpace && msync(page, into_page + size.value, MS_ASYNC) == 0;
}

/// What has stopped an allocation that the GPU has room for.
std::string hosts_limit(Bytes size) {
  constexpr int kStrictAccounting = 2;
  const std::uint64_t addresses = emulator::DeviceMemory::arena_size().value;
  rlimit data{};
  int overcommit = 0;
  std::ifstream("/proc/sys/vm/overcommit_memory") >> overcommit;
  if (size.value < addresses) {
    if (::getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur < addresses)
      return fmt::format("the host's 'ulimit -d' allows this process {} B", data.rlim_cur);
    if (overcommit == kStrictAccounting)
      return "the host counts untouched pages against its memory (vm.overcommit_memory is 2)";
  }
  return fmt::format(
      "the host has {} GiB of addresses for managed memory, and as many for the rest",
      addresses >> 30U);
}

Failure no_room(Bytes size, const std::string& reason) {
  return Failure(Problem::kOutOfMemory,
                 fmt::format("there is no room for {} B; {}", size.value, reason));
}

[[noreturn]] void refuse(const std::string& reason) {
  throw Failure(Problem::kInvalidValue, reason);
}

}  // namespace

void* Memory::allocate(Bytes size, Kind kind, unsigned flags) {
  if (size.value == 0) return nullptr;
  // Only device memory counts against the capacity: managed memory may exceed it.
  const Bytes charged = kind == Kind::kDevice ? size : Bytes{};
  require_room(charged, growth_by(charged));
  void* const begin = allocate_uncharged(size, kind);
  Record& record = records_.at(address_of(begin));
  record.flags = flags;
  record.charged = charged;
  used_ += growth_by(charged);
  in_shared_pages_ += part_in_shared_pages(charged);
  return begin;
}

Bytes Memory::growth_by(Bytes size) const {
  const Bytes small = part_in_shared_pages(size);
  if (small.value == 0) return whole_pages(std::min(size, kAddressSpace));
  return whole_pages(in_shared_pages_ + small) - whole_pages(in_shared_pages_);
}

void Memory::require_room(Bytes size, Bytes needed) const {
  if (needed > available() && on_shortage) on_shortage();
  if (needed <= available()) return;
  throw no_room(size,
                fmt::format("the GPU has {} B free (the key is dram.size)", available().value));
}

void Memory::charge(Bytes size) {
  require_room(size, size);
  used_ += size;
}

void Memory::discard(emulator::AddressRange range) {
  if (device_.before_release) device_.before_release(range);
  device_.clear(range);
}

void* Memory::allocate_uncharged(Bytes size, Kind kind) {
  std::optional<Allocation> made;
  try {
    made = device_.allocate(size, kind);
  } catch (const Error& error) {
    throw no_room(size, error.what());
  }
  if (!made) throw no_room(size, hosts_limit(size));
  records_[made->begin].id = ++last_id_;
  note_addresses(made->range());
  return pointer_to(made->begin);
}

emulator::AddressRange Memory::reserve(Bytes size, std::uint64_t alignment) {
  std::optional<emulator::AddressRange> range;
  try {
    range = device_.reserve(size, alignment);
  } catch (const Error& error) {
    throw no_room(size, error.what());
  }
  if (!range) throw no_room(size, "the host has no more addresses to reserve");
  note_addresses(*range);
  return *range;
}

void Memory::note_addresses(emulator::AddressRange range) {
  lowest_ = std::min(lowest_, Address{range.begin});
  highest_ = std::max(highest_, Address{range.end});
}

void Memory::adopt(void* host, Bytes size, unsigned flags) {
  require(size.value > 0 && is_mapped(host, size));
  require(device_.adopt(static_cast<std::byte*>(host), size), Problem::kAlreadyRegistered);
  records_[address_of(host)] = {++last_id_, flags, {}};
}

void Memory::release(void* begin) {
  const auto record = records_.extract(address_of(begin));
  require(!record.empty());
  const Allocation gone = *find(begin);
  const Bytes charged = record.mapped().charged;
  in_shared_pages_ = in_shared_pages_ - part_in_shared_pages(charged);
  refund(growth_by(charged));
  device_.release(gone.begin);
  if (gone.kind == Kind::kManaged) managed_.release(gone.range());
}

void Memory::release_all() {
  while (!records_.empty()) release(pointer_to(records_.begin()->first));
  std::vector<Address> of_kernels;
  for (const auto& [begin, allocation] : device_.allocations()) {
    if (allocation.kind == Kind::kHeap) of_kernels.push_back(begin);
  }
  for (const Address begin : of_kernels) device_.release(begin);
}

const Memory::Allocation* Memory::find(const void* pointer) const {
  return device_.find(address_of(pointer));
}

Memory::Record* Memory::record_of(const Allocation& allocation) {
  const auto found = records_.find(allocation.begin);
  return found == records_.end() ? nullptr : &found->second;
}

const Memory::Allocation* Memory::check(const void* begin, Bytes size, bool on_device) const {
  const Address address = address_of(begin);
  if (const Allocation* const allocation = find(begin)) {
    const std::uint64_t offset = raw(address) - raw(allocation->begin);
    if (size.value <= allocation->size.value - offset) return allocation;
    refuse(std::to_string(size.value) + " B from offset " + std::to_string(offset) +
           " overrun an allocation of " + std::to_string(allocation->size.value) + " B");
  }
  if ((on_device && !reaches_pageable_) || (address >= lowest_ && address <= highest_) ||
      device_.neighbour(address) != nullptr) {
    refuse("a device pointer lies in no allocation");
  }
  if (!is_mapped(begin, size)) refuse("a host pointer leads outside the program's memory");
  return nullptr;
}

void Memory::require_start(const void* begin, Kind kind) const {
  if (!records_.contains(address_of(begin)) || find(begin)->kind != kind)
    refuse("the pointer is not the start of such an allocation");
}

void Memory::require_managed(const void* begin, Bytes size) const {
  check(begin, size, true);
  require(is_managed(begin));
}

void Memory::require_movable(const void* begin, Bytes size) const {
  require(check(begin, size, true) == nullptr || is_managed(begin));
}

}  // namespace ppt::device
