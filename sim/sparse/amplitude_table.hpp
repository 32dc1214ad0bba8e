// The nonzero amplitudes of some qubits, and what gates do to them.
#pragma once

#include "gates/action.hpp"
#include "sim/engine/rows.hpp"

#include <optional>

namespace kronket::sim {

/// What a gate that only permutes and scales basis states does to one value of its targets.
struct Move {
    Mask from = 0;
    Mask to = 0;
    Complex factor = 1;
};

/// Fills `moves` with those that change something, and says whether the gate is of that kind. It is no rotation.
[[nodiscard]] bool find_moves(const Action& action, std::vector<Move>& moves);

/// A list of basis states (keys) with an amplitude each. The gates that it takes are on columns: bits of the keys.
/// Permutations work on 64 keys at once, a column at a time, and other gates on whole keys, so the bits are transposed
/// whenever the other layout is needed.
class AmplitudeTable {
public:
    /// The state of no qubits. `max_entries` counts a key once for every 64 qubits.
    explicit AmplitudeTable(std::int64_t max_entries) : max_entries_(max_entries) {}

    /// The qubit in each column.
    [[nodiscard]] const std::vector<int>& qubits() const { return qubits_; }
    [[nodiscard]] const std::vector<Complex>& amplitudes() const { return amplitudes_; }
    [[nodiscard]] const BitRows& keys();
    [[nodiscard]] std::size_t size() const { return amplitudes_.size(); }
    [[nodiscard]] bool is_full() const { return qubits_.size() < 64 && size() == std::size_t{1} << qubits_.size(); }
    [[nodiscard]] double bytes() const { return static_cast<double>(8 * bits_.words.size() + 16 * size()); }

    void add_column(int qubit, bool value);
    void rename(int column, int qubit) { qubits_[column] = qubit; }

    /// The last column takes its place. It must be settled.
    void remove_column(int column);

    /// The column's value, if it is the same in every key.
    [[nodiscard]] std::optional<bool> settled(int column);

    /// Becomes the tensor product, with the columns of `other` last. This and mix() throw MethodLimit.
    void absorb(AmplitudeTable& other);

    void permute(const Action& action, std::span<const Move> moves);

    /// Applies any matrix, and drops the amplitudes that are only rounding.
    void mix(const Action& action);

    /// The share of the squared norm in which the column is 0 and 1.
    [[nodiscard]] std::array<double, 2> shares(int column);

    /// Brings the norm back to 1 if a gate has changed it, and returns what it was.
    [[nodiscard]] double normalise();

private:
    void mix_in_place(const Action& action, std::span<const Complex> entries);
    void mix_groups(const Action& action, std::span<const Complex> entries);
    void lay_out(bool by_column);
    void require_entries(double count, std::size_t width) const;
    void measure_norm();

    std::int64_t max_entries_;
    std::vector<int> qubits_;
    BitRows bits_; ///< A row for each column, or for each key.
    bool by_column_ = true;
    std::vector<Complex> amplitudes_ = {1};
    double squared_norm_ = 1;
};

} // namespace kronket::sim
