// Moves the bits of an array's indices, in place.
#pragma once

#include "backends/cpu/workers.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace kronket::backends::cpu {

/// Exchanges each bit j of the indices with the bit `partners[j]`, whose partner must be j.
template <typename Value>
void exchange_index_bits(Value* values, std::span<const int> partners, const Workers& workers) {
    if (std::ranges::is_sorted(partners)) {
        return;
    }
    // A tile holds the lowest bits and their partners, so that it fills cache lines and becomes another such tile.
    const auto width = static_cast<int>(partners.size());
    Mask inside = 0;
    for (int low = 0; low < width && count_bits(inside) < 8; ++low) {
        inside |= bit(low) | bit(partners[low]);
    }
    std::vector<std::pair<Mask, Mask>> offsets;
    for (Mask offset = 0; offsets.empty() || offset != 0; offset = next_subset(offset, inside)) {
        offsets.emplace_back(offset, move_bits(offset, partners));
    }
    const Mask outside = low_bits(width) & ~inside;
    const int job_qubits = std::min(count_bits(outside), 4);
    workers.run(bit(count_bits(outside) - job_qubits), 8 * offsets.size() << job_qubits, [&](std::uint64_t job) {
        for (Mask number = job << job_qubits; number < (job + 1) << job_qubits; ++number) {
            const Mask tile = deposit(number, outside);
            const Mask other = move_bits(tile, partners);
            if (tile > other) {
                continue;
            }
            for (const auto& [here, there] : offsets) {
                if (tile < other || here < there) {
                    std::swap(values[tile | here], values[other | there]);
                }
            }
        }
    });
}

/// Moves bit `positions[j]` of the indices to bit j.
template <typename Value>
void move_index_bits(Value* values, std::span<const int> positions, const Workers& workers) {
    // Turning a cycle by one step is reflecting it twice.
    std::vector<int> first(positions.size());
    std::vector<int> second(positions.size());
    for (Mask left = low_bits(static_cast<int>(positions.size())); left != 0;) {
        std::vector<int> cycle;
        for (int place = lowest_bit(left); has_bit(left, place); place = positions[place]) {
            cycle.push_back(place);
            left &= ~bit(place);
        }
        for (std::size_t step = 0, length = cycle.size(); step < length; ++step) {
            first[cycle[step]] = cycle[(length + 1 - step) % length];
            second[cycle[step]] = cycle[(length - step) % length];
        }
    }
    exchange_index_bits(values, first, workers);
    exchange_index_bits(values, second, workers);
}

} // namespace kronket::backends::cpu
