find_package(doctest REQUIRED)

add_library(kronket-test-support STATIC support/main.cpp support/scratch.cpp support/targets.cpp)
kronket_configure(kronket-test-support)
target_link_libraries(kronket-test-support PUBLIC kronket doctest::doctest fmt::fmt)
# The work happens in the library, so optimising the test code would only slow the build.
target_compile_options(kronket-test-support PUBLIC -O0)

# One doctest program, test-<name>, which is also one CTest test.
function(kronket_add_tests name)
    add_executable(test-${name} ${ARGN})
    kronket_configure(test-${name})
    target_link_libraries(test-${name} PRIVATE kronket-test-support)
    add_test(NAME ${name} COMMAND test-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# One libFuzzer program, fuzz-<name>. Other builds only compile it, so that it is linted and cannot go stale.
function(kronket_add_fuzzer name)
    if(KRONKET_FUZZ)
        add_executable(fuzz-${name} ${ARGN})
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${ARGN})
        target_compile_options(fuzz-${name} PRIVATE -O0)
    endif()
    kronket_configure(fuzz-${name})
    target_link_libraries(fuzz-${name} PRIVATE kronket)
endfunction()

foreach(area gates circuits engine compute sim distributed cli install docs)
    add_subdirectory(${area})
endforeach()
