// Noise: channels, the rules that put them after gates, and errors in reading a qubit.
#pragma once

#include <kronket/operator.hpp>

#include <filesystem>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kronket {

namespace gates {
struct ChannelForm;
struct NoiseRules;
} // namespace gates

/// A kind of noise on one or more qubits.
/// Each maker throws an InputError that names the value which is out of range.
class Channel {
public:
    /// On all k operands of a gate together: (1 - p) rho + p I / 2^k.
    [[nodiscard]] static Channel depolarizing(double p);

    /// Dense Pauli strings, the rightmost letter on the first operand: `{{"X", 0.01}}`. The rest is the identity.
    [[nodiscard]] static Channel pauli(const std::map<std::string, double>& probabilities);

    [[nodiscard]] static Channel amplitude_damping(double gamma);
    [[nodiscard]] static Channel phase_damping(double lambda);

    /// Towards |0> for `time`, in the unit of `t1` and `t2`. `t2` may be up to 2 `t1`.
    [[nodiscard]] static Channel thermal_relaxation(double t1, double t2, double time);

    /// Operators on up to 5 qubits that together preserve the trace.
    [[nodiscard]] static Channel kraus(const std::vector<Operator>& operators);

    /// That of its maker: "depolarizing".
    [[nodiscard]] const std::string& name() const;

    /// The numbers that its maker was given; none for pauli() and kraus().
    [[nodiscard]] const std::vector<double>& parameters() const;

    /// Whether they were made alike.
    bool operator==(const Channel& other) const;

private:
    friend struct gates::ChannelForm;

    explicit Channel(gates::ChannelForm form);

    [[nodiscard]] Channel named(std::string name, std::vector<double> parameters) const;

    std::shared_ptr<const gates::ChannelForm> form_;
};

/// A list of rules for where channels and readout errors act.
/// Every rule that matches a gate acts after it, in the order added. Copies are independent.
class NoiseModel {
public:
    /// From the JSON of docs/noise.md.
    /// @throws InputError for bad JSON, an unknown key or a value out of range.
    [[nodiscard]] static NoiseModel parse(std::string_view json);

    /// As parse(), from a file.
    [[nodiscard]] static NoiseModel load(const std::filesystem::path& path);

    /// Puts `channel` after each call of a gate named in `after`; if `qubits` is not empty, only where it is the
    /// call's exact operand list. A one-qubit channel acts on each operand. The gates inside a matched one get none.
    NoiseModel& add(const Channel& channel, const std::vector<std::string>& after, const std::vector<int>& qubits = {});

    /// Misreads measurements of `qubits`, or of all qubits if it is empty.
    NoiseModel& add_readout(double p1_given_0, double p0_given_1, const std::vector<int>& qubits = {});

    /// Whether they have the same rules in the same order.
    bool operator==(const NoiseModel& other) const;

private:
    friend struct gates::NoiseRules;

    gates::NoiseRules& edit();

    std::shared_ptr<gates::NoiseRules> rules_;
};

std::ostream& operator<<(std::ostream& stream, const Channel& channel);

/// Its rules, with semicolons between them.
std::ostream& operator<<(std::ostream& stream, const NoiseModel& model);

} // namespace kronket
