// The batch contract for any GPU. Rows are the high bits of one state, and a work-group takes one tile of one row.
#include "backends/gpu/driver.hpp"
#include "backends/gpu/pass_encoder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kronket::backends::gpu {
namespace {

// The kernels read these as they lie.
static_assert(sizeof(RowFactor) == 152 && sizeof(RowPatch) == 80 && sizeof(RowFork) == 16);
static_assert(sizeof(Combination::Term) == 16 && sizeof(Combination::Output) == 16);

template <typename Real>
class GpuBatch final : public Batch {
    using A = Arguments<Real>;
    using PrimitiveLaunch = typename A::PrimitiveLaunch;

public:
    GpuBatch(std::unique_ptr<Driver> driver, Precision precision, const Geometry& geometry, const BatchSize& size)
        : driver_(*driver), states_(make_storage(std::move(driver), precision, geometry, [] {})), geometry_(geometry),
          width_(size.width), rows_{.first = 0,
                                    .count = 0,
                                    .matrices = size.rows << size.width,
                                    .sums = (size.rows << size.width) + 4 * size.rows * size.matrices,
                                    .matrices_per_row = static_cast<u32>(size.matrices),
                                    .qubits = static_cast<u32>(size.width)} {}

    void start(const RowRecipe& recipe, std::span<const double> table, std::size_t rows) override {
        rows_.count = rows;
        sum_count_ = 0;
        PrimitiveLaunch args = upload(std::as_bytes(table), bytes_of(recipe.factors), bytes_of(recipe.ends));
        args.count = static_cast<u32>(table.size() / rows);
        args.first = recipe.ends.size();
        launch(PrimitiveKernel::start_rows, args, rows * std::max<std::size_t>(recipe.ends.size(), 1));
    }

    void patch(std::span<const RowPatch> patches) override {
        launch(PrimitiveKernel::patch_rows, upload(std::as_bytes(patches)), 4 * patches.size());
    }

    void fork(std::span<const RowFork> forks, std::size_t first, const Pass& pass, Rows matrices) override {
        PrimitiveLaunch args = upload(std::as_bytes(forks));
        args.rows.first = first;
        args.qubits = pass.filled_width;
        args.first = matrices.first;
        args.count = static_cast<u32>(matrices.count);
        launch(PrimitiveKernel::fork_rows, args, forks.size() * (bit(pass.filled_width) + 4 * matrices.count));
    }

    void run(const Pass& pass, Rows rows) override {
        // The caller polls between passes, so only a fraction of a second's work may wait in the queue.
        constexpr double most_queued = 1e11;
        queued_work_ += static_cast<double>(rows.count << pass.width) * static_cast<double>(64 + pass.cost());
        if (queued_work_ > most_queued) {
            driver_.finish();
            queued_work_ = 0;
        }
        typename A::LaunchRows launched = rows_;
        launched.first = rows.first;
        launched.count = rows.count;
        const auto launcher = [&](const void* arguments, const PassGrid& grid) {
            driver_.reserve_scratch(grid.sum_count * grid.groups * 2 * sizeof(double));
            driver_.launch_pass(arguments, grid);
            PrimitiveLaunch args = upload({});
            args.first = std::exchange(sum_count_, sum_count_ + grid.sum_count);
            args.count = static_cast<u32>(grid.groups / rows.count);
            launch(PrimitiveKernel::keep_sums, args, grid.sum_count * rows.count);
        };
        launch_pass<Real>(pass, geometry_, launcher, &launched);
    }

    void combine(const Combination& combination, std::span<double> outputs) override {
        PrimitiveLaunch args =
            upload({}, bytes_of(combination.terms), bytes_of(combination.outputs), outputs.size_bytes());
        args.count = static_cast<u32>(combination.outputs.size());
        launch(PrimitiveKernel::combine_sums, args, outputs.size());
        driver_.read_scratch(args.output, std::as_writable_bytes(outputs));
    }

    void norms(int width, std::size_t first, std::span<double> sums) override {
        states_->weights(width, bits_from(width_), first, sums);
    }

