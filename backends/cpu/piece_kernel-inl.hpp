// Runs a Program's instructions on one piece of a tile. Highway includes this once for each instruction set.
#if defined(KRONKET_CPU_PIECE_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_PIECE_KERNEL_INL
#undef KRONKET_CPU_PIECE_KERNEL_INL
#else
#define KRONKET_CPU_PIECE_KERNEL_INL
#endif

#include "backends/cpu/dense_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kronket::backends::cpu::HWY_NAMESPACE {

/// The runner of instructions on one piece.
template <typename Real>
class PieceKernel {
    using S = Simd<Real>;
    using Vector = typename S::Vector;
    using Amplitudes = typename S::Amplitudes;
    static constexpr std::size_t lanes = S::lanes;

public:
    PieceKernel(const Program<Real>& program, const ProgramStage& stage, Real* piece, Mask index, Real* scratch,
                double* sums)
        : program_(program), offsets_(stage.offsets.data()), piece_(piece), index_(index), scratch_(scratch),
          sums_(sums) {}

    HWY_INLINE void run(const Instruction& instruction) const {
        using Kind = Instruction::Kind;
        const Real* constants = program_.constants.data() + instruction.constants;
        const bool only_signs = instruction.kind == Kind::parity || instruction.kind >= Kind::expectation;
        if (!only_signs && !instruction.outer.holds(index_)) {
            return;
        }
        switch (instruction.kind) {
        case Kind::phase:
            return phase(instruction, constants);
        case Kind::parity:
            return parity(instruction, constants);
        case Kind::rotate:
            return rotate(instruction, constants);
        case Kind::rotate_two:
            return rotate_two(instruction, (&instruction)[1]);
        case Kind::done:
            return;
        case Kind::flip:
            return flip(instruction, constants);
        case Kind::matrix1:
            return matrix1(instruction, constants);
        case Kind::matrix2:
            return matrix2(instruction, constants);
        case Kind::dense:
            return multiply_piece(instruction, program_, offsets_, piece_, scratch_);
        case Kind::diagonal:
            return diagonal(instruction, constants);
        case Kind::swap_lane:
            return swap_lane(instruction);
        case Kind::expectation:
            sums_[instruction.sum] += instruction.imaginary ? expectation<true>(instruction, constants)
                                                            : expectation<false>(instruction, constants);
            return;
        case Kind::expectations:
            return expectations(instruction);
        case Kind::addition:
            return addition(instruction, constants);
        }
    }

private:
    /// Calls `body` with each vector at `base` plus a subset of the piece bits in `free`.
    template <typename Body>
    HWY_INLINE void for_each(Real* base, std::uint32_t free, Body body) const {
        // Locals, because the stores in `body` might otherwise alias the members.
        const std::uint32_t* const offsets = offsets_;
        if (free == 0) {
            body(base);
            return;
        }
        const std::size_t second = offsets[free & -free];
        free &= free - 1;
        std::uint32_t subset = 0;
        do {
            Real* const vector = base + offsets[subset];
            body(vector);
            body(vector + second);
            subset = (subset - free) & free;
        } while (subset != 0);
    }

    /// Calls `body(base, factor, is_unit)` for each value of the instruction's selector.
    template <typename Body>
    HWY_INLINE void for_each_factor(const Instruction& instruction, const Real* table, Body body) const {
        const std::span terms(program_.terms.data() + instruction.first_term, instruction.term_count);
        const auto every_factor = static_cast<std::uint8_t>(low_bits(1 << count_bits(instruction.selector)));
        Amplitudes common = S::splat(1, 0);
        unsigned changed = 0;
        unsigned changed_apart = 0;
        for (const PieceTerm& term : terms) {
            if (!term.outer.holds(index_)) {
                continue;
            }
            changed |= term.factors;
            if (term.factors == every_factor) {
                common = S::multiply(common, S::load(program_.constants.data() + term.constants));
            } else {
                changed_apart |= term.factors;
            }
        }
        std::uint32_t selected = 0;
        for (int entry = 0; has_bit(every_factor, entry); ++entry, table += 2 * lanes) {
            Amplitudes factor = S::load(table);
            if (changed != 0) {
                factor = S::multiply(factor, common);
            }
            for (const PieceTerm& term : terms.first(has_bit(changed_apart, entry) ? terms.size() : 0)) {
                if (term.factors != every_factor && has_bit(term.factors, entry) && term.outer.holds(index_)) {
                    factor = S::multiply(factor, S::load(program_.constants.data() + term.constants));
                }
            }
            body(piece_ + instruction.base + offsets_[selected], factor,
                 has_bit(instruction.unit_factors & ~changed, entry));
            selected = (selected - instruction.selector) & instruction.selector;
        }
    }

