// The programs that work on a state, and what is known of them before a device is started.
#pragma once

#include "backends/opencl/runtime.hpp"

#include <span>
#include <vector>

namespace kronket::backends::opencl {

inline constexpr int max_segment_qubits = 3;

/// The qubits whose amplitudes each thread of a pass holds.
[[nodiscard]] int register_qubits(const DeviceInfo& device, Precision precision);

/// The recipe of each kind of pass kernel in turn, and then that of the primitives.
/// `segmented` kernels take a state in up to 2^max_segment_qubits buffers.
[[nodiscard]] std::vector<Recipe> state_recipes(const DeviceInfo& device, Precision precision, bool segmented);

/// The kernels for one precision, and the work-groups that they can run in.
struct StatePrograms {
    std::vector<Recipe> recipes; ///< Each kind of pass takes seconds to build, and so waits for its first use.
    cl::Program primitives;
    int thread_qubits = 0;
    int primitive_threads = 0;
};

/// The names of the kernels in StatePrograms::primitives, in the order of gpu::PrimitiveKernel.
[[nodiscard]] std::span<const char* const> primitive_names();

[[nodiscard]] StatePrograms build_programs(Runtime& runtime, Precision precision, bool segmented);

/// How many of the programs for a state in one buffer are not in the cache on disk.
[[nodiscard]] int count_unbuilt(int index, Precision precision);

/// As Device::retry_failed_builds().
void retry_failed_builds(Runtime& runtime);

} // namespace kronket::backends::opencl
