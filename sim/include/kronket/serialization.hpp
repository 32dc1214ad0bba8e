// Values as bytes, to hand them to another process. Python's pickles are made of these.
#pragma once

#include <kronket/circuit.hpp>
#include <kronket/pauli_sum.hpp>

#include <string>
#include <string_view>

namespace kronket {

/// For an Angle, a Gate, a Channel, a NoiseModel, a PauliSum, a Classical or a Circuit. Nothing is rounded or
/// rewritten, but the errors of a circuit that was read from a file lose their line numbers. Only the same release
/// reads the bytes, so to keep a circuit, write OpenQASM.
template <typename Value>
[[nodiscard]] std::string to_bytes(const Value& value);

/// A checksum catches accidents, not forgeries: read only bytes that you trust.
/// @throws InputError if they are damaged, of another type, or from another release.
template <typename Value>
[[nodiscard]] Value from_bytes(std::string_view bytes);

} // namespace kronket
