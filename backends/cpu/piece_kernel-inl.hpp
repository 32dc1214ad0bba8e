// Runs a Program's instructions on one piece of a tile. Highway includes this once for each instruction set.
#if defined(KRONKET_CPU_PIECE_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_PIECE_KERNEL_INL
#undef KRONKET_CPU_PIECE_KERNEL_INL
#else
#define KRONKET_CPU_PIECE_KERNEL_INL
#endif

#include "backends/cpu/dense_kernel-inl.hpp"
#include "backends/cpu/rotation_kernels-inl.hpp"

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
        case Kind::permute:
            return permute(instruction);
        case Kind::givens:
            return givens(instruction);
        case Kind::matrix1:
            return matrix1(instruction, constants);
        case Kind::matrix2:
            return matrix2(instruction, constants);
        case Kind::dense:
            return multiply_piece(instruction, program_, offsets_, piece_, scratch_);
        case Kind::diagonal:
            return diagonal(instruction, constants);
        case Kind::swap_lanes:
            return swap_lanes<lanes - 1>(instruction);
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

    /// Puts the rotation's factors on this piece into `twists`. The `other` rotation's target may be a selector.
    HWY_INLINE PieceRotation<Real> prepare(const Instruction& rotation, const Instruction& other, Real* twists) const {
        const Real* const constants = program_.constants.data() + rotation.constants;
        Real* next = twists;
        for_each_factor(rotation, constants + lanes, [&](Real* /*base*/, Amplitudes factor, bool /*is_unit*/) HWY_ATTR {
            S::store(factor, std::exchange(next, next + 2 * lanes));
        });
        const bool selects = (rotation.selector & other.flips) != 0;
        return {constants,
                {twists, twists + (selects ? 2 * lanes << hwy::PopCount(rotation.selector & (other.flips - 1)) : 0)}};
    }

    HWY_NOINLINE void rotate_two(const Instruction& first, const Instruction& second) const {
        alignas(Vector) std::array<std::array<Real, 2 * lanes << max_selector_bits>, 2> twists;
        rotate_quartets<Real>(corners_of(first.strides[0], second.strides[0]),
                              {&program_.quartets[first.table], second.table - first.table},
                              prepare(first, second, twists[0].data()), prepare(second, first, twists[1].data()));
    }

    [[nodiscard]] HWY_INLINE std::array<Real*, 4> corners_of(std::size_t low, std::size_t high) const {
        return {piece_, piece_ + low, piece_ + high, piece_ + low + high};
    }

    HWY_INLINE void givens(const Instruction& instruction) const {
        rotate_by_givens(corners_of(instruction.strides[0], instruction.strides[1]), offsets_, instruction.free,
                         &program_.matrices[instruction.table], std::make_index_sequence<givens_steps.size()>());
    }

    HWY_NOINLINE void permute(const Instruction& instruction) const {
        const std::uint32_t* const walks = program_.walks.data();
        const std::uint32_t* const bounds = walks + instruction.table + extract(index_, instruction.inputs);
        Real* const piece = piece_;
        Amplitudes carried = S::splat(0, 0);
        const std::size_t end = bounds[1];
#pragma GCC unroll 2
        for (std::size_t step = bounds[0]; step < end; ++step) {
            Real* const at = piece + walks[step];
            const Amplitudes found = S::load(at);
            S::store(carried, at);
            carried = found;
        }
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

    /// Finds the instruction's own set of lane qubits, counting down from `swapped`.
    template <std::size_t swapped>
    HWY_NOINLINE void swap_lanes(const Instruction& instruction) const {
        if constexpr (swapped > 0) {
            if (instruction.lanes != swapped) {
                return swap_lanes<swapped - 1>(instruction);
            }
            constexpr std::size_t count = bit(count_bits(swapped));
            std::array<std::size_t, count> places{};
#pragma GCC unroll 16
            for (std::size_t member = 1; member < count; ++member) {
                places[member] =
                    places[member & (member - 1)] + instruction.strides[lowest_bit(deposit(member, swapped))];
            }
            const std::uint32_t* const offsets = offsets_;
            Real* const piece = piece_;
            const Mask free = instruction.free;
            Mask subset = 0;
            do {
                Real* const real = piece + offsets[subset];
                S::template transpose<swapped>(real, places);
                S::template transpose<swapped>(real + lanes, places);
                subset = next_subset(subset, free);
            } while (subset != 0);
        }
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

    /// `factors` are the gauss_factors() of the entries. A column at a time keeps all rows' sums in flight.
    HWY_NOINLINE void matrix2(const Instruction& instruction, const Real* factors) const {
        const std::array<Real*, 4> corners = corners_of(instruction.strides[0], instruction.strides[1]);
        const std::uint32_t* const offsets = offsets_;
        const std::size_t base = instruction.base;
        const Mask free = instruction.free;
        const auto factor = [=](std::size_t row, std::size_t column, std::size_t part)
                                HWY_ATTR { return S::load_real(factors + (12 * row + 3 * column + part) * lanes); };
        Mask subset = 0;
        do {
            const std::size_t offset = base + offsets[subset];
            std::array<Amplitudes, 4> in;
            std::array<Amplitudes, 4> out;
#pragma GCC unroll 16
            for (std::size_t item = 0; item < 16; ++item) {
                const std::size_t column = item / 4;
                const std::size_t row = item % 4;
                in[column] = S::load(corners[column] + offset);
                const Vector sum = hn::Add(in[column].real, in[column].imag);
                out[row].real = column == 0 ? hn::Mul(factor(row, 0, 0), sum)
                                            : hn::MulAdd(factor(row, column, 0), sum, out[row].real);
                out[row].imag = out[row].real;
            }
#pragma GCC unroll 16
            for (std::size_t item = 0; item < 16; ++item) {
                const std::size_t column = item / 4;
                const std::size_t row = item % 4;
                out[row] = {hn::MulAdd(factor(row, column, 1), in[column].imag, out[row].real),
                            hn::MulAdd(factor(row, column, 2), in[column].real, out[row].imag)};
            }
#pragma GCC unroll 4
            for (std::size_t row = 0; row < 4; ++row) {
                S::store(out[row], corners[row] + offset);
            }
            subset = next_subset(subset, free);
        } while (subset != 0);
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
