// Turns a pass into launches of the pass kernel: one, unless it has too many ops.
#pragma once

#include "backends/gpu/driver.hpp"

namespace kronket::backends::gpu {

template <typename Real>
void launch_pass(const Pass& pass, const Geometry& geometry, Driver& driver);

} // namespace kronket::backends::gpu
