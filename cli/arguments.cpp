// The commands and their options.
#include "cli/completion.hpp"
#include "cli/values.hpp"

#include <kronket/numbers.hpp>
#include <kronket/version.hpp>

#include <CLI/CLI.hpp>
#include <climits>
#include <fmt/format.h>

namespace kronket::cli {
namespace {

using Setter = std::function<void(const std::string&)>;

enum class Use { once, repeatable };

/// The option takes exactly one word each time, so it never swallows FILE, and that word may start with a minus.
void add_value(CLI::App& command, const std::string& name, const std::string& placeholder, const std::string& help,
               Setter set, Use use = Use::once) {
    const auto set_each = [name, set = std::move(set)](const CLI::results_t& values) {
        for (const auto& value : values) {
            try {
                set(value);
            } catch (const InputError& error) {
                if (!error.place().empty()) {
                    throw;
                }
                throw InputError(fmt::format("{}: {}", name, error.what()));
            }
        }
        return true;
    };
    command.add_option(name, set_each, help)
        ->type_name(placeholder)
        ->multi_option_policy(use == Use::once ? CLI::MultiOptionPolicy::Throw : CLI::MultiOptionPolicy::TakeAll);
}

template <typename Choice>
void add_choice(CLI::App& command, const std::string& name, const std::string& help, Choice& target,
                const std::vector<std::pair<std::string, Choice>>& choices) {
    std::string names;
    for (const auto& choice : choices) {
        names += (names.empty() ? "" : "|") + choice.first;
    }
    add_value(command, name, names, help, [&target, names, choices](const std::string& value) {
        const auto found = std::ranges::find(choices, value, &std::pair<std::string, Choice>::first);
        if (found == choices.end()) {
            throw InputError(fmt::format("expected one of {}, not '{}'", names, value));
        }
        target = found->second;
    });
}

/// CLI11's own conversion reads "-1" as 2^64 - 1 and "010" as 8.
template <typename Whole>
void add_whole(CLI::App& command, const std::string& name, const std::string& help, Whole& target) {
    add_value(command, name, "N", help, [&target](const std::string& value) {
        target = static_cast<Whole>(parse_whole(value, std::numeric_limits<Whole>::max()));
    });
}

template <typename Path>
void add_path(CLI::App& command, const std::string& name, const std::string& placeholder, const std::string& help,
              Path& target) {
    add_value(command, name, placeholder, help, [&target](const std::string& value) {
        if (value.empty()) {
            throw InputError("the file name is empty");
        }
        target = value;
    });
}

CLI::App& add_command(CLI::App& app, Request& request, Command which, const std::string& name,
                      const std::string& help) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([&request, which] { request.command = which; });
    command.add_flag("--json", request.json, "Print JSON, and nothing else, on standard output");
    return command;
}

/// The options of every command that takes a circuit.
CLI::App& add_circuit_command(CLI::App& app, Request& request, Command which, const std::string& name,
                              const std::string& help) {
    CLI::App& command = add_command(app, request, which, name, help);
    command.add_option("FILE", request.file, "An OpenQASM 2 or 3 file, or - for standard input")
        ->required()
        ->type_name("F.qasm");
    add_value(command, "--param", "NAME=VALUE", "Bind an OpenQASM 3 input; repeatable",
              std::bind_front(add_parameter, std::ref(request)), Use::repeatable);
    command.add_flag("--qasm-strict", request.reading.strict, "Accept only what the OpenQASM specifications allow");
    command.add_flag_callback(
        "--no-includes", [&request] { request.reading.allow_includes = false; },
        "Open no file that the circuit includes");
    add_value(command, "--limit", "NAME=N", "Change a limit; repeatable. The names: " + limit_names(),
              std::bind_front(set_limit, std::ref(request)), Use::repeatable);
    return command;
}

/// And those of every command that needs a device for it.
CLI::App& add_device_command(CLI::App& app, Request& request, Command which, const std::string& name,
                             const std::string& help) {
    CLI::App& command = add_circuit_command(app, request, which, name, help);
    auto& simulator = request.simulator;
    add_choice(command, "--backend", "Where to simulate; auto, the default, picks by the circuit's size",
               simulator.backend,
               {{"auto", Backend::automatic},
                {"cpu", Backend::cpu},
                {"cuda", Backend::cuda},
                {"opencl", Backend::opencl},
                {"eigen", Backend::eigen}});
    add_whole(command, "--device", "Which device of the named back end", simulator.device);
    add_whole(command, "--threads", "How many CPU threads (default: all)", simulator.threads);
    add_choice(command, "--precision", "complex64 or, by default, complex128", simulator.precision,
               {{"single", Precision::single}, {"double", Precision::double_}});
    return command;
}

void add_picture(CLI::App& command, const std::string& name, const std::string& help, Request& request) {
    add_value(command, name, "F.svg", help,
              [&request](const std::string& value) { request.picture = to_svg_path(value); });
}

void add_seed(CLI::App& command, Request& request) {
    add_value(command, "--seed", "N", "Repeat a result (default: pick a seed and report it)",
              [&request](const std::string& value) { request.run.seed = parse_whole(value); });
}

void add_method(CLI::App& command, Request& request) {
    using enum Method;
    std::vector<std::pair<std::string, Method>> choices;
    for (const Method method : {automatic, statevector, density, stabilizer, sparse, mps}) {
        choices.emplace_back(to_string(method), method);
    }
    add_choice(command, "--method", "How to hold the state; auto, the default, is exact", request.run.method, choices);
    add_value(command, "--max-bond", "N", "Let the mps method approximate, with bonds of at most this size",
              [&request](const std::string& value) { request.run.max_bond = parse_whole(value, INT_MAX); });
}

void add_observables(CLI::App& command, Request& request) {
    add_value(command, "--expect", "OBS", "The expectation of a Pauli sum, or of the one in @FILE; repeatable",
              std::bind_front(add_observable, std::ref(request)), Use::repeatable);
    command.add_flag("--gradient", request.run.gradient, "The derivative of each --expect by every input");
}

void add_noise(CLI::App& command, Request& request) {
    add_value(command, "--noise", "F.json", "A noise model",
              [&request](const std::string& path) { request.run.noise = NoiseModel::load(path); });
}

void add_distributed(CLI::App& command, Request& request) {
    command.add_flag("--distributed", request.distributed, "Under mpirun, share the work between the ranks")
        ->disable_flag_override();
    add_choice(command, "--split", "What the ranks share out; shots also stands for a sweep's rows",
               request.simulator.split, {{"auto", Split::automatic}, {"state", Split::state}, {"shots", Split::shots}});
    command.get_option("--split")->needs("--distributed");
}

void add_run(CLI::App& app, Request& request) {
    CLI::App& command = add_device_command(app, request, Command::run, "run", "Simulate a circuit");
    RunOptions& run = request.run;
    add_whole(command, "--shots", "How many samples (default: 1024); 0 takes none", run.shots);
    add_seed(command, request);
    command.add_flag("--memory", run.memory, "Also list each shot's outcome, in order");
    add_value(command, "--amplitudes", "I,J,...", "These amplitudes, by index (3, or in bits 0b011), or all",
              std::bind_front(add_amplitudes, std::ref(request)), Use::repeatable);
    command.add_flag("--probabilities", run.probabilities, "The exact probability of each outcome");
    add_observables(command, request);
    add_path(command, "--sweep", "F.csv", "One run for each row; the header names the inputs", request.sweep);
    add_noise(command, request);
    add_method(command, request);
    add_path(command, "--initial-state", "F.npy", "Start from this NumPy vector or density matrix", run.initial_state);
    add_path(command, "--save-state", "F.npy", "Save the state just before the final measurements", run.save_state);
    add_path(command, "--save-density", "F.npy", "Save the density matrix there instead", request.save);
    command.get_option("--save-density")->excludes("--sweep", "--save-state");
    add_picture(command, "--plot", "Also save the histogram, or the curves of a sweep, as a picture", request);
    add_distributed(command, request);
}

void add_validate(CLI::App& app, Request& request) {
    CLI::App& command = add_device_command(app, request, Command::validate, "validate",
                                           "Compare a back end's or a method's results with the Eigen reference's");
    add_seed(command, request);
    add_value(command, "--shots", "N", "Also compare so many samples (default: 20000 under noise, else none)",
              [&request](const std::string& value) { request.shots_to_compare = parse_whole(value, INT64_MAX); });
    add_observables(command, request);
    add_noise(command, request);
    add_method(command, request);
    add_value(command, "--tolerance", "X", "Exit with 1 past this distance (default: 1e-10; single: 1e-4)",
              [&request](const std::string& value) {
                  request.tolerance = parse_real(value);
                  if (request.tolerance < 0) {
                      throw InputError("a distance cannot be negative");
                  }
              });
    add_distributed(command, request);
}

void add_info(CLI::App& app, Request& request) {
    CLI::App& command =
        add_device_command(app, request, Command::info, "info", "Describe a circuit and its plan, without simulating");
    add_value(command, "--ranks", "N", "Plan for a state that is split between so many ranks",
              [&request](const std::string& value) { request.ranks = static_cast<int>(parse_whole(value, INT_MAX)); });
}

void add_draw(CLI::App& app, Request& request) {
    CLI::App& command = add_circuit_command(app, request, Command::draw, "draw", "Draw a circuit as text or as SVG");
    add_picture(command, "--svg", "Save it as a picture instead of printing it", request);
    add_value(command, "--width", "N", "Fold it to so many characters (default: the terminal's); 0 never folds",
              [&request](const std::string& value) { request.width = static_cast<int>(parse_whole(value, INT_MAX)); });
    add_whole(command, "--max-operations", "Stop after so many (default: 10000)", request.drawing.max_operations);
    add_whole(command, "--max-qubits", "Stop before using more (default: 1000)", request.drawing.max_qubits);
}

CommandSummary summary_of(const CLI::App& command) {
    CommandSummary summary{command.get_name(), command.get_description()};
    for (const CLI::Option* option : command.get_options()) {
        const bool is_flag = option->get_items_expected_max() == 0;
        summary.arguments.push_back({option->get_positional() ? "" : option->get_name(),
                                     is_flag ? "" : option->get_type_name(), option->get_description(),
                                     option->get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll});
    }
    for (const CLI::App* inner : command.get_subcommands({})) {
        summary.commands.push_back(summary_of(*inner));
    }
    return summary;
}

void add_completion(CLI::App& app, Request& request) {
    using Script = std::string (*)(const CommandSummary&);
    CLI::App& command = *app.add_subcommand("completion", "Print a script that completes this command in a shell");
    const auto script = std::make_shared<Script>();
    add_choice<Script>(command, "SHELL", "Which shell", *script, {{"bash", bash_completion}, {"zsh", zsh_completion}});
    command.get_option("SHELL")->required();
    command.callback([&app, &request, script] { request.text = (*script)(summary_of(app)); });
}

} // namespace

