// Which qubits of a tile are a thread's registers and which its number, and how to get from one such choice to the
// next.
#pragma once

#include "backends/pass.hpp"

namespace kronket::backends::gpu {

struct Placement {
    std::vector<int> registers;
    std::vector<int> threads; ///< The first is the lowest bit of the thread's number.
    Mask register_mask = 0;

    /// Holds `wanted` in registers, and then the qubits with the highest `positions`; the threads take the rest in
    /// the order of those positions, so that neighbouring threads touch neighbouring memory.
    Placement(Mask tile, Mask wanted, int register_qubits, const std::array<int, 64>& positions);

    /// Whether the first threads cover the lowest `count` of these positions.
    [[nodiscard]] bool streams(const std::array<int, 64>& positions, int count) const;
};

/// A vector for each qubit of the tile, whose XORs are places in shared memory. Any 2^bank_qubits neighbouring
/// threads then hit different banks, both when `writer` writes and when `reader` reads.
[[nodiscard]] std::array<std::uint32_t, 64> exchange_vectors(const Placement& writer, const Placement& reader,
                                                             int bank_qubits);

} // namespace kronket::backends::gpu
