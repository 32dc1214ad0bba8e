# The settings that every target of this project shares. None of them reaches a user's targets.

function(kronket_configure target)
    set_target_properties(${target} PROPERTIES
        CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        BUILD_RPATH_USE_ORIGIN ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_include_directories(${target} SYSTEM PRIVATE
        ${RANDOM123_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${CEREAL_INCLUDE_DIR})
    target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${KRONKET_WERROR}>:-Werror>>"
        "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>"
        # GCC takes the files of a unity build for headers.
        "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<BOOL:${CMAKE_UNITY_BUILD}>>:-Wno-subobject-linkage>"
        # By default GCC collects its garbage so often that a large unit takes a tenth longer.
        "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<BOOL:${KRONKET_QUICK_FIRST_BUILD}>>:--param=ggc-min-heapsize=1000000>"
        # A project that includes this one may set no build type, and would then get a simulator many times slower.
        "$<$<CONFIG:>:-O3;-DNDEBUG>")
endfunction()

# Under CMAKE_UNITY_BUILD, compiles each folder of the target as one file. Under KRONKET_QUICK_FIRST_BUILD, each further
# argument is one file instead: a pattern of files and folders, with all below them. The last match counts.
function(kronket_unite_folders target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    if(KRONKET_QUICK_FIRST_BUILD)
        # A large unit can take nearly 3 GB to compile.
        cmake_host_system_information(RESULT mebibytes QUERY TOTAL_PHYSICAL_MEMORY)
        # A container may be allowed less than the machine has.
        if(EXISTS /sys/fs/cgroup/memory.max)
            file(STRINGS /sys/fs/cgroup/memory.max bytes REGEX "^[0-9]+$")
            math(EXPR physical "${mebibytes} << 20")
            if(bytes LESS physical)
                math(EXPR mebibytes "${bytes} >> 20")
            endif()
        endif()
        math(EXPR jobs "1 + ${mebibytes} / 4096")
        set_property(GLOBAL APPEND PROPERTY JOB_POOLS ${target}-units=${jobs})
        set_target_properties(${target} PROPERTIES JOB_POOL_COMPILE ${target}-units)
    endif()
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
        cmake_path(GET path PARENT_PATH unit)
        foreach(folders IN LISTS ARGN)
            if(KRONKET_QUICK_FIRST_BUILD AND path MATCHES "^(${folders})(/|$)")
                string(REGEX MATCH "^[^|]+" unit ${folders})
            endif()
        endforeach()
        string(MAKE_C_IDENTIFIER ${unit} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# The public headers, precompiled for kronket_skip_optimising.
function(kronket_add_precompiled_header)
    if(KRONKET_QUICK_FIRST_BUILD)
        file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
        add_library(kronket-precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
        kronket_configure(kronket-precompiled)
        target_compile_options(kronket-precompiled PRIVATE -O0)
        target_include_directories(kronket-precompiled PRIVATE $<TARGET_PROPERTY:kronket,INTERFACE_INCLUDE_DIRECTORIES>)
        target_precompile_headers(kronket-precompiled PRIVATE
            <kronket/kronket.hpp> <algorithm> <fstream> <iostream> <numeric> <random> <set> <thread>)
    endif()
endfunction()

# For a test or an example. The work happens in the library, so optimising the caller would only slow the build.
function(kronket_skip_optimising target)
    target_compile_options(${target} PRIVATE -O0)
    if(TARGET kronket-precompiled)
        target_precompile_headers(${target} REUSE_FROM kronket-precompiled)
    endif()
endfunction()

# Makes this folder's include/kronket/*.hpp part of the public interface.
function(kronket_public_headers)
    target_include_directories(kronket PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    set_property(TARGET kronket APPEND PROPERTY KRONKET_HEADER_FOLDERS ${CMAKE_CURRENT_SOURCE_DIR}/include/)
endfunction()

# A back end that is loaded on demand from beside the library (see backends/support/module.hpp).
function(kronket_add_module name)
    add_library(kronket-${name} SHARED ${ARGN})
    kronket_configure(kronket-${name})
    target_link_libraries(kronket-${name} PRIVATE kronket fmt::fmt)
    if(NOT APPLE)
        # A symbol that cmake/exports.map lacks then fails here, and not when the module loads.
        target_link_options(kronket-${name} PRIVATE LINKER:--no-undefined)
    endif()
    set_property(TARGET kronket APPEND PROPERTY KRONKET_MODULES kronket-${name})
endfunction()

# The library's objects again, with every symbol exported, for the tests and benchmarks of private parts.
function(kronket_add_internals)
    add_library(kronket-internals SHARED $<TARGET_OBJECTS:kronket>)
    kronket_configure(kronket-internals)
    get_target_property(libraries kronket LINK_LIBRARIES)
    target_link_libraries(kronket-internals PRIVATE ${libraries})
    target_include_directories(kronket-internals PUBLIC $<TARGET_PROPERTY:kronket,INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

# Makes each file the std::string_view kronket::embedded::<stem>_<extension> in "embedded/<file name>.hpp".
function(kronket_embed target)
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(GET file FILENAME name)
        string(MAKE_C_IDENTIFIER ${name} identifier)
        file(READ ${file} text)
        file(CONFIGURE OUTPUT embedded/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace kronket::embedded {
inline constexpr std::string_view @identifier@ = R"embedded(@text@)embedded";
}
]])
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
