// Takes the rows of a table of parameters through a traced circuit, side by side.
#pragma once

#include "sim/batch/pieces.hpp"
#include "sim/batch/traced_circuit.hpp"

#include <kronket/evaluation.hpp>
#include <kronket/pauli_sum.hpp>

namespace kronket::sim {

/// What is asked of each row, as far as a plan depends on that.
struct TableRequest {
    std::vector<PauliSum> observables;
    bool gradient = false;
    bool weighted = false;
    bool amplitudes = false;

    [[nodiscard]] bool operator==(const TableRequest& other) const;
};

/// The qubits that the state of a row will hold.
[[nodiscard]] int width_of(const TracedCircuit& circuit, const TableRequest& request);

/// A circuit that is planned for one request on one device, and ready for any number of tables.
class TableRunner {
public:
    /// The circuit must outlive it, and `place` must have room for the circuit's matrices.
    TableRunner(const TracedCircuit& circuit, const TableRequest& request, const BatchPlace& place);

    [[nodiscard]] const BatchPlace& place() const { return pieces_.place(); }

    /// Fills in `found`, whose lists have their sizes.
    /// @throws InputError, which names the first such row, for a number that is not finite.
    void run(std::span<const double> values, std::span<const double> weights, Evaluation& found);

    void release_memory() { pieces_.release_memory(); }

private:
    /// One run from |0...0>, and what it yields.
    struct Round {
        BatchPlan plan;
        backends::Combination expectations = {}; ///< Of the observables from `first_observable` on.
        backends::Combination derivatives = {};  ///< By each parameter, and then by each formula.
        std::size_t first_observable = 0;
    };

    class Piece;

    /// Whether the caller's values are the whole table, with no column for a formula or a weight.
    [[nodiscard]] bool has_plain_table() const { return circuit_.formulas.empty() && !request_.weighted; }

    [[nodiscard]] Round plan_round(std::size_t first, std::span<const PauliSum> observables, bool gradient) const;

    const TracedCircuit& circuit_;
    TableRequest request_;
    Pieces pieces_;
    std::vector<Round> rounds_;          ///< If amplitudes are asked for, the first leaves them.
    std::vector<std::uint64_t> indices_; ///< Of the amplitude that each stored one is; too large for padding.
};

/// @throws InputError, which names the row and `what`, since `value` is not a finite number.
[[noreturn]] void refuse_number(std::size_t row, std::string_view what, double value);

} // namespace kronket::sim
