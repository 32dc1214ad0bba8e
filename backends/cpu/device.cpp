#include "backends/cpu/device.hpp"

#include "backends/cpu/batch.hpp"
#include "backends/cpu/pages.hpp"
#include "backends/cpu/storage.hpp"
#include "backends/support/memory.hpp"
#include "backends/support/threads.hpp"

#include <kronket/error.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace kronket::backends::cpu {
namespace {

// As powers of two, in bytes: a tile for L2, a piece for L1, and a run that memory streams well.
constexpr int tile_bytes = 19;
constexpr int smallest_tile_bytes = 16;
constexpr int piece_bytes = 14;
constexpr int run_bytes = 9;

/// A state that is not much larger than a tile is still cut into 2^this many, to have work for many threads.
constexpr int spread_qubits = 4;

InstructionSet find_instruction_set(const std::string& name) {
    for (const InstructionSet& set : supported_instruction_sets()) {
        if (name.empty() || set.name == name) {
            return set;
        }
    }
    throw ResourceError(fmt::format("this processor or build lacks the instruction set '{}'", name));
}

class CpuDevice final : public Device {
public:
    explicit CpuDevice(const DeviceOptions& options)
        : options_(options), threads_(thread_count(options.threads)),
          set_(find_instruction_set(options.instruction_set)) {}

    [[nodiscard]] DeviceInfo info() const override { return {.backend = Backend::cpu, .name = set_.name}; }

    [[nodiscard]] std::uint64_t available_memory() const override { return available_host_memory(); }

    [[nodiscard]] int host_threads() const override { return threads_; }

    [[nodiscard]] Shape shape(Precision precision, int width) const override {
        const int amplitude = lowest_bit(amplitude_bytes(precision));
        const int lanes = lane_qubits(precision);
        // The strides of a tile's buffer are tabulated up to this size.
        const int most = lanes + 16;
        return with_overrides(
            {.tile_qubits = std::clamp(width - spread_qubits, smallest_tile_bytes - amplitude, tile_bytes - amplitude),
             .stage_qubits = piece_bytes - amplitude - lanes,
             .streaming_qubits = run_bytes - amplitude,
             .lane_qubits = lanes,
             .min_width = lanes + 2,
             .spare_qubits = lanes,
             .adds = true,
             .pair_ops = true},
            options_, most);
    }

    [[nodiscard]] std::unique_ptr<Storage> allocate(Precision precision, int capacity, Poll poll) override {
        const int piece_qubits = shape(precision, capacity).stage_qubits;
        Workers workers(threads_, std::move(poll));
        return precision == Precision::single ? make_storage(set_.single, piece_qubits, capacity, std::move(workers))
                                              : make_storage(set_.double_, piece_qubits, capacity, std::move(workers));
    }

    // A vector of rows stays in the cache from its first gate to its last, so all its qubits are one tile and one
    // stage.
    [[nodiscard]] std::optional<BatchShape> batch_shape(Precision precision) const override {
        constexpr int widest = 13;
        constexpr int all = widest + 2;
        return BatchShape{
            .shape = {.tile_qubits = all, .stage_qubits = all, .min_width = 2, .dense_qubits = widest_row_op},
            .widest = widest,
            .piece_bytes = bit(tile_bytes - 1),
            .row_multiple = bit(lane_qubits(precision))};
    }

    [[nodiscard]] std::unique_ptr<Batch> allocate_batch(Precision precision, const BatchSize& size) override {
        return precision == Precision::single ? make_batch(set_.single, size) : make_batch(set_.double_, size);
    }

    [[nodiscard]] std::shared_ptr<std::byte> allocate_parcels(std::size_t bytes, bool /*allow_cuda*/) override {
        const auto pages = std::make_shared<Pages>(bytes);
        return {pages, static_cast<std::byte*>(pages->data())};
    }

private:
    [[nodiscard]] int lane_qubits(Precision precision) const {
        return precision == Precision::single ? set_.single.lane_qubits : set_.double_.lane_qubits;
    }

    DeviceOptions options_;
    int threads_;
    InstructionSet set_;
};

} // namespace

const Provider& provider() {
    static constexpr Provider cpu{[] {
                                      DeviceInfo info = CpuDevice({}).info();
                                      info.memory_bytes = available_host_memory();
                                      return std::vector{info};
                                  },
                                  [](const DeviceOptions& options) -> std::shared_ptr<Device> {
                                      require_device_index(Backend::cpu, options.index, 1);
                                      return std::make_shared<CpuDevice>(options);
                                  }};
    return cpu;
}

} // namespace kronket::backends::cpu
