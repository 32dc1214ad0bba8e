// Turns OpenCL statuses into errors.
#include "backends/opencl/status.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

namespace kronket::backends::opencl {
namespace {

std::string_view describe(cl_int status) {
    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
        return "the host is out of memory";
    case CL_INVALID_BUFFER_SIZE:
        return "the device refuses a buffer of this size";
    case CL_OUT_OF_RESOURCES:
        return "the device ran out of resources, or a kernel failed";
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
        return "the driver has no compiler";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return "the device refuses a work-group of this size";
    default:
        return "the driver reported a failure";
    }
}

} // namespace

void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) {
        return;
    }
    const auto message = fmt::format("OpenCL could not {}: {} (status {})", action, describe(status), status);
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_INVALID_BUFFER_SIZE) {
        throw ResourceError(message);
    }
    throw DeviceError(message);
}

} // namespace kronket::backends::opencl
