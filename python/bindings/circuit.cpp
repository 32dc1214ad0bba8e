// Circuit and its builder.
#include "python/bindings/attributes.hpp"
#include "python/bindings/values.hpp"

#include <fmt/format.h>

#include <bit>
#include <type_traits>

namespace kronket::python {
namespace {

class Range : public nb::object {
    NB_OBJECT_DEFAULT(Range, object, "range", PyRange_Check)
};

Range to_range(const Register& run) {
    return nb::borrow<Range>(nb::module_::import_("builtins").attr("range")(run.first, run.first + run.size));
}

Dict<Range> to_ranges(const std::vector<Register>& registers) {
    nb::dict ranges;
    for (const Register& run : registers) {
        ranges[nb::cast(run.name)] = to_range(run);
    }
    return ranges;
}

/// One qubit, or several.
using QubitsLike = std::variant<int, std::vector<int>>;

int from_argument(int qubit) {
    return qubit;
}

std::vector<int> from_argument(const std::vector<int>& qubits) {
    return qubits;
}

Circuit::Qubits from_argument(const QubitsLike& qubits) {
    return std::visit([](const auto& given) { return Circuit::Qubits(given); }, qubits);
}

Angle from_argument(const AngleLike& angle) {
    return to_angle(angle);
}

/// What Python passes for an argument of a named gate.
template <typename Argument>
using GateArgument = std::conditional_t<
    std::is_same_v<Argument, Circuit::Qubit>, int,
    std::conditional_t<std::is_same_v<Argument, const Circuit::Qubits&>, const QubitsLike&,
                       std::conditional_t<std::is_same_v<Argument, const Angle&>, const AngleLike&, Argument>>>;

template <typename... Arguments, typename... Names>
void add_gate(nb::class_<Circuit>& circuit, const char* name, Circuit& (Circuit::*add)(Arguments...), Names... names) {
    const auto call = [add](Circuit& self, GateArgument<Arguments>... arguments) -> Circuit& {
        return (self.*add)(from_argument(arguments)...);
    };
    circuit.def(name, call, nb::arg(names)..., returns_self, changes_self);
}

void add_named_gates(nb::class_<Circuit>& circuit) {
    add_gate(circuit, "id", &Circuit::id, "qubit");
    add_gate(circuit, "x", &Circuit::x, "qubit");
    add_gate(circuit, "y", &Circuit::y, "qubit");
    add_gate(circuit, "z", &Circuit::z, "qubit");
    add_gate(circuit, "h", &Circuit::h, "qubit");
    add_gate(circuit, "s", &Circuit::s, "qubit");
    add_gate(circuit, "sdg", &Circuit::sdg, "qubit");
    add_gate(circuit, "t", &Circuit::t, "qubit");
    add_gate(circuit, "tdg", &Circuit::tdg, "qubit");
    add_gate(circuit, "sx", &Circuit::sx, "qubit");
    add_gate(circuit, "sxdg", &Circuit::sxdg, "qubit");
    add_gate(circuit, "rx", &Circuit::rx, "theta", "qubit");
    add_gate(circuit, "ry", &Circuit::ry, "theta", "qubit");
    add_gate(circuit, "rz", &Circuit::rz, "theta", "qubit");
    add_gate(circuit, "p", &Circuit::p, "lambda_", "qubit");
    add_gate(circuit, "u", &Circuit::u, "theta", "phi", "lambda_", "qubit");
    add_gate(circuit, "cx", &Circuit::cx, "control", "target");
    add_gate(circuit, "cy", &Circuit::cy, "control", "target");
    add_gate(circuit, "cz", &Circuit::cz, "control", "target");
    add_gate(circuit, "ch", &Circuit::ch, "control", "target");
    add_gate(circuit, "csx", &Circuit::csx, "control", "target");
    add_gate(circuit, "crx", &Circuit::crx, "theta", "control", "target");
    add_gate(circuit, "cry", &Circuit::cry, "theta", "control", "target");
    add_gate(circuit, "crz", &Circuit::crz, "theta", "control", "target");
    add_gate(circuit, "cp", &Circuit::cp, "lambda_", "control", "target");
    add_gate(circuit, "cu", &Circuit::cu, "theta", "phi", "lambda_", "gamma", "control", "target");
    add_gate(circuit, "swap", &Circuit::swap, "a", "b");
    add_gate(circuit, "iswap", &Circuit::iswap, "a", "b");
    add_gate(circuit, "ecr", &Circuit::ecr, "a", "b");
    add_gate(circuit, "rxx", &Circuit::rxx, "theta", "a", "b");
    add_gate(circuit, "ryy", &Circuit::ryy, "theta", "a", "b");
    add_gate(circuit, "rzz", &Circuit::rzz, "theta", "a", "b");
    add_gate(circuit, "rzx", &Circuit::rzx, "theta", "a", "b");
    add_gate(circuit, "fsim", &Circuit::fsim, "theta", "phi", "a", "b");
    add_gate(circuit, "ccx", &Circuit::ccx, "a", "b", "target");
    add_gate(circuit, "cswap", &Circuit::cswap, "control", "a", "b");
    add_gate(circuit, "rccx", &Circuit::rccx, "a", "b", "target");
    add_gate(circuit, "rc3x", &Circuit::rc3x, "a", "b", "c", "target");
    add_gate(circuit, "c3x", &Circuit::c3x, "a", "b", "c", "target");
    add_gate(circuit, "c3sqrtx", &Circuit::c3sqrtx, "a", "b", "c", "target");
    add_gate(circuit, "c4x", &Circuit::c4x, "a", "b", "c", "d", "target");
    add_gate(circuit, "u1", &Circuit::u1, "lambda_", "qubit");
    add_gate(circuit, "u2", &Circuit::u2, "phi", "lambda_", "qubit");
    add_gate(circuit, "u3", &Circuit::u3, "theta", "phi", "lambda_", "qubit");
    add_gate(circuit, "cu1", &Circuit::cu1, "lambda_", "control", "target");
    add_gate(circuit, "cu3", &Circuit::cu3, "theta", "phi", "lambda_", "control", "target");
    add_gate(circuit, "gphase", &Circuit::gphase, "gamma");
    add_gate(circuit, "mcx", &Circuit::mcx, "controls", "target");
    add_gate(circuit, "mcy", &Circuit::mcy, "controls", "target");
    add_gate(circuit, "mcz", &Circuit::mcz, "controls", "target");
    add_gate(circuit, "mcp", &Circuit::mcp, "lambda_", "controls", "target");
    add_gate(circuit, "mcrx", &Circuit::mcrx, "theta", "controls", "target");
    add_gate(circuit, "mcry", &Circuit::mcry, "theta", "controls", "target");
    add_gate(circuit, "mcrz", &Circuit::mcrz, "theta", "controls", "target");
}

/// Picks an overload of Circuit::measure. nb::overload_cast cannot, because one of them is a template.
template <typename Place>
using Measure = Circuit& (Circuit::*)(Place, Place);

void add_other_statements(nb::class_<Circuit>& circuit) {
    using Indices = const std::vector<int>&;
    add_gate(circuit, "reset", &Circuit::reset, "qubit");
    circuit.def("apply", &Circuit::apply, "gate"_a, "qubits"_a, returns_self, changes_self)
        .def(
            "unitary",
            [](Circuit& self, const ArrayLike& matrix, Indices qubits) -> Circuit& {
                return self.unitary(to_matrix(matrix), qubits);
            },
            "matrix"_a, "qubits"_a, returns_self, changes_self,
            "`qubits[0]` is the lowest bit of the matrix's indices.")
        .def(
            "diagonal",
            [](Circuit& self, const ArrayLike& entries, Indices qubits) -> Circuit& {
                return self.diagonal(to_vector(entries), qubits);
            },
            "entries"_a, "qubits"_a, returns_self, changes_self, "On any number of qubits.")
        .def(
            "pauli_rotation",
            [](Circuit& self, std::string_view paulis, const AngleLike& theta, Indices qubits) -> Circuit& {
                return self.pauli_rotation(paulis, to_angle(theta), qubits);
            },
            "paulis"_a, "theta"_a, "qubits"_a, returns_self, changes_self,
            "exp(-i theta P / 2); the rightmost letter acts on `qubits[0]`.")
        .def("measure", static_cast<Measure<int>>(&Circuit::measure), "qubit"_a, "bit"_a, returns_self, changes_self)
        .def("measure", static_cast<Measure<Indices>>(&Circuit::measure), "qubits"_a, "bits"_a, returns_self,
             changes_self)
        .def("measure_all", &Circuit::measure_all, returns_self, changes_self,
             "Measures qubit j into bit j. If there are too few bits, it adds a register 'meas' for them.")
        .def("channel", &Circuit::channel, "channel"_a, "qubits"_a, returns_self, changes_self,
             "Noise at this place, with or without a noise model. A one-qubit channel acts on each of `qubits`.")
        .def("barrier", &Circuit::barrier, "qubits"_a = nb::tuple(), returns_self, changes_self)
        .def("append", &Circuit::append, "other"_a, "qubits"_a = nb::tuple(), "bits"_a = nb::tuple(), returns_self,
             changes_self, "Adds all of `other`, with its qubit j on `qubits[j]` and its bit j on `bits[j]`.");
}

void add_views(nb::class_<Circuit>& circuit) {
    add_view<Dict<Range>>(circuit, "qubit_registers",
                          [](const Circuit& self) { return to_ranges(self.qubit_registers()); });
    add_view<Dict<Range>>(circuit, "bit_registers",
                          [](const Circuit& self) { return to_ranges(self.bit_registers()); });
    add_view<List<std::string>>(circuit, "parameters", &Circuit::parameters,
                                "Their names, in order of first appearance.");
    using Instructions = List<Circuit::Instruction>;
    add_view<Instructions>(circuit, "instructions", &Circuit::instructions,
                           "Its statements. Loops are written out, unless a measurement or an input steers it.");
    using Self = nb::pointer_and_handle<Circuit>;
    circuit.def("__len__", [](Self self) { return nb::len(nb::object(self.h.attr("instructions"))); })
        .def("__iter__",
             [](Self self) {
                 return nb::typed<nb::iterator, Circuit::Instruction>(nb::iter(self.h.attr("instructions")));
             })
        .def("__bool__", [](const Circuit&) { return true; }, "True even without instructions.");
}

void bind_limits(nb::module_& module) {
    const Limits usual;
    using Number = std::uint64_t;
    nb::class_<Limits> type(module, "Limits", "Bounds on a circuit's time and memory. Passing one is a ResourceError.");
    type.def(nb::init<Number, Number, Number, Number, Number, Number, Number>(), nb::kw_only(),
             "file_bytes"_a = usual.file_bytes, "nesting"_a = usual.nesting, "register_width"_a = usual.register_width,
             "expanded_gates"_a = usual.expanded_gates, "loop_turns"_a = usual.loop_turns,
             "classical_steps"_a = usual.classical_steps, "midway_measurements"_a = usual.midway_measurements);
    using State = std::array<Number, 7>;
    const auto state_of = [](const Limits& limits) { return std::bit_cast<State>(limits); };
    type.def("__getstate__", state_of)
        .def("__setstate__", [](Limits* self, const State& state) { new (self) Limits(std::bit_cast<Limits>(state)); })
        .def(
            "__eq__", [=](const Limits& a, const Limits& b) { return state_of(a) == state_of(b); }, nb::is_operator(),
            nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__hash__", [=](const Limits& self) { return nb::hash(nb::tuple(nb::cast(state_of(self)))); })
        .def("__repr__", [](const Limits& self) {
            return fmt::format("kronket.Limits(file_bytes={}, nesting={}, register_width={}, expanded_gates={}, "
                               "loop_turns={}, classical_steps={}, midway_measurements={})",
                               self.file_bytes, self.nesting, self.register_width, self.expanded_gates, self.loop_turns,
                               self.classical_steps, self.midway_measurements);
        });
    add_copying(type);
}

} // namespace

void bind_circuit(nb::module_& module) {
    bind_limits(module);
    nb::class_<Circuit> circuit(module, "Circuit",
                                "Gates, measurements and classical control. Each builder returns the circuit itself.",
                                nb::dynamic_attr());
    bind_control(module, circuit);
    add_views(circuit);
    circuit.def(nb::init<int, int>(), "num_qubits"_a = 0, "num_bits"_a = 0)
        .def_prop_ro("num_qubits", &Circuit::num_qubits)
        .def_prop_ro("num_bits", &Circuit::num_bits)
        .def_prop_ro("warnings", &Circuit::warnings, "What looked like a mistake in the file it was read from.")
        .def("set_limits", &Circuit::set_limits, "limits"_a, returns_self, changes_self)
        .def("add_parameters", &Circuit::add_parameters, "parameters"_a, returns_self, changes_self,
             "Fixes their order in `parameters`, before any gate uses them.")
        .def(
            "add_qubits",
            [](Circuit& self, std::string name, int size) { return to_range(self.add_qubits(std::move(name), size)); },
            "name"_a, "size"_a, changes_self, "Adds a register, and returns its indices.")
        .def(
            "add_bits",
            [](Circuit& self, std::string name, int size) { return to_range(self.add_bits(std::move(name), size)); },
            "name"_a, "size"_a, changes_self, "Adds a register, and returns its indices.");
    add_named_gates(circuit);
    add_other_statements(circuit);
    circuit.def("inverse", &Circuit::inverse)
        .def("controlled", &Circuit::controlled, "count"_a = 1, "With `count` control qubits before its own.")
        .def("bind", &Circuit::bind, "parameters"_a, "With these parameters replaced by numbers.")
        .def("copy", [](const Circuit& self) { return self; })
        .def("to_gate", &Circuit::to_gate, "name"_a, "As one gate, which can be controlled, inverted and raised.")
        .def("__repr__", [](const Circuit& self) {
            return fmt::format("<kronket.Circuit: num_qubits={}, num_bits={}>", self.num_qubits(), self.num_bits());
        });
    add_pickling(circuit);
    add_equality(circuit, Mutable::yes);
}

} // namespace kronket::python
