#include "backends/gpu/placement.hpp"

#include <algorithm>

namespace kronket::backends::gpu {

Placement::Placement(Mask tile, Mask wanted, int register_qubits, const std::array<int, 64>& positions)
    : register_mask(wanted) {
    for (const int qubit : Bits(tile & ~wanted)) {
        threads.push_back(qubit);
    }
    std::ranges::sort(threads, {}, [&](int qubit) { return positions[qubit]; });
    for (; count_bits(register_mask) < register_qubits; threads.pop_back()) {
        register_mask |= bit(threads.back());
    }
    for (const int qubit : Bits(register_mask)) {
        registers.push_back(qubit);
    }
}

bool Placement::streams(const std::array<int, 64>& positions, int count) const {
    const auto first = std::span(threads).first(std::min<std::size_t>(count, threads.size()));
    return std::ranges::all_of(first, [&](int qubit) { return positions[qubit] < count; });
}

std::array<std::uint32_t, 64> exchange_vectors(const Placement& writer, const Placement& reader, int bank_qubits) {
    // One bit each, in the writer's order, which settles its banks.
    std::array<std::uint32_t, 64> vectors{};
    int next = 0;
    for (const auto* qubits : {&writer.threads, &writer.registers}) {
        for (const int qubit : *qubits) {
            vectors[qubit] = 1U << next++;
        }
    }
    // Each of the reader's first qubits that has no bank bit borrows one that the others leave unused.
    const auto first = std::span(reader.threads).first(std::min<std::size_t>(bank_qubits, reader.threads.size()));
    const auto banks = static_cast<std::uint32_t>(low_bits(static_cast<int>(first.size())));
    std::uint32_t unused = banks;
    for (const int qubit : first) {
        unused &= ~vectors[qubit];
    }
    for (const int qubit : first) {
        if ((vectors[qubit] & banks) == 0) {
            vectors[qubit] |= unused & -unused;
            unused &= unused - 1;
        }
    }
    return vectors;
}

} // namespace kronket::backends::gpu
