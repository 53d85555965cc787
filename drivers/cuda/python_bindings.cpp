// NVIDIA's `cuda.bindings.runtime` holds a static runtime that is stripped, so the auditor cannot
// redirect it. But its module `cyruntime` takes that runtime's functions from a table of another
// module's, Cython's `__pyx_capi__`. The table is pointed at the stand-in before `cyruntime`
// starts.

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <string>

#include "drivers/cuda/export.hpp"

namespace ppt::cuda {
namespace {

struct Object;
using Start = Object* (*)();

constinit Start start_of_cyruntime = nullptr;

/// Calls a function of Python's stable ABI, in the interpreter that is importing the bindings.
template <class Result, class... Arguments>
Result python(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_DEFAULT, function))(arguments...);
}

/// Null if there is no such module or name.
Object* imported(const char* module, const char* name) {
  auto* const found = python<Object*>("PyImport_ImportModule", module);
  auto* const value =
      found != nullptr ? python<Object*>("PyObject_GetAttrString", found, name) : found;
  python<void>("PyErr_Clear");
  return value;
}

std::string text_of(Object* text) {
  return python<const char*>("PyUnicode_AsUTF8AndSize", text, nullptr);
}

void* function_in(void* runtime, const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): Python holds its lock
  const char* const per_thread = std::getenv("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM");
  if (per_thread != nullptr && std::strtol(per_thread, nullptr, 10) != 0) {
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* const function = ::dlsym(runtime, (name + suffix).c_str())) return function;
    }
  }
  return ::dlsym(runtime, name.c_str());
}

Object* start_with_stand_ins() {
  Object* const version = imported("cuda.bindings", "__version__");
  const bool is_cuda_12 = version != nullptr && text_of(version).starts_with("12.");
  void* const runtime = ::dlopen(is_cuda_12 ? "libcudart.so.12" : "libcudart.so.13", RTLD_LAZY);
  for (const char* module :
       {"cuda.bindings._internal.runtime", "cuda.bindings._bindings.cyruntime"}) {
    Object* const table = imported(module, "__pyx_capi__");
    Object* name = nullptr;
    Object* entry = nullptr;
    for (std::ptrdiff_t place = 0;
         table != nullptr && python<int>("PyDict_Next", table, &place, &name, &entry) != 0;) {
      // The table has a function `cudaName` as `_cudaName`.
      if (void* const function = function_in(runtime, text_of(name).substr(1)))
        python<int>("PyCapsule_SetPointer", entry, function);
    }
  }
  return start_of_cyruntime();
}

}  // namespace

/// The auditor gives the function that starts `cyruntime`, and gets the one to take its place.
PPT_API void* pptWrapPythonBindings(void* start) {
  start_of_cyruntime = reinterpret_cast<Start>(start);
  return reinterpret_cast<void*>(start_with_stand_ins);
}

}  // namespace ppt::cuda
