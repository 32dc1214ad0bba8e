kronket_public_headers()
target_sources(kronket PRIVATE
    analysis.cpp arithmetic.cpp block.cpp budget.cpp circuit.cpp evaluator.cpp execution.cpp expression.cpp
    interpreter.cpp invocation.cpp library.cpp operations.cpp program.cpp rewriting.cpp selection.cpp sources.cpp
    to_operator.cpp unfolding.cpp value.cpp)
add_subdirectory(qasm)
add_subdirectory(drawing)
