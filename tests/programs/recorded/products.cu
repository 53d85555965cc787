// How the tensor cores of sm_90a round. Registers and shared memory are filled with random numbers,
// so no layout has to be known here.
#include "recorded.cuh"

constexpr int kThreads = 256;
constexpr int kWordsOfThread = 16;  // of each operand, of which an instruction takes the first
constexpr int kOperandBytes = kThreads * kWordsOfThread * 4;
constexpr int kSharedBytes = 2048;

using Kernel = void (*)(const u32*, const u32*, u32*);

__device__ u64 descriptor_of_copy(const u32* b) {
  __shared__ __align__(1024) u32 copy[kSharedBytes / 4];
  for (int i = threadIdx.x; i < kSharedBytes / 4; i += kThreads) copy[i] = b[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  constexpr u64 kAlongK = 128, kAlongN = 512;
  return __cvta_generic_to_shared(copy) / 16 | kAlongK / 16 << 16 | kAlongN / 16 << 32;
}

// clang-format off
#define D2 "{%0,%1}"
#define D4 "{%0,%1,%2,%3}"
#define D8 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define A2 "{%8,%9}"
#define A4 "{%8,%9,%10,%11}"
#define B1 "{%12}"
#define B2 "{%12,%13}"
#define B4 "{%12,%13,%14,%15}"
#define KERNEL(name, Word, R, text)                                                               \
  __global__ void name(const u32* all_a, const u32* all_b, u32* all_d) {                          \
    const auto* const a = reinterpret_cast<const Word*>(all_a + kWordsOfThread * threadIdx.x);    \
    const auto* const b = reinterpret_cast<const Word*>(all_b + kWordsOfThread * threadIdx.x);    \
    auto* const d = reinterpret_cast<Word*>(all_d + kWordsOfThread * threadIdx.x);                \
    const u64 descriptor = descriptor_of_copy(all_b);                                             \
    asm volatile(text : "+" R(d[0]), "+" R(d[1]), "+" R(d[2]), "+" R(d[3]), "+" R(d[4]),          \
                        "+" R(d[5]), "+" R(d[6]), "+" R(d[7])                                     \
                      : R(a[0]), R(a[1]), R(a[2]), R(a[3]), R(b[0]), R(b[1]), R(b[2]), R(b[3]),   \
                        "l"(descriptor), "r"(0x4E9C8D4E) : "memory");                             \
  }
#define PRODUCT(name, a, b, d, words, ...) \
  KERNEL(name, __VA_ARGS__)                \
  CASE(#name) { record_products(#name, name, a, b, d, words); }
#define MMA(name, a, b, d, form, A, B, words) \
  PRODUCT(name, a, b, d, words, u32, "r",     \
          "mma.sync.aligned." form " " D##words "," A "," B "," D##words ";")
#define SPARSE_MMA(name, a, b, d, form, A, B, words) \
  PRODUCT(name, a, b, d, words, u32, "r",            \
          "mma.sp::ordered_metadata.sync.aligned." form " " D##words "," A "," B "," D##words ", %17, 0;")
#define WGMMA(name, a, b, d, form, words, rest)                                                   \
  PRODUCT(name, a, b, d, words, u32, "r",                                                         \
          "wgmma.fence.sync.aligned; wgmma.mma_async" form " " D##words "," A4 ", %16," rest ";"  \
          "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")
// clang-format on

enum Operand { kA, kB, kC };
struct Data {
  const char* name;
  u64 (*draw)(Random&, FloatFormat, Operand);
};
const Data kData[] = {
    {"ordinary", [](Random& r, FloatFormat f, Operand) { return f.near_one(r, 2); }},
    {"positive", [](Random& r, FloatFormat f, Operand) { return f.near_one(r, 0) & ~f.sign(); }},
    {"wide", [](Random& r, FloatFormat f, Operand) { return f.near_one(r, 7); }},
    {"subnormal",
     [](Random& r, FloatFormat f, Operand o) {
       return o == kB ? f.near_one(r, 2) : f.number(r, 0, r.one_in(8));
     }},
    {"underflowing",
     [](Random& r, FloatFormat f, Operand o) {
       const int root = (f.bias() - f.fraction_bits) / 2 - (f.exponent_bits == 8 ? 8 : 0);
       return o == kC ? f.number(r, 0, 0) & (f.sign() | r.one_of({0, 0, 7}))
                      : f.number(r, root - 5, root + 1);
     }},
    {"overflowing",
     [](Random& r, FloatFormat f, Operand o) {
       return o == kB ? f.near_one(r, 1) : f.number(r, f.top() - 5, f.top() - 1);
     }},
    {"zeros",
     [](Random& r, FloatFormat f, Operand o) {
       if (o == kB) return r.one_in(4) ? f.number(r, f.top() - 2, f.top() - 1) : f.number(r, 0, 3);
       return r.one_in(5) ? f.number(r, 0, 3) : r.bits() & f.sign();
     }},
    {"negative_zeros",
     [](Random& r, FloatFormat f, Operand o) {
       return o == kB ? f.near_one(r, 2) & ~f.sign() : r.one_in(32) ? 0 : f.sign();
     }},
    {"special", [](Random& r, FloatFormat f,
                   Operand) { return r.one_in(20) ? f.special(r) : f.near_one(r, 2); }},
};

void record_products(const std::string& form, Kernel kernel, FloatFormat a, FloatFormat b,
                     FloatFormat d, int registers) {
  for (const Data& data : kData) {
    const std::string name = form + "." + data.name;
    Random random(name);
    const auto filled = [&](FloatFormat format, Operand operand) {
      const auto bytes = elements(kOperandBytes, format.bits(),
                                  [&] { return data.draw(random, format, operand); });
      keep(name + ".input" + std::to_string(operand), bytes);
      std::vector<u32> words(kOperandBytes / 4);
      std::memcpy(words.data(), bytes.data(), bytes.size());
      return words;
    };
    const DeviceArray<u32> of_a(filled(a, kA)), of_b(filled(b, kB)), sums(filled(d, kC));
    kernel<<<1, kThreads>>>(of_a.data(), of_b.data(), sums.data());
    const std::vector<u32> all = sums.read();
    std::vector<u32> results;
    for (size_t i = 0; i < all.size(); ++i) {
      if (i % kWordsOfThread < registers * (d.bits() == 64 ? 2 : 1)) results.push_back(all[i]);
    }
    record(name, results);
  }
}

// clang-format off
MMA(mma_f16_k16, kF16, kF16, kF32, "m16n8k16.row.col.f32.f16.f16.f32", A4, B2, 4)
MMA(mma_f16_k8, kF16, kF16, kF32, "m16n8k8.row.col.f32.f16.f16.f32", A2, B1, 4)
MMA(mma_f16_to_f16, kF16, kF16, kF16, "m16n8k16.row.col.f16.f16.f16.f16", A4, B2, 2)
MMA(mma_bf16_k16, kBf16, kBf16, kF32, "m16n8k16.row.col.f32.bf16.bf16.f32", A4, B2, 4)
MMA(mma_tf32_k8, kF32, kF32, kF32, "m16n8k8.row.col.f32.tf32.tf32.f32", A4, B2, 4)
MMA(mma_tf32_k4, kF32, kF32, kF32, "m16n8k4.row.col.f32.tf32.tf32.f32", A2, B1, 4)
MMA(mma_fp8, kE4m3, kE5m2, kF32, "m16n8k32.row.col.f32.e4m3.e5m2.f32", A4, B2, 4)
SPARSE_MMA(mma_sparse_f16, kF16, kF16, kF32, "m16n8k32.row.col.f32.f16.f16.f32", A4, B4, 4)
PRODUCT(mma_f64_k4, kF64, kF64, kF64, 2, double, "d",
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 " D2 ", {%8}," B1 "," D2 ";")
PRODUCT(mma_f64_k8, kF64, kF64, kF64, 4, double, "d",
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 " D4 "," A4 "," B2 "," D4 ";")
#define DENSE ".sync.aligned.m64"
#define SPARSE ".sp.sync.aligned.m64"
WGMMA(wgmma_f16, kF16, kF16, kF32, DENSE "n8k16.f32.f16.f16", 4, "1, 1, 1, 0")
WGMMA(wgmma_f16_to_f16, kF16, kF16, kF16, DENSE "n8k16.f16.f16.f16", 2, "1, 1, 1, 0")
WGMMA(wgmma_bf16, kBf16, kBf16, kF32, DENSE "n8k16.f32.bf16.bf16", 4, "1, 1, 1, 0")
WGMMA(wgmma_bf16_negated_afresh, kBf16, kBf16, kF32, DENSE "n8k16.f32.bf16.bf16", 4, "0, -1, 1, 0")
WGMMA(wgmma_tf32, kF32, kF32, kF32, DENSE "n8k8.f32.tf32.tf32", 4, "1, 1, 1")
WGMMA(wgmma_e4m3, kE4m3, kE4m3, kF32, DENSE "n8k32.f32.e4m3.e4m3", 4, "1, 1, 1")
WGMMA(wgmma_e5m2, kE5m2, kE4m3, kF32, DENSE "n8k32.f32.e5m2.e4m3", 4, "1, 1, 1")
WGMMA(wgmma_e4m3_to_f16, kE4m3, kE4m3, kF16, DENSE "n8k32.f16.e4m3.e4m3", 2, "1, 1, 1")
WGMMA(wgmma_sparse_f16, kF16, kF16, kF32, SPARSE "n8k32.f32.f16.f16", 4, "%17, 0, 1, 1, 1, 0")
WGMMA(wgmma_sparse_e4m3, kE4m3, kE4m3, kF32, SPARSE "n8k64.f32.e4m3.e4m3", 4, "%17, 0, 1, 1, 1")
// clang-format on
