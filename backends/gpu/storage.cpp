// The device contract for any GPU, in terms of its Driver.
#include "backends/gpu/driver.hpp"
#include "backends/gpu/pass_encoder.hpp"

#include <kronket/stopwatch.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace kronket::backends::gpu {
namespace {

/// Data moves between host and device in at most 2^this many items at a time, which bounds the scratch buffer.
constexpr int transfer_qubits = 18;

/// A sum is spread over about 2^this many threads, each with at least 2^min_step_qubits terms.
constexpr int reduction_qubits = 18;
constexpr int min_step_qubits = 4;

template <typename Real>
class GpuStorage final : public Storage {
    using A = Arguments<Real>;
    using PrimitiveLaunch = typename A::PrimitiveLaunch;
    using Amplitude = std::complex<Real>;

    static_assert(A::MAX_WIDE_TARGETS >= WideGate::max_targets);

public:
    GpuStorage(std::unique_ptr<Driver> driver, const Geometry& geometry, Poll poll)
        : driver_(std::move(driver)), geometry_(geometry), poll_(std::move(poll)) {}

    void run(const Pass& pass) override {
        pace(static_cast<double>(bit(pass.width)) * static_cast<double>(64 + pass.cost()));
        launch_pass<Real>(pass, geometry_, [&](const void* launch, const PassGrid& grid) {
            reserve_sums(grid.sum_count * grid.groups);
            driver_->launch_pass(launch, grid);
            if (grid.sum_count > 0) {
                expectations_.resize(expectations_.size() + grid.sum_count);
                finish_sums(grid.sum_count, lowest_bit(grid.groups), std::span(expectations_).last(grid.sum_count));
            }
        });
    }

    void take_expectations(std::span<double> sums) override {
        std::ranges::copy(std::span(expectations_).last(sums.size()), sums.begin());
        expectations_.clear();
    }

    void apply(const WideGate& gate, int width) override {
        const int count = static_cast<int>(gate.targets.size());
        std::vector<Amplitude> entries(gate.entries.size());
        for (std::size_t index = 0; index < entries.size(); ++index) {
            const std::size_t transposed = (index & low_bits(count)) << count | index >> count;
            entries[index] = Amplitude(gate.entries[transposed]);
        }
        PrimitiveLaunch args{};
        upload(args, std::span<const Amplitude>(entries), 0);
        args.kept = gate.control.value;
        args.free = low_bits(width) & ~gate.control.mask;
        args.qubits = count;
        std::ranges::copy(gate.targets, args.positions);
        args.free &= ~move_bits(low_bits(count), gate.targets);
        args.count = std::min(count_bits(args.free), lowest_bit(A::WIDE_AMPLITUDES) - count);
        const std::uint64_t threads = bit(count_bits(args.free) - args.count) * geometry_.primitive_threads;
        launch_in_parts(PrimitiveKernel::wide_matrix, args, threads, 128 * bit(count));
    }

    void copy_from(const Storage& source, int width) override {
        driver_->copy_from(*dynamic_cast<const GpuStorage&>(source).driver_, sizeof(Amplitude) << width);
    }

    void write(std::uint64_t first, std::span<const Complex> amplitudes) override {
        for_each_transfer(amplitudes.size(), [&](std::size_t done, std::size_t count) {
            const std::vector<Amplitude> narrowed(&amplitudes[done], &amplitudes[done] + count);
            PrimitiveLaunch args{};
            args.first = first + done;
            upload(args, std::span(narrowed), 0);
            launch(PrimitiveKernel::put, args, count);
        });
    }

    void gather(std::span<const std::uint64_t> indices, std::span<Complex> amplitudes) override {
        for_each_transfer(indices.size(), [&](std::size_t done, std::size_t count) {
            std::vector<Amplitude> gathered(count);
            PrimitiveLaunch args{};
            upload(args, indices.subspan(done, count), count * sizeof(Amplitude));
            launch(PrimitiveKernel::gather, args, count);
            driver_->read_scratch(args.output, std::as_writable_bytes(std::span(gathered)));
            std::ranges::copy(gathered, &amplitudes[done]);
        });
    }

    void export_to(void* buffer, std::span<const int> positions, Complex factor) override {
        PrimitiveLaunch args{};
        args.qubits = static_cast<u32>(positions.size());
        std::ranges::copy(positions, args.positions);
        args.factor_real = static_cast<Real>(factor.real());
        args.factor_imag = static_cast<Real>(factor.imag());
        launch_in_parts(PrimitiveKernel::reorder, args, bit(static_cast<int>(args.qubits)), 256, buffer);
    }

