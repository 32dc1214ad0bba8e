# A library with sanitizers cannot be loaded by a plain program.
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
    add_test(NAME docs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_EXPAND_LISTS
        COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check.py $<TARGET_FILE:kronket-cli> ${CMAKE_CXX_COMPILER}
            "-I$<JOIN:$<TARGET_PROPERTY:kronket,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
            $<TARGET_FILE:kronket> -Wl,-rpath,$<TARGET_FILE_DIR:kronket>)
endif()
