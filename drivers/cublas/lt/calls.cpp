// The two calls of cuBLASLt that do work: checked as it would, and given to the device.

#include "drivers/cublas/lt/calls.hpp"

#include "drivers/host_clock/control.hpp"
#include "libraries/blas/lt/transform.hpp"

namespace ppt::cublas {

using blas::Objection;
using blas::Status;
using blas::lt::Layout;

namespace {

Objection null_handle() { return {Status::kNotInitialized, "its handle is null"}; }
Objection null_descriptor() { return {Status::kInvalidValue, "a descriptor is null"}; }

}  // namespace

std::optional<Objection> MatmulDescriptors::objection() const {
  if (handle == nullptr) return null_handle();
  if (settings == nullptr || a == nullptr || b == nullptr || c == nullptr || d == nullptr)
    return null_descriptor();
  return objection_to(matmul(), sm_version());
}

blas::lt::Matmul MatmulDescriptors::matmul() const {
  return {*settings, {*a, nullptr, settings->transa}, {*b, nullptr, settings->transb}, {*c}, {*d}};
}

PPT_CUBLAS_API Status cublasLtMatmul(LtHandle handle, const blas::lt::MatmulSettings* settings,
                                     const void* alpha, const void* a, const Layout* a_layout,
                                     const void* b, const Layout* b_layout, const void* beta,
                                     const void* c, const Layout* c_layout, void* d,
                                     const Layout* d_layout, const void* /*algorithm*/,
                                     void* /*workspace*/, std::size_t /*workspace_size*/,
                                     device::StreamHandle stream) noexcept try {
  const host_clock::InsidePpt inside;
  const MatmulDescriptors descriptors{handle, settings, a_layout, b_layout, c_layout, d_layout};
  if (const auto objection = descriptors.objection()) return refuse(__func__, *objection);
  blas::lt::Matmul matmul = descriptors.matmul();
  matmul.alpha = alpha;
  matmul.beta = beta;
  matmul.a.data = a;
  matmul.b.data = b;
  matmul.c.data = c;
  matmul.d.data = d;
  if (const auto objection = null_pointer_in(matmul)) return refuse(__func__, *objection);
  return submit(__func__, stream, work_of(matmul, sm_version()));
} catch (const std::exception&) {
  return Status::kAllocationFailed;
}

PPT_CUBLAS_API Status cublasLtMatrixTransform(
    LtHandle handle, const blas::lt::TransformSettings* settings, const void* alpha, const void* a,
    const Layout* a_layout, const void* beta, const void* b, const Layout* b_layout, void* c,
    const Layout* c_layout, device::StreamHandle stream) noexcept try {
  const host_clock::InsidePpt inside;
  if (handle == nullptr) return refuse(__func__, null_handle());
  if (settings == nullptr || c_layout == nullptr) return refuse(__func__, null_descriptor());
  blas::lt::Transform transform{*settings, {}, {*c_layout, c}};
  if (alpha != nullptr && a_layout != nullptr)
    transform.terms.push_back({alpha, {*a_layout, a, settings->transa}, 'A'});
  if (beta != nullptr && b_layout != nullptr)
    transform.terms.push_back({beta, {*b_layout, b, settings->transb}, 'B'});
  if (const auto objection = objection_to(transform)) return refuse(__func__, *objection);
  return submit(__func__, stream, work_of(transform));
} catch (const std::exception&) {
  return Status::kAllocationFailed;
}

}  // namespace ppt::cublas
