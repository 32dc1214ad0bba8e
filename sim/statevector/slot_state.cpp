#include "sim/statevector/slot_state.hpp"

#include "backends/support/memory.hpp"
#include "backends/support/spelling.hpp"
#include "sim/engine/progress_reporter.hpp"
#include "sim/statevector/binder.hpp"
#include "sim/statevector/fusion.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace kronket::sim {
namespace {

/// Asking for the free memory costs more than allocating a state of this many qubits, which fails cleanly anyway.
constexpr int unchecked_width = 14;
constexpr int load_chunk_qubits = 18;

/// Copies are made until one is refused, which must not leave the rest of the program without memory.
constexpr double copy_headroom = 256 << 20;

int dense_width(const Operation& operation) {
    return operation.kind == Operation::Kind::dense ? count_bits(operation.targets) : 0;
}

void add_joins(Mask slots, std::vector<Operation>& operations) {
    for (const int slot : Bits(slots)) {
        operations.push_back({.kind = Operation::Kind::join, .targets = bit(slot)});
    }
}

} // namespace

SlotState::SlotState(std::shared_ptr<EngineContext> context)
    : context_(std::move(context)), min_width_(context_->device->shape(context_->precision, 0).min_width),
      layout_(Layout::in_order(min_width_)) {}

void SlotState::reserve_slice(int width) {
    width = std::max(width, min_width_);
    if (width <= capacity_ || context_->plan_only) {
        return;
    }
    require_memory(width, 0);
    std::unique_ptr<backends::Storage> previous;
    if (context_->split) {
        auto fresh = context_->split->allocate_split(context_->precision, width, ProgressReporter::poll);
        split_ = fresh.get();
        previous = std::exchange(storage_, std::move(fresh));
    } else {
        previous =
            std::exchange(storage_, context_->device->allocate(context_->precision, width, ProgressReporter::poll));
    }
    capacity_ = width;
    if (previous) {
        storage_->copy_from(*previous, layout_.width());
        storage_->finish();
        announce_remote();
    } else {
        write_zero_state();
    }
}

void SlotState::run(OperationQueue::Batch batch) {
    scale_ *= batch.factor;
    if (batch.operations.empty()) {
        return;
    }
    known_weights_.clear();
    auto operations = timed(context_->plan_seconds, [&] {
        fuse(batch.operations, count_bits(slots_after(batch.operations, layout_)));
        return std::span(batch.operations);
    });
    ProgressEstimator::current().begin_batch(operations.size());
    if (context_->rank_qubits > 0) {
        run_in_rounds(operations);
    } else {
        run_on_slice(operations);
    }
}

void SlotState::run_on_slice(std::span<Operation> operations) {
    const Mask slots = slots_after(operations, layout_);
    int widest_dense = 0;
    std::ranges::for_each(operations,
                          [&](const Operation& one) { widest_dense = std::max(widest_dense, dense_width(one)); });
    backends::Shape shape = context_->device->shape(context_->precision, count_bits(slots));
    if (widest_dense > shape.widest_op(count_bits(slots))) {
        // A device cuts a narrow state into small tiles, which a wide gate overrules.
        const backends::Shape large = context_->device->shape(context_->precision, backends::Shape::ample_width);
        shape = large.widest_op(count_bits(slots)) > shape.widest_op(count_bits(slots)) ? large : shape;
    }
    const int widest = shape.widest_op(count_bits(slots));
    int least_width = 0;
    for (const Operation& operation : operations) {
        if (const int count = dense_width(operation); count > 2 && count <= widest) {
            least_width = std::max(least_width, count + shape.spare_qubits);
        }
    }
    std::vector<Operation> joins;
    add_joins(deposit(low_bits(std::max(0, least_width - layout_.width())), slots & ~layout_.joined), joins);
    run_passes(joins, shape);
    if (widest_dense > widest) {
        run_around_wide(operations, shape, widest);
    } else {
        run_passes(operations, shape);
    }
}

