// The fields of circuits and their parts, as cereal writes and reads them.
#include <kronket/serialization.hpp>

#include "backends/support/hash.hpp"
#include "circuits/execution/composite.hpp"
#include "circuits/program/program.hpp"
#include "gates/pauli/terms.hpp"

#include <kronket/error.hpp>
#include <kronket/version.hpp>

#include <cereal/archives/binary.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <fmt/format.h>

#include <sstream>
#include <typeinfo>

// Each of the plain structs names all its fields, so that a new one does not compile until it is named here.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define KRONKET_FIELDS(Struct, ...)                                                                                    \
    template <typename Archive>                                                                                        \
    void serialize(Archive& archive, Struct& whole) {                                                                  \
        auto& [__VA_ARGS__] = whole;                                                                                   \
        archive(__VA_ARGS__);                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace kronket {

KRONKET_FIELDS(Register, name, first, size)
KRONKET_FIELDS(Limits, file_bytes, nesting, register_width, expanded_gates, loop_turns, classical_steps, measurements)
KRONKET_FIELDS(PauliTerm, coefficient, paulis, qubits)
KRONKET_FIELDS(Action::Control, qubit, value)
KRONKET_FIELDS(Action, kind, targets, controls, entries, paulis, angle)

template <typename Archive>
void serialize(Archive& archive, Angle& angle) {
    const auto known = gates::Formula::terms(angle);
    std::vector<gates::Formula::Term> terms(known.begin(), known.end());
    double number = angle.is_symbolic() ? 0 : angle.value();
    archive(terms, number);
    if constexpr (Archive::is_loading::value) {
        angle = terms.empty() ? Angle(number) : gates::Formula::wrap(std::move(terms));
    }
}

template <typename Archive>
void serialize(Archive& archive, Operator& matrix) {
    std::vector<Complex> entries(matrix.entries().begin(), matrix.entries().end());
    archive(entries);
    if constexpr (Archive::is_loading::value) {
        matrix = Operator::from_entries(std::move(entries));
    }
}

template <typename Archive>
void serialize(Archive& archive, PauliSum& sum) {
    std::apply(archive, gates::PauliSumFields::of(sum));
}

namespace gates {

KRONKET_FIELDS(Formula::Term, kind, function, number, name)
KRONKET_FIELDS(ChannelForm, kind, num_qubits, odds, paulis, operators, name, parameters)
KRONKET_FIELDS(NoiseRules::AfterGate, channel, after, qubits)
KRONKET_FIELDS(NoiseRules::Readout, p1_given_0, p0_given_1, qubits)
KRONKET_FIELDS(NoiseRules, channels, readout)

template <typename Archive>
void serialize(Archive& archive, Form& form) {
    auto& [name, entry, custom, own_qubits, own_parameters, controls, num_powers] = form;
    std::ptrdiff_t row = entry == nullptr ? -1 : entry - table().data();
    archive(name, row, custom, own_qubits, own_parameters, controls, num_powers);
    if constexpr (Archive::is_loading::value) {
        entry = row < 0 ? nullptr : &table()[row];
    }
}

} // namespace gates

namespace circuits {

KRONKET_FIELDS(Type, kind, width, rank)
KRONKET_FIELDS(Selection, space, variable, element, items, shape, is_run)
KRONKET_FIELDS(Value, type, word, high, number, formula, selection, truncation)
KRONKET_FIELDS(Node, form, operation, is_place, is_writable, truncates_on_purpose, type, location, depth, slot,
               complement_width, value, operands, name)
KRONKET_FIELDS(Instruction, opcode, a, b, location)
KRONKET_FIELDS(Callee, form, definition)
KRONKET_FIELDS(ChannelCall, form, num_qubits)
KRONKET_FIELDS(Variable, name, type, shape, is_read_only, is_in_scope)
KRONKET_FIELDS(Subroutine, name, result, num_arguments, first_variable, end_variable, body)
KRONKET_FIELDS(Output, name, place)

template <typename Archive>
void serialize(Archive& archive, Block& block) {
    archive(block.code, block.operands, block.numbers, block.expressions, block.callees, block.channels);
}

template <typename Archive>
void serialize(Archive& archive, Definition& gate) {
    auto& [name, num_parameters, num_qubits, body, size, depth, sources, stands_for] = gate;
    archive(name, num_parameters, num_qubits, body, size, depth, stands_for);
}

template <typename Archive>
void serialize(Archive& archive, Program& program) {
    auto& [qubits, bits, inputs, types, variables, outputs, subroutines, main, limits, warnings, sources] = program;
    archive(qubits, bits, inputs, types, variables, outputs, subroutines, main, limits, warnings);
}

} // namespace circuits

namespace {

using GateContents = std::pair<circuits::Callee, std::vector<Angle>>;

// What each public type holds, and the way back.
// clang-format off
Angle contents(const Angle& angle) { return angle; }
PauliSum contents(const PauliSum& sum) { return sum; }
GateContents contents(const Gate& gate) { return {circuits::callee_of(gate), gates::Description::of(gate).values}; }
const gates::ChannelForm& contents(const Channel& channel) { return *gates::ChannelForm::of(channel); }
const gates::NoiseRules& contents(const NoiseModel& model) { return gates::NoiseRules::of(model); }
const circuits::Expression& contents(const Classical& value) { return circuits::Node::of(value); }
const circuits::Program& contents(const Circuit& circuit) { return *circuits::Program::of(circuit); }

Angle restored(Angle angle) { return angle; }
PauliSum restored(PauliSum sum) { return sum; }
Gate restored(GateContents gate) { return circuits::gate_of(gate.first, std::move(gate.second)); }
Channel restored(const gates::ChannelForm& form) { return form.to_channel(); }
NoiseModel restored(const gates::NoiseRules& rules) { return rules.to_model(); }
Classical restored(circuits::Expression node) { return circuits::Node::to_classical(std::move(node)); }
Circuit restored(circuits::Program program) { return std::move(program).to_circuit(); }
// clang-format on

constexpr std::size_t checksum_size = 16;

template <typename Value>
std::string checksum(std::string_view bytes) {
    const std::uint64_t kind = backends::hash_bytes(fmt::format("{} {}", KRONKET_VERSION, typeid(Value).name()));
    return fmt::format("{:0{}x}", backends::hash_bytes(bytes, kind), checksum_size);
}

} // namespace

template <typename Value>
std::string to_bytes(const Value& value) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive{stream}(contents(value));
    return checksum<Value>(stream.view()).append(stream.view());
}

template <typename Value>
Value from_bytes(std::string_view bytes) {
    if (bytes.size() < checksum_size || !bytes.starts_with(checksum<Value>(bytes.substr(checksum_size)))) {
        throw InputError("these bytes are damaged, or were not written for this type by Kronket " KRONKET_VERSION);
    }
    std::istringstream stream{std::string(bytes.substr(checksum_size))};
    std::remove_cvref_t<decltype(contents(std::declval<Value>()))> found;
    cereal::BinaryInputArchive{stream}(found);
    return restored(std::move(found));
}

template std::string to_bytes(const Angle&);
template Angle from_bytes(std::string_view);
template std::string to_bytes(const Gate&);
template Gate from_bytes(std::string_view);
template std::string to_bytes(const Channel&);
template Channel from_bytes(std::string_view);
template std::string to_bytes(const NoiseModel&);
template NoiseModel from_bytes(std::string_view);
template std::string to_bytes(const PauliSum&);
template PauliSum from_bytes(std::string_view);
template std::string to_bytes(const Classical&);
template Classical from_bytes(std::string_view);
template std::string to_bytes(const Circuit&);
template Circuit from_bytes(std::string_view);

} // namespace kronket
