# Script: wraps the text of INPUT in a C++ header, OUTPUT.
file(READ ${INPUT} text)
cmake_path(GET INPUT FILENAME name)
string(MAKE_C_IDENTIFIER ${name} identifier)
file(WRITE ${OUTPUT} "#pragma once\n#include <string_view>\nnamespace kronket::embedded {\n"
    "inline constexpr std::string_view ${identifier} = R\"embedded(${text})embedded\";\n}\n")
