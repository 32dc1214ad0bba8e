// The contract of every representation of a quantum state. Branching, counting and analysis are written on it.
#pragma once

#include "gates/action.hpp"
#include "gates/noise/rules.hpp"
#include "sim/engine/progress_estimator.hpp"
#include "sim/engine/random.hpp"
#include "sim/engine/rows.hpp"
#include "sim/engine/work_meter.hpp"

#include <kronket/error.hpp>
#include <kronket/pauli_sum.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kronket::sim {

/// A product of Paulis: `paulis[j]` ('X', 'Y' or 'Z') acts on `qubits[j]`.
struct PauliProduct {
    std::vector<int> qubits;
    std::string paulis;
};

/// A product whose expectation is taken just before the action with the number `before`, or after the last.
struct ExpectationPoint {
    std::size_t before = 0;
    PauliProduct product;
};

/// What an engine has done so far; its clones add to the same figures.
struct EngineStatistics {
    std::uint64_t passes = 0;
    double plan_seconds = 0; ///< Host time in the planner, which may overlap the device's work.
    std::uint64_t exchanges = 0;
    double bytes_sent = 0;    ///< By each rank, in those exchanges.
    double build_seconds = 0; ///< Spent building kernels on their first use.
};

/// A saved state of the engine that made it, which must outlive it.
class Snapshot {
public:
    virtual ~Snapshot() = default;

    /// Saves the engine's present state instead, reusing the memory.
    /// @throws ResourceError if that state has grown too large.
    virtual void retake() = 0;
    virtual void restore() = 0;
};

/// The capability of starting from a state vector.
class VectorInput {
public:
    using Fill = std::function<void(std::uint64_t first, std::span<Complex> amplitudes)>;

    virtual ~VectorInput() = default;

    /// Replaces the state. `fill` is called for consecutive stretches of all 2^n amplitudes.
    virtual void load(const Fill& fill) = 0;
};

/// The capability of an engine that holds all 2^n amplitudes.
class DenseVector : public VectorInput {
public:
    /// Makes room for `qubits` to be entangled, beside those that are. Without it, gates grow the room as they must.
    /// @throws ResourceError before anything changes, with the memory needed and available.
    virtual void reserve(std::span<const int> qubits) = 0;

    /// The amplitudes from index `first` on.
    virtual void read(std::uint64_t first, std::span<Complex> amplitudes) = 0;

    /// Writes all the amplitudes, in the engine's precision, to memory of the engine's own device: a host pointer, a
    /// CUDA device pointer or a cl_mem. Bit j of their indices there is the qubit `order[j]`.
    virtual void export_to(void* buffer, std::span<const int> order) = 0;

    /// Puts all the amplitudes in order where they lie, and gives their address on the device; or null, if it cannot.
    /// Until take_back(), the engine may only be cloned, and the clone must then be taken back too.
    [[nodiscard]] virtual const void* lend() { return nullptr; }
    virtual void take_back() {}
};

/// Reads a block: the amplitudes for all values of some qubits, with the rest as in the index `others`.
/// Returns a factor by which they are still to be multiplied.
using BlockReader = std::function<Complex(Mask others, std::span<Complex> block)>;

/// The capability of a vector that lies whole in the host's memory, where threads can read it side by side.
class HostVector {
public:
    virtual ~HostVector() = default;

    /// How many threads the user allows.
    [[nodiscard]] virtual int threads() const = 0;

    /// Whether every qubit takes up memory, which one need not until it is entangled.
    [[nodiscard]] virtual bool stores_all() = 0;

    /// All the qubits, from the one whose 0 and 1 lie closest in memory.
    [[nodiscard]] virtual std::vector<int> stored_order() = 0;

    /// <this|ket> straight from their memory, if every qubit of both is there.
    [[nodiscard]] virtual std::optional<Complex> overlap(HostVector& ket) = 0;

    /// Bit j of an index into a block is `qubits[j]`. Threads may share it, until the engine is next changed.
    [[nodiscard]] virtual BlockReader block_reader(std::span<const int> qubits) = 0;
};

/// The capability of holding a mixed state, in which noise needs no trajectories.
class MixedState {
public:
    virtual ~MixedState() = default;

    virtual void apply_channel(const gates::ChannelForm& channel, const std::vector<int>& qubits) = 0;
    virtual void reset(int qubit) = 0;
};

/// The capability of holding every entry of a density matrix.
class DensityMatrix {
public:
    virtual ~DensityMatrix() = default;

    /// Replaces the state by `factor` times `matrix`.
    virtual void load_matrix(const Operator& matrix, double factor) = 0;

    /// With every other qubit traced out. Bit j of an index is `qubits[j]`.
    [[nodiscard]] virtual Operator matrix(std::span<const int> qubits) = 0;
};

/// One quantum state, which starts in |0...0>. Arguments are trusted: the public interface has checked them.
/// Gates may wait in a queue, which every reader runs first. One thread at a time may use an engine.
/// Long work calls ProgressReporter::poll(), which may throw and so spoil the state.
class Engine {
public:
    virtual ~Engine() = default;

    [[nodiscard]] virtual int num_qubits() const = 0;

    virtual void apply(const Action& action) = 0;

    /// Runs the queue and waits for the device.
    virtual void finish() = 0;

