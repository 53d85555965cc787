// cuBLAS GEMM over shapes and types: column-major, tightly packed, alpha = 1, beta = 0.
#include "cublas.cuh"

struct Shape {
  int m, n, k;
  const char* transposes = "NN";
  int batch = 1;
};

// clang-format off
const Shape kShapes[] = {
    // Square, with sizes that fill no whole tile among them.
    {16, 16, 16}, {32, 32, 32}, {64, 64, 64}, {128, 128, 128}, {256, 256, 256}, {384, 384, 384},
    {512, 512, 512}, {768, 768, 768}, {1024, 1024, 1024}, {1536, 1536, 1536}, {2048, 2048, 2048},
    {3072, 3072, 3072}, {4096, 4096, 4096}, {8192, 8192, 8192},
    {100, 100, 100}, {1000, 1000, 1000}, {1023, 1023, 1023}, {2049, 2049, 2049},
    // One short side.
    {4096, 1, 4096}, {4096, 8, 4096}, {4096, 32, 4096}, {4096, 128, 4096}, {4096, 512, 4096},
    {1, 4096, 4096}, {16, 4096, 4096}, {128, 8192, 8192}, {1024, 16, 1024},
    {4096, 4096, 16}, {4096, 4096, 64}, {8192, 8192, 256},
    // Two short sides.
    {64, 64, 65536}, {256, 256, 16384}, {512, 512, 8192}, {65536, 64, 64}, {32, 65536, 32},
    // Layers of a transformer.
    {3072, 2048, 768, "TN"}, {768, 2048, 3072, "TN"}, {11008, 16, 4096, "TN"},
    {11008, 2048, 4096, "TN"},
    // Transposed.
    {1024, 1024, 1024, "TN"}, {1024, 1024, 1024, "NT"}, {1024, 1024, 1024, "TT"},
    {4096, 4096, 4096, "TN"}, {4096, 4096, 4096, "NT"},
    // Batched.
    {16, 16, 16, "NN", 4096}, {32, 32, 32, "NN", 1024}, {64, 64, 64, "NN", 512},
    {128, 128, 128, "NN", 256}, {256, 256, 256, "NN", 64}, {1024, 1024, 1024, "NN", 8},
    {512, 512, 64, "TN", 96}, {64, 512, 512, "NN", 96},
};
// clang-format on

constexpr size_t kLargestMatrix = 8192 * 8192;

cublasOperation_t operation(char letter) { return letter == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <class T>
void over_shapes(cublasHandle_t handle, const char* name, cudaDataType type,
                 cublasComputeType_t compute) {
  using Scalar = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const Scalar alpha = 1, beta = 0;
  const Buffer<T> a(kLargestMatrix), b(kLargestMatrix), c(kLargestMatrix);
  fill_randomly<<<kLargestMatrix / 256, 256>>>(a.get(), 0);
  fill_randomly<<<kLargestMatrix / 256, 256>>>(b.get(), kLargestMatrix);
  for (const Shape& s : kShapes) {
    const cublasOperation_t op_a = operation(s.transposes[0]), op_b = operation(s.transposes[1]);
    const int lda = op_a == CUBLAS_OP_N ? s.m : s.k, ldb = op_b == CUBLAS_OP_N ? s.k : s.n;
    const auto gemm = [&] {
      check(s.batch == 1 ? cublasGemmEx(handle, op_a, op_b, s.m, s.n, s.k, &alpha, a.get(), type,
                                        lda, b.get(), type, ldb, &beta, c.get(), type, s.m, compute,
                                        CUBLAS_GEMM_DEFAULT)
                         : cublasGemmStridedBatchedEx(
                               handle, op_a, op_b, s.m, s.n, s.k, &alpha, a.get(), type, lda,
                               s.m * s.k, b.get(), type, ldb, s.k * s.n, &beta, c.get(), type, s.m,
                               s.m * s.n, s.batch, compute, CUBLAS_GEMM_DEFAULT));
    };
    // About 5 ms a sample, so that slow shapes stay affordable.
    const int calls = std::clamp(static_cast<int>(5000 / median_us(gemm)), 1, 50);
    report("gemm",
           with("type", name)
               .with("op", s.transposes)
               .with("m", s.m)
               .with("n", s.n)
               .with("k", s.k)
               .with("batch", s.batch),
           "period", queued_us(calls, gemm), "us");
  }
}

int main() {
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  over_shapes<double>(handle, "fp64", CUDA_R_64F, CUBLAS_COMPUTE_64F);
  over_shapes<float>(handle, "fp32", CUDA_R_32F, CUBLAS_COMPUTE_32F);
  over_shapes<__half>(handle, "fp16", CUDA_R_16F, CUBLAS_COMPUTE_32F);
  if (attribute(cudaDevAttrComputeCapabilityMajor) >= 8) {
    over_shapes<float>(handle, "tf32", CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    over_shapes<__nv_bfloat16>(handle, "bf16", CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  }
  check(cublasDestroy(handle));
}
