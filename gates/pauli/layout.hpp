// How the text of a Pauli sum is laid out in lines: as a table, as a sum, or in a way that could be either.
#pragma once

#include "gates/pauli/scanner.hpp"

#include <optional>
#include <span>
#include <vector>

namespace kronket::gates {

/// A line of a table that has its coefficients last.
struct TableRow {
    /// What else the line could be.
    enum class Look {
        row,    ///< "ZZ 0.5", "ZZ,-0.5" or "ZZ -0.5+0j", which are no sums.
        either, ///< "ZZ -0.5".
        sum     ///< "ZZ - 0.5" or "ZZ-0.5", which are rows only among other rows.
    };

    PauliScanner::Product product;
    double coefficient;
    Look look;
};

/// How a term of a sum is written.
struct WrittenTerm {
    /// What joins it to the term before.
    enum class Joint {
        sign,       ///< A sign on the same line.
        continuing, ///< A line break, with a sign before it, or after it and standing apart.
        new_line    ///< Only a line break. The term may have a sign of its own.
    };

    std::size_t place = 0;
    Joint joint = Joint::new_line;
    bool has_sign = false;
    bool has_coefficient = false;
    bool is_constant = false;
    std::vector<int> open_qubits = {}; ///< Those of a product that more factors could follow.
};

/// `text` with plain spaces for typeset ones and for a table's row numbers, and with points for its decimal commas.
/// @throws InputError for a comma that could also group thousands, or a faulty row of a numbered table.
[[nodiscard]] std::string plainly_spelt(std::string_view text, std::string_view name);

/// Passes a header and any title above it, and returns whether there is one.
bool skip_header(PauliScanner& scanner);

/// Whether the rest is a table with its coefficients last. One line that looks like a row makes it one.
/// @throws InputError if it is a single line that could be either.
[[nodiscard]] bool is_table(PauliScanner ahead, bool has_header);

/// Moves to the end of the line if it is a row, and to anywhere in it if not.
[[nodiscard]] std::optional<TableRow> read_table_row(PauliScanner& scanner);

/// @throws InputError for "(0.5)", which is how a spreadsheet can show -0.5.
void check_cell(const PauliScanner& scanner, const PauliScanner::Coefficient& cell);

/// @throws InputError if the lines of a sum could also be read in another way.
void check_layout(const PauliScanner& scanner, std::span<const WrittenTerm> terms);

} // namespace kronket::gates
