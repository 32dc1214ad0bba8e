kronket_add_module(cuda device.cpp driver.cpp)
target_link_libraries(kronket-cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})

foreach(double 0 1)
    add_library(kronket-cuda-kernels-${double} OBJECT kernels.cu)
    kronket_configure(kronket-cuda-kernels-${double})
    set_target_properties(kronket-cuda-kernels-${double} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(kronket-cuda-kernels-${double} PRIVATE KRONKET_DOUBLE=${double})
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.4)
        # By default the switch over instructions becomes a tree of branches, with more register moves too.
        target_compile_options(kronket-cuda-kernels-${double} PRIVATE --jump-table-density=0)
    endif()
    target_link_libraries(kronket-cuda PRIVATE kronket-cuda-kernels-${double})
endforeach()

add_subdirectory(compute)
