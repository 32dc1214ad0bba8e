kronket_add_tests(gates gate_test.cpp pauli_algebra_test.cpp)
