target_sources(kronket PRIVATE
    batch.cpp device.cpp kernels.cpp pages.cpp program.cpp storage.cpp tile_layout.cpp workers.cpp)
# Highway includes this file again for each instruction set. The flag turns on `#pragma omp simd`, and links nothing.
set_source_files_properties(kernels.cpp TARGET_DIRECTORY kronket PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fopenmp-simd)
target_link_libraries(kronket PRIVATE hwy::hwy)
add_subdirectory(compute)
