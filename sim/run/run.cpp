// Checks a run's options, starts its engine, walks its branches and times the parts.
#include "sim/run/run.hpp"

#include "backends/support/spelling.hpp"
#include "backends/support/threads.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/files/state_file.hpp"
#include "sim/gradient/gradient.hpp"
#include "sim/run/batch_run.hpp"
#include "sim/run/collector.hpp"
#include "sim/run/cone_run.hpp"
#include "sim/run/frame_run.hpp"
#include "sim/run/readout.hpp"
#include "sim/run/sharing.hpp"

#include <fmt/format.h>

namespace kronket::sim {
namespace {

void check(const RunOptions& options, int num_qubits) {
    require_shots(options.shots);
    const bool density = takes_density(options);
    if (density && (!options.amplitudes.empty() || !options.save_state.empty())) {
        throw InputError("a density matrix has no amplitudes to report or save; ask for probabilities or "
                         "expectations, or use the statevector method");
    }
    if (options.gradient && options.observables.empty()) {
        throw InputError(fmt::format("a gradient needs an observable to differentiate; give one with {}",
                                     backends::spell({"RunOptions::observables", "observables=", "--expect"})));
    }
    if (options.gradient && (density || !NoisePlan(options.noise, num_qubits).empty())) {
        throw InputError("a gradient cannot be taken with noise or with the density method");
    }
}

/// A rank that works alone reads the initial state itself, perhaps again after rank 0 has saved its own.
bool all_can_read_initial_state(const Ranks& ranks, const RunOptions& options) {
    const std::filesystem::path& path = options.initial_state.path();
    if (path.empty()) {
        return true;
    }
    std::error_code unreadable;
    std::error_code ignored;
    const std::uint64_t size = std::filesystem::file_size(path, unreadable);
    std::uint64_t first_size = size;
    broadcast(ranks, std::span(&first_size, 1));
    const bool stays = !std::filesystem::equivalent(path, options.save_state, ignored);
    return on_all_ranks(ranks, !unreadable && size == first_size && stays);
}

/// One walk over the branches of a run, on one thread or, for many noisy trajectories, on several.
class Traversal {
public:
    Traversal(const Path& start, Collector& collector, WalkOptions options, int threads, bool samples_as_row)
        : start_(start), collector_(collector), options_(std::move(options)), samples_as_row_(samples_as_row) {
        constexpr int jobs_per_thread = 4;
        // A job has room for a shot, but is never the whole run, which no thread would claim.
        const std::int64_t shots = options_.share.shots;
        jobs_.most_shots = std::min(std::max<std::int64_t>(shots / threads / jobs_per_thread, 1), shots - 1);
        options_.jobs = threads > 1 ? &jobs_ : nullptr;
    }

    /// Each thread calls this with an engine of its own. Returns the seconds that it spent reading results.
    double walk_on(PlacedEngine& placed, std::function<void()> restart, const Watcher* watcher = nullptr) {
        Engine& engine = *placed.engine;
        WalkOptions options = options_;
        options.restart = std::move(restart);
        if (watcher != nullptr) {
            watcher->begin();
            options.share.probability = watcher->exact ? 1 : options.share.probability;
            options.at_barrier = [&](const Path& path, const Share& share) { watcher->visit(placed, path, share, {}); };
        }
        double seconds = 0;
        try {
            walk(engine, start_, options, [&](Leaf& leaf) {
                engine.finish();
                WorkMeter::current().reach_an_end();
                const Stopwatch reading;
                if (samples_as_row_ && leaf.share.shots > 0) {
                    write_all(engine, read_all(engine)); // Which puts the qubits in order.
                }
                Counts own;
                collector_.visit(engine, leaf, watcher == nullptr ? nullptr : &own);
                if (watcher != nullptr) {
                    watcher->visit(placed, leaf.path, leaf.share, std::move(own));
                }
                seconds += reading.seconds();
                finished_ += weight_of(leaf.share, options.share);
                ProgressEstimator::current().reach(finished_);
            });
        } catch (...) {
            jobs_.abandoned = true;
            throw;
        }
        return seconds;
    }

private:
    const Path& start_;
    Collector& collector_;
    WalkOptions options_;
    bool samples_as_row_;
    Jobs jobs_;
    std::atomic<double> finished_ = 0;
};

} // namespace

/// One run, which may begin again on another engine if a method gives up.
class Runner::Run {
public:
    /// Faults in the options show here, before any state is allocated.
    Run(Runner& runner, const RunOptions& options, NoisePlan& noise, Result& result)
        : runner_(runner), circuit_(runner.circuit_), analysis_(runner.call_.analysis), work_(runner.work()),
          options_(options), noise_(noise), result_(result), path_(path_for(work_.widths.front())),
          collector_(make_collector()),
          tape_(options.gradient ? std::make_unique<GradientTape>(circuit_, options.parameters) : nullptr) {}

