// What Simulator::evaluate() is told, and what it reports. Every table is row-major.
#pragma once

#include <kronket/backend.hpp>
#include <kronket/progress.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace kronket {

struct EvaluateOptions {
    bool gradient = false; ///< Differentiate each observable by every parameter.

    /// Rows by observables. With these, a row's gradient is that of its weighted sum of the observables, which takes
    /// one backward pass however many they are.
    std::span<const double> weights = {};

    bool probabilities = false; ///< Of each basis state of all the qubits.
    bool states = false;

    /// How many rows the table has. By default that follows from its size, and a circuit without parameters has one.
    std::optional<std::size_t> rows = {};
    CancellationToken cancellation = {};
    ProgressCallback progress = {};
};

/// All is of the state just before the final measurements. What was not asked for is empty.
struct Evaluation {
    std::size_t rows = 0;
    std::vector<double> expectations = {};  ///< Rows by observables.
    std::vector<double> gradients = {};     ///< Rows by observables by parameters; with weights, rows by parameters.
    std::vector<double> probabilities = {}; ///< Rows by 2^qubits, as is the next.
    std::vector<Complex> states = {};
    DeviceInfo device = {};
    std::uint64_t passes = 0; ///< That the rows shared, or 0 if they ran one by one. A diagnostic.
};

} // namespace kronket
