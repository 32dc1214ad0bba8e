#include "sim/engine/subset_engine.hpp"

#include "sim/engine/actions.hpp"

#include <cmath>

namespace kronket::sim {

SubsetEngine::SubsetEngine(Engine& inner, std::span<const int> qubits, int num_qubits)
    : inner_(inner), places_(num_qubits, outside) {
    for (std::size_t j = 0; j < qubits.size(); ++j) {
        places_[qubits[j]] = static_cast<int>(j);
    }
}

void SubsetEngine::apply(const Action& action) {
    Action moved = action;
    renumber(moved, places_);
    inner_.apply(moved);
}

void SubsetEngine::apply_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) {
    inner_.mixed()->apply_channel(channel, inside(qubits));
}

void SubsetEngine::reset(int qubit) {
    if (places_[qubit] != outside) {
        inner_.mixed()->reset(places_[qubit]);
    }
}

std::array<double, 2> SubsetEngine::weights(int qubit) {
    if (places_[qubit] != outside) {
        return inner_.weights(places_[qubit]);
    }
    const auto [zero, one] = inner_.num_qubits() > 0 ? inner_.weights(0) : std::array{1.0, 0.0};
    return {zero + one, 0};
}

void SubsetEngine::collapse(int qubit, bool outcome, double weight) {
    if (places_[qubit] != outside) {
        inner_.collapse(places_[qubit], outcome, weight);
    } else {
        inner_.apply(factor_action(1 / std::sqrt(weight)));
    }
}

BitRows SubsetEngine::sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) {
    return widened(inner_.sample(inside(qubits), shots, random), qubits);
}

Distribution SubsetEngine::marginal(std::span<const int> qubits, double cutoff) {
    auto [outcomes, probabilities] = inner_.marginal(inside(qubits), cutoff);
    return {widened(std::move(outcomes), qubits), std::move(probabilities)};
}

std::vector<double> SubsetEngine::expectations(std::span<const PauliProduct> products) {
    std::vector<PauliProduct> kept;
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < products.size(); ++number) {
        if (auto product = inside(products[number])) {
            kept.push_back(std::move(*product));
            numbers.push_back(number);
        }
    }
    std::vector<double> values(products.size());
    for (std::size_t j = 0; const double value : inner_.expectations(kept)) {
        values[numbers[j++]] = value;
    }
    return values;
}

std::unique_ptr<Engine> SubsetEngine::clone() {
    auto inner = inner_.clone();
    auto copy = std::make_unique<SubsetEngine>(*inner, std::span<const int>(), 0);
    copy->own_ = std::move(inner);
    copy->places_ = places_;
    return copy;
}

std::optional<PauliProduct> SubsetEngine::inside(const PauliProduct& product) const {
    PauliProduct kept{inside(product.qubits), {}};
    for (std::size_t j = 0; j < product.qubits.size(); ++j) {
        if (places_[product.qubits[j]] != outside) {
            kept.paulis += product.paulis[j];
        } else if (product.paulis[j] != 'Z') {
            return std::nullopt;
        }
    }
    return kept;
}

std::vector<int> SubsetEngine::inside(std::span<const int> qubits) const {
    std::vector<int> places;
    for (const int qubit : qubits) {
        if (places_[qubit] != outside) {
            places.push_back(places_[qubit]);
        }
    }
    return places;
}

BitRows SubsetEngine::widened(BitRows rows, std::span<const int> qubits) const {
    std::vector<std::size_t> positions;
    for (std::size_t j = 0; j < qubits.size(); ++j) {
        if (places_[qubits[j]] != outside) {
            positions.push_back(j);
        }
    }
    if (positions.size() == qubits.size()) {
        return rows;
    }
    BitRows wide = zero_rows(row_count(rows), qubits.size());
    for (std::size_t row = 0; row < row_count(rows); ++row) {
        for_each_bit(row_at(rows, row), [&](std::size_t j) { flip_bit(row_at(wide, row), positions[j]); });
    }
    return wide;
}

} // namespace kronket::sim
