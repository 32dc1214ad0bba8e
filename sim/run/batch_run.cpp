#include "sim/run/batch_run.hpp"

#include "sim/batch/pieces.hpp"
#include "sim/batch/trajectories.hpp"

#include <algorithm>
#include <cmath>

namespace kronket::sim {
namespace {

/// A walk simulates shots with the same errors once, and a batch each struck shot, though in less time.
bool beats_a_walk(const NoisyCircuit& circuit, double shots) {
    constexpr double least_rows = 8;
    const double hazard = circuit.hazard();
    const double errors = 3 * static_cast<double>(circuit.sites());
    const double struck = -shots * std::expm1(-hazard);
    const double once = shots * hazard * std::exp(-hazard);
    const double twice = once * hazard / 2;
    const double distinct = struck - std::max(0.0, once - errors) - std::max(0.0, twice - errors * errors / 2);
    const double gain = std::clamp(std::ldexp(1.0, 11 - circuit.width()), 2.0, 32.0);
    return struck >= least_rows && struck <= gain * distinct;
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
            RandomStream random(seed_, 2 * shot);
            auto strikes = circuit_.draw(random);
            draws.push_back({strikes.empty() ? 0 : rows.size(), random.uniform()});
            if (!strikes.empty()) {
                rows.push_back(std::move(strikes));
            }
        }
        std::ranges::sort(draws, {}, [](const backends::RowDraw& draw) { return std::pair(draw.row, draw.uniform); });

        RandomStream misreadings(seed_, 2 * first + 1);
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
            collect(batch, first, {row, piece.size()}, {first_draw, draw}, misreadings);
        }
    }

private:
    /// `rows` are numbered among those of the `job`.
    void collect(backends::Batch& batch, std::uint64_t job, backends::Rows rows,
                 std::span<const backends::RowDraw> draws, RandomStream& random) const {
        std::vector<std::uint64_t> indices(draws.size());
        batch.sample(draws, indices);
        collector_.add_shots(end_.execution(), indices, trajectories_.plan().index_bits, random);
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
        !beats_a_walk(circuit, shots)) {
        return false;
    }
    const double struck_share = -std::expm1(-circuit.hazard());
    auto place = place_batch(pool, choice, circuit.width(), shots * struck_share * static_cast<double>(circuit.size()));
    if (!place || !BatchPlanner::make_room(place->shape.shape, circuit.widest_matrix())) {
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
    const std::size_t all = pieces.rows_in_each(size, static_cast<std::size_t>(1.5 * (shots * struck_share + 8)));
    const std::size_t rows = rounded_up(all - all / 3, multiple);
    const backends::Rows spare{rows, rounded_up(std::max(all / 3, NoisyCircuit::most_operators), multiple)};
    size.rows = spare.first + spare.count;

    // A job has about a piece's worth of rows, or enough pieces that its one row without errors matters little.
    const double job_rows = std::max(0.95 * static_cast<double>(rows), 64.0);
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