    const void* lend(std::span<const int> positions, Complex factor) override {
        if (driver_->address() == nullptr) {
            return nullptr;
        }
        const auto width = static_cast<int>(positions.size());
        std::vector<int> places(positions.begin(), positions.end());
        // Each exchange of two bits puts one in its place. The first also multiplies.
        for (int place = 0; place < width; ++place) {
            if (const int other = places[place]; other != place) {
                const Complex one = std::exchange(factor, 1);
                const std::array<Complex, 16> exchange = {one, 0, 0, 0, 0, 0, one, 0, 0, one, 0, 0, 0, 0, 0, one};
                apply({{place, other}, {}, exchange}, width);
                std::iter_swap(places.begin() + place, std::ranges::find(places, place));
            }
        }
        if (factor != 1.0) {
            apply({{0}, {}, std::array<Complex, 4>{factor, 0, 0, factor}}, width);
        }
        return driver_->address();
    }

    void take_back(int /*width*/) override { driver_->wait_for_others(); }

    void weights(int width, Mask kept, std::uint64_t first, std::span<double> sums) override {
        const Mask summed = low_bits(width) & ~kept;
        for_each_transfer(sums.size(), [&](std::size_t done, std::size_t count) {
            // At least a few neighbouring threads to an outcome, so that their reads coalesce.
            const int wanted = std::max(reduction_qubits - static_cast<int>(std::bit_width(count - 1)), 2);
            PrimitiveLaunch args{};
            args.qubits = std::clamp(count_bits(summed) - min_step_qubits, 0, wanted);
            args.first = first + done;
            args.kept = kept;
            // Too few threads to cover a cache line between them each take a run of amplitudes.
            const int run_qubits =
                args.qubits < 4 ? std::min(2, count_bits(summed) - static_cast<int>(args.qubits)) : 0;
            args.signs[0] = deposit(low_bits(static_cast<int>(args.qubits)) << run_qubits, summed);
            args.free = summed & ~args.signs[0];
            args.count = static_cast<u32>(bit(count_bits(args.free)));
            reserve_sums(count << args.qubits);
            launch(PrimitiveKernel::weigh, args, count << args.qubits);
            finish_sums(count, static_cast<int>(args.qubits), sums.subspan(done, count));
        });
    }

    void locate(int block_qubits, std::span<const Draw> draws, std::span<std::uint64_t> indices) override {
        for_each_transfer(draws.size(), [&](std::size_t done, std::size_t count) {
            std::span<const Draw> part = draws.subspan(done, count);
            std::vector<Draw> as_float_pairs;
            if (!geometry_.double_sums) {
                as_float_pairs.assign(part.begin(), part.end());
                for (Draw& draw : as_float_pairs) {
                    const auto high = static_cast<float>(draw.weight);
                    draw.weight = std::bit_cast<double>(std::array{high, static_cast<float>(draw.weight - high)});
                }
                part = as_float_pairs;
            }
            PrimitiveLaunch args{};
            args.qubits = block_qubits;
            upload(args, part, count * sizeof(std::uint64_t));
            launch(PrimitiveKernel::locate, args, count);
            driver_->read_scratch(args.output, std::as_writable_bytes(indices.subspan(done, count)));
        });
    }

    void expectations(int width, Mask flip, std::span<const Mask> signs, std::span<Complex> sums) override {
        const int part_qubits = std::clamp(width - min_step_qubits, 0, reduction_qubits);
        reserve_sums(A::MAX_SIGNS * bit(part_qubits));
        for (std::size_t done = 0; done < signs.size(); done += A::MAX_SIGNS) {
            const std::size_t count = std::min<std::size_t>(A::MAX_SIGNS, signs.size() - done);
            PrimitiveLaunch args{};
            args.kept = flip;
            args.count = static_cast<u32>(bit(width - part_qubits));
            std::copy_n(&signs[done], count, args.signs);
            poll_();
            launch(PrimitiveKernel::expectation, args, bit(part_qubits));
            std::array<double, A::MAX_SIGNS> parts{};
            finish_sums(count, part_qubits, std::span(parts).first(count));
            for (std::size_t index = 0; index < count; ++index) {
                sums[done + index] = parts[index] * (odd_parity(flip & signs[done + index]) ? Complex(0, 1) : 1);
            }
        }
    }

    void pack(Condition where, std::uint64_t first, std::span<std::byte> parcel) override {
        PrimitiveLaunch args = arguments_for(where, first);
        driver_->reserve_scratch(parcel.size());
        launch(PrimitiveKernel::pack, args, parcel.size() / sizeof(Amplitude));
        driver_->read_scratch(args.output, parcel);
    }

    void unpack(Condition where, std::uint64_t first, std::span<const std::byte> parcel) override {
        PrimitiveLaunch args = arguments_for(where, first);
        upload(args, parcel, 0);
        launch(PrimitiveKernel::unpack, args, parcel.size() / sizeof(Amplitude));
    }

