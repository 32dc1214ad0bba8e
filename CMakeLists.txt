cmake_minimum_required(VERSION 3.25)
project(kronket VERSION 0.2.0 DESCRIPTION "A quantum circuit state simulator" LANGUAGES CXX)

option(KRONKET_CUDA "Build the CUDA back end if the CUDA Toolkit is present" ON)
option(KRONKET_OPENCL "Build the OpenCL back end if its headers and loader are present" ON)
option(KRONKET_MPI "Build the MPI module if an MPI is present" ON)
option(KRONKET_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KRONKET_INSTALL "Add the rules that install and package Kronket" ${PROJECT_IS_TOP_LEVEL})
option(KRONKET_PYTHON "Build the Python module; needs a Python that has nanobind" OFF)
option(KRONKET_FUZZ "Link the libFuzzer targets; needs Clang" OFF)
option(KRONKET_WERROR "Treat compiler warnings as errors" OFF)
# A project that fetches this one seldom edits it. Only Ninja can limit how many large units compile at once.
set(is_built_once OFF)
if(NOT PROJECT_IS_TOP_LEVEL AND CMAKE_GENERATOR MATCHES Ninja)
    set(is_built_once ON)
endif()
option(KRONKET_QUICK_FIRST_BUILD "Compile in a few large units, which makes rebuilding slower" ${is_built_once})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Each folder compiles as one file, which takes a fraction of the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

# One shared library holds every layer; each folder adds its own sources and public headers.
add_library(kronket SHARED)
add_library(kronket::kronket ALIAS kronket)
if(NOT APPLE)
    target_link_options(kronket PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    set_target_properties(kronket PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
endif()
kronket_configure(kronket)
# Source that uses one release compiles against every later one, but a binary needs the same minor version.
set_target_properties(kronket PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(kronket PUBLIC cxx_std_20)
target_link_libraries(kronket PRIVATE fmt::fmt Eigen3::Eigen Threads::Threads)

add_subdirectory(backends)
add_subdirectory(gates)
add_subdirectory(circuits)
add_subdirectory(sim)
# Files that share a unit instantiate their templates once, but their private names must not clash.
set(users_of_eigen sim/mps sim/analysis sim/files sim/reference gates/action.cpp backends/eigen backends/compute
    backends/cpu/compute)
list(JOIN users_of_eigen | users_of_eigen)
kronket_unite_folders(kronket backends "circuits|gates" sim ${users_of_eigen}
    "sim/statevector|sim/batch|sim/engine|sim/gradient|sim/sparse|sim/stabilizer")
add_subdirectory(cli)
if(KRONKET_PYTHON)
    add_subdirectory(python)
endif()

if(KRONKET_INSTALL)
    include(cmake/install.cmake)
endif()

if(KRONKET_TESTS)
    enable_testing()
    kronket_add_internals()
    kronket_add_precompiled_header()
    add_subdirectory(bench)
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
