// The one check for every status of the CUDA runtime. It avoids fmt, which nvcc cannot compile.
#pragma once

#include <kronket/error.hpp>

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

namespace kronket::backends::cuda {

/// What to do about a status which says that this machine cannot run the work; null for any other.
[[nodiscard]] inline const char* remedy_for(cudaError_t status) {
    switch (status) {
    case cudaErrorMemoryAllocation:
        return "";
    case cudaErrorNoKernelImageForDevice:
        return "; the card is too old, or this build of Kronket is for other cards";
    case cudaErrorDevicesUnavailable:
        return "; another program holds the card exclusively, or its compute mode forbids all use";
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
        return "; update the NVIDIA driver, or use the opencl back end";
    default:
        return nullptr;
    }
}

/// `action` completes "could not ...". After a launch, pass cudaGetLastError().
/// @throws ResourceError if memory ran out or the card cannot be used, DeviceError for any other failure.
inline void check(cudaError_t status, std::string_view action) {
    if (status == cudaSuccess) {
        return;
    }
    // The runtime remembers the failure, and would blame the next launch for it.
    static_cast<void>(cudaGetLastError());
    const auto message = "CUDA could not " + std::string(action) + ": " + cudaGetErrorString(status) + " (" +
                         cudaGetErrorName(status) + ")";
    if (const char* remedy = remedy_for(status); remedy != nullptr) {
        throw ResourceError(message + remedy);
    }
    throw DeviceError(message);
}

} // namespace kronket::backends::cuda
