// A flip only moves amplitudes, so one at either end of a stage can be a part of the addresses that it reads or writes.
#pragma once

#include "backends/gpu/arguments.hpp"

namespace kronket::backends::gpu {

/// Takes such flips out of the instructions of a finished launch, whose threads each hold so many `amplitudes`.
template <typename Real>
void fold_flips(typename Arguments<Real>::PassLaunch& launch, int amplitudes);

} // namespace kronket::backends::gpu
