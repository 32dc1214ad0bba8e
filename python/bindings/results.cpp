// What a Simulator reports, and the devices that it can use.
#include "python/bindings/bindings.hpp"

#include <fmt/format.h>

namespace kronket::python {
namespace {

void bind_devices(nb::module_& module) {
    nb::class_<DeviceInfo>(module, "DeviceInfo")
        .def_prop_ro("backend", [](const DeviceInfo& device) { return to_string(device.backend); })
        .def_ro("index", &DeviceInfo::index, "Picks this device within its back end.")
        .def_ro("name", &DeviceInfo::name)
        .def_ro("memory_bytes", &DeviceInfo::memory_bytes)
        .def_ro("has_double", &DeviceInfo::has_double)
        .def_ro("is_gpu", &DeviceInfo::is_gpu)
        .def("__repr__", [](const DeviceInfo& device) {
            return fmt::format("<{} device {}: {}>", to_string(device.backend), device.index, device.name);
        });

    nb::class_<BackendInfo>(module, "BackendInfo")
        .def_prop_ro("backend", [](const BackendInfo& info) { return to_string(info.backend); })
        .def_ro("devices", &BackendInfo::devices)
        .def_ro("problem", &BackendInfo::problem, "Why there are no devices; empty if there are some.")
        .def("__repr__", [](const BackendInfo& info) {
            return fmt::format("<{}: {}>", to_string(info.backend),
                               info.devices.empty() ? info.problem : info.devices.front().name);
        });

    module.def("list_backends", &list_backends, nb::call_guard<nb::gil_scoped_release>(),
               "Every back end, with its devices or the reason it has none.");
}

template <typename Field>
auto field_of(Field Result::* field) {
    return [field](const CachedResult& self) { return self.result.*field; };
}

template <typename Value>
Dict<Value> cached(std::optional<Dict<Value>>& cache, const OutcomeMap<Value>& outcomes) {
    return cache ? *cache : cache.emplace(to_dict(outcomes));
}

void bind_result(nb::module_& module) {
    nb::class_<CachedResult>(module, "Result", "What was not asked for is empty.")
        .def_prop_ro("num_qubits", field_of(&Result::num_qubits))
        .def_prop_ro("device", field_of(&Result::device))
        .def_prop_ro("precision", [](const CachedResult& self) { return to_string(self.result.precision); })
        .def_prop_ro("seed", field_of(&Result::seed), "Repeats this result.")
        .def_prop_ro("shots", field_of(&Result::shots))
        .def_prop_ro(
            "counts", [](CachedResult& self) { return cached(self.counts, self.result.counts); },
            "A key holds every bit register, the last declared leftmost, with bit 0 of each on its right.")
        .def_prop_ro(
            "memory",
            [](CachedResult& self) {
                return self.memory ? *self.memory : self.memory.emplace(nb::list(nb::cast(self.result.memory)));
            },
            "Each shot's outcome, in order.")
        .def_prop_ro(
            "amplitudes", [](const CachedResult& self) { return to_numpy(self.result.amplitudes); },
            nb::rv_policy::automatic)
        .def_prop_ro(
            "probabilities", [](CachedResult& self) { return cached(self.probabilities, self.result.probabilities); },
            "Exact, and keyed like `counts`.")
        .def_prop_ro("expectations", field_of(&Result::expectations))
        .def_prop_ro("standard_errors", field_of(&Result::standard_errors), "Under noisy trajectories.")
        .def_prop_ro("gradients", field_of(&Result::gradients), "For each observable, by parameter.")
        .def_prop_ro("warnings", field_of(&Result::warnings))
        .def_prop_ro("passes", field_of(&Result::passes), "A diagnostic, as is `seconds`.")
        .def_prop_ro("seconds",
                     [](const CachedResult& self) {
                         const Timings& seconds = self.result.seconds;
                         return std::map<std::string, double>{{"setup", seconds.setup},
                                                              {"plan", seconds.plan},
                                                              {"simulate", seconds.simulate},
                                                              {"sample", seconds.sample}};
                     })
        .def("__repr__", [](const CachedResult& self) {
            const Result& result = self.result;
            return fmt::format("<kronket.Result: num_qubits={}, shots={}, seed={}>", result.num_qubits, result.shots,
                               result.seed);
        });
}

} // namespace

void bind_results(nb::module_& module) {
    bind_devices(module);
    bind_result(module);

    nb::class_<Validation>(module, "Validation")
        .def_ro("distance", &Validation::distance, "The 2-norm of the two states' difference, global phase included.")
        .def_ro("tolerance", &Validation::tolerance, "What rounding may explain.")
        .def_ro("device", &Validation::device)
        .def_ro("seed", &Validation::seed)
        .def_prop_ro("passed", &Validation::passed);

    nb::class_<CircuitInfo>(module, "CircuitInfo")
        .def_ro("num_qubits", &CircuitInfo::num_qubits)
        .def_ro("num_bits", &CircuitInfo::num_bits)
        .def_ro("entangled_qubits", &CircuitInfo::entangled_qubits, "Only these take memory.")
        .def_ro("depth", &CircuitInfo::depth)
        .def_ro("gate_counts", &CircuitInfo::gate_counts)
        .def_ro("measures_midway", &CircuitInfo::measures_midway)
        .def_ro("exact", &CircuitInfo::exact, "False if the path depends on a measurement or an unbound parameter.")
        .def_ro("memory_bytes", &CircuitInfo::memory_bytes)
        .def_ro("passes", &CircuitInfo::passes)
        .def_ro("device", &CircuitInfo::device);
}

} // namespace kronket::python
