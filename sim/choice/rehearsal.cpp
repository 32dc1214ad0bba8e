#include "sim/choice/rehearsal.hpp"

#include "sim/engine/actions.hpp"
#include "sim/mps/site_order.hpp"
#include "sim/sparse/sparse_engine.hpp"

#include <deque>
#include <fmt/format.h>
#include <variant>

namespace kronket::sim {
namespace {

struct Collapse {
    int qubit = 0;
    bool resets = false;
};

using GateOrCollapse = std::variant<Action, Collapse>;

/// Swaps leave |0...0> as it is, but an engine may have laid out its qubits for where they take them.
void pass_over(const GateOrCollapse& step, Engine& engine) {
    if (const Action* gate = std::get_if<Action>(&step); gate != nullptr && is_swap(*gate)) {
        engine.apply(*gate);
    }
}

/// A measurement has its likelier outcome. A large table that has every entry is taken to stay so, which saves the work
/// of the gates within it.
void perform(const GateOrCollapse& step, Engine& engine) {
    if (const Action* gate = std::get_if<Action>(&step)) {
        constexpr std::size_t large = 1 << 14;
        const auto* sparse = dynamic_cast<const SparseEngine*>(&engine);
        if (sparse == nullptr || sparse->size_of_full_table(operands_of(*gate)) < large) {
            engine.apply(*gate);
        }
        return;
    }
    const auto [qubit, resets] = std::get<Collapse>(step);
    const auto [zero, one] = engine.weights(qubit);
    engine.collapse(qubit, one > zero, std::max(zero, one));
    if (resets && one > zero) {
        engine.apply(pauli_action('X', qubit));
    }
}

} // namespace

void rehearse_endings(const Workload& work, Engine& fresh, double foreseen) {
    constexpr std::size_t longest = 1 << 18;
    std::deque<GateOrCollapse> steps;
    const auto append = [&](GateOrCollapse step) {
        if (steps.size() == longest) {
            pass_over(steps.front(), fresh);
            steps.pop_front();
        }
        steps.push_back(std::move(step));
    };
    work.trace({append, [&](int qubit, bool resets) { append(Collapse{qubit, resets}); }});

    constexpr double least_share = 0.05; // Of `foreseen`, for however short an ending.
    double left = 1.5e9;
    for (std::size_t length = std::max(work.num_qubits, 1); length < steps.size(); length *= 2) {
        const auto gates = static_cast<double>(length);
        const double share = std::max(gates / static_cast<double>(steps.size()), least_share);
        const WorkMeter meter({.gates = gates, .at_most = left, .foreseen = share * foreseen, .first_look = 8e8});
        try {
            const auto engine = fresh.clone();
            for (std::size_t to_come = steps.size(); const GateOrCollapse& step : steps) {
                (to_come-- > length ? pass_over : perform)(step, *engine);
            }
            engine->finish();
        } catch (const OverBudget&) {
            return; // Nothing is known.
        } catch (const MethodLimit& limit) {
            throw MethodLimit(fmt::format("with only the circuit's last {} gates, {}", length, limit.what()));
        }
        left -= meter.spent();
    }
}

} // namespace kronket::sim
