// Decides what a validation compares, and gets each side's part of it.
#include "sim/validation/validation.hpp"

#include "backends/support/text.hpp"
#include "circuits/program/program.hpp"
#include "sim/run/readout.hpp"
#include "sim/run/run.hpp"
#include "sim/run/walk.hpp"
#include "sim/validation/distances.hpp"

#include <kronket/simulator.hpp>

#include <fmt/format.h>
#include <numbers>

namespace kronket {
namespace sim {
namespace {

constexpr std::int64_t shots_under_noise = 20'000;

/// The maker of one validation's comparisons.
class Validator {
public:
    Validator(DevicePool& pool, const Side& tested, const Side& reference, PublicCall& call,
              std::optional<double> tolerance)
        : pool_(pool), tested_(tested), reference_(reference), call_(call), given_tolerance_(tolerance),
          has_channels_(!gates::NoiseRules::of(tested.options.noise).channels.empty() ||
                        circuits::Program::of(tested.circuit)->has(circuits::Opcode::channel)) {
        validation_.seed = call.seed;
        validation_.warnings = tested.circuit.warnings();
    }

    Validation compare_all(std::optional<std::int64_t> shots) && {
        const RunOptions& options = tested_.options;
        const bool noisy = has_channels_ || !gates::NoiseRules::of(options.noise).readout.empty();
        // Unless a method is named, the back end is to be checked, and also whatever a run would take in its place.
        const bool is_open = options.method == Method::automatic;
        const bool on_density = options.method == Method::density || (is_open && noisy);
        const Method method = is_open ? Method::statevector : options.method;
        const bool has_values = !options.observables.empty();
        const bool samples = shots.value_or(noisy ? 1 : 0) > 0;
        const bool averages = has_values || samples || on_density;
        stages_left_ = (options.gradient ? 1 : 0) + (averages ? 2 : 1) + (on_density && is_open ? 1 : 0);

        // This comes first, since it also refuses the options that do not go with a gradient.
        const Result slopes = options.gradient ? run(method, 0, false, true) : Result();
        if (on_density) {
            compare_states(Method::density);
        }
        if (method != Method::density && compare_states(options.method) != method) {
            compare_states(method);
            // The back end's comparison is the one that the verdict quotes.
            std::iter_swap(validation_.comparisons.rbegin(), validation_.comparisons.rbegin() + 1);
        }
        const auto expected = averages ? average(samples || on_density, has_values || shots > 0) : std::nullopt;
        if (expected && on_density) {
            compare_runs(run(Method::density, is_open ? 0 : shots.value_or(0), true), *expected, true);
        }
        if (expected && method != Method::density && (samples || (has_values && !(on_density && has_channels_)))) {
            const std::int64_t taken = shots.value_or(noisy ? shots_under_noise : 0);
            const Result found = run(options.method, taken, false);
            if (found.method != method) {
                compare_runs(run(method, taken, false), *expected, false);
            }
            compare_runs(found, *expected, false);
        }
        if (options.gradient) {
            compare_gradients(slopes);
        }
        const auto& comparisons = validation_.comparisons;
        const auto failed = std::ranges::find_if_not(comparisons, &Comparison::passed);
        const Comparison& verdict = failed != comparisons.end() ? *failed : comparisons.front();
        validation_.distance = verdict.distance;
        validation_.tolerance = verdict.tolerance;
        validation_.method = verdict.method;
        return std::move(validation_);
    }

private:
    /// Along one branch, with the same outcomes on both sides. Returns the method that held the state.
    Method compare_states(Method method) {
        const double begun = finished_;
        const ProgressReporter stage = next_stage();
        const Circuit& circuit = tested_.circuit;
        const bool mixed = method == Method::density;
        // The reference fills its memory at once, so the device's check sees what is really left.
        Expected expected(reference_.circuit, reference_.options, mixed);
        RunOptions options = options_for(method, 1);
        options.observables.clear();
        NoisePlan noise(options.noise, circuit.num_qubits());
        PlacedEngine placed;
        std::vector<std::size_t> outcomes;
        Workload work = workload_of(pool_.options(), circuit, call_.analysis, options);
        work.shots = 0;
        MethodChooser(pool_, std::move(work)).run(placed, [&](PlacedEngine& started) {
            constexpr double share_of_the_device = 0.02; // The reference is that much slower.
            ProgressEstimator::current().begin_stage({call_.analysis.expanded_gates}, share_of_the_device);
            Path path(circuit, options.parameters, started.precision, expected.engine().num_qubits(), &noise);
            outcomes = follow(*started.engine, path, call_.seed);
        });
        if (method == Method::automatic && placed.method != Method::statevector) { // That will need a stage too.
            finished_ = begun;
            stages_left_ += 2;
            take_share();
        }
        ProgressEstimator::current().begin_stage({call_.analysis.expanded_gates});
        // After an outcome that the reference holds impossible, the two states are orthogonal.
        const double distance = expected.retrace(outcomes) ? distance_of_states(placed, expected) : std::numbers::sqrt2;
        add(mixed ? "density matrix" : "state", placed.method, mixed ? "density matrix" : "state vector", distance);
        if (validation_.comparisons.front().method != Method::density || mixed) { // The verdict quotes that one.
            validation_.device = placed.device;
        }
        return placed.method;
    }

