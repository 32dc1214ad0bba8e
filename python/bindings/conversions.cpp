// Between Python's values and the library's.
#include "python/bindings/bindings.hpp"

#include <fmt/format.h>

#include <memory>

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

/// Hands `holder` to Python, which frees it with the last array that uses it.
template <typename Holder>
nb::capsule to_owner(std::unique_ptr<Holder>& holder) {
    return nb::capsule(holder.release(), [](void* held) noexcept { delete static_cast<Holder*>(held); });
}

} // namespace

Angle to_angle(const AngleLike& angle) {
    return std::visit([](const auto& value) { return Angle(value); }, angle);
}

PauliSum to_pauli_sum(const Observable& observable) {
    const auto* text = std::get_if<std::string>(&observable);
    return text != nullptr ? PauliSum::parse(*text) : std::get<PauliSum>(observable);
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

} // namespace kronket::python
