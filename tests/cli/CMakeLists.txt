kronket_add_tests(cli cli_test.cpp shell.cpp terminal_test.cpp ../compatibility/0.1/release_test.cpp)
target_link_libraries(test-cli PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(test-cli kronket-cli)
