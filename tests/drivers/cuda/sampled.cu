// Cases for --sample: launches that repeat or only seem to, and values that are not computed.

#include <dlfcn.h>

#include <vector>

#include "cases.cuh"

constexpr int kThreads = 32;
constexpr int kManyBlocks = 20000;  // of which a small GPU's sample leaves most out
constexpr int kMany = kManyBlocks * kThreads;

__device__ int place() { return (blockIdx.x * blockDim.x) + threadIdx.x; }

__device__ void work(int trips, int* to) {
  for (int i = 0; i < trips; ++i) to[threadIdx.x] = (to[threadIdx.x] * 3) ^ i;
}

__managed__ int managed_trips;

struct Arrays {
  const int* indices;
  int* values;
};

extern "C" {
__global__ void loop(const int* trips, int* to) { work(*trips, to); }
__global__ void loop_by_float(const float* trips, int* to) { work(static_cast<int>(*trips), to); }
__global__ void loop_by_variable(int* to) { work(managed_trips, to); }
__global__ void loop_by_pointer(const Arrays* arrays) { work(*arrays->indices, arrays->values); }
__global__ void loop_and_double(int* trips, int* to) {
  work(*trips, to);
  __syncthreads();
  if (threadIdx.x == 0) *trips *= 2;
}
__global__ void set(int* to, int value) { to[place()] = value; }
__global__ void add(int* to, int amount) { to[place()] += amount; }
__global__ void move(const int* from, int* to) { to[place()] = from[place()] + 1; }
__global__ void move_two(const int* a, int* to_a, const int* b, int* to_b) {
  to_a[place()] = a[place()];
  to_b[place()] = b[place()];
}
__global__ void gather(const int* indices, const int* from, int* to) {
  to[place()] = from[indices[place()]];
}
__global__ void scatter(const Arrays* arrays) { arrays->values[arrays->indices[place()]] = 1; }
__global__ void sum_in_warp(const int* from, int* to) {
  __shared__ int sums[kThreads];
  int sum = from[threadIdx.x];
  if (threadIdx.x < kThreads) {
    for (int step = 1; step < kThreads; step *= 2) sum += __shfl_xor_sync(~0U, sum, step);
    sums[threadIdx.x] = sum;
  }
  __syncthreads();
  to[threadIdx.x] = sums[threadIdx.x / 2];
}
__global__ void set_rows(int* const* rows) { rows[blockIdx.x][threadIdx.x] = 1; }
__global__ void set_in_one_block(int* to, int block) {
  if (blockIdx.x == block) *to = 5;
}
__global__ void follow(int* const* pointers) { *pointers[place()] = 1; }
__global__ void point(int** pointers, int* at) { pointers[place()] = at; }
}

void wait() { OK(cudaDeviceSynchronize()); }

template <class Value>
void put(Value* to, Value value) {
  OK(cudaMemcpy(to, &value, sizeof value, cudaMemcpyHostToDevice));
}

template <class Value>
Value* managed(size_t count) {
  Value* values = nullptr;
  OK(cudaMallocManaged(&values, count * sizeof(Value)));
  return values;
}

/// Calls a routine of cuBLAS, which the toolkit need not have.
template <class... Arguments>
void blas(const char* name, Arguments... arguments) {
  static void* const library =
      dlopen(("libcublas.so." + std::to_string(CUDART_VERSION / 1000)).c_str(), RTLD_NOW);
  void* handle = nullptr;
  reinterpret_cast<int (*)(void**)>(dlsym(library, "cublasCreate_v2"))(&handle);
  CHECK(reinterpret_cast<int (*)(void*, Arguments...)>(dlsym(library, name))(handle,
                                                                             arguments...) == 0);
}

// Launches whose parameters stay the same while something else changes

constexpr int kTrips[] = {1, 1, 1, 1, 200, 200, 200, 1};

template <class Change>
void loop_after_each(int* trips, const Change& change) {
  int* const out = on_device<int>(kThreads);
  for (const int count : kTrips) {
    change(count);
    loop<<<1, kThreads>>>(trips, out);
    wait();
  }
}

