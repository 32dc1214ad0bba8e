add_executable(kronket-cli arguments.cpp completion.cpp console.cpp json_report.cpp main.cpp
    pictures.cpp progress_bar.cpp sweep_table.cpp terminal.cpp text_report.cpp values.cpp)
kronket_configure(kronket-cli)
set_target_properties(kronket-cli PROPERTIES OUTPUT_NAME kronket)
target_link_libraries(kronket-cli PRIVATE kronket CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# Optimising CLI11 would take longer than the rest of the front end, for a parse that takes under a millisecond.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The modules that are quick to build. The CUDA one is not, and the command needs it only where there is a GPU.
foreach(module kronket-opencl kronket-mpi)
    if(TARGET ${module})
        add_dependencies(kronket-cli ${module})
    endif()
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL AND NOT KRONKET_INSTALL)
    # A project that only links the library should not wait for the command.
    set_target_properties(kronket-cli PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(KRONKET_INSTALL AND NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET kronket-cli POST_BUILD
        COMMAND kronket-cli completion bash > kronket.bash
        COMMAND kronket-cli completion zsh > kronket.zsh
        BYPRODUCTS kronket.bash kronket.zsh VERBATIM)
endif()
