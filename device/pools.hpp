#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "device/handles.hpp"
#include "device/memory.hpp"

namespace ppt::device {

enum class PoolHandle : std::uintptr_t {};

/// An amount of memory, and the most that it has been.
struct Gauge {
  Bytes current;
  Bytes highest;

  void set(Bytes now) { highest = std::max(highest, current = now); }
};

/// A pool reserves whole chunks of the GPU's capacity, and keeps them when its allocations are
/// freed. Only those amounts are followed: the addresses come from Memory, as any others do.
struct Pool {
  Memory::Kind kind = Memory::Kind::kDevice;
  Bytes limit{UINT64_MAX};
  Bytes threshold;  ///< what it keeps reserved when the host waits for the device
  Gauge used;
  Gauge reserved;
  /// These are only read back. Work runs in the order of the calls, so all reuse is safe.
  std::array<int, 3> reuse_policies{1, 1, 1};
  bool is_open_to_device = true;
};

/// The pools of the stream-ordered allocator. Its calls throw a Failure.
class Pools {
 public:
  explicit Pools(Memory& memory);
  Pools(const Pools&) = delete;
  Pools& operator=(const Pools&) = delete;
  ~Pools() { memory_.on_shortage = nullptr; }

  /// A `limit` of zero is none.
  PoolHandle create(Memory::Kind kind, Bytes limit);
  /// The pool's allocations stay valid until they are freed.
  void destroy(PoolHandle handle);
  Pool& at(PoolHandle handle) { return *pools_.at(handle); }
  /// The pool that the allocation nodes of all graphs draw on.
  Pool& of_graphs() { return of_graphs_; }

  PoolHandle default_of(Memory::Kind kind);
  PoolHandle current_of(Memory::Kind kind);
  void make_current(PoolHandle handle) { current_[at(handle).kind] = handle; }

  /// Null for no bytes.
  void* allocate(PoolHandle handle, Bytes size);
  /// The pool of the allocation that begins there, if it has one.
  [[nodiscard]] std::optional<PoolHandle> owner_of(const void* begin) const;
  /// The allocation must have an owner.
  void release(void* begin);

  /// Counts bytes as used, and reserves the chunks that they need.
  void take(Pool& pool, Bytes size);
  /// Gives up reserved chunks that are not in use, but keeps at least `kept` bytes.
  void trim(Pool& pool, Bytes kept);
  /// Trims each pool to at most its threshold.
  void release_excess();
  /// Destroys every pool, and frees the allocations of all.
  void reset();

 private:
  struct Owner {
    PoolHandle handle{};
    std::shared_ptr<Pool> pool;
  };

  void trim_all();

  Memory& memory_;
  Handles<PoolHandle, std::shared_ptr<Pool>, Problem::kInvalidValue> pools_;
  Pool of_graphs_;
  std::map<Memory::Kind, PoolHandle> defaults_;
  std::map<Memory::Kind, PoolHandle> current_;
  std::map<Address, Owner> owners_;
};

}  // namespace ppt::device
