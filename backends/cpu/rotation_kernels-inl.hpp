// Several rotations on each four vectors of a piece, for one load and one store of each. Highway includes this once for
// each instruction set.
#if defined(KRONKET_CPU_ROTATION_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_ROTATION_KERNELS_INL
#undef KRONKET_CPU_ROTATION_KERNELS_INL
#else
#define KRONKET_CPU_ROTATION_KERNELS_INL
#endif

#include "backends/cpu/program.hpp"
#include "backends/cpu/simd-inl.hpp"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace kronket::backends::cpu::HWY_NAMESPACE {

/// The vectors for the four values of two qubits, in registers.
template <typename Real>
class FourVectors {
    using S = Simd<Real>;
    using Vector = typename S::Vector;
    using Amplitudes = typename S::Amplitudes;

public:
    /// Where the first four of a piece lie. All others lie at one offset from these.
    using Corners = std::array<Real*, 4>;

    HWY_INLINE FourVectors(const Corners& corners, std::size_t offset)
        : four_{S::load(corners[0] + offset), S::load(corners[1] + offset), S::load(corners[2] + offset),
                S::load(corners[3] + offset)} {}

    HWY_INLINE void store(const Corners& corners, std::size_t offset) const {
        S::store(four_[3], corners[3] + offset);
        S::store(four_[2], corners[2] + offset);
        S::store(four_[0], corners[0] + offset);
        S::store(four_[1], corners[1] + offset);
    }

    template <std::size_t first, std::size_t second>
    HWY_INLINE void rotate(const Real* twist, Vector tangent) {
        const Amplitudes twisted = S::multiply(four_[second], S::load(twist));
        four_[second] = S::add_multiple(twisted, tangent, four_[first]);
        four_[first] = {hn::NegMulAdd(tangent, twisted.real, four_[first].real),
                        hn::NegMulAdd(tangent, twisted.imag, four_[first].imag)};
    }

    /// `numbers` are the parts of all the op's coefficients.
    template <std::size_t index>
    HWY_INLINE void givens_step(const Real* numbers) {
        constexpr GivensStep step = givens_steps[index];
        const Amplitudes twist = S::splat(numbers[4 * index], numbers[4 * index + 1]);
        Amplitudes twisted = four_[step.second];
        if constexpr (step.scales) {
            twisted = S::multiply(twisted, twist);
        } else {
            twisted = {hn::NegMulAdd(twist.imag, twisted.imag, twisted.real),
                       hn::MulAdd(twist.imag, twisted.real, twisted.imag)};
        }
        const auto [up, down] = S::splat(numbers[4 * index + 2], numbers[4 * index + 3]);
        four_[step.second] = S::add_multiple(twisted, down, four_[step.first]);
        four_[step.first] = S::add_multiple(four_[step.first], up, twisted);
    }

    HWY_INLINE void scale_last(const Real* factor) { four_[3] = S::multiply(four_[3], S::splat(factor[0], factor[1])); }

private:
    std::array<Amplitudes, 4> four_;
};

/// One of the two rotations of a rotate_two, on one piece.
template <typename Real>
struct PieceRotation {
    const Real* tangent = nullptr;
    std::array<const Real*, 2> twists{}; ///< Where the other's target is 0, and 1; a quartet's pick is added.
};

template <typename Real>
HWY_NOINLINE void rotate_quartets(typename FourVectors<Real>::Corners corners, std::span<const Quartet> quartets,
                                  PieceRotation<Real> low, PieceRotation<Real> high) {
    const auto low_tangent = Simd<Real>::load_real(low.tangent);
    const auto high_tangent = Simd<Real>::load_real(high.tangent);
    for (const Quartet& quartet : quartets) {
        const std::size_t offset = quartet.offset;
        const std::size_t low_pick = quartet.picks[0];
        const std::size_t high_pick = quartet.picks[1];
        FourVectors<Real> four(corners, offset);
        four.template rotate<2, 3>(low.twists[1] + low_pick, low_tangent);
        four.template rotate<0, 1>(low.twists[0] + low_pick, low_tangent);
        four.template rotate<0, 2>(high.twists[0] + high_pick, high_tangent);
        four.template rotate<1, 3>(high.twists[1] + high_pick, high_tangent);
        four.store(corners, offset);
    }
}

/// The Givens rotations, on the fours at the `offsets` of all subsets of `free`.
template <typename Real, std::size_t... steps>
HWY_NOINLINE void rotate_by_givens(typename FourVectors<Real>::Corners corners, const std::uint32_t* offsets, Mask free,
                                   const Real* numbers, std::index_sequence<steps...> /*each*/) {
    // With 32 registers, a second four fills the waits of the first. A lone one is taken twice.
    constexpr bool takes_two = sizeof(typename Simd<Real>::Vector) >= 64;
    const Mask second = takes_two ? free & -free : 0;
    free &= ~second;
    Mask subset = 0;
    do {
        const std::array<std::size_t, 2> places = {offsets[subset], offsets[subset | second]};
        FourVectors<Real> four(corners, places[0]);
        FourVectors<Real> other(corners, places[1]);
        ((four.template givens_step<steps>(numbers), other.template givens_step<steps>(numbers)), ...);
        four.scale_last(numbers + 4 * sizeof...(steps));
        other.scale_last(numbers + 4 * sizeof...(steps));
        four.store(corners, places[0]);
        if constexpr (takes_two) {
            other.store(corners, places[1]);
        }
        subset = next_subset(subset, free);
    } while (subset != 0);
}

} // namespace kronket::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
