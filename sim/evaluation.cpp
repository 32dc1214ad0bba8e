// Simulator::evaluate(): checks a table, and runs its rows side by side or, failing that, one by one.
#include <kronket/simulator.hpp>

#include "backends/support/text.hpp"
#include "circuits/execution/execution.hpp"
#include "sim/batch/table_cache.hpp"
#include "sim/engine/amplitudes.hpp"
#include "sim/engine/observable_set.hpp"
#include "sim/gradient/gradient.hpp"
#include "sim/run/call.hpp"

#include <cmath>
#include <fmt/format.h>

namespace kronket {
namespace {

/// The number of rows, once the sizes are seen to agree.
std::size_t count_table_rows(std::size_t values, std::size_t columns, std::size_t observables,
                             const EvaluateOptions& options) {
    const std::size_t rows = options.rows.value_or(columns == 0 ? 1 : values / columns);
    if (values != rows * columns) {
        const std::string fault = options.rows || columns == 0
                                      ? fmt::format("{} for {}", text::count(values, "value"), text::count(rows, "row"))
                                      : fmt::format("only {} in row {}, counting from 0", values % columns, rows);
        throw InputError(
            fmt::format("the circuit has {}, but the table has {}", text::count(columns, "parameter"), fault));
    }
    if (options.gradient && observables == 0) {
        throw InputError("a gradient needs an observable to differentiate");
    }
    if (!options.weights.empty() && !options.gradient) {
        throw InputError("weights are for a gradient, but none was asked for");
    }
    if (!options.weights.empty() && options.weights.size() != rows * observables) {
        throw InputError(fmt::format("each of {} needs a weight for each of {}, but there are {} in all",
                                     text::count(rows, "row"), text::count(observables, "observable"),
                                     options.weights.size()));
    }
    return rows;
}

/// The runner of a table whose rows are too wide for a batch, or differ in more than their angles.
class RowByRow {
public:
    /// `options` has its `rows`.
    RowByRow(const Circuit& circuit, const std::vector<PauliSum>& observables, const EvaluateOptions& options)
        : circuit_(circuit), names_(circuit.parameters()), weights_(options.weights),
          options_{.shots = 0, .seed = 0, .observables = observables, .gradient = options.gradient},
          found_(sim::blank_evaluation(circuit.num_qubits(), names_.size(), observables.size(), options)) {
        const auto bad = std::ranges::find_if(weights_, [](double weight) { return !std::isfinite(weight); });
        if (bad != weights_.end()) {
            sim::refuse_number((bad - weights_.begin()) / observables.size(), "a weight", *bad);
        }
    }

    Evaluation run(const Simulator& simulator, sim::DevicePool& pool, std::span<const double> values,
                   sim::ProgressReporter& progress) && {
        constexpr std::size_t most_values = 1 << 16; // That are held by name at one time.
        const std::size_t stretch = std::max<std::size_t>(most_values / (names_.size() + 1), 64);
        const auto share = [&](std::size_t rows) {
            return static_cast<double>(rows) / static_cast<double>(found_.rows);
        };
        for (; first_ < found_.rows; first_ += rows_.size()) {
            name_rows(values, std::min(stretch, found_.rows - first_));
            progress.set_finished(share(first_), share(rows_.size()));
            // A sweep has every method, and shares rows between ranks, but has neither states nor weights.
            if (weights_.empty() && found_.states.empty() && found_.probabilities.empty()) {
                run_as_sweep(simulator);
                continue;
            }
            options_.method = Method::statevector;
            const auto work = [&](const sim::PublicCall& call) { return run_on_vectors(pool, call); };
            found_.device =
                sim::make_call(pool.options().ranks, circuit_, options_, work, std::span<const Bindings>(rows_));
        }
        return std::move(found_);
    }

private:
    void name_rows(std::span<const double> values, std::size_t count) {
        rows_.assign(count, {});
        for (std::size_t index = first_ * names_.size(); index < (first_ + count) * names_.size(); ++index) {
            const std::string& name = names_[index % names_.size()];
            rows_[index / names_.size() - first_][name] = values[index];
            if (!std::isfinite(values[index])) {
                sim::refuse_number(index / names_.size(), "parameter " + text::quote(name), values[index]);
            }
        }
    }

    /// Gives an error in `work` the number of a row of this stretch.
    void in_row(std::size_t row, const std::function<void()>& work) const {
        try {
            work();
        } catch (const InputError& error) {
            throw InputError(error.place(), fmt::format("{}\nnote: in row {} of the table, counting from 0",
                                                        error.cause(), first_ + row));
        }
    }

    void run_as_sweep(const Simulator& simulator) {
        std::size_t done = 0;
        try {
            simulator.sweep(circuit_, rows_, options_, [&](std::size_t /*row*/, const Result& result) {
                found_.device = result.device;
                store(first_ + done++, result.expectations, result.gradients);
            });
        } catch (const InputError&) {
            // A sweep numbers its rows otherwise, so the one that failed is made to fail alone.
            options_.parameters = rows_[done];
            in_row(done, [&] { simulator.run(circuit_, options_); });
            throw;
        }
    }

