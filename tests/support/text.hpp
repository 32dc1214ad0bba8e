// Looking into the text that is under test.
#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace kronket::test {

[[nodiscard]] inline bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

[[nodiscard]] inline int occurrences(std::string_view text, std::string_view part) {
    int count = 0;
    for (auto place = text.find(part); place != std::string_view::npos; place = text.find(part, place + 1)) {
        ++count;
    }
    return count;
}

[[nodiscard]] inline std::vector<std::string> lines_of(const std::string& text) {
    std::istringstream stream(text);
    std::vector<std::string> lines;
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line);
    }
    return lines;
}

} // namespace kronket::test
