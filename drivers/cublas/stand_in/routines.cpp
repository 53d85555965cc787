// A routine's call: checked as cuBLAS would, and given to the device.

#include "drivers/cublas/stand_in/handle.hpp"
#include "drivers/host_clock/control.hpp"
#include "libraries/blas/modes.hpp"
#include "libraries/blas/work.hpp"

namespace ppt::cublas {
namespace {

using blas::Argument;
using blas::Call;
using blas::Status;
using enum blas::Argument;

std::optional<blas::Objection> null_argument(const Call& call) {
  for (const Argument argument : {alpha, beta, real_alpha, real_beta, result, host_info}) {
    if (call.routine().takes(argument) && call[argument] == 0 &&
        (!call.empty() || argument >= result))
      return blas::Objection{Status::kInvalidValue, "a pointer to a scalar or a result is null"};
  }
  if (!call.empty() && call.operand(c).written && call.operand(c).bytes() > 0 && call[c] == 0)
    return blas::Objection{Status::kInvalidValue, "the pointer to its output is null"};
  return std::nullopt;
}

}  // namespace

Status receive(const char* name, std::span<const Word> words) noexcept try {
  const host_clock::InsidePpt inside;
  const std::optional<Context> context = context_of(static_cast<Handle>(words[0]));
  if (!context)
    return refuse(
        name, {Status::kNotInitialized, "its handle is not from cublasCreate, or is destroyed"});
  Call call(*blas::find_routine(name), words.subspan(1));
  blas::apply_modes({context->math_mode, context->emulation_strategy, context->sm_count_target},
                    call);
  if (const auto objection = objection_to(call)) return refuse(name, *objection);
  if (const auto objection = null_argument(call)) return refuse(name, *objection);

  return submit(name, context->stream,
                work_of(call, context->pointer_mode != 0, context->sm_version));
} catch (const std::exception&) {
  return Status::kAllocationFailed;
}

}  // namespace ppt::cublas
