#include "backends/cpu/storage.hpp"

#include "backends/cpu/overlap.hpp"
#include "backends/cpu/pages.hpp"
#include "backends/cpu/reordering.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace kronket::backends::cpu {
namespace {

/// Plain loops over the state are shared out in runs of 2^this many amplitudes.
constexpr int run_qubits = 12;

/// A sum is cut into at most 2^this many parts, whatever the thread count, so that it always rounds alike.
constexpr int part_qubits = 8;

/// Several sums, with a row for each job that adds to them.
template <typename Sum>
class PartialSums {
public:
    /// Each row has cache lines of its own.
    PartialSums(std::size_t count, std::size_t jobs)
        : stride_(count == 0 ? 0 : count + 64 / sizeof(Sum)), parts_(stride_ * jobs) {}

    [[nodiscard]] Sum* of(std::size_t job) { return parts_.data() + job * stride_; }

    void add_up(std::span<Sum> sums) const {
        std::ranges::fill(sums, 0);
        for (std::size_t row = 0; row < parts_.size(); row += stride_) {
            std::transform(sums.begin(), sums.end(), &parts_[row], sums.begin(), std::plus());
        }
    }

private:
    std::size_t stride_;
    std::vector<Sum> parts_;
};

template <typename Real>
class CpuStorage final : public Storage {
public:
    CpuStorage(const Kernels<Real>& kernels, int piece_qubits, int capacity, Workers workers)
        : kernels_(kernels), piece_qubits_(piece_qubits), lanes_(low_bits(kernels.lane_qubits)),
          workers_(std::move(workers)), pages_(sizeof(Real) << (capacity + 1)),
          state_(static_cast<Real*>(pages_.data())) {
        // Faulting the pages in now spreads them over the threads' memory nodes, and in bulk it is much cheaper.
        // It also starts the threads, for any state of more than one tile.
        const bool huge = pages_.size() >= Pages::huge_page_bytes;
        const std::size_t step = huge ? Pages::huge_page_bytes : std::min<std::size_t>(pages_.size(), 1 << 16);
        workers_.run(pages_.size() / step, 8 * step, [&](std::uint64_t page) {
            for (std::size_t offset = 0; offset < step; offset += 4096) {
                state_[(page * step + offset) / sizeof(Real)] = 0;
            }
        });
    }

    void run(const Pass& pass) override {
        // Kept by the thread, as a program can be larger than a small state and states are often cloned.
        thread_local Program<Real> reused;
        Program<Real>& program = reused;
        encode(pass, kernels_.lane_qubits, piece_qubits_, program);
        // A job is several tiles, so that one's transfer overlaps another's arithmetic, if that leaves 64 jobs to
        // share.
        const int job_qubits = std::clamp(count_bits(program.outside) - 6, 0, 4);
        const std::uint64_t job_size = (16 + pass.cost()) << (count_bits(pass.tile) + job_qubits);
        const std::uint64_t job_count = bit(count_bits(program.outside) - job_qubits);
        PartialSums<double> parts(program.sum_count, job_count);
        workers_.run(job_count, job_size, [&](std::uint64_t job) {
            auto* buffers =
                static_cast<Real*>(Workers::scratch((2 * program.buffer_size + program.scratch_size) * sizeof(Real)));
            kernels_.run_tiles(program, state_, deposit(job << job_qubits, program.outside), bit(job_qubits), buffers,
                               parts.of(job));
        });
        expectations_.resize(expectations_.size() + program.sum_count);
        parts.add_up(std::span(expectations_).last(program.sum_count));
    }

    void take_expectations(std::span<double> sums) override {
        std::ranges::copy(std::span(expectations_).last(sums.size()), sums.begin());
        expectations_.clear();
    }

