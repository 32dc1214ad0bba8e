// The extension module kronket._core: its errors, and the order in which its parts are bound.
#include "python/bindings/bindings.hpp"

#include <kronket/version.hpp>

NB_MODULE(_core, module) {
    using namespace kronket;
    using namespace kronket::python;

    // A program may keep its circuits until it exits.
    nb::set_leak_warnings(false);
    set_spelling(Spelling::python);
    module.attr("VERSION") = KRONKET_VERSION;

    const nb::exception<Error> error(module, "Error");
    const nb::exception<InputError> input(module, "InputError", nb::make_tuple(error, nb::handle(PyExc_ValueError)));
    const nb::exception<ResourceError> resource(module, "ResourceError", error);
    const nb::exception<DeviceError> device(module, "DeviceError", error);
    error.doc() = "The base of Kronket's errors.";
    input.doc() = "A wrong argument or file.";
    resource.doc() = "Too little memory, a stated limit, or no such back end.";
    device.doc() = "A device or a write failed.";

    bind_warning(module);
    bind_gates(module);
    bind_noise(module);
    bind_observables(module);
    bind_circuit(module);
    bind_qasm(module);
    bind_library(module);
    bind_results(module);
    bind_state(module);
    bind_checkpoint(module);
    bind_simulator(module);
    bind_pictures(module);
    explain_misuse(module);
}
