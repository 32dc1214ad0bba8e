#include "backends/gpu/pass_encoder.hpp"

#include "backends/gpu/flip_folding.hpp"
#include "backends/gpu/placement.hpp"
#include "backends/gpu/waiting_terms.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <utility>

namespace kronket::backends::gpu {
namespace {

template <typename Real>
class PassEncoder {
    using A = Arguments<Real>;
    using Instruction = typename A::Instruction;
    static constexpr u32 amplitude_bytes = 2 * sizeof(Real);

public:
    PassEncoder(const Pass& pass, const Geometry& geometry, const PassLauncher& launcher,
                const typename A::LaunchRows* rows)
        : pass_(pass), geometry_(geometry), launcher_(launcher), is_batch_(rows != nullptr) {
        if (pass.width - geometry.register_qubits > 32) {
            throw ResourceError("the state is wider than this device's kernels can number their threads for");
        }
        std::iota(unmoved_.begin(), unmoved_.end(), 0);
        launch_.rows.count = 1;
        if (is_batch_) {
            launch_.rows = *rows;
        }
        launch_.outside = low_bits(pass.width) & ~pass.tile;
        launch_.filled = bit(pass.filled_width);
        launch_.thread_qubits = count_bits(pass.tile) - geometry.register_qubits;
        launch_.only_reads = pass.only_reads() ? 1 : 0;
    }

    void run() {
        for (const Stage& stage : pass_.stages) {
            const auto ops = pass_.ops_of(stage);
            // A matrix on two qubits is quicker on tensor cores only if it has an exchange to itself anyway.
            const bool alone = std::ranges::count_if(ops, &Op::targets) == 1;
            const auto is_product = [&](const Op& op) {
                return op.kind == Op::Kind::dense && (count_bits(op.targets) > 2 || (alone && suits_tensor_cores(op)));
            };
            const auto& positions =
                &stage == &pass_.stages.back() && launch_.stage_count > 0 ? pass_.destination : unmoved_;
            for (auto op = ops.begin(); op != ops.end();) {
                const auto product = std::find_if(op, ops.end(), is_product);
                if (product == op) {
                    add_product(*op++, positions);
                    continue;
                }
                hold_in_registers(
                    std::accumulate(op, product, Mask{0}, [](Mask all, const Op& one) { return all | one.targets; }),
                    positions);
                while (op != product) {
                    op += encode({op, product});
                }
            }
        }
        hold_in_registers(0, unmoved_);
        finish_launch(pass_.destination);
    }

private:
    void hold_in_registers(Mask qubits, const std::array<int, 64>& positions) {
        // A product can leave the registers in an order for which the kernel has no pair ops.
        if (launch_.stage_count == 0 || (qubits & ~placement_->register_mask) != 0 ||
            (count_bits(qubits) > 1 && !std::ranges::is_sorted(placement_->registers))) {
            open_stage({pass_.tile, qubits, geometry_.register_qubits, positions});
        }
    }

    void open_stage(Placement next, bool multiplies = false) {
        if (launch_.stage_count + 2 > A::MAX_STAGES) {
            finish_launch(unmoved_);
        }
        if (launch_.stage_count == 0) {
            const bool direct = next.streams(unmoved_, geometry_.streaming_qubits);
            placement_ = direct ? next : Placement(pass_.tile, 0, geometry_.register_qubits, unmoved_);
            describe(launch_.load, unmoved_);
            launch_.stage_count = 1;
            current_stage() = {};
        }
        if (multiplies || next.threads != placement_->threads || next.registers != placement_->registers) {
            current_stage().multiplies = multiplies ? 1 : 0;
            exchange_to(std::move(next));
        }
        int place = 0;
        for (const int qubit : placement_->registers) {
            place_of_[qubit] = place++;
        }
        place = 0;
        for (const int qubit : placement_->threads) {
            place_of_[qubit] = place++;
        }
        for (const int qubit : Bits(launch_.outside)) {
            place_of_[qubit] = place++;
        }
    }

    void exchange_to(Placement next) {
        constexpr u32 bank_row_bytes = 128;
        const auto vectors = exchange_vectors(*placement_, next, lowest_bit(bank_row_bytes / amplitude_bytes));
        auto& stage = current_stage();
        stage.end = instruction_count_;
        launch_.stages[launch_.stage_count++] = {};
        for (std::size_t index = 0; index < next.threads.size(); ++index) {
            stage.thread_vectors[index] =
                (vectors[placement_->threads[index]] | vectors[next.threads[index]] << 16) * amplitude_bytes;
        }
        for (Mask index = 1; index < bit(geometry_.register_qubits); ++index) {
            const auto fill = [&](typename A::Places& places, const Placement& placement) {
                const u32 vector = vectors[placement.registers[lowest_bit(index)]] * amplitude_bytes;
                places.registers[index] = static_cast<u16>(places.registers[index & (index - 1)] ^ vector);
            };
            fill(stage.write, *placement_);
            fill(stage.read, next);
        }
        placement_ = std::move(next);
    }

