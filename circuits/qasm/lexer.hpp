// Splits OpenQASM text into tokens.
#pragma once

#include "circuits/sources.hpp"

#include <string_view>

namespace kronket::qasm {

using circuits::Location;

struct Token {
    enum class Kind {
        name,
        integer,
        real,
        string,   ///< With its quotes.
        physical, ///< "$3".
        symbol,
        end,
        bad_character,
        open_string,
        open_comment
    };

    Kind kind = Kind::end;
    std::string_view text = {};
    Location location = 0;

    [[nodiscard]] Location end() const { return location + static_cast<Location>(text.size()); }
};

/// A cheap value: copy it to look ahead, or to come back. It throws nothing; a fault is a kind of token.
class Lexer {
public:
    Lexer() = default;

    /// With `block_comments` off, their marks are plain symbols.
    Lexer(const circuits::Sources::File& file, bool block_comments)
        : text_(file.text), start_(file.start), block_comments_(block_comments) {}

    Token next();

    /// Skips to the end of the line, and returns what it skipped.
    std::string_view rest_of_line();

    /// The character right after the last token; 0 at the end.
    [[nodiscard]] char following() const { return at(0); }

    /// Whether a line ends between these two locations of its file.
    [[nodiscard]] bool has_line_break(Location from, Location to) const;

private:
    [[nodiscard]] char at(std::size_t ahead) const {
        return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
    }

    /// False if it stops at a comment that never closes.
    bool skip_space();
    bool skip_letter();
    void skip_digits(int base);
    Token::Kind scan();
    Token::Kind scan_number();
    Token::Kind scan_symbol();

    std::string_view text_;
    std::size_t position_ = 0;
    Location start_ = 0;
    bool block_comments_ = true;
};

/// Whether all of `text` is one name.
[[nodiscard]] bool is_name(std::string_view text);

} // namespace kronket::qasm
