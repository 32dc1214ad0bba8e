// How fast an OpenCL device is. OpenCL gives few figures for that, so it is guessed, and then measured.
#pragma once

#include "backends/device.hpp"

namespace kronket::backends::opencl {

/// A generous guess at the arithmetic, which takes no context to make. It says nothing of the memory.
[[nodiscard]] Speed guess_speed(int index, Precision precision);

/// Times a copy and some arithmetic, which takes a GPU from one to a few hundredths of a second.
[[nodiscard]] Speed measure_speed(int index, Precision precision);

} // namespace kronket::backends::opencl
