// Simulator, whose option structs become keyword arguments.
#include "python/bindings/fields.hpp"
#include "python/bindings/interruption.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

namespace kronket::python {
namespace {

/// The one of `choices` that the command line calls `name`.
template <typename Choice>
Choice choose(std::string_view argument, std::string_view name, std::initializer_list<Choice> choices) {
    std::vector<std::string_view> names;
    for (const Choice choice : choices) {
        if (names.emplace_back(to_string(choice)) == name) {
            return choice;
        }
    }
    throw InputError(fmt::format("{} must be one of {}, not '{}'", argument, fmt::join(names, ", "), name));
}

Method to_method(std::string_view name) {
    using enum Method;
    return choose("method", name, {automatic, statevector, density, stabilizer, sparse, mps});
}

using Indices = std::variant<std::vector<Integer>, std::string>;

std::vector<BasisIndex> to_indices(const Indices& given, const Circuit& circuit) {
    if (const auto* word = std::get_if<std::string>(&given)) {
        if (*word != "all") {
            throw InputError(fmt::format("amplitudes must be a list of indices or 'all', not '{}'", *word));
        }
        return BasisIndex::all(circuit.num_qubits());
    }
    std::vector<BasisIndex> indices;
    std::ranges::transform(std::get<0>(given), std::back_inserter(indices), to_index);
    return indices;
}

using Start = std::optional<std::variant<std::filesystem::path, const State*, ArrayLike>>;

StartingState to_starting_state(const Start& given) {
    if (!given) {
        return {};
    }
    if (const auto* path = std::get_if<std::filesystem::path>(&*given)) {
        return *path;
    }
    if (const auto* state = std::get_if<const State*>(&*given)) {
        const nb::gil_scoped_release released;
        return **state;
    }
    const auto array =
        nb::borrow<ArrayLike>(nb::module_::import_("numpy").attr("squeeze")(std::get<ArrayLike>(*given)));
    return nb::cast<int>(array.attr("ndim")) == 2 ? StartingState(to_matrix(array)) : StartingState(to_vector(array));
}

/// A row is a number if the circuit has one parameter.
using Rows = std::vector<std::variant<Values, double>>;

std::vector<Bindings> to_rows(const Rows& rows, const Circuit& circuit) {
    const auto names = circuit.parameters();
    std::vector<Bindings> bindings;
    for (const auto& row : rows) {
        const auto* number = std::get_if<double>(&row);
        bindings.push_back(to_bindings(number != nullptr ? Values(std::vector{*number}) : std::get<Values>(row), names,
                                       fmt::format("rows[{}]", bindings.size())));
    }
    return bindings;
}

/// The keyword arguments of a run, some of which mean nothing without a circuit.
struct Request {
    RunOptions options;
    Indices amplitudes;
    Values parameters;
    PythonProgress progress;

