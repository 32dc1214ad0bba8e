// What the names in a program stand for: keywords, variables in their scopes, gates and subroutines.
#pragma once

#include "circuits/program/block.hpp"

#include <kronket/noise.hpp>

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kronket::qasm {

[[nodiscard]] bool is_keyword(std::string_view name, int version);

/// pi, tau or euler, in either spelling.
[[nodiscard]] std::optional<double> builtin_constant(std::string_view name);

/// The operation behind a built-in function; a dialect's spelling counts only with `dialects`.
[[nodiscard]] std::optional<circuits::Operation> builtin_function(std::string_view name, int version, bool dialects);

/// The number of operands of Quantinuum's hints `order2` to `order20` and `group2` to `group20`; 0 for any other name.
[[nodiscard]] int scheduling_hint_width(std::string_view name);

/// Nested scopes of named expressions. The names are views into the program's sources.
class Scopes {
public:
    struct Symbol {
        circuits::Expression expression;
        int depth = 0; ///< 0 for a global.
    };

    [[nodiscard]] int depth() const { return static_cast<int>(declared_.size()) - 1; }
    void open() { declared_.emplace_back(); }
    void close();

    /// False if the innermost scope already has the name.
    bool declare(std::string_view name, circuits::Expression expression);

    /// Adds a name that no scope has to the outermost.
    void declare_global(std::string_view name, circuits::Expression expression);

    [[nodiscard]] const Symbol* find(std::string_view name) const;

    /// The outermost scope alone.
    [[nodiscard]] Scopes globals() const;

    /// Sorted.
    [[nodiscard]] std::vector<std::string_view> names() const;

private:
    std::unordered_map<std::string_view, std::vector<Symbol>> symbols_;
    std::vector<std::vector<std::string_view>> declared_ = {{}};
};

/// The gates that a file can call: its own, then the built-in ones that its version, includes and dialects allow.
class GateNames {
public:
    struct Symbol {
        circuits::Callee callee;
        bool is_opaque = false;
        int unused_parameters = 0;           ///< How many of the last ones its body never reads.
        std::vector<double> values = {};     ///< Follow the parameters of each call.
        std::optional<Channel> channel = {}; ///< If set, a call is this and no gate.
    };

    GateNames(int version, bool strict);

    /// Makes the gates of a built-in file callable; false if it is no such file.
    bool include(std::string_view file);

    [[nodiscard]] const Symbol* find(std::string_view name);

    /// Whether the file defines a gate of this name, or declares it opaque.
    [[nodiscard]] bool is_defined(std::string_view name) const { return defined_.contains(name); }

    /// Whether the file has called a gate of a library, and has never defined it.
    [[nodiscard]] bool has_called_library() const;

    [[nodiscard]] bool has_called_u() const { return builtin_.contains("U"); }

    /// From now on, U has Qiskit's global phase, as it has for Braket.
    void use_brakets_u();

    /// Whether a definition of this name would clash. Outside strict mode it may replace a built-in gate.
    [[nodiscard]] bool is_taken(std::string_view name) const;
    void define(std::string_view name, Symbol symbol) { defined_[name] = std::move(symbol); }

    /// Why find() gave nothing, and what might have been meant.
    [[nodiscard]] std::string explain_unknown(std::string_view name) const;

private:
    [[nodiscard]] const gates::Entry* builtin(std::string_view name, unsigned libraries) const;

    int version_;
    bool strict_;
    unsigned libraries_;
    unsigned variants_; ///< For gates::find_variant().
    std::unordered_map<std::string_view, Symbol> defined_;
    std::unordered_map<std::string_view, Symbol> builtin_; ///< Those called so far, as they were spelt.
};

} // namespace kronket::qasm
