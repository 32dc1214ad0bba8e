// A Definition as the inside of a Gate.
#include "circuits/execution/composite.hpp"

#include "circuits/execution/invocation.hpp"

#include <kronket/circuit.hpp>

#include <map>

namespace kronket::circuits {
namespace {

bool is_same_gate(const Definition& a, const Definition& b);

bool is_same_call(const Block& a, const Instruction& x, const Block& b, const Instruction& y) {
    const auto value = [](const Block& block, Operand operand) {
        return operand >= 0 ? make_constant(Value::real(block.numbers[operand])) : block.expressions[~operand];
    };
    const Callee& first = a.callees[x.a];
    const Callee& second = b.callees[y.a];
    return first.form == second.form && std::ranges::equal(a.qubits_of(x), b.qubits_of(y)) &&
           std::ranges::equal(a.values_of(x), b.values_of(y),
                              [&](Operand p, Operand q) { return is_same(value(a, p), value(b, q)); }) &&
           (first.definition == second.definition || is_same_gate(*first.definition, *second.definition));
}

bool is_same_gate(const Definition& a, const Definition& b) {
    return a.stands_for == b.stands_for &&
           std::ranges::equal(a.body.code, b.body.code, [&](const Instruction& x, const Instruction& y) {
               return is_same_call(a.body, x, b.body, y);
           });
}

/// The one kind of composite gate.
class DefinedGate final : public gates::Composite {
public:
    explicit DefinedGate(std::shared_ptr<const Definition> definition) : definition_(std::move(definition)) {}

    [[nodiscard]] static const std::shared_ptr<const Definition>& definition_of(const Composite& composite) {
        return static_cast<const DefinedGate&>(composite).definition_;
    }

    [[nodiscard]] Operator matrix(const Gate& gate) const override {
        return Circuit(gate.num_qubits()).apply(gate, Register{.size = gate.num_qubits()}).to_operator();
    }

    [[nodiscard]] bool equals(const Composite& other) const override {
        return definition_ == definition_of(other) || is_same_gate(*definition_, *definition_of(other));
    }

private:
    std::shared_ptr<const Definition> definition_;
};

} // namespace

Callee callee_of(const Gate& gate) {
    const auto& [form, values, composite] = gates::Description::of(gate);
    return {form, composite == nullptr ? nullptr : DefinedGate::definition_of(*composite)};
}

Gate gate_of(const Callee& callee, std::vector<Angle> values) {
    auto composite = callee.definition == nullptr ? nullptr : std::make_shared<const DefinedGate>(callee.definition);
    return gates::Description{callee.form, std::move(values), std::move(composite)}.to_gate();
}

Gate define_gate(std::string name, int num_qubits, const Block& block, const Limits& limits) {
    auto definition = std::make_shared<Definition>(Definition{.name = name, .num_qubits = num_qubits});
    Block& body = definition->body;
    std::vector<Angle> formulas;
    std::map<std::string, Operand> parameters; // By the text of their formulas.
    const auto operand_of = [&](const Angle& angle) {
        if (!angle.is_symbolic()) {
            return body.add(angle);
        }
        const auto counted = [](std::string_view input) {
            return std::to_string(input.size()).append(":").append(input);
        };
        const auto [known, is_new] = parameters.try_emplace(gates::Formula::to_text(angle, counted));
        if (is_new) {
            formulas.push_back(angle);
            known->second = body.add(
                make_node({.form = Node::Form::parameter, .type = {Kind::real}, .slot = definition->num_parameters++}));
        }
        return known->second;
    };
    for (const Instruction& gate : block.code) {
        if (gate.opcode != Opcode::gate) {
            continue;
        }
        Invocation call{.callee = &block.callees[gate.a]};
        std::vector<Operand> values;
        for (const Operand value : block.values_of(gate)) {
            call.values.push_back(value >= 0 ? block.numbers[value] : 0);
            call.formulas.push_back(value >= 0 ? Angle(block.numbers[value]) : block.node(value).value.formula);
            values.push_back(operand_of(call.formulas.back()));
        }
        body.add_gate(body.intern(*call.callee), values, block.qubits_of(gate), 0);
        definition->size += call.size();
        if (const auto& inner = call.callee->definition) {
            definition->depth = std::max(definition->depth, inner->depth + 1);
        }
    }
    Budget(limits).require_nesting(definition->depth);
    gates::Form form{.name = std::move(name), .own_qubits = num_qubits, .own_parameters = definition->num_parameters};
    return gate_of({std::move(form), std::move(definition)}, std::move(formulas));
}

} // namespace kronket::circuits