    /// The reference's exact results. Unless they were `asked` for, they are given up where they would take very long.
    std::optional<Result> average(bool probabilities, bool asked) {
        constexpr int widest_unasked = 12;
        const ProgressReporter stage = next_stage();
        const auto width = static_cast<int>(call_.analysis.used_qubits.size());
        RunOptions options = reference_.options;
        if (asked) {
            return Expected(reference_.circuit, options, is_mixed()).average(probabilities);
        }
        std::string reason = fmt::format("the circuit uses more than {} qubits", widest_unasked);
        if (width <= widest_unasked || !is_mixed()) {
            constexpr std::int64_t all_entries = 1 << 24;
            const int entry_bits = std::clamp(is_mixed() ? 2 * width : width, 12, 21);
            options.max_branches = std::min(options.max_branches, all_entries >> entry_bits);
            try {
                return Expected(reference_.circuit, options, is_mixed()).average(probabilities);
            } catch (const ResourceError&) {
                reason = fmt::format("the circuit has more than {} branches", options.max_branches);
            }
        }
        validation_.warnings.push_back(fmt::format(
            "the outcomes were not compared, since {}; ask for shots to compare them all the same", reason));
        return std::nullopt;
    }

    void compare_runs(const Result& found, const Result& expected, bool probabilities) {
        const char* against = is_mixed() ? "density matrix" : "state vector";
        const auto& observables = tested_.options.observables;
        if (probabilities) {
            add("probabilities", found.method, against,
                distance_of_probabilities(found.probabilities, expected.probabilities));
        }
        const auto add_sampled = [&](const char* quantity, Deviation deviation) {
            validation_.comparisons.push_back(
                {quantity, found.method, against, deviation.distance, deviation.tolerance, found.shots});
        };
        if (found.shots > 0) {
            add_sampled("counts", deviation_of_counts(found, expected.probabilities));
        }
        if (!found.standard_errors.empty()) {
            add_sampled("expectations", deviation_of_means(found, expected.expectations, observables));
        } else if (!observables.empty()) {
            double largest = 0;
            for (std::size_t i = 0; i < observables.size(); ++i) {
                const double difference = std::abs(found.expectations[i] - expected.expectations[i]);
                largest = worse(largest, difference / size_of(observables[i]));
            }
            add("expectations", found.method, against, largest);
        }
    }

