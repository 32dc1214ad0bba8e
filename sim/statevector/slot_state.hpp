// The state vector of the slots: its memory on a device, and the running of operations on it.
#pragma once

#include "sim/statevector/operation_queue.hpp"
#include "sim/statevector/split/split_storage.hpp"
#include "sim/statevector/statevector_engine.hpp"

#include <kronket/stopwatch.hpp>

#include <atomic>

namespace kronket::sim {

/// What an engine and its clones share.
struct EngineContext : StateVectorOptions {
    // Atomic, because clones may go to other threads.
    std::atomic<std::uint64_t> passes = 0;
    std::atomic<double> plan_seconds = 0;
    std::atomic<std::uint64_t> exchanges = 0;
    std::atomic<double> bytes_sent = 0;
    std::atomic<double> build_seconds = 0;
};

/// Adds the time that `work` takes to `seconds`.
template <typename Work>
auto timed(std::atomic<double>& seconds, Work work) {
    const Stopwatch stopwatch;
    auto result = work();
    seconds += stopwatch.seconds();
    return result;
}

/// The amplitudes of the slots, on a device.
class SlotState {
public:
    explicit SlotState(std::shared_ptr<EngineContext> context);

    /// @throws ResourceError before allocating, if `width` slots cannot fit.
    void reserve(int width) { reserve_slice(width - context_->rank_qubits); }

    void run(OperationQueue::Batch batch);

    /// The most targets that an expectation may have.
    [[nodiscard]] int widest_expectation() const;

    /// Likewise for an addition; 0 if the device has none.
    [[nodiscard]] int widest_addition() const;

    /// The values of the expectations that have run, whose results are numbered from 0 to `count` - 1.
    [[nodiscard]] std::vector<double> take_expectations(std::size_t count);

    /// Back to |0...0>.
    void restart();

    /// Takes `width` slots in order from `fill`, as VectorInput::load does.
    void load(int width, const std::function<void(std::uint64_t, std::span<Complex>)>& fill);

    void assign(SlotState& source);

    /// As Storage::lend, with `slots`, which have joined, as the lowest bits of an index.
    [[nodiscard]] const void* lend(std::vector<int> slots);

    [[nodiscard]] const std::shared_ptr<EngineContext>& context() const { return context_; }
    [[nodiscard]] const Layout& layout() const { return layout_; }

    /// The true amplitudes are the stored ones times this.
    [[nodiscard]] Complex scale() const { return scale_; }

    [[nodiscard]] backends::Storage& storage();

    /// The squared norm of the amplitudes whose indices meet a condition. It is remembered until the stored state
    /// changes, so that measuring qubits outside it does not wait for the device.
    [[nodiscard]] double weight(Condition where);

    /// Likewise, for each value of one more bit.
    [[nodiscard]] std::array<double, 2> weights(Condition where, Mask position);

private:
    struct KnownWeight {
        Condition where;
        double stored = 0;
    };

    void reserve_slice(int width);
    void run_on_slice(std::span<Operation> operations);
    void run_around_wide(std::span<Operation> operations, const backends::Shape& shape, int widest);
    void run_passes(std::span<const Operation> operations, const backends::Shape& shape);
    void run_wide(const Operation& operation);
    void require_memory(int width, double headroom) const;
    void write_zero_state();

    // For a split state.
    void run_in_rounds(std::span<Operation> operations);
    void exchange(Mask leaving, Mask arriving);
    [[nodiscard]] std::vector<Operation> spread(Mask leaving, Mask arriving);
    void add_remote(int slot);
    void announce_remote();

    std::shared_ptr<EngineContext> context_;
    int min_width_;
    int capacity_ = 0;
    std::unique_ptr<backends::Storage> storage_;
    SplitStorage* split_ = nullptr; ///< `storage_` again, if the state is split.
    Layout layout_;
    Complex scale_ = 1;
    std::uint64_t dithered_ = 0; ///< The passes so far, which pick the dither of the next.
    std::vector<KnownWeight> known_weights_;
    std::vector<double> expectations_;
};

} // namespace kronket::sim
