// The memory of an OpenCL device as a compute device, and the module's entry point.
#include "backends/compute/types.hpp"
#include "backends/opencl/compute/launcher.hpp"

namespace kronket::compute::opencl {
namespace {

class Driver final : public detail::Driver {
public:
    explicit Driver(int index) : runtime_(Runtime::of(index)) {}

    [[nodiscard]] DeviceInfo info() const override { return runtime_.info(); }

    [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) override {
        const auto buffer = runtime_.allocate(bytes);
        return {buffer, buffer->get()};
    }

    void write(const void* source, const Array& destination) override {
        runtime_.write(buffer_of(destination), destination.offset, destination.bytes(), source);
    }

    void read(const Array& source, void* destination) override {
        runtime_.read(buffer_of(source), source.offset, source.bytes(), destination);
    }

    void copy(const Array& source, const Array& destination) override {
        check(runtime_.queue().enqueueCopyBuffer(buffer_of(source), buffer_of(destination), source.offset,
                                                 destination.offset, source.bytes()),
              "copy a buffer");
    }

    void clear(const Array& array) override {
        const auto unit = element_bytes(array.type) < sizeof(cl_int) ? detail::Type::int8 : detail::Type::int32;
        launcher_.for_each(Program::clear, unit, "clear", array.bytes() / element_bytes(unit), array);
    }

    void finish() override { runtime_.finish(); }

    [[nodiscard]] detail::Routines& routines() override { return *routines_; }
    [[nodiscard]] detail::Kernels& kernels() override { return *kernels_; }

private:
    Runtime& runtime_;
    Launcher launcher_{runtime_};
    std::unique_ptr<detail::Routines> routines_ = make_routines(launcher_);
    std::unique_ptr<detail::Kernels> kernels_ = make_kernels(launcher_);
};

} // namespace
} // namespace kronket::compute::opencl

extern "C" kronket::compute::detail::Driver* kronket_open_compute(int index) {
    return new kronket::compute::opencl::Driver(index);
}