    HWY_INLINE void multiply_all(Real* base, std::uint32_t free, Amplitudes factor) const {
        for_each(base, free, [=](Real* at) HWY_ATTR { S::store(S::multiply(S::load(at), factor), at); });
    }

    void phase(const Instruction& instruction, const Real* constants) const {
        for_each_factor(instruction, constants, [&](Real* base, Amplitudes factor, bool is_unit) HWY_ATTR {
            if (!is_unit) {
                multiply_all(base, instruction.free, factor);
            }
        });
    }

    void diagonal(const Instruction& instruction, const Real* table) const {
        table += 2 * lanes * extract(index_, instruction.inputs) << hwy::PopCount(instruction.selector);
        Mask selected = 0;
        do {
            multiply_all(piece_ + instruction.base + offsets_[selected], instruction.free, S::load(table));
            table += 2 * lanes;
            selected = next_subset(selected, instruction.selector);
        } while (selected != 0);
    }

    void parity(const Instruction& instruction, const Real* constants) const {
        const bool odd_outside = odd_parity(index_ & instruction.outer.mask);
        const std::uint32_t counted = instruction.selector;
        const Amplitudes even = S::load(constants + (odd_outside ? 2 * lanes : 0));
        const Amplitudes odd = S::load(constants + (odd_outside ? 0 : 2 * lanes));
        if (counted == 0) {
            multiply_all(piece_, instruction.free, even);
            return;
        }
        // Two vectors that differ in one selector bit have opposite parities. The other bits say which is the odd one.
        const std::uint32_t pairing = counted & -counted;
        const std::uint32_t free = instruction.free & ~pairing;
        const std::uint32_t* const offsets = offsets_;
        Real* const piece = piece_;
        std::uint32_t subset = 0;
        do {
            const std::uint32_t first = subset | (hwy::PopCount(subset & counted) % 2 != 0 ? pairing : 0);
            Real* const at_even = piece + offsets[first];
            Real* const at_odd = piece + offsets[first ^ pairing];
            S::store(S::multiply(S::load(at_even), even), at_even);
            S::store(S::multiply(S::load(at_odd), odd), at_odd);
            subset = (subset - free) & free;
        } while (subset != 0);
    }

    /// The real or imaginary part of a sum of conj(other) own. Its two products stay apart, to keep more in flight.
    template <bool imaginary>
    struct ExpectationSum {
        Amplitudes parts;

        HWY_INLINE void add(const Real* at_own, const Real* at_other) {
            const Amplitudes own = S::load(at_own);
            const Amplitudes other = S::load(at_other);
            parts.real = hn::MulAdd(other.real, imaginary ? own.imag : own.real, parts.real);
            parts.imag = hn::MulAdd(other.imag, imaginary ? own.real : own.imag, parts.imag);
        }

        [[nodiscard]] HWY_INLINE Vector times(Real factor) const {
            const Vector sum = imaginary ? hn::Sub(parts.real, parts.imag) : hn::Add(parts.real, parts.imag);
            return hn::Mul(sum, hn::Set(typename S::Tag(), factor));
        }
    };

