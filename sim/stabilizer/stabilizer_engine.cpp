#include "sim/stabilizer/stabilizer_engine.hpp"

#include "sim/engine/actions.hpp"
#include "sim/engine/outcome_limit.hpp"

#include <cmath>

namespace kronket::sim {

void StabilizerEngine::apply(const Action& action) {
    tableau_.apply(*require_clifford(action), operands_of(action));
    WorkMeter::current().run_gates(1);
}

std::array<double, 2> StabilizerEngine::weights(int qubit) {
    const int z = tableau_.expectation({&qubit, 1}, "Z");
    return {(1 + z) / 2.0, (1 - z) / 2.0};
}

BitRows StabilizerEngine::sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) {
    const OutcomeSpace space = tableau_.outcomes(qubits);
    BitRows columns = zero_rows(qubits.size(), shots);
    for (const std::size_t position : space.free) {
        std::ranges::generate(row_at(columns, position), std::ref(random));
    }
    space.complete(columns);
    return transposed(columns, shots);
}

Distribution StabilizerEngine::marginal(std::span<const int> qubits, double /*cutoff*/) {
    const OutcomeSpace space = tableau_.outcomes(qubits);
    const auto free = static_cast<int>(space.free.size());
    require_listable(std::ldexp(1.0, free), qubits.size(), max_entries_);
    BitRows columns = zero_rows(qubits.size(), bit(free));
    for (Mask outcome = 0; outcome < bit(free); ++outcome) {
        for (const int j : Bits(outcome)) {
            flip_bit(row_at(columns, space.free[j]), outcome);
        }
    }
    space.complete(columns);
    return {transposed(columns, bit(free)), std::vector(bit(free), std::ldexp(1.0, -free))};
}

std::vector<double> StabilizerEngine::expectations(std::span<const PauliProduct> products) {
    std::vector<double> values;
    for (const auto& [qubits, paulis] : products) {
        values.push_back(tableau_.expectation(qubits, paulis));
    }
    return values;
}

PauliProduct StabilizerEngine::generator(int qubit) const {
    PauliProduct product;
    for (int other = 0; const char letter : tableau_.generator(qubit)) {
        if (letter != 'I') {
            product.qubits.push_back(other);
            product.paulis += letter;
        }
        ++other;
    }
    return product;
}

void StabilizerEngine::refuse_amplitudes() {
    throw InputError("the stabilizer method has no amplitudes; ask for probabilities or expectations, or use the "
                     "statevector, sparse or mps method");
}

} // namespace kronket::sim
