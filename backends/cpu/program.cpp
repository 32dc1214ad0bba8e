#include "backends/cpu/program.hpp"

#include "backends/cpu/merging.hpp"
#include "backends/cpu/tile_layout.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace kronket::backends::cpu {
namespace {

constexpr int max_lanes = 1 << max_lane_qubits;
using LaneFactors = std::array<Complex, max_lanes>;

/// A condition, split by where its qubits are during a stage.
struct SplitCondition {
    Condition lanes;
    Condition piece;
    Condition outer;
};

struct SplitTerm {
    SplitCondition where;
    Complex factor;
};

/// An expectation that waits for those after it, with which it may share its loads.
struct WaitingSum {
    const Op* op;
    SplitCondition signs;
    std::uint32_t sum;
};

template <typename Real>
class PassEncoder {
public:
    PassEncoder(const Pass& pass, int lane_qubits, int piece_qubits, Program<Real>& program)
        : pass_(pass), program_(program), layout_(pass.tile, lane_qubits), lanes_(1 << lane_qubits),
          piece_qubits_(std::min(piece_qubits, count_bits(pass.tile) - lane_qubits)) {}

    void encode() {
        program_.outside = low_bits(pass_.width) & ~pass_.tile;
        program_.filled_size = 2 * bit(pass_.filled_width);
        program_.buffer_size = layout_.buffer_size();
        program_.bypass_cache = (2 * sizeof(Real) << pass_.width) > cached_bytes;
        program_.sum_count = 0;
        program_.terms.clear();
        program_.shared_sums.clear();
        program_.constants.clear();
        program_.matrices.clear();
        program_.quartets.clear();
        program_.walks.clear();
        program_.scratch_size = 0;
        std::array<int, 64> unmoved{};
        std::iota(unmoved.begin(), unmoved.end(), 0);
        layout_.plan_copy(unmoved, run_qubits, program_.gather);
        for (std::size_t index = 0; index < pass_.stages.size(); ++index) {
            open_stage(index);
            for (const Op& op : pass_.ops_of(pass_.stages[index])) {
                if (op.kind != Op::Kind::expectation) {
                    add_waiting_expectations();
                }
                encode(op);
            }
            add_waiting_expectations();
        }
        if (pass_.only_reads()) {
            program_.scatter.runs.clear();
        } else {
            settle_lanes();
            layout_.plan_copy(pass_.destination, run_qubits, program_.scatter);
        }
        program_.stages.resize(stage_count_);
        for (ProgramStage& each : program_.stages) {
            merge_flips(each, bit(count_bits(program_.outside)), program_.walks);
            pair_rotations(each, lanes_, program_.quartets);
        }
    }

private:
    using Kind = Instruction::Kind;

    /// Eight cache lines, which the processor can fetch all at once.
    static constexpr int run_qubits = lowest_bit(512 / (2 * sizeof(Real)));
    static constexpr std::uint64_t cached_bytes = 32 << 20;

    /// Starts a stage whose pieces span `places`, and as many of the lowest others as they have room for.
    void begin_stage(Mask places) {
        for (places |= low_bits(layout_.lane_qubits()); count_bits(places) < piece_qubits_ + layout_.lane_qubits();) {
            places |= places + 1;
        }
        piece_ = places & layout_.vector_places();
        program_.stages.resize(std::max(program_.stages.size(), ++stage_count_));
        stage().instructions.clear();
        layout_.divide(piece_, stage());
    }

    void open_stage(std::size_t index) {
        const Mask targets = layout_.places_of(pass_.stages[index].qubits);
        Mask places = targets;
        std::array<int, 8> victims{};
        for (const int lane : Bits(targets & ~layout_.vector_places())) {
            victims.at(lane) = choose_victim(lane, layout_.vector_places() & ~places, index);
            places |= bit(victims.at(lane));
        }
        begin_stage(places);
        for (const int lane : Bits(targets & ~layout_.vector_places())) {
            swap_lane(lane, victims.at(lane));
        }
    }

    /// The place to swap into a lane: the one targeted again latest. Of equals, one that must end up in this lane.
    [[nodiscard]] int choose_victim(int lane, Mask candidates, std::size_t stage_index) const {
        for (const Stage& later : std::span(pass_.stages).subspan(stage_index + 1)) {
            const Mask spared = candidates & ~layout_.places_of(later.qubits);
            if (spared == 0) {
                break;
            }
            candidates = spared;
        }
        const int resident = layout_.place_of(final_qubit(lane));
        return has_bit(candidates, resident) ? resident : lowest_bit(candidates);
    }

