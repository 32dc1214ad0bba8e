// Checks each channel and reduces it to one of the three forms.
#include "gates/noise/rules.hpp"

#include "backends/support/text.hpp"
#include "gates/operators/checks.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kronket {
namespace {

using Form = gates::ChannelForm;

void require_probability(std::string_view name, double value) {
    if (std::isnan(value) || value < 0 || value > 1) {
        throw InputError(fmt::format("{} must be between 0 and 1, but it is {}", name, value));
    }
}

void require_distinct(const std::vector<int>& qubits) {
    for (auto qubit = qubits.begin(); qubit != qubits.end(); ++qubit) {
        if (*qubit < 0 || std::find(qubits.begin(), qubit, *qubit) != qubit) {
            throw InputError(
                fmt::format("qubits must be distinct and not negative, but they are [{}]", fmt::join(qubits, ", ")));
        }
    }
}

/// A lower bound, by Gershgorin's discs, on the probability of this operator in any state.
double least_probability(const Operator& kraus) {
    const Operator effect = dot(kraus.adjoint(), kraus);
    double least = 1;
    for (std::size_t row = 0; row < effect.dimension(); ++row) {
        double bound = 2 * effect(row, row).real();
        for (std::size_t column = 0; column < effect.dimension(); ++column) {
            bound -= std::abs(effect(row, column));
        }
        least = std::min(least, bound);
    }
    return std::max(least, 0.0);
}

} // namespace

Channel::Channel(Form form) : form_(std::make_shared<const Form>(std::move(form))) {}

Channel Channel::named(std::string name, std::vector<double> parameters) const {
    Form form = *form_;
    form.name = std::move(name);
    form.parameters = std::move(parameters);
    return Channel(std::move(form));
}

Channel Channel::depolarizing(double p) {
    require_probability("p", p);
    return Channel({.odds = {1 - p, p}, .name = "depolarizing", .parameters = {p}});
}

Channel Channel::pauli(const std::map<std::string, double>& probabilities) {
    if (probabilities.empty()) {
        throw InputError("probabilities must name at least one Pauli string");
    }
    const std::size_t width = probabilities.begin()->first.size();
    Form form{Form::Kind::pauli, static_cast<int>(width), {1}, {std::string(width, 'I')}, {}, "pauli"};
    double total = 0;
    for (const auto& [paulis, probability] : probabilities) {
        if (width == 0 || paulis.size() != width || paulis.find_first_not_of("IXYZ") != std::string::npos) {
            throw InputError(fmt::format("the keys of probabilities must be strings of I, X, Y and Z, all of one "
                                         "length, but one is '{}'",
                                         text::printable(paulis)));
        }
        require_probability(fmt::format("the probability of {}", paulis), probability);
        total += probability;
        if (paulis != form.paulis.front()) {
            form.paulis.emplace_back(paulis.rbegin(), paulis.rend());
            form.odds.push_back(probability);
            form.odds.front() = std::max(0.0, form.odds.front() - probability);
        }
    }
    if (total > 1 + 1e-12) {
        throw InputError(fmt::format("the probabilities add up to {}, which is more than 1", total));
    }
    return Channel(std::move(form));
}

Channel Channel::amplitude_damping(double gamma) {
    require_probability("gamma", gamma);
    return kraus({{{1, 0}, {0, std::sqrt(1 - gamma)}}, {{0, std::sqrt(gamma)}, {0, 0}}})
        .named("amplitude_damping", {gamma});
}

Channel Channel::phase_damping(double lambda) {
    require_probability("lambda", lambda);
    // The same channel as the textbook pair, but its odds need no look at the state.
    return pauli({{"Z", (1 - std::sqrt(1 - lambda)) / 2}}).named("phase_damping", {lambda});
}

Channel Channel::thermal_relaxation(double t1, double t2, double time) {
    const bool valid = t1 > 0 && t2 > 0 && time >= 0 && std::isfinite(time);
    if (!valid) {
        throw InputError(
            fmt::format("t1 and t2 must be positive and time not negative, but they are {}, {} and {}", t1, t2, time));
    }
    if (t2 > 2 * t1) {
        throw InputError(fmt::format("t2 can be at most twice t1, but t2 is {} and t1 is {}", t2, t1));
    }
    const double excited = std::exp(-time / t1);
    const double coherence = std::exp(-time / t2);
    return kraus({{{1, 0}, {0, coherence}},
                  {{0, std::sqrt(1 - excited)}, {0, 0}},
                  {{0, 0}, {0, std::sqrt(std::max(0.0, excited - coherence * coherence))}}})
        .named("thermal_relaxation", {t1, t2, time});
}

Channel Channel::kraus(const std::vector<Operator>& operators) {
    const int width = operators.empty() ? 0 : operators.front().num_qubits();
    if (width < 1 || width > gates::max_channel_qubits) {
        throw InputError(fmt::format("operators must be matrices on 1 to {} qubits", gates::max_channel_qubits));
    }
    Operator total = Complex(0) * Operator::identity(width);
    for (const auto& kraus : operators) {
        gates::require_same_qubits("a Kraus channel", width, kraus.num_qubits());
        total = total + dot(kraus.adjoint(), kraus);
    }
    const double error = distance(total, Operator::identity(width));
    if (std::isnan(error) || error > 1e-8) {
        throw InputError(fmt::format("the operators do not preserve the trace: the sum of adjoint(K) K is {:.3g} "
                                     "from the identity, and at most 1e-08 is allowed",
                                     error));
    }
    Form form{.kind = Form::Kind::kraus, .num_qubits = width, .operators = operators, .name = "kraus"};
    std::swap(form.operators.front(), *std::ranges::max_element(form.operators, {}, least_probability));
    const double sure = least_probability(form.operators.front());
    form.odds = {sure, 1 - sure};
    return Channel(std::move(form));
}

const std::string& Channel::name() const {
    return form_->name;
}

const std::vector<double>& Channel::parameters() const {
    return form_->parameters;
}

bool Channel::operator==(const Channel& other) const {
    return *form_ == *other.form_;
}

NoiseModel& NoiseModel::add(const Channel& channel, const std::vector<std::string>& after,
                            const std::vector<int>& qubits) {
    if (after.empty()) {
        throw InputError("after must name at least one gate");
    }
    require_distinct(qubits);
    const auto& form = Form::of(channel);
    if (!qubits.empty() && !form->fits(qubits.size())) {
        throw InputError(
            fmt::format("the channel acts on {} qubits, but qubits lists {}", form->num_qubits, qubits.size()));
    }
    edit().channels.push_back({form, after, qubits});
    return *this;
}

NoiseModel& NoiseModel::add_readout(double p1_given_0, double p0_given_1, const std::vector<int>& qubits) {
    require_probability("p1_given_0", p1_given_0);
    require_probability("p0_given_1", p0_given_1);
    require_distinct(qubits);
    edit().readout.push_back({p1_given_0, p0_given_1, qubits});
    return *this;
}

bool NoiseModel::operator==(const NoiseModel& other) const {
    return gates::NoiseRules::of(*this) == gates::NoiseRules::of(other);
}

gates::NoiseRules& NoiseModel::edit() {
    if (rules_.use_count() != 1) {
        rules_ = std::make_shared<gates::NoiseRules>(gates::NoiseRules::of(*this));
    }
    return *rules_;
}

const gates::NoiseRules& gates::NoiseRules::of(const NoiseModel& model) {
    static const NoiseRules none;
    return model.rules_ ? *model.rules_ : none;
}

NoiseModel gates::NoiseRules::to_model() const {
    NoiseModel model;
    model.edit() = *this;
    return model;
}

} // namespace kronket
