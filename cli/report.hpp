// The two ways to present each command's findings on standard output.
#pragma once

#include "cli/request.hpp"

#include <kronket/operator.hpp>
#include <kronket/results.hpp>

#include <algorithm>
#include <memory>

namespace kronket::cli {

/// What the command line adds to a Result.
struct RunContext {
    const Bindings* row = nullptr; ///< Of a sweep.
    double parse_seconds = 0;
    double total_seconds = 0;
};

[[nodiscard]] inline std::vector<std::string_view> names_of(const std::vector<Method>& methods) {
    std::vector<std::string_view> names(methods.size());
    std::ranges::transform(methods, names.begin(), [](Method method) { return to_string(method); });
    return names;
}

/// A printer of each command's findings, as text or as JSON.
class Report {
public:
    virtual ~Report() = default;

    virtual void run(const Result& result, const RunContext& context) = 0;
    virtual void validation(const Validation& validation, const Circuit& circuit) = 0;
    virtual void unitary(const Operator& matrix, const Circuit& circuit) = 0;
    /// `text` is empty if the diagram went to a file.
    virtual void diagram(const std::string& text, const Circuit& circuit) = 0;
    virtual void info(const CircuitInfo& info, const Circuit& circuit) = 0;
    virtual void devices(const std::vector<BackendInfo>& backends) = 0;
};

/// `request` must outlive the report.
[[nodiscard]] std::unique_ptr<Report> make_text_report(const Request& request);
[[nodiscard]] std::unique_ptr<Report> make_json_report(const Request& request);

} // namespace kronket::cli
