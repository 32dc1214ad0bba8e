// What an OpenCL program is built from.
#pragma once

#include "backends/opencl/status.hpp"

#include <kronket/backend.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace kronket::backends::opencl {

/// The sources of a program, to be joined in order, and the options that build it as OpenCL C 1.2.
struct Recipe {
    std::vector<std::string_view> sources;
    std::string options = {};

    /// The macro KRONKET_FP64 is 1 in it if `double` may be used, and otherwise 0.
    [[nodiscard]] std::string whole_source(const DeviceInfo& info) const;
    [[nodiscard]] std::string all_options() const { return "-cl-std=CL1.2 " + options; }

    /// Everything that the built program depends on.
    [[nodiscard]] std::string key(const cl::Device& device, const DeviceInfo& info) const;
};

} // namespace kronket::backends::opencl
