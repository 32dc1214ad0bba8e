#include "sim/batch/traced_circuit.hpp"

#include "circuits/execution/execution.hpp"
#include "gates/shapes.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"

#include <cmath>

namespace kronket::sim {
namespace {

/// The writer of a TracedCircuit.
class Tracer {
public:
    explicit Tracer(const Circuit& circuit) : traced_{circuit.num_qubits(), circuit.parameters()} {
        for (const std::string& name : traced_.parameters) {
            columns_.emplace(name, columns_.size());
        }
    }

    void add(Action action, std::optional<RowAngle> angle = {}) {
        traced_.footprint.add(action);
        traced_.gates.push_back({std::move(action), angle});
    }

    void add(gates::Rotation rotation) {
        auto& [axis, angle] = rotation;
        if (angle.is_symbolic()) {
            add(std::move(axis), column_for(angle));
        } else if (axis.targets.empty()) {
            add(diagonal_action({gates::unit(-angle.value() / 2)}, {}, axis.controls));
        } else {
            axis.angle = angle.value();
            add(std::move(axis));
        }
    }

    void add_risky(const Angle& formula) {
        if (risky_.try_emplace(key_of(formula), formula).second) {
            traced_.footprint.size += gates::Formula::size(formula) / 4 + 1;
        }
        if (is_full()) {
            throw circuits::NeedsValues();
        }
    }

    [[nodiscard]] bool is_full() const { return traced_.footprint.size > Footprint::largest; }

    [[nodiscard]] TracedCircuit take() {
        for (const auto& [key, formula] : risky_) {
            if (!formulas_.contains(key)) {
                traced_.risky_formulas.push_back(on_rows(formula));
            }
        }
        return std::move(traced_);
    }

private:
    static std::string key_of(const Angle& formula) {
        const auto spelt = [](std::string_view name) { return std::to_string(name.size()) + '"' + std::string(name); };
        return gates::Formula::to_text(formula, spelt);
    }

    [[nodiscard]] gates::RowFormula on_rows(const Angle& formula) const {
        return {formula, [&](const std::string& name) { return columns_.at(name); }};
    }

    RowAngle column_for(const Angle& angle) {
        const auto linear = gates::Formula::as_linear(angle);
        if (linear && std::isfinite(linear->scale) && std::abs(linear->offset) < 1e3) { // A large one rounds otherwise.
            traced_.largest_scale = std::max(traced_.largest_scale, std::abs(linear->scale));
            return {columns_.find(linear->name)->second, linear->scale, linear->offset};
        }
        const auto next = static_cast<std::uint32_t>(columns_.size() + traced_.formulas.size());
        const auto [known, is_new] = formulas_.try_emplace(key_of(angle), next);
        if (is_new) {
            traced_.formulas.push_back(on_rows(angle));
            traced_.footprint.size += gates::Formula::size(angle) / 4;
        }
        return {known->second, 1, 0};
    }

    TracedCircuit traced_;
    std::map<std::string, std::uint32_t, std::less<>> columns_; ///< Of each parameter.
    std::map<std::string, std::uint32_t> formulas_;             ///< Of each formula, by its text.
    std::map<std::string, Angle> risky_;                        ///< By their texts.
};

} // namespace

std::optional<TracedCircuit> TracedCircuit::of(const Circuit& circuit) {
    Tracer tracer(circuit);
    const std::function add_risky = [&](const Angle& formula) { tracer.add_risky(formula); };
    try {
        circuits::Execution execution(circuit, {.hides_values = true, .on_risky_formula = &add_risky});
        for (auto step = execution.next(); step != circuits::Step::end; step = execution.next()) {
            ProgressReporter::poll();
            if (step != circuits::Step::gate || tracer.is_full()) {
                return std::nullopt;
            }
            if (auto rotations = execution.rotations()) {
                std::ranges::for_each(*rotations, [&](gates::Rotation& rotation) { tracer.add(std::move(rotation)); });
            } else {
                tracer.add(execution.action());
            }
        }
    } catch (const circuits::NeedsValues&) {
        return std::nullopt;
    }
    return tracer.take();
}

} // namespace kronket::sim
