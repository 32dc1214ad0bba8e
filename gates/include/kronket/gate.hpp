// Gates as values: the named ones, arbitrary ones, and their controls, inverses and powers.
#pragma once

#include <kronket/angle.hpp>
#include <kronket/operator.hpp>

#include <iosfwd>
#include <memory>
#include <string_view>
#include <vector>

namespace kronket {

namespace gates {
struct Description;
}

/// A unitary that is not yet placed on qubits. Its matrix is Qiskit's, global phase included,
/// and its first operand is the least significant bit of that matrix.
class Gate {
public:
    /// Any gate of docs/gates.md, by name: `Gate("rx", {0.3})`.
    /// @throws InputError for an unknown name, the wrong number of parameters, or one that is not finite.
    explicit Gate(std::string_view name, std::vector<Angle> parameters = {});

    /// Without its modifiers: "x" for `gates::x().controlled()`.
    [[nodiscard]] std::string_view name() const;

    /// Controls included.
    [[nodiscard]] int num_qubits() const;

    /// Its own angles. Those of a circuit's gate are the symbolic ones inside it.
    [[nodiscard]] std::vector<Angle> parameters() const;

    /// The value that each control from controlled() and negatively_controlled() asks for, in the order of the
    /// operands.
    [[nodiscard]] const std::vector<bool>& controls() const;

    /// Those of its powers, the innermost first. An inverse is -1.
    [[nodiscard]] std::vector<Angle> exponents() const;

    /// Acts only where `count` new operands, which come first, are all 1.
    [[nodiscard]] Gate controlled(int count = 1) const;

    /// Acts only where `count` new operands, which come first, are all 0.
    [[nodiscard]] Gate negatively_controlled(int count = 1) const;

    [[nodiscard]] Gate inverse() const;

    /// The principal power: the angles of the eigenvalues are taken in (-pi, pi].
    [[nodiscard]] Gate power(const Angle& exponent) const;

    /// @throws InputError if `bindings` lacks a symbolic parameter of the gate.
    [[nodiscard]] Operator matrix(const Bindings& bindings = {}) const;

    /// So that gates compose: `dot(gates::cx(), kron(gates::id(), gates::h()))`.
    operator Operator() const { return matrix(); }

    /// Whether they were made alike: `cx()` is not `x().controlled()`, although their matrices are equal.
    bool operator==(const Gate& other) const;

private:
    friend struct gates::Description;

    explicit Gate(gates::Description description);

