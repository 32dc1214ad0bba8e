// Cross-entropy benchmarking: the shots of a random circuit score about 1, and a single fault brings that near 0.
#include <kronket/kronket.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

using namespace kronket;

int main() {
    constexpr int qubits = 14;
    constexpr int shots = 20'000;
    const Circuit first_half = library::random(qubits, 12, 1);
    const Circuit second_half = library::random(qubits, 12, 2);

    const Simulator simulator;
    const State ideal = simulator.simulate(Circuit(first_half).append(second_half));
    const State faulty = simulator.simulate(Circuit(first_half).x(5).append(second_half));

    // A deep circuit's probabilities follow the Porter-Thomas law, whose entropy is known.
    const double entropy = shannon_entropy(ideal);
    const double porter_thomas = qubits - (1 - std::numbers::egamma) / std::numbers::ln2;
    std::cout << "entropy: " << entropy << " bits (Porter-Thomas: " << porter_thomas << ")\n";
    bool as_expected = std::abs(entropy - porter_thomas) < 0.05;

    const auto score = [&](const char* name, const State& machine, double expected) {
        const double sampled = linear_cross_entropy(ideal, machine.sample(shots, 7));
        const double exact = linear_cross_entropy(ideal, machine);
        std::cout << name << ": " << sampled << " from " << shots << " shots, " << exact << " exactly; fidelity "
                  << std::norm(overlap(ideal, machine)) << ", total variation distance "
                  << total_variation_distance(ideal, machine) << '\n';
        as_expected = as_expected && std::abs(sampled - exact) < 0.05 && std::abs(exact - expected) < 0.1;
    };
    score("no fault", ideal, 1);
    score("one bit flip", faulty, 0);
    return as_expected ? 0 : 1;
}
