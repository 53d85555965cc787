#pragma once

#include <bit>
#include <cstdint>
#include <set>

namespace ppt::cuda {

/// `CUcontext`.
enum class ContextHandle : std::uintptr_t { kNone = 0, kPrimary = 0x100 };

/// The contexts that a program has, and each thread's stack of them. All stand for the one
/// device::Context. Only for use inside a call.
class ContextHandles {
 public:
  /// It becomes the thread's current context.
  ContextHandle create();
  void destroy(ContextHandle handle);
  void require_known(ContextHandle handle) const;

  void retain_primary();
  void release_primary();
  /// The program has reset the primary context, which is inactive until its next use.
  void deactivate_primary() { is_primary_active_ = false; }
  [[nodiscard]] bool is_primary_active() const { return is_primary_active_; }
  /// Whether any context is left that can own memory, streams and the like.
  [[nodiscard]] bool any() const { return is_primary_active_ || !created_.empty(); }

  /// As the runtime does: a thread with no context gets the primary one.
  void use_any();
  /// `kNone` if the thread has none.
  static ContextHandle current();
  void push(ContextHandle handle) const;
  static ContextHandle pop();
  /// `kNone` only removes the current one.
  void replace_current(ContextHandle handle) const;

 private:
  std::set<ContextHandle> created_;
  ContextHandle last_ = ContextHandle::kPrimary;
  unsigned primary_holders_ = 0;  // the runtime is one, from its first call on
  bool runtime_holds_primary_ = false;
  bool is_primary_active_ = false;
};

ContextHandles& context_handles();

/// A context's flags may ask its waits to spin, to yield or to block, but for only one of those.
inline bool has_one_way_to_wait(unsigned flags) {
  constexpr unsigned kWaysToWait = 7;
  return std::popcount(flags & kWaysToWait) <= 1;
}

}  // namespace ppt::cuda
