// Programs whose results are held against those that a card gave. Each result is one line: its name
// and a digest. With RESULTS_FOLDER set, its bytes also go to a file there, to compare two runs.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "../cases.cuh"

template <class T>
void keep(const std::string& name, const std::vector<T>& values) {
  if (const char* const folder = std::getenv("RESULTS_FOLDER")) {
    std::ofstream(folder + ("/" + name), std::ios::binary)
        .write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  }
}

template <class T>
void record(const std::string& name, const std::vector<T>& values) {
  u64 digest = 0xCBF29CE484222325;  // FNV-1a
  for (size_t i = 0; i < values.size() * sizeof(T); ++i)
    digest = (digest ^ reinterpret_cast<const u8*>(values.data())[i]) * 0x100000001B3;
  std::printf("result %s %016llx\n", name.c_str(), digest);
  keep(name, values);
}

// The same numbers for the same name, on any host.
class Random {
 public:
  explicit Random(const std::string& name) {
    for (const char letter : name) seed_ = random_bits(seed_, letter);
  }
  u64 bits() { return random_bits(seed_, drawn_++); }
  int between(int least, int most) { return least + int(bits() % (most - least + 1)); }
  bool one_in(int count) { return bits() % count == 0; }
  float real(double least, double most) { return least + (most - least) * (bits() >> 40) / 0x1p24; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

 private:
  u64 seed_ = 0;
  u64 drawn_ = 0;
};

struct FloatFormat {
  int exponent_bits, fraction_bits;

  int bits() const { return 1 + exponent_bits + fraction_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  int top() const { return (1 << exponent_bits) - 1; }
  u64 sign() const { return 1ULL << (bits() - 1); }

  // Of either sign, with an exponent field from `least` to `most`.
  u64 number(Random& random, int least, int most) const {
    const u64 exponent = random.between(std::max(least, 0), std::min(most, top()));
    return (random.bits() & (sign() | ((1ULL << fraction_bits) - 1))) | exponent << fraction_bits;
  }
  // Finite, and within so many powers of two of 1.
  u64 near_one(Random& random, int powers) const {
    return number(random, bias() - powers, std::min(bias() + powers, top() - 1));
  }
  // A zero, a subnormal number, a one, an infinity, a NaN, or a neighbour of one of those.
  u64 special(Random& random) const {
    const u64 exponent = random.one_of({0, 0, 1, bias(), top() - 1, top(), top()});
    const u64 all = (1ULL << fraction_bits) - 1;
    const u64 fraction = random.one_of<u64>({0, 0, 0, 1, all, all / 2 + 1, random.bits() & all});
    return (random.bits() & sign()) | exponent << fraction_bits | fraction;
  }
};
constexpr FloatFormat kE4m3{4, 3}, kE5m2{5, 2}, kF16{5, 10}, kBf16{8, 7}, kF32{8, 23}, kF64{11, 52};

// So many bytes of elements that `draw()` gives.
template <class Draw>
std::vector<u8> elements(size_t bytes, int bits, Draw draw) {
  std::vector<u8> all(bytes);
  for (size_t at = 0; at < bytes; at += bits / 8) {
    const u64 element = draw();
    std::memcpy(&all[at], &element, bits / 8);
  }
  return all;
}
