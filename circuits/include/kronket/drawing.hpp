// Diagrams of a circuit, as text and as SVG.
#pragma once

#include <kronket/circuit.hpp>

#include <string>

namespace kronket {

struct DrawOptions {
    int width = 100; ///< In characters, and at least 20; a longer diagram is folded. 0 never folds.

    /// The diagram stops before the operation that would pass one of these, and says so.
    int max_operations = 10'000;
    int max_qubits = 1'000;
};

/// Lines of UTF-8, each with its line feed. Loops and subroutines are written out, unless a measurement or an input
/// steers the circuit. Numbers have four digits. Past 32 qubits, those that nothing acts on are left out.
/// @throws InputError for an option out of range, or for a fault that only running the classical part shows.
/// @throws ResourceError if that part passes a limit of the circuit.
[[nodiscard]] std::string draw_text(const Circuit& circuit, const DrawOptions& options = {});

/// The same diagram as an SVG document, folded in the same places.
[[nodiscard]] std::string draw_svg(const Circuit& circuit, const DrawOptions& options = {});

} // namespace kronket
