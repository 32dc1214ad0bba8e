// A temporary folder.
#include "tests/support/scratch.hpp"

#include <fstream>
#include <random>

namespace kronket::test {

Scratch::Scratch()
    : folder_(std::filesystem::temp_directory_path() / ("kronket-test-" + std::to_string(std::random_device()()))) {
    std::filesystem::create_directory(folder_);
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view bytes) const {
    std::filesystem::create_directories(path(name).parent_path());
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
}

std::string Scratch::read(std::string_view name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::ptrdiff_t Scratch::file_count() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
}

} // namespace kronket::test
