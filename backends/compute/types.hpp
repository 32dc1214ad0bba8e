// From an array's run-time element type to a C++ type.
#pragma once

#include <kronket/compute/array.hpp>

namespace kronket::compute::detail {

[[nodiscard]] constexpr bool is_integer(Type type) {
    return type == Type::int8 || type == Type::int16 || type == Type::int32;
}

[[nodiscard]] constexpr bool is_complex(Type type) {
    return type == Type::complex64 || type == Type::complex128;
}

[[nodiscard]] constexpr bool is_double(Type type) {
    return type == Type::float64 || type == Type::complex128;
}

/// The type of a number's real part.
[[nodiscard]] constexpr Type real_type(Type type) {
    return is_double(type) ? Type::float64 : Type::float32;
}

[[nodiscard]] constexpr Type amplitude_type(Precision precision) {
    return precision == Precision::single ? Type::complex64 : Type::complex128;
}

// Each of these calls `body` with a value of the type.

template <class Body>
auto with_integer(Type type, const Body& body) {
    if (type == Type::int8) {
        return body(std::int8_t{0});
    }
    return type == Type::int16 ? body(std::int16_t{0}) : body(std::int32_t{0});
}

template <class Body>
auto with_real(Type type, const Body& body) {
    return is_double(type) ? body(0.0) : body(0.0F);
}

template <template <class> class ComplexOf = std::complex, class Body>
auto with_number(Type type, const Body& body) {
    if (is_complex(type)) {
        return is_double(type) ? body(ComplexOf<double>()) : body(ComplexOf<float>());
    }
    return with_real(type, body);
}

[[nodiscard]] inline std::size_t element_bytes(Type type) {
    const auto size = [](auto value) { return sizeof value; };
    return is_integer(type) ? with_integer(type, size) : with_number(type, size);
}

/// A factor in the type of the array that it multiplies.
template <class T>
[[nodiscard]] T factor_as(Complex factor) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(factor.real());
    } else {
        return static_cast<T>(factor);
    }
}

} // namespace kronket::compute::detail
