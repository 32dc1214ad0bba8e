// The little that differs between CUDA and OpenCL: memory, copies and launches.
#pragma once

#include "backends/device.hpp"
#include "backends/gpu/arguments.hpp"
#include "backends/gpu/primitive_kernels.hpp"

namespace kronket::backends::gpu {

/// The sizes that a state's kernels were compiled for.
struct Geometry {
    int register_qubits = 0;
    int streaming_qubits = 0;
    int primitive_threads = 0; ///< In a work-group of a primitive kernel; a power of two.
    bool double_sums = true;   ///< Otherwise a sum is two floats.
    bool tensor_cores = false; ///< Whether they multiply matrices of this precision.
};

/// What a launch of the pass kernel needs beside its arguments.
struct PassGrid {
    std::uint64_t groups = 0;
    int threads = 0;
    std::size_t shared_bytes = 0;
    int kernel = 0;            ///< One of the variants in arguments.cl.
    std::size_t sum_count = 0; ///< Rows that it writes to the scratch buffer, with a partial sum for each group.
    std::span<const std::byte> tables = {}; ///< Its wide matrices and diagonals, to copy to the device.
};

/// One state's memory on a GPU, with a scratch buffer. Calls take effect in order.
class Driver {
public:
    virtual ~Driver() = default;

    /// `launch` is an Arguments::PassLaunch. It and the tables may be changed as soon as this returns.
    virtual void launch_pass(const void* launch, const PassGrid& grid) = 0;

    /// `args` is an Arguments::PrimitiveLaunch. A `buffer` of this device, if given, stands in for the scratch buffer.
    virtual void launch_primitive(PrimitiveKernel kernel, const void* args, std::uint64_t groups, void* buffer) = 0;

    /// Growing the scratch buffer loses its contents.
    virtual void reserve_scratch(std::size_t bytes) = 0;

    /// `bytes` is the host's memory or a parcel. Both are done with it when they return.
    virtual void write_scratch(std::size_t offset, std::span<const std::byte> bytes) = 0;
    virtual void read_scratch(std::size_t offset, std::span<std::byte> bytes) = 0;

    virtual void copy_from(const Driver& source, std::uint64_t bytes) = 0;
    virtual void finish() = 0;

    /// As that of Storage.
    [[nodiscard]] virtual double take_build_seconds() { return 0; }

    /// Where other libraries can read the state; null if they cannot.
    [[nodiscard]] virtual const void* address() const { return nullptr; }

    /// Waits until they have finished the work that they have begun.
    virtual void wait_for_others() {}
};

/// Kept free for scratch buffers and the driver's own needs.
inline constexpr std::uint64_t reserved_bytes = std::uint64_t{128} << 20;

/// The largest tile that the kernel's threads and `shared_bytes` allow, or a smaller one for a narrow state.
[[nodiscard]] Shape shape_for(Precision precision, int width, int register_qubits, int thread_qubits,
                              std::uint64_t shared_bytes, const DeviceOptions& options);

/// The device contract on top of `driver`.
[[nodiscard]] std::unique_ptr<Storage> make_storage(std::unique_ptr<Driver> driver, Precision precision,
                                                    const Geometry& geometry, Poll poll);

/// Past this width, a pass over one state alone keeps a GPU busy.
inline constexpr int widest_batch = 22;

/// For a device that has this shape at that width.
[[nodiscard]] BatchShape batch_shape_for(Shape shape);

/// The capacity in qubits that the driver of such a batch must have.
[[nodiscard]] int batch_capacity(const BatchSize& size);

/// The batch contract on top of `driver`, on a device with double precision.
[[nodiscard]] std::unique_ptr<Batch> make_batch(std::unique_ptr<Driver> driver, Precision precision,
                                                const Geometry& geometry, const BatchSize& size);

} // namespace kronket::backends::gpu
