// What a NoiseModel holds, for the simulator to read.
#pragma once

#include <kronket/noise.hpp>

namespace kronket::gates {

/// Every channel is one of three kinds.
struct ChannelForm {
    enum class Kind { depolarizing, pauli, kraus };

    [[nodiscard]] static const std::shared_ptr<const ChannelForm>& of(const Channel& channel) { return channel.form_; }
    [[nodiscard]] Channel to_channel() const { return Channel(*this); }

    bool operator==(const ChannelForm&) const = default;

    /// The qubits of each application when it is put on `operands`: a one-qubit channel acts on each of them.
    [[nodiscard]] std::size_t width_on(std::size_t operands) const { return num_qubits == 1 ? 1 : operands; }
    [[nodiscard]] bool fits(std::size_t operands) const {
        return num_qubits <= 1 || static_cast<std::size_t>(num_qubits) == operands;
    }

    Kind kind = Kind::depolarizing;
    int num_qubits = 0; ///< 0 for depolarizing, which fits any gate.

    /// Depolarizing: of no error, then of a full mixing. Pauli: of each string.
    /// Kraus: of the first operator whatever the state, then the rest.
    std::vector<double> odds = {};
    std::vector<std::string> paulis = {}; ///< Letter j acts on operand j. The first is the identity.
    std::vector<Operator> operators = {};

    /// How it was made, for diagrams: "amplitude_damping" and its gamma.
    std::string name = {};
    std::vector<double> parameters = {};
};

struct NoiseRules {
    struct AfterGate {
        std::shared_ptr<const ChannelForm> channel;
        std::vector<std::string> after;
        std::vector<int> qubits;

        bool operator==(const AfterGate& other) const {
            return *channel == *other.channel && after == other.after && qubits == other.qubits;
        }
    };

    struct Readout {
        double p1_given_0 = 0;
        double p0_given_1 = 0;
        std::vector<int> qubits;

        bool operator==(const Readout&) const = default;
    };

    [[nodiscard]] static const NoiseRules& of(const NoiseModel& model);
    [[nodiscard]] NoiseModel to_model() const;

    bool operator==(const NoiseRules&) const = default;

    std::vector<AfterGate> channels;
    std::vector<Readout> readout;
};

/// The widest channel that is held as a matrix: on a density matrix it acts on twice as many qubits.
constexpr int max_channel_qubits = 5;

} // namespace kronket::gates
