// A diagram in box-drawing characters: a line for each wire, and one between two wires.
#include "circuits/drawing/labels.hpp"
#include "circuits/drawing/layout.hpp"

#include <fmt/format.h>

#include <array>

namespace kronket {
namespace drawing {
namespace {

std::string repeated(std::string_view piece, int count) {
    std::string text;
    for (int j = 0; j < count; ++j) {
        text += piece;
    }
    return text;
}

/// `piece` in `width` cells, with its middle cell where every other piece has its own.
std::string centred(std::string_view piece, int width, std::string_view fill) {
    const int own = width_of(piece);
    const int before = (width - 1) / 2 - (own - 1) / 2;
    return fmt::format("{}{}{}", repeated(fill, before), piece, repeated(fill, width - own - before));
}

std::string_view sign_of(const Mark* mark, std::string_view otherwise) {
    constexpr std::array signs = {"", "●", "○", "⊕", "×", "░"};
    return mark == nullptr ? otherwise : signs.at(static_cast<std::size_t>(mark->symbol));
}

std::string piece_on_wire(const Element& element, int wire) {
    const Mark* mark = mark_on(element, wire);
    if (!element.box.contains(wire)) {
        return std::string(sign_of(mark, element.kind == Element::Kind::barrier ? "─" : "┼"));
    }
    const int inside = width_of(element) - 2;
    if (element.marks.empty() || (mark != nullptr && mark->symbol == Mark::Symbol::port)) {
        std::string content = fmt::format("{:<{}}", mark == nullptr ? "" : mark->name, port_width(element));
        if (element.kind == Element::Kind::measurement) {
            content += element.label.empty() ? "M" : "M→";
        }
        content += wire == element.box.first ? element.label : "";
        content += repeated(" ", inside - width_of(content));
        return element.kind == Element::Kind::statement ? fmt::format("╢{}╟", content) : fmt::format("┤{}├", content);
    }
    return centred(sign_of(mark, "─"), inside, "─").insert(0, "┼").append("┼");
}

std::string piece_below_wire(const Element& element, int wire) {
    if (element.kind == Element::Kind::barrier) {
        return mark_on(element, wire) != nullptr && mark_on(element, wire + 1) != nullptr ? "░" : " ";
    }
    if (!element.box.contains(wire) || !element.box.contains(wire + 1)) {
        return "│";
    }
    return fmt::format("{0}{1:{2}}{0}", element.kind == Element::Kind::statement ? "║" : "│", "",
                       width_of(element) - 2);
}

/// Line 2j is wire j.
void append_column(const Column& column, std::vector<std::string>& lines) {
    std::vector<const Element*> owners(lines.size());
    for (const Element& element : column.elements) {
        std::fill(owners.begin() + 2 * element.span.first, owners.begin() + 2 * element.span.last + 1, &element);
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const int wire = static_cast<int>(line / 2);
        const bool is_wire = line % 2 == 0;
        const std::string_view fill = is_wire ? "─" : " ";
        lines[line] += fill;
        if (const Element* element = owners[line]) {
            lines[line] +=
                centred(is_wire ? piece_on_wire(*element, wire) : piece_below_wire(*element, wire), column.width, fill);
        } else {
            lines[line] += repeated(fill, column.width);
        }
    }
}

std::string fold_as_text(const Layout& layout, const std::vector<Column>& columns, bool continues) {
    std::vector<std::string> lines(2 * layout.wires.size() - 1);
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const std::string name = line % 2 == 0 ? layout.wires[line / 2] : "";
        lines[line] = fmt::format("{}{} ", repeated(" ", layout.name_width - width_of(name)), name);
    }
    for (const Column& column : columns) {
        append_column(column, lines);
    }
    std::string text;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        lines[line] += line % 2 == 1 ? "" : continues ? "─»" : "─";
        text += lines[line].substr(0, lines[line].find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

} // namespace
} // namespace drawing

std::string draw_text(const Circuit& circuit, const DrawOptions& options) {
    const drawing::Layout layout(circuit, options);
    std::string text;
    for (const auto& columns : layout.folds) {
        const bool continues = &columns != &layout.folds.back();
        text += drawing::fold_as_text(layout, columns, continues);
        text += continues ? "\n\n" : layout.notes.empty() ? "" : "\n";
    }
    for (const std::string& note : layout.notes) {
        text += note + '\n';
    }
    return text;
}

} // namespace kronket
