# The settings that every target of this project shares. None of them reaches a user's targets.

function(kronket_configure target)
    set_target_properties(${target} PROPERTIES
        CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        BUILD_RPATH_USE_ORIGIN ON)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${KRONKET_WERROR}>:-Werror>>"
        "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>"
        # A project that includes this one may set no build type, and would then get a simulator many times slower.
        "$<$<CONFIG:>:-O3;-DNDEBUG>")
endfunction()

# Makes this folder's include/kronket/*.hpp part of the public interface.
function(kronket_public_headers)
    target_include_directories(kronket PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    set_property(TARGET kronket APPEND PROPERTY KRONKET_HEADER_FOLDERS ${CMAKE_CURRENT_SOURCE_DIR}/include/)
endfunction()

# A back end that is loaded on demand from beside the library (see backends/module.hpp).
function(kronket_add_module name)
    add_library(kronket-${name} SHARED ${ARGN})
    kronket_configure(kronket-${name})
    target_link_libraries(kronket-${name} PRIVATE kronket fmt::fmt-header-only)
    set_property(TARGET kronket APPEND PROPERTY KRONKET_MODULES kronket-${name})
endfunction()

# Makes each file the std::string_view kronket::embedded::<stem>_<extension> in "embedded/<file name>.hpp".
function(kronket_embed target)
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(GET file FILENAME name)
        set(header ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.hpp)
        add_custom_command(OUTPUT ${header}
            COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${header} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
            DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
        target_sources(${target} PRIVATE ${header})
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
