// Findings as one JSON object on one line.
#include "cli/console.hpp"
#include "cli/report.hpp"

#include <fmt/format.h>
#include <functional>
#include <nlohmann/json.hpp>
#include <unordered_set>

namespace kronket::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) {
    return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json to_pair(Complex number) {
    return {number.real(), number.imag()};
}

/// The visitor that turns an output's value into JSON.
struct OutputToJson {
    Json operator()(const auto& value) const { return value; }
    Json operator()(const Complex& number) const { return to_pair(number); }
    Json operator()(const std::vector<OutputValue>& items) const {
        Json list = Json::array();
        for (const OutputValue& item : items) {
            list.push_back(std::visit(*this, item.value));
        }
        return list;
    }
};

/// Prints each field as it is given, since a list of outcomes can take gigabytes as a tree.
class Object {
public:
    Object() { print(R"({"schema":1)"); }

    Object& field(std::string_view name, const Json& value) {
        print(fmt::format(R"(,"{}":{})", name, dump(value)));
        return *this;
    }

    /// `spell` gives the JSON text of an item; `brackets` is "[]" or "{}".
    template <typename Items, typename Spell>
    void stream(std::string_view name, std::string_view brackets, const Items& items, Spell spell) {
        print(fmt::format(R"(,"{}":{})", name, brackets[0]));
        std::string_view separator;
        for (const auto& item : items) {
            print(std::exchange(separator, ","));
            print(spell(item));
        }
        print(brackets.substr(1));
    }

    Object& device(const DeviceInfo& device, Precision precision) {
        return field("backend", to_string(device.backend))
            .field("device", device.name)
            .field("precision", to_string(precision));
    }

    void close(const std::vector<std::string>& warnings) {
        if (!warnings.empty()) {
            field("warnings", warnings);
        }
        print("}\n");
    }
};

Json to_bytes(double bytes) {
    return bytes < 0x1p64 ? Json(static_cast<std::uint64_t>(bytes)) : Json(bytes);
}

class JsonReport final : public Report {
public:
    explicit JsonReport(const Request& request) : request_(request) {}

    void run(const Result& result, const RunContext& context) override {
        Object object;
        object.field("qubits", result.num_qubits).device(result.device, result.precision);
        object.field("method", to_string(result.method)).field("seed", result.seed).field("shots", result.shots);
        if (result.fidelity) {
            object.field("fidelity", *result.fidelity);
        }
        if (context.row != nullptr) {
            object.field("parameters", *context.row);
        }
        outcomes(object, result);
        numbers(object, result);
        const Timings& seconds = result.seconds;
        if (result.ranks > 1) {
            object.field("ranks", result.ranks).field("split", result.split == Split::state ? "state" : "shots");
            object.field("exchanges", result.exchanges);
        }
        object.field("passes", result.passes);
        object.field("seconds", {{"parse", context.parse_seconds},
                                 {"setup", seconds.setup},
                                 {"plan", seconds.plan},
                                 {"simulate", seconds.simulate},
                                 {"sample", seconds.sample},
                                 {"total", context.total_seconds}});
        object.close(result.warnings);
    }

    void validation(const Validation& validation, const Circuit& circuit) override {
        Object object;
        object.field("qubits", circuit.num_qubits()).device(validation.device, request_.simulator.precision);
        object.field("method", to_string(validation.method));
        object.field("seed", validation.seed).field("distance", validation.distance);
        object.field("tolerance", validation.tolerance).field("passed", validation.passed());
        Json comparisons = Json::array();
        for (const Comparison& comparison : validation.comparisons) {
            comparisons.push_back({{"quantity", comparison.quantity},
                                   {"method", to_string(comparison.method)},
                                   {"reference", comparison.reference},
                                   {"shots", comparison.shots},
                                   {"distance", comparison.distance},
                                   {"tolerance", comparison.tolerance},
                                   {"passed", comparison.passed()}});
        }
        object.field("comparisons", comparisons).close(validation.warnings);
    }

    void unitary(const Operator& matrix, const Circuit& circuit) override {
        Object object;
        object.field("qubits", matrix.num_qubits()).field("precision", to_string(request_.simulator.precision));
        if (request_.save.empty()) {
            std::vector<std::span<const Complex>> rows;
            rows.reserve(matrix.dimension());
            for (std::size_t row = 0; row < matrix.dimension(); ++row) {
                rows.push_back(matrix.entries().subspan(row * matrix.dimension(), matrix.dimension()));
            }
            object.stream("unitary", "[]", rows, [](std::span<const Complex> row) {
                Json entries;
                std::ranges::transform(row, std::back_inserter(entries), to_pair);
                return dump(entries);
            });
        }
        object.close(circuit.warnings());
    }

