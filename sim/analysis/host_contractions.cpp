// Overlaps and partial traces on the CPU. They read a state in blocks that stay in the cache, and need no copy of it.
#include "backends/device.hpp"
#include "backends/support/memory.hpp"
#include "backends/support/threads.hpp"
#include "sim/analysis/contractions.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/mps/kernels.hpp"

#include <Eigen/Core>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

/// A block has 2^this many amplitudes, unless it needs more to have the rows of a tile.
constexpr int block_qubits = 12;

/// A density matrix is shared between threads in square tiles of up to 2^this many rows.
constexpr int widest_tile = 7;
constexpr int fewest_column_qubits = 8;

/// A tile's amplitudes are read in panels of 2^this many rows, each of which stays in the first-level cache.
constexpr int widest_panel = 3;

/// Into how many parts to cut a sum over 2^`blocks` blocks, if each part needs 2^`entries` numbers of its own.
/// Also as a power of two. The number of threads has no say, or rounding would depend on it.
int part_qubits(int blocks, int entries) {
    return std::max(0, std::min({8, blocks - 3, 20 - entries}));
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

/// sum += factor * left * right, where `panels` has the rows of left, a few at a time, side by side.
/// On the `diagonal` of a Hermitian matrix, most of what lies above it is left out.
void add_product(Complex factor, const Eigen::MatrixXcd& panels, const Eigen::MatrixXcd& right, bool diagonal,
                 Eigen::Ref<Eigen::MatrixXcd> sum) {
    const Eigen::Index height = panels.rows();
    const Eigen::Index depth = right.rows();
    Eigen::MatrixXcd strip(height, right.cols());
    for (Eigen::Index top = 0; top < sum.rows(); top += height) {
        const Eigen::Index width = diagonal ? top + height : right.cols();
        mps::multiply({&panels(0, top / height * depth), height, depth, height}, {right.data(), depth, width, depth},
                      {strip.data(), height, width, height});
        sum.block(top, 0, height, width) += factor * strip.leftCols(width);
    }
}

/// The adjoint of the matrix whose rows are in `panels`.
void write_adjoint(const Eigen::MatrixXcd& panels, Eigen::MatrixXcd& adjoint) {
    for (Eigen::Index top = 0; top < adjoint.cols(); top += panels.rows()) {
        adjoint.middleCols(top, panels.rows()) =
            panels.middleCols(top / panels.rows() * adjoint.rows(), adjoint.rows()).adjoint();
    }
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

    // Some qubits take no memory, so blocks are written out first. They have the lowest qubits of each state.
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

    // Each tile reads its rows anew, which only a vector in the host's memory makes cheap.
    HostVector* const vector = engine.host_vector();
    const int tile_qubits = vector != nullptr ? std::min(width, widest_tile) : width;
    const auto traced = without(vector != nullptr ? vector->stored_order() : first_qubits(engine.num_qubits()), qubits);
    const int column_qubits =
        std::min(static_cast<int>(traced.size()), std::max(block_qubits - tile_qubits, fewest_column_qubits));
    std::vector<int> inner(qubits.begin(), qubits.begin() + tile_qubits);
    const int panel_qubits = std::min(tile_qubits, widest_panel);
    inner.insert(inner.begin() + panel_qubits, traced.begin(), traced.begin() + column_qubits);
    const auto outer = std::span(traced).subspan(column_qubits);
    const BlockReader read = vector != nullptr ? vector->block_reader(inner) : slow_block_reader(engine, inner);

    const auto size = static_cast<Eigen::Index>(bit(width));
    const auto side = static_cast<Eigen::Index>(bit(tile_qubits));
    const int cuts = part_qubits(static_cast<int>(outer.size()), 2 * width);
    const std::uint64_t part_size = bit(static_cast<int>(outer.size()) - cuts);
    std::vector<Complex> entries((size * size) << cuts);
    const auto part_sum = [&](std::uint64_t part) {
        return Eigen::Map<Eigen::MatrixXcd>(&entries[part * size * size], size, size);
    };
    const auto add_tile = [&](std::uint64_t part, Eigen::Index row, Eigen::Index column) {
        Eigen::MatrixXcd left(bit(panel_qubits), bit(column_qubits + tile_qubits - panel_qubits));
        Eigen::MatrixXcd right(bit(column_qubits), side);
        for (std::uint64_t block = part * part_size; block < (part + 1) * part_size; ++block) {
            ProgressReporter::poll();
            const Mask others = move_bits(block, outer);
            const Complex of_column = read(others | move_bits(column, qubits), entries_of(left));
            write_adjoint(left, right);
            const Complex of_row = row == column ? of_column : read(others | move_bits(row, qubits), entries_of(left));
            add_product(of_row * std::conj(of_column), left, right, row == column,
                        part_sum(part).block(row, column, side, side));
        }
    };
    const auto across = static_cast<std::uint64_t>(size / side);
    backends::parallel_for(vector != nullptr ? vector->threads() : 1, (across * across) << cuts, 1,
                           [&](std::uint64_t job, std::uint64_t /*end*/) {
                               const auto row = static_cast<Eigen::Index>(job % across);
                               const auto column = static_cast<Eigen::Index>(job / across % across);
                               if (row >= column) {
                                   add_tile(job / across / across, row * side, column * side);
                               }
                           });

    auto sum = part_sum(0);
    for (std::uint64_t part = 1; part < bit(cuts); ++part) {
        sum += part_sum(part);
    }
    // An Operator is row-major, so this writes the transpose of the whole matrix.
    for (Eigen::Index column = 0; column < size; ++column) {
        const Eigen::Index below = size - column - 1;
        sum(column, column).imag(0);
        sum.row(column).tail(below) = sum.col(column).tail(below).transpose();
        sum.col(column).tail(below) = sum.col(column).tail(below).conjugate();
    }
    entries.resize(size * size);
    entries.shrink_to_fit();
    return Operator::from_entries(std::move(entries));
}

} // namespace kronket::sim