CASE(changed_by_a_flush_of_l2) {
  constexpr int kCount = 64 * 256;
  int* const from = on_device<int>(kCount);
  int* const to = on_device<int>(kCount);
  char* const flush = on_device<char>(1 << 20);
  for (int i = 0; i < 18; ++i) {
    if (i >= 5 && i < 12) OK(cudaMemset(flush, 0, 1 << 20));
    move<<<16, 256>>>(from, to);
  }
}

CASE(changed_by_a_repeat_that_evicts) {
  int* const small = on_device<int>(4096);
  int* const large = on_device<int>(128 * 256);
  for (int i = 0; i < 7; ++i) {
    add<<<128, 256>>>(large, 1);
    for (int j = 0; j < 2; ++j) add<<<16, 256>>>(small, 1);
  }
  add<<<128, 256>>>(large, 1);
  add<<<16, 256>>>(small, 2);
}

CASE(changed_by_a_copy) {
  int* const trips = on_device<int>(1);
  loop_after_each(trips, [&](int count) { put(trips, count); });
}

CASE(changed_by_a_fill) {
  int* const trips = on_device<int>(1);
  loop_after_each(trips, [&](int count) { OK(cudaMemset(trips, count, 1)); });
}

CASE(changed_by_another_kernel) {
  int* const trips = on_device<int>(1);
  loop_after_each(trips, [&](int count) { set<<<1, 1>>>(trips, count); });
}

CASE(changed_by_a_chain_of_repeats) {
  int* const counter = on_device<int>(1);
  int* const trips = on_device<int>(1);
  loop_after_each(trips, [&](int) {
    add<<<1, 1>>>(counter, 20);
    move<<<1, 1>>>(counter, trips);
  });
}

CASE(changed_by_the_kernel_itself) {
  int* const trips = on_device<int>(1);
  int* const out = on_device<int>(kThreads);
  for (int i = 0; i < 10; ++i) {
    if (i < 4) put(trips, 3);
    loop_and_double<<<1, kThreads>>>(trips, out);
  }
}

CASE(changed_by_cublas) {
  float* const trips = on_device<float>(1);
  int* const out = on_device<int>(kThreads);
  put(trips, 1.0F);
  for (int i = 0; i < 5; ++i) {
    const float factor = 100;
    if (i == 4) blas("cublasSscal_v2", 1, &factor, trips, 1);
    loop_by_float<<<1, kThreads>>>(trips, out);
  }
}

CASE(changed_in_managed_memory) {
  int* const trips = managed<int>(1);
  loop_after_each(trips, [&](int count) { *trips = count; });
}

CASE(changed_in_mapped_memory) {
  static int trips;
  OK(cudaHostRegister(&trips, sizeof trips, cudaHostRegisterMapped));
  loop_after_each(&trips, [&](int count) { trips = count; });
}

CASE(changed_in_a_managed_variable) {
  int* const out = on_device<int>(kThreads);
  for (const int count : kTrips) {
    managed_trips = count;
    loop_by_variable<<<1, kThreads>>>(out);
    wait();
  }
}

CASE(changed_behind_a_pointer) {
  int* const trips = on_device<int>(1);
  Arrays* const arrays = on_device<Arrays>(1);
  put(arrays, {trips, on_device<int>(kThreads)});
  for (const int count : kTrips) {
    put(trips, count);
    loop_by_pointer<<<1, kThreads>>>(arrays);
  }
}

CASE(changed_by_freeing) {
  int* const out = on_device<int>(kThreads);
  int* trips = on_device<int>(1);
  put(trips, 200);
  for (int i = 0; i < 3; ++i) loop<<<1, kThreads>>>(trips, out);
  OK(cudaFree(trips));
  OK(cudaMalloc(&trips, sizeof(int)));
  loop<<<1, kThreads>>>(trips, out);
}

// Launches that do repeat

CASE(only_data_change) {
  int* const indices = on_device<int>(kThreads);
  int* const from = on_device<int>(kThreads);
  int* const to = on_device<int>(kThreads);
  for (int i = 0; i < 20; ++i) {
    put(indices, 0);
    put(from, i);
    gather<<<1, kThreads>>>(indices, from, to);
  }
}

