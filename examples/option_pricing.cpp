// Prices a capped, floored and discounted call by amplitude estimation, beside its classical expectation.
#include <kronket/kronket.hpp>

#include <bit>
#include <cmath>
#include <iostream>
#include <numbers>
#include <numeric>

using namespace kronket;

namespace {

// Each qubit is one step of a binomial tree, so each basis state is a path of the price.
constexpr int steps = 4;
constexpr unsigned paths = 1U << steps;
constexpr double spot = 100;
constexpr double strike = 95;
constexpr double least_payoff = 2;
constexpr double greatest_payoff = 30;
constexpr double rate = 0.05;
constexpr double years = 1;
constexpr double up = 1.1;

Circuit price_paths() {
    const double growth = std::pow(1 + rate * years, 1.0 / steps);
    const double up_probability = (growth - 1 / up) / (up - 1 / up);
    Circuit circuit(steps);
    for (int step = 0; step < steps; ++step) {
        circuit.ry(2 * std::asin(std::sqrt(up_probability)), step);
    }
    return circuit;
}

compute::Buffer<double> discounted_payoffs(const compute::Device& device) {
    std::vector<double> net_rises(paths);
    for (unsigned path = 0; path < paths; ++path) {
        net_rises[path] = 2 * std::popcount(path) - steps;
    }
    compute::Buffer values(device, net_rises);
    compute::pow(up, values, values);
    compute::add_product(-strike, values, spot, values);
    compute::floor(values, least_payoff, values);
    compute::cap(values, greatest_payoff, values);
    compute::discount(values, rate, years, values);
    return values;
}

/// One more qubit ends as 1 with the probability: expected payoff over greatest payoff.
Circuit encode(const std::vector<double>& payoffs) {
    Circuit circuit(steps + 1);
    circuit.append(price_paths());
    std::vector<int> qubits(steps + 1);
    std::iota(qubits.begin(), qubits.end(), 0);
    for (unsigned path = 0; path < paths; ++path) {
        Gate rotation = gates::ry(2 * std::asin(std::sqrt(payoffs[path] / greatest_payoff)));
        for (int step = steps - 1; step >= 0; --step) {
            rotation = (path >> step & 1) != 0 ? rotation.controlled() : rotation.negatively_controlled();
        }
        circuit.apply(rotation, qubits);
    }
    return circuit;
}

} // namespace

int main() {
    const Simulator simulator;
    const State tree = simulator.simulate(price_paths());
    const auto payoffs = discounted_payoffs(device_of(tree));
    const Moments classical = moments(tree, payoffs);

    // Two reflections make a rotation by 2 theta, where sin^2 theta is the probability that we want.
    const Circuit encoding = encode(payoffs.to_vector());
    const Operator about_start = 2 * projector(simulator.simulate(encoding)).to_host() - Operator::identity(steps + 1);
    const Operator rotation = dot(about_start, gates::z().matrix().embedded({steps}, steps + 1));

    constexpr int digits = 10;
    constexpr int readings = 1 << digits;
    const State estimated = simulator.simulate(library::phase_estimation(digits, gates::unitary(rotation), encoding));
    const auto reading = static_cast<double>(likeliest_outcome(estimated).index % readings);
    const double quantum = greatest_payoff * std::pow(std::sin(std::numbers::pi * reading / readings), 2);
    const double resolution = greatest_payoff * std::numbers::pi / readings;

    std::cout << "classical expectation: " << classical.mean << " (standard deviation " << std::sqrt(classical.variance)
              << ")\n"
              << "amplitude estimation:  " << quantum << " (resolution " << resolution << ")\n";
    return std::abs(quantum - classical.mean) < resolution ? 0 : 1;
}
