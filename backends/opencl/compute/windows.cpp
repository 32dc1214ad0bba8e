// Makes the sub-buffers that bring distant elements within CLBlast's reach.
#include "backends/opencl/compute/windows.hpp"

#include "backends/compute/types.hpp"

#include <kronket/error.hpp>

#include <fmt/format.h>

namespace kronket::compute::opencl {

Window::Window(const Runtime& runtime, const Array& array)
    : buffer(buffer_of(array)), offset(array.offset / element_bytes(array.type)) {
    // Half of what an int can count, because the kernels step past the end before they test for it.
    constexpr Index reach = 1 << 30;
    if (array.size() > reach) {
        throw ResourceError(
            fmt::format("a matrix row of {} elements is too long for opencl, whose limit is {}", array.size(), reach));
    }
    if (offset + array.size() > reach) {
        const std::size_t alignment = backends::opencl::query<CL_DEVICE_MEM_BASE_ADDR_ALIGN>(runtime.device()) / 8;
        const std::size_t lead = array.offset % alignment;
        const cl_buffer_region region{array.offset - lead, lead + array.bytes()};
        cl_int status = CL_SUCCESS;
        buffer = buffer.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
        check(status, "address part of a buffer");
        offset = lead / element_bytes(array.type);
    }
}

} // namespace kronket::compute::opencl