    void simulate(PlacedEngine& placed) {
        const std::unique_ptr<Collector> collector = collector_ ? std::move(collector_) : make_collector();
        Engine& engine = *placed.engine;
        const EngineStatistics earlier = engine.statistics();
        const Stopwatch loading;
        runner_.initial_.load(engine, result_.precision);
        result_.seconds.setup = placed.seconds_starting + loading.seconds();

        const int width = is_dense(placed.method) ? work_.widths.front() : 0;
        ProgressEstimator::current().begin_stage({analysis_.expanded_gates, width, options_.shots}, 1 / rounds());
        result_.device = placed.device;
        if (!take_shots_together(placed, *collector)) {
            traverse(placed, is_dense(placed.method) ? path_ : path_for(width), *collector);
        }
        differentiate(engine);

        runner_.initial_.warn(result_.warnings);
        const Stopwatch finishing;
        collector->finish(result_);
        result_.seconds.sample += finishing.seconds();
        result_.method = placed.method;
        result_.passes += engine.statistics().passes - earlier.passes;
        result_.exchanges = engine.statistics().exchanges - earlier.exchanges;
        result_.seconds.setup += engine.statistics().build_seconds - earlier.build_seconds;
        result_.seconds.plan = engine.statistics().plan_seconds - earlier.plan_seconds;
    }

private:
    [[nodiscard]] Path path_for(int width) const {
        return {circuit_, options_.parameters, result_.precision, width, &noise_, false, runner_.watcher_ != nullptr};
    }

    [[nodiscard]] std::unique_ptr<Collector> make_collector() const {
        return std::make_unique<Collector>(circuit_, analysis_.measures, work_.trajectories, options_, noise_,
                                           result_.precision, &runner_.saved_state_);
    }

    /// A gradient goes back over the gates with a state of twice the size, and forwards again for each further
    /// observable.
    [[nodiscard]] double rounds() const { return tape_ ? 4 * static_cast<double>(options_.observables.size()) : 1; }

    void restart(Engine& engine) const {
        engine.restart();
        runner_.initial_.load(engine, result_.precision);
    }

    /// As Pauli frames or as the rows of batches, where the run allows that and gains by it.
    [[nodiscard]] bool take_shots_together(PlacedEngine& placed, Collector& collector) {
        if (!work_.branches || runner_.watcher_ != nullptr) {
            return false;
        }
        if (placed.method == Method::stabilizer) {
            const int threads = backends::thread_count(runner_.pool_.options().threads);
            return run_frames(*placed.engine, circuit_, options_, noise_, threads, collector);
        }
        return placed.method == Method::statevector && work_.trajectories && !analysis_.measures_midway &&
               run_in_batches(runner_.pool_, runner_.choice(), path_, options_, collector, result_);
    }

    /// Only state vectors take shots on several threads, since a try's work is counted on one.
    void traverse(PlacedEngine& placed, const Path& path, Collector& collector) {
        const bool is_vector = is_dense(placed.method);
        const int workers = is_vector ? runner_.choice().shot_workers : 1;
        const std::size_t max_copies = is_vector ? runner_.choice().max_copies : runner_.pool_.tuning().max_copies;
        Traversal traversal(path, collector, {result_.seed, collector.share(), options_.max_branches, max_copies},
                            workers, work_.samples_as_row);
        std::atomic<std::uint64_t> other_passes = 0;
        ProgressReporter::run_workers(workers, [&](int worker) {
            if (worker == 0) {
                result_.seconds.sample = traversal.walk_on(placed, [&] { restart(*placed.engine); }, runner_.watcher_);
                return;
            }
            PlacedEngine own = start(runner_.pool_, runner_.choice());
            traversal.walk_on(own, [&] { own.engine->restart(); });
            other_passes += own.engine->statistics().passes;
        });
        result_.passes = other_passes;
    }

