// The loops in which reduced density matrices and their eigenvalues spend their time, for the best instruction set of
// this processor.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <span>

namespace kronket::sim::hermitian {

inline constexpr std::size_t panel_rows = 8;

/// One column of a panel, which is a few rows of a matrix. With the sums, a product takes three multiplications.
struct alignas(64) PanelColumn {
    std::array<double, panel_rows> real;
    std::array<double, panel_rows> imag;
    std::array<double, panel_rows> sum;
};

/// Fills `panel` with `factor` times the `entries`, which come column by column.
void pack(std::complex<double> factor, const std::complex<double>* entries, std::span<PanelColumn> panel);

/// Adds left * adjoint(right) to a square of a row-major matrix, whose rows lie `stride` apart.
void add_product(std::span<const PanelColumn> left, std::span<const PanelColumn> right, std::complex<double>* square,
                 std::size_t stride);

inline constexpr std::size_t tile_side = 64;

/// A stretch of a vector, or one row of a tile.
struct alignas(64) Segment {
    std::array<double, tile_side> real{};
    std::array<double, tile_side> imag{};

    [[nodiscard]] std::complex<double> at(std::size_t index) const { return {real[index], imag[index]}; }
    void set(std::size_t index, std::complex<double> value) {
        real[index] = value.real();
        imag[index] = value.imag();
    }
};

/// The stretches of a sweep's vectors that lie along one side of a tile.
struct Side {
    const Segment& v;
    const Segment& w;
    const Segment& u;
    Segment& product;
};

/// Subtracts v adjoint(w) + w adjoint(v) from the rows of a tile. Then adds tile * u to the product along the rows,
/// and adjoint(tile) * u to the one along the columns.
void sweep(std::span<Segment> tile, const Side& rows, const Side& columns);

} // namespace kronket::sim::hermitian
