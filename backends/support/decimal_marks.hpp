// Decimal commas in the cells of a table, as spreadsheets save them in much of the world.
#pragma once

#include <string>
#include <string_view>

namespace kronket::text {

/// A record of the decimal marks in one table, since only the whole table tells what "1,234" means.
class DecimalMarks {
public:
    /// Errors call the table `name`. Both must outlive this.
    DecimalMarks(std::string_view table, std::string_view name) : table_(table), name_(name) {}

    /// `cell`, which is a part of the table, with a point if it is a number with a comma.
    [[nodiscard]] std::string with_point(std::string_view cell);

    /// @throws InputError if there were commas, and either points too or only commas that could group thousands.
    void check() const;

private:
    std::string_view table_;
    std::string_view name_;
    std::string_view comma_; ///< A number with a comma; one that leaves no doubt, if there is any.
    bool has_point_ = false;
};

} // namespace kronket::text