    /// Takes four pairs at a time, told apart by two bits. As in parity(), the `pairing` bit evens out the sign.
    template <bool imaginary>
    double expectation(const Instruction& instruction, const Real* lane_factors) const {
        const std::uint32_t* const offsets = offsets_;
        const Real* const piece = piece_;
        const std::uint32_t flips = instruction.flips;
        const std::uint32_t counted = instruction.selector & instruction.free;
        const std::uint32_t candidates = counted != 0 ? counted : instruction.free;
        const std::uint32_t pairing = candidates & -candidates;
        const std::uint32_t rest = instruction.free & ~pairing;
        const std::uint32_t doubling = rest & -rest;
        const std::uint32_t free = rest & ~doubling;
        const std::ptrdiff_t own_step = offsets[doubling];
        const std::ptrdiff_t other_step = (flips & doubling) != 0 ? -own_step : own_step;

        const ExpectationSum<imaginary> zero = {S::splat(0, 0)};
        std::array<ExpectationSum<imaginary>, 4> sums = {zero, zero, zero, zero};
        std::uint32_t subset = 0;
        do {
            const std::uint32_t even = subset | (hwy::PopCount(subset & counted) % 2 != 0 ? pairing : 0);
#pragma GCC unroll 2
            for (std::size_t half = 0; half < 2; ++half) {
                const std::uint32_t place = half == 0 ? even : even ^ pairing;
                const Real* const own = piece + offsets[place];
                const Real* const other = piece + offsets[place ^ flips];
                sums[half].add(own, other);
                sums[2 + half].add(own + own_step, other + other_step);
            }
            subset = (subset - free) & free;
        } while (subset != 0);

        const Real paired = counted != 0 ? -1 : 1;
        const Real doubled = doubling == 0 ? 0 : ((counted & doubling) != 0 ? -1 : 1);
        const Vector total = hn::Add(hn::Add(sums[0].times(1), sums[1].times(paired)),
                                     hn::Add(sums[2].times(doubled), sums[3].times(paired * doubled)));
        const double sum = hn::GetLane(hn::SumOfLanes(typename S::Tag(), hn::Mul(total, S::load_real(lane_factors))));
        return odd_parity(index_ & instruction.outer.mask) ? -sum : sum;
    }

    /// The sum of conj(other) own over the pairs of one class, whose members lie a fixed distance apart.
    HWY_INLINE Amplitudes sum_of_class(const Instruction& instruction, Mask selected) const {
        const std::uint32_t* const offsets = offsets_;
        const Real* const own = piece_ + offsets[selected];
        const Real* const other = piece_ + offsets[selected ^ instruction.flips];
        const std::size_t second = offsets[instruction.free & -instruction.free];
        const Mask free = instruction.free & (instruction.free - 1);
        std::array<ExpectationSum<false>, 2> real = {{{S::splat(0, 0)}, {S::splat(0, 0)}}};
        std::array<ExpectationSum<true>, 2> imag = {{{S::splat(0, 0)}, {S::splat(0, 0)}}};
        Mask subset = 0;
        do {
            const std::size_t offset = offsets[subset];
            real[0].add(own + offset, other + offset);
            imag[0].add(own + offset, other + offset);
            real[1].add(own + offset + second, other + offset + second);
            imag[1].add(own + offset + second, other + offset + second);
            subset = next_subset(subset, free);
        } while (subset != 0);
        return {hn::Add(real[0].times(1), real[1].times(1)), hn::Add(imag[0].times(1), imag[1].times(1))};
    }

    HWY_NOINLINE void expectations(const Instruction& instruction) const {
        const typename S::Tag tag;
        std::array<Amplitudes, 1 << max_class_bits> classes;
        std::size_t count = 0;
        Mask selected = 0;
        do {
            classes[count++] = sum_of_class(instruction, selected);
            selected = next_subset(selected, instruction.selector);
        } while (selected != 0);
        for (const SharedSum& shared :
             std::span(&program_.shared_sums[instruction.first_term], instruction.term_count)) {
            Vector total = hn::Zero(tag);
            for (std::size_t number = 0; number < count; ++number) {
                const Vector part = shared.imaginary ? classes[number].imag : classes[number].real;
                total = hwy::PopCount(number & shared.signs) % 2 != 0 ? hn::Sub(total, part) : hn::Add(total, part);
            }
            total = hn::Mul(total, S::load_real(program_.constants.data() + shared.constants));
            const double sum = hn::GetLane(hn::SumOfLanes(tag, total));
            sums_[shared.sum] += hwy::PopCount(index_ & shared.outer_signs) % 2 != 0 ? -sum : sum;
        }
    }

    HWY_NOINLINE void addition(const Instruction& instruction, const Real* factors) const {
        const std::uint32_t* const offsets = offsets_;
        Real* const piece = piece_;
        const Mask free = instruction.free;
        const Mask flips = instruction.flips;
        const Mask counted = instruction.selector;
        const std::size_t odd_outside = hwy::PopCount(index_ & instruction.outer.mask);
        Mask subset = 0;
        do {
            const Amplitudes factor =
                S::load(factors + 2 * lanes * ((hwy::PopCount(subset & counted) + odd_outside) % 2));
            Real* const to = piece + offsets[subset ^ flips];
            S::store(S::multiply_add(factor, S::load(piece + offsets[subset]), S::load(to)), to);
            subset = next_subset(subset, free);
        } while (subset != 0);
    }

