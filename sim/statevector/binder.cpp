#include "sim/statevector/binder.hpp"

#include "sim/statevector/fusion.hpp"
#include "sim/statevector/givens.hpp"

#include <algorithm>
#include <utility>

namespace kronket::sim {
namespace {

using backends::Op;
using backends::Term;

/// Each rotation searches the waiting phases, so their number is bounded.
constexpr std::size_t max_held = 512;

/// The powers of two between which the scale stays, so that squares of stored amplitudes are well inside single
/// precision's range. Rotations only shrink it, so when it falls below the least, it is raised to the greatest.
constexpr int least_scale = -40;
constexpr int greatest_scale = 16;

/// The largest power of two that moves into the state at once, which a float must hold.
constexpr int largest_step = 96;

/// A 2x2 matrix as scale · diag(1, after) · [[1, -tangent], [tangent, 1]] · diag(1, before).
struct Rotation {
    Complex scale;
    Complex after;
    double tangent = 0;
    Complex before;
};

/// Nothing for a matrix that has no such form, or whose tangent would make the amplitudes grow too fast.
std::optional<Rotation> as_rotation(std::span<const Complex> entries) {
    const double diagonal = std::norm(entries[0]);
    const double off_diagonal = std::norm(entries[2]);
    if (diagonal <= off_diagonal * 0x1p-16 || off_diagonal < 1e-200) {
        return std::nullopt;
    }
    const Complex inverse = std::conj(entries[0]) / diagonal;
    const double tangent = std::sqrt(off_diagonal / diagonal);
    const Complex after = entries[2] * inverse / tangent;
    // Either remaining entry gives the last phase: the larger is the more exact, and the other checks the form.
    const Complex from_corner = entries[3] * inverse * std::conj(after);
    const Complex from_side = -entries[1] * inverse / tangent;
    const double mismatch = std::norm(from_corner - from_side) * std::min(1.0, tangent * tangent);
    if (!(mismatch <= 1e-29 * (1 + tangent * tangent))) {
        return std::nullopt;
    }
    return Rotation{entries[0], after, tangent, tangent > 1 ? from_side : from_corner};
}

/// Rounding leaves H's or RY's phases just off 1. No angle is lost by this, since an angle has an imaginary part.
bool is_one(Complex factor) {
    return factor.imag() == 0 && std::abs(factor.real() - 1) < 5e-16;
}

void merge_into(std::vector<Term>& terms, Condition where, Complex factor) {
    const auto same = std::ranges::find(terms, where, &Term::where);
    if (same != terms.end()) {
        same->factor *= factor;
    } else {
        terms.push_back({where, factor});
    }
}

} // namespace

Binder::Binder(std::span<const Operation> operations, const backends::Shape& shape, Complex& scale)
    : operations_(operations), passes_phase_on_(operations.size()),
      has_pair_ops_(shape.pair_ops &&
                    std::ranges::count(operations, Operation::Kind::expectation, &Operation::kind) == 0),
      scale_(scale) {
    held_singles_.fill(1);
    // While the state is still growing, a phase costs less now than later.
    std::size_t last_join = 0;
    Mask seen = 0;
    for (std::size_t index = 0; index < operations.size(); seen |= operations[index++].targets) {
        last_join = (operations[index].targets & ~seen) != 0 ? index : last_join;
    }
    Mask rotated_next = 0;
    for (std::size_t index = operations.size(); index-- > last_join;) {
        const Operation& operation = operations[index];
        const auto [mask, value] = operation.control;
        passes_phase_on_[index] =
            std::has_single_bit(mask) && value == mask && (operation.support() & ~rotated_next) == 0;
        const bool rotates = operation.kind == Operation::Kind::matrix1 && mask == 0;
        rotated_next = rotates ? rotated_next | operation.targets : rotated_next & ~operation.targets;
    }
}

backends::Pass& Binder::bind(const PlannedPass& planned, bool last) {
    layout_ = planned.before;
    pass_.width = layout_.width();
    pass_.filled_width = planned.filled_width;
    pass_.tile = move_bits(planned.tile, layout_.position);
    for (const int slot : Bits(planned.tile)) {
        pass_.destination[layout_.position[slot]] = planned.after.position[slot];
    }
    pass_.stages.clear();
    pass_.ops.clear();
    pass_.terms.clear();
    pass_.coefficients.clear();
    claimed_terms_ = 0;

    for (const PlannedStage& stage : planned.stages) {
        const auto first = static_cast<std::uint32_t>(pass_.ops.size());
        stage_fuses_ = stage.fuses;
        for (auto task = stage.tasks.begin(); task != stage.tasks.end();) {
            const Operation* operation = &operations_[task++->index];
            Operation fused;
            for (; stage.fuses && task != stage.tasks.end() && operation->is_plain_dense() &&
                   operations_[task->index].is_plain_dense();
                 ++task) {
                fused = product(operations_[task->index], *operation);
                operation = &fused;
            }
            bind(*operation);
            keep_in_range();
            if (held_terms_.size() + held_parities_.size() > max_held) {
                release_all();
            }
        }
        if (last && &stage == &planned.stages.back()) {
            release_all();
        }
        const auto count = static_cast<std::uint32_t>(pass_.ops.size()) - first;
        pass_.stages.push_back({move_bits(stage.slots, layout_.position), first, count});
    }
    return pass_;
}

void Binder::bind(const Operation& operation) {
    using Kind = Operation::Kind;
    // A slot that is not held is 0.
    if ((operation.control.value & ~layout_.held()) != 0 && operation.kind != Kind::phase) {
        return;
    }
    switch (operation.kind) {
    case Kind::phase:
        hold(operation.control, operation.factor);
        break;
    case Kind::parity:
        hold_parity(operation.control.mask, operation.factor);
        break;
    case Kind::flip:
        bind_flip(operation);
        break;
    case Kind::matrix1:
        if (operation.control.mask == 0) {
            bind_one_qubit(lowest_bit(operation.targets), operation.matrix->entries());
        } else {
            release(operation.targets);
            emit(Op::Kind::dense, operation.targets, operation.control, operation.matrix->entries());
        }
        break;
    case Kind::dense:
        if (has_pair_ops_ && operation.is_hop()) {
            bind_hop(operation);
        } else {
            bind_dense(operation);
        }
        break;
    case Kind::diagonal:
        bind_diagonal(operation);
        break;
    case Kind::expectation:
        bind_expectation(operation);
        break;
    case Kind::addition:
        release(operation.targets);
        emit(Op::Kind::addition, operation.targets, operation.control, std::array{operation.factor});
        pass_.ops.back().inputs = move_bits(operation.inputs, layout_.position);
        break;
    case Kind::row_matrix:
    case Kind::row_parity:
        release(operation.targets);
        emit(operation.targets != 0 ? Op::Kind::row_matrix : Op::Kind::row_parity, operation.targets,
             operation.control);
        pass_.ops.back().inputs = move_bits(operation.inputs & layout_.held(), layout_.position);
        pass_.ops.back().first_coefficient = static_cast<std::uint32_t>(operation.result);
        break;
    case Kind::join:
    case Kind::removed:
        break;
    }
}

// The phase that waits on a CX's target can go on waiting, as a phase on the parity of both slots.
void Binder::bind_flip(const Operation& operation) {
    Complex& held = held_singles_[lowest_bit(operation.targets)];
    const bool waits =
        passes_phase_on_[&operation - operations_.data()] && !is_one(held) && std::abs(std::norm(held) - 1) < 1e-9;
    const Complex factor = waits ? std::exchange(held, 1) : 1;
    release(operation.targets);
    emit(Op::Kind::flip, operation.targets, operation.control);
    if (waits) {
        hold_parity(operation.support(), factor);
    }
}

// Phases on slots that it does not flip cancel in each product. One on a flipped slot can go on waiting too, since it
// only mixes X with Y there.
void Binder::bind_expectation(const Operation& operation) {
    const Mask flips = operation.targets;
    const Mask signs = operation.control.mask;
    int waiting = -1;
    for (const int slot : Bits(flips)) {
        waiting = !is_one(held_singles_[slot]) && std::abs(std::norm(held_singles_[slot]) - 1) < 1e-14 ? slot : waiting;
    }
    const Complex phase = waiting >= 0 ? std::exchange(held_singles_[waiting], 1) : 1;
    release(flips);
    const double factor = operation.factor.real() * std::norm(scale_);
    add_to_result(operation.result, flips, signs, factor * phase.real());
    if (waiting >= 0) {
        held_singles_[waiting] = phase;
        // The other sum is imaginary if this one is real, and the other way round.
        add_to_result(operation.result, flips, signs ^ bit(waiting),
                      factor * phase.imag() * (odd_parity(flips & signs) ? -1 : 1));
    }
}

/// Uses the sum of an op just before, if there is one.
void Binder::add_to_result(std::size_t result, Mask flips, Mask signs, double factor) {
    constexpr std::size_t look_back = 4;
    if (factor == 0) {
        return;
    }
    const Mask targets = move_bits(flips, layout_.position);
    const Mask counted = move_bits(signs & layout_.held(), layout_.position);
    for (std::size_t back = 1; back <= std::min(look_back, pass_.ops.size()); ++back) {
        const Op& op = pass_.ops[pass_.ops.size() - back];
        if (op.kind != Op::Kind::expectation) {
            break;
        }
        if (op.targets == targets && op.control.mask == counted) {
            expectations_.push_back({result, sum_count_ - back, factor});
            return;
        }
    }
    emit(Op::Kind::expectation, flips, {signs, 0});
    expectations_.push_back({result, sum_count_++, factor});
}

// The phases that wait on the two slots can go on waiting, if the block's corners make up for that.
void Binder::bind_hop(const Operation& operation) {
    const Mask pair = operation.targets;
    const int low = lowest_bit(pair);
    const int high = lowest_bit(pair & ~bit(low));
    const bool passes =
        std::abs(std::norm(held_singles_[low]) - 1) + std::abs(std::norm(held_singles_[high]) - 1) < 1e-9;
    const Complex low_phase = passes ? std::exchange(held_singles_[low], 1) : 1;
    const Complex high_phase = passes ? std::exchange(held_singles_[high], 1) : 1;
    release(pair);
    held_singles_[low] = low_phase;
    held_singles_[high] = high_phase;

    const auto entries = operation.matrix->entries();
    const Complex common = entries[0];
    std::array block = {entries[5] / common, entries[6] * high_phase / (common * low_phase),
                        entries[9] * low_phase / (common * high_phase), entries[10] / common};
    if (layout_.position[low] > layout_.position[high]) {
        std::ranges::reverse(block);
    }
    emit(Op::Kind::hop, pair, {}, block);
    scale_ *= common;
    if (entries[15] != common) {
        hold({pair, pair}, entries[15] / common);
    }
}

void Binder::bind_dense(const Operation& operation) {
    // Without a control, the waiting phases of single targets go into the columns.
    std::vector<Complex> column_factors(operation.matrix->dimension(), 1);
    std::size_t filled = 1;
    for (const int slot : Bits(operation.control.mask == 0 ? operation.targets : 0)) {
        const Complex held = std::exchange(held_singles_[slot], 1);
        std::ranges::transform(std::span(column_factors).first(filled), &column_factors[filled],
                               [&](Complex factor) { return factor * held; });
        filled *= 2;
    }
    release(operation.targets);
    const auto order = backends::old_indices(operation.targets, layout_.position);
    std::vector<Complex> entries;
    entries.reserve(order.size() * order.size());
    for (const Mask row : order) {
        for (const Mask column : order) {
            entries.push_back(operation.matrix->entries()[row * order.size() + column] * column_factors[column]);
        }
    }
    if (filled != 4 || !bind_givens(operation.targets, entries)) {
        emit(Op::Kind::dense, operation.targets, operation.control, entries);
    }
}

bool Binder::bind_givens(Mask targets, std::span<const Complex> entries) {
    const auto form = has_pair_ops_ && !stage_fuses_ ? as_givens(entries) : std::nullopt;
    if (form) {
        emit(Op::Kind::givens, targets, {}, form->coefficients);
        scale_ *= form->scale;
        const Mask positions = pass_.ops.back().targets;
        for (const int slot : Bits(targets)) {
            held_singles_[slot] = form->phases[layout_.position[slot] == lowest_bit(positions) ? 0 : 1];
        }
    }
    return form.has_value();
}

void Binder::bind_diagonal(const Operation& operation) {
    const Mask held = operation.inputs & layout_.held();
    emit(Op::Kind::diagonal, 0, operation.control);
    pass_.ops.back().inputs = move_bits(held, layout_.position);
    for (const Mask index : backends::old_indices(held, layout_.position, operation.inputs)) {
        pass_.coefficients.push_back(operation.table[index]);
    }
}

void Binder::bind_one_qubit(int slot, std::span<const Complex> entries) {
    const Mask target = bit(slot);
    Complex& held = held_singles_[slot];
    if (auto rotation = as_rotation(entries)) {
        held *= rotation->before;
        // The opposite sign is the same rotation, and may leave no phase to apply.
        const double sign = held.real() < 0 ? -1 : 1;
        held *= sign;
        release_parities(target);
        release_terms({target, 0});
        emit_phase({target, 0});
        release_terms({target, target});
        emit(Op::Kind::rotate, target, {}, std::array{Complex(sign * rotation->tangent)});
        held = sign * rotation->after;
        scale_ *= rotation->scale;
        return;
    }
    const Complex before = std::exchange(held, 1);
    release(target);
    if (entries[0] == 0.0 && entries[3] == 0.0) {
        emit(Op::Kind::flip, target, {});
        hold({target, 0}, entries[1] * before);
        hold({target, target}, entries[2]);
    } else {
        emit(Op::Kind::dense, target, {}, std::array{entries[0], entries[1] * before, entries[2], entries[3] * before});
    }
}

// By a power of two, which adds no rounding.
void Binder::keep_in_range() {
    const double size = std::max(std::abs(scale_.real()), std::abs(scale_.imag()));
    if (size != 0 && (size < 1.0 / bit(-least_scale) || size > bit(greatest_scale))) {
        const int step = std::ilogb(size) - (size < 1 ? greatest_scale - 1 : 0);
        const double factor = std::ldexp(1.0, std::clamp(step, -largest_step, largest_step));
        add_term({}, factor);
        emit_phase({});
        scale_ /= factor;
    }
}

void Binder::hold(Condition where, Complex factor) {
    if (std::has_single_bit(where.mask) && where.value != 0) {
        held_singles_[lowest_bit(where.mask)] *= factor;
    } else if (std::has_single_bit(where.mask) && std::abs(std::norm(factor) - 1) < 0.5) {
        scale_ *= factor;
        held_singles_[lowest_bit(where.mask)] /= factor;
    } else if (factor != 1.0) {
        merge_into(held_terms_, where, factor);
    }
}

void Binder::hold_parity(Mask slots, Complex factor) {
    if (count_bits(slots) == 1) {
        hold({slots, slots}, factor);
    } else if (count_bits(slots) == 2 && std::abs(std::norm(factor) - 1) < 1e-9) {
        // a xor b = a + b - 2ab, and these three terms can all ride on rotations.
        for (const int slot : Bits(slots)) {
            held_singles_[slot] *= factor;
        }
        hold({slots, slots}, 1.0 / (factor * factor));
    } else {
        merge_into(held_parities_, {slots, 0}, factor);
    }
}

void Binder::release(Mask slots) {
    release_parities(slots);
    for (const int slot : Bits(slots)) {
        for (const Condition side : {Condition{bit(slot), 0}, Condition{bit(slot), bit(slot)}}) {
            release_terms(side);
            emit_phase(side);
        }
    }
}

void Binder::release_all() {
    release_parities(~Mask{0});
    release_terms({});
    for (const int slot : Bits(layout_.held())) {
        add_term({bit(slot), bit(slot)}, held_singles_[slot]);
    }
    held_singles_.fill(1);
    emit_phase({});
}

void Binder::release_parities(Mask slots) {
    std::erase_if(held_parities_, [&](const Term& parity) {
        if ((parity.where.mask & slots) != 0) {
            emit(Op::Kind::parity, 0, parity.where, std::array{parity.factor});
        }
        return (parity.where.mask & slots) != 0;
    });
}

// Adds to the next op the phases that require `side`, which that op then stands for.
void Binder::release_terms(Condition side) {
    if (side.value != 0) {
        add_term({}, std::exchange(held_singles_[lowest_bit(side.value)], 1));
    }
    std::erase_if(held_terms_, [&](const Term& term) {
        const bool released = term.where.within(side.mask) == side;
        if (released) {
            add_term(term.where.within(~side.mask), term.factor);
        }
        return released;
    });
}

void Binder::add_term(Condition where, Complex factor) {
    if (!is_one(factor) && (where.value & ~layout_.held()) == 0) {
        pass_.terms.push_back({where.within(layout_.held()).moved(layout_.position), factor});
    }
}

void Binder::emit(Op::Kind kind, Mask targets, Condition control, std::span<const Complex> coefficients) {
    const Op op{.kind = kind,
                .targets = move_bits(targets, layout_.position),
                .control = control.within(layout_.held()).moved(layout_.position),
                .first_term = static_cast<std::uint32_t>(claimed_terms_),
                .term_count = static_cast<std::uint32_t>(pass_.terms.size() - claimed_terms_),
                .first_coefficient = static_cast<std::uint32_t>(pass_.coefficients.size())};
    pass_.ops.push_back(op);
    pass_.coefficients.insert(pass_.coefficients.end(), coefficients.begin(), coefficients.end());
    claimed_terms_ = pass_.terms.size();
}

void Binder::emit_phase(Condition control) {
    if (claimed_terms_ != pass_.terms.size()) {
        emit(Op::Kind::phase, 0, control);
    }
}

void dither(backends::Pass& pass, RandomStream random) {
    const auto shake = [&](double part) { return backends::dithered(part, random.uniform()); };
    for (Complex& coefficient : pass.coefficients) {
        coefficient = {shake(coefficient.real()), shake(coefficient.imag())};
    }
    for (Term& term : pass.terms) {
        term.factor = {shake(term.factor.real()), shake(term.factor.imag())};
    }
}

} // namespace kronket::sim
