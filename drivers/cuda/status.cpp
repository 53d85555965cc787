#include "drivers/cuda/status.hpp"

namespace ppt::cuda {

Status status_of(device::Problem problem) {
  using device::Problem;
  switch (problem) {
    case Problem::kInvalidValue: return Status::kInvalidValue;
    case Problem::kOutOfMemory: return Status::kMemoryAllocation;
    case Problem::kInvalidConfiguration: return Status::kInvalidConfiguration;
    case Problem::kInvalidPitch: return Status::kInvalidPitchValue;
    case Problem::kInvalidFilter: return Status::kInvalidFilterSetting;
    case Problem::kNoSuchVariable: return Status::kInvalidSymbol;
    case Problem::kNoSuchKernel: return Status::kInvalidDeviceFunction;
    case Problem::kNoCodeForGpu: return Status::kNoKernelImageForDevice;
    case Problem::kInvalidPtx: return Status::kInvalidPtx;
    case Problem::kInvalidHandle: return Status::kInvalidResourceHandle;
    case Problem::kIllegalState: return Status::kIllegalState;
    case Problem::kStackOverflow:  // a stack is local memory, and nothing is mapped beyond it
    case Problem::kIllegalAddress: return Status::kIllegalAddress;
    case Problem::kOutOfResources: return Status::kLaunchOutOfResources;
    case Problem::kDeadlock: return Status::kLaunchTimeout;
    case Problem::kAssertion: return Status::kAssert;
    case Problem::kAlreadyRegistered: return Status::kHostMemoryAlreadyRegistered;
    case Problem::kIllegalInstruction: return Status::kIllegalInstruction;
    case Problem::kMisalignedAddress: return Status::kMisalignedAddress;
    case Problem::kLaunchFailure: return Status::kLaunchFailure;
    case Problem::kCooperativeGridTooLarge: return Status::kCooperativeLaunchTooLarge;
    case Problem::kNotSupported: return Status::kNotSupported;
    case Problem::kCaptureUnsupported: return Status::kStreamCaptureUnsupported;
    case Problem::kCaptureInvalidated: return Status::kStreamCaptureInvalidated;
    case Problem::kCaptureMerge: return Status::kStreamCaptureMerge;
    case Problem::kCaptureUnmatched: return Status::kStreamCaptureUnmatched;
    case Problem::kCaptureUnjoined: return Status::kStreamCaptureUnjoined;
    case Problem::kCaptureIsolation: return Status::kStreamCaptureIsolation;
    case Problem::kCaptureImplicit: return Status::kStreamCaptureImplicit;
    case Problem::kCapturedEvent: return Status::kCapturedEvent;
    case Problem::kCaptureWrongThread: return Status::kStreamCaptureWrongThread;
    case Problem::kInvalidCluster: return Status::kInvalidClusterSize;
  }
  return Status::kUnknown;
}

Status driver_status_of(Status status) {
  switch (status) {
    case Status::kInvalidConfiguration:
    case Status::kInvalidPitchValue:
    case Status::kInvalidChannelDescriptor:
    case Status::kInvalidFilterSetting:
    case Status::kInvalidMemcpyDirection: return Status::kInvalidValue;
    case Status::kInvalidSymbol: return Status::kSymbolNotFound;
    case Status::kInvalidDeviceFunction: return Status::kInvalidResourceHandle;
    default: return status;
  }
}

}  // namespace ppt::cuda
