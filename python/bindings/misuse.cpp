// Replaces nanobind's list of signatures, when arguments fit none of them, by a sentence from kronket._misuse.
#include "python/bindings/bindings.hpp"

namespace kronket::python {
namespace {

nb::object call_or_explain(const nb::object& function, const nb::args& arguments, const nb::kwargs& keywords) {
    if (PyObject* result = PyObject_Call(function.ptr(), arguments.ptr(), keywords.ptr())) {
        return nb::steal(result);
    }
    nb::python_error error;
    if (error.matches(PyExc_TypeError) &&
        std::string_view(nb::str(error.value()).c_str()).find("(): incompatible function arguments") !=
            std::string_view::npos) {
        const nb::object sentence =
            nb::module_::import_("kronket._misuse").attr("explain")(function, arguments, keywords);
        throw nb::type_error(nb::str(sentence).c_str());
    }
    throw std::move(error);
}

} // namespace

// nanobind has no hook for this, so each function is bound again, under the same signatures, around its old self.
void explain_misuse(nb::module_& module) {
    const nb::module_ helper = nb::module_::import_("kronket._misuse");
    for (const nb::handle entry : helper.attr("functions_of")(module)) {
        const auto [scope, name, function] = nb::cast<std::tuple<nb::object, std::string, nb::object>>(entry);
        const bool is_method = nb::str(function.type().attr("__name__")).equal(nb::str("nb_method"));
        const auto call = [inner = function](const nb::args& arguments, const nb::kwargs& keywords) {
            return call_or_explain(inner, arguments, keywords);
        };
        nb::delattr(scope, name.c_str());
        for (const nb::handle overload : helper.attr("overloads_of")(function)) {
            const auto [signature, documentation] = nb::cast<std::tuple<std::string, std::string>>(overload);
            if (is_method) {
                nb::cpp_function_def(call, nb::scope(scope), nb::name(name.c_str()), nb::sig(signature.c_str()),
                                     documentation.c_str(), nb::is_method());
            } else {
                nb::cpp_function_def(call, nb::scope(scope), nb::name(name.c_str()), nb::sig(signature.c_str()),
                                     documentation.c_str());
            }
        }
    }
}

} // namespace kronket::python
