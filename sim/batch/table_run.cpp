// A gradient is taken as in sim/gradient/: psi and H psi are the halves of one state, which runs back through the
// gates.
#include "sim/batch/table_run.hpp"

#include "backends/support/doubling.hpp"
#include "backends/support/text.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/observable_set.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/gradient/gradient.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace kronket::sim {
namespace {

constexpr std::string_view a_formula = "a formula in the circuit's parameters";

/// As Engine::add_products() for one term, but with a `column`, it is also multiplied by the row's value.
void add_term(BatchPlanner& planner, int selector, const PauliTerm& term, std::optional<std::uint32_t> column) {
    const auto apply_product = [&] {
        for (std::size_t j = 0; j < term.qubits.size(); ++j) {
            planner.apply(pauli_action(term.paulis[j], term.qubits[j], {{selector}}));
        }
    };
    apply_product();
    planner.apply(selector, column ? RowGate{{pauli_matrix('I'), {0, 0, 1, 0}, term.coefficient, 0, *column, 1}, true}
                                   : fixed_gate({1, 0, term.coefficient, 1}));
    apply_product();
}

/// Undoes the gates, as far back as the first with a parameter, and returns the derivative by each column.
/// With dU = -i G U, that is minus the expectation of G with Y on the selector, times the `unit` of H psi.
std::vector<BatchPlanner::Sum> go_back(BatchPlanner& planner, const TracedCircuit& circuit, double unit) {
    std::vector<BatchPlanner::Sum> derivatives(circuit.parameters.size() + circuit.formulas.size());
    const auto first = std::ranges::find_if(circuit.gates, [](const auto& gate) { return gate.angle.has_value(); });
    for (auto [action, angle] : std::ranges::subrange(circuit.gates.rbegin(), std::make_reverse_iterator(first))) {
        if (!angle) {
            gates::invert(action);
            planner.apply(action);
            continue;
        }
        const RowAngle back{angle->column, -angle->scale, -angle->offset};
        for (const auto& [number, coefficient] : planner.rotate(action, back, circuit.num_qubits)) {
            derivatives[angle->column].emplace_back(number, -angle->scale * coefficient * unit);
        }
    }
    return derivatives;
}

/// The position of the first number whose size is not below `limit`, which no NaN is.
std::optional<std::size_t> find_unusable(std::span<const double> numbers, double limit = HUGE_VAL) {
    const auto is_unusable = [&](double number) { return !(std::abs(number) < limit); };
    // Counting has no early exit, and so runs on vectors.
    if (std::ranges::count_if(numbers, is_unusable) == 0) {
        return std::nullopt;
    }
    return std::ranges::find_if(numbers, is_unusable) - numbers.begin();
}

} // namespace

void refuse_number(std::size_t row, std::string_view what, double value) {
    throw InputError(fmt::format("in row {} of the table, counting from 0, {} is {}, which is {}", row, what,
                                 std::isnan(value) ? std::abs(value) : value,
                                 std::isfinite(value) ? "too large" : "not a finite number"));
}

bool TableRequest::operator==(const TableRequest& other) const {
    const auto same_terms = [](const PauliSum& a, const PauliSum& b) {
        return std::ranges::equal(a.terms(), b.terms());
    };
    return gradient == other.gradient && weighted == other.weighted && amplitudes == other.amplitudes &&
           std::ranges::equal(observables, other.observables, same_terms);
}

int width_of(const TracedCircuit& circuit, const TableRequest& request) {
    std::set<int> qubits = circuit.footprint.qubits;
    if (request.gradient) {
        qubits.insert(circuit.num_qubits);
        for (const PauliSum& observable : request.observables) {
            for (const PauliTerm& term : observable.terms()) {
                qubits.insert(term.qubits.begin(), term.qubits.end());
            }
        }
    }
    return static_cast<int>(qubits.size());
}

/// The work on some consecutive rows.
class TableRunner::Piece {
public:
    Piece(const TableRunner& runner, backends::Batch& batch, backends::Rows rows, Evaluation& found)
        : runner_(runner), names_(runner.circuit_.parameters), formulas_(runner.circuit_.formulas), batch_(batch),
          rows_(rows), found_(found) {}

