// A wide register of which only some qubits are simulated.
#pragma once

#include "sim/engine/engine.hpp"

#include <optional>

namespace kronket::sim {

/// An engine whose qubit `qubits[j]` is qubit j of an inner one. Every other is |0>: it can be read, but no gate or
/// channel may act on it. The inner engine must outlive this one.
class SubsetEngine final : public Engine, public MixedState {
public:
    SubsetEngine(Engine& inner, std::span<const int> qubits, int num_qubits);

    [[nodiscard]] int num_qubits() const override { return static_cast<int>(places_.size()); }
    void apply(const Action& action) override;
    void finish() override { inner_.finish(); }
    std::array<double, 2> weights(int qubit) override;
    void collapse(int qubit, bool outcome, double weight) override;
    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override;
    Distribution marginal(std::span<const int> qubits, double cutoff) override;
    std::vector<double> expectations(std::span<const PauliProduct> products) override;
    double fidelity() override { return inner_.fidelity(); }
    void restart() override { inner_.restart(); }
    std::unique_ptr<Engine> clone() override;
    std::unique_ptr<Snapshot> snapshot() override { return inner_.snapshot(); }
    [[nodiscard]] EngineStatistics statistics() const override { return inner_.statistics(); }

    MixedState* mixed() override { return inner_.mixed() != nullptr ? this : nullptr; }
    void apply_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) override;
    void reset(int qubit) override;

    /// The product as the inner engine knows it; nothing if it flips another qubit, and so has the expectation 0.
    [[nodiscard]] std::optional<PauliProduct> inside(const PauliProduct& product) const;

private:
    static constexpr int outside = -1;

    /// The inner numbers of those that have one.
    [[nodiscard]] std::vector<int> inside(std::span<const int> qubits) const;

    /// Rows of inside(`qubits`), as rows of all of them.
    [[nodiscard]] BitRows widened(BitRows rows, std::span<const int> qubits) const;

    std::unique_ptr<Engine> own_; ///< The inner engine of a clone.
    Engine& inner_;
    std::vector<int> places_;
};

} // namespace kronket::sim
