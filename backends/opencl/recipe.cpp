#include "backends/opencl/recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::backends::opencl {

std::string Recipe::whole_source(const DeviceInfo& info) const {
    // Some compilers narrow `double` to `float` with only a warning; the macro makes that an error.
    const std::string_view preamble = info.has_double
                                          ? "#define KRONKET_FP64 1\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable"
                                          : "#define KRONKET_FP64 0\n#define double this_device_has_no_double";
    return fmt::format("{}\n#line 1\n{}", preamble, fmt::join(sources, "\n"));
}

std::string Recipe::key(const cl::Device& device, const DeviceInfo& info) const {
    const cl::Platform platform(query<CL_DEVICE_PLATFORM>(device));
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", query<CL_PLATFORM_NAME>(platform),
                       query<CL_PLATFORM_VERSION>(platform), info.name, query<CL_DEVICE_VERSION>(device),
                       query<CL_DRIVER_VERSION>(device), all_options(), whole_source(info));
}

} // namespace kronket::backends::opencl
