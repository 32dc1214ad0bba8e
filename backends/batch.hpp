// The contract for a batch: many small states, its rows, that go through the same passes with numbers of their own.
#pragma once

#include "backends/pass.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace kronket::backends {

/// One factor of a row's 2x2 matrix: cos(t) `even` + sin(t) `odd`, where t is `scale` times the row's value in
/// `column`, plus `offset`. A linear one is `even` + t `odd`.
struct RowFactor {
    std::array<Complex, 4> even = {};
    std::array<Complex, 4> odd = {};
    double scale = 0;
    double offset = 0;
    std::uint32_t column = 0;
    std::uint32_t is_linear = 0;
};

/// How a row of a table becomes the matrices that the ops `row_matrix` and `row_parity` name.
struct RowRecipe {
    std::vector<RowFactor> factors;  ///< Of one matrix after another, the first to act first.
    std::vector<std::uint32_t> ends; ///< Of each matrix's factors. It has at least one.
};

/// A matrix that replaces one of a row's.
struct RowPatch {
    std::array<Complex, 4> entries = {};
    std::uint64_t row = 0;
    std::uint64_t matrix = 0;
};

/// A copy of a row, in which the matrices from the number `cut` on are the identity.
struct RowFork {
    std::uint64_t row = 0;
    std::uint64_t cut = 0;
};

/// A shot of one row.
struct RowDraw {
    std::uint64_t row = 0;
    double uniform = 0; ///< In (0, 1).
};

/// Outputs that are linear in the sums of a row's expectation ops, which are numbered in the order of running.
struct Combination {
    struct Term {
        std::uint64_t sum = 0;
        double coefficient = 0;
    };
    struct Output {
        std::uint64_t end = 0; ///< Of its terms.
        double constant = 0;
    };

    std::vector<Term> terms;
    std::vector<Output> outputs;
};

/// Consecutive rows of a batch. The first is a multiple of BatchShape::row_multiple.
struct Rows {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// What a batch has room for; all but `rows` are for each row.
struct BatchSize {
    std::size_t rows = 0;
    int width = 0;
    std::size_t matrices = 0;
    std::size_t sums = 0;
};

/// How a device wants batches planned and cut into pieces. None of it depends on the thread count.
struct BatchShape {
    Shape shape;
    int widest = 0;                ///< Wider states do better one at a time.
    std::uint64_t piece_bytes = 0; ///< For the rows that run together.
    std::size_t row_multiple = 1;
    int streams = 0; ///< How many pieces it can work on at once; 0 for one on each thread.
};

/// The states of some rows, on a device. Nothing that a row yields depends on the others. One thread at a time may
/// use a batch. Calls take effect in order, and those that return nothing may return before the device has finished.
class Batch {
public:
    virtual ~Batch() = default;

    /// Makes the matrices of the first `rows` rows from a row-major table, and sets the first amplitude of each to 1.
    virtual void start(const RowRecipe& recipe, std::span<const double> table, std::size_t rows) = 0;

    /// No two of them are for the same matrix of the same row.
    virtual void patch(std::span<const RowPatch> patches) = 0;

    /// Writes the forks to the rows from `first` on, as far as `pass` needs them. It has these `matrices`.
    virtual void fork(std::span<const RowFork> forks, std::size_t first, const Pass& pass, Rows matrices) = 0;

    /// A pass with expectation ops must be given all the rows that were started.
    virtual void run(const Pass& pass, Rows rows) = 0;

    /// The outputs of one started row after another.
    virtual void combine(const Combination& combination, std::span<double> outputs) = 0;

    /// The squared norm of each of the rows from `first` on, which have `width` qubits so far.
    virtual void norms(int width, std::size_t first, std::span<double> sums) = 0;

    /// The index at which each draw falls in its row. They are sorted by row, and then by number.
    virtual void sample(std::span<const RowDraw> draws, std::span<std::uint64_t> indices) = 0;

    /// The amplitudes of one started row after another, which have `width` qubits.
    virtual void read(int width, std::span<Complex> amplitudes) = 0;
};

} // namespace kronket::backends