    void apply(const WideGate& gate, int width) override {
        std::vector<std::uint64_t> members(bit(static_cast<int>(gate.targets.size())));
        for (Mask member = 0; member < members.size(); ++member) {
            members[member] = move_bits(member, gate.targets);
        }
        const std::vector<std::complex<Real>> entries(gate.entries.begin(), gate.entries.end());
        const bool by_vectors = (members.back() & lanes_) == 0;
        const Mask free = low_bits(width) & ~(members.back() | gate.control.mask | (by_vectors ? lanes_ : 0));
        const Mask inner = deposit(low_bits(4), free);
        if (by_vectors) {
            std::ranges::transform(members, members.begin(), [](Mask member) { return 2 * member; });
        }
        workers_.run(bit(count_bits(free & ~inner)), 256 * entries.size(), [&](std::uint64_t job) {
            auto* scratch = static_cast<Real*>(Workers::scratch(2 * sizeof(Real) * (lanes_ + 1) * members.size()));
            const Mask first = deposit(job, free & ~inner) | gate.control.value;
            Mask subset = 0;
            do {
                if (by_vectors) {
                    kernels_.multiply(state_ + 2 * ((first | subset) & ~lanes_), members,
                                      reinterpret_cast<const Real*>(entries.data()), gate.control.within(lanes_),
                                      scratch);
                } else {
                    multiply_singly(first | subset, members, entries, reinterpret_cast<std::complex<Real>*>(scratch));
                }
                subset = next_subset(subset, inner);
            } while (subset != 0);
        });
    }

    void copy_from(const Storage& source, int width) override {
        const Real* from = dynamic_cast<const CpuStorage&>(source).state_;
        for_each_run(bit(width), [&](std::uint64_t first, std::uint64_t end) {
            std::memcpy(state_ + 2 * first, from + 2 * first, 2 * sizeof(Real) * (end - first));
        });
    }

    void write(std::uint64_t first, std::span<const Complex> amplitudes) override {
        for (const Complex amplitude : amplitudes) {
            set(first++, std::complex<Real>(amplitude));
        }
    }

    void gather(std::span<const std::uint64_t> indices, std::span<Complex> amplitudes) override {
        for_each_run(indices.size(), [&](std::uint64_t first, std::uint64_t end) {
            for (std::uint64_t item = first; item < end; ++item) {
                amplitudes[item] = get(indices[item]);
            }
        });
    }

    void export_to(void* buffer, std::span<const int> positions, Complex factor) override {
        const std::uint64_t count = bit(static_cast<int>(positions.size()));
        std::vector<Mask> low(std::min(count, bit(run_qubits)));
        for (Mask index = 0; index < low.size(); ++index) {
            low[index] = move_bits(index, positions);
        }
        for_each_run(count, [&](std::uint64_t first, std::uint64_t end) {
            const Mask high = move_bits(first, positions);
            for (std::uint64_t index = first; index < end; ++index) {
                const Complex amplitude = factor * Complex(get(high | low[index - first]));
                static_cast<std::complex<Real>*>(buffer)[index] = std::complex<Real>(amplitude);
            }
        });
    }

    const void* lend(std::span<const int> positions, Complex factor) override {
        const double x = factor.real();
        const double y = factor.imag();
        rewrite_runs(static_cast<int>(positions.size()),
                     [x, y, lanes = lanes_](const Real* from, Real* to, Mask index) {
                         const Real* part = from + 2 * index - (index & lanes);
                         to[2 * index] = static_cast<Real>(x * part[0] - y * part[lanes + 1]);
                         to[2 * index + 1] = static_cast<Real>(y * part[0] + x * part[lanes + 1]);
                     });
        move_index_bits(reinterpret_cast<std::complex<Real>*>(state_), positions, workers_);
        return state_;
    }

    void take_back(int width) override {
        rewrite_runs(width, [lanes = lanes_](const Real* from, Real* to, Mask index) {
            Real* part = to + 2 * index - (index & lanes);
            part[0] = from[2 * index];
            part[lanes + 1] = from[2 * index + 1];
        });
    }

