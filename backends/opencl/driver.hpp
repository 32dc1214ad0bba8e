// One state's memory and launches on an OpenCL device.
#pragma once

#include "backends/gpu/driver.hpp"
#include "backends/opencl/runtime.hpp"

namespace kronket::backends::opencl {

/// The kernels for one precision, and the work-groups that they can run in.
struct StatePrograms {
    /// For the pass kernel, each kind of which takes seconds to build and waits for its first use.
    std::string options;
    cl::Program primitives;
    int thread_qubits = 0;
    int primitive_threads = 0;
};

inline constexpr int max_segment_qubits = 3;

/// `segmented` kernels take a state in up to 2^max_segment_qubits buffers.
[[nodiscard]] StatePrograms build_programs(Runtime& runtime, Precision precision, int register_qubits, bool segmented);

/// Builds each kind of pass kernel now, side by side, with the options of some StatePrograms.
void build_every_pass(Runtime& runtime, const std::string& options);

/// Room for 2^capacity amplitudes, in buffers of 2^segment_qubits.
/// @throws ResourceError if they cannot be allocated.
[[nodiscard]] std::unique_ptr<gpu::Driver> make_driver(Runtime& runtime, const StatePrograms& programs,
                                                       Precision precision, int capacity, int segment_qubits);

} // namespace kronket::backends::opencl
