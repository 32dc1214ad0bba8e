// Plain loops for small products, Eigen on several threads for large ones.
#include "backends/compute/host_products.hpp"

#include "backends/compute/chunks.hpp"
#include "backends/compute/portable.hpp"

#include <Eigen/Core>

#include <array>
#include <bit>

namespace kronket::compute::host {
namespace {

using portable::multiply;

template <std::size_t side, class T>
void small_dot(const T* a, const T* b, T* out) {
    for (std::size_t row = 0; row < side; ++row) {
        std::array<T, side> sums{};
        for (std::size_t inner = 0; inner < side; ++inner) {
            for (std::size_t column = 0; column < side; ++column) {
                sums[column] += multiply(a[row * side + inner], b[inner * side + column]);
            }
        }
        std::copy(sums.begin(), sums.end(), out + row * side);
    }
}

/// Threads take square blocks of the result. Their size follows from the shapes alone, and so does the rounding.
template <class T>
void large_dot(Dense<T> a, Dense<T> b, T* out) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const Eigen::Map<const Matrix> left(a.data, a.rows, a.columns);
    const Eigen::Map<const Matrix> right(b.data, b.rows, b.columns);
    Eigen::Map<Matrix> product(out, a.rows, b.columns);
    const auto fill_block = [&](Index row, Index column, Index height, Index width) {
        product.block(row, column, height, width).noalias() =
            left.middleRows(row, height) * right.middleCols(column, width);
    };
    constexpr Index products_worth_threads = 1 << 18;
    if (a.rows * a.columns * b.columns < products_worth_threads) {
        fill_block(0, 0, a.rows, b.columns);
        return;
    }
    const Index side = std::clamp<Index>(std::bit_floor(std::max(a.rows, b.columns) / 4), 32, 256);
    const Index across = detail::divide_up(b.columns, side);
    const Index blocks = detail::divide_up(a.rows, side) * across;
    backends::parallel_for(backends::thread_count(0), blocks, 1, [&](Index block, Index /*end*/) {
        const Index row = block / across * side;
        const Index column = block % across * side;
        fill_block(row, column, std::min<Index>(side, a.rows - row), std::min<Index>(side, b.columns - column));
    });
}

} // namespace

template <class T>
void dot(Dense<T> a, Dense<T> b, T* out) {
    const bool square = a.rows == a.columns && a.rows == b.columns;
    if (square && a.rows == 2) {
        small_dot<2>(a.data, b.data, out);
    } else if (square && a.rows == 4) {
        small_dot<4>(a.data, b.data, out);
    } else {
        large_dot(a, b, out);
    }
}

template <class T>
void kron(Dense<T> a, Dense<T> b, T* out) {
    const std::size_t columns = a.columns * b.columns;
    for_each_row(a.rows * b.rows, columns, [=](std::size_t row) {
        const T* a_row = a.data + row / b.rows * a.columns;
        const T* b_row = b.data + row % b.rows * b.columns;
        T* next = out + row * columns;
        for (std::size_t high = 0; high < a.columns; ++high) {
            const T factor = a_row[high];
            for (std::size_t low = 0; low < b.columns; ++low) {
                *next++ = multiply(factor, b_row[low]);
            }
        }
    });
}

template <class T>
void kron_2x2(Dense<T> a, const T* gate, T* out) {
    const std::array<T, 4> entries = {gate[0], gate[1], gate[2], gate[3]};
    for_each_row(a.rows, 4 * a.columns, [=](std::size_t row) {
        T* upper = out + 4 * row * a.columns;
        T* lower = upper + 2 * a.columns;
        for (std::size_t column = 0; column < a.columns; ++column) {
            const T factor = a.data[row * a.columns + column];
            upper[2 * column] = multiply(factor, entries[0]);
            upper[2 * column + 1] = multiply(factor, entries[1]);
            lower[2 * column] = multiply(factor, entries[2]);
            lower[2 * column + 1] = multiply(factor, entries[3]);
        }
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KRONKET_INSTANTIATE(T)                                                                                         \
    template void dot(Dense<T>, Dense<T>, T*);                                                                         \
    template void kron(Dense<T>, Dense<T>, T*);                                                                        \
    template void kron_2x2(Dense<T>, const T*, T*);
// NOLINTEND(bugprone-macro-parentheses)

KRONKET_INSTANTIATE(float)
KRONKET_INSTANTIATE(double)
KRONKET_INSTANTIATE(std::complex<float>)
KRONKET_INSTANTIATE(std::complex<double>)
#undef KRONKET_INSTANTIATE

} // namespace kronket::compute::host
