// Where circuits come from, besides the builder: OpenQASM and the library.
#include "python/bindings/bindings.hpp"

#include <kronket/library.hpp>
#include <kronket/qasm.hpp>

namespace kronket::python {
namespace {

template <typename Source>
void add_reader(nb::module_& module, const char* name, Circuit (*read)(Source, const qasm::Options&),
                const char* source_name, const char* documentation) {
    module.def(
        name,
        [read](Source source, bool strict, bool allow_includes, const std::optional<Limits>& limits,
               const std::string& shown_name, const std::map<std::string, Gate>& gates) {
            Circuit circuit = [&] {
                const nb::gil_scoped_release released;
                return read(source, {strict, allow_includes, limits.value_or(Limits()), shown_name, gates});
            }();
            for (const std::string& message : circuit.warnings()) {
                warn(message);
            }
            return circuit;
        },
        nb::arg(source_name), nb::kw_only(), "strict"_a = false, "allow_includes"_a = true, "limits"_a = nb::none(),
        "name"_a = "", "gates"_a = nb::dict(), documentation);
}

} // namespace

void bind_qasm(nb::module_& module) {
    add_reader(module, "parse", &qasm::parse, "text", "Reads OpenQASM 2 or 3, which may call `gates` by their keys.");
    add_reader(module, "load", &qasm::load, "path", "As `parse`, from a file.");
    module.def(
        "dump", [](const Circuit& circuit, int version) { return qasm::dump(circuit, version); }, "circuit"_a,
        "version"_a = 3, "The circuit as OpenQASM 2 or 3, global phase included.");
}

void bind_library(nb::module_& module) {
    module.def("ghz", &library::ghz, "num_qubits"_a, "(|0...0> + |1...1>) / sqrt 2.");
    module.def("qft", &library::qft, "num_qubits"_a, "The Fourier transform, final swaps included.");
    module.def("grover", &library::grover, "num_qubits"_a, "marked"_a, "iterations"_a = -1,
               "Searches for the `marked` basis states. A negative `iterations` picks the best number.");
    module.def("phase_estimation", &library::phase_estimation, "num_digits"_a, "unitary"_a, "prepare"_a,
               "The lowest qubits end holding the eigenphase of the state that `prepare` makes, in turns.");
    module.def(
        "prepare_state", [](const ArrayLike& amplitudes) { return library::prepare_state(to_vector(amplitudes)); },
        "amplitudes"_a, "Takes |0...0> to this state, global phase included.");
    module.def(
        "time_evolution",
        [](int num_qubits, const Observable& hamiltonian, const AngleLike& time, int steps, int order) {
            return library::time_evolution(num_qubits, to_pauli_sum(hamiltonian), to_angle(time), steps, order);
        },
        "num_qubits"_a, "hamiltonian"_a, "time"_a, "steps"_a = 1, "order"_a = 1,
        "exp(-i hamiltonian time) as a product formula, whose order is 1 or even.");
    module.def("random", &library::random, "num_qubits"_a, "depth"_a, "seed"_a,
               "Layers of random one-qubit gates, and cx on random pairs.");
}

} // namespace kronket::python
