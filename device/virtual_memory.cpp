#include "device/virtual_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

namespace ppt::device {
namespace {

[[noreturn]] void refuse(const char* reason) { throw Failure(Problem::kInvalidValue, reason); }

void require_whole_pages(std::uint64_t size) {
  if (size == 0 || size % kDevicePage.value != 0)
    refuse("a size or an address is no multiple of the granularity, which is 2 MiB");
}

void* or_out_of_memory(void* mapped) {
  if (mapped != MAP_FAILED) return mapped;
  throw Failure(Problem::kOutOfMemory, "the host refuses to map more memory");
}

/// At `place`, or anywhere if that is null.
void* map_zeros(void* place, std::uint64_t size) {
  const int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | (place != nullptr ? MAP_FIXED : 0);
  return or_out_of_memory(::mmap(place, size, PROT_READ | PROT_WRITE, flags, -1, 0));
}

}  // namespace

VirtualMemory::Range VirtualMemory::reserve(Bytes size, std::uint64_t alignment) {
  require_whole_pages(size.value);
  require(alignment == 0 || std::has_single_bit(alignment));
  const Range range = memory_.reserve(size, std::max(alignment, kDevicePage.value));
  return reservations_[range.end] = range;
}

void VirtualMemory::unreserve(Range range) {
  const Range* const found = reservation_at(Address{range.begin});
  if (found == nullptr || *found != range) refuse("the range is not one that was reserved");
  if (has_mapping_in(range)) refuse("memory is still mapped in the range");
  memory_.device().unreserve(range);
  reservations_.erase(range.end);
}

BackingHandle VirtualMemory::create(Bytes size, int handle_types) {
  require_whole_pages(size.value);
  memory_.charge(size);
  try {
    const std::shared_ptr<void> pages(map_zeros(nullptr, size.value),
                                      [size](void* begin) { ::munmap(begin, size.value); });
    return backings_.add({size, handle_types, pages});
  } catch (const Failure&) {
    memory_.refund(size);
    throw;
  }
}

BackingHandle VirtualMemory::retain(Address address) {
  const Mapping* const mapping = mapping_at(address);
  require(mapping != nullptr);
  ++backings_.at(mapping->backing).holders;
  return mapping->backing;
}

void VirtualMemory::release(BackingHandle handle) {
  --held(handle).holders;
  drop_if_unused(handle);
}

void VirtualMemory::map(Range range, BackingHandle handle) {
  Backing& backing = held(handle);
  require_whole_pages(range.begin);
  require_whole_pages(range.size());
  if (range.size() != backing.size.value)
    throw Failure(Problem::kNotSupported, "the range must be as large as the memory");
  const Range* const reservation = reservation_at(Address{range.begin});
  if (reservation == nullptr || !reservation->holds(range)) refuse("the range is not reserved");
  if (has_mapping_in(range)) refuse("part of the range is mapped already");
  // With an old size of zero, Linux maps shared pages a second time.
  or_out_of_memory(::mremap(backing.pages.get(), 0, range.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                            pointer_to(Address{range.begin})));
  ++backing.mappings;
  mappings_[range.end] = {range, handle};
  if (backing.mappings == 1) return;
  for (const auto& [end, mapping] : mappings_) {
    if (mapping.backing == handle) memory_.note_alias(mapping.range);
  }
}

void VirtualMemory::set_access(Range range, int access) {
  const std::vector<Mapping*> found = whole_mappings(range);
  if (found.empty() || found.front()->range.begin != range.begin ||
      found.back()->range.end != range.end)
    refuse("the range does not begin and end with mappings");
  for (Mapping* const mapping : found) change_access(*mapping, access);
}

void VirtualMemory::change_access(Mapping& mapping, int access) {
  if (mapping.access == 0 && access != 0) memory_.device().open(mapping.range);
  if (mapping.access != 0 && access == 0) memory_.device().close(mapping.range);
  mapping.access = access;
}

void VirtualMemory::unmap(Range range) {
  require_whole_pages(range.size());
  // A buffer that has grown may span several reservations.
  for (std::uint64_t at = range.begin; at < range.end;) {
    const Range* const reservation = reservation_at(Address{at});
    if (reservation == nullptr) refuse("the range is not reserved");
    at = reservation->end;
  }
  for (Mapping* const mapping : whole_mappings(range)) {
    change_access(*mapping, 0);
    const Mapping gone = *mapping;
    map_zeros(pointer_to(Address{gone.range.begin}), gone.range.size());
    mappings_.erase(gone.range.end);
    --backings_.at(gone.backing).mappings;
    drop_if_unused(gone.backing);
  }
}

const VirtualMemory::Range* VirtualMemory::reservation_at(Address address) const {
  const auto next = reservations_.upper_bound(raw(address));
  return next != reservations_.end() && next->second.begin <= raw(address) ? &next->second
                                                                           : nullptr;
}

const VirtualMemory::Mapping* VirtualMemory::mapping_at(Address address) const {
  const auto next = mappings_.upper_bound(raw(address));
  return has_mapping_in({raw(address), raw(address) + 1}) ? &next->second : nullptr;
}

VirtualMemory::Backing& VirtualMemory::held(BackingHandle handle) {
  Backing& backing = backings_.at(handle);
  require(backing.holders > 0);
  return backing;
}

std::vector<VirtualMemory::Mapping*> VirtualMemory::whole_mappings(Range range) {
  std::vector<Mapping*> found;
  for (auto next = mappings_.upper_bound(range.begin);
       next != mappings_.end() && next->second.range.overlaps(range); ++next) {
    if (!range.holds(next->second.range)) refuse("the range holds only a part of a mapping");
    found.push_back(&next->second);
  }
  return found;
}

bool VirtualMemory::has_mapping_in(Range range) const {
  const auto next = mappings_.upper_bound(range.begin);
  return next != mappings_.end() && next->second.range.overlaps(range);
}

void VirtualMemory::drop_if_unused(BackingHandle handle) {
  const Backing& backing = backings_.at(handle);
  if (backing.holders > 0 || backing.mappings > 0) return;
  memory_.refund(backing.size);
  backings_.remove(handle);
}

}  // namespace ppt::device
