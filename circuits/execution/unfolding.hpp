// Writes one gate call out as actions, through definitions, controls, inverses and powers.
#pragma once

#include "circuits/execution/execution.hpp"
#include "circuits/execution/invocation.hpp"

#include <span>
#include <vector>

namespace kronket::circuits {

/// A value: copies go their own ways. What it is given must outlive it.
class Unfolding {
public:
    /// `bindings` are needed only for calls with symbolic parameters.
    explicit Unfolding(const Limits& limits, const Sources* sources = nullptr, const Bindings* bindings = nullptr)
        : budget_(limits), sources_(sources), bindings_(bindings) {}

    /// As that of Interpreter.
    void report_risky_formulas(const FormulaListener* listener) { on_risky_formula_ = listener; }

    void start(const Invocation& invocation);

    /// `gate`, `enter`, `leave`, or `end` once the call is done.
    /// @throws InputError or ResourceError, not yet located; see places().
    Step next();

    [[nodiscard]] const Invocation& current() const { return frames_[depth_ - (is_entering_ ? 1 : 0)].call; }
    [[nodiscard]] const Action& action() const { return action_; }

    /// As those of Execution.
    [[nodiscard]] std::vector<PauliTerm> generator(std::size_t index) const;
    [[nodiscard]] Bindings slopes(std::size_t index) const;
    [[nodiscard]] std::optional<std::vector<gates::Rotation>> rotations() const;

    /// Where the last error lies, and then the calls around it.
    [[nodiscard]] std::vector<Place> places() const;

private:
    /// Frame j holds the call that definition j - 1 is making.
    struct Frame {
        Invocation call = {};
        std::size_t done = 0; ///< How many gates of its body.
        double repeats = 0;   ///< Still to finish.
        bool is_inverted = false;
        std::size_t outer_controls = 0;
    };

    Step begin_call();
    void load_call(Frame& outer);
    void make_action();
    [[nodiscard]] bool lacks_values() const;
    [[nodiscard]] bool is_inverted() const { return depth_ > 0 && frames_[depth_ - 1].is_inverted; }

    /// Shows `visit` each gate in the body of the current call, which is a defined gate, on the qubits 0, 1, ...
    /// Their parameters are formulas in the call's value number `varied`, if it has one.
    void visit_body(std::size_t varied, Budget& budget, const std::function<void(const Unfolding&)>& visit) const;

    Budget budget_;
    const Sources* sources_;
    const Bindings* bindings_;
    const FormulaListener* on_risky_formula_ = nullptr;
    std::vector<Frame> frames_;
    std::size_t depth_ = 0;
    bool has_call_ = false;
    bool is_entering_ = false;
    Location location_ = 0;
    std::vector<Action::Control> controls_; ///< Of the definitions around the current call.
    Action action_;
};

} // namespace kronket::circuits