    [[nodiscard]] int final_qubit(int lane) const {
        int found = 0;
        for (const int qubit : Bits(pass_.tile)) {
            found = pass_.destination[qubit] == lane ? qubit : found;
        }
        return found;
    }

    /// Gives each lane the qubit that the write-back wants there.
    void settle_lanes() {
        for (int lane = 0; lane < layout_.lane_qubits(); ++lane) {
            const int qubit = final_qubit(lane);
            if (layout_.place_of(qubit) == lane) {
                continue;
            }
            if (layout_.place_of(qubit) < layout_.lane_qubits()) {
                swap_lane(layout_.place_of(qubit), lowest_bit(piece_));
            }
            if (!has_bit(piece_, layout_.place_of(qubit))) {
                Mask places = bit(layout_.place_of(qubit));
                for (int later = lane + 1; later < layout_.lane_qubits() && count_bits(places) < piece_qubits_;
                     ++later) {
                    places |= bit(layout_.place_of(final_qubit(later))) & layout_.vector_places();
                }
                begin_stage(places);
            }
            swap_lane(lane, layout_.place_of(qubit));
        }
    }

    void swap_lane(int lane, int place) {
        const auto taken = static_cast<std::uint32_t>(extract(bit(place), piece_));
        auto& instructions = stage().instructions;
        if (instructions.empty() || instructions.back().kind != Kind::swap_lanes ||
            has_bit(instructions.back().lanes, lane) || (instructions.back().free & taken) == 0) {
            add(Kind::swap_lanes, 0, {});
        }
        instructions.back().lanes |= bit(lane);
        instructions.back().free &= ~taken;
        instructions.back().strides.at(lane) = layout_.stride(place);
        layout_.swap(lane, place);
    }

    void encode(const Op& op) {
        const Complex* coefficients = pass_.coefficients.data() + op.first_coefficient;
        const SplitCondition control = split(op.control);
        switch (op.kind) {
        case Op::Kind::phase:
            split_terms(op, op.control.within(~layout_.qubits_at(piece_)));
            add_phases(control.piece);
            break;
        case Op::Kind::parity:
            add_parity(control, odd_parity(op.control.value), *coefficients);
            break;
        case Op::Kind::rotate:
            add_rotation(op, coefficients->real());
            break;
        case Op::Kind::flip:
            add(Kind::flip, op.targets, control).uses_lanes = control.lanes.mask != 0;
            if (control.lanes.mask != 0) {
                push_lanes(control.lanes, 1, 0);
            }
            break;
        case Op::Kind::dense:
            if (count_bits(op.targets) == 1) {
                add_matrix1(op.targets, control, coefficients);
            } else if (count_bits(op.targets) == 2) {
                add_matrix2(op.targets, control, coefficients);
            } else {
                add_dense(op.targets, control, coefficients);
            }
            break;
        case Op::Kind::hop:
            add_hop(op.targets, coefficients);
            break;
        case Op::Kind::givens:
            add_givens(op.targets, coefficients);
            break;
        case Op::Kind::diagonal:
            add_diagonal(op.inputs, control, coefficients);
            break;
        case Op::Kind::expectation:
            expectations_.push_back({&op, control, program_.sum_count++});
            break;
        case Op::Kind::addition:
            add_addition(op, control, *coefficients);
            break;
        case Op::Kind::row_matrix:
        case Op::Kind::row_parity:
            throw std::logic_error("only a batch has rows");
        }
    }

    void add_matrix1(Mask target, const SplitCondition& control, const Complex* entries) {
        add(Kind::matrix1, target, control);
        for (int entry = 0; entry < 4; ++entry) {
            push_lanes(control.lanes, entries[entry].real(), entry % 3 == 0 ? 1 : 0);
            push_lanes(control.lanes, entries[entry].imag(), 0);
        }
    }

    /// It runs as a matrix1 whose pairs start at the smaller stride, and lie the difference of the two apart.
    void add_hop(Mask targets, const Complex* entries) {
        const std::uint32_t low = stride_of(lowest_bit(targets));
        const std::uint32_t high = stride_of(lowest_bit(deposit(2, targets)));
        const std::array reversed = {entries[3], entries[2], entries[1], entries[0]};
        add_matrix1(targets, {}, low < high ? entries : reversed.data());
        stage().instructions.back().base = std::min(low, high);
        stage().instructions.back().strides[0] = std::max(low, high) - std::min(low, high);
    }

