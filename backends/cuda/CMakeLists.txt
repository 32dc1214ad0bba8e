add_subdirectory(compute)