// A wide gate is given a target that no slot is, so that all else runs first unless it depends on one.
void SlotState::run_around_wide(std::span<Operation> operations, const backends::Shape& shape, int widest) {
    std::vector<Task> tasks = tasks_of(operations);
    for (Task& task : tasks) {
        task.targets |= dense_width(operations[task.index]) > widest ? bit(max_slots) : 0;
    }
    for (Agenda agenda(std::move(tasks)); !agenda.empty();) {
        std::vector<Operation> ready;
        for (auto taken = agenda.take(low_bits(max_slots)); !taken.empty(); taken = agenda.take(low_bits(max_slots))) {
            for (const Task& task : taken) {
                ready.push_back(std::move(operations[task.index]));
            }
        }
        const Operation* wide = agenda.empty() ? nullptr : &operations[agenda.take_first().index];
        add_joins(wide != nullptr ? wide->targets & ~layout_.joined : 0, ready);
        run_passes(ready, shape);
        if (wide != nullptr && (wide->control.value & ~layout_.held()) == 0) {
            run_wide(*wide);
        }
    }
}

int SlotState::widest_expectation() const {
    const backends::Shape shape = context_->device->shape(context_->precision, layout_.width());
    return std::min(
        {shape.stage_qubits, shape.tile_qubits - shape.streaming_qubits, layout_.width() - shape.lane_qubits});
}

int SlotState::widest_addition() const {
    const bool adds = context_->rank_qubits == 0 && context_->device->shape(context_->precision, layout_.width()).adds;
    return adds ? widest_expectation() : 0;
}

std::vector<double> SlotState::take_expectations(std::size_t count) {
    expectations_.resize(count);
    return std::exchange(expectations_, {});
}

void SlotState::restart() {
    layout_ = Layout::in_order(min_width_);
    scale_ = 1;
    dithered_ = 0;
    known_weights_.clear();
    if (storage_) {
        write_zero_state();
    }
}

void SlotState::load(int width, const std::function<void(std::uint64_t, std::span<Complex>)>& fill) {
    const int slice = width - std::clamp(width - min_width_, 0, context_->rank_qubits);
    if (slice > capacity_) {
        // The old contents are not needed, so the two never have to fit side by side.
        storage_.reset();
        split_ = nullptr;
        capacity_ = 0;
    }
    restart();
    reserve_slice(slice);
    layout_ = Layout::in_order(std::max(slice, min_width_));
    for (int slot = slice; slot < width; ++slot) {
        add_remote(slot);
    }
    std::vector<Complex> chunk(bit(std::min(slice, load_chunk_qubits)));
    for (std::uint64_t first = 0; first < bit(width); first += chunk.size()) {
        ProgressReporter::poll();
        fill(first, chunk);
        storage_->write(move_bits(first, layout_.position), chunk);
    }
}

void SlotState::assign(SlotState& source) {
    if (capacity_ < source.capacity_) {
        require_memory(source.capacity_, copy_headroom);
        reserve_slice(source.capacity_);
    }
    storage().copy_from(source.storage(), source.layout_.width());
    layout_ = source.layout_;
    announce_remote();
    scale_ = source.scale_;
    dithered_ = source.dithered_;
    known_weights_ = source.known_weights_;
}

const void* SlotState::lend(std::vector<int> slots) {
    for (const int idle : Bits(layout_.joined & ~move_bits(low_bits(static_cast<int>(slots.size())), slots))) {
        slots.push_back(idle);
    }
    std::vector<int> positions(slots.size());
    std::ranges::transform(slots, positions.begin(), [&](int slot) { return layout_.position[slot]; });
    const void* address = storage().lend(positions, scale_);
    if (address != nullptr) {
        for (int position = 0; const int slot : slots) {
            layout_.position[slot] = position++;
        }
        scale_ = 1;
        known_weights_.clear();
        storage_->finish();
    }
    return address;
}

double SlotState::weight(Condition where) {
    if (std::ranges::count(known_weights_, where, &KnownWeight::where) == 0) {
        double sum = 0;
        storage().weights(layout_.width(), where.mask, extract(where.value, where.mask), {&sum, 1});
        known_weights_.push_back({where, sum});
    }
    return std::ranges::find(known_weights_, where, &KnownWeight::where)->stored * std::norm(scale_);
}

