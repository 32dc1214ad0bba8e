#include "sim/mps/kernels.hpp"

#include "backends/support/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/mps/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kronket::sim::mps::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Complex = std::complex<double>;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

/// The complex numbers in a vector. Without SIMD there is no room for one, and the loops for leftovers do all.
constexpr std::ptrdiff_t lanes = hn::MaxLanes(Tag()) / 2;

HWY_INLINE Vector load(const Complex* from) {
    return hn::LoadU(Tag(), reinterpret_cast<const double*>(from));
}

HWY_INLINE void store(Vector value, Complex* to) {
    hn::StoreU(value, Tag(), reinterpret_cast<double*>(to));
}

HWY_INLINE Vector times_i(Vector value) {
#if HWY_TARGET == HWY_SCALAR
    return value;
#else
    const Vector swapped = hn::Shuffle01(value);
    return hn::OddEven(swapped, hn::Neg(swapped));
#endif
}

HWY_INLINE double total(Vector value) {
    return hn::GetLane(hn::SumOfLanes(Tag(), value));
}

/// Without the care for infinities that slows std::complex down.
HWY_INLINE Complex product_of(Complex a, Complex b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// `Height` vectors from `row` on, of `Width` columns from `column` on.
template <int Height, int Width>
HWY_INLINE void multiply_block(const ColumnsIn& left, const ColumnsIn& right, const ColumnsOut& product,
                               std::ptrdiff_t row, std::ptrdiff_t column) {
    Vector sums[Width * Height];
    for (Vector& sum : sums) {
        sum = hn::Zero(Tag());
    }
    for (std::ptrdiff_t inner = 0; inner < left.count; ++inner) {
#pragma GCC unroll 4
        for (int i = 0; i < Height; ++i) {
            const Vector plain = load(left.data + inner * left.stride + row + i * lanes);
            const Vector turned = times_i(plain);
#pragma GCC unroll 4
            for (int j = 0; j < Width; ++j) {
                const Complex& factor = right.data[(column + j) * right.stride + inner];
                Vector& sum = sums[j * Height + i];
                sum = hn::MulAdd(plain, hn::Set(Tag(), factor.real()), sum);
                sum = hn::MulAdd(turned, hn::Set(Tag(), factor.imag()), sum);
            }
        }
    }
#pragma GCC unroll 16
    for (int k = 0; k < Width * Height; ++k) {
        store(sums[k], product.data + (column + k / Height) * product.stride + row + k % Height * lanes);
    }
}

template <int Width>
HWY_INLINE void multiply_columns(const ColumnsIn& left, const ColumnsIn& right, const ColumnsOut& product,
                                 std::ptrdiff_t column) {
    std::ptrdiff_t row = 0;
    for (; lanes > 0 && row + 2 * lanes <= left.rows; row += 2 * lanes) {
        multiply_block<2, Width>(left, right, product, row, column);
    }
    for (; lanes > 0 && row + lanes <= left.rows; row += lanes) {
        multiply_block<1, Width>(left, right, product, row, column);
    }
    for (; row < left.rows; ++row) {
        for (std::ptrdiff_t j = column; j < column + Width; ++j) {
            Complex sum = 0;
            for (std::ptrdiff_t inner = 0; inner < left.count; ++inner) {
                sum += product_of(left.data[inner * left.stride + row], right.data[j * right.stride + inner]);
            }
            product.data[j * product.stride + row] = sum;
        }
    }
}

void multiply(const ColumnsIn& left, const ColumnsIn& right, const ColumnsOut& product) {
    std::ptrdiff_t column = 0;
    for (; column + 4 <= right.count; column += 4) {
        multiply_columns<4>(left, right, product, column);
    }
    for (; column < right.count; ++column) {
        multiply_columns<1>(left, right, product, column);
    }
}

/// The first rows, at least one, are taken singly, so that whole vectors are left.
template <int Width>
HWY_INLINE void reflect_columns(const Complex* normal, Complex* first, std::ptrdiff_t rows, std::ptrdiff_t stride,
                                double* norms) {
    const std::ptrdiff_t single = lanes > 0 ? 1 + (rows - 1) % HWY_MAX(lanes, 1) : rows;
    Vector reals[Width];
    Vector imags[Width];
    Vector squares[Width];
#pragma GCC unroll 4
    for (int j = 0; j < Width; ++j) {
        reals[j] = imags[j] = squares[j] = hn::Zero(Tag());
    }
    for (std::ptrdiff_t row = single; row < rows; row += lanes) {
        const Vector plain = load(normal + row);
        const Vector turned = times_i(plain);
#pragma GCC unroll 4
        for (int j = 0; j < Width; ++j) {
            const Vector entries = load(first + j * stride + row);
            reals[j] = hn::MulAdd(plain, entries, reals[j]);
            imags[j] = hn::MulAdd(turned, entries, imags[j]);
        }
    }
#pragma GCC unroll 4
    for (int j = 0; j < Width; ++j) {
        Complex* column = first + j * stride;
        Complex overlap(total(reals[j]), total(imags[j]));
        for (std::ptrdiff_t row = 0; row < single; ++row) {
            overlap += product_of(std::conj(normal[row]), column[row]);
        }
        norms[j] = 0;
        for (std::ptrdiff_t row = 0; row < single; ++row) {
            column[row] -= product_of(normal[row], overlap);
            norms[j] += row > 0 ? std::norm(column[row]) : 0;
        }
        reals[j] = hn::Set(Tag(), overlap.real());
        imags[j] = hn::Set(Tag(), overlap.imag());
    }
    for (std::ptrdiff_t row = single; row < rows; row += lanes) {
        const Vector plain = load(normal + row);
        const Vector turned = times_i(plain);
#pragma GCC unroll 4
        for (int j = 0; j < Width; ++j) {
            Complex* place = first + j * stride + row;
            const Vector entries = hn::NegMulAdd(turned, imags[j], hn::NegMulAdd(plain, reals[j], load(place)));
            store(entries, place);
            squares[j] = hn::MulAdd(entries, entries, squares[j]);
        }
    }
#pragma GCC unroll 4
    for (int j = 0; j < Width; ++j) {
        norms[j] += total(squares[j]);
    }
}

void reflect(const Complex* normal, const ColumnsOut& columns, double* norms) {
    const auto& [data, rows, count, stride] = columns;
    std::ptrdiff_t column = 0;
    for (; column + 4 <= count; column += 4) {
        reflect_columns<4>(normal, data + column * stride, rows, stride, norms + column);
    }
    for (; column < count; ++column) {
        reflect_columns<1>(normal, data + column * stride, rows, stride, norms + column);
    }
}

} // namespace kronket::sim::mps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kronket::sim::mps {

HWY_EXPORT(multiply);
HWY_EXPORT(reflect);

void multiply(const ColumnsIn& left, const ColumnsIn& right, const ColumnsOut& product) {
    HWY_DYNAMIC_DISPATCH(multiply)(left, right, product);
}

void reflect(const std::complex<double>* normal, const ColumnsOut& columns, double* norms) {
    HWY_DYNAMIC_DISPATCH(reflect)(normal, columns, norms);
}

} // namespace kronket::sim::mps
#endif
