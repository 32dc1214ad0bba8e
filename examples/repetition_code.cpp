// A three-qubit repetition code under bit-flip noise, corrected midway from its measured syndrome.
#include <kronket/kronket.hpp>

#include <iostream>

using namespace kronket;

int main() {
    const double p = 0.1;
    const int shots = 100'000;

    Circuit circuit(5);
    const Register syndrome = circuit.add_bits("syndrome", 2);
    const Register data = circuit.add_bits("data", 1);
    circuit.x(0).cx(0, 1).cx(0, 2);
    circuit.id(0).id(1).id(2); // The noise strikes here.
    circuit.cx(0, 3).cx(1, 3).cx(1, 4).cx(2, 4).measure({3, 4}, syndrome);
    circuit.when(syndrome, 0b01, [](Circuit& then) { then.x(0); });
    circuit.when(syndrome, 0b11, [](Circuit& then) { then.x(1); });
    circuit.when(syndrome, 0b10, [](Circuit& then) { then.x(2); });
    circuit.measure(0, data[0]);

    NoiseModel noise;
    noise.add(Channel::pauli({{"X", p}}), {"id"});

    double lost = 0;
    for (const auto& [key, count] : Simulator().run(circuit, {.shots = shots, .seed = 1, .noise = noise}).counts) {
        lost += key.front() == '0' ? static_cast<double>(count) / shots : 0;
    }
    const double two_flips_or_more = 3 * p * p - 2 * p * p * p;
    std::cout << "a bare qubit is lost with probability " << p << ", an encoded one with " << lost
              << " (theory: " << two_flips_or_more << ")\n";
    return std::abs(lost - two_flips_or_more) < 0.003 ? 0 : 1;
}
