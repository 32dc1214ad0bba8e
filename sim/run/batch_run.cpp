#include "sim/run/batch_run.hpp"

#include "sim/batch/pieces.hpp"
#include "sim/batch/trajectories.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <algorithm>
#include <cmath>

namespace kronket::sim {
namespace {

/// A comparison of the two ways to take a run's shots. A walk simulates each distinct trajectory once, and only its
/// entangled qubits. A batch simulates every shot that is struck, but spends no time on each gate of each.
class Contest {
public:
    Contest(const NoisyCircuit& circuit, double shots)
        : circuit_(circuit), shots_(shots), entangled_(circuit.entangled_width()) {}

    [[nodiscard]] double struck_shots() const { return -shots_ * std::expm1(-circuit_.hazard()); }

    /// If a shot has this mean number of `jumps` of its Kraus channels.
    [[nodiscard]] bool batch_wins(double jumps, bool on_gpu) const {
        // A gate costs a walk as much as 2^this many amplitudes cost a batch. A walk needs a GPU only for a wide state.
        const int gate_qubits = on_gpu && entangled_ + 2 >= circuit_.width() ? 23 : 11;
        constexpr double least_rows = 8;
        constexpr double most_gain = 32;
        constexpr double errors_of_a_site = 3;
        const double mean = circuit_.pauli_departures() + jumps;
        const double errors = errors_of_a_site * static_cast<double>(circuit_.sites());
        const double once = shots_ * mean * std::exp(-mean);
        const double repeats = std::max(0.0, once - errors) + std::max(0.0, once * mean / 2 - errors * errors / 2);
        const double distinct = 1 - shots_ * std::expm1(-mean) - repeats;
        const double gain =
            std::ldexp(1.0, gate_qubits - circuit_.width()) + std::ldexp(1.0, entangled_ - circuit_.width());
        return struck_shots() >= least_rows && struck_shots() <= std::min(gain, most_gain) * distinct;
    }

private:
    const NoisyCircuit& circuit_;
    double shots_;
    int entangled_;
};

/// The mean number of jumps in a few trajectories, since only the state tells how often a Kraus channel's strike is
/// one.
double jumps_in_trial(const Trajectories& trajectories, const NoisyCircuit& circuit, backends::Batch& batch,
                      backends::Rows spare) {
    constexpr std::size_t least_trials = 8;
    RandomStream random(0, 0);
    std::vector<std::vector<Strike>> rows(std::min(least_trials, spare.first));
    double jumps = 0;
    std::size_t trials = 0;
    for (; trials < least_trials; trials += rows.size()) {
        std::ranges::generate(rows, [&] { return circuit.draw(random); });
        trajectories.run(batch, rows, spare, [](double /*share*/) {});
        for (const auto& strikes : rows) {
            jumps += static_cast<double>(std::ranges::count_if(strikes, &Strike::jumps));
        }
    }
    return jumps / static_cast<double>(trials);
}

/// The shots of a run. Each has a random stream of its own, so its errors and its outcome depend on no other.
class BatchedShots {
public:
    BatchedShots(const Trajectories& trajectories, const NoisyCircuit& circuit, const Path& end, Collector& collector,
                 std::uint64_t seed)
        : trajectories_(trajectories), circuit_(circuit), end_(end), collector_(collector), seed_(seed) {
        for (std::size_t number = 0; number < trajectories.plan().expectations.size(); ++number) {
            trajectories.plan().add_output(sums_, std::array{std::pair(number, 1.0)});
        }
    }

    /// The rows of `batch` before the `spare` ones take the shots from `first` to `end`, in as many turns as needed.
    void run(backends::Batch& batch, backends::Rows spare, std::uint64_t first, std::uint64_t end) const {
        // The shots that nothing strikes share the first row.
        std::vector<std::vector<Strike>> rows(1);
        std::vector<backends::RowDraw> draws;
        for (std::uint64_t shot = first; shot < end; ++shot) {
            RandomStream random(seed_, shot);
            auto strikes = circuit_.draw(random);
            draws.push_back({strikes.empty() ? 0 : rows.size(), random.uniform()});
            if (!strikes.empty()) {
                rows.push_back(std::move(strikes));
            }
        }
        std::ranges::sort(draws, {}, [](const backends::RowDraw& draw) { return std::pair(draw.row, draw.uniform); });

        auto draw = draws.begin();
        for (std::size_t row = draws.front().row; row < rows.size(); row += spare.first) {
            const auto piece = std::span(rows).subspan(row, std::min(spare.first, rows.size() - row));
            const auto first_draw = draw;
            for (; draw != draws.end() && draw->row < row + piece.size(); ++draw) {
                draw->row -= row;
            }
            trajectories_.run(batch, piece, spare, [&](double share) {
                const double done = static_cast<double>(row) + share * static_cast<double>(piece.size());
                ProgressEstimator::current().reach(done / static_cast<double>(rows.size()));
            });
            collect(batch, first, {row, piece.size()}, {first_draw, draw});
        }
    }

private:
    /// `rows` are numbered among those of the `job`.
    void collect(backends::Batch& batch, std::uint64_t job, backends::Rows rows,
                 std::span<const backends::RowDraw> draws) const {
        std::vector<std::uint64_t> indices(draws.size());
        batch.sample(draws, indices);
        std::vector<std::uint64_t> seeds(draws.size());
        std::ranges::transform(draws, seeds.begin(),
                               [](auto draw) { return std::bit_cast<std::uint64_t>(draw.uniform); });
        collector_.add_shots(end_.execution(), indices, trajectories_.plan().index_bits, seeds);
        const std::size_t count = sums_.outputs.size();
        if (count == 0) {
            return;
        }
        std::vector<double> sums(rows.count * count);
        batch.combine(sums_, sums);
        for (std::size_t row = 0; row < rows.count; ++row) {
            const auto own = std::span(sums).subspan(row * count, count);
            std::ranges::for_each(own, [norm = own.back()](double& sum) { sum /= norm; });
            const auto shots = std::ranges::equal_range(draws, row, {}, &backends::RowDraw::row).size();
            collector_.add_trajectory({job, rows.first + row}, static_cast<double>(shots), own.first(count - 1));
        }
    }

