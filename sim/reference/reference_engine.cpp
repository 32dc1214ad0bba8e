// The engine interface on the Eigen state vector.
#include "sim/reference/reference_engine.hpp"

#include "backends/support/memory.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace kronket::sim {
namespace {

using backends::eigen::Condition;
using Index = std::uint64_t;

Condition where(int qubit, bool value) {
    return {Index{1} << qubit, static_cast<Index>(value) << qubit};
}

/// The values of `qubits` in basis state `index`.
Index outcome_of(Index index, std::span<const int> qubits) {
    Index outcome = 0;
    for (std::size_t j = 0; j < qubits.size(); ++j) {
        outcome |= ((index >> qubits[j]) & 1) << j;
    }
    return outcome;
}

class ReferenceEngine final : public Engine, public DenseVector {
public:
    ReferenceEngine(int num_qubits, Precision precision)
        : num_qubits_(num_qubits), precision_(precision), state_(num_qubits) {}

    [[nodiscard]] int num_qubits() const override { return num_qubits_; }
    void reserve(std::span<const int> /*qubits*/) override {}
    void finish() override {}
    DenseVector* dense() override { return this; }

    void apply(const Action& action) override {
        ProgressReporter::poll();
        ++*gates_;
        apply_plainly(action, state_);
        if (precision_ == Precision::single) {
            state_.round_to_single();
        }
        ProgressEstimator::current().begin_batch(1);
        ProgressEstimator::current().run_pass(1);
    }

    std::array<double, 2> weights(int qubit) override {
        return {state_.weight(where(qubit, false)), state_.weight(where(qubit, true))};
    }

    void collapse(int qubit, bool outcome, double weight) override {
        std::array<Complex, 2> projector{};
        projector[outcome ? 1 : 0] = 1 / std::sqrt(weight);
        state_.apply_diagonal(projector, std::array{qubit}, {});
    }

    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override {
        const double total = state_.weight({});
        std::vector<double> draws(shots);
        std::ranges::generate(draws, [&] { return random.uniform() * total; });
        std::ranges::sort(draws);

        // This sum repeats that of `total`, so it ends above every draw.
        BitRows rows;
        double sum = 0;
        const auto amplitudes = state_.amplitudes();
        for (Index index = 0; index < amplitudes.size(); ++index) {
            sum += std::norm(amplitudes[index]);
            while (rows.words.size() < shots && draws[rows.words.size()] <= sum) {
                rows.words.push_back(outcome_of(index, qubits));
            }
        }
        return rows;
    }

    Distribution marginal(std::span<const int> qubits, double cutoff) override {
        backends::require_host_memory(std::ldexp(3 * sizeof(double), static_cast<int>(qubits.size())),
                                      "the list of probabilities");
        std::vector<double> sums(Index{1} << qubits.size());
        const auto amplitudes = state_.amplitudes();
        for (Index index = 0; index < amplitudes.size(); ++index) {
            sums[outcome_of(index, qubits)] += std::norm(amplitudes[index]);
        }
        Distribution distribution;
        for (Index outcome = 0; outcome < sums.size(); ++outcome) {
            if (sums[outcome] >= cutoff) {
                distribution.outcomes.words.push_back(outcome);
                distribution.probabilities.push_back(sums[outcome]);
            }
        }
        return distribution;
    }

    std::vector<double> expectations(std::span<const PauliProduct> products) override {
        std::vector<double> values;
        for (const auto& product : products) {
            values.push_back(state_.expectation(product.paulis, product.qubits));
        }
        return values;
    }

    std::vector<Complex> amplitudes(const BitRows& indices) override {
        std::vector<Complex> values;
        for (std::size_t word = 0; word < indices.words.size(); word += indices.words_per_row) {
            values.push_back(state_.amplitudes()[indices.words[word]]);
        }
        return values;
    }

    void read(std::uint64_t first, std::span<Complex> amplitudes) override {
        std::ranges::copy(state_.amplitudes().subspan(first, amplitudes.size()), amplitudes.begin());
    }

    void load(const Fill& fill) override { fill(0, state_.amplitudes()); }

    void export_to(void* buffer, std::span<const int> order) override {
        for (Mask index = 0; index < state_.amplitudes().size(); ++index) {
            const Complex amplitude = state_.amplitudes()[move_bits(index, order)];
            if (precision_ == Precision::single) {
                static_cast<std::complex<float>*>(buffer)[index] = amplitude;
            } else {
                static_cast<Complex*>(buffer)[index] = amplitude;
            }
        }
    }

    void restart() override {
        std::ranges::fill(state_.amplitudes(), 0);
        state_.amplitudes()[0] = 1;
    }

    std::unique_ptr<Engine> clone() override { return copy(); }
    std::unique_ptr<Snapshot> snapshot() override {
        return std::make_unique<CopySnapshot<ReferenceEngine>>(*this, copy());
    }
    void assign(const ReferenceEngine& source) { state_ = source.state_; }

    [[nodiscard]] EngineStatistics statistics() const override { return {.passes = *gates_}; }

private:
    std::unique_ptr<ReferenceEngine> copy() {
        backends::require_host_memory(static_cast<double>(state_.amplitudes().size_bytes()), "a copy of the state");
        return std::make_unique<ReferenceEngine>(*this);
    }

    int num_qubits_;
    Precision precision_;
    backends::eigen::StateVector state_;
    std::shared_ptr<std::atomic<std::uint64_t>> gates_ = std::make_shared<std::atomic<std::uint64_t>>(0);
};

} // namespace

void apply_plainly(const Action& action, backends::eigen::StateVector& state) {
    Condition controls;
    for (const auto& control : action.controls) {
        const Condition one = where(control.qubit, control.value);
        controls = {controls.mask | one.mask, controls.values | one.values};
    }
    switch (action.kind) {
    case Action::Kind::matrix:
        state.apply_matrix(action.entries, action.targets, controls);
        break;
    case Action::Kind::diagonal:
        state.apply_diagonal(action.entries, action.targets, controls);
        break;
    case Action::Kind::pauli_rotation:
        state.rotate(action.paulis, action.angle, action.targets, controls);
        break;
    }
}

std::unique_ptr<Engine> make_reference_engine(int num_qubits, Precision precision) {
    return std::make_unique<ReferenceEngine>(num_qubits, precision);
}

} // namespace kronket::sim
