// Turns a pass into launches of the pass kernel: one, unless it has too many ops.
#pragma once

#include "backends/gpu/driver.hpp"

namespace kronket::backends::gpu {

/// A callback for each launch, with the arguments of Driver::launch_pass().
using PassLauncher = std::function<void(const void* launch, const PassGrid& grid)>;

/// `rows` are those of a batch, or null for a lone state.
template <typename Real>
void launch_pass(const Pass& pass, const Geometry& geometry, const PassLauncher& launcher,
                 const typename Arguments<Real>::LaunchRows* rows = nullptr);

} // namespace kronket::backends::gpu
