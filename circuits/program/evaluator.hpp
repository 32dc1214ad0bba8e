// Evaluates expressions against the classical memory of a run, and writes to that memory.
#pragma once

#include "circuits/program/budget.hpp"
#include "circuits/program/expression.hpp"

#include <functional>
#include <span>
#include <vector>

namespace kronket::circuits {

/// Hears of formulas in the circuit's parameters as they are worked out.
using FormulaListener = std::function<void(const Angle&)>;

struct Memory {
    static constexpr int settled = -1;
    static constexpr int hidden = -2; ///< Measured, but the outcome is withheld.

    std::vector<std::vector<Value>> variables = {}; ///< The elements of each; none until it is declared.
    std::vector<std::uint64_t> bits = {};           ///< The circuit's own, 64 to a word.
    std::vector<int> awaited = {};             ///< For each of those, `settled`, `hidden`, or the qubit that it awaits.
    std::vector<std::uint64_t> unchecked = {}; ///< As `bits`: those set since they were last seen to be settled.
    bool bits_assigned = false;                ///< Whether anything but a measurement has written one.

    /// All 0.
    [[nodiscard]] static Memory with_bits(int count);

    void set_bit(int index, bool value);
};

/// Whole numbers in even steps, or any list of values.
struct Sequence {
    std::int64_t start = 0;
    std::int64_t step = 0;
    std::uint64_t size = 0;
    std::vector<Value> values = {}; ///< If `step` is 0.

    /// Both ends included.
    [[nodiscard]] static Sequence between(std::int64_t start, std::int64_t step, std::int64_t stop);

    [[nodiscard]] Value operator[](std::uint64_t index) const;
};

/// The value of an input of this type.
/// @throws InputError, which names it, if the type cannot hold `number`.
[[nodiscard]] Value input_value(std::string_view name, const Type& type, double number);

/// The evaluator of one instruction's expressions.
/// Once it is stuck, its results and its errors mean nothing, and it stores nothing.
class Evaluator {
public:
    struct Scope {
        Memory* memory = nullptr;
        const Bindings* bindings = nullptr;
        bool keep_formulas = false;
        std::span<const double> parameters = {}; ///< Of the gate whose body this is.
        std::span<const Angle> formulas = {};    ///< Likewise.
        bool exact_formulas = false;             ///< Gets stuck where a formula would leave out a rounding to 32 bits.
        const FormulaListener* on_risky_formula = nullptr; ///< As that of ExecutionOptions.
    };

    using Selected = std::shared_ptr<const Selection>;

    Evaluator(const Scope& scope, Budget& budget, Location location)
        : scope_(scope), budget_(budget), location_(location) {}

    /// An input without a value gives NaN with its formula.
    [[nodiscard]] Value evaluate(const Node& node);
    [[nodiscard]] bool is_unbound(const Value& value) const;

    /// Storing a value in a whole number, like casting it to one, says that a dropped remainder was meant.
    [[nodiscard]] Value convert(const Value& value, const Type& type);
    [[nodiscard]] bool test(const Node& node);

    [[nodiscard]] Selected select(const Node& place);

    /// The values of a range, a set, an array or a bit register.
    [[nodiscard]] Sequence list(const Node& node);

    struct Array {
        std::vector<Value> values; ///< In row-major order.
        std::vector<int> shape;    ///< Empty for a single value.
    };
    [[nodiscard]] Array gather(const Node& node);

    void assign(const Selection& target, const Node& source);

    /// Whether it needed a measurement that is still waiting, or the number behind an input without a value.
    [[nodiscard]] bool is_stuck() const { return unbound_ || !needed_.empty(); }
    [[nodiscard]] const std::vector<int>& needed_bits() const { return needed_; }

    /// A digest of the numbers that it has read from variables. Bits and booleans are left out.
    [[nodiscard]] std::uint64_t digest() const { return digest_; }

    /// Where an error that it has just thrown lies.
    [[nodiscard]] Location location() const { return location_; }
    void blame(Location location) { location_ = location == 0 ? location_ : location; }

private:
    Value input(const Node& node);
    Value operate(const Node& node);
    Value calculate(const Node& node, const Value& a, const Value& b);
    Value member(const Node& node);
    Value size_of(const Node& node);
    Value bits_of_value(const Node& node);
    void follow(Value& result, const Angle& formula) const;

    Selection all_bits(const Type& type, int variable, int element);
    Value load(const Selection& selection);
    Value load_run(const Type& type, int first);
    Selected subscript(const Selection& whole, const Node& node);
    Selected concatenate(const Node& node);
    std::vector<int> positions(const Node& subscript, int extent, const Node& whole);
    std::int64_t integer(const Node& node);
    Value& element(int variable, int index);

    Scope scope_;
    Budget& budget_;
    Location location_;
    std::vector<int> needed_;
    bool unbound_ = false;
    std::uint64_t digest_ = 0;
};

} // namespace kronket::circuits
