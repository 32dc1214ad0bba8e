// Shares out the terms of a phase, or of a layer of rotations, between instructions.
#pragma once

#include "backends/pass.hpp"

#include <optional>

namespace kronket::backends::gpu {

/// A term, split by where its qubits are during a stage.
struct SplitTerm {
    Condition registers;
    Condition thread;
    Complex factor = 1;
};

/// The terms that no instruction has yet. All qubits here are register qubits.
class WaitingTerms {
public:
    void add(const SplitTerm& term) { terms_.push_back(term); }

    /// What to rotate next, of the qubits `left`: two that no term links to a third, or else one.
    [[nodiscard]] Mask next_rotations(Mask left) const;

    /// Removes a term that can be the extra twist of a rotation: it is the same for every thread, and requires two
    /// qubits to be 1, among which are all the `targets`. If there is none, the result is a factor of 1 on no qubit.
    [[nodiscard]] SplitTerm take_link(Mask targets);

    /// Removes terms with this condition on the registers, `most` at most.
    [[nodiscard]] std::vector<SplitTerm> take(Condition registers, std::size_t most);

    /// The condition on the registers of a term that depends on one of `qubits`, or without them of any term.
    [[nodiscard]] std::optional<Condition> find(std::optional<Mask> qubits) const;

private:
    std::vector<SplitTerm> terms_;
};

} // namespace kronket::backends::gpu
