// Undoes a circuit's gates on psi and H psi, while reading the derivatives.
#include "sim/gradient/gradient.hpp"

#include "backends/support/text.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kronket::sim {
namespace {

constexpr std::size_t stretch_gates = 4096;

/// A gate, with what generates its change by each of its numbers, and how those depend on the circuit's parameters.
struct VariedGate {
    Action action;
    std::vector<std::vector<PauliTerm>> generators = {};
    std::vector<Bindings> slopes = {};
};

VariedGate varied_gate(const circuits::Execution& execution) {
    VariedGate gate{execution.action()};
    const auto angles = execution.parameters();
    for (std::size_t index = 0; index < angles.size(); ++index) {
        if (angles[index].is_symbolic()) {
            gate.generators.push_back(execution.generator(index));
            gate.slopes.push_back(execution.slopes(index));
        }
    }
    return gate;
}

} // namespace

int exponent_of(std::span<const double> numbers) {
    const double largest = std::ranges::max(numbers | std::views::transform([](double one) { return std::abs(one); }));
    return std::isnormal(largest) ? std::ilogb(largest) : 0;
}

GradientTape::GradientTape(const Circuit& circuit, const Bindings& parameters)
    : selector_(circuit.num_qubits()), parameters_(circuit.parameters()) {
    circuits::Execution execution(circuit, {.bindings = parameters, .keep_formulas = true});
    for (std::size_t count = 0;; ++count) {
        if (count % stretch_gates == 0) {
            ProgressReporter::poll();
            stretches_.push_back(execution);
        }
        const circuits::Step step = execution.next();
        if (step == circuits::Step::end) {
            last_ = first_varied_ ? list(stretches_.size() - 1) : Stretch();
            return;
        }
        if (step != circuits::Step::gate) {
            throw InputError("a gradient needs a unitary circuit, but this one " + describe(execution, step));
        }
        if (!first_varied_ && std::ranges::any_of(execution.parameters(), &Angle::is_symbolic)) {
            first_varied_ = count;
        }
    }
}

void GradientTape::play(Engine& engine) const {
    for (circuits::Execution execution = stretches_.front(); execution.next() == circuits::Step::gate;) {
        ProgressEstimator::current().queue_gate();
        engine.apply(execution.action());
    }
}

Bindings GradientTape::differentiate(Engine& engine, const PauliSum& observable) const {
    Bindings gradient;
    for (const auto& name : parameters_) {
        gradient[name] = 0;
    }
    std::vector<PauliTerm> terms;
    std::vector<double> coefficients;
    for (const PauliTerm& term : observable.terms()) {
        if (!term.qubits.empty()) {
            terms.push_back(term);
            coefficients.push_back(term.coefficient);
        }
    }
    if (first_varied_ && !terms.empty()) {
        const double unit = std::ldexp(1.0, exponent_of(coefficients));
        std::ranges::for_each(terms, [&](PauliTerm& term) { term.coefficient /= unit; });
        engine.add_products(selector_, terms);
        // With dU = -i G U, a derivative is 2 Im <H psi|G|psi>: minus the expectation of G with Y on the selector.
        const auto go_back = [&](const Stretch& stretch) {
            const std::vector<double> values = stretch.pass.run(engine, selector_);
            for (std::size_t index = 0; index < values.size(); ++index) {
                for (const auto& [name, slope] : stretch.slopes[index]) {
                    gradient[name] -= slope * values[index] * unit;
                }
            }
        };
        go_back(last_);
        for (std::size_t stretch = stretches_.size() - 1; stretch-- > *first_varied_ / stretch_gates;) {
            go_back(list(stretch));
        }
    }
    for (const auto& [name, derivative] : gradient) {
        if (!std::isfinite(derivative)) {
            throw InputError("the derivative by " + text::quote(name) + " is too large to be a finite number");
        }
    }
    return gradient;
}

GradientTape::Stretch GradientTape::list(std::size_t stretch) const {
    std::vector<VariedGate> listed;
    circuits::Execution execution = stretches_[stretch];
    const std::size_t first = stretch * stretch_gates;
    for (std::size_t count = first; count < first + stretch_gates && execution.next() == circuits::Step::gate;
         ++count) {
        ProgressReporter::poll();
        if (count >= first_varied_) {
            listed.push_back(varied_gate(execution));
        }
    }
    BackwardPass pass;
    std::vector<Bindings> slopes;
    for (VariedGate& gate : std::views::reverse(listed)) {
        std::ranges::for_each(gate.generators, [&](std::vector<PauliTerm>& terms) { pass.expect(std::move(terms)); });
        std::ranges::move(gate.slopes, std::back_inserter(slopes));
        gates::invert(gate.action);
        pass.apply(std::move(gate.action));
    }
    // On fewer qubits, the small matrices cost more than the expectations that they save.
    constexpr int least_gathering_qubits = 14;
    if (selector_ >= least_gathering_qubits) {
        pass.gather_generators();
    }
    return {std::move(pass), std::move(slopes)};
}

} // namespace kronket::sim
