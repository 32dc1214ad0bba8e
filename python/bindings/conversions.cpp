// Between Python's values and the library's.
#include "python/bindings/bindings.hpp"

#include <kronket/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

bool nanobind::detail::type_caster<double>::from_python(handle source, std::uint32_t flags,
                                                        cleanup_list* /*cleanup*/) noexcept {
    const bool is_plain = PyFloat_CheckExact(source.ptr()) != 0;
    if (!is_plain && ((flags & cast_flags::convert) == 0 || PyNumber_Check(source.ptr()) == 0)) {
        return false;
    }
    const object imaginary = is_plain ? none() : getattr(source, "imag", none());
    const bool is_real = imaginary.is_none() || PyObject_IsTrue(imaginary.ptr()) == 0;
    value = is_real ? PyFloat_AsDouble(is_plain ? source.ptr() : getattr(source, "real", source).ptr()) : 0;
    const bool has_failed = PyErr_Occurred() != nullptr;
    PyErr_Clear();
    return is_real && !has_failed;
}

bool nanobind::detail::type_caster<kronket::Bindings>::from_python(handle source, std::uint32_t flags,
                                                                   cleanup_list* cleanup) noexcept {
    if (dict_caster::from_python(source, flags, cleanup)) {
        return true;
    }
    if (!hasattr(source, "items")) {
        return false;
    }
    try {
        dict named;
        for (const handle item : source.attr("items")()) {
            const object key = item[0];
            named[getattr(key, "name", key)] = item[1];
        }
        return named.size() == len(source) && dict_caster::from_python(named, flags, cleanup);
    } catch (...) {
        return false;
    }
}

namespace kronket::python {
namespace {

using ContiguousArray = nb::ndarray<const Complex, nb::c_contig, nb::device::cpu>;

ContiguousArray to_contiguous(const ArrayLike& array, std::size_t dimensions, std::string_view needed) {
    const nb::object converted = nb::module_::import_("numpy").attr("asarray")(array, "complex128", "C");
    auto result = nb::cast<ContiguousArray>(converted);
    if (result.ndim() != dimensions || result.shape(0) != result.shape(dimensions - 1)) {
        throw InputError(fmt::format("{} is needed, but this array has the shape {}", needed,
                                     nb::repr(converted.attr("shape")).c_str()));
    }
    return result;
}

} // namespace

Angle to_angle(const AngleLike& angle) {
    return std::visit([](const auto& value) { return Angle(value); }, angle);
}

PauliSum to_pauli_sum(const Observable& observable) {
    if (const auto* foreign = std::get_if<SparsePauliOp>(&observable)) {
        return nb::cast<PauliSum>(nb::module_::import_("kronket._foreign").attr("to_pauli_sum")(*foreign));
    }
    const auto* text = std::get_if<std::string>(&observable);
    return text != nullptr ? PauliSum::parse(*text) : std::get<PauliSum>(observable);
}

std::vector<PauliSum> to_pauli_sums(const Observables& observables) {
    if (const auto* one = std::get_if<Observable>(&observables)) {
        return {to_pauli_sum(*one)};
    }
    std::vector<PauliSum> sums;
    std::ranges::transform(std::get<1>(observables), std::back_inserter(sums), to_pauli_sum);
    return sums;
}

Bindings to_bindings(const Values& values, std::span<const std::string> names, std::string_view argument) {
    if (const auto* named = std::get_if<Bindings>(&values)) {
        return *named;
    }
    const auto& numbers = std::get<std::vector<double>>(values);
    if (numbers.size() != names.size()) {
        throw InputError(fmt::format("{} has {}, but the circuit has {}", argument,
                                     text::count(numbers.size(), "value"), text::count(names.size(), "parameter")));
    }
    Bindings bindings;
    for (std::size_t index = 0; index < names.size(); ++index) {
        bindings.emplace(names[index], numbers[index]);
    }
    return bindings;
}

Bindings to_bindings(const Values& values, const Circuit& circuit) {
    const auto* named = std::get_if<Bindings>(&values);
    return named != nullptr ? *named : to_bindings(values, circuit.parameters(), "parameters");
}

std::int64_t to_count(const Count& count, std::string_view argument) {
    const auto* real = std::get_if<double>(&count);
    if (real != nullptr && (*real != std::trunc(*real) || std::abs(*real) >= 0x1p63)) {
        throw InputError(fmt::format("{} must be a whole number below 2^63, not {}", argument, *real));
    }
    return real != nullptr ? static_cast<std::int64_t>(*real) : std::get<std::int64_t>(count);
}

BasisIndex to_index(const Integer& index) {
    return BasisIndex::parse(nb::repr(index.attr("__index__")()).c_str());
}

std::vector<Complex> to_vector(const ArrayLike& array) {
    const auto numbers = to_contiguous(array, 1, "a vector");
    return {numbers.data(), numbers.data() + numbers.size()};
}

Operator to_matrix(const ArrayLike& array) {
    const auto numbers = to_contiguous(array, 2, "a square matrix");
    return Operator::from_entries({numbers.data(), numbers.data() + numbers.size()});
}

NumpyArray to_numpy(std::vector<Complex> numbers) {
    auto holder = std::make_unique<std::vector<Complex>>(std::move(numbers));
    const std::span held = *holder;
    return {held.data(), {held.size()}, to_owner(holder)};
}

NumpyArray to_numpy(Operator matrix) {
    auto holder = std::make_unique<Operator>(std::move(matrix));
    const std::size_t side = holder->dimension();
    auto* entries = const_cast<Complex*>(holder->entries().data()); // No one else sees this Operator.
    return {entries, {side, side}, to_owner(holder)};
}

nb::ndarray<nb::numpy, std::uint8_t> to_numpy(Samples samples) {
    auto holder = std::make_unique<Samples>(std::move(samples));
    Samples& held = *holder;
    return {held.values.data(), {held.shots, held.bits}, to_owner(holder)};
}

} // namespace kronket::python
