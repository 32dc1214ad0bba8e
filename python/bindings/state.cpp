// State. Its members wait for the device, or for another thread's use of it, so all release the interpreter's lock.
#include "python/bindings/fields.hpp"
#include "python/bindings/interruption.hpp"

#include <fmt/format.h>

#include <random>

namespace kronket::python {
namespace {

template <typename Member, typename... Arguments>
auto unlocked(const State& state, Member member, const Arguments&... arguments) {
    const nb::gil_scoped_release released;
    return (state.*member)(arguments...);
}

using PickledState = std::tuple<DeviceInfo, bool, ArrayLike>; // The second is whether it is in single precision.

void add_copying_of_states(nb::class_<State>& type) {
    type.def("__copy__", &State::clone, nb::call_guard<nb::gil_scoped_release>())
        .def(
            "__deepcopy__", [](const State& self, const nb::object&) { return unlocked(self, &State::clone); },
            "memo"_a)
        .def("__getstate__",
             [](const State& self) {
                 if (self.method() != Method::statevector) {
                     throw nb::type_error(
                         "only a state vector can be pickled; pickle the circuit that made this state");
                 }
                 return PickledState(self.device(), self.precision() == Precision::single,
                                     nb::borrow<ArrayLike>(nb::cast(to_numpy(unlocked(self, &State::to_vector)))));
             })
        .def("__setstate__", [](State* self, const PickledState& state) {
            const auto& [device, is_single, amplitudes] = state;
            const Simulator simulator({.backend = device.backend,
                                       .precision = is_single ? Precision::single : Precision::double_,
                                       .device = device.index});
            new (self) State(simulator.prepare(to_vector(amplitudes)));
        });
}

} // namespace

void bind_state(nb::module_& module) {
    nb::class_<Progress> progress(module, "Progress");
    progress.def_ro("seconds", &Progress::seconds, "Since the call began.")
        .def_ro("passes", &Progress::passes, "Over the state, so far.")
        .def_ro("finished", &Progress::finished, "An estimate of the share that is done.")
        .def("__repr__", [](const Progress& self) {
            return fmt::format("<kronket.Progress: {:.0f}% after {:.3g} s>", 100 * self.finished, self.seconds);
        });
    pickle_fields<&Progress::seconds, &Progress::passes, &Progress::finished>(progress);

    using Qubits = const std::vector<int>&;
    const nb::call_guard<nb::gil_scoped_release> releases;
    nb::class_<State> state(module, "State", "The state of a register, kept by the method that computed it.");
    state.def_prop_ro("num_qubits", &State::num_qubits)
        .def_prop_ro("device", &State::device)
        .def_prop_ro("precision", [](const State& self) { return to_string(self.precision()); })
        .def_prop_ro("method", [](const State& self) { return to_string(self.method()); })
        .def("estimated_fidelity", &State::estimated_fidelity, releases, "1, unless it was made with `max_bond`.")
        .def("clone", &State::clone, releases);
    add_simulation(state, "apply",
                   "Runs more gates, and returns the bits measured midway. If it is interrupted, the state is lost.",
                   &State::apply);
    state
        .def("postselect", &State::postselect, "qubit"_a, "value"_a, releases,
             "Keeps the part in which `qubit` is `value`, and returns the probability that it had.")
        .def(
            "amplitude",
            [](const State& self, const Integer& index) { return unlocked(self, &State::amplitude, to_index(index)); },
            "index"_a, "Qubit 0 is the lowest bit of `index`.")
        .def("save", &State::save, "path"_a, releases, "Writes a .npy file in the state's precision.")
        .def(
            "sample",
            [](const State& self, const Count& shots, std::optional<std::uint64_t> seed) {
                return to_dict(unlocked(self, &State::sample, to_count(shots, "shots"), seed));
            },
            "shots"_a, "seed"_a = nb::none(), "Measures all the qubits `shots` times, without changing the state.")
        .def(
            "samples",
            [](const State& self, const Count& shots, std::optional<std::uint64_t> seed) {
                const Counts counts = unlocked(self, &State::sample, to_count(shots, "shots"), seed);
                return to_numpy(to_samples(counts, seed.value_or(std::random_device()())));
            },
            "shots"_a, "seed"_a = nb::none(), "The same as an array, with a row for each shot and qubit j in column j.")
        .def(
            "probabilities",
            [](const State& self, Qubits qubits) { return to_dict(unlocked(self, &State::probabilities, qubits)); },
            "qubits"_a = nb::tuple(), "The marginal distribution of `qubits`, or of all; the first is on the right.")
        .def(
            "expectation",
            [](const State& self, const Observable& observable) {
                return unlocked(self, &State::expectation, to_pauli_sum(observable));
            },
            "observable"_a)
        .def("bloch_vector", &State::bloch_vector, "qubit"_a, releases, "The expectations of X, Y and Z.")
        .def(
            "reduced_density_matrix",
            [](const State& self, Qubits qubits) {
                return to_numpy(unlocked(self, &State::reduced_density_matrix, qubits));
            },
            "qubits"_a, "The first of `qubits` is the lowest bit of its indices.")
        .def("entanglement_entropy", &State::entanglement_entropy, "qubits"_a, releases,
             "The von Neumann entropy between `qubits` and the rest, in bits.")
        .def("fidelity", &State::fidelity, "other"_a, releases, "|<self|other>|^2.")
        .def("__repr__", [](const State& self) {
            return fmt::format("<kronket.State: num_qubits={}, {} in {} precision on {}>", self.num_qubits(),
                               to_string(self.method()), to_string(self.precision()), self.device().name);
        });
    add_arrays(state);
    add_copying_of_states(state);
}

} // namespace kronket::python
