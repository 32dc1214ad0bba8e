kronket_add_tests(circuits
    builder_test.cpp control_test.cpp instructions_test.cpp rewriting_test.cpp support.cpp
    drawing/drawing_test.cpp execution/execution_test.cpp
    qasm/dialects_test.cpp qasm/errors_test.cpp qasm/integers_test.cpp qasm/pragmas_test.cpp qasm/reader_test.cpp
    qasm/writing/dump_noise_test.cpp qasm/writing/dump_test.cpp)
kronket_add_fuzzer(qasm fuzz/qasm.cpp)