    /// The squared norms of the parts in which `qubit` is 0 and 1.
    [[nodiscard]] virtual std::array<double, 2> weights(int qubit) = 0;

    /// Keeps the part in which `qubit` is `outcome`, and divides it by the root of its `weight`.
    virtual void collapse(int qubit, bool outcome, double weight) = 0;

    /// Measures `qubits` `shots` times without changing the state. The rows are in no random order: shuffle them.
    [[nodiscard]] virtual BitRows sample(std::span<const int> qubits, std::uint64_t shots, RandomStream& random) = 0;

    /// Every outcome of measuring `qubits` whose squared norm is at least `cutoff` (above 0), in any order.
    /// @throws ResourceError if the list cannot fit in memory.
    [[nodiscard]] virtual Distribution marginal(std::span<const int> qubits, double cutoff) = 0;

    /// <psi|P|psi> for each product.
    [[nodiscard]] virtual std::vector<double> expectations(std::span<const PauliProduct> products) = 0;

    /// Applies `actions`, which are unitary, and gives the expectation at each point on the way. The points are in
    /// order.
    [[nodiscard]] virtual std::vector<double> expectations_along(std::span<const Action> actions,
                                                                 std::span<const ExpectationPoint> points) {
        std::vector<double> values;
        interleave(actions, points,
                   [&](const PauliProduct& product) { values.push_back(expectations({&product, 1}).front()); });
        return values;
    }

    /// For a gradient: adds these terms, applied to the half of the state in which `selector` is 0, to the other half.
    virtual void add_products(int selector, std::span<const PauliTerm> terms);

    /// The amplitude of each row, whose bit j is qubit j. Qubits past the end of a row are 0.
    /// @throws InputError if this representation has none.
    [[nodiscard]] virtual std::vector<Complex> amplitudes(const BitRows& /*indices*/) {
        throw InputError("this method of simulation has no amplitudes");
    }

    /// An estimate of the squared overlap with the exact state, which is 1 unless this engine has been let truncate.
    [[nodiscard]] virtual double fidelity() { return 1; }

    /// Back to |0...0>, keeping the memory.
    virtual void restart() = 0;

    /// Both throw ResourceError if a second state does not fit.
    [[nodiscard]] virtual std::unique_ptr<Engine> clone() = 0;
    [[nodiscard]] virtual std::unique_ptr<Snapshot> snapshot() = 0;

    [[nodiscard]] virtual EngineStatistics statistics() const = 0;

    /// The capabilities, each null in an engine that lacks it.
    [[nodiscard]] virtual DenseVector* dense() { return nullptr; }
    [[nodiscard]] virtual VectorInput* vector_input() { return dense(); }
    [[nodiscard]] virtual HostVector* host_vector() { return nullptr; }
    [[nodiscard]] virtual MixedState* mixed() { return nullptr; }
    [[nodiscard]] virtual DensityMatrix* density() { return nullptr; }

protected:
    /// Applies each action, and calls `expect` with each point's product at its turn.
    template <typename Expect>
    void interleave(std::span<const Action> actions, std::span<const ExpectationPoint> points, Expect expect) {
        auto point = points.begin();
        for (std::size_t next = 0; next <= actions.size(); ++next) {
            for (; point != points.end() && point->before == next; ++point) {
                expect(point->product);
            }
            if (next < actions.size()) {
                ProgressEstimator::current().queue_gate();
                apply(actions[next]);
            }
        }
    }
};

/// The snapshot of an engine whose type has `assign(source)`, as a second such engine.
template <typename Concrete>
class CopySnapshot final : public Snapshot {
public:
    CopySnapshot(Concrete& engine, std::unique_ptr<Concrete> copy) : engine_(engine), copy_(std::move(copy)) {}

    void retake() override { copy_->assign(engine_); }
    void restore() override { engine_.assign(*copy_); }

private:
    Concrete& engine_;
    std::unique_ptr<Concrete> copy_;
};

/// The base of an engine that lives in the host's memory, and is copied as any value is. Its type has `bytes()`.
template <typename Concrete>
class ValueEngine : public Engine {
public:
    std::unique_ptr<Engine> clone() final { return copy(); }
    std::unique_ptr<Snapshot> snapshot() final { return std::make_unique<CopySnapshot<Concrete>>(self(), copy()); }
    [[nodiscard]] EngineStatistics statistics() const final { return {}; }

    void assign(const Concrete& other) {
        pay_for_copy(other);
        self() = other;
    }

private:
    friend Concrete;
    ValueEngine() = default;

    Concrete& self() { return static_cast<Concrete&>(*this); }

    static void pay_for_copy(const Concrete& source) {
        const double bytes = source.bytes();
        require_room(bytes, "a copy of the state");
        WorkMeter::current().spend(bytes / 4);
    }

    std::unique_ptr<Concrete> copy() {
        pay_for_copy(self());
        return std::make_unique<Concrete>(self());
    }
};

/// @throws InputError if the engine that was asked for `capability` lacks it.
template <typename Capability>
[[nodiscard]] Capability& require_vector(Capability* capability) {
    if (capability == nullptr) {
        throw InputError("this needs a state vector, which only the statevector method holds");
    }
    return *capability;
}

} // namespace kronket::sim
