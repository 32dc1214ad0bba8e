// Checks a run's options, starts its engine, walks its branches and times the parts.
#include "sim/run.hpp"

#include "sim/collector.hpp"
#include "sim/files/state_file.hpp"
#include "sim/noise/density_engine.hpp"
#include "sim/observables/gradient.hpp"
#include "sim/readout.hpp"
#include "sim/watch.hpp"

#include <cmath>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

void check(const RunOptions& options, const NoisePlan& noise) {
    require_shots(options.shots);
    const bool density = options.method == Method::density;
    if (density && (!options.amplitudes.empty() || !options.save_state.empty())) {
        throw InputError("a density matrix has no amplitudes to report or save; ask for probabilities or "
                         "expectations, or use the statevector method");
    }
    if (options.gradient && options.observables.empty()) {
        throw InputError("a gradient needs an observable to differentiate; give one with --expect");
    }
    if (options.gradient && (density || !noise.empty())) {
        throw InputError("a gradient cannot be taken with noise or with the density method");
    }
}

Machine start_machine(DevicePool& devices, const Demand& demand, Method method) {
    if (method == Method::statevector) {
        return devices.start(demand);
    }
    try {
        Machine machine = devices.start(demand);
        machine.engine = std::make_unique<DensityEngine>(std::move(machine.engine), machine.precision);
        return machine;
    } catch (const ResourceError& error) {
        throw ResourceError(fmt::format("{} (the density method holds n qubits as a state of 2n)", error.what()));
    }
}

/// The state that a run starts from. Its file is read again each time, since a copy may not fit.
class InitialState {
public:
    InitialState(const std::filesystem::path& path, int num_qubits) : path_(path), num_qubits_(num_qubits) { open(); }

    /// `machine` is in |0...0>.
    void load(const Machine& machine) {
        open();
        if (file_) {
            norm_ = file_->load_into(*machine.engine, machine.precision);
            file_.reset();
        }
    }

    void warn(std::vector<std::string>& warnings) const {
        if (std::abs(norm_ - 1) > 1e-5) {
            warnings.push_back(fmt::format("the norm of {} was {:.8g}, and has been made 1", path_.string(), norm_));
        }
    }

private:
    void open() {
        if (!path_.empty() && !file_) {
            file_.emplace(path_).require_qubits(num_qubits_);
        }
    }

    const std::filesystem::path& path_;
    int num_qubits_;
    std::optional<StateFile> file_;
    double norm_ = 1;
};

} // namespace

Demand demand_of(const Circuit& circuit, const circuits::Analysis& analysis, const RunOptions& options) {
    Demand demand{circuit.num_qubits(),
                  options.initial_state.empty() ? analysis.entangled_qubits : circuit.num_qubits()};
    for (const auto& [name, count] : analysis.gate_counts) {
        demand.gates += name == "measure" ? 0 : count;
    }
    if (options.method == Method::density) {
        return {2 * demand.num_qubits, 2 * demand.entangled_qubits, 2 * demand.gates};
    }
    if (options.gradient) {
        // The observable's qubits join the state too.
        for (const auto& observable : options.observables) {
            std::set<int> qubits;
            for (const auto& term : observable.terms()) {
                qubits.insert(term.qubits.begin(), term.qubits.end());
            }
            demand.entangled_qubits = std::max(demand.entangled_qubits, static_cast<int>(qubits.size()));
        }
        return {demand.num_qubits + 1, demand.entangled_qubits + 1, 2 * demand.gates};
    }
    return demand;
}

Result run(DevicePool& devices, const Circuit& circuit, const RunOptions& options) {
    const Stopwatch whole;
    Watch watch(options.cancellation, options.progress);
    const Precision precision = devices.options().precision;
    Result result{.num_qubits = circuit.num_qubits(),
                  .precision = precision,
                  .seed = choose_seed(options.seed),
                  .shots = options.shots,
                  .warnings = circuit.warnings()};

    NoisePlan noise(options.noise, circuit.num_qubits());
    check(options, noise);
    const Path start(circuit, options.parameters, precision, &noise);
    const auto analysis = circuits::analyze(circuit, options.parameters);
    InitialState initial(options.initial_state, circuit.num_qubits());
    Collector collector(circuit, analysis.measures, options, noise, precision);
    const auto tape = options.gradient ? std::make_unique<GradientTape>(circuit, options.parameters) : nullptr;

    const Stopwatch setup;
    const Machine machine = start_machine(devices, demand_of(circuit, analysis, options), options.method);
    result.device = machine.device;
    Engine& engine = *machine.engine;
    watch.follow(engine);
    initial.load(machine);
    result.seconds.setup = setup.seconds();

    const auto restart = [&] {
        engine.restart();
        initial.load(machine);
    };
    const auto visit = [&](const Path& path, const Share& share, RandomStream& random) {
        engine.finish();
        const Stopwatch reading;
        collector.visit(engine, path, share, random);
        result.seconds.sample += reading.seconds();
        watch.add_finished(options.shots > 0 ? static_cast<double>(share.shots) / static_cast<double>(options.shots)
                                             : share.probability);
    };
    walk(engine, start, {result.seed, collector.share(), options.max_branches, devices.tuning().max_copies, restart},
         visit);

    for (std::size_t i = 0; tape && i < options.observables.size(); ++i) {
        if (i > 0) {
            restart();
            tape->play(engine);
        }
        result.gradients.push_back(tape->differentiate(engine, options.observables[i]));
    }

    initial.warn(result.warnings);
    std::ranges::move(noise.warnings(), std::back_inserter(result.warnings));
    const Stopwatch finishing;
    collector.finish(result);
    result.seconds.sample += finishing.seconds();

    auto& seconds = result.seconds;
    result.passes = engine.statistics().passes;
    seconds.plan = engine.statistics().plan_seconds;
    seconds.simulate = std::max(0.0, whole.seconds() - seconds.setup - seconds.plan - seconds.sample);
    watch.finish();
    return result;
}

} // namespace kronket::sim
