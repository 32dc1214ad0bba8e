#include "sim/analysis/kernels.hpp"

#include "backends/support/simd_targets.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/analysis/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kronket::sim::hermitian::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Complex = std::complex<double>;
using Tag = hn::CappedTag<double, panel_rows>;
using Vector = hn::Vec<Tag>;
using Part = std::array<double, panel_rows> PanelColumn::*;
using Square = std::array<double, panel_rows * panel_rows>;

constexpr std::size_t lanes = hn::MaxLanes(Tag());

HWY_INLINE Vector load(const double& first) {
    return hn::Load(Tag(), &first);
}

HWY_INLINE void store(Vector value, double& first) {
    hn::Store(value, Tag(), &first);
}

HWY_INLINE Vector splat(double value) {
    return hn::Set(Tag(), value);
}

HWY_INLINE double total(Vector value) {
    return hn::GetLane(hn::SumOfLanes(Tag(), value));
}

void pack(Complex factor, const Complex* entries, std::span<PanelColumn> panel) {
    const Vector x = splat(factor.real());
    const Vector y = splat(factor.imag());
    for (PanelColumn& column : panel) {
        for (std::size_t row = 0; row < panel_rows; row += lanes, entries += lanes) {
            Vector a;
            Vector b;
            hn::LoadInterleaved2(Tag(), reinterpret_cast<const double*>(entries), a, b);
            const Vector real = hn::NegMulAdd(b, y, hn::Mul(a, x));
            const Vector imag = hn::MulAdd(b, x, hn::Mul(a, y));
            store(real, column.real[row]);
            store(imag, column.imag[row]);
            store(hn::Add(real, imag), column.sum[row]);
        }
    }
}

/// One part of `left` times the transpose of one part of `right`. Eight vectors of sums hide a multiplier's latency.
template <Part OfLeft, Part OfRight>
HWY_INLINE void multiply_parts(std::span<const PanelColumn> left, std::span<const PanelColumn> right, Square& product) {
    constexpr std::size_t across = panel_rows / lanes;
    for (std::size_t top = 0; top < panel_rows; top += lanes) {
        Vector sums[panel_rows];
        for (Vector& sum : sums) {
            sum = hn::Zero(Tag());
        }
        for (std::size_t column = 0; column < left.size(); ++column) {
#pragma GCC unroll 8
            for (std::size_t k = 0; k < panel_rows; ++k) {
                sums[k] = hn::MulAdd(splat((left[column].*OfLeft)[top + k / across]),
                                     load((right[column].*OfRight)[k % across * lanes]), sums[k]);
            }
        }
#pragma GCC unroll 8
        for (std::size_t k = 0; k < panel_rows; ++k) {
            store(sums[k], product[top * panel_rows + k * lanes]);
        }
    }
}

// (a + ib)(c - id) = (a + b)(c + d) - bc - ad + i (bc - ad).
void add_product(std::span<const PanelColumn> left, std::span<const PanelColumn> right, Complex* square,
                 std::size_t stride) {
    for (std::size_t row = 0; row < panel_rows; ++row) {
        __builtin_prefetch(square + row * stride);
        __builtin_prefetch(square + row * stride + panel_rows / 2);
        __builtin_prefetch(square + row * stride + panel_rows - 1);
    }
    alignas(64) Square bc;
    alignas(64) Square ad;
    alignas(64) Square all;
    multiply_parts<&PanelColumn::imag, &PanelColumn::real>(left, right, bc);
    multiply_parts<&PanelColumn::real, &PanelColumn::imag>(left, right, ad);
    multiply_parts<&PanelColumn::sum, &PanelColumn::sum>(left, right, all);
    for (std::size_t k = 0; k < all.size(); k += lanes) {
        auto* const entries = reinterpret_cast<double*>(square + k / panel_rows * stride + k % panel_rows);
        Vector real;
        Vector imag;
        hn::LoadInterleaved2(Tag(), entries, real, imag);
        hn::StoreInterleaved2(hn::Add(real, hn::Sub(load(all[k]), hn::Add(load(bc[k]), load(ad[k])))),
                              hn::Add(imag, hn::Sub(load(bc[k]), load(ad[k]))), Tag(), entries);
    }
}

struct Numbers {
    Vector real;
    Vector imag;
};

HWY_INLINE Numbers load(const Segment& segment, std::size_t first) {
    return {load(segment.real[first]), load(segment.imag[first])};
}

HWY_INLINE void store(const Numbers& numbers, Segment& segment, std::size_t first) {
    store(numbers.real, segment.real[first]);
    store(numbers.imag, segment.imag[first]);
}

HWY_INLINE Numbers splat(Complex value) {
    return {splat(value.real()), splat(value.imag())};
}

/// sum + a * conj(b).
HWY_INLINE Numbers add_conjugate_product(const Numbers& sum, const Numbers& a, const Numbers& b) {
    return {hn::MulAdd(a.imag, b.imag, hn::MulAdd(a.real, b.real, sum.real)),
            hn::NegMulAdd(a.real, b.imag, hn::MulAdd(a.imag, b.real, sum.imag))};
}

void sweep(std::span<Segment> tile, const Side& rows, const Side& columns) {
    const auto [all_v, all_w, all_u, products] = columns;
    for (std::size_t row = 0; row < tile.size(); ++row) {
        const Numbers minus_v = splat(-rows.v.at(row));
        const Numbers minus_w = splat(-rows.w.at(row));
        const Numbers own_u = splat(rows.u.at(row));
        const Segment& ahead = tile[std::min(row + 3, tile.size() - 1)];
        Numbers sum = splat(Complex());
        for (std::size_t first = 0; first < tile_side; first += lanes) {
            __builtin_prefetch(&ahead.real[first]);
            __builtin_prefetch(&ahead.imag[first]);
            Numbers entries = add_conjugate_product(load(tile[row], first), minus_v, load(all_w, first));
            entries = add_conjugate_product(entries, minus_w, load(all_v, first));
            store(entries, tile[row], first);
            store(add_conjugate_product(load(products, first), own_u, entries), products, first);
            const Numbers u = load(all_u, first);
            sum = {hn::NegMulAdd(entries.imag, u.imag, hn::MulAdd(entries.real, u.real, sum.real)),
                   hn::MulAdd(entries.imag, u.real, hn::MulAdd(entries.real, u.imag, sum.imag))};
        }
        rows.product.real[row] += total(sum.real);
        rows.product.imag[row] += total(sum.imag);
    }
}

} // namespace kronket::sim::hermitian::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kronket::sim::hermitian {

HWY_EXPORT(pack);
HWY_EXPORT(add_product);
HWY_EXPORT(sweep);

void pack(std::complex<double> factor, const std::complex<double>* entries, std::span<PanelColumn> panel) {
    HWY_DYNAMIC_DISPATCH(pack)(factor, entries, panel);
}

void add_product(std::span<const PanelColumn> left, std::span<const PanelColumn> right, std::complex<double>* square,
                 std::size_t stride) {
    HWY_DYNAMIC_DISPATCH(add_product)(left, right, square, stride);
}

void sweep(std::span<Segment> tile, const Side& rows, const Side& columns) {
    HWY_DYNAMIC_DISPATCH(sweep)(tile, rows, columns);
}

} // namespace kronket::sim::hermitian
#endif
