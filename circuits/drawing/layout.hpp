// Where each element of a diagram stands, in the cells of a fixed-width font. Text and SVG are both made from it.
#pragma once

#include "circuits/drawing/element.hpp"

#include <kronket/drawing.hpp>

namespace kronket::drawing {

/// Elements that share no wire, each centred. Their marks are in the order of the wires.
struct Column {
    int width = 1;
    std::vector<Element> elements;
};

struct Layout {
    /// A line has a name and a space, a cell before each column, and one more of wire and one for the sign of a fold.
    static constexpr int cells_around = 3;

    std::vector<std::string> wires; ///< Their names.
    int name_width = 0;
    std::vector<std::vector<Column>> folds; ///< Each fits the width.
    std::vector<std::string> notes;         ///< Lines that say what is left out.

    /// @throws InputError for an option out of range.
    Layout(const Circuit& circuit, const DrawOptions& options);
};

/// The cells that the names of an element's ports take, with a space after them.
[[nodiscard]] int port_width(const Element& element);

/// The cells that an element takes, the sides of its box included.
[[nodiscard]] int width_of(const Element& element);

/// Null if the wire only passes.
[[nodiscard]] const Mark* mark_on(const Element& element, int wire);

} // namespace kronket::drawing
