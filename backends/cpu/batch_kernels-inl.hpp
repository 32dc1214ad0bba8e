// The kernels of a batch, whose rows are the lanes. Highway includes this once for each instruction set.
#if defined(KRONKET_CPU_BATCH_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_BATCH_KERNELS_INL
#undef KRONKET_CPU_BATCH_KERNELS_INL
#else
#define KRONKET_CPU_BATCH_KERNELS_INL
#endif

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/simd-inl.hpp"

#include <hwy/contrib/math/math-inl.h>
#include <stdexcept>

HWY_BEFORE_NAMESPACE();
namespace kronket::backends::cpu::HWY_NAMESPACE {

using WideMatrix = std::array<Simd<double>::Amplitudes, 4>;

/// A factor's matrix for the rows of `table`. Lanes past the `last` row repeat it.
HWY_INLINE WideMatrix factor_for(const RowFactor& factor, const double* table, std::size_t columns, std::size_t last) {
    using Wide = Simd<double>;
    constexpr double accurate_range = 39000; // Of Highway's sine and cosine.
    const Wide::Tag tag;
    HWY_ALIGN std::array<double, Wide::lanes> angles{};
    for (std::size_t lane = 0; lane < Wide::lanes; ++lane) {
        angles[lane] = factor.scale * table[std::min(lane, last) * columns + factor.column] + factor.offset;
    }
    auto even = hn::Set(tag, 1.0);
    auto odd = hn::Load(tag, angles.data());
    if (factor.is_linear == 0) {
        const auto large = hn::Gt(hn::Abs(odd), hn::Set(tag, accurate_range));
        const auto small = hn::IfThenZeroElse(large, odd);
        even = hn::Cos(tag, small);
        odd = hn::Sin(tag, small);
        if (!hn::AllFalse(tag, large)) {
            HWY_ALIGN std::array<double, Wide::lanes> cosines{};
            for (std::size_t lane = 0; lane < Wide::lanes; ++lane) {
                cosines[lane] = std::cos(angles[lane]);
                angles[lane] = std::sin(angles[lane]);
            }
            even = hn::IfThenElse(large, hn::Load(tag, cosines.data()), even);
            odd = hn::IfThenElse(large, hn::Load(tag, angles.data()), odd);
        }
    }
    WideMatrix matrix;
    for (std::size_t j = 0; j < 4; ++j) {
        const auto a = Wide::splat(factor.even[j].real(), factor.even[j].imag());
        const auto b = Wide::splat(factor.odd[j].real(), factor.odd[j].imag());
        matrix[j] = {hn::MulAdd(even, a.real, hn::Mul(odd, b.real)), hn::MulAdd(even, a.imag, hn::Mul(odd, b.imag))};
    }
    return matrix;
}

/// Stores some lanes of one real number of a matrix. `place` picks the uniform number with which it is dithered.
template <typename Real>
HWY_INLINE void store_narrowed(Simd<double>::Vector numbers, std::uint32_t place, Real* to) {
    const Simd<double>::Tag tag;
    if constexpr (std::is_same_v<Real, double>) {
        hn::Store(numbers, tag, to);
    } else {
        HWY_ALIGN std::array<double, Simd<double>::lanes> wide{};
        hn::Store(numbers, tag, wide.data());
        for (const double number : wide) {
            *to++ = static_cast<Real>(dithered(number, static_cast<double>(place * 0x9e3779b9U) * 0x1p-32));
        }
    }
}

template <typename Real>
void make_row_matrices(const RowRecipe& recipe, const double* table, std::size_t columns, std::size_t rows,
                       Real* matrices) {
    using Wide = Simd<double>;
    constexpr std::size_t lanes = Simd<Real>::lanes;
    for (std::size_t lane = 0; lane < lanes; lane += Wide::lanes) {
        const std::size_t first = std::min(lane, rows - 1);
        const double* const own = table + first * columns;
        std::uint32_t next = 0;
        std::uint32_t place = 0;
        for (const std::uint32_t end : recipe.ends) {
            WideMatrix product = factor_for(recipe.factors[next++], own, columns, rows - 1 - first);
            for (; next < end; ++next) {
                const WideMatrix left = factor_for(recipe.factors[next], own, columns, rows - 1 - first);
                const WideMatrix right = product;
                for (std::size_t j = 0; j < 4; ++j) {
                    product[j] =
                        Wide::multiply_add(left[j & 2], right[j & 1], Wide::multiply(left[j | 1], right[j | 2]));
                }
            }
            for (const auto& [real, imag] : product) {
                store_narrowed(real, place, matrices + place * lanes + lane);
                store_narrowed(imag, place + 1, matrices + (place + 1) * lanes + lane);
                place += 2;
            }
        }
    }
}

/// The runner of ops on one vector of rows. No qubit is in the lanes, so each op is a plain loop over indices.
template <typename Real>
class RowRunner {
    using S = Simd<Real>;
    using Amplitudes = typename S::Amplitudes;
    static constexpr std::size_t step = 2 * S::lanes;

public:
    RowRunner(const Pass& pass, Real* state) : pass_(pass), state_(state), all_(low_bits(pass.width)) {}