    /// Calls `work(circuit, options)` without the interpreter's lock.
    template <typename Work>
    [[nodiscard]] auto on(const Circuit& circuit, const Work& work) const {
        RunOptions complete = options;
        complete.amplitudes = to_indices(amplitudes, circuit);
        complete.parameters = to_bindings(parameters, circuit);
        return interruptibly(std::move(complete), progress,
                             [&, circuit](const RunOptions& given) { return work(circuit, given); });
    }
};

CachedResult run_one(const Simulator& simulator, const Request& request, const Circuit& circuit) {
    Result result = request.on(circuit, std::bind_front(&Simulator::run, simulator));
    warn({&result, 1}, circuit);
    return {std::move(result)};
}

std::vector<CachedResult> run_each(const Simulator& simulator, Request request, const std::vector<Circuit>& circuits) {
    if (!request.options.save_state.empty() && circuits.size() > 1) {
        throw InputError("save_state names one file, so it cannot be used with several circuits");
    }
    std::vector<CachedResult> results;
    for (const Circuit& circuit : circuits) {
        results.push_back(run_one(simulator, request, circuit));
        request.options.seed = results.back().result.seed + 1;
    }
    return results;
}

std::vector<CachedResult> run_rows(const Simulator& simulator, const Request& request, const Circuit& circuit,
                                   const Rows& rows) {
    std::vector<Result> results =
        request.on(circuit, [&, bindings = to_rows(rows, circuit)](const Circuit& copy, const RunOptions& options) {
            return simulator.sweep(copy, bindings, options);
        });
    warn(results, circuit);
    std::vector<CachedResult> converted;
    converted.reserve(results.size());
    for (Result& result : results) {
        converted.push_back({std::move(result)});
    }
    return converted;
}

using Visitor = nb::typed<nb::callable, nb::object(Checkpoint)>;

CachedResult run_traced(const Simulator& simulator, const Request& request, const Circuit& circuit,
                        const Visitor& visitor, bool exact) {
    const auto visit = [&](const Checkpoint& point) {
        const nb::gil_scoped_acquire interpreter;
        visitor(nb::cast(point, nb::rv_policy::copy));
    };
    Result result = request.on(circuit, [&](const Circuit& copy, const RunOptions& options) {
        return simulator.trace(copy, {visit, exact}, options);
    });
    warn({&result, 1}, circuit);
    return {std::move(result)};
}

/// Binds `work(simulator, request, subjects...)`, with the fields of RunOptions as keyword arguments.
template <typename... Subjects, typename Work, typename... Names>
void add_run(nb::class_<Simulator>& type, const char* name, const char* documentation, Work work,
             const Names&... names) {
    using Path = std::optional<std::filesystem::path>;
    const RunOptions usual;
    type.def(
        name,
        [work](const Simulator& self, const Subjects&... subjects, const Count& shots,
               std::optional<std::uint64_t> seed, bool memory, const Indices& amplitudes, bool probabilities,
               const Observables& observables, const Values& parameters, bool gradient,
               const std::optional<NoiseModel>& noise, std::string_view method, const Start& initial_state,
               const Path& save_state, std::int64_t max_branches, const PythonProgress& progress,
               std::optional<std::int64_t> max_bond, const std::optional<MethodLimits>& limits, bool density_matrix) {
            RunOptions options{.shots = to_count(shots, "shots"),
                               .seed = seed,
                               .memory = memory,
                               .probabilities = probabilities,
                               .observables = to_pauli_sums(observables),
                               .gradient = gradient,
                               .noise = noise.value_or(NoiseModel()),
                               .method = to_method(method),
                               .initial_state = to_starting_state(initial_state),
                               .save_state = save_state.value_or(""),
                               .max_branches = max_branches,
                               .max_bond = max_bond,
                               .limits = limits.value_or(MethodLimits()),
                               .density_matrix = density_matrix};
            return work(self, Request{std::move(options), amplitudes, parameters, progress}, subjects...);
        },
        names..., nb::kw_only(), "shots"_a = usual.shots, "seed"_a = nb::none(), "memory"_a = false,
        "amplitudes"_a = nb::tuple(), "probabilities"_a = false, "observables"_a = nb::tuple(),
        "parameters"_a = nb::dict(), "gradient"_a = false, "noise"_a = nb::none(), "method"_a = to_string(usual.method),
        "initial_state"_a = nb::none(), "save_state"_a = nb::none(), "max_branches"_a = usual.max_branches,
        "progress"_a = nb::none(), "max_bond"_a = nb::none(), "limits"_a = nb::none(), "density_matrix"_a = false,
        documentation);
}

/// An argument in a form that needs no interpreter.
template <typename Argument>
auto without_python(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Observables>) {
        return to_pauli_sums(argument);
    } else {
        return argument;
    }
}

/// Binds `work(simulator, circuit, options, more...)`, with all the fields of SimulateOptions as keyword arguments.
template <typename... More, typename Work, typename... Names>
void add_simulation_by_method(nb::class_<Simulator>& type, const char* name, const char* documentation, Work work,
                              const Names&... more_names) {
    type.def(
        name,
        [work](const Simulator& self, const Circuit& circuit, std::optional<std::uint64_t> seed,
               const Values& parameters, const PythonProgress& progress, std::string_view method,
               std::optional<std::int64_t> max_bond, const std::optional<MethodLimits>& limits, const More&... more) {
            SimulateOptions options{.seed = seed,
                                    .parameters = to_bindings(parameters, circuit),
                                    .method = to_method(method),
                                    .max_bond = max_bond,
                                    .limits = limits.value_or(MethodLimits())};
            auto outcome =
                interruptibly(std::move(options), progress,
                              [&, circuit, ... extras = without_python(more)](const SimulateOptions& complete) {
                                  return std::invoke(work, self, circuit, complete, extras...);
                              });
            if constexpr (std::is_same_v<decltype(outcome), Validation>) {
                warn(std::array{Result{.warnings = outcome.warnings}}, circuit);
            }
            return outcome;
        },
        "circuit"_a, nb::kw_only(), "seed"_a = nb::none(), "parameters"_a = nb::dict(), "progress"_a = nb::none(),
        "method"_a = "auto", "max_bond"_a = nb::none(), "limits"_a = nb::none(), more_names..., documentation);
}

void add_validate(nb::class_<Simulator>& type) {
    using Noise = std::optional<NoiseModel>;
    add_simulation_by_method<Noise, Observables, bool, std::optional<std::int64_t>, std::optional<double>,
                             std::int64_t>(
        type, "validate", "Compares the state here, and whatever else is asked for, with the Eigen reference's.",
        [](const Simulator& self, const Circuit& circuit, const SimulateOptions& options, const Noise& noise,
           const std::vector<PauliSum>& observables, bool gradient, std::optional<std::int64_t> shots,
           std::optional<double> tolerance, std::int64_t max_branches) {
            return self.validate(circuit, options,
                                 {noise.value_or(NoiseModel()), observables, gradient, shots, tolerance, max_branches});
        },
        "noise"_a = nb::none(), "observables"_a = nb::tuple(), "gradient"_a = false, "shots"_a = nb::none(),
        "tolerance"_a = nb::none(), "max_branches"_a = ValidateOptions().max_branches);
}

void bind_method_limits(nb::module_& module) {
    const MethodLimits usual;
    nb::class_<MethodLimits> type(module, "MethodLimits", "How large the states of `sparse` and `mps` may grow.");
    type.def(nb::init<std::int64_t, std::int64_t>(), nb::kw_only(), "entries"_a = usual.entries, "bond"_a = usual.bond)
        .def_ro("entries", &MethodLimits::entries)
        .def_ro("bond", &MethodLimits::bond)
        .def("__repr__", [](const MethodLimits& self) {
            return fmt::format("MethodLimits(entries={}, bond={})", self.entries, self.bond);
        });
    pickle_fields<&MethodLimits::entries, &MethodLimits::bond>(type);
}

/// A simulator is shown, copied and pickled as its options.
void add_settings(nb::class_<Simulator>& type) {
    using Options = SimulatorOptions;
    using Pickled = Fields<Options, &Options::backend, &Options::precision, &Options::device, &Options::threads>;
    type.def("__getstate__", [](const Simulator& self) { return Pickled::to_tuple(self.options()); })
        .def("__setstate__",
             [](Simulator* self, const nb::tuple& state) { new (self) Simulator(Pickled::from_tuple(state)); })
        .def("__repr__", [](const Simulator& self) {
            const Options& options = self.options();
            return fmt::format("Simulator('{}', precision='{}', device={}, threads={})", to_string(options.backend),
                               to_string(options.precision), options.device, options.threads);
        });
}

} // namespace

