// The results of a sweep as the lines of one table.
#pragma once

#include "cli/request.hpp"

#include <kronket/results.hpp>

namespace kronket::cli {

/// A writer of lines whose columns are as wide as any number needs, since each row is printed as it finishes.
class SweepTable {
public:
    /// `request` must outlive the table.
    explicit SweepTable(const Request& request) : request_(request) {}

    /// The lines for a row, with the heading before the first.
    [[nodiscard]] std::vector<std::string> add(const Bindings& row, const Result& result);

private:
    const Request& request_;
    std::optional<Method> first_method_;
};

/// An observable as it was typed, cut to one short line, in angle brackets.
[[nodiscard]] std::string label_of_expectation(const std::string& typed);

} // namespace kronket::cli