    void finish() override {
        driver_->finish();
        queued_work_ = 0;
    }

    double take_build_seconds() override { return driver_->take_build_seconds(); }

private:
    /// Lets the host run ahead of the device by only a fraction of a second, so that a request to stop is soon heard.
    /// `work` is roughly in multiply-adds; how many the device does in that time is learnt as it runs.
    void pace(double work) {
        constexpr double horizon_seconds = 0.25;
        if (queued_work_ > work_per_horizon_) {
            driver_->finish();
            work_per_horizon_ = queued_work_ * std::min(horizon_seconds / queue_age_.seconds(), 64.0);
            queued_work_ = 0;
            poll_();
        }
        if (queued_work_ == 0) {
            queue_age_ = {};
        }
        queued_work_ += work;
    }

    void launch(PrimitiveKernel kernel, PrimitiveLaunch& args, std::uint64_t items, void* buffer = nullptr) {
        args.items = items;
        driver_->launch_primitive(kernel, &args,
                                  (items + geometry_.primitive_threads - 1) / geometry_.primitive_threads, buffer);
    }

    /// For kernels with a thread for each amplitude, which one launch might neither number nor finish soon.
    void launch_in_parts(PrimitiveKernel kernel, PrimitiveLaunch& args, std::uint64_t items, std::uint64_t item_work,
                         void* buffer = nullptr) {
        const std::uint64_t part = std::min(items, bit(34) / item_work);
        for (args.first = 0; args.first < items; args.first += part) {
            pace(static_cast<double>(part * item_work));
            launch(kernel, args, part, buffer);
        }
    }

    [[nodiscard]] static PrimitiveLaunch arguments_for(Condition where, std::uint64_t first) {
        PrimitiveLaunch args{};
        args.first = first;
        args.kept = where.value;
        args.free = low_bits(63) & ~where.mask; // The kernels cannot shift by a run of 64 bits.
        return args;
    }

    /// Makes `input` the kernel's input, and leaves room for its output after it.
    template <typename Item>
    void upload(PrimitiveLaunch& args, std::span<const Item> input, std::size_t output_bytes) {
        args.output = (input.size_bytes() + 15) / 16 * 16;
        driver_->reserve_scratch(args.output + output_bytes);
        driver_->write_scratch(0, std::as_bytes(input));
    }

    [[nodiscard]] std::size_t sum_bytes() const { return geometry_.double_sums ? 16 : 8; }

    /// Room for this many partial sums, and for all that folding them adds.
    void reserve_sums(std::size_t count) { driver_->reserve_scratch((count + count / 2) * sum_bytes()); }

    /// Adds up rows of 2^part_qubits partial sums at the start of the scratch buffer.
    void finish_sums(std::size_t rows, int part_qubits, std::span<double> sums) {
        PrimitiveLaunch args{};
        while (part_qubits > 0) {
            const int folded = std::min(part_qubits, 6);
            args.input = args.output;
            args.output += (rows << part_qubits) * sum_bytes();
            part_qubits -= folded;
            args.qubits = part_qubits;
            args.count = 1U << folded;
            launch(PrimitiveKernel::fold, args, rows << part_qubits);
        }
        if (geometry_.double_sums) {
            read_sums<double>(args.output, sums);
        } else {
            read_sums<float>(args.output, sums);
        }
    }

    template <typename Wide>
    void read_sums(std::size_t offset, std::span<double> sums) {
        std::vector<std::array<Wide, 2>> pairs(sums.size());
        driver_->read_scratch(offset, std::as_writable_bytes(std::span(pairs)));
        std::ranges::transform(pairs, sums.begin(), [](const auto& pair) { return double{pair[0]} + double{pair[1]}; });
    }

    template <typename Transfer>
    static void for_each_transfer(std::size_t total, Transfer transfer) {
        for (std::size_t done = 0; done < total; done += bit(transfer_qubits)) {
            transfer(done, std::min<std::size_t>(bit(transfer_qubits), total - done));
        }
    }

    std::unique_ptr<Driver> driver_;
    Geometry geometry_;
    Poll poll_;
    std::vector<double> expectations_;
    double queued_work_ = 0;
    double work_per_horizon_ = 1e9;
    Stopwatch queue_age_;
};

} // namespace

std::unique_ptr<Storage> make_storage(std::unique_ptr<Driver> driver, Precision precision, const Geometry& geometry,
                                      Poll poll) {
    if (precision == Precision::single) {
        return std::make_unique<GpuStorage<float>>(std::move(driver), geometry, std::move(poll));
    }
    return std::make_unique<GpuStorage<double>>(std::move(driver), geometry, std::move(poll));
}

} // namespace kronket::backends::gpu
