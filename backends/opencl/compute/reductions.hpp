// Runs the reductions of reductions.cl.
#pragma once

#include "backends/opencl/compute/launcher.hpp"

namespace kronket::compute::opencl {

/// With a `divisor` other than 0, it sums (x / divisor)^2.
void sum_segments(Launcher& launcher, const portable::Segments& segments, const Array& x, double divisor,
                  std::span<portable::Total> totals);

[[nodiscard]] portable::Peak find_peak(Launcher& launcher, const Array& x);

} // namespace kronket::compute::opencl
