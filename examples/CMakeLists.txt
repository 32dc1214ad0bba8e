# Each example checks its own result and exits with 1 if it is wrong, so each is also a test.
function(kronket_add_example name)
    add_executable(example-${name} ${name}.cpp)
    kronket_configure(example-${name})
    target_link_libraries(example-${name} PRIVATE kronket::kronket)
    kronket_skip_optimising(example-${name})
    add_test(NAME example-${name} COMMAND example-${name})
endfunction()

foreach(name bell teleportation grover shor validation vqe_h2 qaoa surface_code classifier
        operator_algebra cross_entropy option_pricing)
    kronket_add_example(${name})
endforeach()
target_link_libraries(example-vqe_h2 PRIVATE Eigen3::Eigen)
