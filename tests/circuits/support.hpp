// What the tests of circuits compare them by.
#pragma once

#include <kronket/kronket.hpp>

#include <doctest/doctest.h>

#include <map>
#include <string>

namespace kronket::test {

using Outcomes = std::map<std::string, double>;

/// On the Eigen reference, as is outcomes_of().
[[nodiscard]] Operator matrix_of(const Circuit& circuit, const Bindings& bindings = {});

/// Exact probabilities, by counts key.
[[nodiscard]] Outcomes outcomes_of(const Circuit& circuit, const Bindings& bindings = {});

[[nodiscard]] bool same(const Operator& a, const Operator& b);
[[nodiscard]] bool same(const Outcomes& a, const Outcomes& b);

/// The text after a version line and the standard include, so that it starts on line 3.
[[nodiscard]] Circuit qasm2(const std::string& text, const qasm::Options& options = {});
[[nodiscard]] Circuit qasm3(const std::string& text, const qasm::Options& options = {});

} // namespace kronket::test
