// Runs a circuit for many sets of parameter values, side by side where the states are small.
#include <kronket/simulator.hpp>

#include "backends/support/text.hpp"
#include "sim/run/batch_sweep.hpp"
#include "sim/run/run.hpp"
#include "sim/run/sharing.hpp"

#include <fmt/format.h>

namespace kronket {
namespace {

void check_sweep(std::span<const Bindings> rows, const RunOptions& options) {
    if (!options.save_state.empty()) {
        throw InputError("a sweep has a state for each row, so it cannot save one");
    }
    for (const auto& row : rows) {
        for (const auto& [name, value] : row) {
            if (options.parameters.contains(name)) {
                throw InputError(
                    fmt::format("'{}' has a value both in the sweep and outside it", text::printable(name)));
            }
        }
    }
}

/// The runner of a sweep's rows, a stretch at a time.
class Sweep {
public:
    Sweep(sim::DevicePool& pool, sim::TableCache& tables, const Circuit& circuit, std::span<const Bindings> rows,
          const RunOptions& options, sim::PublicCall& call)
        : circuit_(circuit), rows_(rows), options_(options), call_(call), runner_(pool, circuit, options, call, rows),
          batched_(pool, tables, circuit, options, runner_, call),
          sharers_(runner_.choice().split == Split::shots ? pool.options().ranks : Ranks()),
          engines_(runner_.choice().row_workers) {}

    /// The fewest rows that keep every worker busy: one each, or in a batch enough to fill a vector.
    [[nodiscard]] std::size_t least_rows() const {
        constexpr std::size_t widest_vector = 16;
        return engines_.size() * sharers_.size() * (is_batch_ ? widest_vector : 1);
    }
    [[nodiscard]] std::size_t most_rows() const { return std::max(least_rows(), batched_.most_rows()); }

    /// Delivers these rows in order. If one fails, those before it are still delivered.
    void run(std::size_t first, std::size_t count, const RowCallback& deliver) {
        const auto start_of = [&](int rank) { return first + sim::taken_before(rank, sharers_.size(), count); };
        auto [own, error] = run_own(start_of(sharers_.rank()), start_of(sharers_.rank() + 1), first);
        auto results = sim::gather_results(sharers_, std::move(own));
        std::size_t row = first;
        for (int rank = 0; rank < sharers_.size() && row == start_of(rank); ++rank) {
            for (Result& result : results[rank]) {
                deliver(row++, std::move(result));
            }
        }
        if (error) {
            std::rethrow_exception(error);
        }
    }

private:
    /// The results up to the first failure, and its error. Rows begin in order and all that began finish, so that is
    /// the same on any number of threads.
    std::pair<std::vector<Result>, std::exception_ptr> run_own(std::size_t first, std::size_t end, std::size_t done) {
        std::vector<Result> results(end - first);
        std::vector<std::exception_ptr> errors(end - first);
        std::atomic<std::size_t> next = 0;
        std::atomic<bool> failed = false;
        const double each = 1 / static_cast<double>(rows_.size());
        call_.progress.set_finished(each * static_cast<double>(done), each * static_cast<double>(results.size()));
        is_batch_ = batched_.run(rows_.subspan(first, results.size()));
        sim::ProgressReporter::run_workers(static_cast<int>(engines_.size()), [&](int worker) {
            RunOptions options = options_;
            for (std::size_t index = 0; !failed && (index = next++) < results.size();) {
                try {
                    if (worker == 0) {
                        call_.progress.set_finished(each * static_cast<double>(done + index * sharers_.size()), each);
                    }
                    sim::ProgressReporter::poll();
                    results[index] = is_batch_ ? batched_.result_of(index, call_.seed + first + index, engines_[worker])
                                               : run_row(first + index, options, engines_[worker]);
                } catch (...) {
                    errors[index] = std::current_exception();
                    failed = true;
                }
            }
        });
        const auto error = std::ranges::find_if(errors, [](const auto& caught) { return caught != nullptr; });
        results.resize(error - errors.begin());
        return {std::move(results), failed ? *error : nullptr};
    }

    Result run_row(std::size_t row, RunOptions& options, sim::PlacedEngine& placed) {
        const sim::ProgressReporter progress(options.cancellation, {});
        options.seed = call_.seed + row;
        options.parameters = rows_[row];
        options.parameters.insert(options_.parameters.begin(), options_.parameters.end());
        try {
            sim::NoisePlan noise(options.noise, circuit_.num_qubits());
            Result result = runner_.run(options, noise, placed);
            noise.warn(result.warnings);
            return result;
        } catch (const InputError& error) {
            throw InputError(error.place(), fmt::format("{}\nnote: in row {} of the sweep", error.cause(), row + 1));
        }
    }

    const Circuit& circuit_;
    std::span<const Bindings> rows_;
    const RunOptions& options_;
    sim::PublicCall& call_;
    sim::Runner runner_;
    sim::BatchedSweep batched_;
    Ranks sharers_;                          ///< That take different rows.
    std::vector<sim::PlacedEngine> engines_; ///< Of each worker.
    bool is_batch_ = false;                  ///< Of the last stretch.
};

/// Stretches that `stream` begin small, and double while they are quick.
void sweep_rows(sim::DevicePool& pool, sim::TableCache& tables, const Circuit& circuit, std::span<const Bindings> rows,
                const RunOptions& options, bool stream, const RowCallback& deliver) {
    constexpr double quick_seconds = 0.1;
    const Ranks& ranks = pool.options().ranks;
    const auto work = [&](sim::PublicCall& call) {
        check_sweep(rows, options);
        Sweep sweep(pool, tables, circuit, rows, options, call);
        std::size_t stretch = stream ? sweep.least_rows() : rows.size();
        for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
            stretch = std::clamp(stretch, sweep.least_rows(), sweep.most_rows());
            sim::broadcast(ranks, std::span(&stretch, 1));
            count = std::min(stretch, rows.size() - first);
            const Stopwatch stopwatch;
            sweep.run(first, count, deliver);
            stretch *= stopwatch.seconds() < quick_seconds ? 2 : 1;
        }
        return rows.size();
    };
    std::ignore = sim::make_call(ranks, circuit, options, work, rows);
}

} // namespace

std::vector<Result> Simulator::sweep(const Circuit& circuit, const std::vector<Bindings>& rows,
                                     const RunOptions& options) const {
    std::vector<Result> results(rows.size());
    sweep_rows(*devices_, *tables_, circuit, rows, options, false,
               [&](std::size_t row, Result result) { results[row] = std::move(result); });
    return results;
}

void Simulator::sweep(const Circuit& circuit, const std::vector<Bindings>& rows, const RunOptions& options,
                      const RowCallback& deliver) const {
    sweep_rows(*devices_, *tables_, circuit, rows, options, true, deliver);
}

} // namespace kronket
