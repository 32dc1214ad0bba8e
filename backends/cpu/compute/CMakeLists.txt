target_sources(kronket PRIVATE driver.cpp kernels.cpp routines.cpp)
# Without these, sqrt, comparisons and loops that may work in place are not vectorised. None changes a result.
set_source_files_properties(kernels.cpp TARGET_DIRECTORY kronket PROPERTIES
    COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-fopenmp-simd")
# Eigen loads a complex float as a double. SSE allows that at any address, but the sanitizer's check does not.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}" MATCHES -fsanitize)
    set_source_files_properties(routines.cpp ../../compute/host_products.cpp TARGET_DIRECTORY kronket PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=alignment)
endif()
