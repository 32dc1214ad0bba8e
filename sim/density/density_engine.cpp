// Gates and channels as operators on both indices of a density matrix, and readers of its diagonals.
#include "sim/density/density_engine.hpp"

#include "backends/support/memory.hpp"
#include "gates/pauli/masks.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/engine/rows.hpp"
#include "sim/engine/tally.hpp"

#include <fmt/format.h>

namespace kronket::sim {
namespace {

using gates::PauliMasks;
using Kind = gates::ChannelForm::Kind;

std::vector<Complex> conjugated(std::span<const Complex> entries) {
    std::vector<Complex> result(entries.size());
    std::ranges::transform(entries, result.begin(), [](Complex entry) { return std::conj(entry); });
    return result;
}

/// What a Pauli channel multiplies each Pauli component by. The low bits of an index are its Z part.
std::vector<Complex> pauli_eigenvalues(const gates::ChannelForm& channel) {
    const auto operands = first_qubits(channel.num_qubits);
    std::vector<Complex> eigenvalues(bit(2 * channel.num_qubits));
    for (std::size_t term = 0; term < channel.paulis.size(); ++term) {
        const PauliMasks error(channel.paulis[term], operands, operands);
        const Mask anticommuting = error.flips | error.signs << channel.num_qubits;
        for (Mask component = 0; component < eigenvalues.size(); ++component) {
            eigenvalues[component] += odd_parity(component & anticommuting) ? -channel.odds[term] : channel.odds[term];
        }
    }
    return eigenvalues;
}

} // namespace

class DensityEngine::Saved final : public Snapshot {
public:
    explicit Saved(DensityEngine& engine)
        : engine_(engine), inner_(engine.inner_->snapshot()), touched_(engine.touched_) {}

    void retake() override {
        inner_->retake();
        touched_ = engine_.touched_;
    }

    void restore() override {
        inner_->restore();
        engine_.touched_ = touched_;
    }

private:
    DensityEngine& engine_;
    std::unique_ptr<Snapshot> inner_;
    std::set<int> touched_;
};

DensityEngine::DensityEngine(std::unique_ptr<Engine> inner, Precision precision)
    : inner_(std::move(inner)), precision_(precision) {}

void DensityEngine::apply(const Action& action) {
    touched_.insert(action.targets.begin(), action.targets.end());
    inner_->apply(action);

    Action mirror = shifted(action, num_qubits());
    mirror.entries = conjugated(action.entries);
    mirror.angle = std::ranges::count(action.paulis, 'Y') % 2 == 0 ? -action.angle : action.angle;
    inner_->apply(mirror);
}

void DensityEngine::apply_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) {
    if (channel.kind != Kind::kraus) {
        apply_pauli_channel(channel, qubits);
        return;
    }
    Operator sum = Complex(0) * Operator::identity(2 * channel.num_qubits);
    for (const auto& kraus : channel.operators) {
        sum = sum + kron(Operator::from_entries(conjugated(kraus.entries())), kraus);
    }
    inner_->apply(matrix_action({sum.entries().begin(), sum.entries().end()}, both_sides(qubits)));
}

/// In the Bell basis of each qubit's two indices, the entries are the Pauli components, which these channels only
/// scale. So they become ordinary gates that share passes, whatever their width.
void DensityEngine::apply_pauli_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) {
    if (channel.num_qubits > gates::max_channel_qubits) {
        throw ResourceError(fmt::format("the density method takes Pauli channels on up to {} qubits, but one is on {}",
                                        gates::max_channel_qubits, channel.num_qubits));
    }
    const auto targets = both_sides(qubits);
    for (const int qubit : qubits) {
        inner_->apply(pauli_action('X', qubit + num_qubits(), {{qubit}}));
        inner_->apply(hadamard_action(qubit));
    }
    if (channel.kind == Kind::pauli) {
        inner_->apply(diagonal_action(pauli_eigenvalues(channel), targets));
    } else {
        // Every component but the identity shrinks once, at its first set bit.
        std::vector<Action::Control> clear;
        for (const int target : targets) {
            inner_->apply(diagonal_action({1, channel.odds.front()}, {target}, clear));
            clear.push_back({target, false});
        }
    }
    for (const int qubit : qubits) {
        inner_->apply(hadamard_action(qubit));
        inner_->apply(pauli_action('X', qubit + num_qubits(), {{qubit}}));
    }
}

void DensityEngine::reset(int qubit) {
    if (touched_.contains(qubit)) {
        apply_channel({.kind = Kind::kraus, .num_qubits = 1, .operators = {{{1, 0}, {0, 0}}, {{0, 1}, {0, 0}}}},
                      {qubit});
    }
}

std::array<double, 2> DensityEngine::weights(int qubit) {
    const Distribution distribution = marginal(std::array{qubit}, 0);
    std::array<double, 2> weights{};
    for (std::size_t row = 0; row < distribution.probabilities.size(); ++row) {
        weights[distribution.outcomes.words[row]] = distribution.probabilities[row];
    }
    return weights;
}

void DensityEngine::collapse(int qubit, bool outcome, double weight) {
    std::vector<Complex> projector(2);
    projector[outcome ? 1 : 0] = 1 / std::sqrt(weight);
    apply(diagonal_action(std::move(projector), {qubit}));
}

BitRows DensityEngine::sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) {
    auto [outcomes, sums] = marginal(qubits, 0);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    BitRows rows{outcomes.words_per_row, {}};
    for (std::uint64_t shot = 0; shot < shots; ++shot) {
        const auto found = std::ranges::lower_bound(sums, random.uniform() * sums.back());
        append_row(rows, row_at(outcomes, found - sums.begin()));
    }
    return rows;
}

