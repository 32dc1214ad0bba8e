target_sources(kronket PRIVATE
    control.cpp declarations.cpp definitions.cpp expressions.cpp folding.cpp gate_writer.cpp lexer.cpp literals.cpp
    names.cpp quantum.cpp reader.cpp spelling.cpp statements.cpp write_version2.cpp write_version3.cpp writer.cpp)
