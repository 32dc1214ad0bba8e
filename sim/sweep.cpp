// Runs a circuit for many sets of parameter values, side by side where the states are small.
#include <kronket/simulator.hpp>

#include "gates/text.hpp"
#include "sim/branching/walk.hpp"
#include "sim/run.hpp"
#include "sim/watch.hpp"

#include <fmt/format.h>
#include <omp.h>

namespace kronket {
namespace {

/// Up to this width, a thread for each state beats all the threads on one.
constexpr int widest_side_by_side = 18;

void check(const std::vector<Bindings>& rows, const RunOptions& options) {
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

} // namespace

std::vector<Result> Simulator::sweep(const Circuit& circuit, const std::vector<Bindings>& rows,
                                     const RunOptions& options) const {
    check(rows, options);
    sim::Watch watch(options.cancellation, options.progress);
    const std::uint64_t seed = sim::choose_seed(options.seed);

    SimulatorOptions settings = devices_->options();
    const sim::Demand demand = sim::demand_of(circuit, circuits::analyze(circuit, options.parameters), options);
    const bool side_by_side =
        rows.size() > 1 && demand.entangled_qubits <= widest_side_by_side && devices_->stays_on_host(demand);
    const int threads = !side_by_side ? 1 : backends::cpu_threads(settings.threads);
    settings.threads = 1;
    settings.backend = settings.backend == Backend::automatic ? Backend::cpu : settings.backend;
    sim::DevicePool single_threaded(settings, devices_->tuning());

    std::vector<Result> results(rows.size());
    std::vector<std::exception_ptr> errors(rows.size());
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    // Rows begin in order and all that began finish, so the first error is the same on any number of threads.
    const auto work = [&](bool reports) {
        RunOptions own = options;
        own.progress = {};
        for (std::size_t row = 0, counted = 0; !failed && (row = next++) < rows.size();) {
            try {
                if (reports) {
                    watch.add_finished(static_cast<double>(row - std::exchange(counted, row)) /
                                       static_cast<double>(rows.size()));
                }
                own.seed = seed + row;
                own.parameters = rows[row];
                own.parameters.insert(options.parameters.begin(), options.parameters.end());
                results[row] = sim::run(side_by_side ? single_threaded : *devices_, circuit, own);
            } catch (...) {
                errors[row] = std::current_exception();
                failed = true;
            }
        }
    };
    if (threads > 1) {
#pragma omp parallel num_threads(threads)
        work(omp_get_thread_num() == 0);
    } else {
        work(true);
    }

    for (std::size_t row = 0; row < rows.size(); ++row) {
        try {
            if (errors[row]) {
                std::rethrow_exception(errors[row]);
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}\nnote: in row {} of the sweep", error.what(), row + 1));
        }
    }
    watch.finish();
    return results;
}

} // namespace kronket