    void describe(typename A::IndexBits& bits, const std::array<int, 64>& positions) const {
        bits = {};
        const auto index_bit = [&](int qubit) { return bit(positions[qubit]); };
        std::ranges::transform(placement_->threads, bits.threads, index_bit);
        for (Mask index = 0; index < bit(geometry_.register_qubits); ++index) {
            bits.registers[index] = amplitude_bytes * move_bits(move_bits(index, placement_->registers), positions);
        }
    }

    void finish_launch(const std::array<int, 64>& destination) {
        if (launch_.only_reads == 0 && !placement_->streams(destination, geometry_.streaming_qubits)) {
            exchange_to({pass_.tile, 0, geometry_.register_qubits, destination});
        }
        describe(launch_.store, destination);
        current_stage().end = instruction_count_;
        if (is_batch_ || sum_count_ > 0 || launch_.only_reads != 0) {
            kernel_ = A::EXPECTATION_KERNEL;
        } else if (product_count_ > 0 && product_count_ == instruction_count_) {
            kernel_ = A::PRODUCT_KERNEL;
        }
        fold_flips<Real>(launch_, 1 << geometry_.register_qubits);
        launch_.filled_registers = registers_where(
            [&](Mask index) { return launch_.load.registers[index] / amplitude_bytes < launch_.filled; });
        launcher_(&launch_, {.groups = groups(),
                             .threads = 1 << launch_.thread_qubits,
                             .shared_bytes = 2 * sizeof(Real) << count_bits(pass_.tile),
                             .kernel = std::exchange(kernel_, A::PLAIN_KERNEL),
                             .sum_count = sum_count_,
                             .tables = std::as_bytes(std::span(tables_))});
        tables_.clear();
        launch_.filled = bit(pass_.width);
        launch_.stage_count = instruction_count_ = term_count_ = coefficient_count_ = sum_count_ = product_count_ = 0;
    }

    /// Encodes the first of `ops`, or several that go together, and returns how many.
    std::ptrdiff_t encode(std::span<const Op> ops) {
        const Op& op = ops.front();
        const auto coefficients = [&] { return &pass_.coefficients[op.first_coefficient]; };
        const SplitTerm control = split({op.control});
        const int target = op.targets != 0 ? place_of_[lowest_bit(op.targets)] : 0;
        const auto second = [&] { return place_of_[lowest_bit(deposit(2, op.targets))]; };
        switch (op.kind) {
        case Op::Kind::phase:
            split_terms(op, op.control);
            add_phases(std::nullopt);
            break;
        case Op::Kind::parity: {
            Instruction& parity =
                add(A::PARITY, {.registers = {}, .thread = control.thread, .factor = *coefficients()});
            parity.registers = registers_where(
                [&](Mask index) { return odd_parity(index & control.registers.mask) != odd_parity(op.control.value); });
            break;
        }
        case Op::Kind::rotate:
            ops = layer_of(ops);
            add_layer(ops);
            return std::ssize(ops);
        case Op::Kind::flip:
            add(control.registers.value == 0 ? A::FLIP + target
                                             : A::CONTROLLED_FLIP + 5 * target + lowest_bit(control.registers.value),
                control);
            break;
        case Op::Kind::dense:
            if (count_bits(op.targets) == 1) {
                add_with_coefficients(A::MATRIX1 + target, control, {coefficients(), 4});
            } else {
                add_matrix2(target, second(), control, coefficients());
            }
            break;
        case Op::Kind::hop:
            add_with_coefficients(A::HOP + 5 * target + second(), {}, {coefficients(), 4});
            break;
        case Op::Kind::givens:
            add_with_coefficients(A::GIVENS + 5 * target + second(), {}, {coefficients(), givens_coefficients});
            break;
        case Op::Kind::diagonal:
            add_diagonal(op, coefficients());
            break;
        case Op::Kind::expectation:
            add_expectation(op, control);
            break;
        case Op::Kind::addition:
            throw std::logic_error("a GPU's shape rules out additions");
        case Op::Kind::row_matrix:
            add(A::ROW_MATRIX + target, control).first = op.first_coefficient;
            break;
        case Op::Kind::row_parity: {
            const SplitTerm inputs = split({{op.inputs, 0}});
            Instruction& parity = add(A::ROW_PARITY + static_cast<u32>(inputs.registers.mask), control);
            parity.first = op.first_coefficient;
            parity.end = static_cast<u32>(inputs.thread.mask);
            break;
        }
        }
        return 1;
    }

