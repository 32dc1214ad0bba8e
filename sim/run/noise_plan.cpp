// Matches the rules of a noise model against gate calls and measured qubits.
#include "sim/run/noise_plan.hpp"

#include "backends/support/text.hpp"
#include "circuits/program/program.hpp"
#include "sim/ranks/collectives.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket::sim {

namespace {

/// "cx" for "CX" and "cnot": the first built-in gate that differs from this one only in name, or in a global phase.
std::string_view usual_spelling(std::string_view name) {
    const gates::Entry* entry = gates::find_entry(name);
    if (entry == nullptr || (entry->shape == &gates::shapes::id && entry->num_parameters() > 0)) {
        return name; // A wait for some time is not the identity gate.
    }
    return std::ranges::find_if(gates::table(),
                                [&](const gates::Entry& other) {
                                    return other.shape == entry->shape && other.num_controls == entry->num_controls;
                                })
        ->name;
}

} // namespace

NoisePlan::NoisePlan(const NoiseModel& model, int num_qubits)
    : rules_(gates::NoiseRules::of(model)), num_qubits_(num_qubits) {
    for (std::size_t index = 0; index < rules_.channels.size(); ++index) {
        for (const std::string& name : rules_.channels[index].after) {
            names_[usual_spelling(name)][index] = false;
        }
    }
}

/// A model that tells two spellings apart means to, so the rules for the others apply only where none has this one.
std::vector<std::size_t> NoisePlan::rules_for(const circuits::Call& call) {
    const auto listings = names_.find(usual_spelling(call.name));
    if (listings == names_.end() || call.qubits.empty()) {
        return {};
    }
    std::vector<std::size_t> as_spelt;
    std::vector<std::size_t> otherwise;
    for (const auto& [index, matched] : listings->second) {
        const auto& rule = rules_.channels[index];
        if (rule.qubits.empty() || std::ranges::equal(rule.qubits, call.qubits)) {
            (std::ranges::count(rule.after, call.name) > 0 ? as_spelt : otherwise).push_back(index);
        }
    }
    auto& chosen = as_spelt.empty() && call.definition == nullptr ? otherwise : as_spelt;
    for (const std::size_t index : chosen) {
        if (auto& matched = listings->second.at(index); !matched) { // Reading first keeps threads from contending.
            matched = true;
        }
    }
    return std::move(chosen);
}

std::vector<PlacedChannel> NoisePlan::match(const circuits::Call& call) {
    std::vector<PlacedChannel> channels;
    for (const std::size_t index : rules_for(call)) {
        const gates::ChannelForm& channel = *rules_.channels[index].channel;
        if (!channel.fits(call.qubits.size())) {
            throw InputError(fmt::format("the noise rule channels[{}] acts on {} qubits, so it cannot follow {} on {}",
                                         index, channel.num_qubits, text::quote(call.name),
                                         text::count(call.qubits.size(), "qubit")));
        }
        const std::size_t width = channel.width_on(call.qubits.size());
        for (auto rest = call.qubits; !rest.empty(); rest = rest.subspan(width)) {
            channels.push_back({&channel, {rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(width)}});
        }
    }
    return channels;
}

void NoisePlan::require_no_noise_inside(const circuits::Call& call) {
    if (call.definition == nullptr) {
        return;
    }
    const circuits::Block& body = call.definition->body;
    const auto operands = call.qubits.last(call.definition->num_qubits);
    for (const circuits::Instruction& gate : body.code) {
        std::vector<int> qubits;
        for (const int operand : body.qubits_of(gate)) {
            qubits.push_back(operands[operand]);
        }
        const auto inner = circuits::Call::of(body.callees[gate.a], qubits);
        if (const auto rules = rules_for(inner); !rules.empty()) {
            throw InputError(fmt::format("the noise rule channels[{}] follows {}, but inside {} that gate is part of "
                                         "a fractional power, which has no separate gates; put the noise after the "
                                         "gate that is raised instead",
                                         rules.front(), text::quote(inner.name), text::quote(call.name)));
        }
        require_no_noise_inside(inner);
    }
}

ReadoutError NoisePlan::misreading(int qubit) const {
    ReadoutError wrong = {0, 0};
    for (const auto& rule : rules_.readout) {
        if (rule.qubits.empty() || std::ranges::find(rule.qubits, qubit) != rule.qubits.end()) {
            wrong = {wrong[0] * (1 - rule.p0_given_1) + (1 - wrong[0]) * rule.p1_given_0,
                     wrong[1] * (1 - rule.p1_given_0) + (1 - wrong[1]) * rule.p0_given_1};
        }
    }
    return wrong;
}

void NoisePlan::warn(std::vector<std::string>& warnings, const Ranks& ranks) const {
    for (std::size_t index = 0; index < rules_.channels.size(); ++index) {
        const auto& rule = rules_.channels[index];
        const auto place = rule.qubits.empty() ? "" : fmt::format(" on qubits {}", fmt::join(rule.qubits, ", "));
        for (const std::string& name : rule.after) {
            if (on_all_ranks(ranks, !names_.at(usual_spelling(name)).at(index))) {
                warnings.push_back(text::printable(
                    fmt::format("the noise rule channels[{}] (after {}{}) matched no gate", index, name, place)));
            }
        }
    }
    for (std::size_t index = 0; index < rules_.readout.size(); ++index) {
        if (const auto& qubits = rules_.readout[index].qubits;
            !qubits.empty() && std::ranges::max(qubits) >= num_qubits_) {
            warnings.push_back(fmt::format("the noise rule readout[{}] names qubit {}, but the circuit has {}", index,
                                           std::ranges::max(qubits), text::count(num_qubits_, "qubit")));
        }
    }
}

} // namespace kronket::sim