Distribution DensityEngine::marginal(std::span<const int> qubits, double cutoff) {
    forget_clear_qubits();
    const auto entries = diagonal();
    const std::size_t words = words_for(qubits.size());
    Distribution all{{words, std::vector<std::uint64_t>(words * entries.size())}, {}};
    for (std::size_t j = 0; j < qubits.size(); ++j) {
        if (const auto place = touched_.find(qubits[j]); place != touched_.end()) {
            const Mask mask = bit(static_cast<int>(std::distance(touched_.begin(), place)));
            for (Mask index = mask; index < entries.size(); index = (index + 1) | mask) {
                flip_bit(row_at(all.outcomes, index), j);
            }
        }
    }
    std::ranges::transform(entries, std::back_inserter(all.probabilities), [](Complex entry) { return entry.real(); });

    // These probabilities are not squares, so their rounding errors are not either.
    cutoff = std::max(cutoff, precision_ == Precision::single ? 3e-8 : 1e-15);
    const auto [keys, sums] = sum_rows(std::move(all));
    Distribution kept{{words, {}}, {}};
    for (std::size_t row = 0; row < sums.size(); ++row) {
        if (sums[row] >= cutoff) {
            append_row(kept.outcomes, row_at(keys, row));
            kept.probabilities.push_back(sums[row]);
        }
    }
    return kept;
}

std::vector<double> DensityEngine::expectations(std::span<const PauliProduct> products) {
    forget_clear_qubits();
    const std::vector<int> order(touched_.begin(), touched_.end());
    std::vector<double> values;
    for (const auto& product : products) {
        const PauliMasks masks(product.paulis, product.qubits, order);
        double& trace = values.emplace_back();
        Mask index = 0;
        for (const Complex entry : diagonal(masks.flips)) {
            trace += (masks.factor(index++) * entry).real();
        }
    }
    return values;
}

void DensityEngine::load(const Fill& fill) {
    const int width = num_qubits();
    std::vector<Complex> vector(bit(width));
    fill(0, vector);
    require_vector(inner_->vector_input()).load([&](std::uint64_t index, std::span<Complex> entries) {
        for (Complex& entry : entries) {
            entry = vector[index & low_bits(width)] * std::conj(vector[index >> width]);
            ++index;
        }
    });
    touch_all();
}

// The inner engine holds the transpose of a row-major matrix, which is its conjugate.
void DensityEngine::load_matrix(const Operator& matrix, double factor) {
    require_vector(inner_->vector_input()).load([&](std::uint64_t first, std::span<Complex> entries) {
        std::ranges::transform(matrix.entries().subspan(first, entries.size()), entries.begin(),
                               [&](Complex entry) { return factor * std::conj(entry); });
    });
    touch_all();
}

Operator DensityEngine::matrix(std::span<const int> qubits) {
    forget_clear_qubits();
    std::vector<int> both(qubits.begin(), qubits.end());
    std::ranges::copy_if(touched_, std::back_inserter(both),
                         [&](int qubit) { return std::ranges::count(qubits, qubit) == 0; });
    const std::size_t width = both.size();
    for (std::size_t j = 0; j < width; ++j) {
        both.push_back(both[j] + num_qubits());
    }
    std::vector<Complex> entries = read_all(*inner_, both);
    // Each sum lands at or before the first entry that it reads, so the partial trace needs no second matrix.
    const Mask side = bit(static_cast<int>(qubits.size()));
    for (Mask row = 0; row < side; ++row) {
        for (Mask column = 0; column < side; ++column) {
            Complex sum = 0;
            for (Mask others = 0; others >> width == 0; others += side) {
                sum += entries[(row + others) << width | (column + others)];
            }
            entries[row * side + column] = std::conj(sum);
        }
    }
    entries.resize(side * side);
    entries.shrink_to_fit();
    return Operator::from_entries(std::move(entries));
}

void DensityEngine::touch_all() {
    const auto qubits = first_qubits(num_qubits());
    touched_ = {qubits.begin(), qubits.end()};
}

void DensityEngine::restart() {
    inner_->restart();
    touched_.clear();
}

std::unique_ptr<Engine> DensityEngine::clone() {
    auto copy = std::make_unique<DensityEngine>(inner_->clone(), precision_);
    copy->touched_ = touched_;
    return copy;
}

std::unique_ptr<Snapshot> DensityEngine::snapshot() {
    return std::make_unique<Saved>(*this);
}

std::vector<int> DensityEngine::both_sides(const std::vector<int>& qubits) {
    touched_.insert(qubits.begin(), qubits.end());
    auto targets = qubits;
    for (const int qubit : qubits) {
        targets.push_back(qubit + num_qubits());
    }
    return targets;
}

void DensityEngine::forget_clear_qubits() {
    if (constexpr std::size_t few = 16; touched_.size() > few) {
        std::erase_if(touched_, [&](int qubit) { return inner_->weights(qubit)[1] == 0; });
    }
}

std::vector<Complex> DensityEngine::diagonal(std::uint64_t flips) {
    ProgressReporter::poll();
    const int width = static_cast<int>(touched_.size());
    BitRows indices{words_for(inner_->num_qubits()), {}};
    backends::require_host_memory(std::ldexp(16.0 * static_cast<double>(indices.words_per_row + 3), width),
                                  fmt::format("the diagonal of a density matrix of {} qubits", width));
    indices.words.resize(indices.words_per_row << width);
    for (Mask index = 0; index < bit(width); ++index) {
        int position = 0;
        for (const int qubit : touched_) {
            if (has_bit(index, position)) {
                flip_bit(row_at(indices, index), qubit);
            }
            if (has_bit(index ^ flips, position++)) {
                flip_bit(row_at(indices, index), qubit + num_qubits());
            }
        }
    }
    return inner_->amplitudes(indices);
}

} // namespace kronket::sim
