// A stabilizer state, and the outcomes of measuring it.
#pragma once

#include "sim/engine/rows.hpp"
#include "sim/stabilizer/clifford.hpp"

#include <optional>

namespace kronket::sim {

/// The Pauli product i^`phase` X^x Z^z.
struct PauliString {
    explicit PauliString(int num_qubits) : words(2 * words_for(num_qubits)) {}

    [[nodiscard]] std::span<std::uint64_t> x() { return std::span(words).first(words.size() / 2); }
    [[nodiscard]] std::span<std::uint64_t> z() { return std::span(words).last(words.size() / 2); }
    [[nodiscard]] Row x() const { return Row(words).first(words.size() / 2); }
    [[nodiscard]] Row z() const { return Row(words).last(words.size() / 2); }

    /// Multiplies by `right`, from the right.
    PauliString& operator*=(const PauliString& right);

    /// The first qubit that it flips, if any.
    [[nodiscard]] std::optional<std::size_t> first_flip() const;

    std::vector<std::uint64_t> words;
    int phase = 0; ///< From 0 to 3.
};

/// The equally likely outcomes of measuring some qubits: some bits are free, and each other is a parity of those.
struct OutcomeSpace {
    struct Parity {
        std::size_t position = 0;
        bool offset = false;
        std::vector<std::uint64_t> of; ///< A bit for each position.
    };

    std::vector<std::size_t> free;
    std::vector<Parity> parities;

    /// `columns` has a row for each position, with a bit for each outcome. Fills in those that are not free.
    void complete(BitRows& columns) const;
};

/// The state U|0...0>, held as adjoint(U) P U for each generator P. That inverse form makes a gate, an expectation and
/// a measurement whose outcome is certain each a few products of rows. The global phase is lost.
class Tableau {
public:
    /// @throws MethodLimit if it does not fit in memory.
    explicit Tableau(int num_qubits);

    [[nodiscard]] int num_qubits() const { return static_cast<int>(rows_.size() / 2); }
    [[nodiscard]] static double bytes(int num_qubits);

    void apply(const Clifford& gate, std::span<const int> operands);

    /// 1, -1 or 0, for `paulis[j]` on `qubits[j]`.
    [[nodiscard]] int expectation(std::span<const int> qubits, std::string_view paulis) const;

    /// U Z adjoint(U) for the Z on `qubit`, without its sign: a letter from IXYZ for each qubit.
    [[nodiscard]] std::string generator(int qubit) const;

    /// `outcome` must be possible.
    void collapse(int qubit, bool outcome);

    [[nodiscard]] OutcomeSpace outcomes(std::span<const int> qubits) const;

private:
    std::vector<PauliString> rows_;    ///< By generator.
    std::vector<PauliString> scratch_; ///< For the images of a gate.
};

} // namespace kronket::sim
