#include "device/pools.hpp"

#include <fmt/format.h>

namespace ppt::device {
namespace {

/// The unit in which a pool reserves memory, as on an H100.
constexpr Bytes kChunk{32U << 20U};

Bytes whole_chunks(Bytes size) { return {round_up(size.value, kChunk.value)}; }

}  // namespace

Pools::Pools(Memory& memory) : memory_(memory) {
  memory_.on_shortage = [this] { trim_all(); };
}

PoolHandle Pools::create(Memory::Kind kind, Bytes limit) {
  const auto pool = std::make_shared<Pool>();
  pool->kind = kind;
  pool->is_open_to_device = kind != Memory::Kind::kPinned;
  if (limit.value > 0) pool->limit = whole_chunks(std::min(limit, kAddressSpace));
  return pools_.add(pool);
}

void Pools::destroy(PoolHandle handle) {
  Pool& pool = at(handle);
  if (handle == default_of(pool.kind))
    throw Failure(Problem::kInvalidValue, "a default pool cannot be destroyed");
  if (handle == current_of(pool.kind)) current_.erase(pool.kind);
  trim(pool, {});
  pools_.remove(handle);
}

PoolHandle Pools::default_of(Memory::Kind kind) {
  if (!defaults_.contains(kind)) defaults_[kind] = create(kind, {});
  return defaults_[kind];
}

PoolHandle Pools::current_of(Memory::Kind kind) {
  return current_.contains(kind) ? current_[kind] : default_of(kind);
}

void* Pools::allocate(PoolHandle handle, Bytes size) {
  const std::shared_ptr<Pool> pool = pools_.at(handle);
  if (size.value == 0) return nullptr;
  void* const begin = memory_.allocate_uncharged(size, pool->kind);
  try {
    take(*pool, size);
  } catch (const Failure&) {
    memory_.release(begin);
    throw;
  }
  owners_.insert_or_assign(address_of(begin), Owner{handle, pool});
  return begin;
}

std::optional<PoolHandle> Pools::owner_of(const void* begin) const {
  const auto found = owners_.find(address_of(begin));
  return found == owners_.end() ? std::nullopt : std::optional(found->second.handle);
}

void Pools::release(void* begin) {
  const auto [handle, pool] = owners_.at(address_of(begin));
  owners_.erase(address_of(begin));
  pool->used.set(pool->used.current - memory_.find(begin)->size);
  memory_.release(begin);
  if (!pools_.all().contains(handle)) trim(*pool, {});
}

void Pools::take(Pool& pool, Bytes size) {
  const Bytes needed = whole_chunks(pool.used.current + size);
  if (needed > pool.limit) {
    throw Failure(Problem::kOutOfMemory,
                  fmt::format("there is no room for {} B in a pool of at most {} B", size.value,
                              pool.limit.value));
  }
  if (needed > pool.reserved.current) {
    // A shortage trims every pool, so this one first gives up its spare chunks by itself.
    trim(pool, {});
    if (pool.kind == Memory::Kind::kDevice) memory_.charge(needed - pool.reserved.current);
    pool.reserved.set(needed);
  }
  pool.used.set(pool.used.current + size);
}

void Pools::trim(Pool& pool, Bytes kept) {
  const Bytes left = whole_chunks(std::clamp(kept, pool.used.current, pool.reserved.current));
  if (pool.kind == Memory::Kind::kDevice) memory_.refund(pool.reserved.current - left);
  pool.reserved.current = left;
}

void Pools::release_excess() {
  for (const auto& [handle, pool] : pools_.all())
    trim(*pool, {pool->threshold.value / kChunk.value * kChunk.value});
}

void Pools::trim_all() {
  for (const auto& [handle, pool] : pools_.all()) trim(*pool, {});
  trim(of_graphs_, {});
}

void Pools::reset() {
  while (!owners_.empty()) release(pointer_to(owners_.begin()->first));
  of_graphs_.used = {};
  trim_all();
  of_graphs_ = {};
  pools_.all().clear();
  defaults_.clear();
  current_.clear();
}

}  // namespace ppt::device