Request parse_arguments(int count, const char* const* arguments) {
    Request request;
    CLI::App app("Kronket simulates quantum circuits.", "kronket");
    app.set_version_flag("--version", "kronket " KRONKET_VERSION, "Print the version and exit");
    app.require_subcommand(0, 1);
    app.footer("`kronket COMMAND --help` lists a command's options.");
    add_run(app, request);
    add_validate(app, request);
    add_path(add_device_command(app, request, Command::unitary, "unitary", "Compute a circuit's matrix"), "--save",
             "F.npy", "Save it as a NumPy matrix instead of printing it", request.save);
    add_draw(app, request);
    add_info(app, request);
    add_command(app, request, Command::devices, "devices", "List the devices that work here, and why others do not");
    add_completion(app, request);
    for (CLI::App* command : app.get_subcommands({})) {
        command->footer("");
    }

    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& success) {
        std::ostringstream text;
        app.exit(success, text);
        request.command = Command::print;
        request.text = text.str();
        return request;
    } catch (const CLI::ParseError& error) {
        const auto chosen = app.get_subcommands();
        throw InputError(fmt::format("{}\nRun `kronket {}--help` for the usage.", error.what(),
                                     chosen.empty() ? "" : chosen.front()->get_name() + " "));
    }
    if (app.get_subcommands().empty()) {
        throw InputError("name a command\n\n" + app.help());
    }
    if (request.all_amplitudes && !request.run.amplitudes.empty()) {
        throw InputError("--amplitudes: give either all or some indices");
    }
    return request;
}

} // namespace kronket::cli
