// What the compute kernels can tell about states and shots, without bringing the amplitudes to the host.
//
// A function that takes a State works on a copy of its 2^n amplitudes on the state's own device, and throws
// ResourceError if that does not fit. Its arguments must share a device and a width, or it throws InputError.
#pragma once

#include <kronket/compute.hpp>
#include <kronket/device_operator.hpp>
#include <kronket/simulator.hpp>

namespace kronket {

namespace compute::detail {
Array amplitudes_of(const State& state, Type type);
Array probabilities_of(const State& state, Type type);
Complex expectation(const State& state, const Sparse& matrix);
} // namespace compute::detail

[[nodiscard]] compute::Device device_of(const State& state);

/// A copy of the amplitudes on the state's device, converted if T is not of its precision.
template <compute::Real T = double>
[[nodiscard]] compute::VectorView<std::complex<T>> amplitudes_of(const State& state) {
    using Amplitude = std::complex<T>;
    return compute::VectorView<Amplitude>(compute::detail::amplitudes_of(state, compute::detail::type_of<Amplitude>));
}

/// The probability of each basis state, on the state's device.
template <compute::Real T = double>
[[nodiscard]] compute::VectorView<T> probabilities_of(const State& state) {
    return compute::VectorView<T>(compute::detail::probabilities_of(state, compute::detail::type_of<T>));
}

/// <a|b>, whose squared modulus is their fidelity.
[[nodiscard]] Complex overlap(const State& a, const State& b);

/// Half the sum of the differences between their probabilities.
[[nodiscard]] double total_variation_distance(const State& a, const State& b);

/// The entropy, in bits, of measuring every qubit.
[[nodiscard]] double shannon_entropy(const State& state);

struct Outcome {
    std::uint64_t index = 0;
    double probability = 0;
};

/// Of equally likely basis states, the first.
[[nodiscard]] Outcome likeliest_outcome(const State& state);

/// |state><state|
[[nodiscard]] DeviceOperator projector(const State& state);

/// <state|matrix|state>, which is real if the matrix is Hermitian.
template <compute::Real T>
[[nodiscard]] Complex expectation(const State& state, const compute::SparseMatrix<std::complex<T>>& matrix) {
    return compute::detail::expectation(state, matrix.arrays());
}

struct Moments {
    double mean = 0;
    double variance = 0;
};

/// Of a payoff that is `values[i]` when measuring gives basis state i.
[[nodiscard]] Moments moments(const State& state, const compute::VectorView<const float>& values);
[[nodiscard]] Moments moments(const State& state, const compute::VectorView<const double>& values);

/// The linear cross-entropy benchmark: 2^n times the mean ideal probability of the outcomes, minus 1.
/// For a deep random circuit it is near 1 if they come from the ideal state, and 0 if they are uniform.
[[nodiscard]] double linear_cross_entropy(const State& ideal, const Counts& samples);

/// The value that the samples of `actual` tend to.
[[nodiscard]] double linear_cross_entropy(const State& ideal, const State& actual);

/// Entry [i][j] is the mean of Z_i Z_j over the shots, where bit 0 is the rightmost of a key.
/// @throws InputError if there are no shots.
[[nodiscard]] std::vector<std::vector<double>> zz_correlations(const Counts& counts,
                                                               const compute::Device& device = compute::Device());

/// Replaces `state` by `matrix` times it.
/// @throws InputError, leaving the state as it was, unless the result's norm is within 0.001 of 1.
void apply(const DeviceOperator& matrix, State& state);

/// A Haar-random state. One seed gives one result for a given back end and precision.
[[nodiscard]] State random_state(const Simulator& simulator, int num_qubits, std::uint64_t seed);

/// A Haar-random unitary, with the same promise.
[[nodiscard]] DeviceOperator random_unitary(int num_qubits, std::uint64_t seed,
                                            const compute::Device& device = compute::Device(),
                                            Precision precision = Precision::double_);

} // namespace kronket
