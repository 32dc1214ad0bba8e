#include "sim/analysis/eigenvalues.hpp"

#include "backends/support/threads.hpp"
#include "sim/analysis/kernels.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <kronket/error.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>

namespace kronket::sim {
namespace {

using hermitian::Segment;
using hermitian::tile_side;

/// A row with a smaller norm counts as zero. It is far below rounding, and its square cannot underflow.
constexpr double negligible_row = 1e-40;

/// A vector, in the segments that the kernel takes.
struct Segments : std::vector<Segment> {
    using vector::vector;

    [[nodiscard]] Complex entry(std::size_t index) const { return (*this)[index / tile_side].at(index % tile_side); }
    void set(std::size_t index, Complex value) { (*this)[index / tile_side].set(index % tile_side, value); }
};

/// A Hermitian matrix that Householder's reflections make tridiagonal, from its last row up.
/// A reflection subtracts v adjoint(w) + w adjoint(v). That waits for the next, so that each is one sweep of memory.
class Tridiagonalization {
public:
    Tridiagonalization(const Operator& matrix, int threads)
        : threads_(threads), v_(bands_for(matrix.dimension())), w_(v_.size()), u_(v_.size()), bands_(v_.size()),
          products_(v_.size()) {
        const std::size_t size = matrix.dimension();
        backends::parallel_for(threads_, bands_.size(), 1, [&](std::size_t band, std::size_t /*end*/) {
            bands_[band].resize((band + 1) * tile_side);
            const std::size_t end = std::min(size, (band + 1) * tile_side);
            for (std::size_t row = band * tile_side; row < end; ++row) {
                for (std::size_t column = 0; column < end; ++column) {
                    segment_at(row, column).set(column % tile_side, matrix.entries()[row * size + column]);
                }
            }
        });
    }

    /// Removes `row`, the last that is left. Returns its entry on the diagonal, and the one beside that.
    std::pair<double, double> remove(std::size_t row) {
        const Complex own_v = v_.entry(row);
        const Complex own_w = w_.entry(row);
        const auto conjugate_entry = [&](std::size_t column) {
            return std::conj(segment_at(row, column).at(column % tile_side)) - std::conj(own_v) * w_.entry(column) -
                   std::conj(own_w) * v_.entry(column);
        };
        const double diagonal = conjugate_entry(row).real();
        if (row == 0) {
            return {diagonal, 0};
        }
        std::ranges::fill(u_, Segment());
        double squares = 0;
        for (std::size_t column = 0; column < row; ++column) {
            u_.set(column, conjugate_entry(column));
            squares += std::norm(u_.entry(column));
        }
        const double norm = std::sqrt(squares);
        const Complex last = u_.entry(row - 1);
        u_.set(row - 1, last + std::polar(norm, std::arg(last)));
        reflect(row, norm > negligible_row ? 1 / (norm * (norm + std::abs(last))) : 0);
        return {diagonal, norm};
    }

private:
    static std::size_t bands_for(std::size_t rows) { return (rows + tile_side - 1) / tile_side; }

    Segment& segment_at(std::size_t row, std::size_t column) {
        return bands_[row / tile_side][column - column % tile_side + row % tile_side];
    }

    /// Reflects the first `size` rows and columns by 1 - `weight` u adjoint(u).
    void reflect(std::size_t size, double weight) {
        const std::size_t bands = bands_for(size);
        backends::parallel_for(bands > 3 ? threads_ : 1, bands, 1, [&](std::size_t job, std::size_t /*end*/) {
            // Up and down in turn, so that a sweep starts with what the last left in the cache.
            const std::size_t band = size % 2 == 0 ? bands - 1 - job : job;
            const std::size_t rows = std::min(tile_side, size - band * tile_side);
            Segments& product = products_[band];
            product.assign(band + 2, {});
            for (std::size_t tile = 0; tile <= band; ++tile) {
                // The tile on the diagonal has both its halves, so what its adjoint gives goes to a spare segment.
                hermitian::sweep(std::span(bands_[band]).subspan(tile * tile_side, rows),
                                 {v_[band], w_[band], u_[band], product[band]},
                                 {v_[tile], w_[tile], u_[tile], product[tile < band ? tile : band + 1]});
            }
        });
        for (std::size_t tile = 0; tile < bands; ++tile) {
            w_[tile] = {};
            for (std::size_t band = tile; band < bands; ++band) {
                for (std::size_t index = 0; index < tile_side; ++index) {
                    w_[tile].set(index, w_[tile].at(index) + weight * products_[band][tile].at(index));
                }
            }
        }
        double along = 0;
        for (std::size_t index = 0; index < size; ++index) {
            along += (std::conj(u_.entry(index)) * w_.entry(index)).real();
        }
        for (std::size_t index = 0; index < size; ++index) {
            w_.set(index, w_.entry(index) - weight * along / 2 * u_.entry(index));
        }
        std::swap(v_, u_);
    }

    int threads_;
    Segments v_;
    Segments w_;
    Segments u_;
    std::vector<Segments> bands_;    ///< Of `tile_side` rows each, tile after tile as far as the diagonal.
    std::vector<Segments> products_; ///< What each band adds to the matrix times u.
};

} // namespace

std::vector<double> eigenvalues_of(const Operator& matrix, int threads) {
    const auto size = static_cast<Eigen::Index>(matrix.dimension());
    Eigen::VectorXd diagonal(size);
    Eigen::VectorXd beside(size);
    Tridiagonalization reduction(matrix, threads);
    // The largest entries are found first, and Eigen's iteration is more accurate with those at the top.
    for (Eigen::Index step = 0; step < size; ++step) {
        ProgressReporter::poll();
        std::tie(diagonal[step], beside[step]) = reduction.remove(size - 1 - step);
    }
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(diagonal, beside.head(size - 1), Eigen::EigenvaluesOnly);
    if (solver.info() != Eigen::Success) {
        throw Error("the eigenvalues of the density matrix could not be found");
    }
    return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

} // namespace kronket::sim