    void weights(int width, Mask kept, std::uint64_t first, std::span<double> sums) override {
        // One trip through memory serves all the outcomes that differ only in their lanes.
        const int lane_outcomes = count_bits(kept & lanes_);
        const std::uint64_t first_group = first >> lane_outcomes;
        const std::uint64_t groups = ((first + sums.size() - 1) >> lane_outcomes) - first_group + 1;
        const Mask free = low_bits(width) & ~kept & ~lanes_;
        const int cuts = std::clamp(std::min(part_qubits - static_cast<int>(std::bit_width(groups - 1)),
                                             count_bits(free | lanes_) - run_qubits),
                                    0, part_qubits);
        const Mask inner = deposit(low_bits(count_bits(free) - cuts), free);
        std::vector<double> parts((groups << cuts) << lane_outcomes);
        std::array<Mask, 16> outcome_of_lane{};
        for (Mask lane = 0; lane <= lanes_; ++lane) {
            outcome_of_lane.at(lane) = extract(lane, kept);
        }
        workers_.run(groups << cuts, 4 * bit(count_bits(inner | lanes_)), [&](std::uint64_t job) {
            const Mask start =
                deposit(first_group + (job >> cuts), kept & ~lanes_) | deposit(job & low_bits(cuts), free & ~inner);
            std::array<double, 16> lane_sums;
            kernels_.sum_squares(state_, start, inner, lane_sums.data());
            for (Mask lane = 0; lane <= lanes_; ++lane) {
                parts[(job << lane_outcomes) + outcome_of_lane[lane]] += lane_sums[lane];
            }
        });
        for (std::uint64_t item = 0; item < sums.size(); ++item) {
            const std::uint64_t group = ((first + item) >> lane_outcomes) - first_group;
            sums[item] = 0;
            for (std::uint64_t job = group << cuts; job < (group + 1) << cuts; ++job) {
                sums[item] += parts[(job << lane_outcomes) + ((first + item) & low_bits(lane_outcomes))];
            }
        }
    }

    void locate(int block_qubits, std::span<const Draw> draws, std::span<std::uint64_t> indices) override {
        for_each_run(draws.size(), [&](std::uint64_t first, std::uint64_t end) {
            std::uint64_t next = 0;
            std::uint64_t found = 0;
            double reached = 0;
            for (std::uint64_t item = first; item < end; ++item) {
                const Draw& draw = draws[item];
                if (item == first || draw.block != draws[item - 1].block) {
                    next = draw.block << block_qubits;
                    reached = 0;
                }
                for (; reached <= draw.weight && (next >> block_qubits) == draw.block; ++next) {
                    const double weight = std::norm(Complex(get(next)));
                    reached += weight;
                    found = weight > 0 ? next : found;
                }
                indices[item] = found;
            }
        });
    }

    void expectations(int width, Mask flip, std::span<const Mask> signs, std::span<Complex> sums) override {
        const int cuts = std::clamp(width - run_qubits, 0, part_qubits);
        const std::uint64_t part_size = bit(width - cuts);
        const std::uint64_t step = std::min(part_size, Kernels<Real>::max_expectation_run);
        PartialSums<Complex> parts(signs.size(), bit(cuts));
        workers_.run(bit(cuts), part_size * (4 + signs.size()), [&](std::uint64_t part) {
            for (std::uint64_t first = part * part_size; first < (part + 1) * part_size; first += step) {
                kernels_.expectation(state_, first, step, flip, signs, parts.of(part));
            }
        });
        parts.add_up(sums);
    }

    void pack(Condition where, std::uint64_t first, std::span<std::byte> parcel) override {
        auto* const packed = reinterpret_cast<Real*>(parcel.data());
        for_each_stretch(where, first, parcel.size(), [&](const Real* stored, std::uint64_t offset, auto count) {
            std::memcpy(packed + offset, stored, count * sizeof(Real));
        });
    }

    void unpack(Condition where, std::uint64_t first, std::span<const std::byte> parcel) override {
        const auto* const packed = reinterpret_cast<const Real*>(parcel.data());
        for_each_stretch(where, first, parcel.size(), [&](Real* stored, std::uint64_t offset, auto count) {
            std::memcpy(stored, packed + offset, count * sizeof(Real));
        });
    }

    void finish() override {}

