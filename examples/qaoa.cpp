// QAOA for the maximum cut of a small graph: a sweep finds good angles, and sampling then finds the cut.
#include <kronket/kronket.hpp>

#include <algorithm>
#include <iostream>

using namespace kronket;

int main() {
    // A ring of six and one chord, which splits into the even and the odd nodes with all seven edges cut.
    const int nodes = 6;
    const std::vector<std::pair<int, int>> edges = {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}, {0, 3}};

    PauliSum cut;
    Circuit circuit;
    const Register q = circuit.add_qubits("q", nodes);
    circuit.h(q);
    for (const auto& [a, b] : edges) {
        cut.add(0.5, "", {}).add(-0.5, "ZZ", {a, b});
        circuit.rzz(-Parameter("gamma"), a, b);
    }
    circuit.rx(2 * Parameter("beta"), q);

    std::vector<Bindings> grid;
    grid.reserve(100);
    for (int gamma = 1; gamma <= 10; ++gamma) {
        for (int beta = 1; beta <= 10; ++beta) {
            grid.push_back({{"gamma", 0.1 * gamma}, {"beta", 0.07 * beta}});
        }
    }
    const auto results = Simulator().sweep(circuit, grid, {.shots = 2000, .seed = 1, .observables = {cut}});
    const Result& best = *std::ranges::max_element(results, {}, &Result::expectations);

    const std::string sides = best.counts.likeliest(1).front().first;
    std::cout << "the mean cut is " << best.expectations[0] << " edges, and the likeliest is " << sides << '\n';
    return best.expectations[0] > 5 && (sides == "010101" || sides == "101010") ? 0 : 1;
}
