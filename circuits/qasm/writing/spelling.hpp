// How the names and expressions of a program are written in one version of OpenQASM.
#pragma once

#include "circuits/program/program.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace kronket::qasm {

/// The source of the text for each name and expression of one program.
class Speller {
public:
    /// A diagram keeps names as they were given, though they may then clash or be invalid.
    enum class Names { valid, as_given };

    Speller(const circuits::Program& program, int version, Names names = Names::valid);

    [[nodiscard]] int version() const { return version_; }

    /// A name like `wanted` that is valid in this version, and that nothing else has.
    [[nodiscard]] std::string claim(std::string_view wanted);

    /// The same name whenever `wanted` is the same: for the parameters and operands of gates.
    [[nodiscard]] const std::string& local(const std::string& wanted);

    [[nodiscard]] const std::vector<Register>& qubit_registers() const { return qubit_registers_; }
    [[nodiscard]] const std::vector<Register>& bit_registers() const { return bit_registers_; }
    [[nodiscard]] const std::string& input(std::string_view name) const { return inputs_.find(name)->second; }

    /// How the variable is referred to, which may differ from how it is declared.
    [[nodiscard]] std::string& variable(int index) { return variables_[index]; }

    /// `parameters` are the names of those of the gate being defined.
    [[nodiscard]] std::string text(const circuits::Node& node, std::span<const std::string> parameters = {});

    [[nodiscard]] std::string condition(const circuits::Node& node);

    /// As OpenQASM 3 in either version, and needing no alias: for a comment.
    [[nodiscard]] std::string standalone_text(const circuits::Node& node);

    /// Whether version 2 has the operations of this gate parameter.
    [[nodiscard]] static bool is_plain(const circuits::Node& node);

    /// The `let` statements that text() has relied on.
    [[nodiscard]] const std::string& aliases() const { return alias_lines_; }

private:
    struct Text {
        std::string text;
        int precedence = circuits::OperationInfo::call_precedence;

        [[nodiscard]] std::string within(int context) const;
    };

    Text write(const circuits::Node& node);
    Text write_beside(const circuits::Node& node, circuits::Operation operation, const circuits::Node& other);
    Text write_operation(const circuits::Node& node);
    Text write_member(const circuits::Node& node);
    std::string write_list(std::span<const circuits::Expression> nodes, std::string_view separator);
    std::string write_selection(const circuits::Selection& selection);
    static Text write_constant(const circuits::Value& value);

    int version_;
    Names names_;
    bool joins_in_place_; ///< Rather than in an alias.
    std::set<std::string, std::less<>> taken_;
    std::map<std::string, int, std::less<>> suffixes_;
    std::map<std::string, std::string, std::less<>> locals_;
    std::map<std::string, std::string, std::less<>> inputs_;
    std::vector<Register> qubit_registers_;
    std::vector<Register> bit_registers_;
    std::vector<std::string> variables_;
    std::span<const std::string> parameters_;
    std::map<std::string, std::string> aliases_; ///< By what they stand for.
    std::string alias_lines_;
};

/// For `bits == number`, those bits of the circuit and that number; else nulls.
[[nodiscard]] std::pair<const circuits::Selection*, const circuits::Value*> as_equality(const circuits::Node& node);

/// In quotes, with `%` and two hexadecimal digits for each byte that a comment or a string might not hold.
[[nodiscard]] std::string quoted_name(std::string_view name);

/// The line that tells Kronket the name behind the one written next; nothing if they are the same.
[[nodiscard]] std::string name_note(std::string_view given, std::string_view written);

/// A whole number of any width, in decimal.
[[nodiscard]] std::string to_decimal(const circuits::Value& value);

} // namespace kronket::qasm
