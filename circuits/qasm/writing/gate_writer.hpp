// Writes gate calls in terms that both Kronket and Qiskit read alike, and defines the gates that they need.
// Each call stays one call, and a comment on its definition tells Kronket what noise rules are to take it for.
#pragma once

#include "circuits/qasm/writing/spelling.hpp"
#include "gates/decomposition/synthesis.hpp"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>

namespace kronket::qasm {

/// The body of an entry of the gate table, as a gate that a file defines.
[[nodiscard]] std::shared_ptr<const circuits::Definition> definition_of(const gates::Entry& entry);

/// The writer of one program's gate calls, and of the definitions that they need.
class GateWriter {
public:
    /// Takes one statement.
    using Sink = std::function<void(const std::string&)>;

    /// Where a call stands.
    struct Site {
        const circuits::Block& block;
        std::span<const std::string> parameters; ///< Of the gate being defined.
        std::string anchor;                      ///< A qubit that can carry a global phase in version 2, if any.
        Sink sink;
    };

    GateWriter(Speller& spelling, const Limits& limits) : spelling_(spelling), limits_(limits) {}

    /// False if version 2 cannot express it, which happens only inside a definition.
    bool write(const circuits::Instruction& gate, std::span<const std::string> qubits, const Site& site);

    /// A pragma in version 3, and in version 2 a call of an opaque gate, so that no other tool drops it unseen.
    [[nodiscard]] std::string channel(const gates::ChannelForm& form, std::span<const std::string> qubits);

    /// The global phase of version 2 that had no anchor, written on `qubit`.
    [[nodiscard]] std::string loose_phase(const std::string& qubit);

    [[nodiscard]] const std::string& definitions() const { return definitions_; }

    /// Adds to a text of the file.
    /// @throws ResourceError once the file is too long to be read again.
    void append(std::string& text, std::string_view more);

private:
    /// What a gate is, and the name that it is called by.
    using Key = std::pair<const void*, std::string>;

    struct Signature {
        std::vector<std::string> parameters;
        std::vector<std::string> qubits;
    };

    [[nodiscard]] static Key key_of(const circuits::Callee& callee);

    /// Nothing if version 2 cannot define it.
    const std::optional<std::string>& name_of(const circuits::Callee& callee);
    std::optional<std::string> define(const circuits::Callee& callee);
    Signature signature(int num_parameters, int num_qubits);
    void add_definition(std::string_view note, std::string_view name, const Signature& names, std::string_view body);
    Sink into(std::string& body);

    /// The name of a gate without parameters that is this one call, modifiers included.
    std::string single_out(const circuits::Callee& callee, const std::vector<double>& values);
    void write_with_values(const circuits::Definition& gate, const std::vector<double>& values, const Signature& names,
                           const Sink& sink);
    void write_custom(const gates::Form& form, const Signature& names, const Site& site);

    void write_out(const circuits::Callee& callee, std::vector<double> values, std::span<const std::string> qubits,
                   const Site& site);
    void write_piece(const gates::Piece& piece, const std::string& angle, std::span<const std::string> qubits,
                     const Site& site);
    void write_phase(const std::string& angle, const Site& site);

    Speller& spelling_;
    Limits limits_;
    std::map<Key, std::optional<std::string>> names_;
    std::map<std::tuple<Key, std::vector<bool>, std::vector<double>>, std::string> calls_; ///< By controls and values.
    std::map<std::pair<std::string, std::size_t>, std::string> channels_;                  ///< By text and width.
    std::string phase_gate_;
    std::vector<std::shared_ptr<const circuits::Definition>> parsed_; ///< Kept, so that no address in names_ is reused.
    std::string definitions_;
    std::uint64_t bytes_ = 0;
    double loose_phase_ = 0;
};

} // namespace kronket::qasm
