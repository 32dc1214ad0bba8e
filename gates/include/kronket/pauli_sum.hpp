// Observables: real sums of products of Pauli matrices.
#pragma once

#include <kronket/operator.hpp>

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace kronket {

namespace gates {
struct PauliSumFields;
}

struct PauliTerm {
    double coefficient = 1;
    std::string paulis = {}; ///< `paulis[j]`, which is X, Y or Z, acts on `qubits[j]`. Empty for the identity.
    std::vector<int> qubits = {};

    bool operator==(const PauliTerm&) const = default;
};

/// An observable, as a list of Pauli products with real coefficients.
class PauliSum {
public:
    /// Zero.
    PauliSum() = default;

    /// Reads dense terms ("0.5*ZZI - XIX", qubit 0 on the right), sparse ones ("Z0 Z1 + 0.3 X2"), tables, and what
    /// Cirq, OpenFermion, PennyLane and Qiskit print; docs/observables.md has the forms.
    /// @throws InputError with the place of a fault, or of text that could be read in two ways.
    [[nodiscard]] static PauliSum parse(std::string_view text);

    /// As parse(), from a file.
    [[nodiscard]] static PauliSum load(const std::filesystem::path& path);

    /// Adds a term with `paulis[j]`, which is I, X, Y or Z, on `qubits[j]`: `add(0.5, "XZ", {0, 3})` is 0.5 X0 Z3.
    /// @throws InputError for any other letter, a repeated or negative qubit, or a coefficient that is not finite.
    PauliSum& add(double coefficient, std::string_view paulis, const std::vector<int>& qubits);

    /// In the order added, without their I factors.
    [[nodiscard]] const std::vector<PauliTerm>& terms() const { return terms_; }

    /// @throws InputError if it names a qubit that such a register lacks, or has dense terms of another width.
    void require_width(int num_qubits) const;

    /// With like terms merged, the zero ones dropped, and each term's qubits in order.
    [[nodiscard]] PauliSum simplified() const;

    /// Its matrix on so many qubits.
    /// @throws InputError as require_width() does; ResourceError if the matrix cannot fit in memory.
    [[nodiscard]] Operator matrix(int num_qubits) const;

    /// A sum lists the terms of both sides, and a number stands for that multiple of the identity.
    /// @throws InputError if both sides have dense terms of different widths, or a coefficient is not finite.
    PauliSum& operator+=(const PauliSum& other);
    PauliSum& operator-=(const PauliSum& other) { return *this += -other; }
    PauliSum& operator+=(double number) { return add(number, "", {}); }
    PauliSum& operator-=(double number) { return *this += -number; }
    PauliSum& operator*=(double factor);
    PauliSum& operator/=(double divisor);

    /// The product is simplified.
    /// @throws InputError if it is not Hermitian, which is when the two sides do not commute.
    PauliSum& operator*=(const PauliSum& other);

    // clang-format off
    friend PauliSum operator-(PauliSum a) { a *= -1; return a; }
    friend PauliSum operator+(PauliSum a, const PauliSum& b) { a += b; return a; }
    friend PauliSum operator-(PauliSum a, const PauliSum& b) { a -= b; return a; }
    friend PauliSum operator*(PauliSum a, const PauliSum& b) { a *= b; return a; }
    friend PauliSum operator+(PauliSum a, double b) { a += b; return a; }
    friend PauliSum operator-(PauliSum a, double b) { a -= b; return a; }
    friend PauliSum operator*(PauliSum a, double b) { a *= b; return a; }
    friend PauliSum operator/(PauliSum a, double b) { a /= b; return a; }
    friend PauliSum operator+(double a, const PauliSum& b) { return PauliSum() + a + b; }
    friend PauliSum operator-(double a, const PauliSum& b) { return PauliSum() + a - b; }
    friend PauliSum operator*(double a, PauliSum b) { b *= a; return b; }
    // clang-format on

    /// Whether they are exactly the same observable, whatever the order of their terms.
    bool operator==(const PauliSum& other) const;

private:
    friend struct gates::PauliSumFields;

    [[nodiscard]] static PauliSum parse(std::string_view text, std::string_view name);

    /// Takes on what `other` asks of a circuit's width.
    void widen(const PauliSum& other);

    std::vector<PauliTerm> terms_;
    int highest_qubit_ = -1;
    int dense_width_ = 0; ///< 0 if no term was dense.
};

/// In sparse terms that PauliSum::parse() reads back exactly: `0.5 Z0 Z1 - X2`.
std::ostream& operator<<(std::ostream& stream, const PauliSum& sum);

} // namespace kronket
