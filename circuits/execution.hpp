// The one interpreter of a Circuit: a cursor that yields gates, and the measurements that cannot wait.
#pragma once

#include "gates/action.hpp"

#include <kronket/circuit.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace kronket::circuits {

enum class Step {
    gate,    ///< Apply action().
    measure, ///< Measure qubit() now, and record() the outcome before the next step.
    reset,   ///< Put qubit() into |0>.
    enter,   ///< A gate that the file defines begins; see call(). Only with `report_calls`.
    leave,   ///< That gate ends; call() is as it was on entering.
    end      ///< Sample final_measurements(). Every further step is this one.
};

struct Measurement {
    int qubit = 0;
    int bit = 0;
};

/// A gate as it was called.
struct Call {
    std::string_view name;       ///< As spelt, without modifiers.
    std::span<const int> qubits; ///< As listed, so the controls of its own modifiers come first.
    bool modified = false;       ///< Whether it, or a definition around it, has ctrl, inv or pow.
};

struct ExecutionOptions {
    Bindings bindings = {};     ///< A value for each of the circuit's parameters.
    bool report_calls = false;  ///< Yield `enter` and `leave`.
    bool keep_formulas = false; ///< Make parameters() symbolic where they depend on the circuit's parameters.
};

/// Copy it to follow both outcomes of a measurement; the copies share the program, and outlive the circuit.
/// A measurement waits until something touches its qubit or reads its bit.
/// What the accessors return is valid until the next step.
class Execution {
public:
    /// @throws InputError if a parameter has no value, or a value has no parameter.
    explicit Execution(const Circuit& circuit, ExecutionOptions options = {});
    Execution(const Execution& other);
    Execution(Execution&& other) noexcept;
    Execution& operator=(const Execution& other);
    Execution& operator=(Execution&& other) noexcept;
    ~Execution();

    /// @throws InputError or ResourceError, with the place in the file, for a fault that only running shows.
    Step next();

    [[nodiscard]] const Action& action() const;
    [[nodiscard]] Call call() const;

    /// The real numbers that action() depends on: the gate's parameters, then the exponents of its powers.
    /// gates::Formula::derivatives() differentiates each by the circuit's parameters.
    [[nodiscard]] std::span<const Angle> parameters() const;

    /// What action() would be if parameters() had these values, with all its controls, inverses and powers.
    [[nodiscard]] Action action_with(std::span<const double> values) const;

    [[nodiscard]] int qubit() const;

    /// The bit of the circuit that record() writes; -1 if the outcome goes to a local variable, or nowhere.
    [[nodiscard]] int bit() const;
    void record(bool outcome);

    /// The measurements still waiting, in order of their bits. A qubit may recur; a bit does not.
    [[nodiscard]] std::vector<Measurement> final_measurements() const;

    /// The circuit's bits, 64 to a word with the lowest first. Those of final_measurements() are 0.
    [[nodiscard]] std::span<const std::uint64_t> bits() const;

private:
    class Cursor;
    std::unique_ptr<Cursor> cursor_;
};

} // namespace kronket::circuits
