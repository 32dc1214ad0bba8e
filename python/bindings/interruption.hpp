// Runs the library's long calls without the interpreter's lock, and lets Ctrl-C stop them.
#pragma once

#include "python/bindings/bindings.hpp"

#include <exception>
#include <functional>
#include <type_traits>

namespace kronket::python {

using PythonProgress = std::optional<nb::typed<nb::callable, nb::object(Progress)>>;

/// Calls `work(options)`. Python runs its signal handlers, and `progress`, whenever the library reports progress;
/// if one raises, the work stops on all its threads and that exception leaves here.
/// Other Python threads run meanwhile, so `work` must use copies of whatever they could change.
template <typename Options, typename Work>
auto interruptibly(Options options, const PythonProgress& progress, const Work& work) {
    std::exception_ptr raised;
    options.progress = [&](const Progress& now) {
        const nb::gil_scoped_acquire interpreter;
        if (!interpreter.is_valid()) { // It is shutting down.
            return;
        }
        try {
            if (PyErr_CheckSignals() != 0) {
                throw nb::python_error();
            }
            if (progress) {
                (*progress)(Progress(now));
            }
        } catch (const nb::python_error&) {
            // Only these have other threads to stop. State::apply may want to finish first, to keep its state.
            if constexpr (std::is_same_v<Options, RunOptions> || std::is_same_v<Options, EvaluateOptions>) {
                raised = std::current_exception();
                options.cancellation.cancel();
            }
            throw;
        }
    };
    try {
        const nb::gil_scoped_release released;
        return work(options);
    } catch (const Cancelled&) { // Another thread stopped first.
        std::rethrow_exception(raised);
    }
}

/// Binds `work(self, circuit, options)`, with the fields of SimulateOptions but the method's as keyword arguments.
/// Its result goes through `convert`, which may use Python.
template <typename Self, typename Work, typename Convert = std::identity>
void add_simulation(nb::class_<Self>& type, const char* name, const char* documentation, Work work,
                    Convert convert = {}) {
    type.def(
        name,
        [work, convert](Self& self, const Circuit& circuit, std::optional<std::uint64_t> seed, const Values& parameters,
                        const PythonProgress& progress) {
            return convert(interruptibly(
                SimulateOptions{.seed = seed, .parameters = to_bindings(parameters, circuit)}, progress,
                [&, circuit](const SimulateOptions& options) { return std::invoke(work, self, circuit, options); }));
        },
        "circuit"_a, nb::kw_only(), "seed"_a = nb::none(), "parameters"_a = nb::dict(), "progress"_a = nb::none(),
        documentation);
}

} // namespace kronket::python
