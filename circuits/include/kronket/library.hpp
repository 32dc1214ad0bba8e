// Well-known circuits. None of them measures.
#pragma once

#include <kronket/circuit.hpp>
#include <kronket/pauli_sum.hpp>

#include <cstdint>
#include <vector>

namespace kronket::library {

/// (|0...0> + |1...1>) / sqrt 2.
[[nodiscard]] Circuit ghz(int num_qubits);

/// |j> to the sum over k of exp(2 pi i j k / N) |k> / sqrt N, final swaps included.
[[nodiscard]] Circuit qft(int num_qubits);

/// Searches for the `marked` basis states. A negative `iterations` picks the number that makes them likeliest.
[[nodiscard]] Circuit grover(int num_qubits, const std::vector<std::uint64_t>& marked, int iterations = -1);

/// Estimates phi in `unitary` |psi> = exp(2 pi i phi) |psi>, where `prepare` makes |psi>.
/// The `num_digits` lowest qubits end holding phi times 2^num_digits; |psi> is on those above.
/// A circuit's gate is repeated 2^num_digits - 1 times; gates::unitary() of its matrix is raised to each power at once.
[[nodiscard]] Circuit phase_estimation(int num_digits, const Gate& unitary, const Circuit& prepare);

/// Takes |0...0> to the state with these 2^n amplitudes, global phase included.
/// A norm within 0.001 of 1 is corrected; any other is an InputError.
[[nodiscard]] Circuit prepare_state(const std::vector<Complex>& amplitudes);

/// exp(-i `hamiltonian` `time`) as a product formula of `steps` steps, with a rotation for each term in turn.
/// `order` is 1 for Lie and Trotter's, or an even number for Suzuki's; the error falls as 1 / steps^order.
[[nodiscard]] Circuit time_evolution(int num_qubits, const PauliSum& hamiltonian, const Angle& time, int steps = 1,
                                     int order = 1);

/// `depth` layers, each a random one-qubit gate on every qubit and then cx on random pairs.
/// One seed gives one circuit on every platform.
[[nodiscard]] Circuit random(int num_qubits, int depth, std::uint64_t seed);

} // namespace kronket::library
