// How fast an OpenCL device is. OpenCL gives no figure for that, so it is measured.
#pragma once

#include "backends/device.hpp"

namespace kronket::backends::opencl {

/// Times a copy and some arithmetic, which takes a GPU from one to a few hundredths of a second.
[[nodiscard]] Speed measure_speed(int index, Precision precision);

} // namespace kronket::backends::opencl
