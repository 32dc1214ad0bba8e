kronket_add_tests(engine actions.cpp pass_engine_test.cpp planning_test.cpp)
