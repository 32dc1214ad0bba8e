kronket_add_module(opencl device.cpp driver.cpp platforms.cpp program_cache.cpp recipe.cpp runtime.cpp speed.cpp
    state_programs.cpp status.cpp)
kronket_embed(kronket-opencl dialect.cl pass_entry.cl speed.cl ../gpu/arguments.cl ../gpu/common.cl
    ../gpu/register_ops.cl ../gpu/pass_kernel.cl ../gpu/primitive_kernels.cl ../gpu/batch_kernels.cl)
target_link_libraries(kronket-opencl PUBLIC OpenCL::OpenCL)
target_include_directories(kronket-opencl SYSTEM PUBLIC $<BUILD_INTERFACE:${OPENCL_CLHPP_INCLUDE_DIR}>)
add_subdirectory(compute)
