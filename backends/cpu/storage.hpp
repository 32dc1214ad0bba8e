// A state in the host's memory.
#pragma once

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/workers.hpp"

namespace kronket::backends::cpu {

template <typename Real>
[[nodiscard]] std::unique_ptr<Storage> make_storage(const Kernels<Real>& kernels, int piece_qubits, int capacity,
                                                    Workers workers);

} // namespace kronket::backends::cpu
