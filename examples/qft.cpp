// The quantum Fourier transform finds the frequency of a wave.
#include <kronket/kronket.hpp>

#include <iostream>
#include <numbers>

using namespace kronket;

int main() {
    const int qubits = 8;
    const int size = 1 << qubits;
    const int frequency = 37;
    std::vector<Complex> wave(size);
    for (int i = 0; i < size; ++i) {
        wave[i] = std::polar(1 / std::sqrt(size), -2 * std::numbers::pi * frequency * i / size);
    }

    State state = Simulator().prepare(wave);
    state.apply(library::qft(qubits));
    std::cout << "amplitude " << frequency << " is " << state.amplitude(frequency) << '\n';
    return std::abs(state.amplitude(frequency) - 1.0) < 1e-12 ? 0 : 1;
}
