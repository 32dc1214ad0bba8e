// One state's memory and launches on an OpenCL device.
#pragma once

#include "backends/gpu/driver.hpp"
#include "backends/opencl/state_programs.hpp"

namespace kronket::backends::opencl {

/// Room for 2^capacity amplitudes, in buffers of 2^segment_qubits.
/// @throws ResourceError if they cannot be allocated.
[[nodiscard]] std::unique_ptr<gpu::Driver> make_driver(Runtime& runtime, const StatePrograms& programs,
                                                       Precision precision, int capacity, int segment_qubits);

} // namespace kronket::backends::opencl
