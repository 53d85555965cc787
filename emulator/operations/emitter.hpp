#pragma once

#include <initializer_list>
#include <stdexcept>

#include "core/isa/modifiers.hpp"
#include "emulator/fault.hpp"
#include "emulator/ir/code_builder.hpp"

namespace ppt::emulator {

/// Why an instruction cannot be decoded. The kernel stops if it comes to that instruction.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Messages and reports skip such source files, for the line that the user wrote. nvcc finds its
/// own headers from its `bin` folder, and the others are the built-in functions of Triton and
/// Numba.
inline bool is_of_the_toolkit(const std::string& path) {
  const auto has = [&](const char* folder) { return path.find(folder) != std::string::npos; };
  return has("/bin/../") || has("/include/cccl/") || has("-linux/include/") ||
         path.starts_with("/usr/local/cuda") || path.starts_with("/usr/include/") ||
         has("-packages/nvidia/") || has("/triton/language/") || has("/numba/cuda/") ||
         has("-packages/numba/");
}

/// The part of a decoder's vocabulary that PTX and SASS share: an opcode's modifiers, and the
/// operations that one instruction becomes. A modifier that no one takes makes it unsupported.
class Emitter {
 public:
  using Words = std::initializer_list<std::string_view>;

  // Modifiers

  [[nodiscard]] std::string_view base() const { return parts_.base; }
  bool take(std::string_view modifier);
  /// The position in `choices` of the first modifier that is among them.
  std::optional<std::size_t> take_any(Words choices);
  std::size_t take_one(Words choices);
  /// Takes these modifiers, which change no result.
  void ignore(Words modifiers);
  /// The modifiers that have not been taken yet.
  [[nodiscard]] const std::vector<std::string_view>& modifiers() const { return parts_.modifiers; }

  // Operations

  void emit(const Op& op) const { builder_.emit(op); }
  /// Emits an operation whose result goes into a temporary register, and returns that register.
  Slot compute(const Operation& operation, Slot a, Slot b = kZero, Slot c = kZero,
               std::uint32_t detail = 0);
  /// Emits an operation whose result goes into a temporary predicate, and returns that predicate.
  Slot test(const Operation& operation, Slot a, Slot b = kZero, Slot c = kZero,
            std::uint32_t detail = 0);
  /// Has the operation that was just emitted round in this mode of <cfenv>.
  void round_last(int mode) const;
  /// Any function of predicates; see `operations::look_up` for the table.
  Slot combine(std::uint32_t table, Slot a, Slot b = kTrue, Slot c = kTrue);
  /// Moves `value` to `into`. If `value` was just computed, that operation is redirected instead:
  /// `value` is then gone, and may be 64 bits wide only if `bits` is 64.
  void assign(Slot into, Slot value, unsigned bits = 32);
  void assign_predicate(Slot into, Slot value);
  [[nodiscard]] Slot constant(std::uint64_t value) const { return builder_.constant(value); }
  /// Extends a value from 32 bits to 64.
  Slot lengthen(Slot value, bool sign);

  /// `clock64` or `%globaltimer`, into a temporary.
  Slot read_clock(bool in_nanoseconds);
  void sleep(Slot nanoseconds);

  void stop(Fault::Kind kind, std::string message);

  /// The instruction as the trace shows it.
  [[nodiscard]] Instruction& instruction() { return instruction_; }
  /// The present instruction's id in the code's table.
  [[nodiscard]] std::uint32_t id() const {
    return static_cast<std::uint32_t>(builder_.code().places.size());
  }
  [[nodiscard]] CodeBuilder& builder() const { return builder_; }

 protected:
  Emitter(CodeBuilder& builder, std::string_view opcode) : parts_(opcode), builder_(builder) {}

  /// What is emitted until `end_guard` runs where `predicate ^ inverse` holds.
  void begin_guard(Slot predicate, Mask inverse);
  void end_guard();
  void require_all_modifiers_taken() const;
  /// Takes back the instruction's operations, and stops the kernel in their place. It does so even
  /// under a guard that is false, since the guard may be what is wrong.
  void stop_instead(const Unsupported& reason);
  void note_read(Register one);
  void note_write(Register one);

  OpcodeParts parts_;

 private:
  [[nodiscard]] Op* just_computed(Slot value, bool predicate) const;

  CodeBuilder& builder_;
  Instruction instruction_;
  std::size_t guard_at_ = 0;
  std::size_t computed_at_ = 0;  // the builder's size after the last `compute` or `test`
  bool computed_predicate_ = false;
};

}  // namespace ppt::emulator
