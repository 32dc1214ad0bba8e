#include "sim/mps/factors.hpp"

#include "sim/engine/work_meter.hpp"
#include "sim/mps/kernels.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace kronket::sim::mps {
namespace {

/// The rows from `row` on, of the columns from `column` on.
ColumnsOut corner(Matrix& matrix, Index row, Index column) {
    return {matrix.data() + column * matrix.rows() + row, matrix.rows() - row, matrix.cols() - column, matrix.rows()};
}

} // namespace

/// Householder's method. Each step takes the column of which most is left, and leaves its reflection's normal there.
Factors factor(Matrix matrix) {
    constexpr double rounding = 1e-13;
    const Index rows = matrix.rows();
    const Index columns = matrix.cols();
    WorkMeter& meter = WorkMeter::current();
    meter.spend(static_cast<double>(200 + matrix.size()));
    Eigen::VectorXd left = matrix.colwise().squaredNorm();
    const double negligible = rounding * rounding * left.sum();
    std::vector<Index> origins(columns);
    std::iota(origins.begin(), origins.end(), 0);
    Eigen::VectorXcd diagonal(std::min(rows, columns));

    Index rank = 0;
    for (; rank < diagonal.size() && left.tail(columns - rank).sum() > negligible; ++rank) {
        meter.spend(static_cast<double>(100 + (rows - rank + 8) * (columns - rank)));
        const Index pivot = std::max_element(left.data() + rank, left.data() + columns) - left.data();
        matrix.col(rank).swap(matrix.col(pivot));
        std::swap(origins[rank], origins[pivot]);
        auto normal = matrix.col(rank).tail(rows - rank);
        const double length = std::sqrt(left[pivot]);
        const double top = std::sqrt(std::norm(normal[0]));
        diagonal[rank] = top > rounding * rounding * length ? normal[0] * (-length / top) : -length;
        normal[0] -= diagonal[rank];
        normal *= 1 / std::sqrt(length * (length + top));
        reflect(normal.data(), corner(matrix, rank, rank + 1), left.data() + rank + 1);
    }

    const Index kept = std::max<Index>(rank, 1); // Even of the zero matrix.
    Factors factors{Matrix::Identity(rows, kept), Matrix::Zero(kept, columns)};
    for (Index column = 0; column < columns; ++column) {
        const Index above = std::min(column, rank);
        factors.rest.col(origins[column]).head(above) = matrix.col(column).head(above);
    }
    for (Index step = rank; step-- > 0;) {
        meter.spend(static_cast<double>((rows - step) * (kept - step)));
        factors.rest(step, origins[step]) = diagonal[step];
        reflect(&matrix(step, step), corner(factors.basis, step, step), left.data());
    }
    return factors;
}

Matrix product_of(const Eigen::Ref<const Matrix>& left, const Eigen::Ref<const Matrix>& right) {
    Matrix product(left.rows(), right.cols());
    multiply({left.data(), left.rows(), left.cols(), left.outerStride()},
             {right.data(), right.rows(), right.cols(), right.outerStride()}, corner(product, 0, 0));
    return product;
}

Matrix times(const Eigen::Ref<const Matrix>& left, const Eigen::Ref<const Matrix>& right) {
    WorkMeter::current().spend(100 + static_cast<double>(left.size() * right.cols()) / 3);
    return product_of(left, right);
}

} // namespace kronket::sim::mps