    void diagram(const std::string& text, const Circuit& circuit) override {
        Object object;
        object.field("qubits", circuit.num_qubits());
        if (!text.empty()) {
            object.field("diagram", text);
        }
        object.close(circuit.warnings());
    }

    void info(const CircuitInfo& info, const Circuit& circuit) override {
        Object object;
        object.field("qubits", info.num_qubits)
            .field("entangled_qubits", info.entangled_qubits)
            .field("bits", info.num_bits);
        object.field("inputs", circuit.parameters()).field("depth", info.depth).field("gate_counts", info.gate_counts);
        object.field("measures_midway", info.measures_midway).field("exact", info.exact);
        const auto methods = names_of(info.methods);
        object.field("method", methods.size() == 1 ? methods.front() : "auto").field("methods", methods);
        object.device(info.device, request_.simulator.precision);
        object.field("memory_bytes", to_bytes(info.memory_bytes));
        if (request_.ranks) {
            const auto planned = [&](const Json& figure) { return info.passes ? figure : Json(); };
            object.field("ranks", info.ranks).field("memory_bytes_per_rank", to_bytes(info.memory_bytes_per_rank));
            object.field("exchanges", planned(info.exchanges));
            object.field("bytes_sent_per_rank", planned(to_bytes(info.bytes_sent_per_rank)));
            object.field("bytes_sent", planned(to_bytes(info.bytes_sent_per_rank * info.ranks)));
        }
        object.field("passes", info.passes ? Json(*info.passes) : Json()).close(circuit.warnings());
    }

    void devices(const std::vector<BackendInfo>& backends) override {
        Json list = Json::array();
        for (const auto& backend : backends) {
            Json entry = {{"name", to_string(backend.backend)},
                          {"available", !backend.devices.empty()},
                          {"devices", Json::array()}};
            for (const auto& device : backend.devices) {
                entry["devices"].push_back({{"index", device.index},
                                            {"name", device.name},
                                            {"memory_bytes", device.memory_bytes},
                                            {"double", device.has_double},
                                            {"gpu", device.is_gpu}});
            }
            if (!backend.problem.empty()) {
                entry["reason"] = backend.problem;
            }
            list.push_back(std::move(entry));
        }
        Object().field("backends", list).close({});
    }

private:
    /// Keys are digits and spaces, so they need no escaping.
    void outcomes(Object& object, const Result& result) const {
        if (result.shots > 0) {
            object.stream("counts", "{}", result.counts,
                          [](const auto& entry) { return fmt::format(R"("{}":{})", entry.first, entry.second); });
        }
        if (!result.outputs.empty()) {
            object.stream("outputs", "[]", result.outputs, [](const OutputCount& entry) {
                Json values = Json::object();
                for (const auto& [name, output] : entry.values) {
                    values[name] = std::visit(OutputToJson(), output.value);
                }
                return dump({{"values", values}, {"count", entry.count}});
            });
        }
        if (request_.run.memory) {
            object.stream("memory", "[]", result.memory,
                          [](const std::string& key) { return fmt::format(R"("{}")", key); });
        }
        if (request_.run.probabilities) {
            object.stream("probabilities", "{}", result.probabilities,
                          [](const auto& entry) { return fmt::format(R"("{}":{})", entry.first, dump(entry.second)); });
        }
    }

    void numbers(Object& object, const Result& result) const {
        if (!result.amplitudes.empty()) {
            std::vector<std::string> entries;
            std::unordered_set<std::string> seen; // An index may be asked for twice, but a key may not repeat.
            for (std::size_t i = 0; i < result.amplitudes.size(); ++i) {
                if (const auto [key, is_new] = seen.insert(request_.run.amplitudes[i].to_string()); is_new) {
                    entries.push_back(fmt::format(R"("{}":{})", *key, dump(to_pair(result.amplitudes[i]))));
                }
            }
            object.stream("amplitudes", "{}", entries, std::identity());
        }
        if (!result.expectations.empty()) {
            object.field("expectations", result.expectations);
        }
        if (!result.standard_errors.empty()) {
            object.field("standard_errors", result.standard_errors);
        }
        if (!result.gradients.empty()) {
            object.field("gradients", result.gradients);
        }
    }

    const Request& request_;
};

} // namespace

std::unique_ptr<Report> make_json_report(const Request& request) {
    return std::make_unique<JsonReport>(request);
}

} // namespace kronket::cli
