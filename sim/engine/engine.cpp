// What an engine does by default in terms of its gates.
#include "sim/engine/engine.hpp"

#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"

namespace kronket::sim {

// Each term's c P psi is added as P (P lambda + c psi).
void Engine::add_products(int selector, std::span<const PauliTerm> terms) {
    for (const auto& term : terms) {
        const auto apply_product = [&] {
            for (std::size_t j = 0; j < term.qubits.size(); ++j) {
                apply(pauli_action(term.paulis[j], term.qubits[j], {{selector}}));
            }
        };
        ProgressReporter::poll();
        apply_product();
        apply(matrix_action({1, 0, term.coefficient, 1}, {selector}));
        apply_product();
    }
}

} // namespace kronket::sim
