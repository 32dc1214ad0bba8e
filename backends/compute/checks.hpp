// The argument checks of the compute layer. Each error names the kernel and both sides.
#pragma once

#include <kronket/compute/array.hpp>

#include <string>
#include <string_view>

namespace kronket::compute::detail {

/// "cuda device 0"
[[nodiscard]] std::string describe(const Device& device);

/// An argument, under the name that the public header gives it.
struct Named {
    std::string_view name;
    const Array& array;
};

/// Each check throws InputError.
class Checks {
public:
    explicit Checks(std::string_view kernel) : kernel_(kernel) {}

    void same_device(Named a, Named b) const;
    void same_length(Named a, Named b) const;

    /// On one device, and with no element in common.
    void apart(Named input, Named output) const;

    /// On one device, and either apart or the very same elements.
    void apart_or_same(Named input, Named output) const;

    /// `reason` is the argument that decides the shape.
    void shape(Named actual, std::size_t rows, std::size_t columns, Named reason) const;
    void shape(Named actual, std::size_t rows, std::size_t columns, Named reason, Named other_reason) const;

private:
    std::string_view kernel_;
};

/// a * b, or the largest size if that overflows, which no array has.
[[nodiscard]] std::size_t saturating_product(std::size_t a, std::size_t b);

} // namespace kronket::compute::detail
