// A state of few nonzero amplitudes, at any width.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/sparse/amplitude_table.hpp"

#include <map>

namespace kronket::sim {

/// A product of a factor, of qubits that are plainly 0 or 1, and of a normalised table for each set of qubits that
/// gates have joined. So parts of a circuit that never meet add their sizes, and do not multiply them.
class SparseEngine final : public ValueEngine<SparseEngine> {
public:
    /// `max_entries` bounds each table.
    SparseEngine(int num_qubits, std::int64_t max_entries) : places_(num_qubits), max_entries_(max_entries) {}

    [[nodiscard]] int num_qubits() const override { return static_cast<int>(places_.size()); }
    void apply(const Action& action) override;
    void finish() override {}
    std::array<double, 2> weights(int qubit) override;
    void collapse(int qubit, bool outcome, double weight) override;
    void restart() override { *this = SparseEngine(num_qubits(), max_entries_); }
    [[nodiscard]] double bytes() const;

    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override;
    Distribution marginal(std::span<const int> qubits, double cutoff) override;
    std::vector<double> expectations(std::span<const PauliProduct> products) override;
    std::vector<Complex> amplitudes(const BitRows& indices) override;

    /// <this|other>.
    /// @throws MethodLimit if this state's tables grow too large when they are joined as the other's are.
    [[nodiscard]] Complex overlap(SparseEngine other) const;

private:
    using TableId = std::int64_t;
    static constexpr TableId no_table = -1;

    /// Where a qubit is: in a column of a table, or else alone with a value.
    struct Place {
        TableId table = no_table;
        int column = 0;
        bool value = false;
    };

    /// Where the qubits that a reader asks for go in its rows.
    struct Selection {
        std::vector<std::uint64_t> plain;              ///< The row of those that are in no table.
        std::map<TableId, std::vector<int>> positions; ///< Of each column, or -1.
    };

    void apply_rotation(const Action& rotation);
    void apply_matrix(const Action& action);
    void move_plain_qubits(std::span<const int> targets);

    /// Brings the qubits into one table.
    [[nodiscard]] TableId join(std::span<const int> qubits);

    /// Moves out the state of `qubits`, which share no table with the others, and numbers them from 0.
    [[nodiscard]] SparseEngine split_off(std::span<const int> qubits);

    /// Takes those of `qubits` that are settled out of their table, and drops the table if that empties it.
    void release(TableId id, std::span<const int> qubits);

    [[nodiscard]] Selection select(std::span<const int> qubits) const;

    std::vector<Place> places_;
    std::map<TableId, AmplitudeTable> tables_;
    TableId next_table_ = 0;
    Complex factor_ = 1;
    std::int64_t max_entries_;

    // Kept between gates for their memory.
    Action gate_;
    std::vector<Move> moves_;
};

} // namespace kronket::sim