    void run(std::span<const double> values, std::span<const double> weights) {
        values_ = own_part(values);
        const std::span<const double> table = make_table(own_part(weights));
        double passes = 0;
        for (const Round& round : runner_.rounds_) {
            batch_.start(round.plan.recipe, table, rows_.count);
            for (const BatchPlan::Step& step : round.plan.steps) {
                ProgressEstimator::current().reach(passes++ / static_cast<double>(found_.passes));
                ProgressReporter::poll();
                batch_.run(step.pass, {0, rows_.count});
            }
            combine(round.expectations, own_part(std::span(found_.expectations)), round.first_observable);
            take_derivatives(round);
            if (runner_.request_.amplitudes && &round == &runner_.rounds_.front()) {
                take_amplitudes(round.plan);
            }
        }
        const auto gradients = own_part(std::span(found_.gradients));
        for (std::size_t row = 0; row < exponents_.size(); ++row) {
            const double factor = std::ldexp(1.0, exponents_[row]);
            std::ranges::for_each(row_of(gradients, row), [&](double& derivative) { derivative *= factor; });
        }
        if (const auto bad = find_unusable(gradients)) {
            refuse_number(rows_.first + *bad / (gradients.size() / rows_.count),
                          "the derivative by " + text::quote(names_[*bad % names_.size()]), gradients[*bad]);
        }
    }

private:
    template <typename Number>
    [[nodiscard]] std::span<Number> own_part(std::span<Number> all) const {
        const std::size_t each = all.size() / found_.rows;
        return all.subspan(rows_.first * each, rows_.count * each);
    }

    template <typename Number>
    [[nodiscard]] std::span<Number> row_of(std::span<Number> part, std::size_t row) const {
        return part.subspan(row * (part.size() / rows_.count), part.size() / rows_.count);
    }

    /// Each row's values, then its formulas, then its weights.
    std::span<const double> make_table(std::span<const double> weights) {
        const bool is_plain = runner_.has_plain_table();
        for (std::size_t row = 0; !is_plain && row < rows_.count; ++row) {
            const auto values = row_of(values_, row);
            table_.insert(table_.end(), values.begin(), values.end());
            for (gates::RowFormula& formula : formulas_) {
                table_.push_back(formula.evaluate(values));
            }
            if (!weights.empty()) {
                const int exponent = exponents_.emplace_back(exponent_of(row_of(weights, row)));
                std::ranges::transform(row_of(weights, row), std::back_inserter(table_),
                                       [&](double weight) { return std::ldexp(weight, -exponent); });
            }
        }
        const std::span<const double> table = is_plain ? values_ : table_;
        const std::size_t columns = table.size() / rows_.count;
        const auto bad = find_unusable(table, std::numeric_limits<double>::max() / runner_.circuit_.largest_scale);
        check_risky_formulas(bad ? *bad / columns : rows_.count);
        if (bad) {
            const std::size_t column = *bad % columns;
            refuse_number(rows_.first + *bad / columns,
                          column < names_.size()                      ? "parameter " + text::quote(names_[column])
                          : column < names_.size() + formulas_.size() ? std::string(a_formula)
                                                                      : "a weight",
                          table[*bad]);
        }
        return table;
    }

    void check_risky_formulas(std::size_t rows) const {
        std::vector<gates::RowFormula> formulas = runner_.circuit_.risky_formulas;
        for (std::size_t row = 0; !formulas.empty() && row < rows; ++row) {
            for (gates::RowFormula& formula : formulas) {
                if (const double value = formula.evaluate(row_of(values_, row)); !std::isfinite(value)) {
                    refuse_number(rows_.first + row, a_formula, value);
                }
            }
        }
    }

    /// Writes each row's outputs to its row of `part`, from the column `first` on.
    void combine(const backends::Combination& combination, std::span<double> part, std::size_t first) {
        const std::size_t count = combination.outputs.size() * rows_.count;
        if (count == 0) {
            return;
        }
        outputs_.resize(count == part.size() ? 0 : count);
        batch_.combine(combination, outputs_.empty() ? part : outputs_);
        for (std::size_t row = 0; !outputs_.empty() && row < rows_.count; ++row) {
            std::ranges::copy(row_of(std::span(outputs_), row), &row_of(part, row)[first]);
        }
    }

    void take_derivatives(const Round& round) {
        const auto gradients = own_part(std::span(found_.gradients));
        const std::size_t first = round.first_observable * names_.size();
        if (formulas_.empty() || round.derivatives.outputs.empty()) {
            combine(round.derivatives, gradients, first);
            return;
        }
        std::vector<double> by_column(round.derivatives.outputs.size() * rows_.count);
        combine(round.derivatives, by_column, 0);
        for (std::size_t row = 0; row < rows_.count; ++row) {
            const auto derivatives = row_of(std::span(by_column), row);
            const auto gradient = row_of(gradients, row).subspan(first, names_.size());
            std::copy_n(derivatives.begin(), names_.size(), gradient.begin());
            for (std::size_t j = 0; j < formulas_.size(); ++j) {
                formulas_[j].differentiate(row_of(values_, row), derivatives[names_.size() + j], gradient);
            }
        }
    }

    void take_amplitudes(const BatchPlan& plan) {
        const std::span<const std::uint64_t> indices = runner_.indices_;
        std::vector<Complex> stored(rows_.count * indices.size());
        batch_.read(plan.size().width, stored);
        const auto all_states = own_part(std::span(found_.states));
        const auto all_probabilities = own_part(std::span(found_.probabilities));
        for (std::size_t row = 0; row < rows_.count; ++row) {
            const auto states = row_of(all_states, row);
            const auto probabilities = row_of(all_probabilities, row);
            for (std::size_t place = 0; place < indices.size(); ++place) {
                const Complex amplitude = plan.scale * stored[row * indices.size() + place];
                if (indices[place] < states.size()) {
                    states[indices[place]] = amplitude;
                }
                if (indices[place] < probabilities.size()) {
                    probabilities[indices[place]] = std::norm(amplitude);
                }
            }
        }
    }

