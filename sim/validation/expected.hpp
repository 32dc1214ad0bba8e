// What the Eigen reference says that a circuit gives.
#pragma once

#include "circuits/execution/analysis.hpp"
#include "sim/engine/subset_engine.hpp"

#include <kronket/circuit.hpp>
#include <kronket/options.hpp>
#include <kronket/results.hpp>

namespace kronket::sim {

/// A circuit on the Eigen reference, as a state vector or as a density matrix. Only the qubits in use take memory.
class Expected {
public:
    /// Reads the parameters, the noise, the observables and `max_branches`. The references must outlive it.
    /// @throws ResourceError if the state does not fit.
    Expected(const Circuit& circuit, const RunOptions& options, bool mixed);

    /// Qubit j of the engine is `qubits()[j]` of the circuit.
    [[nodiscard]] Engine& engine() const { return *engine_; }
    [[nodiscard]] const std::vector<int>& qubits() const { return analysis_.used_qubits; }
    [[nodiscard]] const SubsetEngine& whole() const { return whole_; }

    /// Takes the engine along one branch. Returns whether all of `outcomes` were possible.
    bool retrace(std::span<const std::size_t> outcomes);

    /// The expectations and, if asked, the probabilities, as exact averages over every branch.
    /// @throws ResourceError if there are too many.
    [[nodiscard]] Result average(bool probabilities);

private:
    const Circuit& circuit_;
    const RunOptions& options_;
    circuits::Analysis analysis_;
    std::unique_ptr<Engine> engine_;
    SubsetEngine whole_;
};

/// The sum of the coefficients' sizes, which bounds an expectation; 1 if there are none.
[[nodiscard]] double size_of(const PauliSum& observable);

/// The derivative of each observable by a parameter, from central differences on the reference. There are none where
/// those do not settle, as for a whole number, or at a jump.
[[nodiscard]] std::optional<std::vector<double>> expected_slopes(const Circuit& circuit, RunOptions options,
                                                                 const std::string& parameter);

} // namespace kronket::sim
