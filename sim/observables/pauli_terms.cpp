// The algebra of Pauli products on a few qubits.
#include "sim/observables/pauli_terms.hpp"

#include "sim/observables/pauli_masks.hpp"

namespace kronket::sim {

std::vector<PauliTerm> all_terms(std::span<const int> qubits) {
    std::vector<PauliTerm> terms(1);
    for (const int qubit : qubits) {
        const std::size_t known = terms.size();
        for (const char letter : {'X', 'Y', 'Z'}) {
            for (std::size_t i = 0; i < known; ++i) {
                PauliTerm term = terms[i];
                term.paulis += letter;
                term.qubits.push_back(qubit);
                terms.push_back(std::move(term));
            }
        }
    }
    return terms;
}

std::vector<PauliTerm> to_terms(const Operator& matrix, std::span<const int> qubits) {
    const Mask size = matrix.dimension();
    const auto entries = matrix.entries();
    auto terms = all_terms(qubits);
    for (auto& term : terms) {
        const PauliMasks masks(term.paulis, term.qubits, qubits);
        Complex trace = 0;
        for (Mask index = 0; index < size; ++index) {
            trace += masks.factor(index) * entries[index * size + (index ^ masks.flips)];
        }
        term.coefficient = trace.real() / static_cast<double>(size);
    }
    std::erase_if(terms, [](const PauliTerm& term) { return term.coefficient == 0; });
    return terms;
}

Operator to_matrix(std::span<const PauliTerm> terms, std::span<const int> qubits) {
    const Mask size = bit(static_cast<int>(qubits.size()));
    std::vector<Complex> entries(size * size);
    for (const auto& term : terms) {
        const PauliMasks masks(term.paulis, term.qubits, qubits);
        for (Mask index = 0; index < size; ++index) {
            entries[(index ^ masks.flips) * size + index] += term.coefficient * masks.factor(index);
        }
    }
    return Operator::from_entries(std::move(entries));
}

void ObservableSet::add(std::span<const PauliTerm> terms) {
    Sum& sum = sums_.emplace_back();
    for (const auto& term : terms) {
        if (term.qubits.empty()) {
            sum.constant += term.coefficient;
            continue;
        }
        const auto [entry, is_new] = positions_.try_emplace({term.paulis, term.qubits}, products_.size());
        if (is_new) {
            products_.push_back({term.qubits, term.paulis});
        }
        sum.coefficients.emplace_back(entry->second, term.coefficient);
    }
}

std::vector<double> ObservableSet::evaluate(Engine& engine, double norm) const {
    const auto expectations = products_.empty() ? std::vector<double>() : engine.expectations(products_);
    std::vector<double> values;
    for (const Sum& sum : sums_) {
        double& value = values.emplace_back(sum.constant * norm);
        for (const auto& [position, coefficient] : sum.coefficients) {
            value += coefficient * expectations[position];
        }
    }
    return values;
}

} // namespace kronket::sim
