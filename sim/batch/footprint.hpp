// What a list of gates asks of a batch.
#pragma once

#include "sim/engine/actions.hpp"

#include <algorithm>
#include <set>

namespace kronket::sim {

/// A tally of the qubits, the matrices and the memory that some gates take.
struct Footprint {
    /// Past this size, a circuit runs one row at a time, in less memory.
    static constexpr std::size_t largest = 1 << 18;

    std::set<int> qubits;
    std::set<int> linked_qubits; ///< Those that meet a gate on several.
    int widest_matrix = 0;
    std::size_t size = 0; ///< In gates of the usual kind.

    void add(const Action& action) {
        const std::vector<int> operands = operands_of(action);
        qubits.insert(operands.begin(), operands.end());
        if (operands.size() > 1) {
            linked_qubits.insert(operands.begin(), operands.end());
        }
        if (action.kind == Action::Kind::matrix) {
            widest_matrix = std::max(widest_matrix, static_cast<int>(action.targets.size()));
        }
        size += 1 + action.entries.size() / 16;
    }
};

} // namespace kronket::sim