    void add_expectation(const Op& op, const SplitTerm& signs) {
        // The partial sums of a launch take at most 16 MiB, or about a hundredth of the state.
        const u32 most = std::max<Mask>(32, bit(20) / groups());
        const bool stage_is_full = current_stage().sum_count == 2U << geometry_.register_qubits;
        if (sum_count_ == most || (stage_is_full && launch_.stage_count + 2 > A::MAX_STAGES)) {
            start_another_launch();
        } else if (stage_is_full) {
            exchange_to(*placement_);
        }
        const auto flips = static_cast<u32>(move_bits(op.targets, place_of_));
        const u32 imaginary = odd_parity(op.targets & op.control.mask) ? 1 : 0;
        Instruction& instruction =
            add(A::EXPECTATION + 2 * flips + imaginary, {.registers = {}, .thread = signs.thread});
        instruction.registers = registers_where([&](Mask index) { return odd_parity(index & signs.registers.mask); });
        instruction.first = current_stage().sum_count++;
        ++sum_count_;
    }

    void add_with_coefficients(u32 code, const SplitTerm& control, std::span<const Complex> entries) {
        Instruction& instruction = add(code, control, 0, 2 * entries.size());
        kernel_ = std::max<int>(kernel_, A::DENSE_KERNEL);
        instruction.first = instruction.end = coefficient_count_;
        for (const Complex entry : entries) {
            launch_.coefficients[coefficient_count_++] = static_cast<Real>(entry.real());
            launch_.coefficients[coefficient_count_++] = static_cast<Real>(entry.imag());
        }
    }

    void add_matrix2(int first, int second, const SplitTerm& control, const Complex* entries) {
        Instruction& matrix = add(A::MATRIX2 + 5 * std::min(first, second) + std::max(first, second), control, 0, 48);
        const bool controlled = (control.registers.mask | control.thread.mask) != 0;
        kernel_ = std::max<int>(kernel_, controlled ? int{A::WIDE_KERNEL} : int{A::MATRIX2_KERNEL});
        matrix.first = matrix.end = coefficient_count_;
        for (Mask index = 0; index < 16; ++index) {
            const Mask with_targets_swapped = (index & 5) << 1 | (index & 10) >> 1;
            for (const double factor : gauss_factors(entries[first < second ? index : with_targets_swapped])) {
                launch_.coefficients[coefficient_count_++] = static_cast<Real>(factor);
            }
        }
    }

    /// A warp needs seven qubits beside those of the targets that are not in its registers.
    [[nodiscard]] bool suits_tensor_cores(const Op& op) const {
        const int count = count_bits(op.targets);
        return geometry_.tensor_cores && count >= 2 && count_bits(pass_.tile) >= std::max(9, count + 5);
    }

    /// Lays the matrix out in the order in which read_product() in pass_kernel.cl reads it.
    void add_product(const Op& op, const std::array<int, 64>& positions) {
        const int count = count_bits(op.targets);
        const bool tensor = suits_tensor_cores(op);
        const int lane_qubits = tensor ? 2 : 0;
        const int row_qubits = tensor ? std::min(count - 2, 2) : geometry_.register_qubits - 2;
        const int block_qubits = count - lane_qubits - row_qubits;
        if (is_full(0, 0)) {
            finish_launch(unmoved_);
        }
        open_stage(
            Placement::for_product(pass_.tile, op, lane_qubits, row_qubits, geometry_.register_qubits, positions),
            true);
        add_with_table(tensor ? A::TENSOR_PRODUCT + row_qubits : A::PRODUCT, op.control).end = block_qubits;
        ++product_count_;

        const auto order = old_indices(op.targets, positions);
        const auto entry = [&](Mask row, Mask column) {
            return std::complex<Real>(pass_.coefficients[op.first_coefficient + (order[row] << count | order[column])]);
        };
        for (Mask index = 0; index < bit(2 * (block_qubits + row_qubits)); ++index) {
            const Mask step = index >> (2 * row_qubits) & low_bits(block_qubits);
            const Mask block = index >> (2 * row_qubits + block_qubits);
            const Mask row = block << row_qubits | (index & low_bits(row_qubits));
            const Mask column = (block ^ step ^ step >> 1) << row_qubits | (index >> row_qubits & low_bits(row_qubits));
            if (!tensor) {
                tables_.push_back(entry(row, column));
                continue;
            }
            // As a real 8 x 8 matrix: a lane has the factors of one column's two parts in one part of one row.
            for (Mask lane = 0; lane < 32; ++lane) {
                const auto value = entry(4 * row + lane / 8, 4 * column + lane % 4);
                tables_.push_back(has_bit(lane, 2) ? std::complex(value.imag(), value.real()) : std::conj(value));
            }
        }
    }

