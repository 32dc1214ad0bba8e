kronket_public_headers()
target_sources(kronket PRIVATE action.cpp form.cpp gate.cpp generator.cpp printing.cpp shapes.cpp table.cpp)
target_sources(kronket PRIVATE decomposition/rotations.cpp decomposition/synthesis.cpp)
target_sources(kronket PRIVATE angles/angle.cpp angles/formula.cpp)
target_sources(kronket PRIVATE noise/noise.cpp noise/reader.cpp)
target_sources(kronket PRIVATE pauli/algebra.cpp pauli/layout.cpp pauli/pauli_sum.cpp pauli/reader.cpp
    pauli/scanner.cpp pauli/terms.cpp)
target_sources(kronket PRIVATE operators/checks.cpp operators/device_operator.cpp operators/operator.cpp)
target_link_libraries(kronket PRIVATE nlohmann_json::nlohmann_json)
