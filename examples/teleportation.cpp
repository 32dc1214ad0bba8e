// Teleports a state from qubit 0 to qubit 2, with measurements midway and gates that depend on them.
#include <kronket/kronket.hpp>

#include <iostream>

using namespace kronket;

int main() {
    const double theta = 1.1;
    Circuit circuit(3, 2);
    circuit.ry(theta, 0);
    circuit.h(1).cx(1, 2);
    circuit.cx(0, 1).h(0).measure({0, 1}, {0, 1});
    circuit.when({1}, 1, [](Circuit& then) { then.x(2); });
    circuit.when({0}, 1, [](Circuit& then) { then.z(2); });

    // Each seed picks a branch, and the state arrives in all of them.
    bool arrived = true;
    for (int seed = 0; seed < 4; ++seed) {
        const auto [x, y, z] = Simulator().simulate(circuit, {.seed = seed}).bloch_vector(2);
        std::cout << "seed " << seed << ": qubit 2 points along (" << x << ", " << y << ", " << z << ")\n";
        arrived = arrived && std::hypot(x - std::sin(theta), y, z - std::cos(theta)) < 1e-12;
    }
    return arrived ? 0 : 1;
}
