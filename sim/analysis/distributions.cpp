// The analysis of a state's outcome probabilities.
#include "backends/compute/types.hpp"
#include "sim/analysis/transfer.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace kronket {
namespace {

using compute::Buffer;
using compute::VectorView;

template <class T>
Moments moments_of(const State& state, const VectorView<const T>& values) {
    sim::require_fit("moments", state, "the payoff", values.array(), values.size());
    const auto probabilities = probabilities_of<T>(state);
    const Buffer<T> terms(values.device(), values.size());
    multiply(probabilities, values, terms);
    const double mean = sum(terms);

    // The mean square less the squared mean would cancel badly.
    subtract(values, mean, terms);
    square(terms, terms);
    multiply(probabilities, terms, terms);
    return {mean, sum(terms)};
}

/// Calls `body` with the probabilities of both states, in the wider of their precisions.
template <class Body>
double compare(std::string_view function, const State& a, const State& b, const Body& body) {
    sim::require_comparable(function, a, b);
    return with_real(sim::amplitude_type(a, b),
                     [&]<class T>(T) { return body(probabilities_of<T>(a), probabilities_of<T>(b)); });
}

} // namespace

double total_variation_distance(const State& a, const State& b) {
    return compare("total_variation_distance", a, b, [](const auto& p, const auto& q) {
        axpy(-1, p, q);
        return asum(q) / 2;
    });
}

double linear_cross_entropy(const State& ideal, const State& actual) {
    return compare("linear_cross_entropy", ideal, actual, [&](const auto& p, const auto& q) {
        multiply(p, q, q);
        return std::ldexp(sum(q), ideal.num_qubits()) - 1;
    });
}

double shannon_entropy(const State& state) {
    return with_real(sim::amplitude_type(state), [&]<class T>(T) {
        const auto probabilities = probabilities_of<T>(state);
        const Buffer<T> terms(probabilities.device(), probabilities.size());
        // With the floor, an impossible outcome adds 0 and not NaN.
        floor(probabilities, std::numeric_limits<T>::min(), terms);
        log(terms, terms);
        multiply(probabilities, terms, terms);
        return std::max(0.0, -sum(terms) / std::numbers::ln2);
    });
}

Moments moments(const State& state, const VectorView<const float>& values) {
    return moments_of(state, values);
}

Moments moments(const State& state, const VectorView<const double>& values) {
    return moments_of(state, values);
}

} // namespace kronket
