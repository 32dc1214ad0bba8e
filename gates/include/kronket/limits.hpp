// Bounds that keep a short or faulty file from taking unbounded time or memory.
#pragma once

#include <cstdint>

namespace kronket {

/// Passing one is a ResourceError that names it. The last four count along the path of one shot.
struct Limits {
    std::uint64_t file_bytes = 256 << 20;          ///< A file and its includes together.
    std::uint64_t nesting = 200;                   ///< Of expressions, blocks, includes and calls.
    std::uint64_t register_width = 1'000'000;      ///< Each of: all qubits, all bits, all other variables' elements.
    std::uint64_t expanded_gates = 100'000'000;    ///< With definitions, powers and loops written out.
    std::uint64_t loop_turns = 5'000'000;          ///< Of all loops together.
    std::uint64_t classical_steps = 50'000'000;    ///< Values computed.
    std::uint64_t midway_measurements = 1'000'000; ///< Resets, and measurements that something later depends on.
};

} // namespace kronket
