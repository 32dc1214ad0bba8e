kronket_public_headers()
target_sources(kronket PRIVATE device_operator.cpp operator.cpp operator_checks.cpp)
target_sources(kronket PRIVATE form.cpp formula.cpp gate.cpp power.cpp shapes.cpp table.cpp text.cpp)
