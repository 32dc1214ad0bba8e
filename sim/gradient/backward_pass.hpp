// The gates that the adjoint method undoes, and the generators that it reads between them.
#pragma once

#include "sim/engine/engine.hpp"

#include <kronket/pauli_sum.hpp>

#include <optional>

namespace kronket::sim {

/// A list of actions, with the generators whose expectations are taken between them.
class BackwardPass {
public:
    /// Takes the expectation of `generator` just before the next action. It acts on no qubit that this action does not.
    void expect(std::vector<PauliTerm> generator);
    void apply(Action action) { actions_.push_back(std::move(action)); }

    /// An expectation keeps the gates on its two sides from being fused. So within a run of gates on one qubit or one
    /// pair, this moves all expectations to the run's end, if that takes no more products. Call it once, after the
    /// last action.
    void gather_generators();

    /// Runs the actions, and gives the expectation of each generator times Y on `selector`, in the order given.
    [[nodiscard]] std::vector<double> run(Engine& engine, int selector) const;

private:
    struct Generator {
        std::size_t before = 0;
        std::vector<PauliTerm> terms;
    };

    struct Block {
        std::vector<int> qubits;
        std::vector<std::size_t> actions; ///< The last first.
    };

    [[nodiscard]] std::vector<Block> blocks(std::size_t width) const;
    void gather_in(const Block& block, std::vector<std::optional<Generator>>& moved) const;

    std::vector<Action> actions_;
    std::vector<Generator> generators_;
};

} // namespace kronket::sim
