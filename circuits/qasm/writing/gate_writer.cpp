// Gate calls and definitions as text.
#include "circuits/qasm/writing/gate_writer.hpp"

#include "circuits/execution/unfolding.hpp"
#include "circuits/qasm/channels.hpp"

#include <kronket/qasm.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::string power_modifier(double exponent) {
    return exponent == -1       ? "inv @ "
           : is_whole(exponent) ? fmt::format("pow({:.0f}) @ ", exponent)
                                : fmt::format("pow({}) @ ", real_to_text(exponent));
}

bool is_global_phase(const gates::Form& form) {
    return form.entry != nullptr && form.own_qubits == 0;
}

/// Whether noise rules look inside it, unless one matches its own name.
bool is_transparent(const Callee& callee) {
    return callee.definition != nullptr && callee.definition->stands_for.empty();
}

/// The comment that gives a definition named `written` the standing of `callee` with noise rules.
std::string note_for(const Callee& callee, std::string_view written) {
    if (is_transparent(callee)) {
        return name_note(callee.form.name, written);
    }
    const std::string& name = callee.definition == nullptr ? callee.form.name : callee.definition->stands_for;
    return fmt::format("{}stands_for {}\n", note_mark, quoted_name(name));
}

std::vector<int> first_qubits(int count) {
    return Register{.size = count};
}

std::vector<std::string> labels_of(std::span<const Operand> qubits, std::span<const std::string> names) {
    std::vector<std::string> labels;
    for (const Operand qubit : qubits) {
        labels.push_back(names[qubit]);
    }
    return labels;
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
        is_plain = is_plain && (is_number || Speller::is_plain(*node));
        if (!is_plain && spelling_.version() == 2) {
            return false;
        }
        const std::string text = is_number ? real_to_text(number) : spelling_.text(*node, site.parameters);
        if (std::ssize(values) < form.own_parameters) {
            values.push_back(text);
        } else if (is_number && is_whole(number)) {
            powers.insert(0, power_modifier(number));
        } else {
            powers.insert(0, fmt::format("pow({}) @ ", text));
            has_fraction = true;
        }
    }
    // Qiskit's fractional power is not always the principal one, so that is worked out here where it can be.
    const bool is_numeric = std::ssize(numbers) == form.num_values();
    const bool is_sayable = spelling_.version() == 3 ? !(has_fraction && is_numeric) : !form.is_modified();
    if (is_sayable && spelling_.version() == 2 && is_global_phase(form) && !site.anchor.empty()) {
        write_phase(values[0], site);
    } else if (is_sayable && name_of(callee)) {
        site.sink(statement(control_modifiers(form.controls) + powers + *name_of(callee), values, qubits));
    } else if (is_numeric && !qubits.empty()) {
        site.sink(statement(single_out(callee, numbers), {}, qubits));
    } else if (is_numeric) {
        write_out(callee, std::move(numbers), qubits, site);
    } else {
        return false;
    }
    return true;
}

GateWriter::Key GateWriter::key_of(const Callee& callee) {
    const gates::Form& form = callee.form;
    return {form.entry != nullptr    ? static_cast<const void*>(form.entry)
            : form.custom != nullptr ? static_cast<const void*>(form.custom.get())
                                     : callee.definition.get(),
            form.name};
}

const std::optional<std::string>& GateWriter::name_of(const Callee& callee) {
    const gates::Form& form = callee.form;
    const Key key = key_of(callee);
    if (const auto found = names_.find(key); found != names_.end()) {
        return found->second;
    }
    if (is_global_phase(form) && spelling_.version() == 3) {
        return names_[key] = "gphase";
    }
    if (form.entry != nullptr && form.name == form.entry->name && is_native(*form.entry, spelling_.version())) {
        return names_[key] = form.name;
    }
    auto name = form.own_qubits == 0 ? std::nullopt : define(callee);
    return names_[key] = std::move(name);
}

/// Qiskit binds a gate's parameters in the order of their names, so these sort as they are listed.
GateWriter::Signature GateWriter::signature(int num_parameters, int num_qubits) {
    Signature names;
    const std::size_t digits = fmt::formatted_size("{}", std::max(num_parameters - 1, 0));
    for (int j = 0; j < num_parameters; ++j) {
        names.parameters.push_back(spelling_.local(fmt::format("p{:0{}}", j, digits)));
    }
    for (int j = 0; j < num_qubits; ++j) {
        names.qubits.push_back(spelling_.local(fmt::format("q{}", j)));
    }
    return names;
}

GateWriter::Sink GateWriter::into(std::string& body) {
    return [this, &body](const std::string& line) { append(body, fmt::format("  {}\n", line)); };
}

void GateWriter::add_definition(std::string_view note, std::string_view name, const Signature& names,
                                std::string_view body) {
    std::string head = statement(name, names.parameters, names.qubits);
    head.pop_back();
    append(definitions_, fmt::format("{}gate {} {{\n", note, head));
    definitions_.append(body).append("}\n");
}

