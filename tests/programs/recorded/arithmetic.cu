// Single instructions on zeros, subnormal numbers, infinities, NaNs and ordinary numbers.
// The approximate ones are left out, since the emulator has the host's functions for them.
#include "recorded.cuh"

constexpr int kTrials = 512;

using Register_h = u16;
using Register_r = u32;
using Register_l = u64;

using Kernel = void (*)(const u64*, u64*);

void record_trials(const std::string& name, Kernel kernel, FloatFormat format, bool has_nans) {
  Random random(name);
  const u64 infinity = u64(format.top()) << format.fraction_bits;
  const DeviceArray<u8> operands(elements(3 * kTrials * sizeof(u64), format.bits(), [&] {
    if (random.one_in(2)) return format.near_one(random, random.one_of({2, 2, 40, 160}));
    const u64 special = format.special(random);
    return has_nans ? special : std::min(special, (special & format.sign()) | infinity);
  }));
  keep(name + ".input", operands.read());
  const DeviceArray<u64> results(kTrials);
  kernel<<<1, kTrials>>>(reinterpret_cast<const u64*>(operands.data()), results.data());
  record(name, results.read());
}

void record_instruction(const std::string& name, Kernel kernel, FloatFormat format) {
  record_trials(name, kernel, format, false);
  record_trials(name + ".nans", kernel, format, true);
}

#define OPERANDS1 " %0, %1;"
#define OPERANDS2 " %0, %1, %2;"
#define OPERANDS3 " %0, %1, %2, %3;"
#define OPERAND(size, i) #size(Register_##size(operands[3 * threadIdx.x + i]))
#define NAMED_INSTRUCTION(kernel, opcode, to, from, count, format) \
  __global__ void kernel(const u64* operands, u64* results) {      \
    Register_##to result;                                          \
    asm(opcode OPERANDS##count                                     \
        : "=" #to(result)                                          \
        : OPERAND(from, 0), OPERAND(from, 1), OPERAND(from, 2));   \
    results[threadIdx.x] = result;                                 \
  }                                                                \
  CASE(opcode) { record_instruction(opcode, kernel, format); }
// The sizes of the result and of the operands are the letters of inline assembly's constraints.
#define INSTRUCTION(...) NAMED_INSTRUCTION(JOIN(kernel_, __LINE__), __VA_ARGS__)

