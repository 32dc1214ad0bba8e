// Cuts arrays into windows that CLBlast can address, since its kernels index with `int`.
#pragma once

#include "backends/opencl/compute/launcher.hpp"

#include <algorithm>

namespace kronket::compute::opencl {

/// An array as CLBlast takes it: in a sub-buffer, if it lies too far into its own.
struct Window {
    /// @throws ResourceError if even that is too long.
    Window(const Runtime& runtime, const Array& array);

    cl::Buffer buffer;
    std::size_t offset = 0; ///< In elements.
};

/// Calls `body(first, count)` for runs of rows that each hold at most `elements`, or else one row.
template <class Body>
void for_each_run(Index rows, Index row_length, Index elements, const Body& body) {
    const Index step = std::max<Index>(elements / row_length, 1);
    for (Index first = 0; first < rows; first += step) {
        body(first, std::min(step, rows - first));
    }
}

} // namespace kronket::compute::opencl
