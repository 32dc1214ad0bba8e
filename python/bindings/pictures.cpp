// Diagrams and plots, and how a notebook finds them.
#include "python/bindings/fields.hpp"

#include <kronket/drawing.hpp>
#include <kronket/plot.hpp>

#include <algorithm>
#include <iterator>

namespace kronket::python {
namespace {

/// A notebook draws whatever a cell ends with, so that must stay quick and small.
constexpr DrawOptions glance{.max_operations = 500, .max_qubits = 64};

struct Picture {
    std::string svg;
};

template <typename Drawing>
void add_drawing(nb::class_<Circuit>& circuit, const char* name,
                 std::string (*draw)(const Circuit&, const DrawOptions&), const char* documentation) {
    const DrawOptions usual;
    circuit.def(
        name,
        [draw](const Circuit& self, int width, int max_operations, int max_qubits) {
            return Drawing{draw(self, {width, max_operations, max_qubits})};
        },
        nb::kw_only(), "width"_a = usual.width, "max_operations"_a = usual.max_operations,
        "max_qubits"_a = usual.max_qubits, documentation);
}

} // namespace

void bind_pictures(nb::module_& module) {
    nb::class_<Picture> picture(module, "Picture", "An SVG document, which a notebook displays.");
    picture.def_ro("svg", &Picture::svg)
        .def("_repr_svg_", [](const Picture& self) { return self.svg; })
        .def("__repr__", [](const Picture& self) {
            return "<kronket.Picture: " + std::to_string(self.svg.size()) + " bytes of SVG in .svg>";
        });
    pickle_fields<&Picture::svg>(picture);

    auto circuit = nb::borrow<nb::class_<Circuit>>(nb::type<Circuit>());
    add_drawing<std::string>(circuit, "draw_text", &draw_text, "A diagram, folded at `width` characters.");
    add_drawing<Picture>(circuit, "draw_svg", &draw_svg, "The same diagram as a picture.");
    circuit.def("__str__", [](const Circuit& self) { return draw_text(self, glance); })
        .def("_repr_svg_", [](const Circuit& self) { return draw_svg(self, glance); });

    nb::borrow<nb::class_<CachedResult>>(nb::type<CachedResult>()).def("_repr_svg_", [](const CachedResult& self) {
        const bool has_outcomes = !self.result.counts.empty() || !self.result.probabilities.empty();
        return has_outcomes ? std::optional(plot_histogram(self.result)) : std::nullopt;
    });

    const PlotOptions usual;
    module.def(
        "plot_histogram",
        [](const CachedResult& result, const std::string& title, int max_outcomes) {
            return Picture{plot_histogram(result.result, {.title = title, .max_outcomes = max_outcomes})};
        },
        "result"_a, nb::kw_only(), "title"_a = "", "max_outcomes"_a = usual.max_outcomes,
        "A bar for each outcome: of the counts, with any exact probabilities marked on them.");
    module.def(
        "plot_sweep",
        [](const std::vector<Bindings>& rows, const std::vector<CachedResult>& results, const std::string& title,
           int max_outcomes, const std::vector<std::string>& labels) {
            std::vector<Result> plain;
            std::ranges::transform(results, std::back_inserter(plain), &CachedResult::result);
            return Picture{plot_sweep(rows, plain, {title, max_outcomes, labels})};
        },
        "rows"_a, "results"_a, nb::kw_only(), "title"_a = "", "max_outcomes"_a = usual.max_outcomes,
        "labels"_a = nb::tuple(), "A curve for each observable of a sweep, which `labels` name.");
}

} // namespace kronket::python
