// Overlaps and partial traces on the CPU. They read a state in blocks that stay in the cache, and need no copy of it.
#include "backends/device.hpp"
#include "backends/support/memory.hpp"
#include "backends/support/threads.hpp"
#include "sim/analysis/contractions.hpp"
#include "sim/analysis/kernels.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <Eigen/Core>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

using hermitian::panel_rows;
using hermitian::PanelColumn;

/// A block has 2^this many amplitudes, unless it needs more to have every row of a density matrix.
constexpr int block_qubits = 12;

constexpr int panel_qubits = lowest_bit(panel_rows);

/// A panel has up to 2^this many columns, so that two fit in the first-level cache; or more, if there are few panels.
int column_qubits_for(int width) {
    return std::max(6, block_qubits - width);
}

/// Up to this width, threads each sum a density matrix of their own. They may share a wider one, in tiles of panels.
constexpr int widest_unshared = 7;
constexpr std::size_t tile_panels = 8;

/// Into how many parts to cut a sum over 2^`blocks` blocks, if each part needs 2^`entries` numbers of its own.
/// Also as a power of two. The number of threads has no say, or rounding would depend on it.
int part_qubits(int blocks, int entries) {
    return std::max(0, std::min({8, blocks - 3, 19 - entries}));
}

std::span<Complex> entries_of(Eigen::MatrixXcd& matrix) {
    return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

/// Arithmetic on these is quicker than on std::complex, which takes care over infinities.
Eigen::Map<const Eigen::Array2d> parts_of(const Complex& number) {
    return Eigen::Map<const Eigen::Array2d>(reinterpret_cast<const double*>(&number));
}

/// For any engine, but for only one thread.
BlockReader slow_block_reader(Engine& engine, std::span<const int> qubits) {
    BitRows offsets{1, std::vector<std::uint64_t>(bit(static_cast<int>(qubits.size())))};
    for (Mask index = 0; index < offsets.words.size(); ++index) {
        offsets.words[index] = move_bits(index, qubits);
    }
    return [&engine, offsets](Mask others, std::span<Complex> block) {
        BitRows indices = offsets;
        for (std::uint64_t& index : indices.words) {
            index |= others;
        }
        std::ranges::copy(engine.amplitudes(indices), block.begin());
        return Complex(1);
    };
}

/// A few columns of a matrix, packed for the product with their own adjoint.
class Panels {
public:
    Panels(std::size_t rows, std::size_t columns)
        : count_(rows / panel_rows), side_(std::clamp<std::size_t>(count_ / 8, 1, tile_panels)), columns_(columns),
          packed_(count_ * columns) {}

    /// `read(first_row, entries)` reads one panel as a BlockReader does.
    template <typename Read>
    void fill(int threads, Read read) {
        backends::parallel_for(threads, count_, side_, [&](std::size_t first, std::size_t end) {
            thread_local std::vector<Complex> entries;
            entries.resize(panel_rows * columns_);
            for (std::size_t index = first; index < end; ++index) {
                hermitian::pack(read(index * panel_rows, std::span(entries)), entries.data(), panel(index));
            }
        });
    }

    /// Adds that product to a row-major matrix, but leaves out most of what lies above the diagonal.
    void add_product(int threads, Complex* matrix) {
        const std::size_t size = count_ * panel_rows;
        const std::size_t across = count_ / side_;
        backends::parallel_for(threads, across * across, 1, [&](std::size_t tile, std::size_t /*end*/) {
            const std::size_t top = (across - 1 - tile / across) * side_;
            const std::size_t left = tile % across * side_;
            for (std::size_t column = left; column < left + side_; ++column) {
                for (std::size_t row = std::max(top, column); row < top + side_; ++row) {
                    hermitian::add_product(panel(row), panel(column), matrix + (row * size + column) * panel_rows,
                                           size);
                }
            }
        });
    }

private:
    std::span<PanelColumn> panel(std::size_t index) { return std::span(packed_).subspan(index * columns_, columns_); }

    std::size_t count_;
    std::size_t side_; ///< Of a tile, in panels.
    std::size_t columns_;
    std::vector<PanelColumn> packed_;
};

/// Makes a row-major matrix Hermitian, from what lies on and below its diagonal.
void mirror(int threads, Complex* matrix, std::size_t size) {
    backends::parallel_for(threads, size, 4 * panel_rows, [&](std::size_t first, std::size_t end) {
        for (std::size_t column = 0; column < end; ++column) {
            for (std::size_t row = std::max(first, column + 1); row < end; ++row) {
                matrix[column * size + row] = std::conj(matrix[row * size + column]);
            }
        }
        for (std::size_t row = first; row < end; ++row) {
            matrix[row * (size + 1)].imag(0);
        }
    });
}

/// For each index into a block of the qubits `from`, the index of that amplitude in a block of the qubits `to`.
std::vector<Eigen::Index> reordering(const std::vector<int>& from, const std::vector<int>& to) {
    std::vector<Eigen::Index> indices = {0};
    for (const int qubit : from) {
        const Eigen::Index step = Eigen::Index{1} << (std::ranges::find(to, qubit) - to.begin());
        for (std::size_t index = 0, count = indices.size(); index < count; ++index) {
            indices.push_back(indices[index] + step);
        }
    }
    return indices;
}

} // namespace

