// Checks that all ranks were given the same work, without sending it.
#include "sim/run/fingerprint.hpp"

#include "circuits/execution/execution.hpp"
#include "gates/noise/rules.hpp"
#include "sim/ranks/collectives.hpp"

#include <kronket/error.hpp>

#include <cmath>

namespace kronket::sim {
namespace {

/// A digest of one rank's work.
/// Real numbers are summed, not hashed, since processors may round a sine differently.
class Fingerprint {
public:
    template <typename... Values>
    void add(const Values&... values) {
        (add_one(values), ...);
    }

    /// Along the path on which every measurement gives 0.
    void add_circuit(const Circuit& circuit, const Bindings& parameters) {
        constexpr int most_steps = 1 << 20;
        add(circuit.num_qubits(), circuit.num_bits(), parameters);
        try {
            circuits::Execution execution(circuit, {.bindings = parameters});
            auto step = execution.next();
            for (int count = 0; count < most_steps && step != circuits::Step::end; ++count, step = execution.next()) {
                if (step == circuits::Step::gate) {
                    const Action& action = execution.action();
                    add(action.targets, action.controls, action.entries, action.paulis, action.angle);
                    continue;
                }
                add(step, execution.qubit());
                if (step == circuits::Step::measure) {
                    execution.record(false);
                } else if (step == circuits::Step::channel) {
                    add_channel(execution.channel());
                    add(execution.channel_qubits());
                }
            }
            for (const auto& [qubit, position] : execution.final_measurements()) {
                add(qubit, position);
            }
        } catch (const Error&) {
            add(most_steps); // The run reports it, if it takes this path.
        }
    }

    void add_channel(const gates::ChannelForm& channel) {
        add(channel.odds, channel.paulis);
        for (const auto& kraus : channel.operators) {
            add(kraus.entries());
        }
    }

    void require_same(const Ranks& ranks) const {
        Fingerprint first = *this;
        broadcast(ranks, std::span(&first, 1));
        if (first.hash_ != hash_ || std::abs(first.sum_ - sum_) > 1e-14 * magnitude_) {
            throw InputError("the circuit, its parameters or its options differ from those of rank 0; every rank "
                             "must be given the same");
        }
    }

private:
    template <typename Value>
    void add_one(const Value& value) {
        if constexpr (std::is_floating_point_v<Value>) {
            hash_ = backends::hash_combine(hash_, 0);
            sum_ += value * (1 + static_cast<double>(hash_ >> 11) * 0x1p-53);
            magnitude_ += std::abs(value);
        } else if constexpr (std::is_same_v<Value, Complex>) {
            add(value.real(), value.imag());
        } else if constexpr (std::is_scalar_v<Value>) {
            hash_ = backends::hash_combine(hash_, static_cast<std::uint64_t>(value));
        } else if constexpr (std::ranges::range<Value>) {
            add(std::size(value));
            for (const auto& member : value) {
                add(member);
            }
        } else {
            const auto& [first, second] = value;
            add(first, second);
        }
    }

    std::uint64_t hash_ = 0;
    double sum_ = 0;
    double magnitude_ = 0;
};

} // namespace

void require_same_work(const Ranks& ranks, const Circuit& circuit, const SimulateOptions& options) {
    if (ranks.size() > 1) {
        // A new option does not compile until it is named here.
        const auto& [seed, parameters, cancellation, progress, method, max_bond, limits] = options;
        Fingerprint fingerprint;
        fingerprint.add_circuit(circuit, parameters);
        fingerprint.add(method, max_bond.value_or(0), limits);
        fingerprint.require_same(ranks);
    }
}

void require_same_work(const Ranks& ranks, const Circuit& circuit, const RunOptions& options,
                       std::span<const Bindings> rows) {
    if (ranks.size() == 1) {
        return;
    }
    // A new option does not compile until it is named here. Rank 0 alone decides the seed and the paths.
    const auto& [shots, seed, memory, amplitudes, probabilities, observables, given, gradient, model, method,
                 initial_state, save_state, max_branches, cancellation, progress, max_bond, limits, density_matrix] =
        options;
    Bindings parameters = given;
    if (!rows.empty()) {
        parameters.insert(rows.front().begin(), rows.front().end());
    }
    Fingerprint fingerprint;
    fingerprint.add_circuit(circuit, parameters);
    fingerprint.add(rows, shots, memory, probabilities, gradient, method, initial_state.empty(), save_state.empty(),
                    max_branches, max_bond.value_or(0), limits, density_matrix, initial_state.path().empty());
    if (initial_state.amplitudes() != nullptr) {
        fingerprint.add(*initial_state.amplitudes());
    } else if (initial_state.matrix() != nullptr) {
        fingerprint.add(initial_state.matrix()->entries());
    }
    for (const auto& index : amplitudes) {
        fingerprint.add(index.words());
    }
    for (const auto& observable : observables) {
        for (const auto& term : observable.terms()) {
            fingerprint.add(term.coefficient, term.paulis, term.qubits);
        }
    }
    const auto& noise = gates::NoiseRules::of(model);
    for (const auto& [channel, after, qubits] : noise.channels) {
        fingerprint.add(after, qubits);
        fingerprint.add_channel(*channel);
    }
    for (const auto& rule : noise.readout) {
        fingerprint.add(rule.p1_given_0, rule.p0_given_1, rule.qubits);
    }
    fingerprint.require_same(ranks);
}

} // namespace kronket::sim
