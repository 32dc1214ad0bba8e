kronket_public_headers()
target_sources(kronket PRIVATE device_operator.cpp operator.cpp operator_checks.cpp)
