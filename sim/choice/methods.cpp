// Which methods can give what a call asks for.
#include "backends/support/spelling.hpp"
#include "circuits/program/program.hpp"
#include "sim/choice/workload.hpp"
#include "sim/stabilizer/stabilizer_engine.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace kronket {

std::string_view to_string(Method method) {
    constexpr std::array names = {"statevector", "density", "auto", "stabilizer", "sparse", "mps"};
    return names.at(static_cast<std::size_t>(method));
}

namespace sim {
namespace {

/// What the request has that only a state vector can serve; empty if there is nothing.
std::string reason_for_a_vector(const SimulatorOptions& simulator, const RunOptions& options) {
    if (simulator.backend != Backend::automatic && simulator.backend != Backend::cpu) {
        return fmt::format("run on the {} back end", to_string(simulator.backend));
    }
    if (simulator.ranks.size() > 1 && simulator.split == Split::state) {
        return "split a state between ranks";
    }
    if (options.gradient) {
        return "take a gradient";
    }
    return options.initial_state.empty() ? "" : "start from a given state";
}

bool has_kraus_channel(const Circuit& circuit, const NoiseModel& noise) {
    const auto is_kraus = [](const auto& channel) { return channel->kind == gates::ChannelForm::Kind::kraus; };
    const auto holds_one = [&](const circuits::Block& block) {
        return std::ranges::any_of(block.channels, is_kraus, &circuits::ChannelCall::form);
    };
    const auto& program = circuits::Program::of(circuit);
    return holds_one(program->main) ||
           std::ranges::any_of(program->subroutines, holds_one, &circuits::Subroutine::body) ||
           std::ranges::any_of(gates::NoiseRules::of(noise).channels, is_kraus, &gates::NoiseRules::AfterGate::channel);
}

void check_limits(const RunOptions& options) {
    const auto option = backends::spell({"max_bond", "max_bond", "--max-bond"});
    if (options.max_bond && options.method != Method::mps && options.method != Method::automatic) {
        throw InputError(fmt::format("{} is for the mps method, not for {}", option, to_string(options.method)));
    }
    if (options.max_bond.value_or(1) < 1) {
        throw InputError(fmt::format("{} must be at least 1, but it is {}", option, *options.max_bond));
    }
    if (options.limits.bond < 1 || options.limits.entries < 1) {
        throw InputError("the limits bond and entries must be at least 1");
    }
}

} // namespace

std::vector<Method> methods_for(const SimulatorOptions& simulator, const Circuit& circuit, const RunOptions& options) {
    check_limits(options);
    if (takes_density(options)) {
        return {Method::density};
    }
    const std::string reason = reason_for_a_vector(simulator, options);
    const bool asks_for_amplitudes = !options.amplitudes.empty() || !options.save_state.empty();
    const bool has_kraus = has_kraus_channel(circuit, options.noise);
    if (options.method == Method::automatic) {
        if (!reason.empty() || !options.save_state.empty()) {
            return {Method::statevector};
        }
        if (asks_for_amplitudes || has_kraus) {
            return {Method::sparse, Method::mps, Method::statevector};
        }
        return {Method::stabilizer, Method::sparse, Method::mps, Method::statevector};
    }
    if (!is_dense(options.method) && !reason.empty()) {
        throw InputError(
            fmt::format("the {} method cannot {}; the statevector method can", to_string(options.method), reason));
    }
    if (options.method == Method::stabilizer && options.density_matrix) {
        throw InputError("the stabilizer method cannot give a density matrix; the density method can");
    }
    if (options.method == Method::stabilizer && asks_for_amplitudes) {
        StabilizerEngine::refuse_amplitudes();
    }
    if (options.method == Method::stabilizer && has_kraus) {
        throw InputError("the stabilizer method takes only Pauli noise, but a channel has Kraus operators");
    }
    return {options.method};
}

} // namespace sim
} // namespace kronket
