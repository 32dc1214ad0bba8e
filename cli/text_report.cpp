// Findings as a person reads them. Warnings go to standard error.
#include "cli/console.hpp"
#include "cli/report.hpp"
#include "cli/sweep_table.hpp"
#include "cli/terminal.hpp"

#include <kronket/text.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace kronket::cli {
namespace {

template <typename... Arguments>
void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    print(text::printable(fmt::format(format, std::forward<Arguments>(arguments)...)));
    print("\n");
}

void heading(std::string_view title) {
    print(fmt::format("\n{}\n", styled(Stream::output, Style::bold, title)));
}

std::string place(int num_qubits, const DeviceInfo& device, Precision precision, Method method) {
    return fmt::format("{} on {} ({}), {} precision, {} method", text::count(num_qubits, "qubit"),
                       to_string(device.backend), device.name, to_string(precision), to_string(method));
}

constexpr std::size_t most_rows = 32;

double share(std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

void histogram(const Counts& counts, std::int64_t shots) {
    auto rows = counts.likeliest(most_rows);
    const std::int64_t highest = rows.front().second;
    std::ranges::sort(rows);
    heading(text::count(shots, "shot"));
    const auto figures = [&](const auto& row) {
        return fmt::format("  {}  {:>{}}  {:5.1f}%  ", row.first, row.second, fmt::formatted_size("{}", highest),
                           100 * share(row.second, shots));
    };
    const int room = columns_of(Stream::output).value_or(INT_MAX) - static_cast<int>(figures(rows.front()).size());
    const int longest_bar = std::clamp(room, 8, 40);
    std::int64_t shown = 0;
    for (const auto& row : rows) {
        const auto bar =
            fmt::format("{:█<{}}", "", static_cast<int>(std::ceil(longest_bar * share(row.second, highest))));
        print(fmt::format("{}{}\n", figures(row), styled(Stream::output, Style::cyan, bar)));
        shown += row.second;
    }
    if (counts.size() > rows.size()) {
        line("  and {} with {}; --json lists them all", text::count(counts.size() - rows.size(), "other outcome"),
             text::count(shots - shown, "shot"));
    }
}

void list_outputs(std::span<const OutputCount> outputs) {
    heading("outputs");
    for (const auto& [values, count] : outputs.first(std::min(outputs.size(), most_rows))) {
        line("  {:>{}}  {}", count, fmt::formatted_size("{}", outputs.front().count), to_string(values));
    }
    if (outputs.size() > most_rows) {
        line("  and {} more; --json lists them all", outputs.size() - most_rows);
    }
}

class TextReport final : public Report {
public:
    explicit TextReport(const Request& request) : request_(request), table_(request) {}

    void run(const Result& result, const RunContext& context) override {
        warn(result.warnings);
        const char* shared = result.split == Split::state ? "state" : context.row != nullptr ? "rows" : "shots";
        if (runs_++ == 0) {
            line("{}{}, seed {}{}", place(result.num_qubits, result.device, result.precision, result.method),
                 result.ranks > 1 ? fmt::format(", {} split between {} ranks", shared, result.ranks) : "", result.seed,
                 context.row != nullptr ? " and one more for each row" : "");
        }
        if (context.row != nullptr) {
            print(runs_ == 1 ? "\n" : "");
            std::ranges::for_each(table_.add(*context.row, result), [](const std::string& text) { line("{}", text); });
            return;
        }
        if (result.fidelity) {
            line("estimated fidelity {:.6g}", *result.fidelity);
        }
        outcomes(result);
        if (!result.outputs.empty()) {
            list_outputs(result.outputs);
        }
        if (!result.amplitudes.empty()) {
            heading("amplitudes");
        }
        for (std::size_t i = 0; i < result.amplitudes.size(); ++i) {
            line("  {}  {: .12g} {:+.12g}i", request_.run.amplitudes[i].to_string(), result.amplitudes[i].real() + 0.0,
                 result.amplitudes[i].imag() + 0.0);
        }
        expectations(result);
    }

    void validation(const Validation& validation, const Circuit& circuit) override {
        warn(validation.warnings);
        line("{}, seed {}",
             place(circuit.num_qubits(), validation.device, request_.simulator.precision, validation.method),
             validation.seed);
        for (const Comparison& comparison : validation.comparisons) {
            line("{}{} by {}, against the Eigen reference's {}: distance {:.3g}, {} the tolerance of {:.3g}",
                 comparison.quantity, comparison.shots > 0 ? fmt::format(" of {} shots", comparison.shots) : "",
                 to_string(comparison.method), comparison.reference, comparison.distance,
                 comparison.passed() ? "within" : "PAST", comparison.tolerance);
        }
    }

    void unitary(const Operator& matrix, const Circuit& circuit) override {
        warn(circuit.warnings());
        if (!request_.save.empty()) {
            line("saved the {0} by {0} matrix to {1}", matrix.dimension(), request_.save);
            return;
        }
        const auto rounded = [](double part) { return std::round(part * 1e4) / 1e4 + 0.0; }; // Never -0.
        std::size_t printed = 0;
        for (const Complex entry : matrix.entries()) {
            print(fmt::format("{: .4f}{:+.4f}i{}", rounded(entry.real()), rounded(entry.imag()),
                              ++printed % matrix.dimension() == 0 ? '\n' : ' '));
        }
    }

    void diagram(const std::string& text, const Circuit& circuit) override {
        warn(circuit.warnings());
        print(text);
    }

    void info(const CircuitInfo& info, const Circuit& circuit) override {
        warn(circuit.warnings());
        line("qubits  {}, of which {} entangled", info.num_qubits, info.entangled_qubits);
        line("bits    {}{}", info.num_bits, info.measures_midway ? "; it measures or resets midway" : "");
        if (const auto inputs = circuit.parameters(); !inputs.empty()) {
            line("inputs  {}", fmt::join(inputs, ", "));
        }
        line("depth   {}", info.depth);
        std::vector<std::string> counts;
        counts.reserve(info.gate_counts.size());
        for (const auto& [name, count] : info.gate_counts) {
            counts.push_back(fmt::format("{} {}", count, name));
        }
        line("gates   {}{}", counts.empty() ? "none" : "", fmt::join(counts, ", "));
        line("method  {}", fmt::join(names_of(info.methods), ", or else "));
        line("memory  {} as a state vector in {} precision", text::format_bytes(info.memory_bytes),
             to_string(request_.simulator.precision));
        if (info.passes) {
            line("passes  {} on {} ({})", *info.passes, to_string(info.device.backend), info.device.name);
        }
        if (request_.ranks) {
            line("ranks   {}, with {} each", info.ranks, text::format_bytes(info.memory_bytes_per_rank));
        }
        if (request_.ranks && info.passes) {
            line("sent    {} by each rank, {} in all, in {}", text::format_bytes(info.bytes_sent_per_rank),
                 text::format_bytes(info.bytes_sent_per_rank * info.ranks), text::count(info.exchanges, "exchange"));
        }
        if (!info.exact) {
            line("Its path is only known when it runs: each statement counts once, and the passes are one path's.");
        }
    }

    void devices(const std::vector<BackendInfo>& backends) override {
        for (const auto& backend : backends) {
            if (!backend.problem.empty()) {
                line("{:<7}   not available: {}", to_string(backend.backend), backend.problem);
            }
            for (const auto& device : backend.devices) {
                line("{:<7}{:<3}{}, {}, {}", to_string(backend.backend), device.index, device.name,
                     text::format_bytes(static_cast<double>(device.memory_bytes)),
                     device.has_double ? "single and double precision" : "single precision only");
            }
        }
    }

private:
    /// The rows of a sweep repeat theirs.
    void warn(const std::vector<std::string>& warnings) {
        for (const auto& warning : warnings) {
            if (warned_.insert(warning).second) {
                complain("warning", warning);
            }
        }
    }

    static void outcomes(const Result& result) {
        if (!result.counts.empty()) {
            histogram(result.counts, result.shots);
        }
        if (!result.memory.empty()) {
            heading("each shot");
        }
        for (const auto& key : result.memory) {
            line("  {}", key);
        }
        if (!result.probabilities.empty()) {
            heading("probabilities");
        }
        for (const auto& [key, probability] : result.probabilities) {
            line("  {}  {:.12g}", key, probability);
        }
    }

    void expectations(const Result& result) const {
        if (!result.expectations.empty()) {
            heading("expectations");
        }
        for (std::size_t i = 0; i < result.expectations.size(); ++i) {
            const auto error =
                result.standard_errors.empty() ? "" : fmt::format(" ± {:.2g}", result.standard_errors[i]);
            line("  {} = {:.12g}{}", label_of_expectation(request_.observables[i]), result.expectations[i], error);
            for (const auto& [name, slope] : result.gradients.empty() ? Bindings() : result.gradients[i]) {
                line("    d/d {} = {:.10g}", name, slope);
            }
        }
    }

    const Request& request_;
    SweepTable table_;
    std::set<std::string> warned_;
    std::size_t runs_ = 0;
};

} // namespace

std::unique_ptr<Report> make_text_report(const Request& request) {
    return std::make_unique<TextReport>(request);
}

} // namespace kronket::cli
