// The batch contract on the CPU.
#pragma once

#include "backends/cpu/kernels.hpp"

#include <memory>

namespace kronket::backends::cpu {

/// A batch that works on the calling thread alone, since it is small enough for that thread's cache.
template <typename Real>
[[nodiscard]] std::unique_ptr<Batch> make_batch(const Kernels<Real>& kernels, const BatchSize& size);

} // namespace kronket::backends::cpu
