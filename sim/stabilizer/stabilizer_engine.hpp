// Clifford circuits, in time and memory that grow as a power of the width.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/stabilizer/tableau.hpp"

namespace kronket::sim {

/// One stabilizer state. A gate that is not Clifford throws NotClifford.
class StabilizerEngine final : public ValueEngine<StabilizerEngine> {
public:
    /// `max_entries` bounds a list of probabilities.
    StabilizerEngine(int num_qubits, std::int64_t max_entries) : tableau_(num_qubits), max_entries_(max_entries) {}

    [[nodiscard]] int num_qubits() const override { return tableau_.num_qubits(); }
    void apply(const Action& action) override;
    void finish() override {}
    std::array<double, 2> weights(int qubit) override;
    void collapse(int qubit, bool outcome, double /*weight*/) override { tableau_.collapse(qubit, outcome); }
    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override;
    Distribution marginal(std::span<const int> qubits, double cutoff) override;
    std::vector<double> expectations(std::span<const PauliProduct> products) override;
    std::vector<Complex> amplitudes(const BitRows& /*indices*/) override { refuse_amplitudes(); }
    void restart() override { tableau_ = Tableau(num_qubits()); }
    [[nodiscard]] double bytes() const { return Tableau::bytes(num_qubits()); }

    /// One of the products that fix the state between them, up to the sign that its expectation gives.
    [[nodiscard]] PauliProduct generator(int qubit) const;

    /// @throws InputError.
    [[noreturn]] static void refuse_amplitudes();

private:
    Tableau tableau_;
    std::int64_t max_entries_;
};

} // namespace kronket::sim
