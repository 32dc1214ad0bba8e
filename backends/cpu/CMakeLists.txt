target_sources(kronket PRIVATE
    batch.cpp device.cpp kernels.cpp merging.cpp overlap.cpp pages.cpp program.cpp storage.cpp tile_layout.cpp
    workers.cpp)
# Highway includes this file again for each instruction set. The flag turns on `#pragma omp simd`, and links nothing.
set_source_files_properties(kernels.cpp TARGET_DIRECTORY kronket PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fopenmp-simd)
target_link_libraries(kronket PRIVATE hwy::hwy)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    # NEON is always there, so this turns Highway's dispatch off, under which GCC cannot build a struct of vectors.
    target_compile_definitions(kronket PRIVATE TOOLCHAIN_MISS_SYS_AUXV_H)
endif()
add_subdirectory(compute)
