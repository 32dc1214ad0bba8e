// A quantum circuit and its builder.
#pragma once

#include <kronket/classical.hpp>
#include <kronket/gate.hpp>
#include <kronket/limits.hpp>
#include <kronket/noise.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kronket {

class DeviceOperator;

namespace circuits {
struct Program;
}

namespace compute {
class Device;
}

/// A named run of a circuit's qubits or bits.
struct Register {
    /// Counts through its indices.
    struct Iterator {
        using iterator_category = std::input_iterator_tag;
        using iterator_concept = std::forward_iterator_tag;
        using value_type = int;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = int;

        int operator*() const { return index; }
        Iterator& operator++() { return *this = {index + 1}; }
        Iterator operator++(int) { return {index++}; }
        bool operator==(const Iterator&) const = default;

        int index = 0;
    };

    std::string name = {};
    int first = 0;
    int size = 0;

    /// The circuit's index of this register's element `index`.
    /// @throws InputError if there is no such element.
    [[nodiscard]] int operator[](int index) const;
    int operator[](std::floating_point auto index) const = delete;

    /// All its indices, so that a register serves wherever a list does.
    operator std::vector<int>() const;

    [[nodiscard]] Iterator begin() const { return {first}; }
    [[nodiscard]] Iterator end() const { return {size > 0 ? first + size : first}; }

    bool operator==(const Register&) const = default;
};

/// Gates, measurements and classical control on numbered qubits and bits. Copies are cheap and independent.
/// Each builder call checks its arguments; if it throws InputError, the circuit is as it was.
class Circuit {
public:
    /// What a condition or a loop holds. It adds to its argument, which has the registers and variables of the circuit.
    using Body = std::function<void(Circuit&)>;

    struct Instruction;

    /// The number of a qubit, from any integer type. A real number is none, so `rx(1, 0.7)` does not compile.
    class Qubit {
    public:
        template <std::convertible_to<int> Integer>
            requires(!std::floating_point<Integer>)
        Qubit(Integer index) : index_(static_cast<int>(index)) {}

        operator int() const { return index_; }

    private:
        int index_;
    };

    /// One qubit, a list of them or a register, for a one-qubit gate to act on each.
    class Qubits {
    public:
        template <std::convertible_to<Qubit> Integer>
        Qubits(Integer index) : indices_{Qubit(index)} {}
        Qubits(std::initializer_list<int> indices) : indices_(indices) {}
        Qubits(std::vector<int> indices) : indices_(std::move(indices)) {}
        Qubits(const Register& run) : indices_(run.begin(), run.end()) {}

        [[nodiscard]] const std::vector<int>& indices() const { return indices_; }

    private:
        std::vector<int> indices_;
    };

    /// With a qubit register "q" and a bit register "c", where their sizes are not 0.
    explicit Circuit(int num_qubits = 0, int num_bits = 0);

    // There are no move operations, so that no circuit is ever left without a program.
    Circuit(const Circuit&) = default;
    Circuit& operator=(const Circuit&) = default;
    ~Circuit() = default;

    [[nodiscard]] int num_qubits() const;
    [[nodiscard]] int num_bits() const;
    [[nodiscard]] const std::vector<Register>& qubit_registers() const;
    [[nodiscard]] const std::vector<Register>& bit_registers() const;

    /// The names of its symbolic parameters (OpenQASM's `input`), in order of first appearance.
    [[nodiscard]] std::vector<std::string> parameters() const;

    /// Its statements in order. Loops and subroutines are written out, as in a diagram, unless a measurement or an
    /// input steers the circuit.
    /// @throws InputError or ResourceError if running the classical part does.
    [[nodiscard]] std::vector<Instruction> instructions() const;

    /// Whether they have the same registers, parameters and instructions.
    bool operator==(const Circuit& other) const;

    /// What looked like a mistake in the file it was read from.
    [[nodiscard]] const std::vector<std::string>& warnings() const;

    [[nodiscard]] const Limits& limits() const;
    Circuit& set_limits(const Limits& limits);

    /// Adds a register after the existing ones.
    Register add_qubits(std::string name, int size);
    Register add_bits(std::string name, int size);

    /// Puts these in parameters(), in this order, before any gate uses them. Those already there stay where they are.
    Circuit& add_parameters(const std::vector<Parameter>& parameters);