CASE(arrays_lie_elsewhere) {
  int* const arrays[] = {on_device<int>(kMany), on_device<int>(kMany), on_device<int>(kMany)};
  int* const indices[] = {on_device<int>(kMany), on_device<int>(kMany), on_device<int>(kMany)};
  move<<<kManyBlocks, kThreads>>>(arrays[0], arrays[1]);
  move<<<kManyBlocks, kThreads>>>(arrays[1], arrays[2]);
  move<<<kManyBlocks, kThreads>>>(arrays[2], arrays[2]);  // in place, unlike the first
  move<<<kManyBlocks - 1, kThreads>>>(arrays[0] + 1, arrays[1]);
  move<<<kManyBlocks - 1, kThreads>>>(arrays[0], arrays[1]);  // aligned, unlike the last
  put(indices[2], 5);
  for (int* const own : indices) gather<<<kManyBlocks, kThreads>>>(own, arrays[0], arrays[1]);
}

CASE(same_results) {
  int* const values = on_device<int>(kThreads);
  for (int i = 0; i < 5; ++i) {
    OK(cudaMemset(values, 0, kThreads * sizeof(int)));
    add<<<1, kThreads>>>(values, 7);
  }
  CHECK(fetch(values) == 7);
}

CASE(solver_after_a_check) {
  int* const a = on_device<int>(1);
  int* const b = on_device<int>(1);
  loop<<<1, kThreads>>>(a, on_device<int>(kThreads));
  for (int i = 0; i < 50; ++i) {
    move<<<1, 1>>>(a, b);
    move<<<1, 1>>>(b, a);
  }
  std::printf("%d\n", fetch(a));
}

// The last launch of each case takes its addresses from values that were not computed, if the
// case's name says so. No other launch does.

int* uncomputed(int* values = on_device<int>(kMany)) {
  set<<<kManyBlocks, kThreads>>>(values, 3);
  return values;
}

void gather_by(const int* indices) {
  gather<<<kManyBlocks, kThreads>>>(indices, on_device<int>(64), on_device<int>(kMany));
}

void loop_by(const int* trips) { loop<<<1, kThreads>>>(trips, on_device<int>(kThreads)); }

CASE(marked_after_blocks_were_left_out) { gather_by(uncomputed()); }

CASE(marked_after_a_repeat_was_left_out) {
  int* const trips = on_device<int>(1);
  for (int i = 0; i < 3; ++i) add<<<1, 1>>>(trips, 1);
  loop_by(trips);
}

CASE(marked_as_a_repeat) {
  int* const trips = on_device<int>(1);
  int* const out = on_device<int>(kThreads);
  for (int i = 0; i < 4; ++i) loop<<<1, kThreads>>>(trips, out);
  set_in_one_block<<<kManyBlocks, kThreads>>>(trips, -1);
  loop<<<1, kThreads>>>(trips, out);
}

CASE(marked_after_a_matrix_product) {
  float* const values = on_device<float>(3);
  const float one = 1;
  blas("cublasSgemm_v2", 0, 0, 1, 1, 1, &one, values, 1, values, 1, &one, values + 1, 1);
  loop_by_float<<<1, kThreads>>>(values, on_device<int>(kThreads));
  blas("cublasScopy_v2", 1, values + 1, 1, values + 2, 1);
  loop_by_float<<<1, kThreads>>>(values + 2, on_device<int>(kThreads));
}

CASE(marked_through_a_copy) {
  int* const two = on_device<int>(2);
  OK(cudaMemcpy(two + 1, uncomputed() + (kMany / 2), sizeof(int), cudaMemcpyDefault));
  loop_by(two);
  loop_by(two + 1);
}

CASE(marked_through_the_host) {
  int* const trips = on_device<int>(1);
  int value = 0;
  OK(cudaMemcpy(&value, uncomputed() + (kMany / 2), sizeof value, cudaMemcpyDefault));
  OK(cudaMemcpy(trips, &value, sizeof value, cudaMemcpyDefault));
  loop_by(trips);
}

