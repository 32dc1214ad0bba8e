// Works out on the host what tables of phases make of fresh qubits, as when a state is prepared.
#pragma once

#include "sim/statevector/lowering.hpp"

#include <vector>

namespace kronket::sim {

/// A state of some qubits that are entangled with each other alone, and have no slots yet.
/// It takes diagonal gates on all its qubits, and one-qubit gates between them, while that costs no more than a few
/// times their tables' size. However many they are, the lowering then gets one diagonal.
class Preparation {
public:
    /// Applies `action` if it can. Otherwise hands the state to `lowering`, unless that gate leaves it alone.
    [[nodiscard]] bool takes(const Action& action, Lowering& lowering);

    /// Hands the state to `lowering`, and is empty again.
    void release(Lowering& lowering);

private:
    [[nodiscard]] bool take_diagonal(const Action& action, const QubitMap& map);
    [[nodiscard]] bool pay(double amplitudes);
    [[nodiscard]] int place_of(int qubit) const;
    void add_qubit(int qubit, const QubitMap& map);
    void apply_one_qubit(const Action& action);

    std::vector<int> qubits_; ///< The first is the low bit of an index. The lowering's vectors for them are stale.
    std::vector<Complex> amplitudes_ = {1};
    double credit_ = 0; ///< How many amplitudes may still be visited.
};

} // namespace kronket::sim
