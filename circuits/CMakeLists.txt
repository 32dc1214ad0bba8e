kronket_public_headers()
target_sources(kronket PRIVATE circuit.cpp classical.cpp control.cpp instructions.cpp library.cpp
    rewriting.cpp to_operator.cpp)
add_subdirectory(drawing)
add_subdirectory(qasm)
add_subdirectory(execution)
add_subdirectory(program)
