#pragma once

#include <string>

#include "device/failure.hpp"

namespace ppt::cuda {

/// The values of `cudaError_t` that ppt returns. `CUresult` has the same numbers, but lacks some.
enum class Status : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kMemoryAllocation = 2,
  kInitializationError = 3,
  kInvalidConfiguration = 9,
  kInvalidPitchValue = 12,
  kInvalidSymbol = 13,
  kInvalidChannelDescriptor = 20,
  kInvalidMemcpyDirection = 21,
  kInvalidFilterSetting = 26,
  kMissingConfiguration = 52,
  kLaunchPendingCountExceeded = 69,
  kInvalidDeviceFunction = 98,
  kInvalidDevice = 101,
  kInvalidKernelImage = 200,
  kDeviceUninitialized = 201,  ///< the driver's `CUDA_ERROR_INVALID_CONTEXT`
  kNoKernelImageForDevice = 209,
  kUnsupportedLimit = 215,
  kPeerAccessUnsupported = 217,
  kInvalidPtx = 218,
  kFileNotFound = 301,
  kOperatingSystem = 304,
  kInvalidResourceHandle = 400,
  kIllegalState = 401,
  kLossyQuery = 402,
  kSymbolNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kLaunchOutOfResources = 701,
  kLaunchTimeout = 702,
  kPeerAccessNotEnabled = 705,
  kAssert = 710,
  kHostMemoryAlreadyRegistered = 712,
  kHostMemoryNotRegistered = 713,
  kIllegalInstruction = 715,
  kMisalignedAddress = 716,
  kLaunchFailure = 719,
  kCooperativeLaunchTooLarge = 720,
  kNotPermitted = 800,
  kNotSupported = 801,
  kStreamCaptureUnsupported = 900,
  kStreamCaptureInvalidated = 901,
  kStreamCaptureMerge = 902,
  kStreamCaptureUnmatched = 903,
  kStreamCaptureUnjoined = 904,
  kStreamCaptureIsolation = 905,
  kStreamCaptureImplicit = 906,
  kCapturedEvent = 907,
  kStreamCaptureWrongThread = 908,
  kGraphExecUpdateFailure = 910,
  kInvalidClusterSize = 912,
  kUnknown = 999,
};

Status status_of(device::Problem problem);
/// What the driver API returns where the runtime returns `status`.
Status driver_status_of(Status status);

/// Ends a call with an error that the device does not know. The user is told the reason, if it has
/// one.
class Refusal : public Error {
 public:
  explicit Refusal(Status status, const std::string& reason = "")
      : Error(reason), status_(status) {}

  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

inline void require(bool condition, Status otherwise = Status::kInvalidValue) {
  if (!condition) throw Refusal(otherwise);
}

/// What a program's pointer argument points to.
template <class Value>
Value& pointee(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace ppt::cuda
