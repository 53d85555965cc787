// Random tensor maps: which the driver refuses, the bytes of the others, and what copies do by
// them.
#include <cuda.h>

#include "recorded.cuh"

using std::to_string;

constexpr int kElementBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4, 1, 1, 1, 1};
constexpr int kFirstFloat = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;

struct Arguments {
  bool im2col = false;
  int type = 0, rank = 1, interleave = 0, swizzle = 0, promotion = 0, fill = 0;
  u64 address = 0x7F0000001000;
  cuuint64_t sizes[6] = {}, strides[6] = {};
  cuuint32_t box[6] = {}, steps[6] = {};  // for im2col, the box has the channels and the pixels
  int lower[4] = {}, upper[4] = {};

  CUresult encode(CUtensorMap* map) const {
    const auto finish = [&](auto call, auto... shape) {
      return call(map, CUtensorMapDataType(type), rank, reinterpret_cast<void*>(address), sizes,
                  strides, shape..., steps, CUtensorMapInterleave(interleave),
                  CUtensorMapSwizzle(swizzle), CUtensorMapL2promotion(promotion),
                  CUtensorMapFloatOOBfill(fill));
    };
    return im2col ? finish(cuTensorMapEncodeIm2col, lower, upper, box[0], box[1])
                  : finish(cuTensorMapEncodeTiled, box);
  }

  std::string text() const {
    const auto list = [&](const char* name, const auto* values, int count) {
      std::string all = std::string(" ") + name + "=";
      for (int i = 0; i < count; ++i) all += (i ? "," : "") + to_string(values[i]);
      return all;
    };
    return list("im2col", &im2col, 1) + list("type", &type, 1) +
           list("interleave", &interleave, 1) + list("swizzle", &swizzle, 1) +
           list("promotion", &promotion, 1) + list("fill", &fill, 1) + list("sizes", sizes, rank) +
           list("strides", strides, rank - 1) + list("box", box, im2col ? 2 : rank) +
           list("steps", steps, rank) + list("lower", lower, im2col * (rank - 2)) +
           list("upper", upper, im2col * (rank - 2));
  }
};

// A sound map of a small tensor.
Arguments small_map(Random& random, bool im2col, bool interleaved, bool stepped) {
  Arguments map{im2col, random.between(0, 12), random.between(im2col || interleaved ? 3 : 1, 5)};
  map.interleave = interleaved ? random.between(1, 2) : 0;
  map.swizzle = interleaved ? map.interleave - 1 : random.between(0, 3);
  map.promotion = random.between(0, 3);
  map.fill = map.type >= kFirstFloat && random.one_in(2);
  const int chunk = 16 / kElementBytes[map.type];
  map.box[0] = chunk * random.between(1, interleaved ? 1 : map.swizzle ? 1 << map.swizzle : 5);
  map.sizes[0] = random.between(1, interleaved ? 12 : 6 * chunk);
  u64 bytes = map.sizes[0] * (interleaved ? 16 * map.interleave : kElementBytes[map.type]);
  for (int i = 0; i < map.rank; ++i) {
    map.steps[i] = stepped ? random.between(1, 3) : 1;
    if (i == 0) continue;
    map.strides[i - 1] = (bytes + 31) / 32 * 32 + 32 * random.one_in(3);
    map.sizes[i] = random.between(2, map.rank > 3 ? 4 : 9);
    map.box[i] = random.between(1, map.rank > 3 ? 2 : 5);
    bytes = map.strides[i - 1] * map.sizes[i];
  }
  for (int i = 0; im2col && i < map.rank - 2; ++i) {
    map.lower[i] = random.between(-2, 0);
    map.upper[i] = random.between(-1, 1);
  }
  if (im2col) map.box[1] = random.between(1, 24);
  return map;
}