    void add_diagonal(const Op& op, const Complex* entries) {
        if (is_full(0, 0)) {
            start_another_launch();
        }
        const SplitTerm inputs = split({{op.inputs, 0}});
        add_with_table(A::DIAGONAL + static_cast<u32>(inputs.registers.mask), op.control).end =
            static_cast<u32>(inputs.thread.mask);
        std::array<int, 64> places = place_of_;
        for (const int qubit : placement_->registers) {
            places[qubit] += 32;
        }
        for (const Mask index : old_indices(op.inputs, places)) {
            tables_.emplace_back(entries[index]);
        }
    }

    /// The launch must have room. The caller appends the table.
    Instruction& add_with_table(u32 code, Condition control) {
        Instruction& instruction = add(code, split({control}));
        tables_.resize((tables_.size() + 1) / 2 * 2); // For ALIGNED().
        instruction.first = static_cast<u32>(tables_.size());
        kernel_ = A::WIDE_KERNEL;
        return instruction;
    }

    /// The rotations at the front of `next` that make a layer: all their terms can be applied before the first.
    [[nodiscard]] std::span<const Op> layer_of(std::span<const Op> next) const {
        Mask rotated = 0;
        const auto end = std::ranges::find_if(next, [&](const Op& op) {
            Mask support = op.targets;
            std::ranges::for_each(pass_.terms_of(op), [&](const Term& term) { support |= term.where.mask; });
            return op.kind != Op::Kind::rotate || (support & std::exchange(rotated, rotated | op.targets)) != 0;
        });
        return {next.begin(), end};
    }

    /// Each term rides on the first rotation that changes one of its qubits, if that has room for it.
    void add_layer(std::span<const Op> rotations) {
        std::array<Real, A::MAX_REGISTER_QUBITS> tangents{};
        Mask left = 0;
        for (const Op& op : rotations) {
            const int target = place_of_[lowest_bit(op.targets)];
            split_terms(op, {op.targets, op.targets});
            tangents[target] = static_cast<Real>(pass_.coefficients[op.first_coefficient].real());
            left |= bit(target);
        }
        while (left != 0) {
            const Mask targets = terms_.next_rotations(left);
            left &= ~targets;
            const int first = lowest_bit(targets);
            const Mask second = targets & ~bit(first);
            const SplitTerm extra = terms_.take_link(targets);
            const auto riders = terms_.take({bit(first), bit(first)}, A::MAX_TERMS / 2);
            const auto second_riders = terms_.take({second, second}, second != 0 ? A::MAX_TERMS / 2 : 0);
            add_phases(targets);
            if (is_full(riders.size() + second_riders.size(), 0, 2)) {
                start_another_launch();
            }
            u32 code = (riders.empty() ? A::ROTATE : A::TWIST_AND_ROTATE) + first;
            if (const Mask other = second | (extra.registers.mask & ~bit(first)); other != 0) {
                code = (second != 0 ? A::ROTATE_TWO : A::TWIST_TWO_WAYS) + 5 * first + lowest_bit(other);
            }
            Instruction& rotation = add_with_terms(code, {}, riders);
            rotation.extra_real = static_cast<Real>(extra.factor.real());
            rotation.extra_imag = static_cast<Real>(extra.factor.imag());
            rotation.tangent = tangents[first];
            if (second != 0) {
                add_with_terms(code, {}, second_riders).tangent = tangents[lowest_bit(second)];
            }
        }
    }

    /// Applies the terms on any of these register qubits, or all, with an instruction for each condition on registers.
    void add_phases(std::optional<Mask> qubits) {
        while (const std::optional<Condition> due = terms_.find(qubits)) {
            const Condition registers = *due;
            const int ones = registers.mask == registers.value ? count_bits(registers.mask) : 0;
            u32 code = A::PHASE;
            if (ones == 1) {
                code = A::PHASE_ON_ONE + lowest_bit(registers.mask);
            } else if (ones == 2) {
                code = A::PHASE_ON_TWO + 5 * lowest_bit(registers.mask) + lowest_bit(deposit(2, registers.mask));
            }
            add_with_terms(code, registers, terms_.take(registers, A::MAX_TERMS));
        }
    }

