// A matrix on three or more qubits, times one piece of a tile. Highway includes this once for each instruction set.
#if defined(KRONKET_CPU_DENSE_KERNEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KRONKET_CPU_DENSE_KERNEL_INL
#undef KRONKET_CPU_DENSE_KERNEL_INL
#else
#define KRONKET_CPU_DENSE_KERNEL_INL
#endif

#include "backends/cpu/program.hpp"
#include "backends/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kronket::backends::cpu::HWY_NAMESPACE {

/// The products of one block of a matrix's rows with two groups of vectors, for each of the gauss_factors().
template <typename Real>
class BlockProduct {
    using S = Simd<Real>;

public:
    static constexpr std::size_t rows = block_rows(S::lanes * sizeof(Real));

    /// `inputs` has, for each column and factor, the vector that it multiplies in either group.
    HWY_INLINE BlockProduct(const Real* factors, const Real* inputs, std::size_t columns) {
        add_column<true>(factors, inputs);
        for (std::size_t column = 1; column < columns; ++column) {
            add_column<false>(factors + 3 * rows * column, inputs + 6 * S::lanes * column);
        }
    }

    [[nodiscard]] HWY_INLINE typename S::Amplitudes result(std::size_t row, std::size_t group) const {
        const auto& shared = sums_[row][group];
        return {hn::Add(shared, sums_[rows + row][group]), hn::Add(shared, sums_[2 * rows + row][group])};
    }

private:
    template <bool is_first>
    HWY_INLINE void add_column(const Real* factors, const Real* inputs) {
#pragma GCC unroll 3
        for (std::size_t part = 0; part < 3; ++part) {
            const std::array input = {S::load_once(inputs + 2 * part * S::lanes),
                                      S::load_once(inputs + (2 * part + 1) * S::lanes)};
#pragma GCC unroll 8
            for (std::size_t item = 0; item < 2 * rows; ++item) {
                const std::size_t entry = part * rows + item / 2;
                const auto factor = hn::Set(typename S::Tag(), factors[entry]);
                auto& sum = sums_[entry][item % 2];
                sum = is_first ? hn::Mul(factor, input[item % 2]) : hn::MulAdd(factor, input[item % 2], sum);
            }
        }
    }

    std::array<std::array<typename S::Vector, 2>, 3 * rows> sums_;
};

/// Takes two groups at a time, so that each factor is loaded once for both. A lone group is taken twice.
template <typename Real>
HWY_NOINLINE void multiply_piece(const Instruction& instruction, const Program<Real>& program,
                                 const std::uint32_t* offsets, Real* piece, Real* scratch) {
    using S = Simd<Real>;
    constexpr std::size_t rows = BlockProduct<Real>::rows;
    const typename S::Tag tag;
    const Mask targets = instruction.selector;
    const std::size_t size = std::size_t{1} << hwy::PopCount(targets);
    const std::size_t second = offsets[instruction.free & -instruction.free];
    const Mask free = instruction.free & (instruction.free - 1);
    const Real* const matrix = program.matrices.data() + instruction.table;
    const Real* const controlled = instruction.uses_lanes ? program.constants.data() + instruction.constants : nullptr;
    Mask subset = 0;
    do {
        Real* const base = piece + instruction.base + offsets[subset];
        Mask member = 0;
        for (Real* to = scratch; to != scratch + 6 * S::lanes * size; to += 6 * S::lanes) {
            const Real* const from = base + offsets[member];
#pragma GCC unroll 2
            for (std::size_t group = 0; group < 2; ++group) {
                const auto [real, imag] = S::load(from + group * second);
                hn::Store(hn::Add(real, imag), tag, to + group * S::lanes);
                hn::Store(imag, tag, to + (2 + group) * S::lanes);
                hn::Store(real, tag, to + (4 + group) * S::lanes);
            }
            member = next_subset(member, targets);
        }
        for (std::size_t first = 0; first < size; first += rows) {
            const BlockProduct<Real> product(matrix + 3 * size * first, scratch, size);
#pragma GCC unroll 4
            for (std::size_t row = 0; row < rows; ++row) {
                Real* const to = base + offsets[member];
#pragma GCC unroll 2
                for (std::size_t group = 0; group < 2; ++group) {
                    auto result = product.result(row, group);
                    if (controlled != nullptr) {
                        result = S::select(hn::Gt(S::load_real(controlled), hn::Zero(tag)), result,
                                           S::load(to + group * second));
                    }
                    S::store(result, to + group * second);
                }
                member = next_subset(member, targets);
            }
        }
        subset = next_subset(subset, free);
    } while (subset != 0);
}

} // namespace kronket::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
