// A State's amplitudes as an array, through NumPy and DLPack.
#include "python/bindings/bindings.hpp"

#include <memory>

namespace kronket::python {
namespace {

class AnyComplexArray : public nb::object {
    NB_OBJECT_DEFAULT(AnyComplexArray, object, "numpy.typing.NDArray[numpy.complex128 | numpy.complex64]", is_anything)
};

using DlpackDevice = std::tuple<int, int>;
constexpr DlpackDevice host{nb::device::cpu::value, 0};
constexpr const char* needs_copy = "this needs a copy: only a state vector has a view, on its own cpu or cuda device";

DlpackDevice dlpack_device_of(const State& state) {
    const DeviceInfo device = state.device();
    return device.backend == Backend::cuda ? DlpackDevice(nb::device::cuda::value, device.index) : host;
}

std::optional<AmplitudeView> view_on(DlpackDevice device, const State& state) {
    const nb::gil_scoped_release released;
    return device == dlpack_device_of(state) ? state.view() : std::nullopt;
}

/// `Traits` are those of nb::ndarray.
template <typename... Traits>
nb::object to_array(const AmplitudeView& view, DlpackDevice device) {
    auto holder = std::make_unique<AmplitudeView>(view);
    const auto type = view.precision == Precision::single ? nb::dtype<std::complex<float>>() : nb::dtype<Complex>();
    return nb::cast(nb::ndarray<Traits...>(const_cast<void*>(view.data.get()), {view.size}, to_owner(holder), {}, type,
                                           std::get<0>(device), std::get<1>(device)));
}

nb::object copy_of(const State& state) {
    std::vector<Complex> amplitudes = [&] {
        const nb::gil_scoped_release released;
        return state.to_vector();
    }();
    return nb::cast(to_numpy(std::move(amplitudes)));
}

AnyComplexArray to_host_array(const State& state, std::optional<bool> copy) {
    const auto view = copy == true ? std::nullopt : view_on(host, state);
    if (!view && copy == false) {
        throw InputError(needs_copy);
    }
    return nb::borrow<AnyComplexArray>(view ? to_array<nb::numpy, nb::ro>(*view, host) : copy_of(state));
}

/// The device has finished before a view is given, so no stream need wait.
nb::object to_dlpack(const State& state, const nb::object& /*stream*/, std::optional<DlpackDevice> max_version,
                     std::optional<DlpackDevice> dl_device, std::optional<bool> copy) {
    const DlpackDevice device = dl_device.value_or(dlpack_device_of(state));
    std::optional<State> clone;
    if (copy == true && device == dlpack_device_of(state)) {
        const nb::gil_scoped_release released;
        clone = state.clone();
    }
    nb::object array;
    if (const auto view = view_on(device, clone ? *clone : state)) {
        array = clone ? to_array<nb::array_api>(*view, device) : to_array<nb::array_api, nb::ro>(*view, device);
    } else if (copy == false || device != host) {
        throw nb::buffer_error(needs_copy);
    } else {
        const char* type = state.precision() == Precision::single ? "complex64" : "complex128";
        array = copy_of(state).attr("astype")(type, "copy"_a = false);
    }
    return max_version ? array.attr("__dlpack__")("max_version"_a = *max_version) : array.attr("__dlpack__")();
}

} // namespace

void add_arrays(nb::class_<State>& type) {
    type.def("to_numpy", &to_host_array, nb::kw_only(), "copy"_a.none() = true,
             "All the amplitudes: a copy as complex128, or with `copy=False` a read-only view in the state's "
             "precision. None means a view if there can be one.")
        .def(
            "__array__",
            [](const State& self, const nb::object& /*dtype*/, std::optional<bool> copy) {
                return to_host_array(self, copy.value_or(true));
            },
            "dtype"_a = nb::none(), "copy"_a = nb::none())
        .def("__dlpack__", &to_dlpack, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
             "dl_device"_a = nb::none(), "copy"_a = nb::none())
        .def("__dlpack_device__", &dlpack_device_of)
        .def(
            "_into_numpy",
            [](const State& self) {
                const auto view = view_on(host, self);
                return view ? to_array<nb::numpy>(*view, host) : copy_of(self);
            },
            "As `to_numpy(copy=None)`, but writable, for a caller that has no more use for the state.");
}

} // namespace kronket::python
