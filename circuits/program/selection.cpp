// The evaluator's work on places: indexing, slicing and joining them, reading them and writing them.
#include "circuits/program/evaluator.hpp"

#include "backends/support/bits.hpp"
#include "backends/support/text.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <numeric>

namespace kronket::circuits {
namespace {

using Space = Selection::Space;

Type type_of_bits(const Selection& selection) {
    return {Kind::bits, selection.shape.empty() ? 0 : selection.shape.front()};
}

/// A negative index counts from the end.
int position_in(const Node& whole, int extent, std::int64_t index) {
    if (index >= -extent && index < extent) {
        return static_cast<int>(index < 0 ? index + extent : index);
    }
    const std::string_view noun = whole.type.rank > 0 ? "element" : whole.type.kind == Kind::qubits ? "qubit" : "bit";
    const std::string name = whole.name.empty() ? "the value" : text::quote(whole.name);
    const std::string valid = extent == 0 ? "" : fmt::format(" (0 to {})", extent - 1);
    throw InputError(fmt::format("index {} is outside {}{}, which has {}{}", index,
                                 whole.type.kind == Kind::qubits ? "register " : "", name, text::count(extent, noun),
                                 valid));
}

std::string describe(const std::vector<int>& shape) {
    return shape.empty() ? "a single value" : fmt::format("an array of {}", fmt::join(shape, " by "));
}

} // namespace

Memory Memory::with_bits(int count) {
    const std::vector<std::uint64_t> zeros((count + 63) / 64);
    return {.bits = zeros, .awaited = std::vector<int>(count, settled), .unchecked = zeros};
}

void Memory::set_bit(int index, bool value) {
    std::uint64_t& word = bits[index / 64];
    word = value ? word | bit(index % 64) : word & ~bit(index % 64);
    awaited[index] = settled;
    unchecked[index / 64] |= bit(index % 64);
}

Selection Evaluator::all_bits(const Type& type, int variable, int element) {
    budget_.spend_steps(type.num_bits() / 64);
    Selection bits{Space::bits, variable, element, std::vector<int>(type.num_bits()), {type.num_bits()}};
    std::iota(bits.items.begin(), bits.items.end(), 0);
    return bits;
}

Value& Evaluator::element(int variable, int index) {
    Value& value = scope_.memory->variables[variable][index];
    if (value.type.kind > Kind::bits) {
        const std::uint64_t weight = 2 * static_cast<std::uint64_t>(variable) + 1;
        digest_ += weight * (value.word + std::bit_cast<std::uint64_t>(value.number.real()));
    }
    return value;
}

Evaluator::Selected Evaluator::select(const Node& place) {
    switch (place.form) {
    case Node::Form::fixed:
        return place.value.selection;
    case Node::Form::variable: {
        const Selected& other = element(place.slot, 0).selection;
        return other != nullptr ? other
                                : std::make_shared<const Selection>(Selection{Space::elements, place.slot, 0, {0}});
    }
    case Node::Form::concatenation:
        return concatenate(place);
    default:
        const Selected whole = select(*place.operands[0]);
        if (whole->space == Space::elements && whole->shape.empty()) {
            const int index = whole->items[0];
            const Type type = element(whole->variable, index).type;
            if (place.operands[1]->is_single()) { // One bit, found without listing the others.
                return std::make_shared<const Selection>(
                    Selection{Space::bits, whole->variable, index,
                              positions(*place.operands[1], type.num_bits(), *place.operands[0])});
            }
            return subscript(all_bits(type, whole->variable, index), place);
        }
        return subscript(*whole, place);
    }
}

std::vector<int> Evaluator::positions(const Node& subscript, int extent, const Node& whole) {
    const auto position = [&](const Node& index) { return position_in(whole, extent, integer(index)); };
    if (subscript.is_single()) {
        return {position(subscript)};
    }
    std::vector<int> result;
    if (subscript.form == Node::Form::set) {
        for (const Expression& index : subscript.operands) {
            result.push_back(position(*index));
        }
        return result;
    }
    const auto& parts = subscript.operands;
    const std::int64_t step = parts[1] == nullptr ? 1 : integer(*parts[1]);
    const int start = parts[0] != nullptr ? position(*parts[0]) : step > 0 ? 0 : extent - 1;
    const int stop = parts[2] != nullptr ? position(*parts[2]) : step > 0 ? extent - 1 : 0;
    blame(subscript.location);
    const Sequence range = Sequence::between(start, step, stop);
    if (range.size == 0 || extent == 0) {
        throw InputError(fmt::format("the slice from {} to {} in steps of {} is empty", start, stop, step));
    }
    for (std::uint64_t j = 0; j < range.size; ++j) {
        result.push_back(static_cast<int>(start + static_cast<std::int64_t>(j) * step));
    }
    return result;
}

Evaluator::Selected Evaluator::subscript(const Selection& whole, const Node& node) {
    // A lone qubit or bit may be indexed as a register of one.
    const std::size_t rank = std::max<std::size_t>(whole.shape.size(), 1);
    Selection part{whole.space, whole.variable, whole.element};
    int stride = static_cast<int>(whole.items.size());
    for (std::size_t dimension = 0; dimension < rank; ++dimension) {
        const int extent = whole.shape.empty() ? 1 : whole.shape[dimension];
        const Node* subscript = dimension + 1 < node.operands.size() ? node.operands[dimension + 1].get() : nullptr;
        std::vector<int> picked(subscript == nullptr ? extent : 0);
        if (subscript == nullptr) {
            std::iota(picked.begin(), picked.end(), 0);
        } else {
            picked = positions(*subscript, extent, *node.operands[0]);
        }
        if (subscript == nullptr || !subscript->is_single()) {
            part.shape.push_back(static_cast<int>(picked.size()));
        }
        stride /= std::max(extent, 1);
        budget_.require_width(std::max<std::size_t>(part.items.size(), 1) * picked.size(), "elements in a slice");
        for (int& position : picked) {
            position *= stride;
        }
        if (dimension == 0) {
            part.items = std::move(picked);
            continue;
        }
        std::vector<int> offsets;
        for (const int outer : part.items) {
            for (const int inner : picked) {
                offsets.push_back(outer + inner);
            }
        }
        part.items = std::move(offsets);
    }
    budget_.spend_steps(1 + part.items.size() / 4);
    for (int& item : part.items) {
        item = whole.items[item];
    }
    return std::make_shared<const Selection>(std::move(part));
}

Evaluator::Selected Evaluator::concatenate(const Node& node) {
    Selection joined;
    for (const Expression& operand : node.operands) {
        Selected part = select(*operand);
        if (part->space == Space::elements) {
            const Type& type = element(part->variable, part->items[0]).type;
            part = std::make_shared<const Selection>(all_bits(type, part->variable, part->items[0]));
        }
        blame(node.location);
        if (&operand == node.operands.data()) {
            joined = {part->space, part->variable, part->element};
        } else if (part->variable != joined.variable || part->element != joined.element) {
            throw InputError("only global bit registers, or parts of one variable, can be joined into an alias");
        }
        budget_.spend_steps(part->items.size());
        joined.items.insert(joined.items.end(), part->items.begin(), part->items.end());
    }
    std::vector<int> sorted = joined.items;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end()) {
        throw InputError("a register cannot be joined with a part of itself");
    }
    joined.shape = {static_cast<int>(joined.items.size())};
    return std::make_shared<const Selection>(std::move(joined));
}