    Instruction& add_with_terms(u32 code, Condition registers, std::span<const SplitTerm> terms) {
        Complex everywhere = 1;
        for (const SplitTerm& term : terms) {
            everywhere *= term.thread.mask == 0 ? term.factor : 1;
        }
        Instruction& instruction =
            add(code, {.registers = registers, .thread = {}, .factor = everywhere}, terms.size());
        for (const SplitTerm& term : terms) {
            if (term.thread.mask != 0) {
                launch_.terms[term_count_++] = {static_cast<u32>(term.thread.mask), static_cast<u32>(term.thread.value),
                                                static_cast<Real>(term.factor.real()),
                                                static_cast<Real>(term.factor.imag())};
            }
        }
        instruction.end = term_count_;
        return instruction;
    }

    /// Ends this launch and starts another, whose first stage has the same placement.
    void start_another_launch() {
        Placement current = *placement_;
        finish_launch(unmoved_);
        open_stage(std::move(current));
    }

    [[nodiscard]] typename A::LaunchStage& current_stage() { return launch_.stages[launch_.stage_count - 1]; }

    [[nodiscard]] std::uint64_t groups() const { return launch_.rows.count << count_bits(launch_.outside); }

    [[nodiscard]] bool is_full(std::size_t terms, std::size_t coefficients, u32 instructions = 1) const {
        constexpr std::size_t max_table_entries = 1 << 20;
        return instruction_count_ + instructions > A::MAX_INSTRUCTIONS || term_count_ + terms > A::MAX_TERMS ||
               coefficient_count_ + coefficients > A::MAX_COEFFICIENTS || tables_.size() >= max_table_entries;
    }

    Instruction& add(u32 code, const SplitTerm& where, std::size_t terms = 0, std::size_t coefficients = 0) {
        if (is_full(terms, coefficients)) {
            start_another_launch();
        }
        return launch_.instructions[instruction_count_++] = {
                   .code = code,
                   .registers = registers_where([&](Mask index) { return where.registers.holds(index); }),
                   .mask = static_cast<u32>(where.thread.mask),
                   .value = static_cast<u32>(where.thread.value),
                   .first = term_count_,
                   .end = term_count_,
                   .factor_real = static_cast<Real>(where.factor.real()),
                   .factor_imag = static_cast<Real>(where.factor.imag()),
                   .extra_real = 1,
                   .extra_imag = 0,
                   .tangent = 0};
    }

    template <typename Predicate>
    [[nodiscard]] u32 registers_where(Predicate holds) const {
        u32 chosen = 0;
        for (u32 index = 0; index < 1U << geometry_.register_qubits; ++index) {
            chosen |= holds(index) ? 1U << index : 0;
        }
        return chosen;
    }

    void split_terms(const Op& op, Condition also) {
        for (const Term& term : pass_.terms_of(op)) {
            terms_.add(split({term.where & also, term.factor}));
        }
    }

    [[nodiscard]] SplitTerm split(const Term& term) const {
        return {term.where.within(placement_->register_mask).moved(place_of_),
                term.where.within(~placement_->register_mask).moved(place_of_), term.factor};
    }

    const Pass& pass_;
    const Geometry& geometry_;
    const PassLauncher& launcher_;
    bool is_batch_;
    std::array<int, 64> unmoved_{};
    std::optional<Placement> placement_;
    std::array<int, 64> place_of_{}; ///< Each qubit's bit of the register's number, or else of the thread's.
    WaitingTerms terms_;

    typename A::PassLaunch launch_{};
    u32 instruction_count_ = 0;
    u32 term_count_ = 0;
    u32 coefficient_count_ = 0;
    u32 sum_count_ = 0;
    u32 product_count_ = 0;
    int kernel_ = A::PLAIN_KERNEL;
    std::vector<std::complex<Real>> tables_;
};

} // namespace

template <typename Real>
void launch_pass(const Pass& pass, const Geometry& geometry, const PassLauncher& launcher,
                 const typename Arguments<Real>::LaunchRows* rows) {
    PassEncoder<Real>(pass, geometry, launcher, rows).run();
}

template void launch_pass<float>(const Pass&, const Geometry&, const PassLauncher&,
                                 const Arguments<float>::LaunchRows*);
template void launch_pass<double>(const Pass&, const Geometry&, const PassLauncher&,
                                  const Arguments<double>::LaunchRows*);

} // namespace kronket::backends::gpu