    HWY_INLINE void run(const Op& op, const Real* matrices, Real*& sums) const {
        const auto coefficient = [&](std::size_t j) { return pass_.coefficients[op.first_coefficient + j]; };
        const Real* const own = op.kind >= Op::Kind::row_matrix ? matrices + 4 * step * op.first_coefficient : nullptr;
        switch (op.kind) {
        case Op::Kind::phase:
            apply_terms(op, op.control);
            break;
        case Op::Kind::parity:
            apply_parity({}, op.control, splat(1), splat(coefficient(0)));
            break;
        case Op::Kind::rotate:
            apply_terms(op, {op.targets, op.targets});
            rotate(op.targets, static_cast<Real>(coefficient(0).real()));
            break;
        case Op::Kind::flip:
            flip(op);
            break;
        case Op::Kind::dense:
            if (count_bits(op.targets) == 1) {
                apply_matrix1(op, splat(coefficient(0)), splat(coefficient(1)), splat(coefficient(2)),
                              splat(coefficient(3)));
            } else {
                apply_dense(op);
            }
            break;
        case Op::Kind::diagonal:
            for (const Mask index : Indices(all_, op.control)) {
                store(S::multiply(load(index), splat(coefficient(extract(index, op.inputs)))), index);
            }
            break;
        case Op::Kind::expectation:
            hn::Store(expectation(op.targets, op.control.mask), typename S::Tag(), sums);
            sums += S::lanes;
            break;
        case Op::Kind::hop:
        case Op::Kind::givens:
        case Op::Kind::addition:
            throw std::logic_error("a batch's shape rules out this op");
        case Op::Kind::row_matrix:
            apply_matrix1(op, S::load(own), S::load(own + step), S::load(own + 2 * step), S::load(own + 3 * step));
            break;
        case Op::Kind::row_parity:
            apply_parity(op.control, {op.inputs, 0}, S::load(own), S::load(own + 3 * step));
            break;
        }
    }

private:
    /// The indices within `all` that meet a condition, in order.
    class Indices {
    public:
        Indices(Mask all, Condition where)
            : free_(all & ~where.mask), value_(where.value), left_(bit(count_bits(free_))) {}
        [[nodiscard]] Indices begin() const { return *this; }
        [[nodiscard]] static int end() { return 0; }
        Mask operator*() const { return subset_ | value_; }
        void operator++() { subset_ = next_subset(subset_, free_), --left_; }
        bool operator!=(int /*end*/) const { return left_ != 0; }

    private:
        Mask free_;
        Mask value_;
        Mask left_;
        Mask subset_ = 0;
    };

    [[nodiscard]] HWY_INLINE Amplitudes load(Mask index) const { return S::load(state_ + step * index); }
    HWY_INLINE void store(const Amplitudes& value, Mask index) const { S::store(value, state_ + step * index); }

    static HWY_INLINE Amplitudes splat(Complex value) {
        return S::splat(static_cast<Real>(value.real()), static_cast<Real>(value.imag()));
    }

    static HWY_INLINE bool is_odd(Mask bits) { return (hwy::PopCount(bits) & 1) != 0; }

    HWY_INLINE void apply_terms(const Op& op, Condition where) const {
        for (const Term& term : pass_.terms_of(op)) {
            const Amplitudes factor = splat(term.factor);
            for (const Mask index : Indices(all_, where & term.where)) {
                store(S::multiply(load(index), factor), index);
            }
        }
    }

