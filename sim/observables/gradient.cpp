// Records a circuit's gates, then undoes them on psi and H psi while reading the derivatives.
#include "sim/observables/gradient.hpp"

#include "gates/formula.hpp"
#include "sim/actions.hpp"
#include "sim/observables/generator.hpp"
#include "sim/observables/pauli_terms.hpp"
#include "sim/watch.hpp"

#include <algorithm>
#include <set>

namespace kronket::sim {
namespace {

using Sensitivity = GradientTape::Sensitivity;

Action inverse(Action action) {
    if (action.kind == Action::Kind::matrix) {
        const Operator adjoint = target_matrix(action).adjoint();
        action.entries.assign(adjoint.entries().begin(), adjoint.entries().end());
    } else {
        std::ranges::transform(action.entries, action.entries.begin(), [](Complex entry) { return std::conj(entry); });
        action.angle = -action.angle;
    }
    return action;
}

bool only_z(std::string_view paulis) {
    return paulis.find_first_not_of('Z') == std::string_view::npos;
}

/// Adds each term's c P psi to the upper half, as P (P lambda + c psi).
void add_observable(Engine& engine, int selector, const PauliSum& observable) {
    for (const auto& term : observable.terms()) {
        const auto apply_product = [&] {
            for (std::size_t j = 0; j < term.qubits.size(); ++j) {
                engine.apply(pauli_action(term.paulis[j], term.qubits[j], {{selector}}));
            }
        };
        Watch::poll();
        apply_product();
        engine.apply(matrix_action({1, 0, term.coefficient, 1}, {selector}));
        apply_product();
    }
}

/// Derivatives that are due but not yet read. Reading ends the engine's pass, so it waits for as long as the gates
/// being undone can be accounted for on the host. A layer of rotations is then read at once.
class Readings {
public:
    Readings(Engine& engine, int selector, Bindings& gradient)
        : engine_(engine), selector_(selector), gradient_(gradient) {}

    void add(const Sensitivity& sensitivity) {
        Waiting reading{sensitivity, {}};
        for (const auto& term : sensitivity.generator) {
            reading.qubits.insert(term.qubits.begin(), term.qubits.end());
        }
        for (const int qubit : reading.qubits) {
            by_qubit_[qubit].push_back(waiting_.size());
        }
        waiting_.push_back(std::move(reading));
    }

    void undo(const Action& action) {
        constexpr std::size_t most_waiting = 4096;
        if (waiting_.size() > most_waiting || !carry_past(action)) {
            read();
        }
        engine_.apply(inverse(action));
    }

    /// With dU = -i G U, the derivative is 2 Im <H psi|G|psi>, which is minus the expectation of G with Y on the
    /// selector.
    void read() {
        ObservableSet set;
        for (auto& reading : waiting_) {
            for (auto& term : reading.sensitivity.generator) {
                term.paulis += 'Y';
                term.qubits.push_back(selector_);
            }
            set.add(reading.sensitivity.generator);
        }
        const auto values = set.evaluate(engine_);
        for (std::size_t i = 0; i < values.size(); ++i) {
            for (const auto& [name, slope] : waiting_[i].sensitivity.slopes) {
                gradient_[name] -= slope * values[i];
            }
        }
        waiting_.clear();
        by_qubit_.clear();
    }

private:
    struct Waiting {
        Sensitivity sensitivity;
        std::set<int> qubits;
    };

    /// Rewrites what waits so that it can be read before the gate, if that is cheap.
    bool carry_past(const Action& action) {
        std::vector<std::size_t> touched;
        const auto collect = [&](int qubit) {
            touched.insert(touched.end(), by_qubit_[qubit].begin(), by_qubit_[qubit].end());
        };
        std::ranges::for_each(action.targets, collect);
        std::ranges::for_each(action.controls, collect, &Action::Control::qubit);

        const bool diagonal_gate = action.kind != Action::Kind::matrix && only_z(action.paulis);
        const auto commutes = [&](std::size_t i) {
            return diagonal_gate && std::ranges::all_of(waiting_[i].sensitivity.generator, only_z, &PauliTerm::paulis);
        };
        std::erase_if(touched, commutes);
        if (touched.empty()) {
            return true;
        }
        if (action.targets.size() != 1 || !action.controls.empty() ||
            std::ranges::any_of(touched, [&](std::size_t i) { return waiting_[i].qubits.size() > 1; })) {
            return false;
        }
        const Operator gate = target_matrix(action);
        for (const std::size_t i : touched) {
            auto& generator = waiting_[i].sensitivity.generator;
            generator = to_terms(dot(gate.adjoint(), dot(to_matrix(generator, action.targets), gate)), action.targets);
        }
        return true;
    }

    Engine& engine_;
    int selector_;
    Bindings& gradient_;
    std::vector<Waiting> waiting_;
    std::map<int, std::vector<std::size_t>> by_qubit_;
};

} // namespace

GradientTape::GradientTape(const Circuit& circuit, const Bindings& parameters)
    : selector_(circuit.num_qubits()), parameters_(circuit.parameters()) {
    circuits::Execution execution(circuit, {.bindings = parameters, .keep_formulas = true});
    for (auto step = execution.next(); step != circuits::Step::end; step = execution.next()) {
        if (step != circuits::Step::gate) {
            throw InputError("a gradient needs a circuit that does not measure midway or reset, and this one does");
        }
        Watch::poll();
        Entry& entry = entries_.emplace_back(Entry{execution.action(), {}});
        const auto angles = execution.parameters();
        std::vector<double> values(angles.size());
        std::ranges::transform(angles, values.begin(), [&](const Angle& angle) { return angle.value(parameters); });
        for (std::size_t index = 0; index < angles.size(); ++index) {
            if (angles[index].is_symbolic()) {
                entry.sensitivities.push_back(
                    {generator(execution, values, index), gates::Formula::derivatives(angles[index], parameters)});
            }
        }
    }
}

void GradientTape::play(Engine& engine) const {
    for (const Entry& entry : entries_) {
        engine.apply(entry.action);
    }
}

Bindings GradientTape::differentiate(Engine& engine, const PauliSum& observable) const {
    Bindings gradient;
    for (const auto& name : parameters_) {
        gradient[name] = 0;
    }
    add_observable(engine, selector_, observable);
    Readings readings(engine, selector_, gradient);
    const auto first = std::ranges::find_if(entries_, [](const Entry& entry) { return !entry.sensitivities.empty(); });
    for (auto entry = entries_.end(); entry != first;) {
        Watch::poll();
        for (const auto& sensitivity : (--entry)->sensitivities) {
            readings.add(sensitivity);
        }
        if (entry != first) {
            readings.undo(entry->action);
        }
    }
    readings.read();
    return gradient;
}

} // namespace kronket::sim
