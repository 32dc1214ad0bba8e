// The one interpreter of a Circuit: a cursor that yields gates, and the measurements that cannot wait.
#pragma once

#include "circuits/execution/condition.hpp"
#include "gates/action.hpp"
#include "gates/decomposition/rotations.hpp"
#include "gates/noise/rules.hpp"

#include <kronket/circuit.hpp>
#include <kronket/outputs.hpp>
#include <kronket/pauli_sum.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kronket::circuits {

enum class Step {
    gate,    ///< Apply action().
    measure, ///< Measure qubit() now, and record() the outcome before the next step.
    reset,   ///< Put qubit() into |0>.
    channel, ///< Apply channel() to channel_qubits().
    enter,   ///< A gate that the file defines begins; see call(). Only with `report_calls`.
    leave,   ///< That gate ends; call() is as it was on entering.
    barrier, ///< Nothing waits to be measured on its qubits; see position(). Only with `report_barriers`.
    end      ///< Sample final_measurements(). Every further step is this one.
};

struct Measurement {
    int qubit = 0;
    int bit = 0;
};

struct Callee;
struct Definition;

/// A gate as it was called, which is how noise rules see it.
struct Call {
    [[nodiscard]] static Call of(const Callee& callee, std::span<const int> qubits);

    std::string_view name;                  ///< As spelt, without modifiers.
    std::span<const int> qubits;            ///< As listed, so the controls of its own modifiers come first.
    const Definition* definition = nullptr; ///< Null for a gate that counts as one, whatever it is made of.
};

struct ExecutionOptions {
    Bindings bindings = {};            ///< A value for each of the circuit's parameters.
    bool report_calls = false;         ///< Yield `enter` and `leave`.
    bool keep_formulas = false;        ///< Make parameters() symbolic where they depend on the circuit's parameters.
    bool measurements_disturb = false; ///< Noise follows a measurement, so none waits past the next of its qubit.
    int state_qubits = 0;              ///< The width of the state, by which the turns of a retry loop are weighted.

    /// Follows all outcomes at once: record() withholds them, and the gates that they steer come with a condition().
    /// Where they are needed for anything else, next() or record() throws NeedsOutcome.
    bool hides_outcomes = false;

    bool report_barriers = false; ///< Yield `barrier` for those of the main program.

    /// Follows all values of the parameters at once, without `bindings`: a gate that depends on them comes with
    /// rotations() and no action(). Where their values are needed for anything else, NeedsValues is thrown.
    bool hides_values = false;

    /// With `hides_values`: hears of each step of arithmetic that some values would get refused, such as a quotient.
    /// It must outlive the Execution.
    const std::function<void(const Angle&)>* on_risky_formula = nullptr;
};

/// The end of an Execution that hides its parameters' values, at a statement that cannot do without them.
class NeedsValues : public std::exception {};

/// A cursor through a circuit. Copy it to follow both outcomes of a measurement; the copies share the program, and
/// outlive the circuit. A measurement waits until something touches its qubit or reads its bit.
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

    /// The index of the present barrier in the main program's code.
    [[nodiscard]] std::size_t position() const;

    [[nodiscard]] const Action& action() const;
    [[nodiscard]] Call call() const;

    /// The real numbers that action() depends on: the gate's parameters, then the exponents of its powers.
    [[nodiscard]] std::span<const Angle> parameters() const;

    /// The Hermitian H for which dU/dx = -i H U, where U is action() and x is parameters()[index].
    /// @throws InputError where U jumps, as a fractional power does at its branch cut.
    [[nodiscard]] std::vector<PauliTerm> generator(std::size_t index) const;

    /// The derivative of parameters()[index] by each of the circuit's parameters.
    /// @throws InputError if one is not finite.
    [[nodiscard]] Bindings slopes(std::size_t index) const;

    /// With `hides_values`: the gate, if it depends on them, and otherwise nothing.
    [[nodiscard]] std::optional<std::vector<gates::Rotation>> rotations() const;

    /// With `hides_outcomes`: what must hold for the gate to act, or null. And whether a bit holds an outcome.
    [[nodiscard]] const std::shared_ptr<const Condition>& condition() const;
    [[nodiscard]] bool is_hidden(int bit) const;

    [[nodiscard]] int qubit() const;

    [[nodiscard]] const gates::ChannelForm& channel() const;
    [[nodiscard]] std::span<const int> channel_qubits() const;

    /// The bit of the circuit that record() writes; -1 if the outcome goes to a variable, or nowhere.
    [[nodiscard]] int bit() const;

    /// Whether record() stores the outcome anywhere.
    [[nodiscard]] bool keeps_outcome() const;
    void record(bool outcome);

    /// The measurements still waiting, in order of their bits. A qubit may recur; a bit does not.
    [[nodiscard]] std::vector<Measurement> final_measurements() const;

    /// The circuit's bits, 64 to a word with the lowest first. Those of final_measurements() are 0.
    [[nodiscard]] std::span<const std::uint64_t> bits() const;

    /// At the end: the program's `output` variables, once the final measurements have made its bits these.
    [[nodiscard]] OutputValues outputs(std::span<const std::uint64_t> bits) const;

private:
    class Cursor;
    std::unique_ptr<Cursor> cursor_;
};

/// "measures qubit 3 midway", and so on: why a circuit that has taken this step, which is no gate, is not unitary.
[[nodiscard]] std::string describe(const Execution& execution, Step step);

} // namespace kronket::circuits
