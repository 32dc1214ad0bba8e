// The one check for every status of the CUDA runtime. It avoids fmt, which nvcc cannot compile.
#pragma once

#include <kronket/error.hpp>

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

namespace kronket::backends::cuda {

/// `action` completes "could not ...". After a launch, pass cudaGetLastError().
/// @throws ResourceError if memory ran out, DeviceError for any other failure.
inline void check(cudaError_t status, std::string_view action) {
    if (status == cudaSuccess) {
        return;
    }
    // The runtime remembers the failure, and would blame the next launch for it.
    static_cast<void>(cudaGetLastError());
    const auto message = "CUDA could not " + std::string(action) + ": " + cudaGetErrorString(status) + " (" +
                         cudaGetErrorName(status) + ")";
    if (status == cudaErrorMemoryAllocation) {
        throw ResourceError(message);
    }
    throw DeviceError(message);
}

} // namespace kronket::backends::cuda
