// Copies of programs: moved onto other qubits, with inputs bound, or with their classical part run.
#include "circuits/execution/interpreter.hpp"
#include "circuits/program/program.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

#include <unordered_map>

namespace kronket::circuits {
namespace {

using gates::Formula;

/// Copies the code of one program to the end of another.
class Copier {
public:
    struct Changes {
        std::span<const int> qubits = {};
        std::span<const int> bits = {};
        Bindings bindings = {};
        std::size_t shared_variables = 0; ///< The first variables of the source are these, which are all the target's.
    };

    Copier(Program& target, const Program& source, Changes changes)
        : target_(target), source_(source), changes_(std::move(changes)),
          first_variable_(static_cast<int>(target.variables.size() - changes_.shared_variables)),
          first_subroutine_(static_cast<int>(target.subroutines.size())) {}

    void run() {
        for (const std::string& name : source_.inputs) {
            if (!changes_.bindings.contains(name)) {
                target_.add_input(name, source_.input_types.at(name));
            }
        }
        std::ranges::copy(std::span(source_.variables).subspan(changes_.shared_variables),
                          std::back_inserter(target_.variables));
        for (const Subroutine& old : source_.subroutines) {
            Subroutine& fresh = target_.subroutines.emplace_back(Subroutine{
                old.name, old.result, old.num_arguments, variable(old.first_variable), variable(old.end_variable)});
            copy(old.body, fresh.body);
        }
        copy(source_.main, target_.main);
        for (const auto& [name, place] : source_.outputs) {
            target_.outputs.push_back({unused_output_name(name), copy(*place)});
        }
    }

private:
    static int moved(std::span<const int> places, int index) { return places.empty() ? index : places[index]; }

    [[nodiscard]] int variable(int index) const { return index == no_operand ? index : index + first_variable_; }

    [[nodiscard]] std::string unused_output_name(const std::string& stem) const {
        std::string name = stem;
        for (int suffix = 1; std::ranges::count(target_.outputs, name, &Output::name) > 0; ++suffix) {
            name = fmt::format("{}_{}", stem, suffix);
        }
        return name;
    }

    /// A location means something only among the files that it was numbered in.
    [[nodiscard]] Location location(Location old) const { return target_.sources == source_.sources ? old : 0; }

    Evaluator::Selected copy(const Evaluator::Selected& old) {
        Evaluator::Selected& known = selections_[old.get()];
        if (known == nullptr) {
            Selection selection = *old;
            if (selection.space == Selection::Space::elements) {
                selection.variable = variable(selection.variable);
            } else {
                for (int& item : selection.items) {
                    item = moved(selection.space == Selection::Space::qubits ? changes_.qubits : changes_.bits, item);
                }
                selection.find_run();
            }
            known = std::make_shared<const Selection>(std::move(selection));
        }
        return known;
    }

    Expression copy(const Node& old) {
        Node node = old;
        node.location = location(old.location);
        if (node.value.truncation) {
            node.value.truncation = location(*node.value.truncation);
        }
        if (node.form == Node::Form::fixed) {
            node.value.selection = copy(old.value.selection);
        } else if (node.form == Node::Form::variable) {
            node.slot = variable(old.slot);
        } else if (node.form == Node::Form::input) {
            node.value.formula = Formula::substitute(old.value.formula, changes_.bindings);
            if (!node.value.formula.is_symbolic()) {
                const std::string_view name = Formula::names(old.value.formula).front();
                return make_constant(input_value(name, node.type, node.value.formula.value()), node.location);
            }
        }
        for (Expression& operand : node.operands) {
            operand = operand == nullptr ? nullptr : copy(*operand);
        }
        return make_node(std::move(node));
    }

    void copy(const Block& from, Block& to) {
        const auto copy_operand = [&](Operand operand, std::span<const int> places = {}) {
            return operand == no_operand ? operand
                   : operand < 0         ? to.add(copy(from.node(operand)))
                                         : moved(places, operand);
        };
        const auto copy_list = [&](const Instruction& old) {
            std::vector<Operand> list;
            for (const Operand operand : from.qubits_of(old)) {
                list.push_back(copy_operand(operand, changes_.qubits));
            }
            return list;
        };
        for (const Instruction& old : from.code) {
            Instruction fresh{old.opcode, old.a, old.b, location(old.location)};
            const int next_operand = static_cast<int>(to.operands.size());
            switch (old.opcode) {
            case Opcode::gate: {
                std::vector<Operand> values;
                for (const Operand value : from.values_of(old)) {
                    values.push_back(value >= 0 ? to.add(from.numbers[value]) : copy_operand(value));
                }
                to.add_gate(to.intern(from.callees[old.a]), values, copy_list(old), fresh.location);
                continue;
            }
            case Opcode::channel:
                to.add_channel(from.channels[old.a].form, copy_list(old), fresh.location);
                continue;
            case Opcode::barrier:
                to.add_barrier(old.a == 0 ? changes_.qubits : copy_list(old), fresh.location);
                continue;
            case Opcode::measure:
            case Opcode::assign:
                fresh.b = copy_operand(old.b, changes_.bits);
                [[fallthrough]];
            case Opcode::reset:
            case Opcode::if_:
            case Opcode::while_:
            case Opcode::return_:
                fresh.a = copy_operand(old.a, changes_.qubits);
                break;
            case Opcode::declare:
            case Opcode::alias:
                fresh.a = variable(old.a);
                fresh.b = copy_operand(old.b);
                break;
            case Opcode::for_:
                fresh.a = next_operand;
                to.operands.push_back(copy_operand(from.operands[old.a]));
                to.operands.push_back(variable(from.operands[old.a + 1]));
                break;
            case Opcode::call:
                fresh.a = old.a + first_subroutine_;
                fresh.b = next_operand;
                to.operands.push_back(variable(from.operands[old.b]));
                for (int j = 1; j <= source_.subroutines[old.a].num_arguments; ++j) {
                    to.operands.push_back(copy_operand(from.operands[old.b + j]));
                }
                break;
            default:
                break;
            }
            to.emit(fresh);
        }
    }