    void differentiate(Engine& engine) {
        ProgressEstimator& estimator = ProgressEstimator::current();
        for (std::size_t i = 0; tape_ && i < options_.observables.size(); ++i) {
            const double before = 4 * static_cast<double>(i);
            if (i > 0) {
                estimator.begin_stage({analysis_.expanded_gates}, (before + 1) / rounds());
                restart(engine);
                tape_->play(engine);
                engine.finish();
            }
            estimator.begin_stage({analysis_.expanded_gates}, (before + 4) / rounds());
            result_.gradients.push_back(tape_->differentiate(engine, options_.observables[i]));
        }
    }

    Runner& runner_;
    const Circuit& circuit_;
    const circuits::Analysis& analysis_;
    const Workload& work_;
    const RunOptions& options_;
    NoisePlan& noise_;
    Result& result_;
    Path path_;                            ///< For a state vector.
    std::unique_ptr<Collector> collector_; ///< For the first try.
    std::unique_ptr<GradientTape> tape_;
};

Runner::Runner(DevicePool& pool, const Circuit& circuit, const RunOptions& options, const PublicCall& call,
               std::span<const Bindings> rows, const Watcher* watcher)
    : pool_(pool), circuit_(circuit), call_(call), watcher_(watcher),
      chooser_(pool,
               [&] {
                   check(options, circuit.num_qubits());
                   Workload work = workload_of(pool.options(), circuit, call.analysis, options, rows);
                   work.divisible = all_can_read_initial_state(pool.options().ranks, options);
                   work.in_order = work.in_order || watcher != nullptr;
                   seconds_analysing_ = call.stopwatch.seconds();
                   return work;
               }()),
      initial_(options.initial_state, circuit.num_qubits(),
               options.initial_state.empty() ? Ranks() : choice().state_ranks, takes_density(options)) {}

Result Runner::blank_result(const RunOptions& options, std::uint64_t seed) {
    const int ranks = pool_.options().ranks.size();
    return {.num_qubits = circuit_.num_qubits(),
            .precision = pool_.options().precision,
            .seed = seed,
            .shots = options.shots,
            .warnings = circuit_.warnings(),
            .ranks = ranks,
            .split = ranks > 1 ? choice().split : Split::automatic,
            .fidelity = options.max_bond ? std::optional(1.0) : std::nullopt};
}

Result Runner::run(const RunOptions& options, NoisePlan& noise, PlacedEngine& placed) {
    const Stopwatch whole;
    const double chosen_before = chooser_.seconds_choosing();
    const int ranks = pool_.options().ranks.size();
    Result result = blank_result(options, *options.seed);
    Run run(*this, options, noise, result);
    MethodChooser::FindShortcut find_cones;
    if (ranks == 1 && watcher_ == nullptr && may_use_light_cones(work(), options)) {
        find_cones = [&] { return through_light_cones(pool_, circuit_, work(), options, result); };
    }
    chooser_.run(placed, [&](PlacedEngine& tried) { run.simulate(tried); }, find_cones);

    auto& seconds = result.seconds;
    seconds.setup += chooser_.seconds_choosing() - chosen_before;
    seconds.simulate = std::max(0.0, whole.seconds() - seconds.setup - seconds.plan - seconds.sample);
    if (!has_run_.exchange(true)) {
        seconds.setup += chosen_before;
        seconds.simulate += seconds_analysing_;
    }
    return result;
}

void Runner::commit_saved_state() {
    // Entering is a roll call, at which any rank that has failed is heard.
    pool_.options().ranks.together([&] {
        if (saved_state_) {
            saved_state_->commit();
        }
    });
}

Result run(DevicePool& pool, const Circuit& circuit, const RunOptions& options, const Watcher* watcher) {
    const Ranks& ranks = pool.options().ranks;
    return make_call(ranks, circuit, options, [&](const PublicCall& call) {
        RunOptions agreed = options;
        agreed.seed = call.seed;
        agreed.save_state = destination_on(ranks, options.save_state);
        Runner runner(pool, circuit, agreed, call, {}, watcher);
        NoisePlan noise(options.noise, circuit.num_qubits());
        const auto run_part = [&](const RunOptions& part) {
            PlacedEngine placed;
            return runner.run(part, noise, placed);
        };
        const bool shares = ranks.size() > 1 && runner.choice().split == Split::shots;
        Result result =
            shares ? share_shots(ranks, circuit, agreed, runner.work().trajectories, run_part) : run_part(agreed);
        noise.warn(result.warnings, shares ? ranks : Ranks());
        runner.commit_saved_state();
        return result;
    });
}

} // namespace kronket::sim
