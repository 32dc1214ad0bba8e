// The private parts of the public classes, for sim/ and its tests.
#pragma once

#include "sim/choice/choice.hpp"

#include <kronket/simulator.hpp>

#include <atomic>
#include <thread>

namespace kronket::sim {

/// An engine whose memory views are reading.
struct Loan {
    std::unique_ptr<Engine> engine;
    const void* amplitudes = nullptr;
};

/// What a State holds.
struct StateData {
    explicit StateData(PlacedEngine started) : placed(std::move(started)), num_qubits(placed.engine->num_qubits()) {}

    PlacedEngine placed;
    std::shared_ptr<Loan> loan;     ///< If there is one, it has the engine.
    int num_qubits;                 ///< Can be read without the lock.
    std::atomic<bool> lost = false; ///< A circuit stopped partway.
    std::mutex mutex;
    std::atomic<std::thread::id> holder; ///< Of the mutex.
    bool reentered = false;              ///< The holder has asked for it again, from a progress callback.
};

/// Sole use of a state's engine, for as long as it lives. Even reading changes an engine, which runs its queue.
class LockedEngine {
public:
    /// An engine that is on loan is taken back, or copied if it is still viewed. With `keeps_loan`, it stays away.
    /// @throws InputError if this thread is already using the engine, or the state was lost meanwhile.
    explicit LockedEngine(StateData& data, bool keeps_loan = false);
    LockedEngine(const LockedEngine&) = delete;
    LockedEngine& operator=(const LockedEngine&) = delete;
    ~LockedEngine() { data_.holder = std::thread::id(); }

    Engine& operator*() const { return *data_.placed.engine; }
    Engine* operator->() const { return data_.placed.engine.get(); }

private:
    StateData& data_;
    std::unique_lock<std::mutex> lock_;
};

struct Access {
    [[nodiscard]] static Simulator tuned_simulator(const SimulatorOptions& options, const Tuning& tuning);
    [[nodiscard]] static State make_state(PlacedEngine placed);

    /// @throws InputError if the state was moved from, or lost.
    [[nodiscard]] static StateData& data(const State& state);
    [[nodiscard]] static LockedEngine lock(const State& state) { return LockedEngine(data(state)); }
    [[nodiscard]] static bool is_lost(const State& state) { return state.data_->lost; }
    [[nodiscard]] static const Ranks& ranks(const State& state) { return data(state).placed.ranks; }
};

} // namespace kronket::sim
