#include "drivers/loader/patch.hpp"

#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <cstring>

namespace ppt::loader {
namespace {

/// Leaves the pages readable and executable, as a linker may have put any read-only part with code.
bool overwrite(std::uintptr_t address, const void* bytes, std::size_t count) {
  constexpr std::uintptr_t kPageBytes = 4096;
  void* const page = reinterpret_cast<void*>(address - (address % kPageBytes));
  const std::size_t size = (address % kPageBytes) + count;
  if (::mprotect(page, size, PROT_READ | PROT_WRITE) != 0) return false;
  std::memcpy(reinterpret_cast<void*>(address), bytes, count);
  return ::mprotect(page, size, PROT_READ | PROT_EXEC) == 0;
}

}  // namespace

bool redirect(std::uintptr_t base, const Elf64_Sym& function, std::uintptr_t target,
              Transfer transfer) {
  // Compilers start functions at multiples of this, so a shorter one has padding behind it.
  constexpr std::uintptr_t kFunctionAlignment = 16;
  // movabs $target, %rax; jmp or call *%rax; ret
  const std::uint8_t operation = transfer == Transfer::kJump ? 0xE0 : 0xD0;
  std::array<std::uint8_t, kCallBytes + 1> code{0x48, 0xB8, 0, 0,    0,         0,   0,
                                                0,    0,    0, 0xFF, operation, 0xC3};
  std::memcpy(&code[2], &target, sizeof target);

  const std::uintptr_t address = base + function.st_value;
  if (function.st_size < code.size() && address % kFunctionAlignment != 0) return false;
  return overwrite(address, code.data(), code.size());
}

bool rebind(const link_map& map, std::size_t number, std::uintptr_t target) {
  const Elf64_Dyn* table = map.l_ld;
  while (table->d_tag != DT_SYMTAB) ++table;
  // The loader has already added the file's address to this entry, and will add it to the value.
  const Elf64_Addr value = target - map.l_addr;
  return overwrite(table->d_un.d_ptr + (number * sizeof(Elf64_Sym)) + offsetof(Elf64_Sym, st_value),
                   &value, sizeof value);
}

}  // namespace ppt::loader
