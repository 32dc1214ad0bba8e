// What acts on qubits: Angle, Gate, Channel, NoiseModel and PauliSum.
#include "python/bindings/attributes.hpp"
#include "python/bindings/values.hpp"

#include <algorithm>
#include <iterator>

namespace kronket::python {
namespace {

void bind_angle(nb::module_& module) {
    nb::class_<Angle> angle(module, "Angle", "A formula in named parameters, such as `2 * theta + 1`.");
    angle.def("value", &Angle::value, "parameters"_a = nb::dict(), "Its value, given one for each of its parameters.")
        .def_prop_ro("parameters", &Angle::parameters, "Their names, in order of first appearance.");
    add_pickling(angle);
    add_equality(angle, Mutable::no);
    add_text(angle);

    const auto binary = [&](const char* name, const char* reflected, Angle (*combine)(const Angle&, const Angle&)) {
        angle.def(
            name, [combine](const Angle& a, const AngleLike& b) { return combine(a, to_angle(b)); }, nb::is_operator());
        angle.def(reflected, [combine](const Angle& b, double a) { return combine(a, b); }, nb::is_operator());
    };
    binary("__add__", "__radd__", [](const Angle& a, const Angle& b) { return a + b; });
    binary("__sub__", "__rsub__", [](const Angle& a, const Angle& b) { return a - b; });
    binary("__mul__", "__rmul__", [](const Angle& a, const Angle& b) { return a * b; });
    binary("__truediv__", "__rtruediv__", [](const Angle& a, const Angle& b) { return a / b; });
    binary("__pow__", "__rpow__", [](const Angle& a, const Angle& b) { return pow(a, b); });

    // The functions have NumPy's names, so that numpy.sin(theta) finds them.
    const auto unary = [&](const char* name, Angle (*function)(const Angle&)) { angle.def(name, function); };
    unary("__neg__", [](const Angle& a) { return -a; });
    unary("sin", [](const Angle& a) { return sin(a); });
    unary("cos", [](const Angle& a) { return cos(a); });
    unary("tan", [](const Angle& a) { return tan(a); });
    unary("arcsin", [](const Angle& a) { return asin(a); });
    unary("arccos", [](const Angle& a) { return acos(a); });
    unary("arctan", [](const Angle& a) { return atan(a); });
    unary("exp", [](const Angle& a) { return exp(a); });
    unary("log", [](const Angle& a) { return log(a); });
    unary("sqrt", [](const Angle& a) { return sqrt(a); });

    nb::class_<Parameter, Angle> parameter(module, "Parameter", "A named input. Those of one name are the same one.");
    parameter.def(nb::init<std::string>(), "name"_a)
        .def_prop_ro("name", &Parameter::name)
        .def("__reduce__",
             [](const Parameter& self) { return nb::make_tuple(nb::type<Parameter>(), nb::make_tuple(self.name())); })
        .def("__repr__", [](const Parameter& self) { return nb::str("kronket.Parameter({!r})").format(self.name()); });
    add_copying(parameter);
    module.def("parameter_vector", &parameter_vector, "name"_a, "size"_a,
               "The parameters `name[0]`, `name[1]` and so on.");
}

/// Plain numbers become floats.
std::vector<AngleLike> from_angles(const std::vector<Angle>& angles) {
    std::vector<AngleLike> values;
    std::ranges::transform(angles, std::back_inserter(values),
                           [](const Angle& angle) { return angle.is_symbolic() ? AngleLike(angle) : angle.value(); });
    return values;
}

template <typename Other>
void add_pauli_arithmetic(nb::class_<PauliSum>& type) {
    type.def(
            "__add__", [](const PauliSum& a, Other b) { return a + b; }, nb::is_operator())
        .def(
            "__sub__", [](const PauliSum& a, Other b) { return a - b; }, nb::is_operator())
        .def("__mul__", [](const PauliSum& a, Other b) { return a * b; }, nb::is_operator());
}

} // namespace

void bind_gates(nb::module_& module) {
    bind_angle(module);
    nb::class_<Gate> type(module, "Gate",
                          "A unitary that is not yet placed on qubits. Its first operand is the lowest bit.");
    add_pickling(type);
    add_equality(type, Mutable::no);
    add_text(type);
    type.def(
            "__init__",
            [](Gate* self, std::string_view name, const std::vector<AngleLike>& parameters) {
                std::vector<Angle> angles;
                std::ranges::transform(parameters, std::back_inserter(angles), to_angle);
                new (self) Gate(name, std::move(angles));
            },
            "name"_a, "parameters"_a = nb::tuple(), "A named gate: `Gate('rx', [0.3])`.")
        .def_static(
            "unitary", [](const ArrayLike& matrix) { return gates::unitary(to_matrix(matrix)); }, "matrix"_a,
            "On at most 10 qubits.")
        .def_static(
            "diagonal", [](const ArrayLike& entries) { return gates::diagonal(to_vector(entries)); }, "entries"_a,
            "On at most 10 qubits.")
        .def_static(
            "pauli_rotation",
            [](std::string_view paulis, const AngleLike& theta) {
                return gates::pauli_rotation(paulis, to_angle(theta));
            },
            "paulis"_a, "theta"_a, "exp(-i theta P / 2); the rightmost letter acts on the first operand.")
        .def_prop_ro("name", &Gate::name, "Without its modifiers.")
        .def_prop_ro("num_qubits", &Gate::num_qubits, "Controls included.")
        .def_prop_ro(
            "parameters", [](const Gate& gate) { return from_angles(gate.parameters()); }, "Its own angles.")
        .def_prop_ro("controls", &Gate::controls, "The value that each added control asks for.")
        .def_prop_ro(
            "exponents", [](const Gate& gate) { return from_angles(gate.exponents()); },
            "Those of its powers, the innermost first. An inverse is -1.")
        .def("controlled", &Gate::controlled, "count"_a = 1, "Acts where `count` new first operands are all 1.")
        .def("negatively_controlled", &Gate::negatively_controlled, "count"_a = 1,
             "Acts where `count` new first operands are all 0.")
        .def("inverse", &Gate::inverse)
        .def(
            "power", [](const Gate& gate, const AngleLike& exponent) { return gate.power(to_angle(exponent)); },
            "exponent"_a, "The principal power.")
        .def(
            "matrix", [](const Gate& gate, const Bindings& parameters) { return to_numpy(gate.matrix(parameters)); },
            "parameters"_a = nb::dict());
}

void bind_noise(nb::module_& module) {
    nb::class_<Channel> channel(module, "Channel", "Noise, for a NoiseModel or for one place in a circuit.");
    add_pickling(channel);
    add_equality(channel, Mutable::no);
    add_text(channel);
    channel.def_prop_ro("name", &Channel::name, "That of its maker.")
        .def_prop_ro("parameters", &Channel::parameters, "The numbers that its maker was given.")
        .def_static("depolarizing", &Channel::depolarizing, "p"_a,
                    "On all k operands together: (1 - p) rho + p I / 2^k.")
        .def_static("pauli", &Channel::pauli, "probabilities"_a,
                    "By dense Pauli string, such as `{'X': 0.01}`. The rest is the identity.")
        .def_static("amplitude_damping", &Channel::amplitude_damping, "gamma"_a)
        .def_static("phase_damping", &Channel::phase_damping, "lambda_"_a)
        .def_static("thermal_relaxation", &Channel::thermal_relaxation, "t1"_a, "t2"_a, "time"_a)
        .def_static(
            "kraus",
            [](const std::vector<ArrayLike>& matrices) {
                std::vector<Operator> operators;
                std::ranges::transform(matrices, std::back_inserter(operators), to_matrix);
                return Channel::kraus(operators);
            },
            "operators"_a, "Matrices on up to 5 qubits that together preserve the trace.");

    nb::class_<NoiseModel> model(module, "NoiseModel",
                                 "Every rule that matches a gate acts after it, in the order added.");
    add_pickling(model);
    add_equality(model, Mutable::yes);
    add_text(model);
    model.def(nb::init<>())
        .def_static("parse", &NoiseModel::parse, "json"_a)
        .def_static("load", &NoiseModel::load, "path"_a)
        .def("add", &NoiseModel::add, "channel"_a, "after"_a, "qubits"_a = nb::tuple(), returns_self,
             "Puts `channel` after the gates named in `after`; if there are `qubits`, only on that operand list.")
        .def("add_readout", &NoiseModel::add_readout, "p1_given_0"_a, "p0_given_1"_a, "qubits"_a = nb::tuple(),
             returns_self, "Misreads measurements of `qubits`, or of all.");
}

void bind_observables(nb::module_& module) {
    nb::class_<PauliSum> type(module, "PauliSum", "A real sum of products of Pauli matrices.", nb::dynamic_attr());
    type.def(nb::init<>(), "Zero.")
        .def_static("parse", nb::overload_cast<std::string_view>(&PauliSum::parse), "text"_a,
                    "Dense terms ('0.5*ZZI - XIX', qubit 0 on the right) or sparse ones ('Z0 Z1 + 0.3 X2').")
        .def_static("load", &PauliSum::load, "path"_a)
        .def("add", &PauliSum::add, "coefficient"_a, "paulis"_a, "qubits"_a, returns_self, changes_self,
             "`add(0.5, 'XZ', [0, 3])` adds 0.5 X0 Z3.")
        .def("simplified", &PauliSum::simplified, "With like terms merged, and the zero ones dropped.")
        .def(
            "matrix", [](const PauliSum& sum, int num_qubits) { return to_numpy(sum.matrix(num_qubits)); },
            "num_qubits"_a)
        .def("__neg__", [](const PauliSum& a) { return -a; })
        .def(
            "__radd__", [](const PauliSum& b, double a) { return a == 0 ? b : a + b; }, nb::is_operator()) // For sum().
        .def(
            "__rsub__", [](const PauliSum& b, double a) { return a - b; }, nb::is_operator())
        .def(
            "__rmul__", [](const PauliSum& b, double a) { return a * b; }, nb::is_operator())
        .def("__truediv__", [](const PauliSum& a, double b) { return a / b; }, nb::is_operator());
    add_pauli_arithmetic<const PauliSum&>(type);
    add_pauli_arithmetic<double>(type);
    add_pickling(type);
    add_equality(type, Mutable::yes);
    add_text(type);

    using Term = std::tuple<double, std::string, std::vector<int>>;
    add_view<List<Term>>(
        type, "terms",
        [](const PauliSum& sum) {
            std::vector<Term> terms;
            for (const auto& [coefficient, paulis, qubits] : sum.terms()) {
                terms.emplace_back(coefficient, paulis, qubits);
            }
            return terms;
        },
        "As the arguments of `add`, without their I factors.");
}

} // namespace kronket::python
