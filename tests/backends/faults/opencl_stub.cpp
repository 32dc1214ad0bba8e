// Preloaded, this makes every OpenCL device a GPU whose compiler fails.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>

// NOLINTBEGIN(readability-*): the names are Khronos's.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* needed) {
    const auto real = reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_NEXT, "clGetDeviceInfo"));
    const cl_int status = real(device, name, size, value, needed);
    if (name == CL_DEVICE_TYPE && value != nullptr) {
        *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    }
    return status;
}

cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id*, const char*, void (*)(cl_program, void*), void*) {
    return CL_BUILD_PROGRAM_FAILURE;
}
// NOLINTEND(readability-*)
