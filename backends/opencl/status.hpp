// The OpenCL 1.2 bindings, and the one check for every status that they return.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string_view>

namespace kronket::backends::opencl {

/// `action` completes "could not ...".
/// @throws ResourceError if memory ran out, which drivers often report only at a buffer's first use;
/// DeviceError for any other failure.
void check(cl_int status, std::string_view action);

/// A property of a platform, device, program or kernel: `query<CL_DEVICE_NAME>(device)`.
template <cl_uint property, class Object>
[[nodiscard]] auto query(const Object& object) {
    cl_int status = CL_SUCCESS;
    auto value = object.template getInfo<property>(&status);
    check(status, "read a property");
    return value;
}

} // namespace kronket::backends::opencl