// Each takes one argument to its limit, or beyond it.
struct Change {
  const char* name;
  void (*apply)(Arguments&, Random&, int dimension);
};
const Change kChanges[] = {
    {"none", [](Arguments&, Random&, int) {}},
    {"type", [](Arguments& m, Random& r, int) { m.type = r.between(0, 16); }},
    {"rank", [](Arguments& m, Random& r, int) { m.rank = r.between(0, m.rank); }},
    {"interleave", [](Arguments& m, Random& r, int) { m.interleave = r.between(0, 3); }},
    {"swizzle", [](Arguments& m, Random& r, int) { m.swizzle = r.between(0, 7); }},
    {"promotion", [](Arguments& m, Random& r, int) { m.promotion = r.between(3, 4); }},
    {"fill", [](Arguments& m, Random& r, int) { m.fill = r.between(1, 2); }},
    {"address",
     [](Arguments& m, Random& r, int) {
       m.address = r.one_of<u64>({0, 0x1008, 0x1010, 0x1020, 1ULL << 48, 1ULL << 56, 1ULL << 57});
     }},
    {"size",
     [](Arguments& m, Random& r, int i) {
       m.sizes[i] = r.one_of<u64>({0, 1, 1ULL << 31, 1ULL << 32, (1ULL << 32) + 1});
     }},
    {"large",
     [](Arguments& m, Random& r, int) {
       for (int i = 0; i < m.rank; ++i) m.sizes[i] = 1 << r.between(12 / m.rank, 19 / m.rank);
     }},
    {"stride",
     [](Arguments& m, Random& r, int i) {
       m.strides[i] = r.one_of<u64>({0, 8, 16, 48, 1 << 20, (1ULL << 40) - 32, 1ULL << 40});
     }},
    {"box", [](Arguments& m, Random& r,
               int i) { m.box[i] = r.one_of({0, 1, 3, 24, 256, 257, 1024, 1025}); }},
    {"row", [](Arguments& m, Random& r, int) { m.box[0] = 1 << r.between(0, 9); }},
    {"volume",
     [](Arguments& m, Random& r, int) {
       for (int i = 1; i < m.rank; ++i) m.box[i] = r.between(1, m.rank > 3 ? 32 : 256);
       if (m.im2col) m.box[0] = r.one_of({64, 128, 256}), m.box[1] = r.between(200, 1024);
     }},
    {"nearly_all_shared_memory",
     [](Arguments& m, Random& r, int) {
       if (m.im2col)
         m.box[0] = 256 / kElementBytes[m.type], m.box[1] = r.between(900, 920), m.swizzle = 0;
     }},
    {"step", [](Arguments& m, Random& r, int i) { m.steps[i] = r.one_of({0, 8, 9}); }},
    {"corner",
     [](Arguments& m, Random& r, int i) {
       int& corner = (r.one_in(2) ? m.lower : m.upper)[i % 3];
       corner = r.one_of({-1, 1}) * r.one_of({2, 4, 16, 128, 32768});
       corner -= r.one_in(2);
     }},
};

CASE("encodings") {
  check(cudaFree(nullptr));
  for (const Change& change : kChanges) {
    const std::string name = std::string("encoding.") + change.name;
    Random random(name);
    std::vector<char> inputs;
    std::vector<u32> results;
    for (int trial = 0; trial < 256; ++trial) {
      Arguments given = small_map(random, trial & 1, trial % 8 >= 6, trial & 8);
      change.apply(given, random, random.between(0, given.rank - 1));
      alignas(64) u32 words[32] = {};
      const CUresult status = given.encode(reinterpret_cast<CUtensorMap*>(words));
      results.push_back(status);
      for (const u32 word : words) results.push_back(status == CUDA_SUCCESS ? word : 0);
      for (const char letter : given.text() + " address=" + hex(given.address) + "\n")
        inputs.push_back(letter);
    }
    keep(name + ".input", inputs);
    record(name, results);
  }
}

constexpr int kTileWords = 8192, kTensorWords = 1 << 16;
enum Action { kLoad, kStore, kAdd, kMin, kMax, kInc, kDec, kAnd, kOr, kXor };

struct Copy {
  Action action;
  bool im2col;
  int rank;
  int at[5];
  u16 offsets[3];
  u32 start;  // in the tile
  u32 bytes;  // that the barrier expects
};

