// Conversions to and from Eigen. This header is opt-in, and its user links Eigen3::Eigen.
#pragma once

#include <kronket/error.hpp>
#include <kronket/state.hpp>

#include <Eigen/Core>

#include <string>

namespace kronket {

namespace detail {
using RowMajorMatrix = Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Derived>
std::string describe_shape(const Eigen::MatrixBase<Derived>& matrix) {
    return std::to_string(matrix.rows()) + " by " + std::to_string(matrix.cols());
}

template <class Derived>
std::vector<Complex> row_major_entries(const Eigen::MatrixBase<Derived>& matrix) {
    std::vector<Complex> entries(static_cast<std::size_t>(matrix.size()));
    Eigen::Map<RowMajorMatrix>(entries.data(), matrix.rows(), matrix.cols()) = matrix.template cast<Complex>();
    return entries;
}
} // namespace detail

[[nodiscard]] inline Eigen::MatrixXcd to_eigen(const Operator& matrix) {
    const auto side = static_cast<Eigen::Index>(matrix.dimension());
    return Eigen::Map<const detail::RowMajorMatrix>(matrix.entries().data(), side, side);
}

/// @throws ResourceError if the amplitudes do not fit in the host's memory.
[[nodiscard]] inline Eigen::VectorXcd to_eigen(const State& state) {
    const std::vector<Complex> amplitudes = state.to_vector();
    return Eigen::Map<const Eigen::VectorXcd>(amplitudes.data(), std::ssize(amplitudes));
}

/// From any real or complex matrix expression.
/// @throws InputError unless it is a square whose side is a power of two.
template <class Derived>
[[nodiscard]] Operator to_operator(const Eigen::MatrixBase<Derived>& matrix) {
    const Eigen::Index side = matrix.rows();
    if (matrix.cols() != side || side == 0 || (side & (side - 1)) != 0) {
        throw InputError("an operator is a square whose side is a power of two, not " + detail::describe_shape(matrix));
    }
    return Operator::from_entries(detail::row_major_entries(matrix));
}

/// From any real or complex vector expression, for Simulator::prepare().
/// @throws InputError unless it is one column or one row.
template <class Derived>
[[nodiscard]] std::vector<Complex> to_amplitudes(const Eigen::MatrixBase<Derived>& vector) {
    if (vector.rows() != 1 && vector.cols() != 1) {
        throw InputError("amplitudes are one column or one row, not " + detail::describe_shape(vector));
    }
    return detail::row_major_entries(vector);
}

} // namespace kronket
