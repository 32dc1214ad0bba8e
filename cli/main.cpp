// The kronket command: carries out a request, and turns each kind of error into its exit status.
#include "cli/console.hpp"
#include "cli/pictures.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/terminal.hpp"

#include <kronket/kronket.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <iostream>

namespace kronket::cli {
namespace {

enum Status { done = 0, different = 1, bad_input = 2, cannot_run = 3, failed = 4, interrupted = 130 };

Circuit read_circuit(const Request& request) {
    const bool piped = request.file == "-";
    qasm::Options options = request.reading;
    options.name = piped ? "<stdin>" : request.file;
    // Only rank 0 has a standard input, and perhaps only it has the file.
    const Ranks& ranks = request.simulator.ranks;
    std::string source;
    if (const auto limit = options.limits.file_bytes; ranks.rank() == 0) {
        source = piped ? text::read(std::cin, options.name, limit) : text::read_file(request.file, limit);
    }
    source = ranks.broadcast(source);
    const Circuit circuit = qasm::parse(source, options);
    // A failed export leaves an empty file, which is a valid program.
    if (circuit.num_qubits() == 0) {
        throw InputError(options.name + ":1:1", "the file declares no qubits, so there is nothing to simulate");
    }
    return circuit;
}

/// A faulty first row can pass for the header, which shows only against the circuit's inputs.
std::vector<Bindings> read_rows(const std::string& path, const Circuit& circuit) {
    std::vector<Bindings> rows = load_sweep(path);
    Bindings names;
    for (const auto& [name, value] : rows.front()) {
        names[name] = 0;
    }
    try {
        std::ignore = circuit.bind(names);
    } catch (const InputError& error) {
        throw InputError(
            path,
            fmt::format("{}\nnote: the last line above the numbers is the header, which names inputs", error.cause()));
    }
    return rows;
}

void run(Request& request, const Simulator& simulator, Report& report, ProgressBar& bar) {
    const Stopwatch stopwatch;
    const Circuit circuit = read_circuit(request);
    const double parse_seconds = stopwatch.seconds();
    if (request.all_amplitudes) {
        request.run.amplitudes = BasisIndex::all(circuit.num_qubits());
    }
    const bool leads = request.simulator.ranks.rank() == 0;
    if (leads) {
        check_plot(request);
    }
    request.run.density_matrix = !request.save.empty();
    if (leads && request.run.density_matrix) {
        require_writable(request.save);
    }
    if (request.sweep.empty()) {
        const Result result = simulator.run(circuit, request.run);
        if (leads && result.density_matrix) {
            save_matrix(*result.density_matrix, request.save);
        }
        if (leads) {
            report.run(result, {nullptr, parse_seconds, stopwatch.seconds()});
            save_plot(request, result);
        }
        return;
    }
    const auto rows = read_rows(request.sweep, circuit);
    std::vector<Result> to_plot;
    simulator.sweep(circuit, rows, request.run, [&](std::size_t row, Result result) {
        if (!leads) {
            return;
        }
        bar.wipe();
        report.run(result, {&rows[row], parse_seconds, stopwatch.seconds()});
        flush();
        if (!request.picture.empty()) {
            to_plot.push_back(std::move(result));
        }
    });
    if (leads) {
        save_plot(request, rows, to_plot);
    }
}

Status carry_out(Request& request, ProgressBar& bar) {
    const auto report = request.json ? make_json_report(request) : make_text_report(request);
    const Simulator simulator(request.simulator);
    const SimulateOptions one_branch{request.run.seed,     request.run.parameters, request.run.cancellation,
                                     request.run.progress, request.run.method,     request.run.max_bond,
                                     request.run.limits};
    switch (request.command) {
    case Command::run:
        run(request, simulator, *report, bar);
        break;
    case Command::validate: {
        const Circuit circuit = read_circuit(request);
        const Validation validation = simulator.validate(circuit, one_branch,
                                                         {.noise = request.run.noise,
                                                          .observables = request.run.observables,
                                                          .gradient = request.run.gradient,
                                                          .shots = request.shots_to_compare,
                                                          .tolerance = request.tolerance,
                                                          .max_branches = request.run.max_branches});
        if (request.simulator.ranks.rank() == 0) {
            report->validation(validation, circuit);
        }
        return validation.passed() ? done : different;
    }
    case Command::unitary: {
        const Circuit circuit = read_circuit(request);
        if (!request.save.empty()) {
            require_writable(request.save);
        }
        const Operator matrix = simulator.unitary_of(circuit, one_branch);
        if (!request.save.empty()) {
            save_matrix(matrix, request.save);
        }
        report->unitary(matrix, circuit);
        break;
    }
    case Command::draw: {
        const Circuit circuit = read_circuit(request);
        report->diagram(draw(request, circuit), circuit);
        break;
    }
    case Command::info: {
        const Circuit circuit = read_circuit(request);
        report->info(simulator.inspect(circuit, request.run.parameters, request.ranks), circuit);
        break;
    }
    case Command::devices:
        report->devices(try_backends());
        break;
    case Command::print:
        print(request.text);
        break;
    }
    return done;
}

/// MPI starts before the arguments are parsed, so that a mistake in them is reported once too.
Ranks ranks_for(std::span<const char* const> arguments) {
    const auto asks = [](std::string_view word) { return word == "--distributed" || word == "--distributed=true"; };
    if (std::ranges::none_of(arguments, asks)) {
        return {};
    }
    disown_terminal();
    return Ranks::world();
}

Status main(int count, const char* const* arguments) {
    const CancellationToken cancellation = cancel_on_interrupt(interrupted);
    set_spelling(Spelling::command_line);
    Ranks ranks;
    const auto fail = [&](Status status, std::string_view message, std::string_view place = {}) {
        if (ranks.rank() == 0) {
            complain("error", message, place);
        }
        return status;
    };
    try {
        ranks = ranks_for(std::span(arguments, count));
        Status status = done;
        ranks.together([&] {
            Request request = parse_arguments(count, arguments);
            ProgressBar bar;
            request.simulator.ranks = request.distributed ? ranks : Ranks();
            request.run.cancellation = cancellation;
            request.run.progress = bar.callback();
            status = carry_out(request, bar);
            flush();
        });
        return cancellation.cancelled() ? interrupted : status;
    } catch (const std::bad_alloc&) {
        return fail(cannot_run, "there is not enough memory");
    } catch (const std::exception& error) {
        // Ctrl-C also ends whatever feeds standard input, which looks like a cut file.
        if (cancellation.cancelled() || dynamic_cast<const Cancelled*>(&error) != nullptr) {
            return fail(interrupted, "interrupted");
        }
        const bool is_input = dynamic_cast<const InputError*>(&error) != nullptr;
        const bool is_resource = dynamic_cast<const ResourceError*>(&error) != nullptr;
        const Status status = is_input ? bad_input : is_resource ? cannot_run : failed;
        const auto* ours = dynamic_cast<const Error*>(&error);
        return ours != nullptr ? fail(status, ours->cause(), ours->place()) : fail(status, error.what());
    }
}

} // namespace
} // namespace kronket::cli

int main(int argc, char** argv) {
    return kronket::cli::main(argc, argv);
}
