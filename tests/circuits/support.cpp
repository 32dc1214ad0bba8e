// Running circuits on the reference.
#include "tests/circuits/support.hpp"

#include <algorithm>

namespace kronket::test {
namespace {

constexpr double tolerance = 1e-11;

bool is_within(const Outcomes& a, const Outcomes& b) {
    return std::ranges::all_of(a, [&](const auto& entry) {
        return std::abs(entry.second - (b.contains(entry.first) ? b.at(entry.first) : 0)) < tolerance;
    });
}

} // namespace

Operator matrix_of(const Circuit& circuit, const Bindings& bindings) {
    return Simulator({.backend = Backend::eigen}).unitary_of(circuit, {.parameters = bindings});
}

Outcomes outcomes_of(const Circuit& circuit, const Bindings& bindings) {
    const Simulator reference({.backend = Backend::eigen});
    return reference.run(circuit, {.shots = 0, .probabilities = true, .parameters = bindings}).probabilities;
}

bool same(const Operator& a, const Operator& b) {
    return distance(a, b) < tolerance;
}

bool same(const Outcomes& a, const Outcomes& b) {
    return is_within(a, b) && is_within(b, a);
}

Circuit qasm2(const std::string& text, const qasm::Options& options) {
    return qasm::parse("OPENQASM 2.0;\ninclude \"qelib1.inc\";\n" + text, options);
}

Circuit qasm3(const std::string& text, const qasm::Options& options) {
    return qasm::parse("OPENQASM 3.0;\ninclude \"stdgates.inc\";\n" + text, options);
}

} // namespace kronket::test
