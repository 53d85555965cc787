#pragma once

#include <elf.h>
#include <link.h>

#include <cstdint>

// Overwrites a function's start or symbol in memory, before any of its file's code has run.
namespace ppt::loader {

/// Only x86-64's instructions are written.
#ifdef __x86_64__
inline constexpr bool kCanPatch = true;
#else
inline constexpr bool kCanPatch = false;
#endif

/// The bytes of a function that come before the return address of `Transfer::kCall`.
inline constexpr std::uintptr_t kCallBytes = 12;

enum class Transfer : std::uint8_t {
  kJump,  ///< the target takes the function's place
  kCall,  ///< the function calls the target, which can tell its caller, and returns its result
};

/// `base` is the address at which the function's file is loaded. Returns whether it succeeded.
bool redirect(std::uintptr_t base, const Elf64_Sym& function, std::uintptr_t target,
              Transfer transfer);

/// Makes `dlsym` give `target` for the dynamic symbol of this number, whose function stays whole.
bool rebind(const link_map& map, std::size_t number, std::uintptr_t target);

}  // namespace ppt::loader