Complex overlap_on_host(Engine& a, Engine& b) {
    HostVector* const left = a.host_vector();
    HostVector* const right = b.host_vector();
    if (left == nullptr || right == nullptr) {
        Complex overlap = 0;
        for_each_pair(a, b, [&](Complex x, Complex y) { overlap += std::conj(x) * y; });
        return overlap;
    }
    if (const auto overlap = left->overlap(*right)) {
        return *overlap;
    }
    require_streamable(a.num_qubits());

    // Some qubits take no memory, or the formats differ, so blocks are written out first.
    // They have the lowest qubits of each state.
    const std::array orders = {left->stored_order(), right->stored_order()};
    std::vector<int> outer = orders[0];
    for (int turn = 0; !outer.empty() && a.num_qubits() - std::ssize(outer) < block_qubits; ++turn) {
        std::erase(outer, orders.at(turn % 2)[turn / 2]);
    }
    const std::array inner = {without(orders[0], outer), without(orders[1], outer)};
    const BlockReader read_left = left->block_reader(inner[0]);
    const BlockReader read_right = right->block_reader(inner[1]);
    const auto partners = reordering(inner[0], inner[1]);

    const std::uint64_t blocks = bit(static_cast<int>(outer.size()));
    std::vector<Complex> parts(bit(part_qubits(lowest_bit(blocks), 0)));
    const std::uint64_t part_size = blocks / parts.size();
    backends::parallel_for(left->threads(), blocks, part_size, [&](std::uint64_t first, std::uint64_t end) {
        Eigen::MatrixXcd x(partners.size(), 1);
        Eigen::MatrixXcd y(x.rows(), 1);
        Complex sum = 0;
        for (std::uint64_t block = first; block < end; ++block) {
            ProgressReporter::poll();
            const Mask others = move_bits(block, outer);
            const Complex factor = std::conj(read_left(others, entries_of(x))) * read_right(others, entries_of(y));
            Eigen::Array2d alike = Eigen::Array2d::Zero();
            Eigen::Array2d crossed = Eigen::Array2d::Zero();
            for (Eigen::Index index = 0; index < x.rows(); ++index) {
                const auto own = parts_of(x(index));
                const auto partner = parts_of(y(partners[index]));
                alike += own * partner;
                crossed += own * partner.reverse();
            }
            sum += factor * Complex(alike.sum(), crossed[0] - crossed[1]);
        }
        parts[first / part_size] = sum;
    });
    return std::accumulate(parts.begin(), parts.end(), Complex());
}

// The amplitudes are a matrix A with a row for each value of `qubits`, and the result is A adjoint(A).
Operator reduce_on_host(Engine& engine, const std::vector<int>& qubits) {
    const auto width = static_cast<int>(qubits.size());
    require_streamable(engine.num_qubits());
    backends::require_host_memory(backends::state_bytes(2 * width, Precision::double_),
                                  fmt::format("a density matrix of {} qubits", width));

    HostVector* const vector = engine.host_vector();
    const auto traced = without(vector != nullptr ? vector->stored_order() : first_qubits(engine.num_qubits()), qubits);
    const int column_qubits = std::min(static_cast<int>(traced.size()), column_qubits_for(width));
    std::vector<int> inner(qubits.begin(), qubits.begin() + panel_qubits);
    inner.insert(inner.end(), traced.begin(), traced.begin() + column_qubits);
    const auto outer = std::span(traced).subspan(column_qubits);
    const BlockReader read = vector != nullptr ? vector->block_reader(inner) : slow_block_reader(engine, inner);

    const int threads = vector != nullptr ? vector->threads() : 1;
    const int cuts = part_qubits(static_cast<int>(outer.size()), 2 * width);
    const int threads_of_part = width <= widest_unshared ? 1 : std::max(1, threads >> cuts);
    const std::uint64_t part_size = bit(static_cast<int>(outer.size()) - cuts);
    const std::size_t count = bit(2 * width);
    std::vector<Complex> entries(count << cuts);
    backends::parallel_for(threads, bit(cuts), 1, [&](std::uint64_t part, std::uint64_t /*end*/) {
        Panels panels(bit(width), bit(column_qubits));
        for (std::uint64_t block = part * part_size; block < (part + 1) * part_size; ++block) {
            ProgressReporter::poll();
            panels.fill(threads_of_part, [&](Mask row, std::span<Complex> panel) {
                return read(move_bits(block, outer) | move_bits(row, qubits), panel);
            });
            panels.add_product(threads_of_part, &entries[part * count]);
        }
    });
    for (std::size_t index = count; index < entries.size(); ++index) {
        entries[index & (count - 1)] += entries[index];
    }
    entries.resize(count);
    entries.shrink_to_fit();
    mirror(threads_of_part, entries.data(), bit(width));
    return Operator::from_entries(std::move(entries));
}

} // namespace kronket::sim
