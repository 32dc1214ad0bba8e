// Simulates and analyses a state on every back end that works here, and prints their names.
#include <kronket/kronket.hpp>

#include <cmath>
#include <iostream>

int main() {
    for (const auto& backend : kronket::list_backends()) {
        if (backend.devices.empty()) {
            continue;
        }
        const kronket::Simulator simulator({.backend = backend.backend, .precision = kronket::Precision::single});
        if (std::abs(shannon_entropy(simulator.simulate(kronket::library::ghz(3))) - 1) > 1e-5) {
            return 1;
        }
        std::cout << to_string(backend.backend) << '\n';
    }
}