    Circuit& apply(const Gate& gate, const std::vector<int>& qubits);

    // Parameters come first, then qubits. docs/gates.md says what each gate does.
    // clang-format off
    Circuit& id(const Qubits& qubits) { return apply_to_each(gates::id(), qubits); }
    Circuit& x(const Qubits& qubits) { return apply_to_each(gates::x(), qubits); }
    Circuit& y(const Qubits& qubits) { return apply_to_each(gates::y(), qubits); }
    Circuit& z(const Qubits& qubits) { return apply_to_each(gates::z(), qubits); }
    Circuit& h(const Qubits& qubits) { return apply_to_each(gates::h(), qubits); }
    Circuit& s(const Qubits& qubits) { return apply_to_each(gates::s(), qubits); }
    Circuit& sdg(const Qubits& qubits) { return apply_to_each(gates::sdg(), qubits); }
    Circuit& t(const Qubits& qubits) { return apply_to_each(gates::t(), qubits); }
    Circuit& tdg(const Qubits& qubits) { return apply_to_each(gates::tdg(), qubits); }
    Circuit& sx(const Qubits& qubits) { return apply_to_each(gates::sx(), qubits); }
    Circuit& sxdg(const Qubits& qubits) { return apply_to_each(gates::sxdg(), qubits); }
    Circuit& rx(const Angle& theta, const Qubits& qubits) { return apply_to_each(gates::rx(theta), qubits); }
    Circuit& ry(const Angle& theta, const Qubits& qubits) { return apply_to_each(gates::ry(theta), qubits); }
    Circuit& rz(const Angle& theta, const Qubits& qubits) { return apply_to_each(gates::rz(theta), qubits); }
    Circuit& p(const Angle& lambda, const Qubits& qubits) { return apply_to_each(gates::p(lambda), qubits); }
    Circuit& u(const Angle& theta, const Angle& phi, const Angle& lambda, const Qubits& qubits) { return apply_to_each(gates::u(theta, phi, lambda), qubits); }
    Circuit& cx(Qubit control, Qubit target) { return apply(gates::cx(), {control, target}); }
    Circuit& cy(Qubit control, Qubit target) { return apply(gates::cy(), {control, target}); }
    Circuit& cz(Qubit control, Qubit target) { return apply(gates::cz(), {control, target}); }
    Circuit& ch(Qubit control, Qubit target) { return apply(gates::ch(), {control, target}); }
    Circuit& csx(Qubit control, Qubit target) { return apply(gates::csx(), {control, target}); }
    Circuit& crx(const Angle& theta, Qubit control, Qubit target) { return apply(gates::crx(theta), {control, target}); }
    Circuit& cry(const Angle& theta, Qubit control, Qubit target) { return apply(gates::cry(theta), {control, target}); }
    Circuit& crz(const Angle& theta, Qubit control, Qubit target) { return apply(gates::crz(theta), {control, target}); }
    Circuit& cp(const Angle& lambda, Qubit control, Qubit target) { return apply(gates::cp(lambda), {control, target}); }
    Circuit& cu(const Angle& theta, const Angle& phi, const Angle& lambda, const Angle& gamma, Qubit control, Qubit target) { return apply(gates::cu(theta, phi, lambda, gamma), {control, target}); }
    // NOLINTNEXTLINE(bugprone-exception-escape): this is the gate, not an exchange of two objects.
    Circuit& swap(Qubit a, Qubit b) { return apply(gates::swap(), {a, b}); }
    Circuit& iswap(Qubit a, Qubit b) { return apply(gates::iswap(), {a, b}); }
    Circuit& ecr(Qubit a, Qubit b) { return apply(gates::ecr(), {a, b}); }
    Circuit& rxx(const Angle& theta, Qubit a, Qubit b) { return apply(gates::rxx(theta), {a, b}); }
    Circuit& ryy(const Angle& theta, Qubit a, Qubit b) { return apply(gates::ryy(theta), {a, b}); }
    Circuit& rzz(const Angle& theta, Qubit a, Qubit b) { return apply(gates::rzz(theta), {a, b}); }
    Circuit& rzx(const Angle& theta, Qubit a, Qubit b) { return apply(gates::rzx(theta), {a, b}); }
    Circuit& fsim(const Angle& theta, const Angle& phi, Qubit a, Qubit b) { return apply(gates::fsim(theta, phi), {a, b}); }
    Circuit& ccx(Qubit a, Qubit b, Qubit target) { return apply(gates::ccx(), {a, b, target}); }
    Circuit& cswap(Qubit control, Qubit a, Qubit b) { return apply(gates::cswap(), {control, a, b}); }
    Circuit& rccx(Qubit a, Qubit b, Qubit target) { return apply(gates::rccx(), {a, b, target}); }
    Circuit& rc3x(Qubit a, Qubit b, Qubit c, Qubit target) { return apply(gates::rc3x(), {a, b, c, target}); }
    Circuit& c3x(Qubit a, Qubit b, Qubit c, Qubit target) { return apply(gates::c3x(), {a, b, c, target}); }
    Circuit& c3sqrtx(Qubit a, Qubit b, Qubit c, Qubit target) { return apply(gates::c3sqrtx(), {a, b, c, target}); }
    Circuit& c4x(Qubit a, Qubit b, Qubit c, Qubit d, Qubit target) { return apply(gates::c4x(), {a, b, c, d, target}); }
    Circuit& u1(const Angle& lambda, const Qubits& qubits) { return apply_to_each(gates::u1(lambda), qubits); }
    Circuit& u2(const Angle& phi, const Angle& lambda, const Qubits& qubits) { return apply_to_each(gates::u2(phi, lambda), qubits); }
    Circuit& u3(const Angle& theta, const Angle& phi, const Angle& lambda, const Qubits& qubits) { return apply_to_each(gates::u3(theta, phi, lambda), qubits); }
    Circuit& cu1(const Angle& lambda, Qubit control, Qubit target) { return apply(gates::cu1(lambda), {control, target}); }
    Circuit& cu3(const Angle& theta, const Angle& phi, const Angle& lambda, Qubit control, Qubit target) { return apply(gates::cu3(theta, phi, lambda), {control, target}); }
    Circuit& gphase(const Angle& gamma) { return apply(gates::gphase(gamma), {}); }

