#include "sim/run/batch_sweep.hpp"

#include "sim/engine/amplitudes.hpp"
#include "sim/run/collector.hpp"

#include <algorithm>

namespace kronket::sim {

BatchedSweep::BatchedSweep(DevicePool& pool, TableCache& tables, const Circuit& circuit, const RunOptions& options,
                           Runner& runner, const PublicCall& call)
    : pool_(pool), tables_(tables), circuit_(circuit), options_(options), runner_(runner), call_(call),
      names_(circuit.parameters()), noise_(options.noise, circuit.num_qubits()), from_the_state_(options),
      needs_states_(options.shots > 0 || options.probabilities || !options.amplitudes.empty()) {
    const Workload& work = runner.work();
    is_possible_ = work.methods.back() == Method::statevector && !work.branches && options.initial_state.empty() &&
                   !options.density_matrix && circuits::Program::of(circuit)->outputs.empty() &&
                   (work.samples_as_row || !needs_states_);
    from_the_state_.observables.clear();
}

std::size_t BatchedSweep::most_rows() const {
    constexpr std::size_t most_numbers = 1 << 22;
    const std::size_t derivatives = options_.gradient ? names_.size() * options_.observables.size() : 0;
    const std::size_t each =
        1 + names_.size() + derivatives + (is_possible_ && needs_states_ ? bit(circuit_.num_qubits()) : 0);
    return is_possible_ ? std::max<std::size_t>(most_numbers / each, 1) : std::numeric_limits<std::size_t>::max();
}

bool BatchedSweep::run(std::span<const Bindings> rows) {
    const Stopwatch stopwatch;
    const auto table = is_possible_ && !rows.empty() ? table_of(rows) : std::nullopt;
    if (!table) {
        return false;
    }
    double starting = 0;
    try {
        const ProgressReporter progress(options_.cancellation, {});
        auto found =
            tables_.evaluate(pool_, runner_.choice(), circuit_, *table, options_.observables,
                             {.gradient = options_.gradient, .states = needs_states_, .rows = rows.size()}, &starting);
        is_possible_ = found.has_value();
        if (!found) {
            return false;
        }
        found_ = std::move(*found);
        seconds_starting_ = starting + (end_ ? 0 : runner_.seconds_choosing());
        if (!end_) {
            Bindings values = rows.front();
            values.insert(options_.parameters.begin(), options_.parameters.end());
            Path path(circuit_, values, pool_.options().precision, 0, &noise_);
            std::ignore = path.list([](const Action&) { return true; }, {});
            end_ = std::move(path);
        }
    } catch (const InputError&) {
        return false; // Run one by one, the rows before the fault are delivered, and it is reported as a sweep's.
    }
    seconds_each_ = (stopwatch.seconds() - starting) / static_cast<double>(rows.size());
    return true;
}

Result BatchedSweep::result_of(std::size_t row, std::uint64_t seed, PlacedEngine& placed) {
    const Stopwatch stopwatch;
    const int width = circuit_.num_qubits();
    Result result = runner_.blank_result(options_, seed);
    Collector collector(circuit_, call_.analysis.measures, false, from_the_state_, noise_, result.precision);
    if (needs_states_) {
        if (!placed.engine) {
            placed = start(pool_, runner_.choice());
        }
        write_all(*placed.engine, std::span(found_.states).subspan(row << width, bit(width)));
        walk(*placed.engine, *end_, {seed, collector.share()},
             [&](Leaf& leaf) { collector.visit(*placed.engine, leaf); });
    }
    collector.finish(result);

    const std::size_t observables = options_.observables.size();
    for (std::size_t index = row * observables; index < (row + 1) * observables; ++index) {
        result.expectations.push_back(found_.expectations[index]);
        if (options_.gradient) {
            Bindings& gradient = result.gradients.emplace_back();
            for (std::size_t column = 0; column < names_.size(); ++column) {
                gradient[names_[column]] = found_.gradients[index * names_.size() + column];
            }
        }
    }
    noise_.warn(result.warnings);
    result.device = found_.device;
    result.passes = found_.passes;
    result.seconds = {
        .setup = row == 0 ? seconds_starting_ : 0, .simulate = seconds_each_, .sample = stopwatch.seconds()};
    return result;
}

/// Nothing unless each row, with the values outside the sweep, has exactly the circuit's parameters.
std::optional<std::vector<double>> BatchedSweep::table_of(std::span<const Bindings> rows) const {
    std::vector<double> first_row(names_.size());
    std::map<std::string_view, std::size_t> columns; // In the order of a row's names.
    for (std::size_t column = 0; column < names_.size(); ++column) {
        if (const auto given = options_.parameters.find(names_[column]); given != options_.parameters.end()) {
            first_row[column] = given->second;
        } else {
            columns[names_[column]] = column;
        }
    }
    std::vector<double> table;
    for (const Bindings& row : rows) {
        if (!std::ranges::equal(row, columns, [](const auto& a, const auto& b) { return a.first == b.first; })) {
            return std::nullopt;
        }
        const auto own = table.insert(table.end(), first_row.begin(), first_row.end());
        for (auto value = row.begin(); const auto& [name, column] : columns) {
            own[static_cast<std::ptrdiff_t>(column)] = value++->second;
        }
    }
    return table;
}

} // namespace kronket::sim
