kronket_add_tests(eigen eigen_test.cpp)
target_link_libraries(test-eigen PRIVATE Eigen3::Eigen)

# A library with sanitizers cannot be loaded by a plain program.
if(KRONKET_INSTALL AND NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
    add_executable(test-consumer consumer/main.cpp)
    kronket_configure(test-consumer)
    kronket_skip_optimising(test-consumer)
    target_link_libraries(test-consumer PRIVATE kronket)
    add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
        ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} $<TARGET_FILE:test-consumer>)
endif()