INSTRUCTION("add.f32", r, r, 2, kF32)
INSTRUCTION("mul.f32", r, r, 2, kF32)
INSTRUCTION("fma.rn.f32", r, r, 3, kF32)
INSTRUCTION("min.f32", r, r, 2, kF32)
INSTRUCTION("max.f32", r, r, 2, kF32)
INSTRUCTION("neg.f32", r, r, 1, kF32)
INSTRUCTION("abs.f32", r, r, 1, kF32)
INSTRUCTION("add.f64", l, l, 2, kF64)
INSTRUCTION("mul.f64", l, l, 2, kF64)
INSTRUCTION("fma.rn.f64", l, l, 3, kF64)
INSTRUCTION("min.f64", l, l, 2, kF64)
INSTRUCTION("max.f64", l, l, 2, kF64)
INSTRUCTION("neg.f64", l, l, 1, kF64)
INSTRUCTION("abs.f64", l, l, 1, kF64)
INSTRUCTION("add.f16x2", r, r, 2, kF16)
INSTRUCTION("mul.f16x2", r, r, 2, kF16)
INSTRUCTION("fma.rn.f16x2", r, r, 3, kF16)
INSTRUCTION("min.f16x2", r, r, 2, kF16)
INSTRUCTION("max.f16x2", r, r, 2, kF16)
INSTRUCTION("neg.f16x2", r, r, 1, kF16)
INSTRUCTION("abs.f16x2", r, r, 1, kF16)
INSTRUCTION("add.bf16x2", r, r, 2, kBf16)
INSTRUCTION("mul.bf16x2", r, r, 2, kBf16)
INSTRUCTION("fma.rn.bf16x2", r, r, 3, kBf16)
INSTRUCTION("min.bf16x2", r, r, 2, kBf16)
INSTRUCTION("max.bf16x2", r, r, 2, kBf16)
INSTRUCTION("neg.bf16x2", r, r, 1, kBf16)
INSTRUCTION("abs.bf16x2", r, r, 1, kBf16)
INSTRUCTION("add.rz.ftz.sat.f32", r, r, 2, kF32)
INSTRUCTION("mul.rm.ftz.f32", r, r, 2, kF32)
INSTRUCTION("mul.rn.ftz.f32", r, r, 2, kF32)
INSTRUCTION("min.NaN.f32", r, r, 2, kF32)
INSTRUCTION("max.ftz.f32", r, r, 2, kF32)
INSTRUCTION("min.xorsign.abs.f32", r, r, 2, kF32)
INSTRUCTION("div.rn.f32", r, r, 2, kF32)
INSTRUCTION("div.rz.ftz.f32", r, r, 2, kF32)
INSTRUCTION("copysign.f32", r, r, 2, kF32)
INSTRUCTION("fma.rp.ftz.f32", r, r, 3, kF32)
INSTRUCTION("fma.rn.sat.f32", r, r, 3, kF32)
INSTRUCTION("sqrt.rn.f32", r, r, 1, kF32)
INSTRUCTION("rcp.rn.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rni.f32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rmi.ftz.f32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.sat.f32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rni.s32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rzi.u32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rpi.s8.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rmi.u16.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rna.tf32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rn.tf32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rz.relu.tf32.f32", r, r, 1, kF32)
INSTRUCTION("cvt.rz.f32.s32", r, r, 1, kF32)
INSTRUCTION("cvt.rn.f32.u32", r, r, 1, kF32)
INSTRUCTION("cvt.f64.f32", l, r, 1, kF32)
INSTRUCTION("cvt.rzi.s64.f32", l, r, 1, kF32)
INSTRUCTION("cvt.rni.u64.f32", l, r, 1, kF32)
INSTRUCTION("cvt.rn.f16.f32", h, r, 1, kF32)
INSTRUCTION("cvt.rz.bf16.f32", h, r, 1, kF32)
INSTRUCTION("cvt.rp.f16.f32", h, r, 1, kF32)
INSTRUCTION("cvt.rn.f16x2.f32", r, r, 2, kF32)
INSTRUCTION("cvt.rz.relu.f16x2.f32", r, r, 2, kF32)
INSTRUCTION("cvt.rn.satfinite.bf16x2.f32", r, r, 2, kF32)
INSTRUCTION("cvt.rn.relu.bf16x2.f32", r, r, 2, kF32)
INSTRUCTION("cvt.rn.satfinite.e4m3x2.f32", h, r, 2, kF32)
INSTRUCTION("cvt.rn.satfinite.relu.e5m2x2.f32", h, r, 2, kF32)
INSTRUCTION("cvt.rn.f16x2.e4m3x2", r, h, 1, kE4m3)
INSTRUCTION("cvt.rn.f16x2.e5m2x2", r, h, 1, kE5m2)
INSTRUCTION("cvt.rn.satfinite.e4m3x2.f16x2", h, r, 1, kF16)
INSTRUCTION("cvt.f32.f16", r, h, 1, kF16)
INSTRUCTION("cvt.rni.s32.f16", r, h, 1, kF16)
INSTRUCTION("cvt.rzi.u32.f16", r, h, 1, kF16)
INSTRUCTION("cvt.f32.bf16", r, h, 1, kBf16)
INSTRUCTION("cvt.rni.s32.bf16", r, h, 1, kBf16)
INSTRUCTION("cvt.f64.f16", l, h, 1, kF16)
INSTRUCTION("cvt.rzi.s64.f16", l, h, 1, kF16)
INSTRUCTION("cvt.rni.f16.f16", h, h, 1, kF16)
INSTRUCTION("cvt.rn.bf16.f16", h, h, 1, kF16)
INSTRUCTION("add.ftz.sat.f16x2", r, r, 2, kF16)
INSTRUCTION("mul.ftz.f16x2", r, r, 2, kF16)
INSTRUCTION("min.NaN.f16x2", r, r, 2, kF16)
INSTRUCTION("max.xorsign.abs.f16x2", r, r, 2, kF16)
INSTRUCTION("fma.rn.relu.f16x2", r, r, 3, kF16)
INSTRUCTION("fma.rn.relu.bf16x2", r, r, 3, kBf16)
INSTRUCTION("div.rn.f64", l, l, 2, kF64)
INSTRUCTION("add.rm.f64", l, l, 2, kF64)
INSTRUCTION("mul.rz.f64", l, l, 2, kF64)
INSTRUCTION("sqrt.rn.f64", l, l, 1, kF64)
INSTRUCTION("rcp.rn.f64", l, l, 1, kF64)
INSTRUCTION("cvt.rni.f64.f64", l, l, 1, kF64)
INSTRUCTION("cvt.rzi.s64.f64", l, l, 1, kF64)
INSTRUCTION("cvt.rzi.u64.f64", l, l, 1, kF64)
INSTRUCTION("cvt.rn.f64.s64", l, l, 1, kF64)
INSTRUCTION("cvt.rn.f32.f64", r, l, 1, kF64)
INSTRUCTION("cvt.rz.ftz.f32.f64", r, l, 1, kF64)
INSTRUCTION("cvt.rni.s32.f64", r, l, 1, kF64)
INSTRUCTION("cvt.rzi.u32.f64", r, l, 1, kF64)
INSTRUCTION("cvt.rn.f32.u64", r, l, 1, kF64)
INSTRUCTION("cvt.rn.f16.f64", h, l, 1, kF64)
INSTRUCTION("cvt.rn.bf16.f64", h, l, 1, kF64)
INSTRUCTION("cvt.rzi.s16.f64", h, l, 1, kF64)
INSTRUCTION("div.s32", r, r, 2, kF32)
INSTRUCTION("div.u32", r, r, 2, kF32)
INSTRUCTION("rem.s32", r, r, 2, kF32)
INSTRUCTION("rem.u32", r, r, 2, kF32)
INSTRUCTION("shl.b32", r, r, 2, kF32)
INSTRUCTION("shr.s32", r, r, 2, kF32)
INSTRUCTION("mul24.hi.s32", r, r, 2, kF32)
INSTRUCTION("bmsk.clamp.b32", r, r, 2, kF32)
INSTRUCTION("szext.wrap.s32", r, r, 2, kF32)
INSTRUCTION("div.s64", l, l, 2, kF64)
INSTRUCTION("rem.u64", l, l, 2, kF64)
INSTRUCTION("bfe.s32", r, r, 3, kF32)
INSTRUCTION("prmt.b32", r, r, 3, kF32)
INSTRUCTION("shf.l.clamp.b32", r, r, 3, kF32)
INSTRUCTION("sad.s32", r, r, 3, kF32)
INSTRUCTION("dp4a.s32.u32", r, r, 3, kF32)
INSTRUCTION("mad.hi.sat.s32", r, r, 3, kF32)