    DeviceInfo run_on_vectors(sim::DevicePool& pool, const sim::PublicCall& call) {
        const sim::Choice choice =
            choose(pool, sim::workload_of(pool.options(), circuit_, call.analysis, options_, rows_));
        std::vector<sim::PlacedEngine> engines(choice.row_workers);
        engines.front() = start(pool, choice);
        sim::for_each_in_order(choice.row_workers, rows_.size(), [&](int worker, std::size_t row) {
            if (!engines[worker].engine) {
                engines[worker] = start(pool, choice);
            }
            in_row(row, [&] { run_row(*engines[worker].engine, row); });
        });
        return engines.front().device;
    }

    void run_row(sim::Engine& engine, std::size_t row) {
        const auto play = [&] {
            engine.restart();
            circuits::Execution execution(circuit_, {.bindings = rows_[row]});
            for (auto step = execution.next(); step != circuits::Step::end; step = execution.next()) {
                if (step != circuits::Step::gate) {
                    throw InputError("only expectations can be evaluated for a circuit that " +
                                     describe(execution, step));
                }
                engine.apply(execution.action());
            }
        };
        play();
        sim::ObservableSet observables;
        std::ranges::for_each(options_.observables, [&](const PauliSum& sum) { observables.add(sum.terms()); });
        const std::vector<double> expectations = observables.evaluate(engine);
        if (!found_.states.empty() || !found_.probabilities.empty()) {
            store_state(engine, first_ + row);
        }
        std::vector<Bindings> gradients;
        for (const PauliSum& sum : differentiated(first_ + row)) {
            if (!gradients.empty()) {
                play();
            }
            gradients.push_back(sim::GradientTape(circuit_, rows_[row]).differentiate(engine, sum));
        }
        store(first_ + row, expectations, gradients);
    }

    [[nodiscard]] std::vector<PauliSum> differentiated(std::size_t row) const {
        if (weights_.empty()) {
            return options_.gradient ? options_.observables : std::vector<PauliSum>();
        }
        PauliSum weighted;
        for (std::size_t place = row * options_.observables.size(); const PauliSum& observable : options_.observables) {
            for (const auto& [coefficient, paulis, qubits] : observable.terms()) {
                weighted.add(weights_[place] * coefficient, paulis, qubits);
            }
            ++place;
        }
        return {weighted};
    }

    void store(std::size_t row, std::span<const double> expectations, std::span<const Bindings> gradients) {
        std::ranges::copy(expectations, found_.expectations.data() + row * expectations.size());
        for (std::size_t place = row * gradients.size() * names_.size(); const Bindings& gradient : gradients) {
            for (const std::string& name : names_) {
                found_.gradients[place++] = gradient.at(name);
            }
        }
    }

    void store_state(sim::Engine& engine, std::size_t row) {
        const int width = circuit_.num_qubits();
        sim::for_each_stretch(engine, width, [&](std::uint64_t first, std::span<const Complex> stretch) {
            if (!found_.states.empty()) {
                std::ranges::copy(stretch, &found_.states[(row << width) + first]);
            }
            if (!found_.probabilities.empty()) {
                std::ranges::transform(stretch, &found_.probabilities[(row << width) + first],
                                       [](Complex amplitude) { return std::norm(amplitude); });
            }
        });
    }

    const Circuit& circuit_;
    std::vector<std::string> names_;
    std::span<const double> weights_;
    std::size_t first_ = 0; ///< The number of the first of `rows_`, which are a stretch of the table.
    std::vector<Bindings> rows_;
    RunOptions options_;
    Evaluation found_;
};

} // namespace

Evaluation Simulator::evaluate(const Circuit& circuit, std::span<const double> values,
                               const std::vector<PauliSum>& observables, const EvaluateOptions& options) const {
    const Ranks& ranks = devices_->options().ranks;
    return sim::together(ranks, [&] {
        sim::ProgressReporter progress(options.cancellation, options.progress);
        progress.set_finished(0, 1);
        EvaluateOptions complete = options;
        const std::size_t columns = circuits::Program::of(circuit)->inputs.size();
        const std::size_t rows =
            complete.rows.emplace(count_table_rows(values.size(), columns, observables.size(), options));
        std::ranges::for_each(observables, [&](const PauliSum& sum) { sum.require_width(circuit.num_qubits()); });

        std::optional<Evaluation> found = rows == 0 ? std::optional(Evaluation()) : std::nullopt;
        if (!found && ranks.size() == 1) {
            const sim::Choice choice = choose(*devices_, {.widths = {0}, .rows = rows});
            found = tables_->evaluate(*devices_, choice, circuit, values, observables, complete);
        }
        if (!found) {
            found = RowByRow(circuit, observables, complete).run(*this, *devices_, values, progress);
        }
        progress.finish();
        return std::move(*found);
    });
}

} // namespace kronket
