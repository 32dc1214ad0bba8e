// Checks the fast engine against the independent Eigen reference, in both precisions.
#include <kronket/kronket.hpp>

#include <iostream>

using namespace kronket;

int main() {
    const Circuit circuit = library::random(16, 20, 2024);
    bool passed = true;
    for (const Precision precision : {Precision::double_, Precision::single}) {
        const Validation validation = Simulator({.precision = precision}).validate(circuit);
        std::cout << to_string(validation.device.backend) << ", " << to_string(precision) << ": distance "
                  << validation.distance << '\n';
        passed = passed && validation.passed();
    }
    return passed ? 0 : 1;
}