std::optional<std::string> GateWriter::define(const Callee& callee) {
    const gates::Form& form = callee.form;
    const Signature names = signature(form.own_parameters, form.own_qubits);
    const bool is_respelt = form.entry != nullptr && form.name != form.entry->name;
    std::string body;
    const Sink sink = into(body);
    if (form.custom != nullptr) {
        write_custom(form, names, {{}, names.parameters, names.qubits[0], sink});
    } else if (is_respelt) {
        const std::optional<std::string>& usual = name_of({gates::Form::of(*form.entry)});
        if (!usual) {
            return std::nullopt;
        }
        sink(statement(*usual, names.parameters, names.qubits));
    } else {
        const Block& block =
            (form.entry == nullptr ? callee.definition : parsed_.emplace_back(definition_of(*form.entry)))->body;
        for (const Instruction& gate : block.code) {
            if (!write(gate, labels_of(block.qubits_of(gate), names.qubits),
                       {block, names.parameters, names.qubits[0], sink})) {
                return std::nullopt;
            }
        }
    }
    // Under its own name, Qiskit takes one of its additions to qelib1.inc for its native gate.
    const bool is_qiskits = spelling_.version() == 2 && form.entry != nullptr && !is_respelt &&
                            (form.entry->libraries & gates::qiskit) != 0;
    std::string name = is_qiskits ? form.name : spelling_.claim(form.name);
    add_definition(note_for(callee, name), name, names, body);
    return name;
}

std::string GateWriter::single_out(const Callee& callee, const std::vector<double>& values) {
    const gates::Form& form = callee.form;
    const auto key = std::tuple(key_of(callee), form.controls, values);
    if (const auto found = calls_.find(key); found != calls_.end()) {
        return found->second;
    }
    const Signature names = signature(0, form.num_qubits());
    std::string body;
    if (is_transparent(callee) && !form.is_modified()) {
        write_with_values(*callee.definition, values, names, into(body));
    } else {
        write_out(callee, values, names.qubits, {{}, {}, names.qubits[0], into(body)});
    }
    const std::string name = spelling_.claim((form.is_modified() ? "modified_" : "fixed_") + form.name);
    std::string note = note_for(callee, name);
    if (is_transparent(callee) && form.is_modified()) { // The body has lost the gates inside, which rules may match.
        Callee bare = callee;
        bare.form.controls.clear();
        bare.form.num_powers = 0;
        std::string call = single_out(bare, {values.begin(), values.begin() + form.own_parameters});
        for (const double exponent : std::span(values).subspan(form.own_parameters)) {
            call.insert(0, power_modifier(exponent));
        }
        note = fmt::format("{}equals {}{}\n", note_mark, control_modifiers(form.controls), call);
    }
    add_definition(note, name, names, body);
    return calls_[key] = name;
}

/// The body of `gate` with numbers for all its parameters, and likewise for the definitions that it calls.
void GateWriter::write_with_values(const Definition& gate, const std::vector<double>& values, const Signature& names,
                                   const Sink& sink) {
    const std::vector<Angle> formulas(values.begin(), values.end());
    Budget budget(limits_);
    for (const Instruction& inner : gate.body.code) {
        Evaluator evaluator({.parameters = values, .formulas = formulas}, budget, 0);
        Invocation call;
        call.load(gate.body, inner, evaluator);
        const std::vector<std::string> qubits = labels_of(gate.body.qubits_of(inner), names.qubits);
        if (is_transparent(*call.callee)) {
            sink(statement(single_out(*call.callee, call.values), {}, qubits));
            continue;
        }
        Block block;
        std::vector<Operand> numbers;
        numbers.reserve(call.values.size());
        for (const double value : call.values) {
            numbers.push_back(block.add(value));
        }
        block.add_gate(block.intern(*call.callee), numbers, gate.body.qubits_of(inner), 0);
        write(block.code.front(), qubits, {block, {}, names.qubits[0], sink});
    }
}

std::string GateWriter::channel(const gates::ChannelForm& form, std::span<const std::string> qubits) {
    const NoiseText noise = to_text(form, qubits.size());
    if (spelling_.version() == 3) {
        return fmt::format("#pragma {} noise {} {}", noise.is_brakets ? "braket" : "kronket", noise.text,
                           fmt::join(qubits, ", "));
    }
    std::string& name = channels_[{noise.text, qubits.size()}];
    if (name.empty()) {
        name = spelling_.claim(form.name);
        const Signature names = signature(0, static_cast<int>(qubits.size()));
        append(definitions_,
               fmt::format("{}noise {}\nopaque {}\n", note_mark, noise.text, statement(name, {}, names.qubits)));
    }
    return statement(name, {}, qubits);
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
void GateWriter::write_phase(const std::string& angle, const Site& site) {
    if (spelling_.version() == 3) {
        site.sink(fmt::format("gphase({});", angle));
        return;
    }
    if (phase_gate_.empty()) {
        phase_gate_ = spelling_.claim("gphase");
        const Signature names = signature(1, 1);
        add_definition(fmt::format("{}global_phase\n", note_mark), phase_gate_, names,
                       fmt::format("  u1(2*{0}) {1};\n  rz(-2*{0}) {1};\n", names.parameters[0], names.qubits[0]));
    }
    site.sink(fmt::format("{}({}) {};", phase_gate_, angle, site.anchor));
}

std::string GateWriter::loose_phase(const std::string& qubit) {
    std::string text;
    if (loose_phase_ != 0 && !qubit.empty()) {
        write_phase(real_to_text(loose_phase_), {{}, {}, qubit, [&](const std::string& line) { text += line + '\n'; }});
    }
    return text;
}

} // namespace kronket::qasm
