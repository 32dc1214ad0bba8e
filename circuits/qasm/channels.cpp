// Braket's channels in terms of Kronket's, and back.
#include "circuits/qasm/channels.hpp"

#include "backends/support/text.hpp"
#include "circuits/qasm/grammar.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>

namespace kronket::qasm {
namespace {

using gates::ChannelForm;
using Odds = std::span<const double>;

/// Braket's p is the chance of a Pauli error; Kronket's is that of a full mixing, which may leave the state as it is.
double error_share(std::size_t num_qubits) {
    return 1 - std::ldexp(1.0, -2 * static_cast<int>(num_qubits));
}

Channel brakets_depolarizing(double p, int num_qubits) {
    if (p > error_share(num_qubits)) {
        throw InputError(fmt::format("this probability must be at most {}, but it is {}", error_share(num_qubits), p));
    }
    return Channel::depolarizing(p / error_share(num_qubits));
}

/// Towards 0 with probability `p`, and otherwise towards 1.
Channel generalized_damping(double gamma, double p) {
    const double stays = std::sqrt(1 - gamma);
    const double moves = std::sqrt(gamma);
    return Channel::kraus({std::sqrt(p) * Operator{{1, 0}, {0, stays}}, std::sqrt(p) * Operator{{0, moves}, {0, 0}},
                           std::sqrt(1 - p) * Operator{{stays, 0}, {0, 1}},
                           std::sqrt(1 - p) * Operator{{0, 0}, {moves, 0}}});
}

struct NamedChannel {
    std::string_view name;
    int num_qubits;
    int num_probabilities;
    Channel (*make)(Odds);
};

// clang-format off
constexpr auto named_channels = std::to_array<NamedChannel>({
    {"bit_flip", 1, 1, [](Odds p) { return Channel::pauli({{"X", p[0]}}); }},
    {"phase_flip", 1, 1, [](Odds p) { return Channel::pauli({{"Z", p[0]}}); }},
    {"pauli_channel", 1, 3, [](Odds p) { return Channel::pauli({{"X", p[0]}, {"Y", p[1]}, {"Z", p[2]}}); }},
    {"depolarizing", 1, 1, [](Odds p) { return brakets_depolarizing(p[0], 1); }},
    {"two_qubit_depolarizing", 2, 1, [](Odds p) { return brakets_depolarizing(p[0], 2); }},
    {"two_qubit_dephasing", 2, 1,
     [](Odds p) { return Channel::pauli({{"IZ", p[0] / 3}, {"ZI", p[0] / 3}, {"ZZ", p[0] / 3}}); }},
    {"amplitude_damping", 1, 1, [](Odds p) { return Channel::amplitude_damping(p[0]); }},
    {"generalized_amplitude_damping", 1, 2, [](Odds p) { return generalized_damping(p[0], p[1]); }},
    {"phase_damping", 1, 1, [](Odds p) { return Channel::phase_damping(p[0]); }},
    {"joint_depolarizing", 0, 1, [](Odds p) { return Channel::depolarizing(p[0]); }},
});
// clang-format on

Complex read_number(Reader& reader, Kind kind) {
    const Override arithmetic(reader.real_arithmetic, true);
    const Location location = reader.here();
    const Expression value = make_cast(reader, read_expression(reader), {kind}, location);
    if (value->form != Node::Form::constant) {
        reader.fail(location, "a number in a pragma must be a constant");
    }
    return value->value.number;
}

double read_probability(Reader& reader) {
    const Location location = reader.here();
    const double p = read_number(reader, Kind::real).real();
    if (std::isnan(p) || p < 0 || p > 1) {
        reader.fail(location, fmt::format("a probability must be between 0 and 1, but this is {}", p));
    }
    return p;
}

/// Between Braket's order of qubits and Kronket's, either way.
Operator with_qubits_reversed(const Operator& matrix) {
    std::vector<int> qubits = Register{.size = matrix.num_qubits()};
    std::ranges::reverse(qubits);
    return matrix.embedded(qubits, matrix.num_qubits());
}

Operator read_matrix(Reader& reader) {
    const Location location = reader.here();
    std::vector<Complex> entries;
    std::vector<std::size_t> lengths;
    reader.expect("[");
    reader.read_list("]", [&] {
        const std::size_t before = entries.size();
        reader.expect("[");
        reader.read_list("]", [&] { entries.push_back(read_number(reader, Kind::complex)); });
        lengths.push_back(entries.size() - before);
    });
    const std::size_t side = lengths.size();
    if (side < 2 || !std::has_single_bit(side) || std::ranges::count(lengths, side) != std::ssize(lengths)) {
        reader.fail(location, "this matrix must be square, with 2, 4, 8, ... rows");
    }
    return with_qubits_reversed(Operator::from_entries(std::move(entries)));
}

/// Braket takes matrices that are written to five digits or more. This moves such a unitary, or such Kraus operators,
/// to the nearest exact ones, by Newton's iteration. Those that are exact enough, or further off, stay as they are.
void correct_rounding(std::vector<Operator>& matrices, double exact_enough) {
    const Operator identity = Operator::identity(matrices.front().num_qubits());
    for (int turn = 0; turn < 2; ++turn) {
        Operator excess = -1.0 * identity;
        for (const Operator& matrix : matrices) {
            excess = excess + dot(matrix.adjoint(), matrix);
        }
        const auto is_small = [](Complex entry) { return std::abs(entry) < 2e-5; };
        if (!std::ranges::all_of(excess.entries(), is_small) || distance(excess + identity, identity) < exact_enough) {
            return;
        }
        for (Operator& matrix : matrices) {
            matrix = dot(matrix, identity - 0.5 * excess);
        }
    }
}

Noise read_kraus(Reader& reader, Location location) {
    std::vector<Operator> operators;
    reader.read_list(")", [&] { operators.push_back(read_matrix(reader)); });
    reader.blamed = location;
    if (operators.empty() ||
        std::ranges::count(operators, operators[0].num_qubits(), &Operator::num_qubits) != std::ssize(operators)) {
        reader.fail(location, "'kraus' takes matrices, all of one size");
    }
    correct_rounding(operators, 1e-8);
    return {Channel::kraus(operators), operators.front().num_qubits()};
}

/// `"XZ": 0.1, "YY": 0.2)`, as in a noise file.
Noise read_pauli_strings(Reader& reader, Location location) {
    std::map<std::string, double> probabilities;
    reader.read_list(")", [&] {
        if (reader.token().kind != Token::Kind::string) {
            reader.fail_expecting("a Pauli string in quotes");
        }
        const std::string_view quoted = reader.take().text;
        reader.expect(":");
        probabilities[std::string(quoted.substr(1, quoted.size() - 2))] += read_probability(reader);
    });
    reader.blamed = location;
    const Channel channel = Channel::pauli(probabilities);
    return {channel, ChannelForm::of(channel)->num_qubits};
}

/// Always with a point or an exponent, as Braket's grammar asks.
std::string number_text(double number) {
    return number == std::round(number) ? fmt::format("{:.1f}", number) : fmt::format("{}", number);
}

std::string matrix_text(const Operator& matrix) {
    const Operator reversed = with_qubits_reversed(matrix);
    std::vector<std::string> rows;
    for (auto rest = reversed.entries(); !rest.empty(); rest = rest.subspan(reversed.dimension())) {
        std::vector<std::string> entries;
        for (const Complex entry : rest.first(reversed.dimension())) {
            const std::string imaginary =
                fmt::format(" {} {}im", entry.imag() < 0 ? '-' : '+', number_text(std::abs(entry.imag())));
            entries.push_back(number_text(entry.real()) + (entry.imag() == 0 ? "" : imaginary));
        }
        rows.push_back(fmt::format("[{}]", fmt::join(entries, ", ")));
    }
    return fmt::format("[{}]", fmt::join(rows, ", "));
}

NoiseText pauli_text(const ChannelForm& channel) {
    std::map<std::string, double> odds;
    for (std::size_t j = channel.paulis.size() > 1 ? 1 : 0; j < channel.paulis.size(); ++j) {
        odds[{channel.paulis[j].rbegin(), channel.paulis[j].rend()}] = channel.odds[j];
    }
    if (channel.num_qubits == 1) {
        return {fmt::format("pauli_channel({}, {}, {})", number_text(odds["X"]), number_text(odds["Y"]),
                            number_text(odds["Z"]))};
    }
    if (const double each = odds.begin()->second;
        odds == std::map<std::string, double>{{"IZ", each}, {"ZI", each}, {"ZZ", each}}) {
        return {fmt::format("two_qubit_dephasing({})", number_text(std::min(3 * each, 1.0)))};
    }
    std::vector<std::string> terms;
    terms.reserve(odds.size());
    for (const auto& [paulis, probability] : odds) {
        terms.push_back(fmt::format("\"{}\": {}", paulis, number_text(probability)));
    }
    return {fmt::format("pauli({})", fmt::join(terms, ", ")), false};
}

} // namespace

Noise read_noise(Reader& reader) {
    const Token name = reader.take_name("the name of a channel");
    reader.expect("(");
    if (name.text == "kraus" || name.text == "pauli") {
        return (name.text == "kraus" ? read_kraus : read_pauli_strings)(reader, name.location);
    }
    const auto* known = std::ranges::find(named_channels, name.text, &NamedChannel::name);
    if (known == named_channels.end()) {
        std::vector<std::string_view> names = {"kraus"};
        std::ranges::transform(named_channels, std::back_inserter(names), &NamedChannel::name);
        reader.fail(name.location,
                    fmt::format("unknown channel {}{}", text::quote(name.text), text::suggestion(name.text, names)));
    }
    std::vector<double> probabilities;
    reader.read_list(")", [&] { probabilities.push_back(read_probability(reader)); });
    if (std::ssize(probabilities) != known->num_probabilities) {
        reader.fail(name.location, fmt::format("{} takes {}, but has {}", text::quote(name.text),
                                               text::count(known->num_probabilities, "number"), probabilities.size()));
    }
    reader.blamed = name.location;
    return {known->make(probabilities), known->num_qubits};
}

Gate read_unitary(Reader& reader) {
    reader.expect("(");
    const Location location = reader.here();
    std::vector matrix = {read_matrix(reader)};
    reader.expect(")");
    reader.blamed = location;
    correct_rounding(matrix, 1e-12);
    return gates::unitary(matrix.front());
}

NoiseText to_text(const ChannelForm& channel, std::size_t num_qubits) {
    if (channel.name == "amplitude_damping" || channel.name == "phase_damping") {
        return {fmt::format("{}({})", channel.name, number_text(channel.parameters.front()))};
    }
    if (channel.kind == ChannelForm::Kind::pauli) {
        return pauli_text(channel);
    }
    if (channel.kind == ChannelForm::Kind::kraus) {
        std::vector<std::string> matrices;
        std::ranges::transform(channel.operators, std::back_inserter(matrices), matrix_text);
        return {fmt::format("kraus({})", fmt::join(matrices, ", "))};
    }
    const double p = channel.odds.back();
    if (num_qubits > 2) {
        return {fmt::format("joint_depolarizing({})", number_text(p)), false};
    }
    return {fmt::format("{}depolarizing({})", num_qubits == 2 ? "two_qubit_" : "",
                        number_text(p * error_share(num_qubits)))};
}

} // namespace kronket::qasm