    Program& target_;
    const Program& source_;
    Changes changes_;
    int first_variable_;
    int first_subroutine_;
    std::unordered_map<const Selection*, Evaluator::Selected> selections_;
};

/// A value as it is at the end of a run, or as it follows from the inputs.
Expression final_value(const Value& value) {
    const Expression known = value.formula.is_symbolic() ? make_input(value.formula) : make_constant(value);
    return make_node({.form = Node::Form::cast, .type = value.type, .operands = {known}});
}

Expression final_array(std::span<const Value> elements, std::span<const int> shape) {
    if (shape.empty()) {
        return final_value(elements.front());
    }
    Node set{.form = Node::Form::set, .type = elements.front().type};
    set.type.rank = static_cast<int>(shape.size());
    for (const std::size_t stride = elements.size() / shape.front(); !elements.empty();
         elements = elements.subspan(stride)) {
        set.operands.push_back(final_array(elements.first(stride), shape.subspan(1)));
    }
    return make_node(std::move(set));
}

/// For a program without variables: bits of the circuit stay, and each variable becomes its last value.
std::vector<Output> final_outputs(const Program& program, const Memory& memory) {
    std::vector<Output> outputs = program.outputs;
    for (auto& [name, place] : outputs) {
        const bool is_array = place->form == Node::Form::fixed && place->type.rank > 0;
        if (place->form == Node::Form::variable || is_array) {
            const int slot = is_array ? place->value.selection->variable : place->slot;
            const Variable& variable = program.variables[slot];
            std::vector<Value> elements = memory.variables[slot]; // None if the program ended before declaring it.
            elements.resize(is_array ? place->value.selection->items.size() : 1, Value::zero(variable.type));
            place = final_array(elements, variable.shape);
        }
    }
    return outputs;
}

void require_no_end(const Program& source) {
    if (source.has(Opcode::end_program)) {
        throw InputError("a circuit with an 'end' statement cannot be appended, since that would end the whole");
    }
}

} // namespace

void append_program(Program& target, const Program& source, std::span<const int> qubits, std::span<const int> bits) {
    require_no_end(source);
    Copier(target, source, {qubits, bits}).run();
}

void append_body(Program& target, const Program& body) {
    require_no_end(body);
    const std::size_t shared = target.variables.size();
    Copier(target, body, {.shared_variables = shared}).run();
    for (Variable& variable : std::span(target.variables).subspan(shared)) {
        variable.is_in_scope = false;
    }
}

Program bind_program(const Program& source, const Bindings& bindings) {
    source.require_inputs(bindings);
    Program target = source.outline();
    target.inputs.clear();
    target.input_types.clear();
    target.sources = source.sources;
    Copier(target, source, {.bindings = bindings}).run();
    return target;
}

std::optional<Program> flatten(const std::shared_ptr<const Program>& program) {
    Program flat = program->outline();
    Block& block = flat.main;
    Interpreter interpreter(program, {}, true);
    std::vector<Operand> values;
    while (true) {
        const Event event = interpreter.next();
        const std::vector<int>& qubits = interpreter.qubits();
        const BitTarget& target = interpreter.target();
        if (event == Event::stuck || interpreter.memory().bits_assigned || target.is_local()) {
            return std::nullopt;
        }
        switch (event) {
        case Event::gate:
            values.clear();
            for (const Angle& value : interpreter.invocation().formulas) {
                values.push_back(block.add(value));
            }
            block.add_gate(block.intern(*interpreter.invocation().callee), values, qubits, 0);
            break;
        case Event::measure:
            block.emit({Opcode::measure, qubits[0], target.index < 0 ? no_operand : target.index});
            if (target.index >= 0) {
                interpreter.await(target.index, qubits[0]);
            }
            break;
        case Event::reset:
            block.emit({Opcode::reset, qubits[0]});
            break;
        case Event::channel:
            block.add_channel(interpreter.channel(), qubits, 0);
            break;
        case Event::barrier:
            block.add_barrier(qubits, 0);
            break;
        default:
            flat.outputs = final_outputs(*program, interpreter.memory());
            return flat;
        }
    }
}

} // namespace kronket::circuits
