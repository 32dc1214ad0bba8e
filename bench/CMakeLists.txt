foreach(name batches floors matrices)
    add_executable(bench-${name} ${name}.cpp)
    kronket_configure(bench-${name})
    target_link_libraries(bench-${name} PRIVATE kronket-internals fmt::fmt nlohmann_json::nlohmann_json)
endforeach()

add_subdirectory(compute)
