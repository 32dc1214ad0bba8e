// Checkpoint, which Simulator.trace shows its callback.
#include "python/bindings/bindings.hpp"

#include <fmt/format.h>

namespace kronket::python {

void bind_checkpoint(nb::module_& module) {
    using Reader = Checkpoint::Reader;
    // The interpreter's lock is kept, so that no other thread is still reading when the run goes on.
    nb::class_<Reader>(module, "CheckpointState", "Reads as a State does, but only until the callback returns.")
        .def(
            "amplitude", [](const Reader& self, const Integer& index) { return self.amplitude(to_index(index)); },
            "index"_a)
        .def("to_numpy", [](const Reader& self) { return to_numpy(self.to_vector()); })
        .def(
            "probabilities",
            [](const Reader& self, const std::vector<int>& qubits) { return to_dict(self.probabilities(qubits)); },
            "qubits"_a = nb::tuple())
        .def(
            "expectation",
            [](const Reader& self, const Observable& observable) { return self.expectation(to_pauli_sum(observable)); },
            "observable"_a)
        .def(
            "reduced_density_matrix",
            [](const Reader& self, const std::vector<int>& qubits) {
                return to_numpy(self.reduced_density_matrix(qubits));
            },
            "qubits"_a);

    nb::class_<Checkpoint>(module, "Checkpoint", "One branch of a run, as it reaches a barrier or its end.")
        .def_ro("barrier", &Checkpoint::barrier, "Counted from 0 as they stand in the circuit; None at the end.")
        .def_ro("passed", &Checkpoint::passed, "How many barriers this branch has passed before.")
        .def_ro("first_shot", &Checkpoint::first_shot, "Of its shots, in the order in which branches end.")
        .def_ro("shots", &Checkpoint::shots)
        .def_ro("probability", &Checkpoint::probability, "In an exact trace.")
        .def_ro("bits", &Checkpoint::bits, "One is False while its measurement waits.")
        .def_prop_ro(
            "counts", [](const Checkpoint& self) { return to_dict(self.counts); }, "At the end: those of its shots.")
        .def_ro("attempt", &Checkpoint::attempt, "Rises when a method has given up, which voids all that was shown.")
        .def_ro("state", &Checkpoint::state)
        .def("__repr__", [](const Checkpoint& self) {
            return fmt::format("<kronket.Checkpoint: {} shots at {}>", self.shots,
                               self.barrier ? fmt::format("barrier {}", *self.barrier) : "the end");
        });
}

} // namespace kronket::python
