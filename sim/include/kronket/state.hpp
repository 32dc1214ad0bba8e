// A pure state, and what can be learnt from it.
#pragma once

#include <kronket/circuit.hpp>
#include <kronket/options.hpp>
#include <kronket/outcomes.hpp>

#include <array>
#include <memory>

namespace kronket {

namespace sim {
struct Access;
struct StateData;
} // namespace sim

/// All the amplitudes of a state, in order, in the memory of its device. They never change, and may outlive the state.
struct AmplitudeView {
    std::shared_ptr<const void> data; ///< Of std::complex<float> or <double>; on `cuda`, a device pointer.
    std::size_t size = 0;
    Precision precision = Precision::double_;
    DeviceInfo device = {};
};

/// The state of a register, kept by the method and device that computed it. It may outlive its Simulator.
/// Move-only, because a copy can take gigabytes; clone() makes one on purpose. Threads may share a const State.
/// A member that is given a qubit or an index which the state lacks throws InputError.
class State {
public:
    State(State&& other) noexcept;
    State& operator=(State&& other) noexcept;
    ~State();

    /// @throws ResourceError if a second state does not fit.
    [[nodiscard]] State clone() const;

    [[nodiscard]] int num_qubits() const;
    [[nodiscard]] DeviceInfo device() const;
    [[nodiscard]] Precision precision() const;

    /// What this method cannot give is an InputError: `stabilizer` has no amplitudes, and takes only Clifford gates.
    [[nodiscard]] Method method() const;

    /// As Result::fidelity. It is 1 unless the state was made with `max_bond`.
    [[nodiscard]] double estimated_fidelity() const;

    /// Runs `circuit` on the lowest qubits, up to its final measurements, which are left out.
    /// Returns the circuit's bits as the measurements midway set them.
    /// If it is cancelled, or fails after its first gate, the state is lost and every later use throws.
    /// A lack of memory that can be foreseen leaves it as it was, as does any failure if it is no state vector.
    /// A progress callback that reads it midway gets an InputError, which this throws after the circuit has ended.
    std::vector<bool> apply(const Circuit& circuit, const SimulateOptions& options = {});

    /// Keeps the part in which `qubit` is `value`, normalised, and returns the probability that it had.
    /// @throws InputError, leaving the state as it was, if that probability is zero.
    double postselect(int qubit, bool value);

    /// Qubit 0 is the lowest bit of `index`. For many amplitudes, to_vector() is cheaper.
    [[nodiscard]] Complex amplitude(const BasisIndex& index) const;

    /// @throws ResourceError if 2^num_qubits() numbers do not fit in the host's memory.
    [[nodiscard]] std::vector<Complex> to_vector() const;

    /// The amplitudes without a copy: they are put in order where they lie. Only a whole state vector on `cpu` or
    /// `cuda` has a view. If the state is used for anything else while a view lives, it first copies itself.
    /// @throws ResourceError if there is no room for the qubits that were not yet entangled.
    [[nodiscard]] std::optional<AmplitudeView> view() const;

    /// Writes a NumPy vector in the state's precision. If that fails, any old file stays whole.
    void save(const std::filesystem::path& path) const;

    /// Measures all the qubits `shots` times, without changing the state.
    [[nodiscard]] Counts sample(std::int64_t shots, std::optional<std::uint64_t> seed = {}) const;

    /// The marginal distribution of `qubits`, with the first on the right of each key. An empty list means all.
    [[nodiscard]] Probabilities probabilities(const std::vector<int>& qubits = {}) const;

    [[nodiscard]] double expectation(const PauliSum& observable) const;

    /// The expectations of X, Y and Z.
    [[nodiscard]] std::array<double, 3> bloch_vector(int qubit) const;

    /// Traces out every other qubit; the first of `qubits` is the lowest bit of the matrix's indices.
    [[nodiscard]] Operator reduced_density_matrix(const std::vector<int>& qubits) const;

    /// The von Neumann entropy between `qubits` and the rest, in bits.
    [[nodiscard]] double entanglement_entropy(const std::vector<int>& qubits) const;

    /// |<this|other>|^2. The two may be on different devices.
    [[nodiscard]] double fidelity(const State& other) const;

private:
    friend struct sim::Access;

    explicit State(std::unique_ptr<sim::StateData> data);

    std::unique_ptr<sim::StateData> data_;
};

} // namespace kronket