    const Trajectories& trajectories_;
    const NoisyCircuit& circuit_;
    const Path& end_;
    Collector& collector_;
    std::uint64_t seed_;
    backends::Combination sums_; ///< The expectation of each product, and last the squared norm.
};

} // namespace

bool run_in_batches(DevicePool& pool, const Choice& choice, Path path, const RunOptions& options, Collector& collector,
                    Result& result) {
    const Share share = collector.share();
    const auto shots = static_cast<double>(share.shots);
    NoisyCircuit circuit;
    if (share.probability > 0 || share.followed || !options.initial_state.empty() ||
        !path.list([&](const Action& gate) { return circuit.add(gate); },
                   [&](const PlacedChannel& placed) { return circuit.add(*placed.channel, placed.qubits); }) ||
        circuit.width() > widest_batch) {
        return false;
    }
    const Contest contest(circuit, shots);
    const double gates = contest.struck_shots() * static_cast<double>(circuit.footprint().size);
    auto place = contest.batch_wins(circuit.kraus_strikes(), true) ? place_batch(pool, choice, circuit.width(), gates)
                                                                   : std::nullopt;
    const bool on_gpu = place && place->device->host_threads() == 0;
    if (!place || !contest.batch_wins(circuit.kraus_strikes(), on_gpu) ||
        !BatchPlanner::make_room(place->shape.shape, circuit.footprint().widest_matrix)) {
        return false;
    }
    BatchPlanner planner(result.num_qubits, place->shape.shape, place->precision, false);
    circuit.plan(planner);
    if (!options.observables.empty()) {
        planner.flush();
        std::ranges::for_each(collector.products(), [&](const PauliProduct& product) { planner.expect(product); });
        planner.expect({});
    }
    const Trajectories trajectories(std::move(planner).finish(), circuit.sites());

    // A third of a piece's memory is for the copies that Kraus channels need.
    Pieces pieces(*place);
    const std::size_t multiple = place->shape.row_multiple;
    backends::BatchSize size = trajectories.plan().size();
    const auto strike_bytes = static_cast<std::size_t>(2 * circuit.hazard()) * sizeof(Strike);
    const std::size_t all =
        pieces.rows_in_each(size, strike_bytes, static_cast<std::size_t>(1.5 * (contest.struck_shots() + 8)));
    const std::size_t rows = rounded_up(all - all / 3, multiple);
    const backends::Rows spare{rows, rounded_up(std::max(all / 3, NoisyCircuit::most_operators), multiple)};
    size.rows = spare.first + spare.count;
    if (double jumps = 0; !contest.batch_wins(jumps, on_gpu)) {
        const ProgressReporter no_progress({}, {});
        pieces.for_each(1, size, [&](backends::Batch& batch, std::size_t /*piece*/) {
            jumps = jumps_in_trial(trajectories, circuit, batch, spare);
        });
        if (!contest.batch_wins(jumps, on_gpu)) {
            return false;
        }
    }

    // A job has about a piece's worth of rows, or enough pieces that its one row without errors matters little.
    const double struck_share = contest.struck_shots() / shots;
    const double job_rows =
        struck_share > 0.999 ? static_cast<double>(rows) : std::max(0.95 * static_cast<double>(rows), 64.0);
    const auto job_shots = static_cast<std::uint64_t>(std::min(job_rows / struck_share, 0x1p20));
    const auto total = static_cast<std::uint64_t>(share.shots);
    const BatchedShots batched(trajectories, circuit, path, collector, result.seed);
    pieces.for_each((total + job_shots - 1) / job_shots, size, [&](backends::Batch& batch, std::size_t job) {
        batched.run(batch, spare, job * job_shots, std::min(total, (job + 1) * job_shots));
    });
    result.device = place->device->info();
    result.passes = trajectories.plan().steps.size();
    return true;
}

} // namespace kronket::sim
