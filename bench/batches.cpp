// Times warm calls of Simulator::evaluate on the `vqe` circuit, with every angle a parameter and the observable Z0 Z1.
#include "bench/circuit_file.hpp"

#include <algorithm>
#include <iostream>

namespace {

using namespace kronket;

Circuit ansatz(int qubits) {
    constexpr int layers = 10;
    Circuit circuit(qubits);
    const auto angles = parameter_vector("t", 2 * layers * qubits);
    for (auto angle = angles.begin(); angle != angles.end();) {
        for (int qubit = 0; qubit < qubits; ++qubit, angle += 2) {
            circuit.ry(angle[0], qubit).rz(angle[1], qubit);
        }
        for (int qubit = 0; qubit < qubits; ++qubit) {
            circuit.cx(qubit, (qubit + 1) % qubits);
        }
    }
    return circuit;
}

} // namespace

int main(int count, char** arguments) try {
    if (count != 5) {
        std::cerr << "usage: bench-batches FILE cpu|cuda|opencl single|double QUBITS\nFILE holds the table as bare "
                     "doubles.\n";
        return 2;
    }
    std::vector<double> table(std::filesystem::file_size(arguments[1]) / sizeof(double));
    std::ifstream(arguments[1], std::ios::binary).read(reinterpret_cast<char*>(table.data()), std::ssize(table) * 8);
    const Simulator simulator(bench::device_named(arguments[2], arguments[3]));
    const Circuit circuit = ansatz(static_cast<int>(parse_whole(arguments[4])));
    const std::vector observables = {PauliSum::parse("Z0 Z1")};
    nlohmann::json report;
    for (const bool gradient : {false, true}) {
        std::array<double, 6> seconds{};
        for (double& taken : seconds) {
            const Stopwatch stopwatch;
            const Evaluation found = simulator.evaluate(circuit, table, observables, {.gradient = gradient});
            taken = stopwatch.seconds();
            report["device"] = found.device.name;
            report["first_energy"] = found.expectations.at(0);
            report["first_slope"] = gradient ? found.gradients.at(0) : 0;
        }
        std::ranges::sort(std::span(seconds).subspan(1)); // The first call plans.
        report[gradient ? "gradients" : "values"] = seconds[3];
    }
    std::cout << report << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
