// A noise model applied to one circuit: which channels follow which gates.
#pragma once

#include "circuits/execution.hpp"
#include "gates/noise_rules.hpp"

#include <array>
#include <atomic>

namespace kronket::sim {

/// A channel on particular qubits.
struct Disturbance {
    const gates::ChannelForm* channel = nullptr;
    std::vector<int> qubits;
};

/// For each value of a qubit, the probability of reading the other.
using Misreading = std::array<double, 2>;

/// Shared by all the branches and threads of a run. It must not outlive the model.
class NoisePlan {
public:
    NoisePlan(const NoiseModel& model, int num_qubits);

    [[nodiscard]] bool has_channels() const { return !rules_.channels.empty(); }
    [[nodiscard]] bool empty() const { return !has_channels() && rules_.readout.empty(); }

    /// What acts after this call, in order.
    /// @throws InputError if a channel is not as wide as the gate.
    [[nodiscard]] std::vector<Disturbance> match(const circuits::Call& call);

    /// All the rules that cover `qubit`, one after the other.
    [[nodiscard]] Misreading misreading(int qubit) const;

    /// One for each rule that has had nothing to act on.
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    const gates::NoiseRules& rules_;
    int num_qubits_;
    std::vector<std::atomic<bool>> matched_;
};

} // namespace kronket::sim
