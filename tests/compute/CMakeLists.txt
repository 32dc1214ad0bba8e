kronket_add_tests(operator operator_test.cpp)
