// A circuit's gates for all values of its parameters at once.
#pragma once

#include "gates/angles/formula.hpp"
#include "sim/batch/batch_planner.hpp"
#include "sim/batch/footprint.hpp"

#include <kronket/circuit.hpp>

namespace kronket::sim {

/// A list of gates whose angles come from the columns of a table. The circuit's parameters are the first columns, and
/// its formulas the next.
struct TracedCircuit {
    struct Gate {
        Action action;
        std::optional<RowAngle> angle = {}; ///< If it has one, the action is the axis of a rotation.
    };

    /// Nothing unless the circuit is the same list of gates at all values, with measurements only at its end.
    [[nodiscard]] static std::optional<TracedCircuit> of(const Circuit& circuit);

    int num_qubits = 0;
    std::vector<std::string> parameters = {};
    std::vector<gates::RowFormula> formulas = {}; ///< For the angles that are not linear in one parameter.
    /// Other values that the circuit works out, such as quotients, and without which a single run would be refused.
    std::vector<gates::RowFormula> risky_formulas = {};
    std::vector<Gate> gates = {};
    Footprint footprint = {};
    double largest_scale = 1;
};

} // namespace kronket::sim
