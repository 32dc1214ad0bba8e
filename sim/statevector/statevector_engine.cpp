#include "sim/statevector/statevector_engine.hpp"

#include "backends/support/spelling.hpp"
#include "sim/statevector/preparation.hpp"
#include "sim/statevector/state_reader.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace kronket::sim {
namespace {

/// An Engine that queues its gates in a Lowering, and runs them on a SlotState.
class StateVectorEngine final : public Engine, public DenseVector, public HostVector {
public:
    StateVectorEngine(std::shared_ptr<EngineContext> context, int num_qubits)
        : lowering_(num_qubits), state_(std::move(context)) {}

    [[nodiscard]] int num_qubits() const override { return static_cast<int>(lowering_.map().qubits.size()); }

    DenseVector* dense() override { return this; }
    HostVector* host_vector() override { return threads() > 0 ? this : nullptr; }

    void reserve(std::span<const int> qubits) override {
        const QubitMap& map = lowering().map();
        const auto joining =
            std::ranges::count_if(qubits, [&](int qubit) { return map.qubits[qubit].slot == Qubit::outside; });
        state_.reserve(count_bits(map.held_slots) + static_cast<int>(joining));
        wait();
    }

    void apply(const Action& action) override {
        if (!is_unitary_only_ && preparation_.takes(action, lowering_)) {
            return;
        }
        lowering_.apply(action);
        flush_if_full();
    }

    void finish() override {
        flush();
        wait();
    }

    // Collapses go on waiting, so that in a run of measurements each reads half as much as the last, and none writes.
    std::array<double, 2> weights(int qubit) override {
        const std::optional<Condition> collapsed = lowering().collapsed();
        if (!collapsed || collapsed->mask == 0) {
            return reader().weights(qubit);
        }
        const auto [zero, one] = StateReader(lowering_.map(), state_).weights(qubit, *collapsed);
        const double factor = std::norm(lowering_.queue().factor());
        return {factor * zero, factor * one};
    }

    void collapse(int qubit, bool outcome, double weight) override {
        lowering().collapse(qubit, outcome, 1 / std::sqrt(weight));
    }

    BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) override {
        return reader().sample(qubits, shots, random);
    }

    Distribution marginal(std::span<const int> qubits, double cutoff) override {
        return reader().marginal(qubits, cutoff);
    }

    std::vector<double> expectations(std::span<const PauliProduct> products) override {
        return reader().expectations(products);
    }

    std::vector<double> expectations_along(std::span<const Action> actions,
                                           std::span<const ExpectationPoint> points) override {
        flush(); // What waits may not be unitary.
        // Three flips are a pair and the qubit that tells the halves of a gradient's state apart.
        const int widest = std::min(3, state_.widest_expectation());
        std::size_t count = 0;
        is_unitary_only_ = true;
        interleave(actions, points, [&](const PauliProduct& product) {
            lowering_.expect(product, count++, widest);
            flush_if_full();
        });
        is_unitary_only_ = false;
        flush();
        return state_.take_expectations(count);
    }

    void add_products(int selector, std::span<const PauliTerm> terms) override {
        const int widest = state_.widest_addition();
        std::vector<PauliTerm> wide;
        for (const PauliTerm& term : terms) {
            if (std::ssize(term.paulis) - std::ranges::count(term.paulis, 'Z') >= widest) {
                wide.push_back(term);
                continue;
            }
            lowering().add_product(selector, term);
            flush_if_full();
        }
        flush();
        Engine::add_products(selector, wide);
    }

    std::vector<Complex> amplitudes(const BitRows& indices) override { return reader().amplitudes(indices); }

    void read(std::uint64_t first, std::span<Complex> amplitudes) override { reader().read(first, amplitudes); }

    void load(const Fill& fill) override {
        restart();
        state_.load(num_qubits(), fill);
        QubitMap map{lowering_.map().qubits, low_bits(num_qubits())};
        for (int qubit = 0; qubit < num_qubits(); ++qubit) {
            map.qubits[qubit].slot = qubit;
        }
        lowering_.restart(std::move(map));
    }

    void export_to(void* buffer, std::span<const int> order) override {
        state_.reserve(num_qubits());
        lowering().join_all();
        reader().export_to(buffer, order);
    }

    const void* lend() override {
        lowering().join_all();
        flush();
        std::vector<int> slots(num_qubits());
        std::ranges::transform(lowering_.map().qubits, slots.begin(), &Qubit::slot);
        return state_.lend(std::move(slots));
    }

    void take_back() override { state_.storage().take_back(state_.layout().width()); }

    [[nodiscard]] int threads() const override { return state_.context()->device->host_threads(); }
    bool stores_all() override { return count_bits(lowering().map().held_slots) == num_qubits(); }
    std::vector<int> stored_order() override { return reader().stored_order(); }
    BlockReader block_reader(std::span<const int> qubits) override { return reader().block_reader(qubits); }
    std::optional<Complex> overlap(HostVector& ket) override {
        return reader().overlap(dynamic_cast<StateVectorEngine&>(ket).reader());
    }

    void restart() override {
        preparation_ = {};
        lowering_.restart({std::vector<Qubit>(num_qubits())});
        state_.restart();
    }

    std::unique_ptr<Engine> clone() override { return copy(); }
    std::unique_ptr<Snapshot> snapshot() override {
        return std::make_unique<CopySnapshot<StateVectorEngine>>(*this, copy());
    }

    void assign(StateVectorEngine& other) {
        other.flush();
        preparation_ = {};
        state_.assign(other.state_);
        lowering_.restart(other.lowering_.map());
    }

    [[nodiscard]] EngineStatistics statistics() const override {
        const EngineContext& context = *state_.context();
        return {context.passes, context.plan_seconds, context.exchanges, context.bytes_sent, context.build_seconds};
    }

private:
    std::unique_ptr<StateVectorEngine> copy() {
        auto copy = std::make_unique<StateVectorEngine>(state_.context(), num_qubits());
        copy->assign(*this);
        return copy;
    }

    /// With every gate so far.
    Lowering& lowering() {
        preparation_.release(lowering_);
        return lowering_;
    }

    void flush() { state_.run(lowering().take_batch()); }

    void flush_if_full() {
        if (lowering_.queue().is_full()) {
            flush();
        }
    }

    void wait() {
        if (!state_.context()->plan_only) {
            state_.storage().finish();
        }
    }

    StateReader reader() {
        flush();
        return {lowering_.map(), state_};
    }

    Preparation preparation_;
    bool is_unitary_only_ = false; ///< While expectations are queued. A preparation's diagonal is not unitary.
    Lowering lowering_;
    SlotState state_;
};

} // namespace

std::unique_ptr<Engine> make_statevector_engine(int num_qubits, StateVectorOptions options) {
    if (const DeviceInfo info = options.device->info(); options.precision == Precision::double_ && !info.has_double) {
        throw ResourceError(fmt::format("{} device {} ({}) has no double precision; use {}", to_string(info.backend),
                                        info.index, info.name, backends::spell(backends::single_precision)));
    }
    auto context = std::make_shared<EngineContext>();
    static_cast<StateVectorOptions&>(*context) = std::move(options);
    return std::make_unique<StateVectorEngine>(std::move(context), num_qubits);
}

} // namespace kronket::sim
