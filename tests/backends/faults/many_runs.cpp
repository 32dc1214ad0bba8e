// many-runs FILE: runs the circuit on one simulator until OpenCL takes it, and prints each back end that it moves to.
#include <kronket/qasm.hpp>
#include <kronket/simulator.hpp>

#include <iostream>

int main(int /*count*/, char** arguments) {
    using namespace kronket;
    const Circuit circuit = qasm::load(arguments[1]);
    const Simulator simulator({.threads = 1});
    Backend last = Backend::automatic;
    for (int run = 0; run < 100 && last != Backend::opencl; ++run) {
        const Result result = simulator.run(circuit, {.shots = 0, .amplitudes = {0}, .method = Method::statevector});
        if (result.device.backend != last) {
            last = result.device.backend;
            std::cout << to_string(last) << '\n';
        }
    }
}
