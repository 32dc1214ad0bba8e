// A state in the host's memory.
#pragma once

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/workers.hpp"

#include <optional>

namespace kronket::backends::cpu {

template <typename Real>
[[nodiscard]] std::unique_ptr<Storage> make_storage(const Kernels<Real>& kernels, int piece_qubits, int capacity,
                                                    Workers workers);

/// A vector in a storage, whose qubit j is the bit `positions[j]` of a stored index.
struct StoredVector {
    const Storage& storage;
    std::vector<int> positions;
};

/// <bra|ket>, or nothing unless both are whole on a CPU, in one format. It rounds alike on any number of threads.
[[nodiscard]] std::optional<Complex> overlap(const StoredVector& bra, const StoredVector& ket);

} // namespace kronket::backends::cpu
