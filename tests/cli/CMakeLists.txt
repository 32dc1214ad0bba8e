add_library(kronket-test-shell STATIC shell.cpp)
kronket_configure(kronket-test-shell)
kronket_skip_optimising(kronket-test-shell)
target_link_libraries(kronket-test-shell PUBLIC kronket-test-support nlohmann_json::nlohmann_json)
add_dependencies(kronket-test-shell kronket-cli)

kronket_add_tests(cli cli_test.cpp terminal_test.cpp ../compatibility/0.1/release_test.cpp
    ../compatibility/0.2/release_test.cpp)
target_link_libraries(test-cli PRIVATE kronket-test-shell)
