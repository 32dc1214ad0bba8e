// Complex numbers in SIMD vectors. Highway includes this once for each instruction set.
#if defined(KRONKET_CPU_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_SIMD_INL
#undef KRONKET_CPU_SIMD_INL
#else
#define KRONKET_CPU_SIMD_INL
#endif

#include "backends/support/bits.hpp"

#include <array>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kronket::backends::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Real>
struct Simd {
    using Tag = hn::ScalableTag<Real>;
    using Vector = hn::Vec<Tag>;
    static constexpr std::size_t lanes = hn::MaxLanes(Tag());

    struct Amplitudes {
        Vector real;
        Vector imag;
    };

    static HWY_INLINE Vector load_real(const Real* from) { return hn::Load(Tag(), from); }

    /// For a vector with several uses. GCC would load it again for each, and then loads bound the kernels.
    static HWY_INLINE Vector load_once(const Real* from) {
        Vector vector = load_real(from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
        asm("" : "+v"(vector.raw));
#endif
        return vector;
    }

    static HWY_INLINE Amplitudes load(const Real* from) { return {load_once(from), load_once(from + lanes)}; }
    static HWY_INLINE Amplitudes splat(Real real, Real imag) { return {hn::Set(Tag(), real), hn::Set(Tag(), imag)}; }

    static HWY_INLINE void store(const Amplitudes& value, Real* to) {
        hn::Store(value.real, Tag(), to);
        hn::Store(value.imag, Tag(), to + lanes);
    }

    static HWY_INLINE Amplitudes multiply(const Amplitudes& a, const Amplitudes& b) {
        return {hn::NegMulAdd(a.imag, b.imag, hn::Mul(a.real, b.real)),
                hn::MulAdd(a.imag, b.real, hn::Mul(a.real, b.imag))};
    }

    static HWY_INLINE Amplitudes multiply_add(const Amplitudes& a, const Amplitudes& b, const Amplitudes& sum) {
        return {hn::NegMulAdd(a.imag, b.imag, hn::MulAdd(a.real, b.real, sum.real)),
                hn::MulAdd(a.imag, b.real, hn::MulAdd(a.real, b.imag, sum.imag))};
    }

    static HWY_INLINE Amplitudes add_multiple(const Amplitudes& sum, Vector factor, const Amplitudes& value) {
        return {hn::MulAdd(factor, value.real, sum.real), hn::MulAdd(factor, value.imag, sum.imag)};
    }

    static HWY_INLINE Amplitudes select(hn::Mask<Tag> mask, const Amplitudes& yes, const Amplitudes& no) {
        return {hn::IfThenElse(mask, yes.real, no.real), hn::IfThenElse(mask, yes.imag, no.imag)};
    }

    /// The lanes whose number, under `mask`, is `value`.
    static HWY_INLINE hn::Mask<Tag> lanes_where(Mask mask, Mask value) {
        const hn::RebindToSigned<Tag> integers;
        using Integer = hn::TFromD<decltype(integers)>;
        const auto masked = hn::And(hn::Iota(integers, 0), hn::Set(integers, static_cast<Integer>(mask)));
        return hn::RebindMask(Tag(), hn::Eq(masked, hn::Set(integers, static_cast<Integer>(value))));
    }

    /// The shuffle that takes lane i from lane i ^ `flip`.
    static HWY_INLINE auto flipped_lanes(Mask flip) {
        const hn::RebindToSigned<Tag> integers;
        using Integer = hn::TFromD<decltype(integers)>;
        return hn::IndicesFromVec(Tag(), hn::Xor(hn::Iota(integers, 0), hn::Set(integers, static_cast<Integer>(flip))));
    }

    /// Exchanges the lanes of `zero` in which bit `qubit` of the number is 1 with those of `one` in which it is 0.
    template <int qubit>
    static HWY_INLINE void exchange([[maybe_unused]] Vector& zero, [[maybe_unused]] Vector& one) {
#if HWY_TARGET != HWY_SCALAR // It has no lane qubits, and lacks these operations.
        constexpr std::size_t bytes = sizeof(Real) << qubit;
        const Vector old = zero;
        if constexpr (bytes == 4) {
            zero = hn::OddEven(hn::DupEven(one), old);
            one = hn::OddEven(one, hn::DupOdd(old));
        } else if constexpr (bytes == 8) {
            const hn::Repartition<double, Tag> pairs;
            zero = hn::BitCast(Tag(), hn::InterleaveLower(pairs, hn::BitCast(pairs, old), hn::BitCast(pairs, one)));
            one = hn::BitCast(Tag(), hn::InterleaveUpper(pairs, hn::BitCast(pairs, old), hn::BitCast(pairs, one)));
        } else if constexpr (2 * bytes < sizeof(Vector)) {
            zero = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(one), old);
            one = hn::OddEvenBlocks(one, hn::SwapAdjacentBlocks(old));
        } else {
            zero = hn::ConcatLowerLower(Tag(), one, old);
            one = hn::ConcatUpperUpper(Tag(), one, old);
        }
#endif
    }

    /// Swaps each of the lane qubits in `qubits` with one bit of the number of a vector, which lies at `first` plus its
    /// entry of `places`.
    template <std::size_t qubits, std::size_t count>
    static HWY_INLINE void transpose(Real* first, const std::array<std::size_t, count>& places) {
        std::array<Vector, count> vectors;
#pragma GCC unroll 16
        for (std::size_t member = 0; member < count; ++member) {
            vectors[member] = load_real(first + places[member]);
        }
        exchange_all<qubits>(vectors);
#pragma GCC unroll 16
        for (std::size_t member = 0; member < count; ++member) {
            hn::Store(vectors[member], Tag(), first + places[member]);
        }
    }

    /// The same on vectors in registers. The lowest of `qubits` goes with the bit `step` of their number.
    template <std::size_t qubits, std::size_t step = 1, std::size_t count>
    static HWY_INLINE void exchange_all(std::array<Vector, count>& vectors) {
        if constexpr (qubits != 0) {
#pragma GCC unroll 16
            for (std::size_t member = 0; member < count; ++member) {
                if ((member & step) == 0) {
                    exchange<lowest_bit(qubits)>(vectors[member], vectors[member | step]);
                }
            }
            exchange_all<qubits&(qubits - 1), 2 * step>(vectors);
        }
    }

    template <typename Indices>
    static HWY_INLINE Amplitudes shuffle(const Amplitudes& value, Indices indices) {
        return {hn::TableLookupLanes(value.real, indices), hn::TableLookupLanes(value.imag, indices)};
    }
};

} // namespace kronket::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
