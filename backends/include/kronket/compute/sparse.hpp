// Sparse matrices in compressed row form.
#pragma once

#include <kronket/compute/buffer.hpp>

namespace kronket::compute {

namespace detail {

struct Sparse {
    std::size_t rows = 0;
    std::size_t columns = 0;
    Array row_starts;
    Array column_indices;
    Array values;
};

template <Number T>
Sparse make_sparse(const Device& device, std::size_t rows, std::size_t columns, std::span<const int> row_starts,
                   std::span<const int> column_indices, std::span<const T> values);
void dot(const Sparse& a, const Array& b, const Array& out);
void entry_rows(const Sparse& a, const Array& out);

} // namespace detail

/// A matrix on a device, in compressed sparse row (CSR) form. It never changes, so copies share its memory.
template <Number T>
class SparseMatrix {
public:
    /// Row r holds the entries from `row_starts[r]` up to `row_starts[r + 1]`, in any order.
    /// Entries in one place are added up and stored as one.
    /// @throws InputError unless `row_starts` has `rows` + 1 values that rise from 0 to the number of entries,
    /// and each entry has a value and a column in range.
    SparseMatrix(const Device& device, std::size_t rows, std::size_t columns, const std::vector<int>& row_starts,
                 const std::vector<int>& column_indices, const std::vector<T>& values)
        : sparse_(detail::make_sparse<T>(device, rows, columns, row_starts, column_indices, values)) {}

    [[nodiscard]] Device device() const { return sparse_.values.device(); }
    [[nodiscard]] std::size_t rows() const { return sparse_.rows; }
    [[nodiscard]] std::size_t columns() const { return sparse_.columns; }
    [[nodiscard]] std::size_t num_entries() const { return sparse_.values.size(); }

    [[nodiscard]] const detail::Sparse& arrays() const { return sparse_; }

private:
    detail::Sparse sparse_;
};

/// out = a b
template <Number T>
void dot(const SparseMatrix<T>& a, const MatrixView<const T>& b, const MatrixView<T>& out) {
    detail::dot(a.arrays(), b.array(), out.array());
}

/// The row of each stored entry.
template <Number T>
void entry_rows(const SparseMatrix<T>& a, const VectorView<std::int32_t>& out) {
    detail::entry_rows(a.arrays(), out.array());
}

} // namespace kronket::compute
