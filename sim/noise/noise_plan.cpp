// Matches the rules of a noise model against gate calls and measured qubits.
#include "sim/noise/noise_plan.hpp"

#include "gates/text.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::sim {

NoisePlan::NoisePlan(const NoiseModel& model, int num_qubits)
    : rules_(gates::NoiseRules::of(model)), num_qubits_(num_qubits), matched_(rules_.channels.size()) {}

std::vector<Disturbance> NoisePlan::match(const circuits::Call& call) {
    std::vector<Disturbance> disturbances;
    for (std::size_t index = 0; index < rules_.channels.size() && !call.qubits.empty(); ++index) {
        const auto& [channel, after, qubits] = rules_.channels[index];
        if ((!qubits.empty() && !std::ranges::equal(qubits, call.qubits)) ||
            std::ranges::find(after, call.name) == after.end()) {
            continue;
        }
        if (!matched_[index]) { // Reading first keeps the threads from contending for it.
            matched_[index] = true;
        }
        if (channel->num_qubits == 1) {
            for (const int qubit : call.qubits) {
                disturbances.push_back({channel.get(), {qubit}});
            }
        } else if (channel->num_qubits == 0 || channel->num_qubits == std::ssize(call.qubits)) {
            disturbances.push_back({channel.get(), {call.qubits.begin(), call.qubits.end()}});
        } else {
            throw InputError(
                fmt::format("the noise rule channels[{}] acts on {} qubits, so it cannot follow '{}' on {}", index,
                            channel->num_qubits, text::printable(call.name), text::count(call.qubits.size(), "qubit")));
        }
    }
    return disturbances;
}

Misreading NoisePlan::misreading(int qubit) const {
    Misreading wrong = {0, 0};
    for (const auto& rule : rules_.readout) {
        if (rule.qubits.empty() || std::ranges::find(rule.qubits, qubit) != rule.qubits.end()) {
            wrong = {wrong[0] * (1 - rule.p0_given_1) + (1 - wrong[0]) * rule.p1_given_0,
                     wrong[1] * (1 - rule.p1_given_0) + (1 - wrong[1]) * rule.p0_given_1};
        }
    }
    return wrong;
}

std::vector<std::string> NoisePlan::warnings() const {
    std::vector<std::string> warnings;
    for (std::size_t index = 0; index < rules_.channels.size(); ++index) {
        if (const auto& rule = rules_.channels[index]; !matched_[index]) {
            const auto place = rule.qubits.empty() ? "" : fmt::format(" on qubits {}", fmt::join(rule.qubits, ", "));
            warnings.push_back(text::printable(fmt::format("the noise rule channels[{}] (after {}{}) matched no gate",
                                                           index, fmt::join(rule.after, ", "), place)));
        }
    }
    for (std::size_t index = 0; index < rules_.readout.size(); ++index) {
        if (const auto& qubits = rules_.readout[index].qubits;
            !qubits.empty() && std::ranges::max(qubits) >= num_qubits_) {
            warnings.push_back(fmt::format("the noise rule readout[{}] names qubit {}, but the circuit has {}", index,
                                           std::ranges::max(qubits), text::count(num_qubits_, "qubit")));
        }
    }
    return warnings;
}

} // namespace kronket::sim
