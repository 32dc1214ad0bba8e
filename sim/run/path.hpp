// One way through a circuit: applies its gates to an engine, and stops wherever chance decides.
#pragma once

#include "circuits/execution/execution.hpp"
#include "sim/engine/engine.hpp"
#include "sim/run/noise_plan.hpp"

namespace kronket::sim {

/// A probability below this is taken for rounding.
[[nodiscard]] constexpr double negligible(Precision precision) {
    return precision == Precision::single ? 1e-12 : 1e-24;
}

/// A cursor through a circuit that stops at each branch point: a measurement, a reset or a noise channel. Copy it
/// there to follow several outcomes. On a mixed state, only measurements are branch points.
class Path {
public:
    /// `width` is that of the state vector. `noise`, if there is any, must outlive the path and its copies.
    /// `hides_outcomes` is as for an Execution. With `stops_at_barriers`, each is a branch point with one outcome.
    Path(const Circuit& circuit, const Bindings& parameters, Precision precision, int width, NoisePlan* noise = nullptr,
         bool hides_outcomes = false, bool stops_at_barriers = false);

    /// Runs up to the next branch point; false at the end of the circuit.
    /// `alone` says that no other shot could share this work, so a branch point may be taken in two cheaper steps.
    bool advance(Engine& engine, bool alone = false);

    /// Hands over each gate and channel up to the end of the circuit, with no state. False if it comes to a
    /// measurement, a reset or a barrier that it stops at first, or if either function returns false.
    [[nodiscard]] bool list(const std::function<bool(const Action&)>& gate,
                            const std::function<bool(const PlacedChannel&)>& channel);

    /// The probability of each outcome of this branch point.
    [[nodiscard]] std::span<const double> odds() const { return odds_; }

    /// `outcome` must be possible.
    void take(Engine& engine, std::size_t outcome);

    [[nodiscard]] const circuits::Execution& execution() const { return execution_; }

    [[nodiscard]] bool is_at_barrier() const { return branch_point_ == BranchPoint::barrier; }
    [[nodiscard]] std::int64_t barriers_passed() const { return barriers_passed_; }

    /// Whether any measurement or reset so far could have gone another way.
    [[nodiscard]] bool met_chance() const { return met_chance_; }

private:
    enum class BranchPoint { measurement, reset, channel, kraus, barrier };

    void restore_norm(Engine& engine);
    void follow_step(circuits::Step step);
    void follow_call(circuits::Step step);
    void follow_with_noise(std::string_view name, int qubit);
    void weigh_qubit(Engine& engine, ReadoutError misreading);
    void weigh_operators(Engine& engine, double already_declined);
    void take_channel(Engine& engine, std::size_t outcome);
    void apply_operator(Engine& engine, std::size_t index, double weight);

    circuits::Execution execution_;
    NoisePlan* noise_;
    double negligible_;

    BranchPoint branch_point_ = BranchPoint::measurement;
    std::vector<double> odds_;
    std::vector<double> weights_; ///< The squared norm that each outcome leaves.

    std::vector<PlacedChannel> waiting_; ///< The last acts first.
    int silent_depth_ = 0;               ///< Of calls, within a defined gate that counts as one.
    bool declined_ = false;              ///< The last waiting channel did not take its shortcut.
    bool normalised_ = true;
    bool met_chance_ = false;
    std::int64_t barriers_passed_ = 0;
};

} // namespace kronket::sim