    void sample(std::span<const RowDraw> draws, std::span<std::uint64_t> indices) override {
        const int block_qubits = std::min(width_, std::max(6, width_ / 2));
        const std::size_t blocks = bit(width_ - block_qubits);
        std::vector<double> weights(rows_.count * blocks);
        states_->weights(width_, bits_from(block_qubits), 0, weights);
        for (auto row = weights.begin(); row != weights.end(); row += static_cast<std::ptrdiff_t>(blocks)) {
            std::partial_sum(row, row + static_cast<std::ptrdiff_t>(blocks), row);
        }
        std::vector<Draw> narrowed;
        for (const auto& [row, uniform] : draws) {
            const auto running = std::span(weights).subspan(row * blocks, blocks);
            const double point = uniform * running.back();
            const std::size_t block = std::ranges::lower_bound(running, point) - running.begin();
            narrowed.push_back({row * blocks + block, point - (block > 0 ? running[block - 1] : 0)});
        }
        states_->locate(block_qubits, narrowed, indices);
        std::ranges::for_each(indices, [&](std::uint64_t& index) { index &= low_bits(width_); });
    }

    void read(int width, std::span<Complex> amplitudes) override {
        std::vector<std::complex<Real>> parcel(bit(std::min(lowest_bit(std::bit_floor(amplitudes.size())), 18)));
        for (std::size_t first = 0; first < amplitudes.size(); first += parcel.size()) {
            states_->pack({low_bits(width_) & ~low_bits(width), 0}, first, std::as_writable_bytes(std::span(parcel)));
            std::copy_n(parcel.begin(), std::min(parcel.size(), amplitudes.size() - first), &amplitudes[first]);
        }
    }

private:
    using Bytes = std::span<const std::byte>;

    static Bytes bytes_of(const auto& items) { return std::as_bytes(std::span(items)); }
    static Mask bits_from(int position) { return low_bits(62) & ~low_bits(position); }

    /// Arguments that name these in the scratch buffer, with room for the output after them.
    PrimitiveLaunch upload(Bytes input, Bytes first_list = {}, Bytes second_list = {}, std::size_t output_bytes = 0) {
        const auto padded = [](Bytes bytes) { return (bytes.size() + 15) / 16 * 16; };
        PrimitiveLaunch args{};
        args.rows = rows_;
        args.lists[0] = padded(input);
        args.lists[1] = args.lists[0] + padded(first_list);
        args.output = args.lists[1] + padded(second_list);
        driver_.reserve_scratch(std::max<std::size_t>(args.output + output_bytes, 1));
        for (const auto& [offset, bytes] :
             {std::pair(args.input, input), {args.lists[0], first_list}, {args.lists[1], second_list}}) {
            if (!bytes.empty()) {
                driver_.write_scratch(offset, bytes);
            }
        }
        return args;
    }

    void launch(PrimitiveKernel kernel, PrimitiveLaunch args, std::uint64_t items) {
        args.items = items;
        if (const std::uint64_t threads = geometry_.primitive_threads; items > 0) {
            driver_.launch_primitive(kernel, &args, (items + threads - 1) / threads, nullptr);
        }
    }

    Driver& driver_;
    std::unique_ptr<Storage> states_; ///< All the rows as one. It owns the driver.
    Geometry geometry_;
    int width_;
    typename A::LaunchRows rows_; ///< Those that were started.
    std::size_t sum_count_ = 0;
    double queued_work_ = 0;
};

} // namespace

int batch_capacity(const BatchSize& size) {
    return static_cast<int>(std::bit_width(size.rows * (bit(size.width) + 4 * size.matrices + size.sums) - 1));
}

std::unique_ptr<Batch> make_batch(std::unique_ptr<Driver> driver, Precision precision, const Geometry& geometry,
                                  const BatchSize& size) {
    if (precision == Precision::single) {
        return std::make_unique<GpuBatch<float>>(std::move(driver), precision, geometry, size);
    }
    return std::make_unique<GpuBatch<double>>(std::move(driver), precision, geometry, size);
}

} // namespace kronket::backends::gpu
