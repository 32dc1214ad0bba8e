#include "sim/run/cone_run.hpp"

#include "backends/registry.hpp"
#include "sim/choice/light_cone.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/engine/subset_engine.hpp"
#include "sim/run/collector.hpp"

#include <set>

namespace kronket::sim {
namespace {

bool asks_for_outcomes(const RunOptions& options) {
    return options.shots > 0 || options.probabilities;
}

/// A run whose gates fall into cones. Those of the measured qubits are the cone of one more product: a Z on each.
class ConeRun {
public:
    ConeRun(DevicePool& pool, const Circuit& circuit, const Workload& work, const RunOptions& options, Result& result)
        : pool_(pool), circuit_(circuit), work_(work), options_(options), result_(result),
          execution_(circuit, {.bindings = options.parameters}) {}

    /// The work of the cones, if they are worth taking.
    std::optional<double> find_cones() {
        for (auto step = execution_.next(); step != circuits::Step::end; step = execution_.next()) {
            if (step != circuits::Step::gate) {
                return std::nullopt;
            }
            append_gate(gates_, execution_.action());
        }
        for (const PauliSum& observable : options_.observables) {
            observables_.add(observable.terms());
        }
        products_.assign(observables_.products().begin(), observables_.products().end());
        if (asks_for_outcomes(options_)) {
            std::set<int> measured;
            for (const auto& measurement : execution_.final_measurements()) {
                measured.insert(measurement.qubit);
            }
            products_.push_back({{measured.begin(), measured.end()}, std::string(measured.size(), 'Z')});
        }
        const double whole = work_of(work_.likely_width(), gates_.size());
        const auto cost = [&](const LightCone& cone) { return work_of(cone.qubits.size(), cone.gates.size()); };
        cones_ = light_cones(gates_, work_.num_qubits, products_, cost, whole / 2).value_or(std::vector<LightCone>());
        if (cones_.empty() && !products_.empty()) {
            return std::nullopt;
        }
        std::ranges::stable_sort(cones_, {}, [](const LightCone& cone) { return cone.qubits.size(); });
        // A cone that is nearly the whole circuit would only repeat the tries of the other methods.
        if (asks_for_outcomes(options_) && work_.likely_width() > widest_on_one_device &&
            4 * std::ssize(cones_.back().qubits) > 3 * work_.likely_width() &&
            2 * cones_.back().gates.size() > gates_.size()) {
            return std::nullopt;
        }
        return std::transform_reduce(cones_.begin(), cones_.end(), 0.0, std::plus(), cost);
    }

    [[nodiscard]] std::size_t cone_count() const { return cones_.size(); }

    void run() {
        result_.device = backends::describe_backend(Backend::cpu).devices.front(); // There may be no cone.
        values_.resize(products_.size());
        ProgressEstimator::current().begin_stage({});
        for (std::size_t done = 0; done < cones_.size(); ++done) {
            ProgressEstimator::current().reach(static_cast<double>(done) / static_cast<double>(cones_.size()));
            const ProgressReporter own_progress(options_.cancellation, {});
            simulate(cones_[done]);
        }
        result_.expectations = observables_.combine(values_);
    }

private:
    [[nodiscard]] double work_of(std::size_t qubits, std::size_t gates) const {
        constexpr double work_to_start = 2e5;
        return work_to_start +
               vector_work(static_cast<int>(qubits), static_cast<double>(gates), pool_.options().precision);
    }

    void simulate(const LightCone& cone) {
        std::map<int, int> places;
        for (const int qubit : cone.qubits) {
            places.emplace(qubit, places.size());
        }
        Workload work = full_workload(static_cast<int>(places.size()), static_cast<double>(cone.gates.size()));
        work.methods = work_.methods;
        work.expanded_gates = work.gates;
        work.max_bond = work_.max_bond;
        work.limits = work_.limits;
        work.for_each_gate = [&](const std::function<void(const Action&)>& visit) {
            for (const int number : cone.gates) {
                Action gate = gates_[number];
                renumber(gate, places);
                visit(gate);
            }
        };
        PlacedEngine placed;
        MethodChooser(pool_, work).run(placed, [&](PlacedEngine& tried) {
            Engine& engine = *tried.engine;
            work.for_each_gate([&](const Action& gate) { engine.apply(gate); });
            engine.finish();
            WorkMeter::current().reach_an_end();
            SubsetEngine whole(engine, cone.qubits, work_.num_qubits);
            read(whole, cone);
        });
        result_.method = placed.method;
        result_.device = placed.device;
        result_.passes += placed.engine->statistics().passes;
        if (result_.fidelity) {
            result_.fidelity = std::min(*result_.fidelity, placed.engine->fidelity());
        }
    }

    void read(Engine& engine, const LightCone& cone) {
        std::vector<std::size_t> numbers = cone.products;
        const bool has_outcomes = std::erase(numbers, observables_.products().size()) > 0;
        std::vector<PauliProduct> products(numbers.size());
        std::ranges::transform(numbers, products.begin(), [&](std::size_t number) { return products_[number]; });
        for (std::size_t j = 0; const double value : engine.expectations(products)) {
            values_[numbers[j++]] = value;
        }
        if (has_outcomes) {
            const RunOptions asked{
                .shots = options_.shots, .memory = options_.memory, .probabilities = options_.probabilities};
            const NoisePlan misreadings(options_.noise, work_.num_qubits);
            Collector collector(circuit_, true, false, asked, misreadings, result_.precision);
            RandomStream random(result_.seed, 0);
            collector.read_outcomes(engine, execution_, collector.share(), random);
            collector.finish(result_);
        }
    }

    DevicePool& pool_;
    const Circuit& circuit_;
    const Workload& work_;
    const RunOptions& options_;
    Result& result_;
    circuits::Execution execution_;
    std::vector<Action> gates_;
    ObservableSet observables_;
    std::vector<PauliProduct> products_;
    std::vector<double> values_; ///< Of the products.
    std::vector<LightCone> cones_;
};

} // namespace

bool may_use_light_cones(const Workload& work, const RunOptions& options) {
    constexpr double most_gates = 1e6; // They are all held in memory.
    return work.methods.size() > 1 && !work.branches && work.expanded_gates <= most_gates &&
           options.amplitudes.empty() && (asks_for_outcomes(options) ? work.measures_few : work.has_observables);
}

std::optional<Shortcut> through_light_cones(DevicePool& pool, const Circuit& circuit, const Workload& work,
                                            const RunOptions& options, Result& result) {
    constexpr double worth_trying_for_each = 2e7;
    const auto run = std::make_shared<ConeRun>(pool, circuit, work, options, result);
    const auto cost = run->find_cones();
    if (!cost) {
        return std::nullopt;
    }
    // A cone may lack the gates that undo its entanglement, and so be harder than the whole circuit.
    const auto take = [run, &result] {
        const Result before = result;
        try {
            run->run();
            return true;
        } catch (const ResourceError&) {
            result = before;
            ProgressEstimator::current().abandon_stage();
            return false;
        }
    };
    return Shortcut{*cost, worth_trying_for_each * static_cast<double>(run->cone_count()), take};
}

} // namespace kronket::sim
