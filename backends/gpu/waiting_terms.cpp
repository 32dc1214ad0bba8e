#include "backends/gpu/waiting_terms.hpp"

#include <algorithm>
#include <array>

namespace kronket::backends::gpu {

Mask WaitingTerms::next_rotations(Mask left) const {
    std::array<Mask, 8> linked{};
    for (const SplitTerm& term : terms_) {
        for (const int qubit : Bits(term.registers.mask)) {
            linked.at(qubit) |= term.registers.mask & ~bit(qubit);
        }
    }
    // A lone rotation has room for one link, so it takes the qubit with the fewest. One with none waits for a partner.
    const auto rank = [&](int qubit) { return linked[qubit] == 0 ? 64 : count_bits(linked[qubit]); };
    int lone = lowest_bit(left);
    for (const int first : Bits(left)) {
        for (const int second : Bits(left & ~low_bits(first + 1))) {
            if (const Mask pair = bit(first) | bit(second); ((linked[first] | linked[second]) & ~pair) == 0) {
                return pair;
            }
        }
        lone = rank(first) < rank(lone) ? first : lone;
    }
    return bit(lone);
}

SplitTerm WaitingTerms::take_link(Mask targets) {
    const auto link = std::ranges::find_if(terms_, [&](const SplitTerm& term) {
        const auto [mask, value] = term.registers;
        return term.thread.mask == 0 && count_bits(mask) == 2 && value == mask && (targets & ~mask) == 0;
    });
    if (link == terms_.end()) {
        return {};
    }
    const SplitTerm taken = *link;
    terms_.erase(link);
    return taken;
}

std::vector<SplitTerm> WaitingTerms::take(Condition registers, std::size_t most) {
    std::vector<SplitTerm> taken;
    std::erase_if(terms_, [&](const SplitTerm& term) {
        const bool is_taken = term.registers == registers && taken.size() < most;
        if (is_taken) {
            taken.push_back(term);
        }
        return is_taken;
    });
    return taken;
}

std::optional<Condition> WaitingTerms::find(std::optional<Mask> qubits) const {
    const auto found = std::ranges::find_if(
        terms_, [&](const SplitTerm& term) { return !qubits || (term.registers.mask & *qubits) != 0; });
    return found != terms_.end() ? std::optional(found->registers) : std::nullopt;
}

} // namespace kronket::backends::gpu