    // With any number of controls.
    Circuit& mcx(const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::x(), target); }
    Circuit& mcy(const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::y(), target); }
    Circuit& mcz(const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::z(), target); }
    Circuit& mcp(const Angle& lambda, const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::p(lambda), target); }
    Circuit& mcrx(const Angle& theta, const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::rx(theta), target); }
    Circuit& mcry(const Angle& theta, const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::ry(theta), target); }
    Circuit& mcrz(const Angle& theta, const std::vector<int>& controls, Qubit target) { return apply_under(controls, gates::rz(theta), target); }
    // clang-format on

    Circuit& unitary(const Operator& matrix, const std::vector<int>& qubits);

    /// On any number of qubits. Past 10, it adds one gate for each value of the others.
    Circuit& diagonal(std::vector<Complex> entries, const std::vector<int>& qubits);

    /// exp(-i theta P / 2); the rightmost letter of `paulis` acts on `qubits[0]`.
    Circuit& pauli_rotation(std::string_view paulis, const Angle& theta, const std::vector<int>& qubits);

    Circuit& measure(int qubit, int bit);
    Circuit& measure(const std::vector<int>& qubits, const std::vector<int>& bits);

    template <typename A, typename B>
        requires std::floating_point<A> || std::floating_point<B>
    Circuit& measure(A qubit, B bit) = delete;

    /// Measures qubit j into bit j. If there are too few bits, it adds a register "meas" and measures into that.
    Circuit& measure_all();

    Circuit& reset(const Qubits& qubits);

    /// Noise at this place, with or without a noise model. A one-qubit channel acts on each of `qubits`.
    Circuit& channel(const Channel& channel, const std::vector<int>& qubits);

    /// Changes no result; it is drawn and written. An empty list means every qubit.
    Circuit& barrier(const std::vector<int>& qubits = {});

    /// What `then` adds acts only if `bits`, the first being the lowest, spell `value`; else what `otherwise` adds.
    /// `circuit.when({0}, 1, [](Circuit& c) { c.x(2); })`
    Circuit& when(const std::vector<int>& bits, std::uint64_t value, const Body& then, const Body& otherwise = {});

    /// The same for any condition, which holds unless it is 0.
    Circuit& when(const Classical& condition, const Body& then, const Body& otherwise = {});

    /// Loops, whose `body` is called once and whose instructions are held once.
    Circuit& repeat(std::int64_t count, const Body& body);
    Circuit& repeat_while(const Classical& condition, const Body& body);
    Circuit& for_each(const std::vector<std::int64_t>& values,
                      const std::function<void(Circuit&, const Classical& value)>& body);

    /// A condition is no plain number: `c[0] == 1` compares a bit's index. Write `Classical::bit(c[0]) == 1`.
    template <std::invocable<Circuit&> Then = Body>
    Circuit& when(int condition, Then then, const Body& otherwise = {}) = delete;
    Circuit& repeat_while(int condition, const Body& body) = delete;

    /// Leave the innermost loop, or its present turn. Running one that is in no loop is an InputError.
    Circuit& break_loop();
    Circuit& continue_loop();

    /// A variable with the type and the value of `initial`. It is part of no outcome, and one that a body adds ends
    /// with that body.
    Classical add_variable(std::string name, const Classical& initial);

    /// `place` is bits of the circuit, a variable, or one bit of either. `value` is converted to its type.
    Circuit& assign(const Classical& place, const Classical& value);

    /// Adds all of `other`, with its qubit j on `qubits[j]` and its bit j on `bits[j]`. An empty list means 0, 1, ...
    Circuit& append(const Circuit& other, const std::vector<int>& qubits = {}, const std::vector<int>& bits = {});

    /// @throws InputError if the circuit measures, resets or holds a channel.
    [[nodiscard]] Circuit inverse() const;

    /// With `count` control qubits before its own.
    /// @throws InputError if the circuit measures, resets or holds a channel.
    [[nodiscard]] Circuit controlled(int count = 1) const;

    /// As one gate, which diagrams, OpenQASM and noise rules call `name`. A whole power of it repeats its gates; any
    /// other needs its matrix, and so at most 8 qubits.
    /// @throws InputError if the circuit has no qubit, or measures, resets or holds a channel.
    [[nodiscard]] Gate to_gate(std::string name) const;

    /// With these parameters replaced by numbers; any others stay symbolic.
    /// @throws InputError for a name that is no parameter, or a value that its type cannot hold.
    [[nodiscard]] Circuit bind(const Bindings& bindings) const;

    /// Its matrix without the final measurements, composed layer by layer. Simulator::unitary_of() is faster.
    /// @throws InputError if the circuit measures midway, resets or holds a channel.
    /// @throws ResourceError if the matrix cannot fit.
    [[nodiscard]] Operator to_operator(const Bindings& bindings = {}) const;
    [[nodiscard]] DeviceOperator to_operator(const compute::Device& device, Precision precision = Precision::double_,
                                             const Bindings& bindings = {}) const;

