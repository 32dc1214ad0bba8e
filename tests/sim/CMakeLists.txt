add_library(kronket-sim-support STATIC support.cpp engine/actions.cpp)
kronket_configure(kronket-sim-support)
kronket_skip_optimising(kronket-sim-support)
target_link_libraries(kronket-sim-support PUBLIC kronket-test-support)

kronket_add_tests(statevector statevector/givens_test.cpp statevector/planner_test.cpp statevector/preparation_test.cpp
    statevector/statevector_engine_test.cpp)
kronket_add_tests(sim agreement_test.cpp state_test.cpp analysis/contractions_test.cpp choice/choice_test.cpp
    engine/progress_test.cpp files/readers_test.cpp files/starting_state_test.cpp
    files/state_file_test.cpp gradient/gradient_test.cpp
    plots/plot_test.cpp run/branching_test.cpp run/noise_rules_test.cpp run/noise_test.cpp run/outputs_test.cpp
    run/run_test.cpp run/sweep_test.cpp run/trace_test.cpp validation/validation_test.cpp)
kronket_add_tests(methods methods.cpp choice/light_cone_test.cpp choice/method_chooser_test.cpp
    engine/work_meter_test.cpp mps/mps_test.cpp sparse/sparse_test.cpp stabilizer/stabilizer_test.cpp)
kronket_add_tests(batch batch/table_test.cpp batch/trajectories_test.cpp)
target_link_libraries(test-batch PRIVATE kronket-sim-support)
target_link_libraries(test-methods PRIVATE kronket-sim-support)
target_link_libraries(test-statevector PRIVATE kronket-sim-support)
target_link_libraries(test-sim PRIVATE kronket-sim-support Eigen3::Eigen)
add_subdirectory(ranks)

foreach(backend cuda opencl)
    add_test(NAME ${backend}-is-tested COMMAND test-sim "--test-case=${backend} is tested")
    set_tests_properties(${backend}-is-tested PROPERTIES SKIP_REGULAR_EXPRESSION "skipped ${backend}")
endforeach()

foreach(reader npy pauli noise sweep)
    kronket_add_fuzzer(${reader} fuzz/${reader}.cpp)
endforeach()