void bind_simulator(nb::module_& module) {
    bind_method_limits(module);
    nb::class_<Simulator> simulator(module, "Simulator", "Starts its device at the first use. Threads may share it.");
    simulator.def(
        "__init__",
        [](Simulator* self, std::string_view backend, std::string_view precision, int device, int threads) {
            using enum Backend;
            new (self) Simulator({.backend = choose("backend", backend, {automatic, cpu, cuda, opencl, eigen}),
                                  .precision = choose("precision", precision, {Precision::single, Precision::double_}),
                                  .device = device,
                                  .threads = threads});
        },
        "backend"_a = "auto", nb::kw_only(), "precision"_a = "double", "device"_a = 0, "threads"_a = 0,
        "`backend` is auto, cpu, cuda, opencl or eigen. One that is missing is an error, never a fallback.");

    add_settings(simulator);

    add_run<Circuit>(simulator, "run",
                     "Simulates each branch of the circuit once, and reads from it all that is asked for.", &run_one,
                     "circuit"_a);
    add_run<std::vector<Circuit>>(simulator, "run", "One run for each circuit. The i-th has the seed plus i.",
                                  &run_each, "circuit"_a);
    add_run<Circuit, Rows>(simulator, "sweep", "One run for each row of values. Row i has the seed plus i.", &run_rows,
                           "circuit"_a, "rows"_a);
    add_run<Circuit, Visitor, bool>(simulator, "trace",
                                    "A run that shows `visit` each branch at every barrier, and at its end.",
                                    &run_traced, "circuit"_a, "visit"_a, "exact"_a = false);
    add_simulation_by_method(simulator, "simulate", "The state just before the final measurements.",
                             &Simulator::simulate);
    add_simulation(simulator, "unitary_of", "The circuit's matrix, without its final measurements.",
                   &Simulator::unitary_of, [](Operator matrix) { return to_numpy(std::move(matrix)); });
    add_validate(simulator);
    bind_evaluation(simulator);
    simulator
        .def(
            "prepare",
            [](const Simulator& self, const ArrayLike& amplitudes) {
                const std::vector<Complex> copy = to_vector(amplitudes);
                const nb::gil_scoped_release released;
                return self.prepare(copy);
            },
            "amplitudes"_a, "A state with these 2^n amplitudes, whose norm must be within 0.001 of 1.")
        .def("load_state", &Simulator::load_state, "path"_a, nb::call_guard<nb::gil_scoped_release>(),
             "As `prepare`, streamed from a .npy file.")
        .def(
            "inspect",
            [](const Simulator& self, const Circuit& circuit, const Values& given) {
                const Bindings parameters = to_bindings(given, circuit);
                const Circuit copy = circuit; // NOLINT(performance-*): another thread may change the original.
                const nb::gil_scoped_release released;
                return self.inspect(copy, parameters);
            },
            "circuit"_a, nb::kw_only(), "parameters"_a = nb::dict(), "Counts and plans, but simulates nothing.");
}

} // namespace kronket::python