    void add_matrix2(Mask targets, const SplitCondition& control, const Complex* entries) {
        add(Kind::matrix2, targets, control).strides[1] = stride_of(lowest_bit(deposit(2, targets)));
        for (int entry = 0; entry < 16; ++entry) {
            const auto identity = gauss_factors(entry % 5 == 0 ? 1 : 0);
            const auto factors = gauss_factors(entries[entry]);
            for (int part = 0; part < 3; ++part) {
                push_lanes(control.lanes, factors[part], identity[part]);
            }
        }
    }

    void add_givens(Mask targets, const Complex* coefficients) {
        Instruction& instruction = add(Kind::givens, targets, {});
        instruction.strides[1] = stride_of(lowest_bit(deposit(2, targets)));
        instruction.table = static_cast<std::uint32_t>(program_.matrices.size());
        for (const Complex coefficient : std::span(coefficients, givens_coefficients)) {
            program_.matrices.push_back(static_cast<Real>(coefficient.real()));
            program_.matrices.push_back(static_cast<Real>(coefficient.imag()));
        }
    }

    void add_dense(Mask targets, const SplitCondition& control, const Complex* entries) {
        Instruction& instruction = add(Kind::dense, targets, control);
        instruction.selector = static_cast<std::uint32_t>(split({targets, 0}).piece.mask);
        instruction.table = static_cast<std::uint32_t>(program_.matrices.size());
        instruction.uses_lanes = control.lanes.mask != 0;
        push_lanes(control.lanes, 1, 0);
        const auto order = old_indices(targets, layout_.places());
        const std::size_t size = order.size();
        const std::size_t rows = block_rows(lanes_ * sizeof(Real));
        program_.scratch_size = std::max(program_.scratch_size, 6 * size * lanes_);
        program_.matrices.resize(instruction.table + 3 * size * size);
        for (std::size_t row = 0; row < size; ++row) {
            Real* to = &program_.matrices[instruction.table + 3 * size * (row - row % rows) + row % rows];
            for (const Mask column : order) {
                for (const double factor : gauss_factors(entries[order[row] * size + column])) {
                    *std::exchange(to, to + rows) = static_cast<Real>(factor);
                }
            }
        }
    }

    /// The table has a vector for each value of the inputs outside the lanes, with those of the piece as the low bits.
    void add_diagonal(Mask inputs, const SplitCondition& control, const Complex* entries) {
        const SplitCondition parts = split({inputs, 0});
        Instruction& instruction = add(Kind::diagonal, 0, control);
        instruction.selector = static_cast<std::uint32_t>(parts.piece.mask);
        instruction.free &= ~instruction.selector;
        instruction.inputs = parts.outer.mask;
        std::array<Mask, max_lanes> of_lane{};
        for (int lane = 0; lane < lanes_; ++lane) {
            of_lane[lane] = extract(layout_.qubits_at(lane), inputs);
        }
        const Mask in_piece = inputs & layout_.qubits_at(piece_);
        std::array<int, 64> order{};
        for (const int qubit : Bits(in_piece)) {
            order[qubit] = count_bits(layout_.places_of(in_piece) & low_bits(layout_.place_of(qubit)));
        }
        for (int next = count_bits(in_piece); const int qubit : Bits(parts.outer.mask)) {
            order[qubit] = next++;
        }
        for (const Mask first : old_indices(in_piece | parts.outer.mask, order, inputs)) {
            LaneFactors factors;
            for (int lane = 0; lane < lanes_; ++lane) {
                factors[lane] = control.lanes.holds(lane) ? entries[first | of_lane[lane]] : 1;
            }
            push_factors(factors);
        }
    }

