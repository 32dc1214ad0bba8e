target_sources(kronket PRIVATE
    control.cpp declarations.cpp definitions.cpp expressions.cpp folding.cpp lexer.cpp literals.cpp names.cpp
    quantum.cpp reader.cpp statements.cpp)
