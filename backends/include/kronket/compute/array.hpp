// The untyped form of every view, on which the library works. Nothing in `detail` is for users, or stable.
#pragma once

#include <kronket/compute/device.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace kronket::compute::detail {

enum class Type { none, int8, int16, int32, float32, float64, complex64, complex128 };

template <class T>
inline constexpr Type type_of = Type::none;
template <>
inline constexpr Type type_of<std::int8_t> = Type::int8;
template <>
inline constexpr Type type_of<std::int16_t> = Type::int16;
template <>
inline constexpr Type type_of<std::int32_t> = Type::int32;
template <>
inline constexpr Type type_of<float> = Type::float32;
template <>
inline constexpr Type type_of<double> = Type::float64;
template <>
inline constexpr Type type_of<std::complex<float>> = Type::complex64;
template <>
inline constexpr Type type_of<std::complex<double>> = Type::complex128;

struct Memory;

/// A row-major matrix without gaps; a vector is one column.
struct Array {
    std::shared_ptr<Memory> memory;
    Type type = Type::none;
    std::size_t offset = 0; ///< In bytes.
    std::size_t rows = 0;
    std::size_t columns = 0;

    /// The contents are unspecified.
    [[nodiscard]] static Array allocate(const Device& device, Type type, std::size_t rows, std::size_t columns = 1);

    [[nodiscard]] std::size_t size() const { return rows * columns; }
    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] Device device() const;
    [[nodiscard]] Driver& driver() const;

    [[nodiscard]] Array reshaped(std::size_t new_rows, std::size_t new_columns) const;
    [[nodiscard]] Array flat() const { return reshaped(size(), 1); }
    [[nodiscard]] Array slice(std::size_t first_row, std::size_t count) const;

    /// A flat array in which each complex number is two real ones.
    [[nodiscard]] Array real_parts() const;

    void write(const void* source, std::size_t count) const;
    void read(void* destination) const;
    void clear() const;

    /// @throws ResourceError if the host has no room for a copy.
    void require_host_room() const;
};

void copy(const Array& source, const Array& destination);

} // namespace kronket::compute::detail
