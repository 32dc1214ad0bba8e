// Lowers and plans a circuit once, for all the rows of a batch.
#pragma once

#include "backends/batch.hpp"
#include "sim/statevector/lowering.hpp"
#include "sim/statevector/planner.hpp"

namespace kronket::sim {

/// An angle that is `scale` times a row's value in `column`, plus `offset`.
struct RowAngle {
    std::uint32_t column = 0;
    double scale = 0;
    double offset = 0;
};

/// A one-qubit factor of a row's matrix.
struct RowGate {
    backends::RowFactor factor; ///< If it does not vary, `even` is its matrix.
    bool varies = false;
    std::optional<std::size_t> site = {}; ///< Set where a row may put another matrix in its place.
};

/// The passes that every row goes through, from |0...0>.
struct BatchPlan {
    struct Step {
        backends::Pass pass;
        backends::Rows matrices; ///< The numbers of those that it uses.
        Complex scale;           ///< The true state after it is the stored one times this.
    };

    std::vector<Step> steps;
    backends::RowRecipe recipe;              ///< Matrices are numbered in the order of their use.
    std::vector<std::vector<RowGate>> gates; ///< Those that make up each matrix with a site.
    std::vector<std::vector<backends::Combination::Term>> expectations; ///< Each in terms of the passes' sums.
    std::size_t sum_count = 0;
    std::vector<Mask> index_bits; ///< Of each qubit at the end; none for one that is |0>.
    Complex scale = 1;

    /// Adds an output that is a weighted sum of the expectations with these numbers.
    void add_output(backends::Combination& combination, std::span<const std::pair<std::size_t, double>> sum,
                    double constant = 0) const;

    [[nodiscard]] backends::BatchSize size() const {
        return {1, steps.back().pass.width, recipe.ends.size(), sum_count};
    }
};

/// The maker of a BatchPlan. Gates that are the same in all rows are lowered as in any run. A run of gates on one qubit
/// of which some differ becomes one matrix for each row.
class BatchPlanner {
public:
    /// A weighted sum of the expectations with these numbers.
    using Sum = std::vector<std::pair<std::size_t, double>>;

    /// Without `keeps_phase`, a global phase that differs between rows is left out.
    BatchPlanner(int num_qubits, const backends::Shape& shape, Precision precision, bool keeps_phase);

    /// Whether gates with matrices on so many qubits fit the passes of a shape. If so, it is changed to suit them.
    [[nodiscard]] static bool make_room(backends::Shape& shape, int widest_matrix);

    void apply(const Action& action);
    void apply(int qubit, const RowGate& gate) { waiting_[qubit].push_back(gate); }

    /// `axis` is a Pauli rotation, which takes its angle from the row. Given a `selector`, this returns the expectation
    /// of the rotation's generator times Y on that qubit.
    Sum rotate(Action axis, RowAngle angle, std::optional<int> selector = {});

    /// The number of the expectation of a product at this point. All gates since the last flush() must be unitary.
    std::size_t expect(const PauliProduct& product);

    /// Ends the passes so far, so that no gate moves across this point.
    void flush();

    [[nodiscard]] BatchPlan finish() &&;

private:
    [[nodiscard]] Sum expect_generator(const Action& axis, int selector);
    void release(int qubit);
    void release(const Action& action);
    void add_row_matrix(const Action& operands, bool diagonal, std::vector<RowGate> gates);
    void plan_queue();
    void add_step(backends::Pass pass);

    backends::Shape shape_;
    Precision precision_;
    bool keeps_phase_;
    Lowering lowering_;
    Layout layout_;
    std::vector<std::vector<RowGate>> waiting_;  ///< On each qubit.
    std::vector<std::vector<RowGate>> matrices_; ///< In the order of lowering.
    BatchPlan plan_;
};

/// `second` after `first`.
[[nodiscard]] gates::Matrix2 product_of(const gates::Matrix2& second, const gates::Matrix2& first);

/// A gate that is the same in all rows, unless it is a site.
[[nodiscard]] RowGate fixed_gate(const gates::Matrix2& matrix, std::optional<std::size_t> site = {});

[[nodiscard]] gates::Matrix2 pauli_matrix(char letter);

} // namespace kronket::sim
