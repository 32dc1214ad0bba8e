// What a Simulator reports, and the devices that it can use.
#include "python/bindings/attributes.hpp"
#include "python/bindings/fields.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <ranges>

namespace kronket::python {
namespace {

void bind_devices(nb::module_& module) {
    nb::class_<DeviceInfo> one(module, "DeviceInfo");
    pickle_fields<&DeviceInfo::backend, &DeviceInfo::index, &DeviceInfo::name, &DeviceInfo::memory_bytes,
                  &DeviceInfo::has_double, &DeviceInfo::is_gpu>(one);
    one.def_prop_ro("backend", [](const DeviceInfo& device) { return to_string(device.backend); })
        .def_ro("index", &DeviceInfo::index, "Picks this device within its back end.")
        .def_ro("name", &DeviceInfo::name)
        .def_ro("memory_bytes", &DeviceInfo::memory_bytes)
        .def_ro("has_double", &DeviceInfo::has_double)
        .def_ro("is_gpu", &DeviceInfo::is_gpu)
        .def("__repr__", [](const DeviceInfo& device) {
            return fmt::format("<{} device {}: {}>", to_string(device.backend), device.index, device.name);
        });

    nb::class_<BackendInfo> all(module, "BackendInfo");
    pickle_fields<&BackendInfo::backend, &BackendInfo::devices, &BackendInfo::problem>(all);
    all.def_prop_ro("backend", [](const BackendInfo& info) { return to_string(info.backend); })
        .def_ro("devices", &BackendInfo::devices)
        .def_ro("problem", &BackendInfo::problem, "Why there are no devices, or why one is left out.")
        .def("__repr__", [](const BackendInfo& info) {
            return fmt::format("<{}: {}>", to_string(info.backend),
                               info.devices.empty() ? info.problem : info.devices.front().name);
        });

    module.def("list_backends", &list_backends, nb::call_guard<nb::gil_scoped_release>(),
               "Every back end, with its devices or the reason it has none.");
    module.def("try_backends", &try_backends, nb::call_guard<nb::gil_scoped_release>(),
               "The same after a small circuit on each GPU. One that fails is left out, with its reason in `problem`.");
}

template <typename Field>
auto field_of(Field Result::* field) {
    return [field](const CachedResult& self) { return self.result.*field; };
}

/// Binds a field that holds many values, which `convert` makes a `Type` of.
template <typename Type, typename Field, typename Convert = std::identity>
void add_field(nb::class_<CachedResult>& type, const char* name, Field Result::* field, const char* documentation = "",
               Convert convert = {}) {
    type.def_prop_ro(
        name,
        [name, field, convert](const CachedResult& self) {
            return cached<Type>(self.cache, name, [&] { return nb::cast(convert(self.result.*field)); });
        },
        documentation);
}

class AmplitudeArray : public nb::object {
    NB_OBJECT_DEFAULT(AmplitudeArray, object, "numpy.typing.NDArray[numpy.complex128]", is_anything)
};

class SampleArray : public nb::object {
    NB_OBJECT_DEFAULT(SampleArray, object, "numpy.typing.NDArray[numpy.uint8]", is_anything)
};

class MatrixOrNone : public nb::object {
    NB_OBJECT_DEFAULT(MatrixOrNone, object, "numpy.typing.NDArray[numpy.complex128] | None", is_anything)
};

nb::object to_python(const OutputValue& output) {
    return std::visit(
        []<typename Value>(const Value& value) -> nb::object {
            if constexpr (std::is_same_v<Value, std::vector<OutputValue>>) {
                nb::list items;
                for (const OutputValue& item : value) {
                    items.append(to_python(item));
                }
                return items;
            } else {
                return nb::cast(value);
            }
        },
        output.value);
}

nb::list list_outputs(const std::vector<OutputCount>& outputs) {
    nb::list entries;
    for (const auto& [values, count] : outputs) {
        nb::dict named;
        for (const auto& [name, output] : values) {
            named[name.c_str()] = to_python(output);
        }
        nb::dict entry;
        entry["values"] = named;
        entry["count"] = count;
        entries.append(entry);
    }
    return entries;
}

std::string describe(const Result& result) {
    constexpr std::size_t shown = 4;
    std::string text = fmt::format("num_qubits={}, shots={}, seed={}, method='{}'", result.num_qubits, result.shots,
                                   result.seed, to_string(result.method));
    const auto add = [&](std::string_view opening, std::vector<std::string> items, std::size_t count, char closing) {
        if (count > items.size()) {
            items.emplace_back("...");
        }
        text += items.empty() ? "" : fmt::format(", {}{}{}", opening, fmt::join(items, ", "), closing);
    };
    std::vector<std::string> counts;
    for (const auto& [key, count] : result.counts.likeliest(shown)) {
        counts.push_back(fmt::format("'{:.64}{}': {}", key, key.size() > 64 ? "..." : "", count));
    }
    add("counts={", counts, result.counts.size(), '}');
    std::vector<std::string> expectations;
    for (const double value : result.expectations | std::views::take(shown)) {
        expectations.push_back(fmt::format("{:.6g}", value));
    }
    add("expectations=[", expectations, result.expectations.size(), ']');
    return fmt::format("<kronket.Result: {}>", text);
}

/// The fields that only Python reads are pickled in the form that it reads, and come back into the cache.
void add_pickling_of_results(nb::class_<CachedResult>& type) {
    using Pickled = Fields<Result, &Result::num_qubits, &Result::device, &Result::precision, &Result::seed,
                           &Result::shots, &Result::counts, &Result::memory, &Result::probabilities,
                           &Result::expectations, &Result::standard_errors, &Result::gradients, &Result::warnings,
                           &Result::passes, &Result::method, &Result::fidelity>;
    using Seconds = Fields<Timings, &Timings::setup, &Timings::plan, &Timings::simulate, &Timings::sample>;
    using PickledResult = std::tuple<nb::tuple, nb::tuple, Dict<nb::any>>;
    type.def("__getstate__",
             [](nb::pointer_and_handle<CachedResult> self) {
                 nb::dict values;
                 for (const char* name : {"outputs", "amplitudes", "density_matrix"}) {
                     values[name] = self.h.attr(name);
                 }
                 const Result& result = self.p->result;
                 return PickledResult(Pickled::to_tuple(result), Seconds::to_tuple(result.seconds), values);
             })
        .def("__setstate__", [](CachedResult* self, const PickledResult& state) {
            const auto& [fields, seconds, values] = state;
            Result result = Pickled::from_tuple(fields);
            result.seconds = Seconds::from_tuple(seconds);
            new (self) CachedResult{std::move(result), values};
        });
}

void bind_result(nb::module_& module) {
    nb::class_<CachedResult> type(module, "Result", "What was not asked for is empty.");
    add_field<Dict<std::int64_t>>(
        type, "counts", &Result::counts,
        "A key holds every bit register, the last declared leftmost, with bit 0 of each on its right.",
        &to_dict<std::int64_t>);
    add_field<List<Dict<nb::any>>>(type, "outputs", &Result::outputs,
                                   "Each set of `values` of the file's `output` variables, with its `count` of shots.",
                                   &list_outputs);
    add_field<List<std::string>>(type, "memory", &Result::memory, "Each shot's outcome, in order.");
    type.def_prop_ro(
        "samples",
        [](const CachedResult& self) {
            return cached<SampleArray>(self.cache, "samples", [&] {
                return nb::cast(to_numpy(to_samples(self.result.counts, self.result.seed)));
            });
        },
        "A row of 0s and 1s for each shot, in the order of `memory`, with bit j in column j.");
    add_field<AmplitudeArray>(type, "amplitudes", &Result::amplitudes, "",
                              [](const std::vector<Complex>& amplitudes) { return to_numpy(amplitudes); });
    add_field<MatrixOrNone>(
        type, "density_matrix", &Result::density_matrix, "The exact average over the branches, if it was asked for.",
        [](const std::optional<Operator>& matrix) { return matrix ? std::optional(to_numpy(*matrix)) : std::nullopt; });
    add_field<Dict<double>>(type, "probabilities", &Result::probabilities, "Exact, and keyed like `counts`.",
                            &to_dict<double>);
    add_field<List<double>>(type, "expectations", &Result::expectations);
    add_field<List<double>>(type, "standard_errors", &Result::standard_errors, "Under noisy trajectories.");
    add_field<List<Dict<double>>>(type, "gradients", &Result::gradients, "For each observable, by parameter.");
    add_field<List<std::string>>(type, "warnings", &Result::warnings, "Those of the circuit and of this run.");
    type.def_prop_ro("num_qubits", field_of(&Result::num_qubits))
        .def_prop_ro("device", field_of(&Result::device))
        .def_prop_ro("precision", [](const CachedResult& self) { return to_string(self.result.precision); })
        .def_prop_ro("method", [](const CachedResult& self) { return to_string(self.result.method); })
        .def_prop_ro("fidelity", field_of(&Result::fidelity), "With `max_bond`, an estimate from the weight dropped.")
        .def_prop_ro("seed", field_of(&Result::seed), "Repeats this result.")
        .def_prop_ro("shots", field_of(&Result::shots))
        .def_prop_ro("passes", field_of(&Result::passes), "A diagnostic, as is `seconds`.")
        .def_prop_ro("seconds",
                     [](const CachedResult& self) {
                         const Timings& seconds = self.result.seconds;
                         return std::map<std::string, double>{{"setup", seconds.setup},
                                                              {"plan", seconds.plan},
                                                              {"simulate", seconds.simulate},
                                                              {"sample", seconds.sample}};
                     })
        .def("__repr__", [](const CachedResult& self) { return describe(self.result); });
    add_pickling_of_results(type);
}

} // namespace

void bind_results(nb::module_& module) {
    bind_devices(module);
    bind_result(module);

    nb::class_<Comparison> comparison(module, "Comparison",
                                      "One thing that a method has computed, held against the reference.");
    pickle_fields<&Comparison::quantity, &Comparison::method, &Comparison::reference, &Comparison::distance,
                  &Comparison::tolerance, &Comparison::shots>(comparison);
    comparison.def_ro("quantity", &Comparison::quantity)
        .def_prop_ro("method", [](const Comparison& self) { return to_string(self.method); })
        .def_ro("reference", &Comparison::reference)
        .def_ro("distance", &Comparison::distance)
        .def_ro("tolerance", &Comparison::tolerance, "What rounding, or chance, may explain.")
        .def_ro("shots", &Comparison::shots, "If the quantity is sampled.")
        .def_prop_ro("passed", &Comparison::passed)
        .def("__repr__", [](const Comparison& self) {
            return fmt::format("<{} by {}: distance {:.3g}, tolerance {:.3g}>", self.quantity, to_string(self.method),
                               self.distance, self.tolerance);
        });

    nb::class_<Validation> validation(module, "Validation");
    pickle_fields<&Validation::distance, &Validation::tolerance, &Validation::device, &Validation::seed,
                  &Validation::method, &Validation::comparisons, &Validation::warnings>(validation);
    validation.def_ro("distance", &Validation::distance, "Of the first comparison that fails, or else of the first.")
        .def_ro("tolerance", &Validation::tolerance, "Of the same one.")
        .def_ro("comparisons", &Validation::comparisons, nb::rv_policy::copy)
        .def_ro("warnings", &Validation::warnings)
        .def_ro("device", &Validation::device)
        .def_ro("seed", &Validation::seed)
        .def_prop_ro("method", [](const Validation& self) { return to_string(self.method); })
        .def_prop_ro("passed", &Validation::passed)
        .def("__repr__", [](const Validation& self) {
            return fmt::format("<kronket.Validation: {}, distance {:.3g}, tolerance {:.3g}>",
                               self.passed() ? "passed" : "failed", self.distance, self.tolerance);
        });

    nb::class_<CircuitInfo> info(module, "CircuitInfo", nb::dynamic_attr());
    add_view<Dict<std::uint64_t>>(info, "gate_counts", &CircuitInfo::gate_counts);
    const auto names_of_methods = [](const CircuitInfo& self) {
        std::vector<std::string_view> names(self.methods.size());
        std::ranges::transform(self.methods, names.begin(), [](Method method) { return to_string(method); });
        return names;
    };
    add_view<List<std::string>>(info, "methods", names_of_methods, "What a run would try by default, in order.");
    info.def_ro("num_qubits", &CircuitInfo::num_qubits)
        .def_ro("num_bits", &CircuitInfo::num_bits)
        .def_ro("entangled_qubits", &CircuitInfo::entangled_qubits, "Only these take memory.")
        .def_ro("depth", &CircuitInfo::depth)
        .def_ro("measures_midway", &CircuitInfo::measures_midway)
        .def_ro("exact", &CircuitInfo::exact, "False if the path depends on a measurement or an unbound parameter.")
        .def_ro("memory_bytes", &CircuitInfo::memory_bytes)
        .def_ro("passes", &CircuitInfo::passes)
        .def_ro("device", &CircuitInfo::device)
        .def("__repr__", [](const CircuitInfo& self) {
            return fmt::format("<kronket.CircuitInfo: num_qubits={}, num_bits={}, depth={}, gate_counts={}>",
                               self.num_qubits, self.num_bits, self.depth,
                               nb::repr(nb::cast(self.gate_counts)).c_str());
        });
    pickle_fields<&CircuitInfo::num_qubits, &CircuitInfo::num_bits, &CircuitInfo::entangled_qubits, &CircuitInfo::depth,
                  &CircuitInfo::gate_counts, &CircuitInfo::measures_midway, &CircuitInfo::exact,
                  &CircuitInfo::memory_bytes, &CircuitInfo::passes, &CircuitInfo::device, &CircuitInfo::methods>(info);
}

} // namespace kronket::python
