// Holds a simulation against the Eigen reference.
#include <kronket/simulator.hpp>

#include "sim/amplitudes.hpp"
#include "sim/branching/walk.hpp"
#include "sim/distributed/together.hpp"
#include "sim/reference_engine.hpp"
#include "sim/run.hpp"
#include "sim/watch.hpp"

#include <cmath>
#include <numbers>

namespace kronket {
namespace {

/// Whether all of `outcomes` were possible.
bool retrace(sim::Engine& engine, sim::Path& path, std::span<const std::size_t> outcomes) {
    for (const std::size_t outcome : outcomes) {
        path.advance(engine);
        if (path.odds()[outcome] == 0) {
            return false;
        }
        path.take(engine, outcome);
    }
    path.advance(engine);
    return true;
}

double distance(sim::Engine& a, sim::Engine& b) {
    double sum = 0;
    sim::for_each_pair(a, b, [&](Complex x, Complex y) { sum += std::norm(x - y); });
    return std::sqrt(sum);
}

} // namespace

Validation Simulator::validate(const Circuit& circuit, const SimulateOptions& options) const {
    const Ranks& ranks = devices_->options().ranks;
    return sim::together(ranks, [&] {
        sim::Watch watch(options.cancellation, options.progress);
        sim::require_same_work(ranks, circuit, options.parameters);
        const Precision precision = devices_->options().precision;
        sim::Path path(circuit, options.parameters, precision);
        sim::Path reference_path(circuit, options.parameters, Precision::double_);
        const sim::Demand demand = sim::demand_of(circuit, circuits::analyze(circuit, options.parameters));
        // The reference fills its memory at once, so the device's check sees what is really left.
        const auto reference = sim::make_reference_engine(circuit.num_qubits(), sim::Watch::poll);
        const sim::Machine machine = devices_->start(demand);
        watch.follow(*machine.engine);

        Validation validation{.tolerance = precision == Precision::single ? 1e-4 : 1e-10,
                              .device = machine.device,
                              .seed = sim::shared_seed(ranks, options.seed)};
        const auto outcomes = sim::follow(*machine.engine, path, validation.seed);
        // After an outcome that the reference holds impossible, the two states are orthogonal.
        validation.distance =
            retrace(*reference, reference_path, outcomes) ? distance(*machine.engine, *reference) : std::numbers::sqrt2;
        watch.finish();
        return validation;
    });
}

} // namespace kronket