    std::shared_ptr<const gates::Description> description_;
};

/// In OpenQASM 3's notation: `ctrl @ inv @ rx(0.3)`.
std::ostream& operator<<(std::ostream& stream, const Gate& gate);

namespace gates {

/// @throws InputError unless it is unitary and acts on at most 10 qubits.
[[nodiscard]] Gate unitary(const Operator& matrix);

/// @throws InputError unless there are 2^n entries of modulus 1, with n at most 10.
[[nodiscard]] Gate diagonal(std::vector<Complex> entries);

/// exp(-i theta P / 2) for a string P of I, X, Y and Z, whose rightmost letter acts on the first operand.
[[nodiscard]] Gate pauli_rotation(std::string_view paulis, const Angle& theta);

// The named gates; docs/gates.md says what each one does.
// clang-format off
[[nodiscard]] inline Gate id() { return Gate("id"); }
[[nodiscard]] inline Gate x() { return Gate("x"); }
[[nodiscard]] inline Gate y() { return Gate("y"); }
[[nodiscard]] inline Gate z() { return Gate("z"); }
[[nodiscard]] inline Gate h() { return Gate("h"); }
[[nodiscard]] inline Gate s() { return Gate("s"); }
[[nodiscard]] inline Gate sdg() { return Gate("sdg"); }
[[nodiscard]] inline Gate t() { return Gate("t"); }
[[nodiscard]] inline Gate tdg() { return Gate("tdg"); }
[[nodiscard]] inline Gate sx() { return Gate("sx"); }
[[nodiscard]] inline Gate sxdg() { return Gate("sxdg"); }
[[nodiscard]] inline Gate rx(const Angle& theta) { return Gate("rx", {theta}); }
[[nodiscard]] inline Gate ry(const Angle& theta) { return Gate("ry", {theta}); }
[[nodiscard]] inline Gate rz(const Angle& theta) { return Gate("rz", {theta}); }
[[nodiscard]] inline Gate p(const Angle& lambda) { return Gate("p", {lambda}); }
[[nodiscard]] inline Gate u(const Angle& theta, const Angle& phi, const Angle& lambda) { return Gate("u", {theta, phi, lambda}); }
[[nodiscard]] inline Gate cx() { return Gate("cx"); }
[[nodiscard]] inline Gate cy() { return Gate("cy"); }
[[nodiscard]] inline Gate cz() { return Gate("cz"); }
[[nodiscard]] inline Gate ch() { return Gate("ch"); }
[[nodiscard]] inline Gate csx() { return Gate("csx"); }
[[nodiscard]] inline Gate crx(const Angle& theta) { return Gate("crx", {theta}); }
[[nodiscard]] inline Gate cry(const Angle& theta) { return Gate("cry", {theta}); }
[[nodiscard]] inline Gate crz(const Angle& theta) { return Gate("crz", {theta}); }
[[nodiscard]] inline Gate cp(const Angle& lambda) { return Gate("cp", {lambda}); }
[[nodiscard]] inline Gate cu(const Angle& theta, const Angle& phi, const Angle& lambda, const Angle& gamma) { return Gate("cu", {theta, phi, lambda, gamma}); }
[[nodiscard]] inline Gate swap() { return Gate("swap"); }
[[nodiscard]] inline Gate iswap() { return Gate("iswap"); }
[[nodiscard]] inline Gate ecr() { return Gate("ecr"); }
[[nodiscard]] inline Gate rxx(const Angle& theta) { return Gate("rxx", {theta}); }
[[nodiscard]] inline Gate ryy(const Angle& theta) { return Gate("ryy", {theta}); }
[[nodiscard]] inline Gate rzz(const Angle& theta) { return Gate("rzz", {theta}); }
[[nodiscard]] inline Gate rzx(const Angle& theta) { return Gate("rzx", {theta}); }
[[nodiscard]] inline Gate fsim(const Angle& theta, const Angle& phi) { return Gate("fsim", {theta, phi}); }
[[nodiscard]] inline Gate ccx() { return Gate("ccx"); }
[[nodiscard]] inline Gate cswap() { return Gate("cswap"); }
[[nodiscard]] inline Gate rccx() { return Gate("rccx"); }
[[nodiscard]] inline Gate rc3x() { return Gate("rc3x"); }
[[nodiscard]] inline Gate c3x() { return Gate("c3x"); }
[[nodiscard]] inline Gate c3sqrtx() { return Gate("c3sqrtx"); }
[[nodiscard]] inline Gate c4x() { return Gate("c4x"); }
[[nodiscard]] inline Gate u1(const Angle& lambda) { return Gate("u1", {lambda}); }
[[nodiscard]] inline Gate u2(const Angle& phi, const Angle& lambda) { return Gate("u2", {phi, lambda}); }
[[nodiscard]] inline Gate u3(const Angle& theta, const Angle& phi, const Angle& lambda) { return Gate("u3", {theta, phi, lambda}); }
[[nodiscard]] inline Gate cu1(const Angle& lambda) { return Gate("cu1", {lambda}); }
[[nodiscard]] inline Gate cu3(const Angle& theta, const Angle& phi, const Angle& lambda) { return Gate("cu3", {theta, phi, lambda}); }
[[nodiscard]] inline Gate gphase(const Angle& gamma) { return Gate("gphase", {gamma}); }
// clang-format on

} // namespace gates
} // namespace kronket
