kronket_public_headers()
target_sources(kronket PRIVATE compute_registry.cpp device.cpp registry.cpp)
target_sources(kronket PRIVATE
    support/atomic_file.cpp support/cgroup.cpp support/descriptor.cpp support/memory.cpp support/module.cpp
    support/spelling.cpp support/threads.cpp)
target_link_libraries(kronket PRIVATE ${CMAKE_DL_LIBS})
target_sources(kronket PRIVATE support/decimal_marks.cpp support/hash.cpp support/parse.cpp support/text.cpp)
target_link_libraries(kronket PRIVATE ICU::uc ICU::data)

add_subdirectory(compute)
add_subdirectory(cpu)
add_subdirectory(eigen)
add_subdirectory(gpu)
if(KRONKET_HAS_CUDA)
    add_subdirectory(cuda)
endif()
if(KRONKET_HAS_OPENCL)
    add_subdirectory(opencl)
endif()
