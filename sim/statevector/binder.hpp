// Fills a planned pass with numbers, choosing for each operation the device op with the least arithmetic.
#pragma once

#include "sim/engine/random.hpp"
#include "sim/statevector/planner.hpp"

namespace kronket::sim {

/// The maker of a batch's passes.
/// Phases wait here, across passes, until something changes one of their slots; most then ride on a rotation.
class Binder {
public:
    /// The true state is `scale` times the stored one. The binder moves common factors into it.
    Binder(std::span<const Operation> operations, const backends::Shape& shape, Complex& scale);

    /// After the `last` pass nothing waits. The result is valid until the next call.
    [[nodiscard]] backends::Pass& bind(const PlannedPass& planned, bool last);

    /// One part of an expectation: a multiple of the sum of an expectation op, which are numbered in order.
    struct PendingSum {
        std::size_t result = 0;
        std::size_t sum = 0;
        double factor = 0;
    };

    /// Those of all the passes so far.
    [[nodiscard]] std::span<const PendingSum> pending_sums() const { return expectations_; }
    [[nodiscard]] std::size_t sum_count() const { return sum_count_; }

private:
    void bind(const Operation& operation);
    void bind_one_qubit(int slot, std::span<const Complex> entries);
    void bind_flip(const Operation& operation);
    void bind_hop(const Operation& operation);
    void bind_dense(const Operation& operation);
    [[nodiscard]] bool bind_givens(Mask targets, std::span<const Complex> entries);
    void bind_diagonal(const Operation& operation);
    void bind_expectation(const Operation& operation);
    void add_to_result(std::size_t result, Mask flips, Mask signs, double factor);
    void keep_in_range();

    void hold(Condition where, Complex factor);
    void hold_parity(Mask slots, Complex factor);
    void release(Mask slots);
    void release_all();
    void release_parities(Mask slots);
    void release_terms(Condition side);
    void add_term(Condition where, Complex factor);

    void emit(backends::Op::Kind kind, Mask targets, Condition control, std::span<const Complex> coefficients = {});
    void emit_phase(Condition control);

    std::span<const Operation> operations_;
    std::vector<bool> passes_phase_on_; ///< For each CX, whether the next to change either slot is a rotation.
    bool has_pair_ops_;
    Complex& scale_;
    std::array<Complex, max_slots> held_singles_; ///< The factor where one slot is 1.
    std::vector<backends::Term> held_terms_;
    std::vector<backends::Term> held_parities_;
    std::vector<PendingSum> expectations_;
    std::size_t sum_count_ = 0;

    Layout layout_;
    bool stage_fuses_ = false;
    backends::Pass pass_;
    std::size_t claimed_terms_ = 0; ///< The pass's terms from here on go to the next op.
};

/// Replaces each number of a pass by its backends::dithered(), without which the norm would drift in single precision.
void dither(backends::Pass& pass, RandomStream random);

} // namespace kronket::sim
