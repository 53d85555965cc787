#pragma once

#include "drivers/cuda/call.hpp"

namespace ppt::cuda {

/// A function of the program's with its argument, laid out as `cudaHostNodeParams`. Only for use
/// inside a call.
struct HostCall {
  void (*function)(void*);
  void* data;

  void operator()() const {
    run_host_function([this] { function(data); });
  }
};

}  // namespace ppt::cuda
