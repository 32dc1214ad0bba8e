// A state of little entanglement, as a matrix product.
#pragma once

#include "sim/engine/engine.hpp"

namespace kronket::sim {

struct MpsOptions {
    std::vector<int> sites;       ///< Where along the chain each qubit starts.
    std::int64_t max_bond = 1;    ///< Past this, gates throw MethodLimit...
    bool truncates = false;       ///< ...unless the smallest singular values may be dropped.
    std::int64_t max_entries = 1; ///< In a list of probabilities.
    int threads = 1;              ///< For sampling.
};

[[nodiscard]] std::unique_ptr<Engine> make_mps_engine(const MpsOptions& options);

/// <bra|ket>, for two such engines of one width.
/// @throws MethodLimit if a bond grows too large while the qubits of one are put into the other's order.
[[nodiscard]] Complex overlap_of_chains(Engine& bra, Engine& ket);

} // namespace kronket::sim
