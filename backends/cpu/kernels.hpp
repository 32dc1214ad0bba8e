// The CPU's vector kernels, compiled once for each instruction set.
#pragma once

#include "backends/batch.hpp"
#include "backends/cpu/program.hpp"

#include <string>

namespace kronket::backends::cpu {

/// The most targets that an op of a batch may have.
inline constexpr int widest_row_op = 6;

struct Rearrangement;

/// The kernels for one instruction set and precision.
/// Each call is one thread's share of the work. A `first` index is a multiple of the lane count.
template <typename Real>
struct Kernels {
    int lane_qubits = 0;

    /// Runs the program on `count` tiles, from the one whose qubits outside it are `index`, in two buffers
    /// and its scratch space.
    /// Adds its expectation values to `sums`.
    void (*run_tiles)(const Program<Real>& program, Real* state, Mask index, std::uint64_t count, Real* buffers,
                      double* sums) = nullptr;

    /// The squared norm, lane by lane, of the vectors at index `first` plus each subset of `free`.
    void (*sum_squares)(const Real* state, Mask first, Mask free, double* lane_sums) = nullptr;

    /// Storage::expectations over the `count` amplitudes from `first`, a power of two up to max_expectation_run.
    void (*expectation)(const Real* state, Mask first, Mask count, Mask flip, std::span<const Mask> signs,
                        Complex* sums) = nullptr;

    /// Multiplies the 2^targets vectors at `base` + `offsets` by a matrix, in the lanes where `lanes` holds.
    /// No target is a lane. `scratch` has room for those vectors.
    void (*multiply)(Real* base, std::span<const std::uint64_t> offsets, const Real* matrix, Condition lanes,
                     Real* scratch) = nullptr;

    void (*rearrange)(const Rearrangement& plan, const Real* block, Real* copy) = nullptr;

    /// The sum of conj(bra) ket over the vectors at these offsets, which count reals.
    Complex (*inner_product)(const Real* bra, std::span<const std::uint64_t> bra_offsets, const Real* ket,
                             std::span<const std::uint64_t> ket_offsets) = nullptr;

    // In a batch, each lane is a row. A complex number is a vector of real parts, and then one of imaginary parts.

    /// Makes a vector of rows' matrices from the `rows` of a table that are left, which may be fewer or more.
    void (*make_row_matrices)(const RowRecipe& recipe, const double* table, std::size_t columns, std::size_t rows,
                              Real* matrices) = nullptr;

    /// Runs a pass that moves no qubit on a vector of rows. Each expectation op writes the next vector of `sums`.
    void (*run_rows)(const Pass& pass, Real* state, const Real* matrices, Real* sums) = nullptr;

    static constexpr Mask max_expectation_run = 1024;
};

struct InstructionSet {
    std::string name;
    Kernels<float> single;
    Kernels<double> double_;
};

/// Those that this processor can run, the best first.
[[nodiscard]] std::vector<InstructionSet> supported_instruction_sets();

} // namespace kronket::backends::cpu
