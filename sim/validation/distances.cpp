#include "sim/validation/distances.hpp"

#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/stabilizer/stabilizer_engine.hpp"

namespace kronket::sim {
namespace {

constexpr double false_alarms = 1e-9;

/// On the qubits that the reference holds.
double squared_distance_of_vectors(Engine& engine, const Expected& expected) {
    Engine& reference = expected.engine();
    std::vector<Complex> found;
    double sum = 0;
    for_each_stretch(reference, reference.num_qubits(), [&](std::uint64_t first, std::span<const Complex> stretch) {
        found.resize(stretch.size());
        read_stretch(engine, expected.qubits(), first, found);
        for (std::size_t i = 0; i < stretch.size(); ++i) {
            sum += std::norm(found[i] - stretch[i]);
        }
    });
    return sum;
}

/// A generator g leaves its state psi alone, so (psi - g psi) / 2 should vanish.
double squared_distance_from_generators(StabilizerEngine& engine, const Expected& expected) {
    double sum = 0;
    for (const int qubit : expected.qubits()) {
        const PauliProduct generator = engine.generator(qubit);
        const double sign = engine.expectations({&generator, 1}).front();
        const auto product = expected.whole().inside(generator);
        if (!product) {
            return 1;
        }
        const auto image = expected.engine().clone();
        for (std::size_t j = 0; j < product->qubits.size(); ++j) {
            image->apply(pauli_action(product->paulis[j], product->qubits[j]));
        }
        for_each_pair(expected.engine(), *image, [&](Complex x, Complex y) { sum += std::norm(x - sign * y) / 4; });
    }
    return sum;
}

/// The root of twice the shots times the relative entropy, which by Chernoff's bound has a normal variable's tails.
double surprise(double hits, double shots, double probability) {
    constexpr double rounding = 1e-12;
    const double odds = std::clamp(probability, rounding, 1 - rounding);
    const auto term = [](double seen, double due) { return seen > 0 ? seen * std::log(seen / due) : 0; };
    return std::sqrt(2 * std::max(term(hits, shots * odds) + term(shots - hits, shots * (1 - odds)), 0.0));
}

} // namespace

double distance_of_states(const PlacedEngine& placed, const Expected& expected) {
    Engine& engine = *placed.engine;
    double sum = 0;
    if (DensityMatrix* found = engine.density()) {
        const Operator wanted = expected.engine().density()->matrix(first_qubits(expected.engine().num_qubits()));
        sum = std::pow(distance(found->matrix(expected.qubits()), wanted), 2);
    } else if (auto* tableau = dynamic_cast<StabilizerEngine*>(&engine)) {
        sum = squared_distance_from_generators(*tableau, expected);
    } else {
        sum = squared_distance_of_vectors(engine, expected);
    }
    for (int qubit = 0; qubit < engine.num_qubits(); ++qubit) {
        sum += std::ranges::binary_search(expected.qubits(), qubit) ? 0 : engine.weights(qubit)[1];
    }
    return std::sqrt(sum);
}

double distance_of_probabilities(const Probabilities& found, const Probabilities& expected) {
    double largest = 0;
    for (const Probabilities* keys : {&found, &expected}) {
        for (const auto& [key, probability] : *keys) {
            largest = worse(largest, std::abs(found[key] - expected[key]));
        }
    }
    return largest;
}

Deviation deviation_of_counts(const Result& found, const Probabilities& expected) {
    const auto shots = static_cast<double>(found.shots);
    const std::size_t width = expected.begin()->first.size();
    std::vector<double> ones_seen(width);
    std::vector<double> ones_due(width);
    const auto add_ones = [](std::vector<double>& ones, const std::string& key, double weight) {
        for (std::size_t place = 0; place < std::min(key.size(), ones.size()); ++place) {
            ones[place] += key[place] == '1' ? weight : 0;
        }
    };
    double largest = 0;
    for (const auto& [key, count] : found.counts) {
        add_ones(ones_seen, key, static_cast<double>(count));
        largest = worse(largest, surprise(static_cast<double>(count), shots, expected[key]));
    }
    for (const auto& [key, probability] : expected) {
        add_ones(ones_due, key, probability);
        largest = worse(largest, surprise(static_cast<double>(found.counts[key]), shots, probability));
    }
    for (std::size_t place = 0; place < width; ++place) {
        largest = worse(largest, surprise(ones_seen[place], shots, ones_due[place]));
    }
    const auto events = static_cast<double>(expected.size() + width);
    return {largest, std::sqrt(2 * std::log(2 * events / false_alarms))};
}

/// By the empirical Bernstein bound of Maurer and Pontil, which also holds if an error was too rare to be seen.
Deviation deviation_of_means(const Result& found, std::span<const double> expected,
                             std::span<const PauliSum> observables) {
    const double exponent = std::log(4 * static_cast<double>(expected.size()) / false_alarms);
    const double unseen = 14 * exponent / (3 * static_cast<double>(found.shots - 1));
    Deviation nearest{0, unseen};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double size = size_of(observables[i]);
        const Deviation one{std::abs(found.expectations[i] - expected[i]) / size,
                            std::sqrt(2 * exponent) * found.standard_errors[i] / size + unseen};
        if (std::isnan(one.distance) || one.distance / one.tolerance >= nearest.distance / nearest.tolerance) {
            nearest = one;
        }
    }
    return nearest;
}

} // namespace kronket::sim