    void rotate(const Instruction& instruction, const Real* constants) const {
        const Vector tangent = S::load_real(constants);
        const std::size_t stride = instruction.strides[0];
        const auto turn = [=](Real* at, Amplitudes one) HWY_ATTR {
            const Amplitudes zero = S::load(at);
            S::store({hn::NegMulAdd(tangent, one.real, zero.real), hn::NegMulAdd(tangent, one.imag, zero.imag)}, at);
            S::store({hn::MulAdd(tangent, zero.real, one.real), hn::MulAdd(tangent, zero.imag, one.imag)}, at + stride);
        };
        for_each_factor(instruction, constants + lanes, [&](Real* base, Amplitudes factor, bool is_unit) HWY_ATTR {
            if (is_unit) {
                for_each(base, instruction.free, [=](Real* at) HWY_ATTR { turn(at, S::load(at + stride)); });
            } else {
                for_each(base, instruction.free,
                         [=](Real* at) HWY_ATTR { turn(at, S::multiply(S::load(at + stride), factor)); });
            }
        });
    }

    /// A rotation's numbers on this piece.
    struct Rotation {
        Vector tangent;
        std::array<Amplitudes, 1 << max_selector_bits> factors;

        HWY_INLINE void turn(Amplitudes& zero, Amplitudes& one, std::size_t pick) const {
            const Amplitudes twisted = S::multiply(one, factors[pick]);
            one = {hn::MulAdd(tangent, zero.real, twisted.real), hn::MulAdd(tangent, zero.imag, twisted.imag)};
            zero = {hn::NegMulAdd(tangent, twisted.real, zero.real), hn::NegMulAdd(tangent, twisted.imag, zero.imag)};
        }
    };

    HWY_INLINE void prepare(const Instruction& instruction, Rotation& rotation) const {
        const Real* const constants = program_.constants.data() + instruction.constants;
        rotation.tangent = S::load_real(constants);
        Amplitudes* next = rotation.factors.data();
        for_each_factor(instruction, constants + lanes,
                        [&](Real* /*base*/, Amplitudes factor, bool /*is_unit*/) HWY_ATTR { *next++ = factor; });
    }

    HWY_NOINLINE void rotate_two(const Instruction& first, const Instruction& second) const {
        Rotation low;
        Rotation high;
        prepare(first, low);
        prepare(second, high);
        const std::uint8_t* const low_picks = program_.picks.data() + first.table;
        const std::uint8_t* const high_picks = program_.picks.data() + second.table;
        const std::size_t low_step = low_picks[second.flips];
        const std::size_t high_step = high_picks[first.flips];
        const std::size_t low_stride = first.strides[0];
        const std::size_t high_stride = second.strides[0];
        const Mask free = (first.free | first.selector) & ~second.flips;
        const std::uint32_t* const offsets = offsets_;
        Real* const piece = piece_;
        Mask subset = 0;
        do {
            Real* const at = piece + offsets[subset];
            const std::size_t low_pick = low_picks[subset];
            const std::size_t high_pick = high_picks[subset];
            std::array<Amplitudes, 4> four = {S::load(at), S::load(at + low_stride), S::load(at + high_stride),
                                              S::load(at + low_stride + high_stride)};
            low.turn(four[0], four[1], low_pick);
            low.turn(four[2], four[3], low_pick + low_step);
            high.turn(four[0], four[2], high_pick);
            high.turn(four[1], four[3], high_pick + high_step);
            S::store(four[0], at);
            S::store(four[2], at + high_stride);
            S::store(four[1], at + low_stride);
            S::store(four[3], at + low_stride + high_stride);
            subset = next_subset(subset, free);
        } while (subset != 0);
    }

    /// Replaces each pair of vectors along the target by `change(zero, one)`.
    template <typename Change>
    HWY_INLINE void for_each_pair(const Instruction& instruction, Change change) const {
        const std::size_t stride = instruction.strides[0];
        for_each(piece_ + instruction.base, instruction.free, [=](Real* at) HWY_ATTR {
            Amplitudes zero = S::load(at);
            Amplitudes one = S::load(at + stride);
            change(zero, one);
            S::store(zero, at);
            S::store(one, at + stride);
        });
    }

    void flip(const Instruction& instruction, const Real* constants) const {
        if (!instruction.uses_lanes) {
            for_each_pair(instruction, [](Amplitudes& zero, Amplitudes& one) HWY_ATTR {
                const Amplitudes old_zero = zero;
                zero = one;
                one = old_zero;
            });
            return;
        }
        const auto controlled = hn::Gt(S::load_real(constants), hn::Zero(typename S::Tag()));
        for_each_pair(instruction, [=](Amplitudes& zero, Amplitudes& one) HWY_ATTR {
            const Amplitudes old_zero = zero;
            zero = S::select(controlled, one, zero);
            one = S::select(controlled, old_zero, one);
        });
    }

