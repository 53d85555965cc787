#pragma once

#include <cstdint>

#include "drivers/cuda/export.hpp"

// The stand-ins for libcudart.so.12 and .13 hold only the calls that differ between the two. All
// else is found in libcuda.so.1, which they link.
namespace ppt::cuda {

/// A pointer, an integer or a struct of two `int`s, each of which fills one register or stack slot.
using Word = std::intptr_t;

/// Fills a `cudaDeviceProp` as that major version of CUDA lays it out.
PPT_API int pptGetDeviceProperties(void* properties, int device, int major);
/// Answers `cudaRuntimeGetVersion`.
PPT_API int pptGiveVersion(int* to, int version);
/// What that version of CUDA returns for a launch's `status`. It becomes the last error too.
PPT_API int pptLaunchStatus(int status, int version);
PPT_API int cudaGetDriverEntryPointByVersion(const char*, void**, int, Word, void*);
PPT_API int cudaGetDriverEntryPointByVersion_ptsz(const char*, void**, int, Word, void*);

}  // namespace ppt::cuda

/// Exports `name`, whose parameters are `a` to `e` at most, as a call of `target` with the given
/// arguments.
#define PPT_FORWARD_AS(name, target, ...)                                                      \
  PPT_API int target(Word, Word, Word, Word, Word = 0, Word = 0);                              \
  PPT_API int name(Word a, Word b, Word c, [[maybe_unused]] Word d, [[maybe_unused]] Word e) { \
    return target(__VA_ARGS__);                                                                \
  }

/// Exports `name` as a call of `target`, which has at most eight parameters. Passing on more than
/// it has is harmless.
#define PPT_FORWARD(name, target)                                                    \
  PPT_API int target(Word, Word, Word, Word, Word, Word, Word, Word);                \
  PPT_API int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) { \
    return target(a, b, c, d, e, f, g, h);                                           \
  }

/// As PPT_FORWARD, for a launch. Its grid and its block fill two words each.
#define PPT_FORWARD_LAUNCH(name, target, version)                                    \
  PPT_API int target(Word, Word, Word, Word, Word, Word, Word, Word);                \
  PPT_API int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) { \
    return pptLaunchStatus(target(a, b, c, d, e, f, g, h), version);                 \
  }

#define PPT_LAUNCHES(suffix, version)                                                         \
  PPT_FORWARD_LAUNCH(cudaLaunchKernel##suffix, pptLaunchKernel##suffix, version)              \
  PPT_FORWARD_LAUNCH(__cudaLaunchKernel##suffix, pptLaunchKernel##suffix, version)            \
  PPT_FORWARD_LAUNCH(cudaLaunchCooperativeKernel##suffix, pptLaunchCooperativeKernel##suffix, \
                     version)                                                                 \
  PPT_FORWARD_LAUNCH(cudaLaunchKernelExC##suffix, pptLaunchKernelExC##suffix, version)

/// Exports the calls that differ only in the number of the version, such as 12090 for CUDA 12.9.
#define PPT_CALLS_OF_VERSION(version)                                                          \
  PPT_LAUNCHES(, version)                                                                      \
  PPT_LAUNCHES(_ptsz, version)                                                                 \
  PPT_API int cudaRuntimeGetVersion(int* to) { return pptGiveVersion(to, version); }           \
  PPT_API int cudaGetDriverEntryPoint(const char* name, void** to, Word flags, void* result) { \
    return cudaGetDriverEntryPointByVersion(name, to, version, flags, result);                 \
  }                                                                                            \
  PPT_API int cudaGetDriverEntryPoint_ptsz(const char* name, void** to, Word flags,            \
                                           void* result) {                                     \
    return cudaGetDriverEntryPointByVersion_ptsz(name, to, version, flags, result);            \
  }
