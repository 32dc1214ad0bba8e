// The kernels of an overlap between two states. Highway includes this once for each instruction set.
#if defined(KRONKET_CPU_OVERLAP_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_OVERLAP_KERNELS_INL
#undef KRONKET_CPU_OVERLAP_KERNELS_INL
#else
#define KRONKET_CPU_OVERLAP_KERNELS_INL
#endif

#include "backends/cpu/overlap.hpp"
#include "backends/cpu/simd-inl.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace kronket::backends::cpu::HWY_NAMESPACE {

/// How many vectors ahead memory is asked for. The runs of a block are too short for the processor to do so itself.
inline constexpr std::size_t fetch_distance = 32;

template <typename Real>
HWY_INLINE void fetch_ahead(const Real* block, std::span<const std::uint64_t> offsets, std::size_t index) {
    const Real* const vector = block + offsets[std::min(index + fetch_distance, offsets.size() - 1)];
    hwy::Prefetch(vector);
    if constexpr (sizeof(Real) * Simd<Real>::lanes >= 64) {
        hwy::Prefetch(vector + Simd<Real>::lanes);
    }
}

/// Finds the plan's own set of swapped lanes, counting up from `swapped`, and then copies as many vectors at a time as
/// trade lanes with each other.
template <typename Real, std::size_t swapped = 0>
HWY_NOINLINE void rearrange(const Rearrangement& plan, const Real* block, Real* copy) {
    using S = Simd<Real>;
    if constexpr (swapped + 1 < S::lanes) {
        if (plan.swapped_lanes != swapped) {
            return rearrange<Real, swapped + 1>(plan, block, copy);
        }
    }
    constexpr std::size_t members = bit(count_bits(swapped));
    const typename S::Tag tag;
    std::array<hwy::MakeSigned<Real>, S::lanes> sources{};
    std::ranges::copy(plan.source_lanes, sources.begin());
    const auto order = hn::SetTableIndices(tag, sources.data());
    const std::span from(plan.from);
    const std::span to(plan.to);
    for (std::size_t first = 0; first < from.size(); first += members) {
        for (std::size_t member = 0; member < members; ++member) {
            fetch_ahead(block, from, first + member);
        }
        for (const std::size_t part : {std::size_t{0}, S::lanes}) {
            std::array<typename S::Vector, members> vectors;
#pragma GCC unroll 16
            for (std::size_t member = 0; member < members; ++member) {
                vectors[member] = S::load_real(block + from[first + member] + part);
            }
            S::template exchange_all<swapped>(vectors);
#pragma GCC unroll 16
            for (std::size_t member = 0; member < members; ++member) {
                hn::Store(hn::TableLookupLanes(vectors[member], order), tag, copy + to[first + member] + part);
            }
        }
    }
}

template <typename Real>
Complex inner_product(const Real* bra, std::span<const std::uint64_t> bra_offsets, const Real* ket,
                      std::span<const std::uint64_t> ket_offsets) {
    constexpr std::size_t lanes = Simd<Real>::lanes;
    const Simd<double>::Tag tag;
    const auto load = [tag](const Real* from) HWY_ATTR {
        if constexpr (std::is_same_v<Real, double>) {
            return hn::Load(tag, from);
        } else {
            return hn::PromoteTo(tag, hn::Load(hn::Rebind<Real, Simd<double>::Tag>(), from));
        }
    };
    auto reals = hn::Zero(tag);
    auto imags = hn::Zero(tag);
    auto real_imags = hn::Zero(tag);
    auto imag_reals = hn::Zero(tag);
    for (std::size_t index = 0; index < bra_offsets.size(); ++index) {
        fetch_ahead(bra, bra_offsets, index);
        fetch_ahead(ket, ket_offsets, index);
        for (std::size_t lane = 0; lane < lanes; lane += Simd<double>::lanes) {
            const Real* const x = bra + bra_offsets[index] + lane;
            const Real* const y = ket + ket_offsets[index] + lane;
            reals = hn::MulAdd(load(x), load(y), reals);
            imags = hn::MulAdd(load(x + lanes), load(y + lanes), imags);
            real_imags = hn::MulAdd(load(x), load(y + lanes), real_imags);
            imag_reals = hn::MulAdd(load(x + lanes), load(y), imag_reals);
        }
    }
    return {hn::GetLane(hn::SumOfLanes(tag, hn::Add(reals, imags))),
            hn::GetLane(hn::SumOfLanes(tag, hn::Sub(real_imags, imag_reals)))};
}

} // namespace kronket::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
