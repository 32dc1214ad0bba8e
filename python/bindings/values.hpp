// What Python expects of a value: it copies, pickles, compares and describes itself.
#pragma once

#include "python/bindings/bindings.hpp"

#include <kronket/serialization.hpp>

#include <fmt/format.h>

#include <sstream>

namespace kronket::python {

/// As `operator<<` writes it.
template <typename Value>
[[nodiscard]] std::string text_of(const Value& value) {
    std::ostringstream stream;
    stream << value;
    return std::move(stream).str();
}

/// For a type whose C++ copies are independent.
template <typename Value, typename... Bases>
void add_copying(nb::class_<Value, Bases...>& type) {
    type.def("__copy__", [](const Value& self) { return self; })
        .def("__deepcopy__", [](const Value& self, const nb::object&) { return self; }, "memo"_a);
}

/// For a type that to_bytes() takes.
template <typename Value>
void add_pickling(nb::class_<Value>& type) {
    add_copying(type);
    type.def("__getstate__",
             [](const Value& self) {
                 const std::string bytes = to_bytes(self);
                 return nb::bytes(bytes.data(), bytes.size());
             })
        .def("__setstate__", [](Value* self, const nb::bytes& state) {
            new (self) Value(from_bytes<Value>({state.c_str(), state.size()}));
        });
}

enum class Mutable : bool { no, yes };

/// As in Python itself, only a value that cannot change has a hash.
template <typename Value>
void add_equality(nb::class_<Value>& type, Mutable is_mutable) {
    type.def(
        "__eq__", [](const Value& a, const Value& b) { return a == b; }, nb::is_operator(),
        nb::sig("def __eq__(self, other: object, /) -> bool"));
    if (is_mutable == Mutable::yes) {
        type.attr("__hash__") = nb::none();
        return;
    }
    type.def("__hash__", [](const Value& self) {
        std::string text = text_of(self);
        std::erase(text, '-'); // The two zeros are equal.
        return nb::hash(nb::cast(text));
    });
}

/// `str()` gives its text, and `repr()` adds its type and shortens it.
template <typename Value>
void add_text(nb::class_<Value>& type) {
    type.def("__str__", text_of<Value>).def("__repr__", [](nb::pointer_and_handle<Value> self) {
        const nb::object text = nb::module_::import_("textwrap").attr("shorten")(text_of(*self.p), 200);
        return nb::str("<kronket.{}: {}>").format(nb::type<Value>().attr("__name__"), text);
    });
}

} // namespace kronket::python
