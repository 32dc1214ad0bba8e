kronket_add_tests(threads support/threads_test.cpp)
# A lost wake-up shows as a hang.
set_tests_properties(threads PROPERTIES TIMEOUT 900)

if(KRONKET_HAS_OPENCL)
    kronket_add_tests(opencl-runtime opencl/runtime_test.cpp)
    target_link_libraries(test-opencl-runtime PRIVATE kronket-opencl)
endif()

add_subdirectory(compute)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_subdirectory(faults)
endif()
kronket_add_tests(text support/text_test.cpp)
