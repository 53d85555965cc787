// What the pipelined products share. They compute C = A B^T, of halves into floats, and a block
// makes one square tile at a time.
#pragma once

#include "pipeline.cuh"

constexpr int kTile = kPanelRows;

struct Factors {
  Panel a;
  Panel b;
};
using FactorRing = Ring<Factors, 4>;

// One thread loads the panels for the tile at that place.
template <class AnyRing>
__device__ void load_factors(AnyRing& ring, const CUtensorMap& a, const CUtensorMap& b, int row,
                             int column, int items) {
  for (int item = 0; item < items; ++item) {
    Factors& factors = ring.claim(item);
    load(&factors.a, a, row, item * kPanelColumns, ring.loaded(item));
    load(&factors.b, b, column, item * kPanelColumns, ring.loaded(item));
  }
}

// The matrices, of order `n`. Their small whole numbers make every sum exact, however a card's
// tensor cores round.
struct Product {
  explicit Product(int order)
      : n(order), a(factor(1)), b(factor(2)), c(Array<float>::unwritten(n * n)) {}

  template <class Launch>
  void compute(const Options& options, Launch launch) const {
    const auto expected = [&](size_t i) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += element(1, i / n * n + k) * element(2, i % n * n + k);
      return sum;
    };
    run(options, c, launch, expected, n);
  }

  const int n;
  const Array<__half> a, b;
  const Array<float> c;

 private:
  static float element(int seed, size_t i) { return random_bits(seed, i) % 9 - 4.0f; }
  Array<__half> factor(int seed) const {
    return Array<__half>::of(n * n, [=](size_t i) { return element(seed, i); });
  }
};