    /// The parity is that of the bits which fail `counted`.
    HWY_INLINE void apply_parity(Condition where, Condition counted, Amplitudes even, Amplitudes odd) const {
        const std::array factors = {even, odd};
        for (const Mask index : Indices(all_, where)) {
            store(S::multiply(load(index), factors[is_odd((index ^ counted.value) & counted.mask) ? 1 : 0]), index);
        }
    }

    HWY_INLINE void rotate(Mask target, Real tangent) const {
        const auto t = hn::Set(typename S::Tag(), tangent);
        for (const Mask index : Indices(all_, {target, 0})) {
            const Amplitudes zero = load(index);
            const Amplitudes one = load(index | target);
            store({hn::NegMulAdd(t, one.real, zero.real), hn::NegMulAdd(t, one.imag, zero.imag)}, index);
            store({hn::MulAdd(t, zero.real, one.real), hn::MulAdd(t, zero.imag, one.imag)}, index | target);
        }
    }

    HWY_INLINE void flip(const Op& op) const {
        const Mask target = op.targets;
        for (const Mask index : Indices(all_, op.control & Condition{target, 0})) {
            const Amplitudes zero = load(index);
            store(load(index | target), index);
            store(zero, index | target);
        }
    }

    HWY_INLINE void apply_matrix1(const Op& op, Amplitudes m00, Amplitudes m01, Amplitudes m10, Amplitudes m11) const {
        const Mask target = op.targets;
        for (const Mask index : Indices(all_, op.control & Condition{target, 0})) {
            const Amplitudes zero = load(index);
            const Amplitudes one = load(index | target);
            store(S::multiply_add(m00, zero, S::multiply(m01, one)), index);
            store(S::multiply_add(m11, one, S::multiply(m10, zero)), index | target);
        }
    }

    void apply_dense(const Op& op) const {
        const std::size_t size = bit(count_bits(op.targets));
        const auto matrix = std::span(pass_.coefficients).subspan(op.first_coefficient, size * size);
        const std::vector<std::complex<Real>> entries(matrix.begin(), matrix.end());
        std::array<Amplitudes, bit(widest_row_op)> inputs;
        for (const Mask first : Indices(all_, op.control & Condition{op.targets, 0})) {
            for (Mask column = 0, member = 0; column < size; ++column, member = next_subset(member, op.targets)) {
                inputs[column] = load(first | member);
            }
            const std::complex<Real>* entry = entries.data();
            for (Mask row = 0, member = 0; row < size; ++row, member = next_subset(member, op.targets)) {
                Amplitudes sum = splat(0);
                for (std::size_t column = 0; column < size; ++column, ++entry) {
                    sum = S::multiply_add(S::splat(entry->real(), entry->imag()), inputs[column], sum);
                }
                store(sum, first | member);
            }
        }
    }

    /// The two indices of a pair add the same, so only the lower is read.
    [[nodiscard]] HWY_INLINE typename S::Vector expectation(Mask flips, Mask signs) const {
        const typename S::Tag tag;
        const bool imaginary = is_odd(flips & signs);
        const auto weight = static_cast<Real>(flips != 0 ? 2 : 1);
        const std::array<Real, 2> weights = {weight, -weight};
        auto sum = hn::Zero(tag);
        for (const Mask index : Indices(all_, {flips & (0 - flips), 0})) {
            const Amplitudes own = load(index);
            const Amplitudes other = load(index ^ flips);
            const auto part = imaginary ? hn::NegMulAdd(other.imag, own.real, hn::Mul(other.real, own.imag))
                                        : hn::MulAdd(other.imag, own.imag, hn::Mul(other.real, own.real));
            sum = hn::MulAdd(hn::Set(tag, weights[is_odd(index & signs) ? 1 : 0]), part, sum);
        }
        return sum;
    }

    const Pass& pass_;
    Real* state_;
    Mask all_;
};

template <typename Real>
void run_rows(const Pass& pass, Real* state, const Real* matrices, Real* sums) {
    constexpr std::size_t step = 2 * Simd<Real>::lanes;
    std::fill(state + (step << pass.filled_width), state + (step << pass.width), Real{0});
    const RowRunner<Real> runner(pass, state);
    for (const Op& op : pass.ops) {
        runner.run(op, matrices, sums);
    }
}

} // namespace kronket::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
