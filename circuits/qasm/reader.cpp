// Moving through tokens, and saying what is wrong with them.
#include "circuits/qasm/reader.hpp"

#include "backends/support/text.hpp"
#include "circuits/execution/composite.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace kronket::qasm {
namespace {

constexpr std::size_t max_warnings = 20;

std::string describe_bad_character(std::string_view character) {
    if (character == text::replacement) {
        return "this is not valid text; outside comments, the file must be UTF-8 or UTF-16";
    }
    const char32_t code = text::first_character(character).code;
    if (code == 0) {
        return "unexpected zero byte; is this a binary file, or UTF-16 without a byte order mark?";
    }
    return fmt::format("unexpected character {} (U+{:04X})", text::quote(character), static_cast<unsigned>(code));
}

/// A definition whose body is one call of `gate`.
circuits::Callee define_given_gate(const std::string& name, const Gate& gate) {
    const int num_qubits = gate.num_qubits();
    if (num_qubits == 0 || std::ranges::any_of(gates::Description::of(gate).values, &Angle::is_symbolic)) {
        throw InputError(
            fmt::format("the gate given as {} must act on a qubit and have no symbolic parameter", text::quote(name)));
    }
    return circuits::callee_of(Circuit(num_qubits).apply(gate, Register{.size = num_qubits}).to_gate(name));
}

} // namespace

Reader::Reader(const Options& options, int version, std::shared_ptr<circuits::Sources> sources)
    : options(options), version(version), sources(std::move(sources)), budget(options.limits), body{&program.main},
      gates(version, options.strict) {
    program.limits = options.limits;
    for (const auto& [name, gate] : options.gates) {
        gates.define(name, {define_given_gate(name, gate)});
    }
}

void Reader::open(const circuits::Sources::File& file) {
    cursor = {.lexer = Lexer(file, version == 3 || !options.strict)};
    take();
}

Token Reader::take() {
    const Token taken = std::exchange(cursor.token, cursor.lexer.next());
    cursor.previous_end = taken.end();
    open_braces += taken.text == "{" ? 1 : taken.text == "}" ? -1 : 0;
    switch (token().kind) {
    case Token::Kind::bad_character:
        fail(here(), describe_bad_character(token().text));
    case Token::Kind::open_string:
        fail(here(), "this string is not closed on its line");
    case Token::Kind::open_comment:
        fail(here(), "this comment is never closed");
    default:
        return taken;
    }
}

void Reader::expect(std::string_view text) {
    if (!accept(text)) {
        fail_expecting(fmt::format("'{}'", text));
    }
}

Token Reader::take_name(std::string_view what) {
    if (token().kind != Token::Kind::name) {
        fail_expecting(what);
    }
    if (is_keyword(token().text, version)) {
        fail(here(), fmt::format("expected {}, but {} is a keyword", what, text::quote(token().text)));
    }
    if (version == 2 && (token().text[0] < 'a' || token().text[0] > 'z')) {
        require_dialect(here(), "a name that does not start with a small letter");
    }
    return take();
}

void Reader::fail(Location location, const std::string& message) {
    blamed = location == 0 ? blamed : location;
    throw InputError(message);
}

void Reader::fail_expecting(std::string_view what) {
    // What is missing at the end of a line is reported there, and not at whatever the next line starts with.
    const bool is_end = token().kind == Token::Kind::end;
    const bool at_line_end = is_end || (what == "';'" && cursor.lexer.has_line_break(cursor.previous_end, here()));
    fail(at_line_end && cursor.previous_end != 0 ? cursor.previous_end : here(),
         fmt::format("expected {}, but found {}", what,
                     !is_end          ? text::quote(token().text)
                     : cursor.is_line ? "the end of the line"
                                      : "the end of the file"));
}

void Reader::warn(Location location, std::string_view message) {
    if (program.warnings.size() >= max_warnings) {
        return;
    }
    const text::Diagnostic found = sources->describe(location, message);
    std::string warning = fmt::format("{}: {}", found.place, found.message);
    if (std::ranges::find(program.warnings, warning) == program.warnings.end()) {
        program.warnings.push_back(std::move(warning));
    } else {
        budget.spend_steps(location / 16); // Finding the line was not free, and a loop may come here often.
    }
}

void Reader::require_dialect(Location location, std::string_view what) {
    if (options.strict) {
        fail(location, fmt::format("{} is not part of OpenQASM {}, and strict mode refuses it", what, version));
    }
}

void Reader::require_global(Location location, std::string_view what) {
    if (scopes.depth() > 0) {
        fail(location, fmt::format("{} must be at the top level of the program", what));
    }
}

Override<int> Reader::nest() {
    if (static_cast<std::uint64_t>(nesting) >= options.limits.nesting) {
        blamed = here();
        budget.require_nesting(nesting + 1);
    }
    return {nesting, nesting + 1};
}

void Reader::declare(const Token& name, Expression expression) {
    const bool is_callable = subroutines.contains(name.text) || (options.strict && gates.is_taken(name.text));
    if ((is_callable && scopes.depth() == 0) || !scopes.declare(name.text, std::move(expression))) {
        fail(name.location, fmt::format("{} is already declared", text::quote(name.text)));
    }
}

Expression Reader::add_variable(circuits::Variable variable, bool is_writable) {
    std::uint64_t elements = 1 + static_cast<std::uint64_t>(std::max(variable.type.width, 0)) / 1024;
    for (const int extent : variable.shape) {
        budget.require_width(elements *= extent, "elements in variables");
    }
    budget.require_width(num_elements += elements, "elements in variables");
    Node node{.form = Node::Form::variable,
              .is_place = true,
              .is_writable = is_writable,
              .type = variable.type,
              .slot = static_cast<int>(program.variables.size()),
              .name = variable.name};
    program.variables.push_back(std::move(variable));
    return make_node(std::move(node));
}

} // namespace kronket::qasm
