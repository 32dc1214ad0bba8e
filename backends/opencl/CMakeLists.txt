kronket_add_module(opencl platforms.cpp program_cache.cpp runtime.cpp status.cpp)
target_link_libraries(kronket-opencl PUBLIC OpenCL::OpenCL)
target_include_directories(kronket-opencl SYSTEM PUBLIC $<BUILD_INTERFACE:${OPENCL_CLHPP_INCLUDE_DIR}>)
add_subdirectory(compute)