    /// Amplitudes i and i ^ flips add the same to a sum, so only the one whose lowest flipped bit is 0 is visited.
    void add_waiting_expectations() {
        constexpr std::ptrdiff_t look_ahead = 64;
        for (auto first = expectations_.begin(); first != expectations_.end();) {
            Instruction& instruction = add(Kind::expectation, 0, {});
            instruction.flips = static_cast<std::uint32_t>(split({first->op->targets, 0}).piece.mask);
            instruction.free &= ~(instruction.flips & -instruction.flips);
            Mask classes = (instruction.flips | first->signs.piece.mask) & instruction.free;
            auto end = first + 1;
            for (WaitingSum& other : std::span(end, std::min(look_ahead, expectations_.end() - end))) {
                const Mask wider = (classes | other.signs.piece.mask) & instruction.free;
                if (other.op->targets == first->op->targets && count_bits(wider) <= max_class_bits &&
                    wider != instruction.free) {
                    classes = wider;
                    std::swap(other, *end++);
                }
            }
            if (end == first + 1) {
                instruction.selector = static_cast<std::uint32_t>(first->signs.piece.mask);
                instruction.outer = first->signs.outer;
                instruction.imaginary = is_imaginary(*first->op);
                instruction.sum = first->sum;
                push_signs(*first++);
                continue;
            }
            instruction.kind = Kind::expectations;
            instruction.selector = static_cast<std::uint32_t>(classes);
            instruction.free &= ~instruction.selector;
            instruction.first_term = static_cast<std::uint32_t>(program_.shared_sums.size());
            for (; first != end; ++first, ++instruction.term_count) {
                const auto signs = static_cast<std::uint32_t>(extract(first->signs.piece.mask, classes));
                program_.shared_sums.push_back(
                    {first->sum, next_constant(), signs, is_imaginary(*first->op), first->signs.outer.mask});
                push_signs(*first);
            }
        }
        expectations_.clear();
    }

    static bool is_imaginary(const Op& expectation) {
        return odd_parity(expectation.targets & expectation.control.mask);
    }

    void push_signs(const WaitingSum& waiting) {
        const Real members = waiting.op->targets != 0 ? 2 : 1;
        for (int lane = 0; lane < lanes_; ++lane) {
            program_.constants.push_back(odd_parity(lane & waiting.signs.lanes.mask) ? -members : members);
        }
    }

    void add_addition(const Op& op, const SplitCondition& signs, Complex factor) {
        Instruction& instruction = add(Kind::addition, op.inputs, {});
        instruction.flips = static_cast<std::uint32_t>(split({op.targets, 0}).piece.mask);
        instruction.selector = static_cast<std::uint32_t>(signs.piece.mask);
        instruction.outer = signs.outer;
        for (const bool odd_elsewhere : {false, true}) {
            LaneFactors factors;
            for (int lane = 0; lane < lanes_; ++lane) {
                factors[lane] = odd_parity(lane & signs.lanes.mask) != odd_elsewhere ? -factor : factor;
            }
            push_factors(factors);
        }
    }

    void add_parity(const SplitCondition& bits, bool inverted, Complex factor) {
        Instruction& instruction = add(Kind::parity, 0, {});
        instruction.selector = static_cast<std::uint32_t>(bits.piece.mask);
        instruction.outer = bits.outer;
        for (const bool odd_elsewhere : {inverted, !inverted}) {
            LaneFactors factors;
            for (int lane = 0; lane < lanes_; ++lane) {
                factors[lane] = odd_parity(lane & bits.lanes.mask) != odd_elsewhere ? factor : 1;
            }
            push_factors(factors);
        }
    }

    void add_rotation(const Op& op, double tangent) {
        const Mask target = op.targets;
        split_terms(op, {});
        const auto riding = gather_group();
        std::vector<SplitTerm> riders(terms_.begin(), riding);
        terms_.erase(terms_.begin(), riding);
        add_phases(split({target, target}).piece);
        Instruction& instruction = add(Kind::rotate, target, {});
        push_lanes({}, tangent, 0);
        attach_factors(instruction, riders);
    }

    void split_terms(const Op& op, Condition also) {
        terms_.clear();
        for (const Term& term : pass_.terms_of(op)) {
            terms_.push_back({split(term.where & also), term.factor});
        }
    }

    /// Moves to the front the terms that one table of factors can hold, and returns their end.
    auto gather_group() {
        Mask selector = 0;
        auto end = terms_.begin();
        for (SplitTerm& term : terms_) {
            if (count_bits(selector | term.where.piece.mask) <= max_selector_bits) {
                selector |= term.where.piece.mask;
                std::swap(term, *end++);
            }
        }
        return end;
    }

    void add_phases(Condition control) {
        while (!terms_.empty()) {
            auto end = gather_group();
            Condition fixed = control;
            if (end - terms_.begin() <= 1) {
                // A term on its own needs no table, however many qubits it names.
                end = terms_.begin() + 1;
                fixed = fixed & std::exchange(terms_.front().where.piece, {});
            }
            attach_factors(add(Kind::phase, 0, {.lanes = {}, .piece = fixed, .outer = {}}), {terms_.begin(), end});
            terms_.erase(terms_.begin(), end);
        }
    }