    void compare_gradients(const Result& found) {
        constexpr double error_of_differences = 1e-7;
        const ProgressReporter stage = next_stage();
        std::optional<double> largest;
        for (const std::string& name : tested_.circuit.parameters()) {
            const auto slopes = expected_slopes(reference_.circuit, reference_.options, name);
            if (!slopes) {
                validation_.warnings.push_back(fmt::format(
                    "the derivative by {} was not compared, since differences do not settle there", text::quote(name)));
                continue;
            }
            for (std::size_t i = 0; i < slopes->size(); ++i) {
                const double scale = std::max(size_of(tested_.options.observables[i]), std::abs((*slopes)[i]));
                largest = worse(largest.value_or(0), std::abs(found.gradients[i].at(name) - (*slopes)[i]) / scale);
            }
        }
        if (!largest) {
            throw InputError("there is no gradient to compare: the circuit has no parameter that can vary smoothly");
        }
        add("gradients", found.method, "differences", *largest, error_of_differences);
    }

    [[nodiscard]] bool is_mixed() const { return has_channels_ || tested_.options.method == Method::density; }

    [[nodiscard]] RunOptions options_for(Method method, std::int64_t shots) const {
        RunOptions options = tested_.options;
        options.shots = shots;
        options.seed = call_.seed;
        options.gradient = false;
        options.method = method;
        options.progress = {};
        if (tested_.options.method == Method::automatic) {
            options.max_bond.reset();
        }
        return options;
    }

    Result run(Method method, std::int64_t shots, bool probabilities, bool gradient = false) {
        RunOptions options = options_for(method, shots);
        options.probabilities = probabilities;
        options.gradient = gradient;
        call_.progress.set_finished(finished_);
        Result result = sim::run(pool_, tested_.circuit, options);
        for (const std::string& warning : result.warnings) {
            if (std::ranges::count(validation_.warnings, warning) == 0) {
                validation_.warnings.push_back(warning);
            }
        }
        return result;
    }

    /// Each stage is one piece of the reference's work, which takes nearly all the time.
    [[nodiscard]] ProgressReporter next_stage() {
        take_share();
        return {tested_.options.cancellation, {}};
    }

    void take_share() {
        const double share = (1 - finished_) / stages_left_--;
        call_.progress.set_finished(finished_, share);
        finished_ += share;
    }

    void add(const char* quantity, Method method, const char* against, double distance, double least_tolerance = 0) {
        const double rounding = pool_.options().precision == Precision::single ? 1e-4 : 1e-10;
        const double tolerance = given_tolerance_.value_or(std::max(rounding, least_tolerance));
        validation_.comparisons.push_back({quantity, method, against, distance, tolerance});
    }

    DevicePool& pool_;
    const Side& tested_;
    const Side& reference_;
    PublicCall& call_;
    std::optional<double> given_tolerance_;
    bool has_channels_;
    double finished_ = 0;
    int stages_left_ = 1;
    Validation validation_;
};

} // namespace

Validation validate(DevicePool& pool, const Side& tested, const Side& reference, std::optional<std::int64_t> shots,
                    std::optional<double> tolerance) {
    return make_call(pool.options().ranks, tested.circuit, tested.options, [&](PublicCall& call) {
        std::ignore = methods_for(pool.options(), tested.circuit, tested.options);
        require_shots(shots.value_or(0));
        if (shots == 1) {
            throw InputError("a single shot cannot be held against the reference; ask for many, or for 0");
        }
        if (tolerance && !(*tolerance >= 0)) {
            throw InputError(fmt::format("a tolerance is a distance, which cannot be {}", *tolerance));
        }
        for (const PauliSum& observable : tested.options.observables) {
            observable.require_width(tested.circuit.num_qubits());
        }
        return Validator(pool, tested, reference, call, tolerance).compare_all(shots);
    });
}

} // namespace sim

Validation Simulator::validate(const Circuit& circuit, const SimulateOptions& options,
                               const ValidateOptions& checks) const {
    const sim::Side side{circuit,
                         {.shots = checks.shots.value_or(0),
                          .seed = options.seed,
                          .observables = checks.observables,
                          .parameters = options.parameters,
                          .gradient = checks.gradient,
                          .noise = checks.noise,
                          .method = options.method,
                          .max_branches = checks.max_branches,
                          .cancellation = options.cancellation,
                          .progress = options.progress,
                          .max_bond = options.max_bond,
                          .limits = options.limits}};
    return sim::validate(*devices_, side, side, checks.shots, checks.tolerance);
}

} // namespace kronket