Value Evaluator::bits_of_value(const Node& node) {
    const Value whole = evaluate(*node.operands[0]);
    if (!whole.type.has_bits()) {
        throw InputError(fmt::format("{} has no bits to index", to_string(whole.type)));
    }
    const Selected part = subscript(all_bits(whole.type, 0, 0), node);
    return Value::from_bits(type_of_bits(*part), [&](int j) { return whole.bit(part->items[j]); });
}

Value Evaluator::load(const Selection& selection) {
    if (selection.space == Space::elements) {
        return element(selection.variable, selection.items[0]);
    }
    if (selection.items.empty()) {
        return Value::zero({Kind::bits});
    }
    if (selection.is_run && selection.variable == Selection::circuit_bits) {
        return load_run(type_of_bits(selection), selection.items.front());
    }
    budget_.spend_steps(selection.items.size() / 16);
    return Value::from_bits(type_of_bits(selection), [&](int j) {
        const int index = selection.items[j];
        if (selection.variable != Selection::circuit_bits) {
            return element(selection.variable, selection.element).bit(index);
        }
        if (scope_.memory->awaited[index] != Memory::settled) {
            needed_.push_back(index);
        }
        return has_bit(scope_.memory->bits[index / 64], index % 64);
    });
}

/// Consecutive bits of the circuit, a word at a time.
Value Evaluator::load_run(const Type& type, int first) {
    Memory& memory = *scope_.memory;
    const int end = first + type.num_bits();
    for (int word = first / 64; 64 * word < end; ++word) {
        for (const int offset : Bits(memory.unchecked[word])) {
            const int index = 64 * word + offset;
            if (memory.awaited[index] == Memory::settled) {
                memory.unchecked[word] &= ~bit(offset);
            } else if (index >= first && index < end) {
                needed_.push_back(index);
            }
        }
    }
    const int offset = first % 64;
    return Value::from_words(type, [&](int j) {
        const auto word = static_cast<std::size_t>(first + j) / 64;
        const bool straddles = offset != 0 && word + 1 < memory.bits.size();
        return memory.bits[word] >> offset | (straddles ? memory.bits[word + 1] << (64 - offset) : 0);
    });
}