    [[nodiscard]] std::optional<Complex> overlap(std::span<const int> positions, const StoredVector& ket) const {
        const auto* other = dynamic_cast<const CpuStorage*>(&ket.storage);
        if (other == nullptr || other->lanes_ != lanes_) {
            return std::nullopt;
        }
        return cpu::overlap<Real>({state_, positions}, {other->state_, ket.positions}, kernels_, workers_);
    }

private:
    /// Calls `copy(stored, offset in the parcel, count)` for each stretch of neighbouring reals of a parcel.
    template <typename Copy>
    void for_each_stretch(Condition where, std::uint64_t first, std::size_t bytes, Copy copy) const {
        // The index of a real has one more bit than its amplitude's, just above the lanes.
        const Mask spread = ~(lanes_ + 1);
        const Mask start = deposit(deposit(first, ~where.mask) | where.value, spread);
        const Mask varying = deposit(deposit(bytes / sizeof(Real) / 2 - 1, ~where.mask), spread) | ~spread;
        const Mask inner = deposit(low_bits(run_qubits + 1), varying);
        const std::uint64_t stretch = bit(lowest_bit(~inner));
        const std::uint64_t job_size = bit(count_bits(inner));
        const auto copy_all = [&](auto count) {
            const Mask steps = inner & ~(count - 1);
            workers_.run(bit(count_bits(varying & ~inner)), 4 * job_size, [&](std::uint64_t job) {
                Real* const base = state_ + (start | deposit(job, varying & ~inner));
                Mask step = 0;
                for (std::uint64_t done = 0; done < job_size; done += count, step = next_subset(step, steps)) {
                    copy(base + step, job * job_size + done, count);
                }
            });
        };
        // A short copy is only fast if its length is a constant.
        if (stretch >= 64) {
            copy_all(stretch);
        } else if (stretch >= 4) {
            copy_all(std::integral_constant<std::uint64_t, 4>());
        } else {
            copy_all(std::integral_constant<std::uint64_t, 1>());
        }
    }

    [[nodiscard]] Real* real_part(std::uint64_t index) const { return state_ + 2 * index - (index & lanes_); }

    [[nodiscard]] std::complex<Real> get(std::uint64_t index) const {
        return {real_part(index)[0], real_part(index)[lanes_ + 1]};
    }

    void set(std::uint64_t index, std::complex<Real> value) const {
        real_part(index)[0] = value.real();
        real_part(index)[lanes_ + 1] = value.imag();
    }

    /// A wide gate on one group of amplitudes, if it targets a lane.
    void multiply_singly(Mask first, std::span<const std::uint64_t> members,
                         std::span<const std::complex<Real>> entries, std::complex<Real>* scratch) const {
        std::ranges::transform(members, scratch, [&](Mask member) { return get(first | member); });
        for (std::size_t row = 0; row < members.size(); ++row) {
            set(first | members[row], std::transform_reduce(scratch, scratch + members.size(),
                                                            &entries[row * members.size()], std::complex<Real>()));
        }
    }

    template <typename Job>
    void for_each_run(std::uint64_t count, Job job) const {
        workers_.run((count + low_bits(run_qubits)) >> run_qubits, 8 * bit(run_qubits),
                     [&](std::uint64_t run) { job(run << run_qubits, std::min(count, (run + 1) << run_qubits)); });
    }

    /// Calls `write(from, to, index)` for each index within each run, which lies at `to`, and a copy of it at `from`.
    template <typename Write>
    void rewrite_runs(int width, Write write) {
        for_each_run(bit(width), [&](std::uint64_t first, std::uint64_t end) {
            const std::size_t bytes = 2 * sizeof(Real) * (end - first);
            Real* run = state_ + 2 * first;
            const auto* copy = static_cast<const Real*>(std::memcpy(Workers::scratch(bytes), run, bytes));
            for (Mask index = 0; index < end - first; ++index) {
                write(copy, run, index);
            }
        });
    }

    Kernels<Real> kernels_;
    int piece_qubits_;
    Mask lanes_;
    Workers workers_;
    Pages pages_;
    Real* state_;
    std::vector<double> expectations_;
};

} // namespace

template <typename Real>
std::unique_ptr<Storage> make_storage(const Kernels<Real>& kernels, int piece_qubits, int capacity, Workers workers) {
    return std::make_unique<CpuStorage<Real>>(kernels, piece_qubits, capacity, std::move(workers));
}

std::optional<Complex> overlap(const StoredVector& bra, const StoredVector& ket) {
    if (const auto* doubles = dynamic_cast<const CpuStorage<double>*>(&bra.storage)) {
        return doubles->overlap(bra.positions, ket);
    }
    const auto* singles = dynamic_cast<const CpuStorage<float>*>(&bra.storage);
    return singles != nullptr ? singles->overlap(bra.positions, ket) : std::nullopt;
}

template std::unique_ptr<Storage> make_storage(const Kernels<float>&, int, int, Workers);
template std::unique_ptr<Storage> make_storage(const Kernels<double>&, int, int, Workers);

} // namespace kronket::backends::cpu
