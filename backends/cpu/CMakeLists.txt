target_sources(kronket PRIVATE device.cpp kernels.cpp pages.cpp program.cpp storage.cpp tile_layout.cpp workers.cpp)
target_link_libraries(kronket PRIVATE hwy::hwy)
add_subdirectory(compute)
