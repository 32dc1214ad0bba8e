// Dense operators on qubits, and their products.
#pragma once

#include <kronket/backend.hpp>

#include <cstddef>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <vector>

namespace kronket {

/// A 2^n by 2^n complex matrix; qubit 0 is the least significant bit of its row and column indices.
class Operator {
public:
    /// The number 1, an operator on no qubits.
    Operator() = default;

    /// From rows: `Operator{{0, 1}, {1, 0}}`.
    /// @throws InputError unless they form a square whose side is a power of two.
    Operator(std::initializer_list<std::initializer_list<Complex>> rows);

    /// From 4^n entries in row-major order.
    /// @throws InputError for any other count.
    [[nodiscard]] static Operator from_entries(std::vector<Complex> entries);

    /// @throws ResourceError if it cannot fit in memory.
    [[nodiscard]] static Operator identity(int num_qubits);

    [[nodiscard]] int num_qubits() const { return num_qubits_; }
    [[nodiscard]] std::size_t dimension() const { return std::size_t{1} << num_qubits_; }

    /// Row-major.
    [[nodiscard]] std::span<const Complex> entries() const { return entries_; }

    /// @throws InputError if either index is out of range.
    [[nodiscard]] Complex operator()(std::size_t row, std::size_t column) const;

    [[nodiscard]] Operator adjoint() const;
    [[nodiscard]] Complex trace() const;

    /// Whether every entry of its product with its adjoint is within `tolerance` of the identity's.
    [[nodiscard]] bool is_unitary(double tolerance = 1e-10) const;

    /// Acts only where `num_controls` new low qubits are all 1, so the controls are its first operands.
    /// @throws InputError if `num_controls` is negative; ResourceError if the result cannot fit in memory.
    [[nodiscard]] Operator controlled(int num_controls = 1) const;

    /// An operator on `num_qubits` qubits: this one with its qubit j on `qubits[j]`, and the identity on the others.
    /// @throws InputError unless `qubits` are distinct, in range and as many as this operator's.
    [[nodiscard]] Operator embedded(const std::vector<int>& qubits, int num_qubits) const;

    /// The product with a column of amplitudes.
    /// @throws InputError unless there are dimension() of them.
    [[nodiscard]] std::vector<Complex> apply(const std::vector<Complex>& amplitudes) const;

    /// Exact equality; distance() allows for rounding.
    bool operator==(const Operator& other) const = default;

private:
    Operator(int num_qubits, std::vector<Complex> entries);

    int num_qubits_ = 0;
    std::vector<Complex> entries_ = {1.0};
};

/// The matrix product, so `b` acts first.
/// @throws InputError if their sizes differ.
[[nodiscard]] Operator dot(const Operator& a, const Operator& b);

/// The tensor product, with `b` on the low qubits.
[[nodiscard]] Operator kron(const Operator& a, const Operator& b);

/// kron(a, gate) for a one-qubit `gate`.
/// @throws InputError if `gate` is not 2 by 2.
[[nodiscard]] Operator kron_2x2(const Operator& a, const Operator& gate);

/// @throws InputError if their sizes differ.
[[nodiscard]] Operator operator+(const Operator& a, const Operator& b);
[[nodiscard]] Operator operator-(const Operator& a, const Operator& b);

[[nodiscard]] Operator operator*(Complex factor, const Operator& a);
[[nodiscard]] Operator operator*(const Operator& a, Complex factor);

/// The Frobenius norm of a - b.
/// @throws InputError if their sizes differ.
[[nodiscard]] double distance(const Operator& a, const Operator& b);

/// A line for each row, in aligned columns, with the stream's precision.
std::ostream& operator<<(std::ostream& stream, const Operator& matrix);

} // namespace kronket