#define NAMED_ATOMIC(kernel, space, opcode, size, format)                                       \
  __global__ void kernel(const u64* operands, u64* results) {                                   \
    [[maybe_unused]] __shared__ u64 in_shared[kTrials];                                         \
    [[maybe_unused]] u64* const in_global = results;                                            \
    u64& cell = in_##space[threadIdx.x];                                                        \
    cell = Register_##size(operands[3 * threadIdx.x]);                                          \
    asm volatile("red." #space "." opcode " [%0], %1;" ::"l"(__cvta_generic_to_##space(&cell)), \
                 OPERAND(size, 1)                                                               \
                 : "memory");                                                                   \
    results[threadIdx.x] = const_cast<volatile u64&>(cell);                                     \
  }                                                                                             \
  CASE("red." #space "." opcode) { record_instruction("red." #space "." opcode, kernel, format); }
#define ATOMIC(...) NAMED_ATOMIC(JOIN(kernel_, __LINE__), __VA_ARGS__)

ATOMIC(global, "add.f32", r, kF32)
ATOMIC(shared, "add.f32", r, kF32)
ATOMIC(global, "add.f64", l, kF64)
ATOMIC(shared, "add.f64", l, kF64)
ATOMIC(global, "add.noftz.f16x2", r, kF16)
ATOMIC(global, "add.noftz.bf16x2", r, kBf16)
