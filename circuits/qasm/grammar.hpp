// The grammar of OpenQASM 2 and 3, as functions that each read one construct and write its code.
#pragma once

#include "circuits/qasm/reader.hpp"

namespace kronket::qasm {

// literals.cpp

/// A number with its unit, if it has one, or a string of bits.
[[nodiscard]] Value read_literal(Reader& reader);

// expressions.cpp. Constant parts are computed at once; calls of subroutines become code before the statement.

[[nodiscard]] Expression read_expression(Reader& reader);

/// A name, a literal, a call or a parenthesis, with its subscripts.
[[nodiscard]] Expression read_postfix(Reader& reader);

/// An expression that can become a `type`. It warns where an integer division spoils a real number.
[[nodiscard]] Expression read_value(Reader& reader, const Type& type);

[[nodiscard]] Expression read_constant(Reader& reader, std::string_view what);

/// A positive constant.
[[nodiscard]] int read_size(Reader& reader);

/// `{a, b}`.
[[nodiscard]] Expression read_set(Reader& reader);

/// One index, range or set, after the opening bracket.
[[nodiscard]] Expression read_subscript(Reader& reader);

// folding.cpp

[[nodiscard]] Expression make_operation(Reader& reader, Operation operation, Expression a, Expression b,
                                        Location location);
[[nodiscard]] Expression make_cast(Reader& reader, Expression operand, const Type& type, Location location);
[[nodiscard]] Expression make_member(Reader& reader, std::vector<Expression> operands, Location location);
[[nodiscard]] Expression make_index(Reader& reader, std::vector<Expression> operands, Location location);
[[nodiscard]] Expression make_concatenation(Reader& reader, std::vector<Expression> operands, Location location);

/// The node, or its value if that is known now.
[[nodiscard]] Expression fold(Reader& reader, Node node);

/// Whether it is a constant, or a range or set of constants.
[[nodiscard]] bool is_known(const Expression& expression);

/// @throws InputError unless a `from` can be assigned to a `to`, arrays included.
void require_assignable(Reader& reader, const Type& from, const Type& to, Location location);

// declarations.cpp

[[nodiscard]] bool at_type(const Reader& reader);

/// Any classical type but an array.
[[nodiscard]] Type read_scalar_type(Reader& reader);

/// An array's type and shape, after the word `array`; an argument may give only its number of dimensions.
[[nodiscard]] circuits::Variable read_array_type(Reader& reader, bool is_argument);

/// `qubit[n] q`, `qreg q[n]` or `creg c[n]`: the name, and the type.
[[nodiscard]] std::pair<Token, Type> read_register(Reader& reader);

void read_register_declaration(Reader& reader);
void read_declaration(Reader& reader);
void read_alias(Reader& reader);

/// An assignment, or an expression on its own.
void read_assignment(Reader& reader);

// quantum.cpp

[[nodiscard]] Expression read_physical_qubit(Reader& reader);
void read_gate_call(Reader& reader);
void read_measure(Reader& reader);

/// `measure q`, whose outcome goes to `target`.
void read_measurement_into(Reader& reader, const Expression& target);
void read_reset(Reader& reader);
void read_barrier(Reader& reader);
void read_delay(Reader& reader);

/// A duration between square brackets, which is checked and has no effect.
void skip_duration(Reader& reader);

// definitions.cpp

void read_gate_definition(Reader& reader);
void read_opaque(Reader& reader);
void read_subroutine(Reader& reader);
void read_return(Reader& reader);

/// The arguments of a call, and the expression for its result.
[[nodiscard]] Expression read_call(Reader& reader, const Token& name, int subroutine);

// control.cpp

/// One statement, or several between braces, in a scope of their own.
void read_body(Reader& reader);
void read_if(Reader& reader);
void read_while(Reader& reader);
void read_for(Reader& reader);
void read_switch(Reader& reader);
void read_jump(Reader& reader);
void read_box(Reader& reader);

// statements.cpp

void read_statement(Reader& reader);

/// Statements between braces, in the current scope.
void read_braces(Reader& reader);

} // namespace kronket::qasm
