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
        # A project that includes this one may set no build type, and would then get a simulator many times slower.
        "$<$<CONFIG:>:-O3;-DNDEBUG>")
endfunction()

# Under CMAKE_UNITY_BUILD, compiles each folder of the target as one file.
function(kronket_unite_folders target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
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