CASE(marked_through_a_kernel) {
  int* const good = on_device<int>(1);
  int* const bad = on_device<int>(1);
  move_two<<<1, 1>>>(on_device<int>(1), good, uncomputed() + (kMany / 2), bad);
  loop_by(good);
  loop_by(bad);
}

CASE(marked_in_managed_memory) { gather_by(uncomputed(managed<int>(kMany))); }

CASE(marked_beside_a_fill) {
  int* const values = uncomputed();
  OK(cudaMemset(values, 0, kMany / 2 * sizeof(int)));
  loop_by(values + (kMany / 2) - 1);
  loop_by(values + (kMany / 2));
}

CASE(marked_after_a_store_that_never_ran) {
  int* const trips = on_device<int>(1);
  set_in_one_block<<<kManyBlocks, kThreads>>>(trips, (kManyBlocks / 2) + 1);
  loop_by(trips);
}

CASE(marked_behind_a_table_of_pointers) {
  int* const matrix = on_device<int>(kMany);
  std::vector<int*> rows;
  for (int row = 0; row < kManyBlocks; ++row) rows.push_back(matrix + (row * kThreads));
  int* const odd_one = rows[(kManyBlocks / 2) + 1] = on_device<int>(kThreads);
  int** const table = on_device<int*>(kManyBlocks);
  OK(cudaMemcpy(table, rows.data(), kManyBlocks * sizeof(int*), cudaMemcpyDefault));
  set_rows<<<kManyBlocks, kThreads>>>(table);
  loop_by(odd_one);
}

CASE(unmarked_where_they_are_only_data) {
  gather<<<kManyBlocks, kThreads>>>(on_device<int>(kMany), uncomputed(), on_device<int>(kMany));
}

CASE(unmarked_where_they_are_shuffled_and_shared) {
  sum_in_warp<<<1, 2 * kThreads>>>(uncomputed(), on_device<int>(2 * kThreads));
}

CASE(unmarked_beside_an_output) {
  Arrays* const arrays = on_device<Arrays>(1);
  put(arrays, {on_device<int>(kMany), on_device<int>(kMany)});
  for (int i = 0; i < 3; ++i) scatter<<<kManyBlocks, kThreads>>>(arrays);
}

CASE(unmarked_in_another_part_of_an_allocation) {
  int* const pool = on_device<int>(2 * kMany);
  gather_by(uncomputed(pool + kMany) - kMany);
}

CASE(unmarked_after_a_copy_over_them) {
  int* const indices = uncomputed();
  std::vector<int> values(kMany, 1);
  OK(cudaMemcpy(indices, values.data(), kMany * sizeof(int), cudaMemcpyDefault));
  gather_by(indices);
}

CASE(unmarked_after_a_kernel_overwrote_them) {
  int* const indices = uncomputed() + (kMany / 2);
  set<<<2, kThreads>>>(indices, 1);
  gather<<<2, kThreads>>>(indices, on_device<int>(64), on_device<int>(64));
}

CASE(unmarked_after_the_host_overwrote_them) {
  int* const indices = uncomputed(managed<int>(kMany));
  wait();
  for (int i = 0; i < kMany; ++i) indices[i] = 1;
  gather_by(indices);
}

CASE(unmarked_after_they_are_freed) {
  int* const before = uncomputed();
  int* indices = nullptr;
  OK(cudaFree(before));
  OK(cudaMalloc(&indices, kMany * sizeof(int)));
  CHECK(indices == before);
  gather_by(indices);
}

// What the program gets to see

CASE(reading_back_other_values) {
  uncomputed();
  fetch(on_device<int>(1));
}

CASE(reading_back_uncomputed_values) { fetch(uncomputed() + (kMany / 2)); }

CASE(reading_back_a_sum_of_them) {
  float sum = 0;
  blas("cublasSasum_v2", 8, uncomputed() + (kMany / 2), 1, &sum);
}

CASE(following_uncomputed_pointers) {
  int** const pointers = on_device<int*>(kMany);
  point<<<kManyBlocks, kThreads>>>(pointers, on_device<int>(1));
  follow<<<64, 256>>>(pointers + (kMany / 2));
}