    void swap_lane(const Instruction& instruction) const {
        const auto upper = S::lanes_where(bit(instruction.lane), bit(instruction.lane));
        const auto across = S::flipped_lanes(bit(instruction.lane));
        for_each_pair(instruction, [=](Amplitudes& zero, Amplitudes& one) HWY_ATTR {
            const Amplitudes moved = S::shuffle(S::select(upper, zero, one), across);
            zero = S::select(upper, moved, zero);
            one = S::select(upper, one, moved);
        });
    }

    void matrix1(const Instruction& instruction, const Real* constants) const {
        const std::array<Amplitudes, 4> matrix = {S::load(constants), S::load(constants + 2 * lanes),
                                                  S::load(constants + 4 * lanes), S::load(constants + 6 * lanes)};
        for_each_pair(instruction, [=](Amplitudes& zero, Amplitudes& one) HWY_ATTR {
            const Amplitudes old_zero = zero;
            zero = S::multiply_add(matrix[1], one, S::multiply(matrix[0], old_zero));
            one = S::multiply_add(matrix[3], one, S::multiply(matrix[2], old_zero));
        });
    }

    /// Multiplies each group of four vectors by a matrix, given as the gauss_factors() of its entries.
    template <std::size_t groups>
    static HWY_INLINE void multiply_fours(std::array<Real*, groups> firsts, std::array<std::size_t, 4> places,
                                          const Real* factors) {
        std::array<std::array<Amplitudes, 4>, groups> in;
        std::array<std::array<Vector, 4>, groups> sums;
#pragma GCC unroll 8
        for (std::size_t item = 0; item < 4 * groups; ++item) {
            const Amplitudes loaded = in[item / 4][item % 4] = S::load(firsts[item / 4] + places[item % 4]);
            sums[item / 4][item % 4] = hn::Add(loaded.real, loaded.imag);
        }
#pragma GCC unroll 4
        for (std::size_t row = 0; row < 4; ++row, factors += 12 * lanes) {
            std::array<Amplitudes, groups> out;
#pragma GCC unroll 8
            for (std::size_t item = 0; item < 4 * groups; ++item) {
                const std::size_t column = item / groups;
                const std::size_t group = item % groups;
                const Vector factor = S::load_real(factors + 3 * column * lanes);
                const Vector sum = sums[group][column];
                out[group].real = column == 0 ? hn::Mul(factor, sum) : hn::MulAdd(factor, sum, out[group].real);
                out[group].imag = out[group].real;
            }
#pragma GCC unroll 8
            for (std::size_t item = 0; item < 4 * groups; ++item) {
                const Real* const pair = factors + (3 * (item / groups) + 1) * lanes;
                const Amplitudes input = in[item % groups][item / groups];
                Amplitudes& sum = out[item % groups];
                sum = {hn::MulAdd(S::load_real(pair), input.imag, sum.real),
                       hn::MulAdd(S::load_real(pair + lanes), input.real, sum.imag)};
            }
#pragma GCC unroll 2
            for (std::size_t group = 0; group < groups; ++group) {
                S::store(out[group], firsts[group] + places[row]);
            }
        }
    }

    HWY_NOINLINE void matrix2(const Instruction& instruction, const Real* constants) const {
        const auto [low, high] = instruction.strides;
        const std::array<std::size_t, 4> places = {0, low, high, std::size_t{low} + high};
        const std::uint32_t free = instruction.free;
        // Loading the matrix bounds the speed, and with 32 registers two groups can share that.
        if (sizeof(Vector) < 64 || free == 0) {
            for_each(piece_ + instruction.base, free,
                     [=](Real* at) HWY_ATTR { multiply_fours<1>({at}, places, constants); });
            return;
        }
        const std::size_t second = offsets_[free & -free];
        for_each(piece_ + instruction.base, free & (free - 1),
                 [=](Real* at) HWY_ATTR { multiply_fours<2>({at, at + second}, places, constants); });
    }

    const Program<Real>& program_;
    const std::uint32_t* offsets_;
    Real* piece_;
    Mask index_;
    Real* scratch_;
    double* sums_;
};

} // namespace kronket::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
