// The state vector of the slots: its memory on a device, and the running of operations on it.
#pragma once

#include "backends/device.hpp"
#include "sim/engine/operation_queue.hpp"
#include "sim/engine/planner.hpp"

#include <atomic>

namespace kronket::sim {

/// What an engine and its clones share.
struct EngineContext {
    std::shared_ptr<backends::Device> device;
    Precision precision = Precision::double_;
    backends::Poll poll;
    bool plan_only = false;

    // Atomic, because clones may go to other threads.
    std::atomic<std::uint64_t> passes = 0;
    std::atomic<double> plan_seconds = 0;
};

class SlotState {
public:
    explicit SlotState(std::shared_ptr<EngineContext> context);

    /// @throws ResourceError before allocating, if `width` slots cannot fit.
    void reserve(int width);

    void run(OperationQueue::Batch batch);

    /// Back to |0...0>.
    void restart();

    /// Takes `width` slots in order from `fill`, as Engine::load does.
    void load(int width, const std::function<void(std::uint64_t, std::span<Complex>)>& fill);

    void assign(SlotState& source);

    [[nodiscard]] const std::shared_ptr<EngineContext>& context() const { return context_; }
    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] int capacity() const { return capacity_; }

    /// The true amplitudes are the stored ones times this.
    [[nodiscard]] Complex scale() const { return scale_; }

    [[nodiscard]] backends::Storage& storage();

    /// Remembered until the stored state changes, so that measuring qubits outside it does not wait for the device.
    [[nodiscard]] double squared_norm();

private:
    void run_passes(std::span<const Operation> operations);
    void run_wide(backends::WideGate gate);
    void require_memory(int width, double headroom) const;
    void write_zero_state();

    std::shared_ptr<EngineContext> context_;
    int min_width_;
    int capacity_ = 0;
    std::unique_ptr<backends::Storage> storage_;
    Layout layout_;
    Complex scale_ = 1;
    std::optional<double> stored_norm_;
};

} // namespace kronket::sim
