// What a Circuit holds: its registers, variables and code. The builder and the OpenQASM reader both write it.
#pragma once

#include "circuits/program/block.hpp"

#include <kronket/circuit.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kronket::circuits {

struct Variable {
    std::string name;
    Type type;
    std::vector<int> shape = {}; ///< For an array; an argument of a subroutine may leave it open.
    bool is_read_only = false;
    bool is_in_scope = false; ///< Whether the builder's next statement may use it.
};

struct Subroutine {
    std::string name;
    Type result = {};
    int num_arguments = 0;
    int first_variable = 0; ///< Its arguments, and then its other variables, are a run of the program's.
    int end_variable = 0;
    Block body = {};
};

/// A variable or a bit register that a file declares as `output`.
struct Output {
    std::string name;
    Expression place; ///< To be evaluated at the end. Where flatten() has removed a variable, it is the last value.
};

struct Program {
    std::vector<Register> qubit_registers;
    std::vector<Register> bit_registers;
    std::vector<std::string> inputs;
    std::map<std::string, Type, std::less<>> input_types;
    std::vector<Variable> variables;
    std::vector<Output> outputs;
    std::vector<Subroutine> subroutines;
    Block main;
    Limits limits;
    std::vector<std::string> warnings;
    std::shared_ptr<const Sources> sources; ///< Null where no error could point into them.

    [[nodiscard]] static const std::shared_ptr<Program>& of(const Circuit& circuit) { return circuit.program_; }
    [[nodiscard]] Circuit to_circuit() && { return Circuit(std::make_shared<Program>(std::move(*this))); }

    [[nodiscard]] int num_qubits() const { return count(qubit_registers); }
    [[nodiscard]] int num_bits() const { return count(bit_registers); }

    /// Whether any statement, reached or not, has this opcode.
    [[nodiscard]] bool has(Opcode opcode) const;

    /// @throws ResourceError past the limit on width.
    const Register& add_register(std::vector<Register>& registers, std::string name, std::uint64_t size) const;

    /// Does nothing if there is one of this name.
    void add_input(std::string_view name, const Type& type);

    /// With the same registers, inputs, limits and warnings, and no code.
    [[nodiscard]] Program outline() const;

    /// @throws InputError for a name that is no input, or a value that its type cannot hold.
    void require_inputs(const Bindings& bindings) const;

    /// @throws InputError if a qubit is listed twice.
    void require_distinct(std::span<const int> qubits, std::string_view callee) const;

private:
    static int count(const std::vector<Register>& registers) {
        return registers.empty() ? 0 : registers.back().first + registers.back().size;
    }
};

/// @throws InputError unless each index is one of the circuit's `size` qubits or bits, as `noun` calls them.
void require_in_range(std::span<const int> indices, int size, std::string_view noun);

/// @throws InputError if a bit is listed twice.
void require_distinct_bits(std::span<const int> bits);

/// A qubit that is listed twice, or -1.
[[nodiscard]] int repeated_qubit(std::span<const int> qubits);

/// The register that holds a qubit or bit.
[[nodiscard]] const Register& register_of(const std::vector<Register>& registers, int index);

/// "q[3]".
[[nodiscard]] std::string label_of(const std::vector<Register>& registers, int index);

/// Adds the code of `source` to `target`, with its qubit j on `qubits[j]` and its bit j on `bits[j]`.
/// An empty list moves nothing. An output whose name is taken gets a suffix: `n_1`.
void append_program(Program& target, const Program& source, std::span<const int> qubits, std::span<const int> bits);

/// Adds the code of `body`, whose variables begin with those of `target`. Its others go out of scope.
void append_body(Program& target, const Program& body);

/// With some inputs replaced by their values.
[[nodiscard]] Program bind_program(const Program& source, const Bindings& bindings);

/// The same circuit as plain gates, measurements, resets, channels and barriers, with loops and subroutines written
/// out; nothing if it computes with its bits, or needs the value of an input for more than an angle.
[[nodiscard]] std::optional<Program> flatten(const std::shared_ptr<const Program>& program);

} // namespace kronket::circuits