Evaluator::Array Evaluator::gather(const Node& node) {
    if (node.type.rank == 0) {
        return {{evaluate(node)}, {}};
    }
    Array array;
    if (node.is_place) {
        const Selected selection = select(node);
        budget_.spend_steps(selection->items.size());
        for (const int index : selection->items) {
            array.values.push_back(element(selection->variable, index));
        }
        array.shape = selection->shape;
        return array;
    }
    // A set stacks its operands along a new first dimension; a concatenation extends their own.
    for (const Expression& operand : node.operands) {
        Array part = gather(*operand);
        if (node.form == Node::Form::set) {
            part.shape.insert(part.shape.begin(), 1);
        }
        blame(operand->location);
        if (array.shape.empty()) {
            array.shape = part.shape;
        } else if (std::equal(part.shape.begin() + 1, part.shape.end(), array.shape.begin() + 1, array.shape.end())) {
            array.shape.front() += part.shape.front();
        } else {
            throw InputError("the rows of this array differ in size");
        }
        budget_.require_width(array.values.size() + part.values.size(), "elements in an array");
        array.values.insert(array.values.end(), part.values.begin(), part.values.end());
    }
    return array;
}

void Evaluator::assign(const Selection& target, const Node& source) {
    const Location statement = location_;
    if (target.space == Space::elements) {
        Array array = gather(source);
        blame(statement);
        if (array.shape != target.shape) {
            throw InputError(fmt::format("cannot assign {} to {}", describe(array.shape), describe(target.shape)));
        }
        for (std::size_t j = 0; j < array.values.size(); ++j) {
            array.values[j] = convert(array.values[j], element(target.variable, target.items[j]).type);
        }
        for (std::size_t j = 0; j < array.values.size() && !is_stuck(); ++j) {
            element(target.variable, target.items[j]) = std::move(array.values[j]);
        }
        return;
    }
    const Value value = evaluate(source);
    blame(statement);
    const Value bits = convert(value, type_of_bits(target));
    budget_.spend_steps(target.items.size() / 16);
    for (int j = 0; j < std::ssize(target.items) && !is_stuck(); ++j) {
        if (target.variable == Selection::circuit_bits) {
            scope_.memory->set_bit(target.items[j], bits.bit(j));
            scope_.memory->bits_assigned = true;
        } else {
            Value& holder = element(target.variable, target.element);
            holder.set_bit(target.items[j], bits.bit(j));
            holder.formula = {};
        }
    }
}

} // namespace kronket::circuits
