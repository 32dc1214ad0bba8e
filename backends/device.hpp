// The device contract: storage for a state, and the primitives that the engine builds everything else on.
#pragma once

#include "backends/batch.hpp"

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kronket::backends {

/// Which device of a back end to open, and how.
struct DeviceOptions {
    int index = 0;
    int threads = 0; ///< For the CPU; 0 takes what the process may use.

    // For tests and tuning. Zero or empty leaves the choice to the device.
    std::string instruction_set = {};
    int tile_qubits = 0;
    int stage_qubits = 0;
    int streaming_qubits = 0;
    std::uint64_t buffer_bytes = 0; ///< The largest single buffer, on OpenCL.
};

/// Called several times a second during long work, on the caller's thread. It may throw to stop the work.
using Poll = std::function<void()>;

/// A state vector on a device. It has room for 2^capacity amplitudes; a state of `width` qubits uses the first 2^width.
/// Calls take effect in order. Those that return nothing to the host may return before the device has finished.
class Storage {
public:
    virtual ~Storage() = default;

    virtual void run(const Pass& pass) = 0;

    /// The sum of each expectation op since the last call, in order. Each is real or imaginary, and this is that part.
    virtual void take_expectations(std::span<double> sums) = 0;

    virtual void apply(const WideGate& gate, int width) = 0;

    /// `source` is on the same device, in the same precision.
    virtual void copy_from(const Storage& source, int width) = 0;

    virtual void write(std::uint64_t first, std::span<const Complex> amplitudes) = 0;
    virtual void gather(std::span<const std::uint64_t> indices, std::span<Complex> amplitudes) = 0;

    /// Writes `factor` times the amplitudes to a buffer of this device, moving index bit `positions[j]` to bit j.
    virtual void export_to(void* buffer, std::span<const int> positions, Complex factor) = 0;

    /// As export_to(), but within this storage's own memory, whose address on the device it returns. `positions` lists
    /// all the bits. Until take_back(), the storage may only be copied, and the copy must then be taken back too.
    /// Returns null, having changed nothing, if the device has no such address.
    [[nodiscard]] virtual const void* lend(std::span<const int> /*positions*/, Complex /*factor*/) { return nullptr; }
    virtual void take_back(int /*width*/) {}

    /// The squared norm of each part of the state in which the bits under `kept`, packed, are `first`, `first` + 1, ...
    /// Sums are in double and in a fixed order.
    virtual void weights(int width, Mask kept, std::uint64_t first, std::span<double> sums) = 0;

    /// For each draw, the index in its block of 2^block_qubits amplitudes at which the running squared norm passes
    /// the draw's. Never an amplitude of zero. The draws are sorted.
    virtual void locate(int block_qubits, std::span<const Draw> draws, std::span<std::uint64_t> indices) = 0;

    /// For each mask in `signs`, the sum over i of conj(a[i ^ flip]) a[i], negated where i & mask has odd parity.
    virtual void expectations(int width, Mask flip, std::span<const Mask> signs, std::span<Complex> sums) = 0;

    /// Copies some of the amplitudes that meet `where`, from the `first` of them on, to a parcel of this device, and
    /// back. A parcel's format is the device's own. It holds a power of two of amplitudes, which divides `first`.
    /// Both are done with the parcel when they return.
    virtual void pack(Condition where, std::uint64_t first, std::span<std::byte> parcel) = 0;
    virtual void unpack(Condition where, std::uint64_t first, std::span<const std::byte> parcel) = 0;

    /// Waits for the device.
    virtual void finish() = 0;

    /// The time that calls have spent building kernels on first use, since this was last asked.
    [[nodiscard]] virtual double take_build_seconds() { return 0; }

    /// What this process holds of the state: all of it, unless it is split between ranks.
    [[nodiscard]] virtual const Storage& local_part() const { return *this; }
};

/// The most that a GPU can do in a second, in some precision.
struct Speed {
    double bytes = 0; ///< Read from its memory or written to it.
    double multiply_adds = 0;
    bool is_guess = false;   ///< A generous one, which Device::measured_speed() can replace.
    int unbuilt_kernels = 0; ///< That its compiler must first build, since no earlier process has.
};

/// A CPU or GPU that holds states. It is thread-safe, and a Storage may outlive it.
class Device {
public:
    virtual ~Device() = default;

    [[nodiscard]] virtual DeviceInfo info() const = 0;
    [[nodiscard]] virtual std::uint64_t available_memory() const = 0;

    /// The CPU's threads, or 0 for another device. They may all gather from one of its storages at once.
    [[nodiscard]] virtual int host_threads() const { return 0; }

    /// Only from a GPU whose Provider::speed is no more than a guess.
    [[nodiscard]] virtual std::optional<Speed> measured_speed(Precision /*precision*/) const { return {}; }

    /// A job for each kernel that a state of up to `width` qubits may need, and that is otherwise built at its first
    /// use. They may run side by side, and each throws DeviceError if its kernel does not build.
    [[nodiscard]] virtual std::vector<std::function<void()>> kernel_builds(Precision /*precision*/,
                                                                           int /*width*/) const {
        return {};
    }

    /// Builds each kernel whose last build failed, in any process.
    /// @throws DeviceError if one fails again.
    virtual void retry_failed_builds() const {}

    /// How to plan for a state of `width` qubits. It must not depend on the thread count, or rounding would.
    [[nodiscard]] virtual Shape shape(Precision precision, int width) const = 0;

    /// The contents are unspecified.
    /// @throws ResourceError if the allocation fails.
    [[nodiscard]] virtual std::unique_ptr<Storage> allocate(Precision precision, int capacity, Poll poll) = 0;

    /// Nothing if it runs no batches.
    [[nodiscard]] virtual std::optional<BatchShape> batch_shape(Precision /*precision*/) const { return {}; }

    /// Only for a device with a batch_shape().
    /// @throws ResourceError if the allocation fails.
    [[nodiscard]] virtual std::unique_ptr<Batch> allocate_batch(Precision /*precision*/, const BatchSize& /*size*/) {
        return nullptr;
    }

    /// Memory through which amplitudes go to another process: the host's, pinned if that speeds this device's copies.
    /// With `allow_cuda`, a CUDA device gives its own.
    /// @throws ResourceError if the allocation fails.
    [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_parcels(std::size_t bytes, bool allow_cuda) = 0;

    /// Calls `work` with this device as the thread's own, which a library that is given its parcels relies on.
    virtual void while_current(const std::function<void()>& work) const { work(); }
};

/// A back end's entry points. A module exports `extern "C" const Provider* kronket_provider()`.
struct Provider {
    /// @throws Error with the reason if there are none.
    std::vector<DeviceInfo> (*devices)();
    std::shared_ptr<Device> (*open)(const DeviceOptions& options);
    Speed (*speed)(int index, Precision precision) = nullptr; ///< Of a GPU, which it does not start.
};

/// A device's own shape with the sizes that `options` forces, each as near as the kernels allow.
[[nodiscard]] Shape with_overrides(Shape shape, const DeviceOptions& options, int largest_tile);

/// @throws ResourceError unless `index` picks one of `count` devices.
void require_device_index(Backend backend, int index, std::size_t count);

[[nodiscard]] constexpr std::uint64_t amplitude_bytes(Precision precision) {
    return precision == Precision::single ? 8 : 16;
}

/// The bytes of 2^qubits amplitudes, which may be more than an integer holds.
[[nodiscard]] inline double state_bytes(int qubits, Precision precision) {
    return std::ldexp(static_cast<double>(amplitude_bytes(precision)), qubits);
}

} // namespace kronket::backends
