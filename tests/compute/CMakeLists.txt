kronket_add_tests(operator operator_test.cpp)

if(KRONKET_HAS_OPENCL)
    kronket_add_tests(opencl-runtime opencl_runtime_test.cpp)
    target_link_libraries(test-opencl-runtime PRIVATE kronket-opencl)
endif()

kronket_add_tests(compute
    blas_test.cpp buffer_test.cpp device_operator_test.cpp elementwise_test.cpp large_test.cpp products_test.cpp support.cpp)
foreach(module kronket-cuda-compute kronket-opencl-compute)
    if(TARGET ${module})
        add_dependencies(test-compute ${module})
    endif()
endforeach()
