// A density matrix of n qubits, held as a state of 2n on a state vector engine.
#pragma once

#include "sim/engine/engine.hpp"

#include <set>

namespace kronket::sim {

/// A density matrix, whose entry in row r and column c is the inner engine's amplitude r + 2^n c.
class DensityEngine final : public Engine, public MixedState, public VectorInput, public DensityMatrix {
public:
    DensityEngine(std::unique_ptr<Engine> inner, Precision precision);

    void apply_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) override;
    void reset(int qubit) override;
    void load(const Fill& fill) override;
    void load_matrix(const Operator& matrix, double factor) override;
    Operator matrix(std::span<const int> qubits) override;

    [[nodiscard]] int num_qubits() const override { return inner_->num_qubits() / 2; }
    void apply(const Action& action) override;
    void finish() override { inner_->finish(); }
    std::array<double, 2> weights(int qubit) override;
    void collapse(int qubit, bool outcome, double weight) override;
    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override;
    Distribution marginal(std::span<const int> qubits, double cutoff) override;
    std::vector<double> expectations(std::span<const PauliProduct> products) override;
    void restart() override;
    std::unique_ptr<Engine> clone() override;
    std::unique_ptr<Snapshot> snapshot() override;
    [[nodiscard]] EngineStatistics statistics() const override { return inner_->statistics(); }

    VectorInput* vector_input() override { return this; }
    MixedState* mixed() override { return this; }
    DensityMatrix* density() override { return this; }

private:
    class Saved;

    /// `qubits`, then the same qubits of the column index.
    [[nodiscard]] std::vector<int> both_sides(const std::vector<int>& qubits);

    void touch_all();
    void apply_pauli_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits);

    /// Keeps the diagonal short where gates have touched many qubits but left them |0>, as a chain of swaps does.
    void forget_clear_qubits();

    /// The entries in row i and column i ^ `flips`, where bit j of i is the j-th touched qubit.
    [[nodiscard]] std::vector<Complex> diagonal(std::uint64_t flips = 0);

    std::unique_ptr<Engine> inner_;
    Precision precision_;
    std::set<int> touched_; ///< Every other qubit is still |0>.
};

} // namespace kronket::sim
