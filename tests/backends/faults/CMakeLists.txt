# The stubs lie in a folder of their own, where no real module can find them.
function(kronket_add_stub name file_name)
    add_library(${name} SHARED ${ARGN})
    kronket_configure(${name})
    target_compile_options(${name} PRIVATE -O0)
    set_target_properties(${name} PROPERTIES
        OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_RPATH_USE_ORIGIN OFF)
endfunction()

function(kronket_add_fault_tests backend module)
    kronket_add_tests(${backend}-faults ${backend}_test.cpp)
    target_link_libraries(test-${backend}-faults PRIVATE kronket-test-shell)
    target_compile_definitions(test-${backend}-faults PRIVATE
        KRONKET_LIBRARY="$<TARGET_SONAME_FILE:kronket>" KRONKET_MODULE="$<TARGET_FILE:${module}>")
    add_dependencies(test-${backend}-faults ${module})
endfunction()

if(KRONKET_HAS_CUDA)
    kronket_add_stub(stub-cuda-driver cuda cuda_stub.cpp)
    set_target_properties(stub-cuda-driver PROPERTIES SOVERSION 1)
    target_include_directories(stub-cuda-driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

    kronket_add_stub(stub-cuda-module kronket-cuda
        ${PROJECT_SOURCE_DIR}/backends/cuda/device.cpp ${PROJECT_SOURCE_DIR}/backends/cuda/driver.cpp)
    target_link_libraries(stub-cuda-module PRIVATE kronket fmt::fmt ${CMAKE_DL_LIBS} PUBLIC stub-cuda-driver)

    kronket_add_fault_tests(cuda stub-cuda-module)
    target_link_libraries(test-cuda-faults PRIVATE stub-cuda-module)

    if(has_open_mpi)
        kronket_add_stub(stub-mpi stub-mpi mpi_stub.cpp)
        target_link_libraries(stub-mpi PRIVATE stub-cuda-driver MPI::MPI_CXX)
        target_compile_definitions(test-cuda-faults PRIVATE
            KRONKET_MPI_STUB="$<TARGET_FILE:stub-mpi>" KRONKET_MPI_MODULE="$<TARGET_FILE:kronket-mpi>")
        add_dependencies(test-cuda-faults stub-mpi kronket-mpi)
    endif()
endif()

if(KRONKET_HAS_OPENCL)
    kronket_add_stub(stub-opencl stub-opencl opencl_stub.cpp)
    target_link_libraries(stub-opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
    # It calls the loader only through dlsym.
    target_link_options(stub-opencl PRIVATE LINKER:--no-as-needed)

    kronket_add_fault_tests(opencl kronket-opencl)
    target_compile_definitions(test-opencl-faults PRIVATE KRONKET_STUB="$<TARGET_FILE:stub-opencl>")

    add_executable(many-runs many_runs.cpp)
    kronket_configure(many-runs)
    kronket_skip_optimising(many-runs)
    target_link_libraries(many-runs PRIVATE kronket)
    add_dependencies(test-opencl-faults many-runs)
    add_dependencies(test-opencl-faults stub-opencl)
endif()