    const TableRunner& runner_;
    const std::vector<std::string>& names_;
    std::vector<gates::RowFormula> formulas_;
    backends::Batch& batch_;
    backends::Rows rows_;
    Evaluation& found_;
    std::span<const double> values_;
    std::vector<double> table_;
    std::vector<int> exponents_; ///< Of each row's weights.
    std::vector<double> outputs_;
};

TableRunner::TableRunner(const TracedCircuit& circuit, const TableRequest& request, const BatchPlace& place)
    : circuit_(circuit), request_(request), pieces_(place) {
    const std::span observables = request.observables;
    if (request.amplitudes || !request.gradient) {
        rounds_.push_back(plan_round(0, observables.first(request.gradient ? 0 : observables.size()), false));
    }
    const std::size_t each = request.weighted ? observables.size() : 1;
    for (std::size_t first = 0; request.gradient && first < observables.size(); first += each) {
        rounds_.push_back(plan_round(first, observables.subspan(first, each), true));
    }
    const BatchPlan& plan = rounds_.front().plan;
    indices_.resize(request.amplitudes ? 1 : 0);
    for (int position = 0; request.amplitudes && position < plan.size().width; ++position) {
        const auto qubit = std::ranges::find(plan.index_bits, bit(position));
        const Mask added = bit(qubit != plan.index_bits.end() ? static_cast<int>(qubit - plan.index_bits.begin()) : 63);
        double_table(indices_, [&](Mask index) { return index | added; });
    }
}

TableRunner::Round TableRunner::plan_round(std::size_t first, std::span<const PauliSum> observables,
                                           bool gradient) const {
    const int selector = circuit_.num_qubits;
    BatchPlanner planner(selector + 1, place().shape.shape, place().precision, request_.amplitudes && !gradient);
    for (const auto& [action, angle] : circuit_.gates) {
        if (angle) {
            planner.rotate(action, *angle);
        } else {
            planner.apply(action);
        }
    }
    ObservableSet set;
    std::ranges::for_each(observables, [&](const PauliSum& observable) { set.add(observable.terms()); });
    std::ranges::for_each(set.products(), [&](const PauliProduct& product) { planner.expect(product); });

    std::vector<BatchPlanner::Sum> derivatives;
    if (gradient) {
        planner.flush();
        std::vector<double> coefficients = {0};
        for (const auto& sum : set.sums()) {
            std::ranges::copy(std::views::values(sum.coefficients), std::back_inserter(coefficients));
        }
        const double unit = std::ldexp(1.0, exponent_of(coefficients));
        auto column = static_cast<std::uint32_t>(circuit_.parameters.size() + circuit_.formulas.size());
        for (const PauliSum& observable : observables) {
            for (PauliTerm term : observable.terms()) {
                if (!term.qubits.empty()) {
                    term.coefficient /= unit;
                    add_term(planner, selector, term, request_.weighted ? std::optional(column) : std::nullopt);
                }
            }
            ++column;
        }
        planner.flush();
        derivatives = go_back(planner, circuit_, unit);
    }

    Round round{.plan = std::move(planner).finish(), .first_observable = first};
    for (const auto& [constant, coefficients] : set.sums()) {
        round.plan.add_output(round.expectations, coefficients, constant);
    }
    for (const BatchPlanner::Sum& derivative : derivatives) {
        round.plan.add_output(round.derivatives, derivative);
    }
    return round;
}

void TableRunner::run(std::span<const double> values, std::span<const double> weights, Evaluation& found) {
    backends::BatchSize size;
    for (const Round& round : rounds_) {
        const backends::BatchSize own = round.plan.size();
        size = {0, std::max(size.width, own.width), std::max(size.matrices, own.matrices),
                std::max(size.sums, own.sums)};
        found.passes += round.plan.steps.size();
    }
    const std::size_t columns = circuit_.parameters.size() + circuit_.formulas.size() + request_.observables.size();
    const std::size_t host_bytes =
        (has_plain_table() ? 0 : 2 * columns * sizeof(double)) + indices_.size() * sizeof(Complex);
    size.rows = pieces_.rows_in_each(size, host_bytes, found.rows);
    found.device = place().device->info();
    pieces_.for_each((found.rows + size.rows - 1) / size.rows, size, [&](backends::Batch& batch, std::size_t piece) {
        const std::size_t first = piece * size.rows;
        Piece(*this, batch, {first, std::min(size.rows, found.rows - first)}, found).run(values, weights);
    });
}

} // namespace kronket::sim
