// The board's power and clock under large products of cuBLAS, which can reach the power limit.
// Usage: gemm_power [brief]    `brief` measures nothing, and makes each call for ppt to predict.
#include "cublas.cuh"
#include "power_meter.cuh"

constexpr int kSide = 8192;
constexpr size_t kElements = size_t{kSide} * kSide;

template <class T, class Load>
void product(Load load, cublasHandle_t handle, const char* name, cudaDataType type,
             cublasComputeType_t compute, bool is_random = true) {
  const std::conditional_t<std::is_same_v<T, double>, double, float> alpha = 1, beta = 0;
  const Buffer<T> a(kElements), b(kElements), c(kElements);
  if (is_random) {
    fill_randomly<<<kElements / 256, 256>>>(a.get(), 0);
    fill_randomly<<<kElements / 256, 256>>>(b.get(), kElements);
  }
  load(with("data", is_random ? "random" : "zeros").with("type", name).with("n", kSide), [&] {
    check(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, kSide, kSide, kSide, &alpha, a.get(), type,
                       kSide, b.get(), type, kSide, &beta, c.get(), type, kSide, compute,
                       CUBLAS_GEMM_DEFAULT));
  });
}

template <class Load>
void products(Load load) {
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  product<double>(load, handle, "fp64", CUDA_R_64F, CUBLAS_COMPUTE_64F);
  product<float>(load, handle, "fp32", CUDA_R_32F, CUBLAS_COMPUTE_32F);
  product<__half>(load, handle, "fp16", CUDA_R_16F, CUBLAS_COMPUTE_32F, false);
  product<__half>(load, handle, "fp16", CUDA_R_16F, CUBLAS_COMPUTE_32F);
  if (attribute(cudaDevAttrComputeCapabilityMajor) >= 8) {
    product<float>(load, handle, "tf32", CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    product<__nv_bfloat16>(load, handle, "bf16", CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  }
  check(cublasDestroy(handle));
}

int main(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]) == "brief") {
    products(
        [](const Parameters& parameters, auto call) { observed("gemm", parameters, 1, call); });
    return 0;
  }
  const PowerMeter meter;
  products(
      [&](const Parameters& parameters, auto call) { meter.measure("gemm", parameters, call); });
}
