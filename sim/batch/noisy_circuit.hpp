// A circuit's gates and noise channels, and the errors that a shot draws from them.
#pragma once

#include "sim/batch/batch_planner.hpp"
#include "sim/batch/footprint.hpp"

namespace kronket::sim {

/// What one shot puts in the place of a site's usual matrix.
struct Strike {
    std::size_t site = 0;
    gates::Matrix2 matrix = {};

    /// If set, the matrix is one of this channel's Kraus operators, which `uniform` picks once the state is known.
    const gates::ChannelForm* undecided = nullptr;
    double uniform = 0;
    bool jumps = false; ///< It has picked another operator than the first.
};

/// A list of gates and channels. Each qubit of each channel is a site.
class NoisyCircuit {
public:
    static constexpr std::size_t most_operators = 4;

    /// Both return false if a batch cannot hold the circuit. A channel must outlive this.
    [[nodiscard]] bool add(const Action& action);
    [[nodiscard]] bool add(const gates::ChannelForm& channel, const std::vector<int>& qubits);

    [[nodiscard]] const Footprint& footprint() const { return footprint_; }
    [[nodiscard]] int width() const { return static_cast<int>(footprint_.qubits.size()); }

    /// How many qubits a shot on its own would hold, which keeps those apart that nothing has entangled.
    [[nodiscard]] int entangled_width() const;
    [[nodiscard]] std::size_t sites() const { return sites_; }

    /// The mean number of channels that strike in a shot, more or less.
    [[nodiscard]] double hazard() const { return hazards_.empty() ? 0 : hazards_.back(); }

    /// The mean number of Pauli channels at which a shot leaves the likeliest path, and of Kraus channels that strike.
    [[nodiscard]] double pauli_departures() const { return pauli_departures_; }
    [[nodiscard]] double kraus_strikes() const { return kraus_strikes_; }

    void plan(BatchPlanner& planner) const;

    /// The strikes of one shot. Their number, not that of the channels, sets the cost.
    [[nodiscard]] std::vector<Strike> draw(RandomStream& random) const;

private:
    struct Channel {
        const gates::ChannelForm* form;
        std::vector<int> qubits;
        std::size_t first_site;
        std::size_t after; ///< So many gates.
    };

    std::vector<Action> gates_;
    std::vector<Channel> channels_;
    std::vector<double> hazards_; ///< Up to each channel, the sum of -log(the chance that it does not strike).
    double pauli_departures_ = 0;
    double kraus_strikes_ = 0;
    Footprint footprint_;
    std::size_t sites_ = 0;
};

[[nodiscard]] gates::Matrix2 to_matrix2(const Operator& matrix);

/// The first position at which the running sum of `weights` passes this share of their total. It has some weight.
[[nodiscard]] std::size_t pick_by_weight(std::span<const double> weights, double share);

} // namespace kronket::sim