std::array<double, 2> SlotState::weights(Condition where, Mask position) {
    const std::array halves = {where & Condition{position, 0}, where & Condition{position, position}};
    // The sums of the lowest of the bits that a device keeps apart come from one reading.
    if (const Mask kept = halves[0].mask; extract(position, kept) == 1) {
        std::array<double, 2> sums{};
        storage().weights(layout_.width(), kept, extract(where.value, kept), sums);
        known_weights_ = {{halves[0], sums[0]}, {halves[1], sums[1]}};
    }
    return {weight(halves[0]), weight(halves[1])};
}

backends::Storage& SlotState::storage() {
    reserve_slice(min_width_);
    if (!storage_) {
        throw Error("an engine that only plans has no state to read");
    }
    return *storage_;
}

void SlotState::run_passes(std::span<const Operation> operations, const backends::Shape& shape) {
    if (std::ranges::all_of(operations, [&](const Operation& operation) {
            return operation.kind == Operation::Kind::join && (operation.targets & layout_.joined) != 0;
        })) {
        return;
    }
    CachingPlanner planner = timed(context_->plan_seconds, [&] {
        return CachingPlanner({tasks_of(operations), layout_, shape}, *context_->plans);
    });
    reserve_slice(count_bits(slots_after(operations, layout_)));
    Binder binder(operations, shape, scale_);
    while (!planner.done()) {
        ProgressReporter::poll();
        std::size_t tasks = 0;
        const backends::Pass* pass = timed(context_->plan_seconds, [&] {
            const PlannedPass planned = planner.next();
            layout_ = planned.after;
            for (const PlannedStage& stage : planned.stages) {
                tasks += stage.tasks.size();
            }
            backends::Pass& bound = binder.bind(planned, planner.done());
            if (context_->precision == Precision::single) {
                dither(bound, RandomStream(0, dithered_++));
            }
            return &bound;
        });
        ++context_->passes;
        if (!context_->plan_only) {
            storage_->run(*pass);
            context_->build_seconds += storage_->take_build_seconds();
        }
        ProgressEstimator::current().run_pass(tasks);
    }
    if (!binder.pending_sums().empty()) {
        std::vector<double> sums(binder.sum_count());
        storage_->take_expectations(sums);
        for (const auto& [result, sum, factor] : binder.pending_sums()) {
            expectations_.resize(std::max(expectations_.size(), result + 1));
            expectations_[result] += factor * sums[sum];
        }
    }
}

void SlotState::run_wide(const Operation& operation) {
    backends::WideGate gate{
        {}, operation.control.within(layout_.held()).moved(layout_.position), operation.matrix->entries()};
    for (const int slot : Bits(operation.targets)) {
        gate.targets.push_back(layout_.position[slot]);
    }
    ProgressReporter::poll();
    ++context_->passes;
    if (!context_->plan_only) {
        storage().apply(gate, layout_.width());
    }
    ProgressEstimator::current().run_pass(1);
}

void SlotState::require_memory(int width, double headroom) const {
    if (width <= unchecked_width) {
        return;
    }
    const auto bytes = [&](Precision precision) { return backends::state_bytes(width, precision); };
    const double needed = bytes(context_->precision);
    const auto available = std::max(0.0, static_cast<double>(context_->device->available_memory()) - headroom);
    if (needed <= available) {
        return;
    }
    const DeviceInfo device = context_->device->info();
    const bool split = context_->rank_qubits > 0;
    const auto each = split ? fmt::format(" on each of {} ranks", bit(context_->rank_qubits)) : "";
    const auto owner = split ? fmt::format("one rank's share of its {} device", to_string(device.backend))
                             : fmt::format("{} device {}", to_string(device.backend), device.index);
    std::string message =
        fmt::format("{} entangled qubits in {} precision need {} of memory{}, but {} has {} available",
                    width + context_->rank_qubits, to_string(context_->precision), backends::format_bytes(needed), each,
                    owner, backends::format_bytes(available));
    if (bytes(Precision::single) <= available) {
        message += fmt::format("; {} needs {}", backends::spell(backends::single_precision),
                               backends::format_bytes(bytes(Precision::single)));
    }
    throw ResourceError(message);
}

void SlotState::write_zero_state() {
    std::vector<Complex> amplitudes(bit(min_width_));
    amplitudes[0] = 1;
    announce_remote();
    storage_->write(0, amplitudes);
}

} // namespace kronket::sim