// clang-format off
#define ISSUE(text)                                                                                \
  asm volatile(text ::"r"(to), "l"(&map), "r"(barrier), "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]),  \
               "r"(c.at[3]), "r"(c.at[4]), "h"(c.offsets[0]), "h"(c.offsets[1]), "h"(c.offsets[2]) \
               : "memory")
#define AT1 "[%1, {%3}]"
#define AT2 "[%1, {%3,%4}]"
#define AT3 "[%1, {%3,%4,%5}]"
#define AT4 "[%1, {%3,%4,%5,%6}]"
#define AT5 "[%1, {%3,%4,%5,%6,%7}]"
#define LOAD(n, mode, rest) if (c.rank == n) \
  ISSUE("cp.async.bulk.tensor." #n "d" mode ".shared::cluster.global.mbarrier::complete_tx::bytes [%0]," AT##n ", [%2]" rest ";")
#define STORE(n, mode) if (c.rank == n) \
  ISSUE("cp.async.bulk.tensor." #n "d" mode ".global.shared::cta.bulk_group " AT##n ", [%0];")
#define REDUCE(which, name) if (c.action == which) \
  ISSUE("cp.reduce.async.bulk.tensor.2d." name ".global.shared::cta.bulk_group " AT2 ", [%0];")

__device__ void issue(const CUtensorMap& map, const Copy& c, u32 to, u32 barrier) {
  if (c.action == kLoad && c.im2col) {
    LOAD(3, ".im2col", ", {%8}"); LOAD(4, ".im2col", ", {%8,%9}"); LOAD(5, ".im2col", ", {%8,%9,%10}");
  } else if (c.action == kLoad) {
    LOAD(1, "", ""); LOAD(2, "", ""); LOAD(3, "", ""); LOAD(4, "", ""); LOAD(5, "", "");
  } else if (c.action == kStore && c.im2col) {
    STORE(3, ".im2col_no_offs"); STORE(4, ".im2col_no_offs"); STORE(5, ".im2col_no_offs");
  } else if (c.action == kStore) {
    STORE(1, ""); STORE(2, ""); STORE(3, ""); STORE(4, ""); STORE(5, "");
  }
  REDUCE(kAdd, "add"); REDUCE(kMin, "min"); REDUCE(kMax, "max"); REDUCE(kInc, "inc");
  REDUCE(kDec, "dec"); REDUCE(kAnd, "and"); REDUCE(kOr, "or"); REDUCE(kXor, "xor");
}
// clang-format on

// The word after the tile tells whether a load has brought as many bytes as expected. The wait is
// bounded, so that a wrong count cannot hang a card.
__global__ void copy_box(const __grid_constant__ CUtensorMap map, Copy copy, u32* words) {
  __shared__ __align__(1024) u32 tile[kTileWords];
  __shared__ u64 object;
  const u32 barrier = __cvta_generic_to_shared(&object);
  for (int i = threadIdx.x; i < kTileWords; i += blockDim.x) tile[i] = words[i];
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier));
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
                 "r"(copy.bytes));
    issue(map, copy, __cvta_generic_to_shared(tile) + copy.start, barrier);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    u32 ended = 0;
    for (int tries = 0; tries < 20000 && !ended; ++tries) {
      asm volatile(
          "{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
          : "=r"(ended)
          : "r"(barrier)
          : "memory");
    }
    words[kTileWords] = ended;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kTileWords; i += blockDim.x) words[i] = tile[i];
}

u32 bytes_of_box(const Arguments& map) {
  u32 bytes = map.interleave ? 16 * map.interleave : kElementBytes[map.type];
  if (map.im2col) return bytes * map.box[0] * map.box[1];
  for (int i = 0; i < map.rank; ++i)
    bytes *=
        i == 0 && !map.interleave ? map.box[0] : (map.box[i] + map.steps[i] - 1) / map.steps[i];
  return bytes;
}

// Appends the index and the value of each word that the copy changes, and then whether it ended.
void run_copy(Arguments given, const Copy& copy, const std::vector<u32>& tensor,
              const std::vector<u32>& tile, std::vector<u32>& results) {
  const DeviceArray<u32> global(tensor), shared(tile);
  given.address = reinterpret_cast<u64>(global.data());
  alignas(64) CUtensorMap map;
  u32 outcome = 2;
  if (given.encode(&map) == CUDA_SUCCESS) {
    copy_box<<<1, 256>>>(map, copy, shared.data());
    const std::vector<u32>& before = copy.action == kLoad ? tile : tensor;
    const std::vector<u32> after = (copy.action == kLoad ? shared : global).read();
    for (u32 i = 0; i < (copy.action == kLoad ? kTileWords : kTensorWords); ++i) {
      if (after[i] != before[i]) results.insert(results.end(), {i, after[i]});
    }
    outcome = shared.read()[kTileWords];
  }
  results.insert(results.end(), {~0U, outcome});
}

// Each half of a word tells where it came from.
std::vector<u32> numbered(size_t words, u32 first) {
  std::vector<u32> all(words);
  for (u32 i = 0; i < words; ++i) all[i] = u16(first + 2 * i) | u32(u16(first + 2 * i + 1)) << 16;
  return all;
}

enum Trait { kIm2col = 1, kInterleaved = 2, kStepped = 4, kFirstStepped = 8 };

