// Dense linear algebra. As in BLAS, an operand whose factor is 0 is not read.
#pragma once

#include <kronket/compute/buffer.hpp>

namespace kronket::compute {

/// What a kernel does to a matrix before using it.
enum class Transform { none, transpose, adjoint };

namespace detail {

/// factor * transform(matrix)
struct Term {
    Complex factor;
    Array matrix;
    Transform transform = Transform::none;
};

void dot(const Array& a, const Array& b, const Array& out);
void kron(const Array& a, const Array& b, const Array& out);
void kron_2x2(const Array& a, const Array& gate, const Array& out);
void embed(const Array& gate, std::span<const int> targets, std::uint64_t controls, const Array& out);
void geam(const Term& a, const Term& b, const Array& out);
void gemv(const Term& a, const Array& x, Complex beta, const Array& y);
void ger(Complex alpha, const Array& x, const Array& y, const Array& a);
void axpy(Complex alpha, const Array& x, const Array& y);
void scale(Complex alpha, const Array& x);
Complex trace(const Array& a);
Complex inner(const Array& x, const Array& y);
double nrm2(const Array& x);
double asum(const Array& x);
std::size_t amax(const Array& x);

} // namespace detail

/// out = a b, for any m by k and k by n.
template <Number T>
void dot(const MatrixView<const T>& a, const MatrixView<const T>& b, const MatrixView<T>& out) {
    detail::dot(a.array(), b.array(), out.array());
}

/// out = a b, summed in 32 bits and wrapping modulo 2^32.
template <Integer T>
void dot(const MatrixView<const T>& a, const MatrixView<const T>& b, const MatrixView<std::int32_t>& out) {
    detail::dot(a.array(), b.array(), out.array());
}

/// The Kronecker product: the block of `out` at (i, j) is a(i, j) b.
template <Number T>
void kron(const MatrixView<const T>& a, const MatrixView<const T>& b, const MatrixView<T>& out) {
    detail::kron(a.array(), b.array(), out.array());
}

/// kron for a `gate` that is 2 by 2.
template <Number T>
void kron_2x2(const MatrixView<const T>& a, const MatrixView<const T>& gate, const MatrixView<T>& out) {
    detail::kron_2x2(a.array(), gate.array(), out.array());
}

/// out = alpha transform_a(a) + beta transform_b(b). `out` may be an operand that is not transformed.
template <Number T>
void geam(std::type_identity_t<T> alpha, const MatrixView<const T>& a, std::type_identity_t<T> beta,
          const MatrixView<const T>& b, const MatrixView<T>& out, Transform transform_a = Transform::none,
          Transform transform_b = Transform::none) {
    detail::geam({alpha, a.array(), transform_a}, {beta, b.array(), transform_b}, out.array());
}

/// y = alpha transform(a) x + beta y.
template <Number T>
void gemv(std::type_identity_t<T> alpha, const MatrixView<const T>& a, const VectorView<const T>& x,
          std::type_identity_t<T> beta, const VectorView<T>& y, Transform transform = Transform::none) {
    detail::gemv({alpha, a.array(), transform}, x.array(), beta, y.array());
}

/// a(i, j) += alpha x[i] conj(y[j]).
template <Number T>
void ger(std::type_identity_t<T> alpha, const VectorView<const T>& x, const VectorView<const T>& y,
         const MatrixView<T>& a) {
    detail::ger(alpha, x.array(), y.array(), a.array());
}

/// y += alpha x. `y` may be `x`.
template <Number T>
void axpy(std::type_identity_t<T> alpha, const VectorView<const T>& x, const VectorView<T>& y) {
    detail::axpy(alpha, x.array(), y.array());
}

/// x *= alpha.
template <Number T>
void scale(std::type_identity_t<T> alpha, const VectorView<T>& x) {
    detail::scale(alpha, x.array());
}

/// The sum of conj(x[i]) y[i]: a double for real vectors, a Complex for complex ones.
template <Number T>
[[nodiscard]] auto inner(const VectorView<const T>& x, const VectorView<const T>& y) {
    const Complex product = detail::inner(x.array(), y.array());
    if constexpr (Real<T>) {
        return product.real();
    } else {
        return product;
    }
}

/// The Euclidean norm. The squares neither overflow nor underflow.
template <Number T>
[[nodiscard]] double nrm2(const VectorView<const T>& x) {
    return detail::nrm2(x.array());
}

/// The sum of |x[i]|. For complex values it sums |re| + |im|, as BLAS does.
template <Number T>
[[nodiscard]] double asum(const VectorView<const T>& x) {
    return detail::asum(x.array());
}

/// The index, from 0, of the first element of the largest modulus; or of the first NaN, if there is one.
/// @throws InputError if `x` is empty.
template <Number T>
[[nodiscard]] std::size_t amax(const VectorView<const T>& x) {
    return detail::amax(x.array());
}

} // namespace kronket::compute
