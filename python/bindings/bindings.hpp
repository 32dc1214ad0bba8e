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

#include <span>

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
void bind_simulator(nb::module_& module);
void bind_evaluation(nb::class_<Simulator>& simulator);
void bind_pictures(nb::module_& module);

/// Raises a KronketWarning at the caller's line.
void warn(const std::string& message);

/// Raises each warning of these runs once, but not those of `circuit`, which were raised when it was read.
void warn(std::span<const Result> results, const Circuit& circuit);

/// For a builder, which returns the object that it was called on.
inline constexpr auto returns_self = nb::rv_policy::none;

using AngleLike = std::variant<double, Angle>;
using Observable = std::variant<PauliSum, std::string>;

[[nodiscard]] Angle to_angle(const AngleLike& angle);
[[nodiscard]] PauliSum to_pauli_sum(const Observable& observable);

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

/// The array owns `numbers`, so nothing is copied.
[[nodiscard]] NumpyArray to_numpy(std::vector<Complex> numbers);
[[nodiscard]] NumpyArray to_numpy(Operator matrix);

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