    /// Multiplies out the terms that are the same for every piece; the kernel applies the others.
    void attach_factors(Instruction& instruction, std::span<const SplitTerm> terms) {
        for (const SplitTerm& term : terms) {
            instruction.selector |= static_cast<std::uint32_t>(term.where.piece.mask);
        }
        instruction.free &= ~instruction.selector;
        const int count = 1 << count_bits(instruction.selector);
        for (int index = 0; index < count; ++index) {
            LaneFactors factors;
            factors.fill(1);
            bool unit = true;
            for (const SplitTerm& term : terms) {
                if (term.where.outer.mask == 0 && term.where.piece.holds(deposit(index, instruction.selector))) {
                    for (int lane = 0; lane < lanes_; ++lane) {
                        factors[lane] *= term.where.lanes.holds(lane) ? term.factor : 1;
                    }
                    unit = false;
                }
            }
            instruction.unit_factors |= unit ? 1 << index : 0;
            push_factors(factors);
        }
        instruction.first_term = static_cast<std::uint32_t>(program_.terms.size());
        for (const SplitTerm& term : terms) {
            if (term.where.outer.mask == 0) {
                continue;
            }
            PieceTerm& added = program_.terms.emplace_back(PieceTerm{term.where.outer, next_constant()});
            for (int index = 0; index < count; ++index) {
                added.factors |= term.where.piece.holds(deposit(index, instruction.selector)) ? 1 << index : 0;
            }
            push_lanes(term.where.lanes, term.factor.real(), 1);
            push_lanes(term.where.lanes, term.factor.imag(), 0);
            ++instruction.term_count;
        }
    }

    Instruction& add(Kind kind, Mask targets, const SplitCondition& control) {
        const Mask flips = extract(layout_.places_of(targets), piece_);
        const Mask taken = flips | control.piece.mask;
        return stage().instructions.emplace_back(
            Instruction{.kind = kind,
                        .free = static_cast<std::uint32_t>(low_bits(count_bits(piece_)) & ~taken),
                        .base = stage().offsets[control.piece.value],
                        .strides = {targets != 0 ? stride_of(lowest_bit(targets)) : 0},
                        .constants = next_constant(),
                        .flips = static_cast<std::uint32_t>(flips),
                        .ones = static_cast<std::uint32_t>(control.piece.value),
                        .outer = control.outer});
    }

    [[nodiscard]] SplitCondition split(Condition condition) const {
        SplitCondition parts;
        for (const int qubit : Bits(condition.mask)) {
            const int place = has_bit(pass_.tile, qubit) ? layout_.place_of(qubit) : 63;
            Condition* part = &parts.outer;
            Mask there = bit(qubit);
            if (place < layout_.lane_qubits() || has_bit(piece_, place)) {
                part = has_bit(piece_, place) ? &parts.piece : &parts.lanes;
                there = bit(has_bit(piece_, place) ? count_bits(piece_ & low_bits(place)) : place);
            }
            *part = *part & Condition{there, has_bit(condition.value, qubit) ? there : 0};
        }
        return parts;
    }

    void push_lanes(Condition lanes, double where_it_holds, double elsewhere) {
        for (int lane = 0; lane < lanes_; ++lane) {
            program_.constants.push_back(static_cast<Real>(lanes.holds(lane) ? where_it_holds : elsewhere));
        }
    }

    void push_factors(const LaneFactors& factors) {
        for (int index = 0; index < 2 * lanes_; ++index) {
            const Complex factor = factors[index & (lanes_ - 1)];
            program_.constants.push_back(static_cast<Real>(index < lanes_ ? factor.real() : factor.imag()));
        }
    }

    [[nodiscard]] std::uint32_t next_constant() const { return static_cast<std::uint32_t>(program_.constants.size()); }
    [[nodiscard]] std::uint32_t stride_of(int qubit) const { return layout_.stride(layout_.place_of(qubit)); }
    [[nodiscard]] ProgramStage& stage() { return program_.stages[stage_count_ - 1]; }

    const Pass& pass_;
    Program<Real>& program_;
    TileLayout layout_;
    int lanes_;
    int piece_qubits_;
    std::size_t stage_count_ = 0;
    Mask piece_ = 0; ///< The places that the current stage's pieces span.
    std::vector<SplitTerm> terms_;
    std::vector<WaitingSum> expectations_;
};

} // namespace

template <typename Real>
void encode(const Pass& pass, int lane_qubits, int piece_qubits, Program<Real>& program) {
    PassEncoder<Real>(pass, lane_qubits, piece_qubits, program).encode();
}

template void encode(const Pass&, int, int, Program<float>&);
template void encode(const Pass&, int, int, Program<double>&);

} // namespace kronket::backends::cpu
