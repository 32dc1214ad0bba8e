// Gate calls and definitions as text.
#include "circuits/qasm/gate_writer.hpp"

#include "circuits/unfolding.hpp"

#include <kronket/qasm.hpp>

#include <fmt/format.h>

#include <cmath>

namespace kronket::qasm {
namespace {

using namespace circuits;
using gates::real_to_text;

/// U, u2 and u3 are never used in version 3, where Qiskit and the specification give them different phases.
bool is_native(const gates::Entry& entry, int version) {
    if (version == 2) {
        return (entry.libraries & (gates::qelib1 | gates::language2)) != 0;
    }
    return (entry.libraries & (gates::stdgates | gates::language3)) != 0 &&
           (entry.libraries & gates::only_version3) == 0;
}

std::string statement(std::string_view gate, std::span<const std::string> values, std::span<const std::string> qubits) {
    const std::string list = values.empty() ? "" : fmt::format("({})", fmt::join(values, ", "));
    return fmt::format("{}{}{}{};", gate, list, qubits.empty() ? "" : " ", fmt::join(qubits, ", "));
}

std::string control_modifiers(const std::vector<bool>& controls) {
    std::string text;
    for (auto first = controls.begin(); first != controls.end();) {
        const auto last = std::find(first, controls.end(), !*first);
        text += fmt::format("{}{} @ ", *first ? "ctrl" : "negctrl",
                            last - first > 1 ? fmt::format("({})", last - first) : "");
        first = last;
    }
    return text;
}

bool is_whole(double number) {
    return number == std::round(number) && std::abs(number) < 1e15;
}

std::vector<int> first_qubits(int count) {
    return Register{.size = count};
}

} // namespace

std::shared_ptr<const Definition> definition_of(const gates::Entry& entry) {
    const std::string_view qubits = std::string_view("a, b, c, d, e").substr(0, 3 * entry.num_qubits() - 2);
    const std::vector<int> zeros(entry.num_parameters());
    const Circuit circuit = parse(fmt::format("OPENQASM 3; gate defined({}) {} {{ {} }} defined({}) ${};",
                                              entry.parameters, qubits, entry.definition, fmt::join(zeros, ", "),
                                              fmt::join(first_qubits(entry.num_qubits()), ", $")));
    return Program::of(circuit)->main.callees.front().definition;
}

void GateWriter::append(std::string& text, std::string_view more) {
    bytes_ += more.size();
    if (bytes_ > limits_.file_bytes) {
        limit_passed("file_bytes", limits_.file_bytes, "bytes of OpenQASM to write");
    }
    text += more;
}

bool GateWriter::write(const Instruction& gate, std::span<const std::string> qubits, const Site& site) {
    const Callee& callee = site.block.callees[gate.a];
    const gates::Form& form = callee.form;
    std::vector<double> numbers;
    std::vector<std::string> values;
    bool is_plain = true;
    std::string powers;
    bool has_fraction = false;
    for (const Operand operand : site.block.values_of(gate)) {
        const Node* node = operand < 0 ? &site.block.node(operand) : nullptr;
        const bool is_number = node == nullptr || node->form == Node::Form::constant;
        const double number = node == nullptr ? site.block.numbers[operand] : node->value.to_real();
        if (is_number) {
            numbers.push_back(number);
        }
        is_plain = is_plain && (is_number || Spelling::is_plain(*node));
        if (!is_plain && spelling_.version() == 2) {
            return false;
        }
        const std::string text = is_number ? real_to_text(number) : spelling_.text(*node, site.parameters);
        if (std::ssize(values) < form.own_parameters) {
            values.push_back(text);
        } else if (is_number && is_whole(number)) {
            powers.insert(0, number == -1 ? "inv @ " : fmt::format("pow({:.0f}) @ ", number));
        } else {
            powers.insert(0, fmt::format("pow({}) @ ", text));
            has_fraction = true;
        }
    }
    // Qiskit's fractional power is not always the principal one, so that is worked out here where it can be.
    const bool is_numeric = std::ssize(numbers) == form.num_values();
    const bool is_sayable = spelling_.version() == 3 ? !(has_fraction && is_numeric) : !form.is_modified();
    if (is_sayable && spelling_.version() == 2 && form.entry != nullptr && form.own_qubits == 0 &&
        !site.anchor.empty()) {
        write_phase(values[0], site);
    } else if (is_sayable && name_of(callee)) {
        site.sink(statement(control_modifiers(form.controls) + powers + *name_of(callee), values, qubits));
    } else if (is_numeric) {
        write_out(callee, std::move(numbers), qubits, site);
    } else {
        return false;
    }
    return true;
}

const std::optional<std::string>& GateWriter::name_of(const Callee& callee) {
    const gates::Form& form = callee.form;
    const void* key = form.entry != nullptr    ? static_cast<const void*>(form.entry)
                      : form.custom != nullptr ? static_cast<const void*>(form.custom.get())
                                               : callee.definition.get();
    if (const auto found = names_.find(key); found != names_.end()) {
        return found->second;
    }
    if (form.entry != nullptr && is_native(*form.entry, spelling_.version())) {
        return names_[key] = form.entry->name;
    }
    auto name = form.own_qubits == 0 ? std::nullopt : define(callee);
    return names_[key] = std::move(name);
}

/// Qiskit binds a gate's parameters in the order of their names, so these sort as they are listed.
GateWriter::Signature GateWriter::signature(const gates::Form& form) {
    Signature names;
    const std::size_t digits = fmt::formatted_size("{}", std::max(form.own_parameters - 1, 0));
    for (int j = 0; j < form.own_parameters; ++j) {
        names.parameters.push_back(spelling_.local(fmt::format("p{:0{}}", j, digits)));
    }
    for (int j = 0; j < form.own_qubits; ++j) {
        names.qubits.push_back(spelling_.local(fmt::format("q{}", j)));
    }
    return names;
}

std::optional<std::string> GateWriter::define(const Callee& callee) {
    const gates::Form& form = callee.form;
    const Signature names = signature(form);
    std::string body;
    const Sink sink = [&](const std::string& line) { append(body, fmt::format("  {}\n", line)); };
    if (form.custom != nullptr) {
        write_custom(form, names, {{}, names.parameters, names.qubits[0], sink});
    } else {
        const Block& block =
            (form.entry == nullptr ? callee.definition : parsed_.emplace_back(definition_of(*form.entry)))->body;
        for (const Instruction& gate : block.code) {
            std::vector<std::string> qubits;
            for (const Operand qubit : block.qubits_of(gate)) {
                qubits.push_back(names.qubits[qubit]);
            }
            if (!write(gate, qubits, {block, names.parameters, names.qubits[0], sink})) {
                return std::nullopt;
            }
        }
    }
    // Under its own name, Qiskit takes one of its additions to qelib1.inc for its native gate.
    const bool is_qiskits =
        spelling_.version() == 2 && form.entry != nullptr && (form.entry->libraries & gates::qiskit) != 0;
    std::string name = is_qiskits ? std::string(form.entry->name) : spelling_.claim(form.name);
    std::string head = statement(name, names.parameters, names.qubits);
    head.pop_back();
    definitions_ += fmt::format("gate {} {{\n{}}}\n", head, body);
    return name;
}

void GateWriter::write_custom(const gates::Form& form, const Signature& names, const Site& site) {
    const bool is_rotation = form.own_parameters == 1;
    if (is_rotation && form.custom->targets.empty()) {
        write_phase(fmt::format("-{}/2", names.parameters[0]), site);
        return;
    }
    gates::decompose(*form.custom, [&](const gates::Piece& piece) {
        write_piece(piece, is_rotation && piece.name == "rz" ? names.parameters[0] : "", names.qubits, site);
    });
}

void GateWriter::write_out(const Callee& callee, std::vector<double> values, std::span<const std::string> qubits,
                           const Site& site) {
    Unfolding unfolding(limits_);
    const std::vector<Angle> formulas(values.begin(), values.end());
    unfolding.start({&callee, std::move(values), formulas, first_qubits(callee.form.num_qubits())});
    for (Step step = unfolding.next(); step != Step::end; step = unfolding.next()) {
        if (step == Step::gate) {
            gates::decompose(unfolding.action(),
                             [&](const gates::Piece& piece) { write_piece(piece, "", qubits, site); });
        }
    }
}

/// `angle`, unless it is empty, stands for the piece's own.
void GateWriter::write_piece(const gates::Piece& piece, const std::string& angle, std::span<const std::string> qubits,
                             const Site& site) {
    if (spelling_.version() == 2 && !piece.controls.empty()) {
        gates::remove_controls(piece, [&](const gates::Piece& part) { write_piece(part, "", qubits, site); });
        return;
    }
    std::vector<std::string> values;
    if (piece.angle) {
        values.push_back(angle.empty() ? real_to_text(*piece.angle) : angle);
    }
    if (spelling_.version() == 2 && piece.name == "gphase") {
        if (site.anchor.empty()) {
            loose_phase_ += *piece.angle;
        } else {
            write_phase(values[0], site);
        }
        return;
    }
    std::vector<bool> controls;
    std::vector<std::string> operands;
    for (const Action::Control& control : piece.controls) {
        controls.push_back(control.value);
        operands.push_back(qubits[control.qubit]);
    }
    for (const int qubit : piece.qubits) {
        operands.push_back(qubits[qubit]);
    }
    site.sink(statement(control_modifiers(controls).append(piece.name), values, operands));
}

/// Version 2 has no gphase, but u1 and rz differ by one.
void GateWriter::write_phase(const std::string& angle, const Site& site) const {
    if (spelling_.version() == 3) {
        site.sink(fmt::format("gphase({});", angle));
    } else {
        site.sink(fmt::format("u1(2*({})) {};", angle, site.anchor));
        site.sink(fmt::format("rz(-2*({})) {};", angle, site.anchor));
    }
}

std::string GateWriter::loose_phase(const std::string& qubit) {
    std::string text;
    if (loose_phase_ != 0) {
        write_phase(real_to_text(loose_phase_), {{}, {}, qubit, [&](const std::string& line) { text += line + '\n'; }});
    }
    return text;
}

} // namespace kronket::qasm
