// Gates, noise, Pauli sums and operators as text for people.
#include "gates/form.hpp"
#include "gates/noise/rules.hpp"

#include <kronket/pauli_sum.hpp>

#include <fmt/format.h>
#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <ostream>
#include <ranges>
#include <utility>

namespace kronket {
namespace {

std::string complex_text(Complex number, int digits) {
    // Adding 0 turns a negative zero into a plain one.
    std::string real = fmt::format("{:.{}g}", number.real() + 0.0, digits);
    if (number.imag() == 0) {
        return real;
    }
    return number.real() == 0 ? fmt::format("{:.{}g}i", number.imag(), digits)
                              : fmt::format("{}{:+.{}g}i", real, number.imag(), digits);
}

std::string place_text(const std::vector<int>& qubits) {
    return qubits.empty() ? "" : fmt::format(" on [{}]", fmt::join(qubits, ", "));
}

} // namespace

std::ostream& operator<<(std::ostream& stream, const Gate& gate) {
    for (const bool control : gate.controls()) {
        stream << (control ? "ctrl @ " : "negctrl @ ");
    }
    const std::vector<Angle> exponents = gate.exponents();
    for (const Angle& exponent : std::views::reverse(exponents)) {
        stream << (exponent == -1 ? "inv @ " : fmt::format("pow({}) @ ", fmt::streamed(exponent)));
    }
    std::vector<std::string> arguments;
    if (const auto& custom = gates::Description::of(gate).form.custom; custom && !gate.parameters().empty()) {
        std::string& paulis = arguments.emplace_back(gate.num_qubits() - gate.controls().size(), 'I');
        for (std::size_t j = 0; j < custom->targets.size(); ++j) {
            paulis.rbegin()[custom->targets[j]] = custom->paulis[j];
        }
    }
    for (const Angle& angle : gate.parameters()) {
        arguments.push_back(fmt::format("{}", fmt::streamed(angle)));
    }
    return stream << gate.name() << (arguments.empty() ? "" : fmt::format("({})", fmt::join(arguments, ", ")));
}

std::ostream& operator<<(std::ostream& stream, const Channel& channel) {
    const gates::ChannelForm& form = *gates::ChannelForm::of(channel);
    if (!form.parameters.empty()) {
        return stream << fmt::format("{}({})", form.name, fmt::join(form.parameters, ", "));
    }
    if (form.kind == gates::ChannelForm::Kind::kraus) {
        return stream << fmt::format("kraus({0} of {1} by {1})", form.operators.size(), 1 << form.num_qubits);
    }
    std::vector<std::string> errors;
    for (std::size_t j = 1; j < form.paulis.size(); ++j) {
        errors.push_back(
            fmt::format("{}: {}", std::string(form.paulis[j].rbegin(), form.paulis[j].rend()), form.odds[j]));
    }
    return stream << fmt::format("pauli({})", fmt::join(errors, ", "));
}

std::ostream& operator<<(std::ostream& stream, const NoiseModel& model) {
    const gates::NoiseRules& rules = gates::NoiseRules::of(model);
    std::vector<std::string> texts;
    texts.reserve(rules.channels.size() + rules.readout.size());
    for (const auto& [channel, after, qubits] : rules.channels) {
        texts.push_back(fmt::format("{} after {}{}", fmt::streamed(channel->to_channel()), fmt::join(after, ", "),
                                    place_text(qubits)));
    }
    for (const auto& [p1_given_0, p0_given_1, qubits] : rules.readout) {
        texts.push_back(fmt::format("readout({}, {}){}", p1_given_0, p0_given_1, place_text(qubits)));
    }
    return stream << (texts.empty() ? "no noise" : fmt::format("{}", fmt::join(texts, "; ")));
}

std::ostream& operator<<(std::ostream& stream, const PauliSum& sum) {
    bool is_first = true;
    for (const auto& [coefficient, paulis, qubits] : sum.terms()) {
        const bool is_negative = coefficient < 0;
        stream << (std::exchange(is_first, false) ? (is_negative ? "-" : "") : (is_negative ? " - " : " + "));
        std::vector<std::string> factors;
        if (std::abs(coefficient) != 1) {
            factors.push_back(fmt::format("{}", std::abs(coefficient)));
        }
        for (std::size_t j = 0; j < qubits.size(); ++j) {
            factors.push_back(fmt::format("{}{}", paulis[j], qubits[j]));
        }
        if (qubits.empty()) {
            factors.emplace_back("I");
        }
        stream << fmt::format("{}", fmt::join(factors, " "));
    }
    return stream << (is_first ? "0 I" : "");
}

std::ostream& operator<<(std::ostream& stream, const Operator& matrix) {
    std::vector<std::string> texts;
    std::size_t width = 0;
    for (const Complex entry : matrix.entries()) {
        width = std::max(width, texts.emplace_back(complex_text(entry, static_cast<int>(stream.precision()))).size());
    }
    for (std::size_t first = 0; first < texts.size(); first += matrix.dimension()) {
        stream << fmt::format("{:>{}}\n", fmt::join(std::span(texts).subspan(first, matrix.dimension()), " "), width);
    }
    return stream;
}

} // namespace kronket