void record_copies(const std::string& name, Action action, int traits) {
  Random random(name);
  const auto tensor = numbered(kTensorWords, 1), tile = numbered(kTileWords + 1, 0xB000);
  std::string inputs;
  std::vector<u32> results;
  for (int trial = 0; trial < 48; ++trial) {
    Arguments map = small_map(random, traits & kIm2col, traits & kInterleaved, traits & kStepped);
    if (!(traits & kFirstStepped)) map.steps[0] = 1;
    Copy copy{action, map.im2col, map.rank};
    const int least = action == kLoad ? -1 : 0;
    copy.at[0] = random.between(least, 1) * (map.interleave ? 1 : 16 / kElementBytes[map.type]);
    for (int i = 1; i < map.rank; ++i) copy.at[i] = random.between(least, map.sizes[i] - 1);
    for (int i = 0; map.im2col && i < map.rank - 2; ++i) {
      if (action != kLoad) map.lower[i] = 0, map.upper[i] = std::min(map.upper[i], 0);
      copy.at[i + 1] = random.between(map.lower[i], map.sizes[i + 1] + map.upper[i] - 1);
      copy.offsets[i] = random.between(0, 2);
    }
    copy.start = 128 * random.between(0, 7);
    copy.bytes = action == kLoad ? bytes_of_box(map) : 0;
    inputs += map.text() + " start=" + to_string(copy.start) + " at=";
    for (int i = 0; i < map.rank; ++i) inputs += to_string(copy.at[i]) + ",";
    inputs += " offsets=";
    for (const u16 offset : copy.offsets) inputs += to_string(offset) + ",";
    inputs += "\n";
    keep(name + ".input", std::vector(inputs.begin(), inputs.end()));
    run_copy(map, copy, tensor, tile, results);
    keep(name, results);  // as far as it got, if a copy faults
  }
  record(name, results);
}

#define COPIES(name, traits)                                         \
  CASE("load." name) { record_copies("load." name, kLoad, traits); } \
  CASE("store." name) { record_copies("store." name, kStore, traits); }
COPIES("tiles", 0)
COPIES("stepped_tiles", kStepped)
COPIES("stepped_rows", kStepped | kFirstStepped)
COPIES("im2col", kIm2col)
COPIES("stepped_im2col", kIm2col | kStepped)
COPIES("interleaved_tiles", kInterleaved)
COPIES("stepped_slices", kInterleaved | kStepped | kFirstStepped)

void record_values(const std::string& operation, Action action, std::initializer_list<int> types) {
  for (const int type : types) {
    const std::string name = operation + ".type" + to_string(type);
    Random random(name);
    const int bytes = kElementBytes[type];
    const FloatFormat format = type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 ? kBf16
                               : bytes == 2                             ? kF16
                               : bytes == 4                             ? kF32
                                                                        : kF64;
    const auto filled = [&](size_t words, const char* suffix) {
      const auto some = elements(2048, 8 * bytes, [&] {
        return random.one_in(2) ? format.special(random) : format.near_one(random, 3);
      });
      keep(name + suffix, some);
      std::vector<u32> all(words);
      std::memcpy(all.data(), some.data(), some.size());
      return all;
    };
    const u32 row = 256 / bytes;
    const Arguments map{false, type, 2, 0, 0, 0, 0, 0, {row, 8}, {256}, {row, 8}, {1, 1}};
    const auto tensor = filled(kTensorWords, ".input0"), tile = filled(kTileWords + 1, ".input1");
    std::vector<u32> results;
    run_copy(map, {action, false, 2, {}, {}, 0, action == kLoad ? 2048U : 0}, tensor, tile,
             results);
    record(name, results);
  }
}

CASE("values of loads and stores") {
  record_values("load", kLoad, {6, 7, 8, 9, 10, 11, 12});
  record_values("store", kStore, {6, 7, 8, 9, 10, 11, 12});
}
CASE("values of reductions") {
  record_values("min", kMin, {2, 3, 4, 5, 6, 9});
  record_values("max", kMax, {2, 3, 4, 5, 6, 9});
  record_values("inc", kInc, {2});
  record_values("dec", kDec, {2});
  record_values("and", kAnd, {2, 4});
  record_values("or", kOr, {2, 4});
  record_values("xor", kXor, {2, 4});
  record_values("add", kAdd, {2, 3, 4, 6, 7, 9, 10, 8, 11, 12});
}
