target_sources(kronket PRIVATE driver.cpp kernels.cpp routines.cpp)
# Without these, sqrt and comparisons are not vectorised. Neither changes a result.
set_source_files_properties(kernels.cpp TARGET_DIRECTORY kronket PROPERTIES
    COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
