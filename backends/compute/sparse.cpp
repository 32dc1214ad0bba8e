// Checks sparse matrices as they are made, so that no kernel reads outside a buffer, and starts their kernels.
#include "backends/compute/checks.hpp"
#include "backends/compute/driver.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <limits>

namespace kronket::compute::detail {
namespace {

void check_row_starts(std::span<const int> row_starts, std::size_t rows, std::size_t entries) {
    if (row_starts.size() != rows + 1) {
        throw InputError(fmt::format("a sparse matrix of {} rows needs {} row starts, but has {}", rows, rows + 1,
                                     row_starts.size()));
    }
    if (row_starts.front() != 0 || std::cmp_not_equal(row_starts.back(), entries)) {
        throw InputError(fmt::format("the row starts of a sparse matrix with {0} entries must run from 0 to {0}, but "
                                     "run from {1} to {2}",
                                     entries, row_starts.front(), row_starts.back()));
    }
    if (const auto fall = std::ranges::is_sorted_until(row_starts); fall != row_starts.end()) {
        throw InputError(fmt::format("row {} of a sparse matrix starts at entry {}, but ends at {}",
                                     fall - row_starts.begin() - 1, *(fall - 1), *fall));
    }
}

void check_layout(std::size_t rows, std::size_t columns, std::span<const int> row_starts,
                  std::span<const int> column_indices, std::size_t values) {
    constexpr std::size_t largest_side = std::numeric_limits<int>::max();
    if (rows > largest_side || columns > largest_side) {
        throw InputError(fmt::format("a sparse matrix has 0 to {} rows and columns, so it cannot be {} by {}",
                                     largest_side, static_cast<std::ptrdiff_t>(rows),
                                     static_cast<std::ptrdiff_t>(columns)));
    }
    if (column_indices.size() != values) {
        throw InputError(
            fmt::format("a sparse matrix has {} column indices, but {} values", column_indices.size(), values));
    }
    check_row_starts(row_starts, rows, values);
    for (std::size_t entry = 0; entry < column_indices.size(); ++entry) {
        if (column_indices[entry] < 0 || std::cmp_greater_equal(column_indices[entry], columns)) {
            throw InputError(fmt::format("entry {} of a sparse matrix is in column {}, but there are {} columns", entry,
                                         column_indices[entry], columns));
        }
    }
}

} // namespace

// cuSPARSE expects each place to hold one entry at most.
template <Number T>
Sparse make_sparse(const Device& device, std::size_t rows, std::size_t columns, std::span<const int> row_starts,
                   std::span<const int> column_indices, std::span<const T> values) {
    check_layout(rows, columns, row_starts, column_indices, values.size());
    std::vector<int> starts = {0};
    std::vector<int> indices;
    std::vector<T> sums;
    std::vector<std::pair<int, int>> places;
    for (std::size_t row = 0; row < rows; ++row) {
        places.clear();
        for (int entry = row_starts[row]; entry < row_starts[row + 1]; ++entry) {
            places.emplace_back(column_indices[entry], entry);
        }
        std::ranges::sort(places);
        for (const auto& [column, entry] : places) {
            if (std::ssize(indices) > starts.back() && indices.back() == column) {
                sums.back() += values[entry];
            } else {
                indices.push_back(column);
                sums.push_back(values[entry]);
            }
        }
        starts.push_back(static_cast<int>(indices.size()));
    }
    return {rows, columns, Buffer(device, starts).array(), Buffer(device, indices).array(),
            Buffer(device, sums).array()};
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KRONKET_INSTANTIATE(T)                                                                                         \
    template Sparse make_sparse(const Device&, std::size_t, std::size_t, std::span<const int>, std::span<const int>,   \
                                std::span<const T>);
// NOLINTEND(bugprone-macro-parentheses)

KRONKET_INSTANTIATE(float)
KRONKET_INSTANTIATE(double)
KRONKET_INSTANTIATE(std::complex<float>)
KRONKET_INSTANTIATE(std::complex<double>)
#undef KRONKET_INSTANTIATE

void dot(const Sparse& a, const Array& b, const Array& out) {
    const Checks check("dot");
    const Array outline{a.values.memory, a.values.type, 0, a.rows, a.columns};
    check.shape({"b", b}, a.columns, b.columns, {"a", outline});
    check.shape({"out", out}, a.rows, b.columns, {"a", outline}, {"b", b});
    check.same_device({"a", a.values}, {"b", b});
    check.apart({"b", b}, {"out", out});
    out.clear();
    if (a.values.size() != 0 && out.size() != 0) {
        out.driver().routines().sparse_dot(a, b, out);
    }
}

void entry_rows(const Sparse& a, const Array& out) {
    const Checks check("entry_rows");
    check.same_length({"a", a.values}, {"out", out});
    check.same_device({"a", a.values}, {"out", out});
    if (out.size() != 0) {
        out.driver().routines().entry_rows(a, out);
    }
}

} // namespace kronket::compute::detail
