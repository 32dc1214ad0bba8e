find_package(doctest REQUIRED)

add_library(kronket-test-support STATIC support/main.cpp support/scratch.cpp support/targets.cpp)
kronket_configure(kronket-test-support)
target_link_libraries(kronket-test-support PUBLIC kronket-internals doctest::doctest fmt::fmt)
kronket_skip_optimising(kronket-test-support)

# One doctest program, test-<name>, which is also one CTest test.
function(kronket_add_tests name)
    add_executable(test-${name} ${ARGN})
    kronket_configure(test-${name})
    kronket_skip_optimising(test-${name})
    target_link_libraries(test-${name} PRIVATE kronket-test-support)
    add_test(NAME ${name} COMMAND test-${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# The readers and what they call. No reader touches an engine or a device, which would take far longer to build.
if(KRONKET_FUZZ)
    get_target_property(sources kronket SOURCES)
    list(FILTER sources INCLUDE REGEX "/(backends/support|gates|circuits)/|/(host_products|npy|sweep_file)\\.cpp$")
    list(FILTER sources EXCLUDE REGEX "/(to|device)_operator\\.cpp$")
    add_library(kronket-readers STATIC ${sources})
    kronket_configure(kronket-readers)
    kronket_unite_folders(kronket-readers)
    get_target_property(libraries kronket LINK_LIBRARIES)
    target_link_libraries(kronket-readers PRIVATE ${libraries})
    target_include_directories(kronket-readers PUBLIC $<TARGET_PROPERTY:kronket,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

# One libFuzzer program, fuzz-<name>. Other builds only compile it, so that it is linted and cannot go stale.
function(kronket_add_fuzzer name)
    if(KRONKET_FUZZ)
        add_executable(fuzz-${name} ${ARGN})
        kronket_configure(fuzz-${name})
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${ARGN})
        kronket_configure(fuzz-${name})
        kronket_skip_optimising(fuzz-${name})
    endif()
    target_link_libraries(fuzz-${name} PRIVATE $<IF:$<BOOL:${KRONKET_FUZZ}>,kronket-readers,kronket-internals>)
endfunction()

# sim/ranks/launch passes Open MPI's options.
if(KRONKET_HAS_MPI)
    execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
    string(REGEX MATCH "Open MPI|OpenRTE" has_open_mpi "${launcher}")
endif()

foreach(area backends gates circuits sim cli install docs)
    add_subdirectory(${area})
endforeach()

add_test(NAME layout COMMAND_EXPAND_LISTS COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/layout.py
    "$<$<PLATFORM_ID:Linux>:$<TARGET_FILE:kronket>;$<TARGET_FILE:kronket-internals>>")

# With these values of the two variables, a test program must fail and say why.
function(kronket_test_bad_choice name backends require words)
    add_test(NAME choice-${name} COMMAND sh -c [["$0" 2>&1; echo "status $?"]] $<TARGET_FILE:test-gates>)
    set_tests_properties(choice-${name} PROPERTIES PASS_REGULAR_EXPRESSION "${words}.*status 1\n"
        ENVIRONMENT "KRONKET_TEST_BACKENDS=${backends};KRONKET_TEST_REQUIRE=${require};CUDA_VISIBLE_DEVICES=-1")
endfunction()
kronket_test_bad_choice(misspelt "cpu,opencll" "" "KRONKET_TEST_BACKENDS names 'opencll'")
kronket_test_bad_choice(misspelt-requirement "" "CUDA" "KRONKET_TEST_REQUIRE names 'CUDA'")
kronket_test_bad_choice(absent-requirement "" "cuda" "names cuda, but it is absent")
kronket_test_bad_choice(requirement-left-out "cpu" "opencl" "leaves it out")
kronket_test_bad_choice(of-nothing "cuda" "" "nothing to test")
