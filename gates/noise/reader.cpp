// Reads a noise file.
#include <kronket/noise.hpp>

#include "backends/support/text.hpp"

#include <kronket/error.hpp>
#include <kronket/limits.hpp>

#include <climits>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <set>

namespace kronket {
namespace {

using Json = nlohmann::json;

void require(bool met, std::string_view what, std::string_view expected) {
    if (!met) {
        throw InputError(fmt::format("{} must be {}", text::printable(what), expected));
    }
}

void allow_keys(const Json& object, const std::vector<std::string_view>& keys) {
    for (const auto& entry : object.items()) {
        if (std::ranges::find(keys, entry.key()) == keys.end()) {
            throw InputError(fmt::format("unknown key '{}' (the keys here are {}){}", text::printable(entry.key()),
                                         fmt::join(keys, ", "), text::suggestion(entry.key(), keys)));
        }
    }
}

const Json& field(const Json& object, const std::string& key) {
    if (!object.contains(key)) {
        throw InputError(fmt::format("the key '{}' is missing", key));
    }
    return object[key];
}

double number(const Json& object, const std::string& key) {
    require(field(object, key).is_number(), key, "a number");
    return object[key].get<double>();
}

std::vector<int> read_qubits(const Json& rule) {
    if (!rule.contains("qubits")) {
        return {};
    }
    const Json& qubits = rule["qubits"];
    const auto is_qubit = [](const Json& qubit) {
        const double value = qubit.is_number() ? qubit.get<double>() : -1;
        return value >= 0 && value <= INT_MAX && value == std::floor(value);
    };
    require(qubits.is_array() && !qubits.empty() && std::all_of(qubits.begin(), qubits.end(), is_qubit), "qubits",
            "a list of qubit numbers, such as [0, 1]; leave it out to mean all");
    return qubits.get<std::vector<int>>();
}

Channel read_pauli(const Json& rule) {
    const Json& table = field(rule, "probabilities");
    require(table.is_object(), "probabilities", R"(an object such as {"X": 0.01})");
    std::map<std::string, double> probabilities;
    for (const auto& entry : table.items()) {
        probabilities[entry.key()] = number(table, entry.key());
    }
    return Channel::pauli(probabilities);
}

Channel read_kraus(const Json& rule) {
    const auto require_shape = [](bool met) { require(met, "operators", "square matrices, as rows of [re, im]"); };
    require_shape(field(rule, "operators").is_array());
    std::vector<Operator> operators;
    for (const Json& matrix : rule["operators"]) {
        require_shape(matrix.is_array());
        std::vector<Complex> entries;
        for (const Json& row : matrix) {
            require_shape(row.is_array() && row.size() == matrix.size());
            for (const Json& entry : row) {
                require_shape(entry.is_array() && entry.size() == 2 && entry[0].is_number() && entry[1].is_number());
                entries.emplace_back(entry[0].get<double>(), entry[1].get<double>());
            }
        }
        operators.push_back(Operator::from_entries(std::move(entries)));
    }
    return Channel::kraus(operators);
}

struct ChannelType {
    std::string_view name;
    std::vector<std::string_view> keys;
    Channel (*read)(const Json& rule);
};

Channel read_channel(const Json& rule) {
    const std::vector<ChannelType> types = {
        {"depolarizing", {"p"}, [](const Json& json) { return Channel::depolarizing(number(json, "p")); }},
        {"pauli", {"probabilities"}, read_pauli},
        {"amplitude_damping",
         {"gamma"},
         [](const Json& json) { return Channel::amplitude_damping(number(json, "gamma")); }},
        {"phase_damping", {"lambda"}, [](const Json& json) { return Channel::phase_damping(number(json, "lambda")); }},
        {"thermal_relaxation",
         {"t1", "t2", "time"},
         [](const Json& json) {
             return Channel::thermal_relaxation(number(json, "t1"), number(json, "t2"), number(json, "time"));
         }},
        {"kraus", {"operators"}, read_kraus}};
    require(field(rule, "type").is_string(), "type", "a string");
    const auto name = rule["type"].get<std::string>();
    std::vector<std::string_view> names;
    for (const auto& type : types) {
        if (type.name == name) {
            auto keys = type.keys;
            keys.insert(keys.end(), {"after", "qubits", "type"});
            allow_keys(rule, keys);
            return type.read(rule);
        }
        names.push_back(type.name);
    }
    throw InputError(fmt::format("unknown type '{}' (the types are {}){}", text::printable(name),
                                 fmt::join(names, ", "), text::suggestion(name, names)));
}

void add_channel(NoiseModel& model, const Json& rule) {
    const Channel channel = read_channel(rule);
    const Json& after = field(rule, "after");
    require(after.is_array() &&
                std::all_of(after.begin(), after.end(), [](const Json& name) { return name.is_string(); }),
            "after", R"(a list of gate names, such as ["cx"])");
    require(after.dump().find(text::replacement) == std::string::npos, "after", "valid text; save the file as UTF-8");
    model.add(channel, after.get<std::vector<std::string>>(), read_qubits(rule));
}

void add_readout(NoiseModel& model, const Json& rule) {
    allow_keys(rule, {"p1_given_0", "p0_given_1", "qubits"});
    model.add_readout(number(rule, "p1_given_0"), number(rule, "p0_given_1"), read_qubits(rule));
}

void add_rules(NoiseModel& model, const Json& root, const std::string& key, void (*add)(NoiseModel&, const Json&)) {
    if (!root.contains(key)) {
        return;
    }
    require(root[key].is_array(), key, "a list");
    for (std::size_t index = 0; index < root[key].size(); ++index) {
        try {
            require(root[key][index].is_object(), "a rule", "an object");
            add(model, root[key][index]);
        } catch (const InputError& error) {
            throw InputError(fmt::format("in {}[{}], {}", key, index, error.what()));
        }
    }
}

/// Left alone, the parser keeps the last of two equal keys, which would drop noise in silence.
Json parse_json(std::string_view json) {
    std::vector<std::set<std::string>> keys;
    const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
        constexpr int deepest = 16;
        require(depth <= deepest, "the lists and objects", "nested less deeply");
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
            throw InputError(
                fmt::format("the key '{}' appears twice in one object", text::printable(value.get<std::string>())));
        }
        return true;
    };
    return Json::parse(json, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

NoiseModel read_model(std::string_view json, std::string_view name) {
    try {
        const Json root = parse_json(json);
        require(root.is_object(), "a noise file", "one JSON object");
        allow_keys(root, {"version", "channels", "readout"});
        require(number(root, "version") == 1, "version", "1, the only one that this release knows");
        NoiseModel model;
        add_rules(model, root, "channels", add_channel);
        add_rules(model, root, "readout", add_readout);
        return model;
    } catch (const Json::parse_error& error) {
        text::fail_at(name, json, error.byte - 1,
                      error.byte > json.size()
                          ? "this is not JSON: it ends too early"
                          : "this is not JSON; look here for a missing or extra comma, double quote or bracket");
    } catch (const Json::out_of_range&) {
        throw InputError(name, "a number is too large");
    } catch (const InputError& error) {
        throw InputError(name, error.what());
    }
}

} // namespace

NoiseModel NoiseModel::parse(std::string_view json) {
    return read_model(json, "<noise>");
}

NoiseModel NoiseModel::load(const std::filesystem::path& path) {
    return read_model(text::read_file(path, Limits().file_bytes), path.string());
}

} // namespace kronket
