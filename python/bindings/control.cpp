// Classical expressions, the statements that use them, and a circuit's instructions.
#include "python/bindings/attributes.hpp"
#include "python/bindings/values.hpp"

#include <algorithm>
#include <iterator>

namespace kronket::python {
namespace {

/// A number is a constant. Python's integers have any width.
using ClassicalLike = std::variant<Classical, bool, Integer, double>;

Classical to_classical(const ClassicalLike& value) {
    return std::visit(
        []<typename Given>(const Given& given) {
            if constexpr (std::is_same_v<Given, Integer>) {
                const nb::int_ whole(given);
                if (std::int64_t narrow = 0; nb::try_cast(whole, narrow)) {
                    return Classical(narrow);
                }
                return Classical::from_digits(nb::str("{:b}").format(whole).c_str());
            } else {
                return Classical(given);
            }
        },
        value);
}

void add_classical_operators(nb::class_<Classical>& type) {
    using Combine = Classical (*)(const Classical&, const Classical&);
    const auto binary = [&](const char* name, Combine combine) {
        type.def(
            name, [combine](const Classical& a, const ClassicalLike& b) { return combine(a, to_classical(b)); },
            nb::is_operator());
    };
    const auto arithmetic = [&](const std::string& name, Combine combine) {
        binary(("__" + name + "__").c_str(), combine);
        type.def(("__r" + name + "__").c_str(),
                 [combine](const Classical& b, const ClassicalLike& a) { return combine(to_classical(a), b); },
                 nb::is_operator());
    };
    using Side = const Classical&;
    arithmetic("add", [](Side a, Side b) { return a + b; });
    arithmetic("sub", [](Side a, Side b) { return a - b; });
    arithmetic("mul", [](Side a, Side b) { return a * b; });
    arithmetic("truediv", [](Side a, Side b) { return a / b; });
    arithmetic("mod", [](Side a, Side b) { return a % b; });
    arithmetic("and", [](Side a, Side b) { return a & b; });
    arithmetic("or", [](Side a, Side b) { return a | b; });
    arithmetic("xor", [](Side a, Side b) { return a ^ b; });
    arithmetic("lshift", [](Side a, Side b) { return a << b; });
    arithmetic("rshift", [](Side a, Side b) { return a >> b; });
    binary("__eq__", [](Side a, Side b) { return a == b; });
    binary("__ne__", [](Side a, Side b) { return a != b; });
    binary("__lt__", [](Side a, Side b) { return a < b; });
    binary("__le__", [](Side a, Side b) { return a <= b; });
    binary("__gt__", [](Side a, Side b) { return a > b; });
    binary("__ge__", [](Side a, Side b) { return a >= b; });
    type.def("__neg__", [](Side a) { return -a; })
        .def("__invert__", [](Side a) { return ~a; })
        .def("__getitem__", [](Side a, const ClassicalLike& index) { return a[to_classical(index)]; })
        .def("logical_not", [](Side a) { return !a; })
        .def(
            "logical_and", [](Side a, const ClassicalLike& b) { return a && to_classical(b); }, "other"_a)
        .def(
            "logical_or", [](Side a, const ClassicalLike& b) { return a || to_classical(b); }, "other"_a)
        .def("__bool__", [](Side) -> bool {
            throw nb::type_error("a Classical has no value until the circuit runs; use Circuit.when, and logical_and, "
                                 "logical_or or logical_not");
        });
    // Python would otherwise index it for ever, and NumPy would take it for a sequence.
    type.attr("__iter__") = type.attr("__hash__") = type.attr("__array_ufunc__") = nb::none();
}

void bind_classical(nb::module_& module) {
    nb::class_<Classical> type(module, "Classical",
                               "An expression in a circuit's bits and variables. Its operators follow OpenQASM 3.");
    type.def(
            "__init__", [](Classical* self, const ClassicalLike& value) { new (self) Classical(to_classical(value)); },
            "value"_a, "A constant.")
        .def_static("bit", &Classical::bit, "index"_a)
        .def_static("bits", &Classical::bits, "indices"_a, "As an unsigned number, of which the first is the lowest.")
        .def_static("from_digits", &Classical::from_digits, "digits"_a, "An unsigned constant, from binary digits.")
        .def("as_bool", &Classical::as_bool)
        .def("as_uint", &Classical::as_uint, "width"_a, "Its lowest `width` bits.")
        .def("as_real", &Classical::as_real)
        .def(
            "is_in",
            [](const Classical& self, const std::vector<ClassicalLike>& choices) {
                std::vector<Classical> values;
                std::ranges::transform(choices, std::back_inserter(values), to_classical);
                return self.is_in(values);
            },
            "choices"_a)
        .def("is_same", &Classical::is_same, "other"_a, "Whether they are the same expression; `==` makes a new one.");
    add_classical_operators(type);
    add_pickling(type);
    add_text(type);
}

void bind_instruction(nb::module_& module) {
    using Statement = Circuit::Instruction;
    using State =
        std::tuple<std::string, std::vector<int>, std::vector<int>, std::optional<Gate>, std::optional<Channel>,
                   std::vector<Classical>, std::vector<Statement>, std::vector<Statement>>;
    nb::class_<Statement> type(module, "Instruction",
                               "One statement of a circuit. What does not apply to it is empty.");
    type.def_ro("name", &Statement::name, "That of its gate or channel, or else of the builder call that adds it.")
        .def_ro("qubits", &Statement::qubits)
        .def_ro("bits", &Statement::bits, "Those that a measurement writes.")
        .def_ro("gate", &Statement::gate)
        .def_ro("channel", &Statement::channel)
        .def_ro("values", &Statement::values, "A condition; or a place or a variable, and then what it takes.")
        .def_ro("body", &Statement::body)
        .def_ro("otherwise", &Statement::otherwise)
        .def("__getstate__",
             [](const Statement& self) {
                 const auto& [name, qubits, bits, gate, channel, values, body, otherwise] = self;
                 return State(name, qubits, bits, gate, channel, values, body, otherwise);
             })
        .def("__setstate__", [](Statement* self, const State& state) {
            std::apply([&](const auto&... fields) { new (self) Statement{fields...}; }, state);
        });
    add_copying(type);
    add_equality(type, Mutable::no);
    add_text(type);
}

using PythonBody = nb::typed<nb::callable, nb::object(Circuit)>;
using PythonTurn = nb::typed<nb::callable, nb::object(Circuit, Classical)>;

/// Python gets a circuit of its own, because it may keep it after the call.
template <typename... Arguments>
void call_body(const nb::callable& body, Circuit& inner, const Arguments&... arguments) {
    const nb::object own = nb::cast(inner, nb::rv_policy::copy);
    body(own, nb::cast(arguments, nb::rv_policy::copy)...);
    inner = nb::cast<const Circuit&>(own);
}

Circuit::Body to_body(const std::optional<PythonBody>& body) {
    return body ? [body = *body](Circuit& inner) { call_body(body, inner); } : Circuit::Body();
}

} // namespace

void bind_control(nb::module_& module, nb::class_<Circuit>& circuit) {
    bind_classical(module);
    bind_instruction(module);
    circuit
        .def(
            "when",
            [](Circuit& self, const std::vector<int>& bits, std::uint64_t value, const PythonBody& then,
               const std::optional<PythonBody>& otherwise) -> Circuit& {
                return self.when(bits, value, to_body(then), to_body(otherwise));
            },
            "bits"_a, "value"_a, "then"_a, "otherwise"_a = nb::none(), returns_self, changes_self,
            "What `then` adds to its argument acts only if `bits`, the first being the lowest, spell `value`.")
        .def(
            "when",
            [](Circuit& self, const Classical& condition, const PythonBody& then,
               const std::optional<PythonBody>& otherwise) -> Circuit& {
                return self.when(condition, to_body(then), to_body(otherwise));
            },
            "condition"_a, "then"_a, "otherwise"_a = nb::none(), returns_self, changes_self,
            "The same for any condition, which holds unless it is 0.")
        .def(
            "repeat",
            [](Circuit& self, std::int64_t count, const PythonBody& body) -> Circuit& {
                return self.repeat(count, to_body(body));
            },
            "count"_a, "body"_a, returns_self, changes_self)
        .def(
            "repeat_while",
            [](Circuit& self, const Classical& condition, const PythonBody& body) -> Circuit& {
                return self.repeat_while(condition, to_body(body));
            },
            "condition"_a, "body"_a, returns_self, changes_self)
        .def(
            "for_each",
            [](Circuit& self, const std::vector<std::int64_t>& values, const PythonTurn& body) -> Circuit& {
                return self.for_each(values,
                                     [&](Circuit& inner, const Classical& value) { call_body(body, inner, value); });
            },
            "values"_a, "body"_a, returns_self, changes_self, "`body` also gets the variable that takes each value.")
        .def("break_loop", &Circuit::break_loop, returns_self, changes_self)
        .def("continue_loop", &Circuit::continue_loop, returns_self, changes_self)
        .def(
            "add_variable",
            [](Circuit& self, std::string name, const ClassicalLike& initial) {
                return self.add_variable(std::move(name), to_classical(initial));
            },
            "name"_a, "initial"_a, changes_self, "With the type and the value of `initial`. It is part of no outcome.")
        .def(
            "assign",
            [](Circuit& self, const Classical& place, const ClassicalLike& value) -> Circuit& {
                return self.assign(place, to_classical(value));
            },
            "place"_a, "value"_a, returns_self, changes_self,
            "`place` is bits of the circuit, a variable, or one bit of either.");
}

} // namespace kronket::python
