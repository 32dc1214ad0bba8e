// How much of its limits one run of a program has used.
#pragma once

#include <kronket/limits.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace kronket::circuits {

/// The most that Limits::nesting may be, so that the stack cannot overflow.
constexpr std::uint64_t deepest_nesting = 500;

/// @throws ResourceError: "more than `allowed` `what` (limit `name`)".
[[noreturn]] void limit_passed(std::string_view name, std::uint64_t allowed, std::string_view what);

/// @throws InputError if the limits would let the stack overflow, or an index pass the range of int.
void require_usable(const Limits& limits);

/// A count of one run's work against its limits.
/// Each call throws ResourceError once its limit is passed.
class Budget {
public:
    explicit Budget(const Limits& limits) : limits_(limits) {}

    [[nodiscard]] const Limits& limits() const { return limits_; }

    /// Checks that so many more gates would fit, and counts none.
    void expect_gates(double count) const {
        if (count > static_cast<double>(limits_.expanded_gates - gates_)) {
            limit_passed("expanded_gates", limits_.expanded_gates, "gates, once everything is written out");
        }
    }

    void spend_gates(double count) {
        expect_gates(count);
        gates_ += static_cast<std::uint64_t>(count);
    }

    /// For a retry, give the width of the state. A retry may go on for ever, so it counts the more, the more it costs.
    void spend_turn(int state_qubits = 0) {
        turns_ += std::uint64_t{1} << std::clamp(state_qubits - 10, 0, 12);
        if (turns_ > limits_.loop_turns) {
            limit_passed("loop_turns", limits_.loop_turns,
                         state_qubits > 10
                             ? "loop turns, with each retry weighted by the size of the state; does this loop end?"
                             : "loop turns; does this loop end?");
        }
    }

    void spend_steps(std::uint64_t count) {
        steps_ += count;
        if (steps_ > limits_.classical_steps) {
            limit_passed("classical_steps", limits_.classical_steps, "steps of classical computation");
        }
    }

    void spend_measurement() {
        if (++measurements_ > limits_.midway_measurements) {
            limit_passed("midway_measurements", limits_.midway_measurements, "resets and measurements before the end");
        }
    }

    void require_nesting(std::uint64_t depth) const {
        if (depth > limits_.nesting) {
            limit_passed("nesting", limits_.nesting, "levels of nesting");
        }
    }

    void require_width(std::uint64_t width, std::string_view what) const {
        if (width > limits_.register_width) {
            limit_passed("register_width", limits_.register_width, what);
        }
    }

private:
    Limits limits_;
    std::uint64_t gates_ = 0;
    std::uint64_t turns_ = 0;
    std::uint64_t steps_ = 0;
    std::uint64_t measurements_ = 0;
};

} // namespace kronket::circuits