private:
    friend struct circuits::Program;

    explicit Circuit(std::shared_ptr<circuits::Program> program);

    /// The program, once no copy shares it.
    circuits::Program& edit();

    Circuit& apply_to_each(const Gate& gate, const Qubits& qubits);
    Circuit& apply_under(std::vector<int> controls, const Gate& gate, int target);

    std::shared_ptr<circuits::Program> program_;
};

/// One statement of a circuit. What does not apply to it is empty.
struct Circuit::Instruction {
    /// That of its gate or its channel, or else of the builder call that adds it: "measure", "reset", "barrier",
    /// "when", "repeat_while", "for_each", "break_loop", "continue_loop", "add_variable" or "assign". It is "computed"
    /// for what only a file can hold, such as the call of a subroutine, or a gate whose angle depends on an outcome.
    std::string name = {};
    std::vector<int> qubits = {};
    std::vector<int> bits = {}; ///< That a measurement writes.
    std::optional<Gate> gate = {};
    std::optional<Channel> channel = {};
    std::vector<Classical> values = {}; ///< A condition; or a place or a variable, and then what it takes.
    std::vector<Instruction> body = {};
    std::vector<Instruction> otherwise = {};

    bool operator==(const Instruction& other) const;
};

/// Its diagram, as draw_text() gives it.
std::ostream& operator<<(std::ostream& stream, const Circuit& circuit);

/// On one line: `cx 0, 1`.
std::ostream& operator<<(std::ostream& stream, const Circuit::Instruction& instruction);

} // namespace kronket
