#include "backends/support/decimal_marks.hpp"

#include "backends/support/numbers.hpp"
#include "backends/support/text.hpp"

#include <algorithm>

namespace kronket::text {
namespace {

std::string_view without_sign(std::string_view number) {
    return number.substr(std::min(number.find_first_not_of("+-\u2212"), number.size()));
}

/// "1,234" may be a thousand and more; "0,234" and "1,23" may not.
bool may_group_thousands(std::string_view number) {
    number = without_sign(number);
    const auto comma = number.find(',');
    return comma >= 1 && comma <= 3 && number.size() == comma + 4 && number[0] != '0';
}

} // namespace

std::string DecimalMarks::with_point(std::string_view cell) {
    std::string number(cell);
    std::ranges::replace(number, ',', '.');
    if (!backends::to_number<double>(without_sign(number))) {
        return std::string(cell);
    }
    has_point_ = has_point_ || cell.find('.') != std::string_view::npos;
    if (number != cell && (comma_.empty() || may_group_thousands(comma_))) {
        comma_ = cell;
    }
    return number;
}

void DecimalMarks::check() const {
    if (!comma_.empty() && (has_point_ || may_group_thousands(comma_))) {
        fail_at(name_, table_, comma_.data() - table_.data(),
                "this comma could be a decimal mark or group thousands; write every number with a point");
    }
}

} // namespace kronket::text
