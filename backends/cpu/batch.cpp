#include "backends/cpu/batch.hpp"

#include "backends/cpu/pages.hpp"
#include "backends/cpu/workers.hpp"

#include <algorithm>

namespace kronket::backends::cpu {
namespace {

/// Rows go in groups of one vector. A group's memory holds its state, then its matrices, then its sums.
template <typename Real>
class CpuBatch final : public Batch {
public:
    CpuBatch(const Kernels<Real>& kernels, const BatchSize& size)
        : kernels_(kernels), lanes_(bit(kernels.lane_qubits)), width_(size.width), matrices_(bit(size.width)),
          sums_(matrices_ + 4 * size.matrices), group_size_((2 * sums_ + size.sums) * lanes_),
          pages_(sizeof(Real) * group_size_ * ((size.rows + lanes_ - 1) / lanes_)) {}

    void start(const RowRecipe& recipe, std::span<const double> table, std::size_t rows) override {
        rows_ = rows;
        sum_count_ = 0;
        const std::size_t columns = table.size() / rows;
        for (std::size_t row = 0; row < rows; row += lanes_) {
            kernels_.make_row_matrices(recipe, table.data() + row * columns, columns, rows - row, at(row, matrices_));
            std::fill_n(std::fill_n(at(row, 0), lanes_, Real{1}), lanes_, Real{0});
        }
    }

    void patch(std::span<const RowPatch> patches) override {
        for (const auto& [entries, row, matrix] : patches) {
            for (std::size_t j = 0; j < entries.size(); ++j) {
                set(row, matrices_ + 4 * matrix + j, entries[j]);
            }
        }
    }

    void fork(std::span<const RowFork> forks, std::size_t first, const Pass& pass, Rows matrices) override {
        for (std::size_t row = first; const auto& [source, cut] : forks) {
            for (std::size_t index = 0; index < bit(pass.filled_width); ++index) {
                set(row, index, get(source, index));
            }
            for (std::size_t j = 4 * matrices.first; j < 4 * (matrices.first + matrices.count); ++j) {
                set(row, matrices_ + j, j < 4 * cut ? get(source, matrices_ + j) : Complex(j % 4 % 3 == 0 ? 1 : 0));
            }
            ++row;
        }
    }

    void run(const Pass& pass, Rows rows) override {
        [[maybe_unused]] const FlushToZero flush;
        for (std::size_t row = rows.first; row < rows.first + rows.count; row += lanes_) {
            kernels_.run_rows(pass, at(row, 0), at(row, matrices_), at(row, sums_) + sum_count_ * lanes_);
        }
        sum_count_ += std::ranges::count(pass.ops, Op::Kind::expectation, &Op::kind);
    }

    void combine(const Combination& combination, std::span<double> outputs) override {
        auto output = outputs.begin();
        for (std::size_t row = 0; row < rows_; ++row) {
            const Real* const sums = at(row, sums_);
            std::size_t next = 0;
            for (auto [end, value] : combination.outputs) {
                for (; next < end; ++next) {
                    value += combination.terms[next].coefficient * sums[combination.terms[next].sum * lanes_];
                }
                *output++ = value;
            }
        }
    }

    void norms(int width, std::size_t first, std::span<double> sums) override {
        std::ranges::generate(sums, [&] { return norm_of(first++, width); });
    }

    void sample(std::span<const RowDraw> draws, std::span<std::uint64_t> indices) override {
        for (std::size_t next = 0; next < draws.size();) {
            const std::size_t row = draws[next].row;
            const double total = norm_of(row, width_);
            double running = 0;
            for (std::size_t index = 0; index < bit(width_); ++index) {
                running += squared(row, index);
                for (; next < draws.size() && draws[next].row == row && !(draws[next].uniform * total > running);
                     ++next) {
                    indices[next] = index;
                }
            }
        }
    }

    void read(int width, std::span<Complex> amplitudes) override {
        for (std::size_t index = 0; index < amplitudes.size(); ++index) {
            amplitudes[index] = get(index >> width, index & low_bits(width));
        }
    }

private:
    /// The real part of a row's complex number. The imaginary part lies a vector further.
    [[nodiscard]] Real* at(std::size_t row, std::size_t number) const {
        const std::size_t group = row >> kernels_.lane_qubits;
        return static_cast<Real*>(pages_.data()) + group * group_size_ + 2 * lanes_ * number + (row & (lanes_ - 1));
    }

    [[nodiscard]] Complex get(std::size_t row, std::size_t number) const {
        return {at(row, number)[0], at(row, number)[lanes_]};
    }

    void set(std::size_t row, std::size_t number, Complex value) {
        at(row, number)[0] = static_cast<Real>(value.real());
        at(row, number)[lanes_] = static_cast<Real>(value.imag());
    }

    [[nodiscard]] double squared(std::size_t row, std::size_t index) const {
        const Complex amplitude = get(row, index);
        return amplitude.real() * amplitude.real() + amplitude.imag() * amplitude.imag();
    }

    [[nodiscard]] double norm_of(std::size_t row, int width) const {
        double sum = 0;
        for (std::size_t index = 0; index < bit(width); ++index) {
            sum += squared(row, index);
        }
        return sum;
    }

    Kernels<Real> kernels_;
    std::size_t lanes_;
    int width_;
    std::size_t matrices_; ///< Where they start in a group, counted in complex numbers, as the next is.
    std::size_t sums_;
    std::size_t group_size_; ///< In real numbers.
    Pages pages_;
    std::size_t rows_ = 0;
    std::size_t sum_count_ = 0;
};

} // namespace

template <typename Real>
std::unique_ptr<Batch> make_batch(const Kernels<Real>& kernels, const BatchSize& size) {
    return std::make_unique<CpuBatch<Real>>(kernels, size);
}

template std::unique_ptr<Batch> make_batch(const Kernels<float>&, const BatchSize&);
template std::unique_ptr<Batch> make_batch(const Kernels<double>&, const BatchSize&);

} // namespace kronket::backends::cpu
