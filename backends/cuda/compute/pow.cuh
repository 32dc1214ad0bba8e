// A double-precision pow that keeps up with memory, which CUDA's own does not.
#pragma once

#include <cmath>

namespace kronket::compute::cuda {
namespace series {

/// An unevaluated sum.
struct Split {
    double high;
    double low;
};

/// ln 2, with a high part so short that its product with any exponent is exact.
inline constexpr double ln2_high = 0x1.62e42fefa38p-1;
inline constexpr double ln2_low = 0x1.ef35793c7673p-45;

/// log(m 2^e) = e ln 2 + 2 atanh(s), with s = (m - 1) / (m + 1) and m within a factor of sqrt(2) of 1.
__device__ __forceinline__ Split log_of_normal(double a) {
    const int exponent = (__double2hiint(a) - 0x3fe6a09e) >> 20;
    const double f = __hiloint2double(__double2hiint(a) - exponent * (1 << 20), __double2loint(a)) - 1;
    const double rough = __fdividef(1, static_cast<float>(f + 2));
    const double error = fma(-(f + 2), rough, 1.0);
    const double inverse = fma(rough, fma(error, error, error), rough);
    const double s = f * inverse;
    const double s_low = fma(-s, f, fma(-2.0, s, f)) * inverse;

    const double square = s * s;
    double tail = 2.0 / 21;
#pragma unroll
    for (int power = 19; power >= 3; power -= 2) {
        tail = fma(tail, square, 2.0 / power);
    }
    const double whole = exponent * ln2_high;
    const double high = fma(2.0, s, whole);
    const double small = fma(2.0, s_low, fma(static_cast<double>(exponent), ln2_low, fma(2.0, s, whole - high)));
    return {high, fma(tail, square * s, small)};
}

/// exp(y) = 2^n exp(r), with |r| at most ln 2 / 2. The result must be a normal number.
__device__ __forceinline__ double exp_in_range(Split y) {
    // Adding this rounds to a whole number, and leaves it in the low bits.
    constexpr double shift = 0x1.8p52;
    const double shifted = fma(y.high + y.low, 1 / (ln2_high + ln2_low), shift);
    const double n = shifted - shift;
    const Split parts = {fma(n, -ln2_high, y.high), fma(n, -ln2_low, y.low)};
    const double r = parts.high + parts.low;
    const double r_low = (parts.high - r) + parts.low;

    double coefficient = 1.0 / 6227020800; // 1 / 13!
    double tail = coefficient;
#pragma unroll
    for (int power = 13; power > 2; --power) {
        tail = fma(tail, r, coefficient *= power);
    }
    const double result = 1 + (r + fma(tail, r * r, r_low));
    return __hiloint2double(__double2hiint(result) + __double2loint(shifted) * (1 << 20), __double2loint(result));
}

} // namespace series

/// Right to about one unit in the last place. Large exponents, and extreme or negative bases, go to CUDA's pow.
__device__ __forceinline__ double streaming_pow(double a, double b) {
    if (!(a > 0x1p-120 && a < 0x1p120 && fabs(b) <= 8)) {
        return ::pow(a, b);
    }
    const auto [high, low] = series::log_of_normal(a);
    const double product = b * high;
    return series::exp_in_range({product, fma(b, low, fma(b, high, -product))});
}

} // namespace kronket::compute::cuda
