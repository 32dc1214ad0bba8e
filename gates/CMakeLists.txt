kronket_public_headers()
target_sources(kronket PRIVATE operator.cpp operator_checks.cpp)
