#include "sim/batch/batch_planner.hpp"

#include "gates/generator.hpp"
#include "sim/engine/actions.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/statevector/binder.hpp"
#include "sim/statevector/fusion.hpp"

#include <algorithm>
#include <utility>

namespace kronket::sim {
namespace {

using backends::RowFactor;
using gates::Matrix2;

/// exp(-i angle P / 2) for one letter, which may be I.
RowGate rotation_gate(char letter, RowAngle angle) {
    Matrix2 odd = pauli_matrix(letter);
    std::ranges::for_each(odd, [](Complex& entry) { entry *= Complex(0, -1); });
    return {{pauli_matrix('I'), odd, angle.scale / 2, angle.offset / 2, angle.column}, true};
}

bool is_diagonal(const RowGate& gate) {
    const auto& [even, odd, scale, offset, column, is_linear] = gate.factor;
    return !gate.site && even[1] == 0.0 && even[2] == 0.0 && odd[1] == 0.0 && odd[2] == 0.0;
}

/// Each gate that does not vary is multiplied into a factor beside it.
void append_factors(std::span<const RowGate> gates, backends::RowRecipe& recipe) {
    const std::size_t first = recipe.factors.size();
    Matrix2 fixed = pauli_matrix('I');
    for (const RowGate& gate : gates) {
        if (gate.varies) {
            RowFactor& factor = recipe.factors.emplace_back(gate.factor);
            factor.even = product_of(factor.even, fixed);
            factor.odd = product_of(factor.odd, fixed);
        }
        fixed = gate.varies ? pauli_matrix('I') : product_of(gate.factor.even, fixed);
    }
    if (recipe.factors.size() == first) {
        recipe.factors.push_back(fixed_gate(pauli_matrix('I')).factor);
    }
    RowFactor& last = recipe.factors.back();
    last.even = product_of(fixed, last.even);
    last.odd = product_of(fixed, last.odd);
    recipe.ends.push_back(static_cast<std::uint32_t>(recipe.factors.size()));
}

} // namespace

Matrix2 product_of(const Matrix2& second, const Matrix2& first) {
    Matrix2 product;
    for (std::size_t j = 0; j < product.size(); ++j) {
        product[j] = second[j & 2] * first[j & 1] + second[j | 1] * first[j | 2];
    }
    return product;
}

RowGate fixed_gate(const Matrix2& matrix, std::optional<std::size_t> site) {
    return {{.even = matrix, .is_linear = 1}, false, site};
}

Matrix2 pauli_matrix(char letter) {
    return letter == 'I' ? Matrix2{1, 0, 0, 1} : gates::one_qubit_matrix(pauli_action(letter, 0));
}

void BatchPlan::add_output(backends::Combination& combination, std::span<const std::pair<std::size_t, double>> sum,
                           double constant) const {
    for (const auto& [number, weight] : sum) {
        for (const auto& term : expectations[number]) {
            combination.terms.push_back({term.sum, weight * term.coefficient});
        }
    }
    combination.outputs.push_back({combination.terms.size(), constant});
}

BatchPlanner::BatchPlanner(int num_qubits, const backends::Shape& shape, Precision precision, bool keeps_phase)
    : shape_(shape), precision_(precision), keeps_phase_(keeps_phase), lowering_(num_qubits),
      layout_(Layout::in_order(shape.min_width)), waiting_(num_qubits) {}

bool BatchPlanner::make_room(backends::Shape& shape, int widest_matrix) {
    if (widest_matrix > 2) {
        shape.min_width = std::max(shape.min_width, widest_matrix + shape.spare_qubits);
    }
    return widest_matrix <= shape.widest_op(shape.min_width);
}

void BatchPlanner::apply(const Action& action) {
    if (action.targets.size() == 1 && action.controls.empty()) {
        apply(action.targets[0], fixed_gate(gates::one_qubit_matrix(action)));
        return;
    }
    release(action);
    lowering_.apply(action);
    if (lowering_.queue().is_full()) {
        plan_queue();
    }
}

BatchPlanner::Sum BatchPlanner::rotate(Action axis, RowAngle angle, std::optional<int> selector) {
    // A phase on one value of a qubit is a global phase, and a rotation about Z that can join the qubit's other gates.
    if (axis.targets.empty() && axis.controls.size() == 1) {
        const auto [qubit, value] = axis.controls.front();
        const double half = value ? -0.5 : 0.5;
        rotate({axis.kind, {}, {}, {}, {}}, {angle.column, angle.scale / 2, angle.offset / 2});
        Sum sum = rotate({axis.kind, {qubit}, {}, {}, "Z"}, {angle.column, half * angle.scale, half * angle.offset},
                         selector);
        std::ranges::for_each(sum, [&](auto& term) { term.second *= half; });
        return sum;
    }
    if (axis.targets.empty() && axis.controls.empty() && !keeps_phase_) {
        return {};
    }
    const auto read = [&] { return selector ? expect_generator(axis, *selector) : Sum(); };
    // A generator may be read on either side of its rotation, so two rotations fit between two expectations.
    if (axis.targets.size() == 1 && axis.controls.empty()) {
        const bool follows_another = std::ranges::any_of(waiting_[axis.targets[0]], &RowGate::varies);
        Sum sum = follows_another ? Sum() : read();
        apply(axis.targets[0], rotation_gate(axis.paulis[0], angle));
        return follows_another ? read() : sum;
    }
    // Several Paulis are turned into Z, which makes a phase on their parity.
    std::vector<std::pair<int, Matrix2>> turns_back;
    for (std::size_t j = 0; axis.targets.size() > 1 && j < axis.targets.size(); ++j) {
        if (const char letter = std::exchange(axis.paulis[j], 'Z'); letter != 'Z') {
            Matrix2 turn = pauli_matrix(letter); // (P + Z) / sqrt(2) exchanges the two, and is its own inverse.
            turn = {1, turn[1], turn[2], -1};
            std::ranges::for_each(turn, [](Complex& entry) { entry /= std::numbers::sqrt2; });
            apply(axis.targets[j], fixed_gate(turn));
            turns_back.emplace_back(axis.targets[j], turn);
        }
    }
    Sum sum = read();
    release(axis);
    const RowGate gate = rotation_gate(axis.targets.empty() ? 'I' : axis.paulis[0], angle);
    add_row_matrix(axis, is_diagonal(gate), {gate});
    for (const auto& [qubit, turn] : turns_back) {
        apply(qubit, fixed_gate(turn));
    }
    return sum;
}

BatchPlanner::Sum BatchPlanner::expect_generator(const Action& axis, int selector) {
    Sum sum;
    for (PauliTerm& term : gates::under_controls({{0.5, axis.paulis, axis.targets}}, axis.controls)) {
        // The identity adds nothing to a derivative.
        if (!term.qubits.empty()) {
            term.qubits.push_back(selector);
            sum.emplace_back(expect({term.qubits, term.paulis + 'Y'}), term.coefficient);
        }
    }
    return sum;
}

std::size_t BatchPlanner::expect(const PauliProduct& product) {
    std::ranges::for_each(product.qubits, [&](int qubit) { release(qubit); });
    const int widest = std::min(shape_.stage_qubits, shape_.tile_qubits - shape_.streaming_qubits);
    lowering_.expect(product, plan_.expectations.size(), widest);
    plan_.expectations.emplace_back();
    return plan_.expectations.size() - 1;
}

void BatchPlanner::flush() {
    for (int qubit = 0; qubit < std::ssize(waiting_); ++qubit) {
        release(qubit);
    }
    plan_queue();
}

BatchPlan BatchPlanner::finish() && {
    for (int qubit = 0; qubit < std::ssize(waiting_); ++qubit) {
        release(qubit);
        const auto [slot, vector] = lowering_.map().qubits[qubit];
        if (slot != Qubit::outside || vector[1] != 0.0) {
            lowering_.join(qubit);
        }
    }
    // Even a circuit without gates needs a pass, which writes its state.
    lowering_.queue().push({.kind = Operation::Kind::join, .targets = 1});
    plan_queue();
    for (const auto& [slot, vector] : lowering_.map().qubits) {
        plan_.index_bits.push_back(slot != Qubit::outside ? bit(layout_.position[slot]) : 0);
        plan_.scale *= slot != Qubit::outside ? 1 : vector[0];
    }
    return std::move(plan_);
}

void BatchPlanner::release(int qubit) {
    std::vector<RowGate> gates = std::exchange(waiting_[qubit], {});
    if (std::ranges::any_of(gates, [](const RowGate& gate) { return gate.varies || gate.site; })) {
        const bool diagonal = std::ranges::all_of(gates, is_diagonal);
        add_row_matrix(matrix_action({}, {qubit}), diagonal, std::move(gates));
        return;
    }
    for (const RowGate& gate : gates) {
        lowering_.apply(matrix_action({gate.factor.even.begin(), gate.factor.even.end()}, {qubit}));
    }
}

void BatchPlanner::release(const Action& action) {
    std::ranges::for_each(operands_of(action), [&](int qubit) { release(qubit); });
}

void BatchPlanner::add_row_matrix(const Action& operands, bool diagonal, std::vector<RowGate> gates) {
    lowering_.apply_row_matrix(operands, diagonal, matrices_.size());
    matrices_.push_back(std::move(gates));
    if (lowering_.queue().is_full()) {
        plan_queue();
    }
}

void BatchPlanner::plan_queue() {
    auto [operations, factor] = lowering_.queue().take();
    plan_.scale *= factor;
    std::erase_if(operations, [&](const Operation& operation) {
        return operation.kind == Operation::Kind::join && (operation.targets & ~layout_.joined) == 0 &&
               !plan_.steps.empty();
    });
    fuse(operations, count_bits(slots_after(operations, layout_)));
    if (operations.empty()) {
        return;
    }
    Binder binder(operations, shape_, plan_.scale);
    for (Planner planner(tasks_of(operations), layout_, shape_); !planner.done();) {
        ProgressReporter::poll();
        const PlannedPass planned = planner.next();
        layout_ = planned.after;
        add_step(binder.bind(planned, planner.done()));
    }
    for (const auto& [number, sum, scale] : binder.pending_sums()) {
        plan_.expectations[number].push_back({plan_.sum_count + sum, scale});
    }
    plan_.sum_count += binder.sum_count();
}

void BatchPlanner::add_step(backends::Pass pass) {
    const std::size_t first = plan_.recipe.ends.size();
    for (backends::Op& op : pass.ops) {
        if (op.kind == backends::Op::Kind::row_matrix || op.kind == backends::Op::Kind::row_parity) {
            std::vector<RowGate> gates = std::move(matrices_[op.first_coefficient]);
            op.first_coefficient = static_cast<std::uint32_t>(plan_.recipe.ends.size());
            append_factors(gates, plan_.recipe);
            const bool has_site = std::ranges::any_of(gates, [](const RowGate& gate) { return gate.site.has_value(); });
            plan_.gates.push_back(has_site ? std::move(gates) : std::vector<RowGate>());
        }
    }
    if (precision_ == Precision::single) {
        dither(pass, RandomStream(0, plan_.steps.size()));
    }
    pass.filled_width = plan_.steps.empty() ? 0 : pass.filled_width;
    plan_.steps.push_back({std::move(pass), {first, plan_.recipe.ends.size() - first}, plan_.scale});
}

} // namespace kronket::sim
