// What the files of the extension module share: their entry points, and the types that Python arguments take.
#pragma once

#include <kronket/simulator.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>

/// Refuses a number with an imaginary part, which NumPy's conversion to a float would drop.
template <>
struct nanobind::detail::type_caster<double> {
    NB_TYPE_CASTER(double, const_name("float"))

    bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept;

    static handle from_cpp(double number, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
        return PyFloat_FromDouble(number);
    }
};

/// A key may also be a Parameter, or anything else that has a `name`.
template <>
struct nanobind::detail::type_caster<kronket::Bindings> : dict_caster<kronket::Bindings, std::string, double> {
    static constexpr auto Name = // NOLINT(readability-identifier-naming)
        io_name("collections.abc.Mapping[str, float] | collections.abc.Mapping[kronket._core.Parameter, float]",
                "dict[str, float]");

    // NOLINTNEXTLINE(*-shadowing-base-method): nanobind finds it by this name.
    bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept;
};

namespace kronket::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_warning(nb::module_& module);
void bind_gates(nb::module_& module);
void bind_noise(nb::module_& module);
void bind_observables(nb::module_& module);
void bind_circuit(nb::module_& module);
void bind_control(nb::module_& module, nb::class_<Circuit>& circuit);
void bind_qasm(nb::module_& module);
void bind_library(nb::module_& module);
void bind_results(nb::module_& module);
void bind_state(nb::module_& module);
void add_arrays(nb::class_<State>& type);
void bind_checkpoint(nb::module_& module);
void bind_simulator(nb::module_& module);
void bind_evaluation(nb::class_<Simulator>& simulator);
void bind_pictures(nb::module_& module);

/// Once all is bound, makes each function say in one sentence why it refuses its arguments.
void explain_misuse(nb::module_& module);

/// Raises a KronketWarning at the caller's line.
void warn(const std::string& message);

/// Raises each warning of these runs once, but not those of `circuit`, which were raised when it was read.
void warn(std::span<const Result> results, const Circuit& circuit);

/// For a builder, which returns the object that it was called on.
inline constexpr auto returns_self = nb::rv_policy::none;

inline bool lists_paulis(PyObject* object) {
    return nb::hasattr(object, "to_sparse_list");
}

class SparsePauliOp : public nb::object {
    NB_OBJECT_DEFAULT(SparsePauliOp, object, "kronket._foreign.SparsePauliOp", lists_paulis)
};

using AngleLike = std::variant<double, Angle>;
using Observable = std::variant<PauliSum, std::string, SparsePauliOp>;
using Observables = std::variant<Observable, std::vector<Observable>>;

/// Those of a circuit's parameters: by name, or in the circuit's order.
using Values = std::variant<Bindings, std::vector<double>>;

/// An integer, which people also write as 1e6.
using Count = std::variant<std::int64_t, double>;

[[nodiscard]] Angle to_angle(const AngleLike& angle);
[[nodiscard]] PauliSum to_pauli_sum(const Observable& observable);
[[nodiscard]] std::vector<PauliSum> to_pauli_sums(const Observables& observables);

/// Both throw an InputError that names the `argument`.
[[nodiscard]] Bindings to_bindings(const Values& values, std::span<const std::string> names, std::string_view argument);
[[nodiscard]] std::int64_t to_count(const Count& count, std::string_view argument);

/// For the argument `parameters`.
[[nodiscard]] Bindings to_bindings(const Values& values, const Circuit& circuit);

/// An integer of any width, or one of NumPy's.
class Integer : public nb::object {
    NB_OBJECT_DEFAULT(Integer, object, "typing.SupportsIndex", PyIndex_Check)
};

[[nodiscard]] BasisIndex to_index(const Integer& index);

inline bool is_anything(PyObject* /*object*/) {
    return true;
}

/// NumPy decides whether it is an array.
class ArrayLike : public nb::object {
    NB_OBJECT_DEFAULT(ArrayLike, object, "numpy.typing.ArrayLike", is_anything)
};

using NumpyArray = nb::ndarray<nb::numpy, Complex>;

/// @throws InputError unless the array has the right shape.
[[nodiscard]] std::vector<Complex> to_vector(const ArrayLike& array);
[[nodiscard]] Operator to_matrix(const ArrayLike& array);

/// Hands `holder` to Python, which frees it with the last array that uses it.
template <typename Holder>
[[nodiscard]] nb::capsule to_owner(std::unique_ptr<Holder>& holder) {
    return nb::capsule(holder.release(), [](void* held) noexcept { delete static_cast<Holder*>(held); });
}

/// The array owns `numbers`, so nothing is copied.
[[nodiscard]] NumpyArray to_numpy(std::vector<Complex> numbers);
[[nodiscard]] NumpyArray to_numpy(Operator matrix);
[[nodiscard]] nb::ndarray<nb::numpy, std::uint8_t> to_numpy(Samples samples);

template <typename Value>
using List = nb::typed<nb::list, Value>;

template <typename Value>
using Dict = nb::typed<nb::dict, std::string, Value>;

template <typename Value>
[[nodiscard]] Dict<Value> to_dict(const OutcomeMap<Value>& outcomes) {
    nb::dict dict;
    for (const auto& [key, value] : outcomes) {
        dict[nb::str(key.data(), key.size())] = value;
    }
    return dict;
}

/// A Result, and those of its fields that have become Python values.
struct CachedResult {
    Result result;
    nb::dict cache = {};
};

} // namespace kronket::python
