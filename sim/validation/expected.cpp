#include "sim/validation/expected.hpp"

#include "sim/reference/reference_engine.hpp"
#include "sim/run/collector.hpp"

#include <cmath>

namespace kronket::sim {
namespace {

std::unique_ptr<Engine> reference_for(std::size_t qubits, bool mixed) {
    const auto width = static_cast<int>(qubits);
    return mixed ? make_reference_density(width) : make_reference_engine(width);
}

/// (f(x + step) - f(x - step)) / (2 step) for each observable; nothing if the circuit refuses either value.
std::vector<double> central_differences(const Circuit& circuit, RunOptions& options, const std::string& parameter,
                                        double centre, double step) {
    const auto at = [&](double value) {
        options.parameters[parameter] = value;
        return Expected(circuit, options, false).average(false).expectations;
    };
    try {
        std::vector<double> slopes = at(centre + step);
        const std::vector<double> below = at(centre - step);
        for (std::size_t i = 0; i < slopes.size(); ++i) {
            slopes[i] = (slopes[i] - below[i]) / ((centre + step) - (centre - step));
        }
        return slopes;
    } catch (const InputError&) {
        return {};
    }
}

} // namespace

Expected::Expected(const Circuit& circuit, const RunOptions& options, bool mixed)
    : circuit_(circuit), options_(options), analysis_(circuits::analyze(circuit, options.parameters)),
      engine_(reference_for(qubits().size(), mixed)), whole_(*engine_, qubits(), circuit.num_qubits()) {}

bool Expected::retrace(std::span<const std::size_t> outcomes) {
    NoisePlan noise(options_.noise, circuit_.num_qubits());
    Path path(circuit_, options_.parameters, Precision::double_, engine_->num_qubits(), &noise);
    for (const std::size_t outcome : outcomes) {
        if (!path.advance(whole_) || outcome >= path.odds().size() || path.odds()[outcome] == 0) {
            return false;
        }
        path.take(whole_, outcome);
    }
    return !path.advance(whole_);
}

Result Expected::average(bool probabilities) {
    const RunOptions asked{.shots = 0, .probabilities = probabilities, .observables = options_.observables};
    NoisePlan noise(options_.noise, circuit_.num_qubits());
    Collector collector(circuit_, analysis_.measures, false, asked, noise, Precision::double_);
    const Path start(circuit_, options_.parameters, Precision::double_, engine_->num_qubits(), &noise);
    const auto restart = [&] { whole_.restart(); };
    restart();
    walk(whole_, start, {.share = collector.share(), .max_branches = options_.max_branches, .restart = restart},
         [&](Leaf& leaf) { collector.visit(whole_, leaf); });
    Result result;
    collector.finish(result);
    return result;
}

double size_of(const PauliSum& observable) {
    double size = 0;
    for (const PauliTerm& term : observable.terms()) {
        size += std::abs(term.coefficient);
    }
    return size > 0 ? size : 1;
}

/// Richardson's rule takes the square of the step out of the error, and the step shrinks until two estimates agree.
std::optional<std::vector<double>> expected_slopes(const Circuit& circuit, RunOptions options,
                                                   const std::string& parameter) {
    constexpr double agreement = 1e-8;
    constexpr int most_steps = 20;
    const double centre = options.parameters.at(parameter);
    std::vector<double> coarser;
    std::vector<double> last_estimate;
    for (int steps = 0; steps < most_steps; ++steps) {
        const double step = std::ldexp(1.0, -9 - 2 * steps);
        const std::vector<double> finer = central_differences(circuit, options, parameter, centre, step);
        std::vector<double> estimate(std::min(finer.size(), coarser.size()));
        bool settled = !estimate.empty() && !last_estimate.empty();
        for (std::size_t i = 0; i < estimate.size(); ++i) {
            estimate[i] = (16 * finer[i] - coarser[i]) / 15;
            const double scale = std::max(size_of(options.observables[i]), std::abs(estimate[i]));
            settled = settled && std::abs(estimate[i] - last_estimate[i]) <= agreement * scale;
        }
        if (settled) {
            return estimate;
        }
        coarser = finer;
        last_estimate = estimate;
    }
    return std::nullopt;
}

} // namespace kronket::sim
