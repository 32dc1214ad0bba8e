// Allocation that all ranks agree on, and the pipeline that moves amplitudes between them.
#include "sim/statevector/split/split_device.hpp"

#include "backends/support/memory.hpp"
#include "sim/statevector/split/split_storage.hpp"

#include <algorithm>

namespace kronket::sim {
namespace {

/// A GPU needs large copies to reach its speed. On a CPU, a parcel should still be in the cache when it is sent.
constexpr std::size_t gpu_parcel_bytes = 16 << 20;
constexpr std::size_t cpu_parcel_bytes = 256 << 10;

/// One parcel travels each way while another is packed or unpacked.
constexpr std::size_t parcels_in_use = 4;

} // namespace

SplitDevice::SplitDevice(std::shared_ptr<Group> group, std::shared_ptr<backends::Device> own, int neighbours,
                         std::size_t parcel_bytes)
    : group_(std::move(group)), own_(std::move(own)), neighbours_(neighbours), parcel_bytes_(parcel_bytes) {
    if (parcel_bytes_ == 0) {
        parcel_bytes_ = own_->info().backend == Backend::cpu ? cpu_parcel_bytes : gpu_parcel_bytes;
    }
}

backends::Shape SplitDevice::shape(Precision precision, int width) const {
    return own_->shape(precision, width);
}

// Which ranks share a GPU cannot be told, as a scheduler may show each its own as device 0. But unlike the host, a GPU
// refuses an allocation that it cannot honour.
std::uint64_t SplitDevice::available_memory() const {
    group_->meet(0); // So that none measures while another is still freeing memory.
    const std::uint64_t available = own_->available_memory();
    return group_->least(own_->info().is_gpu ? available : share_of_host(available, neighbours_));
}

std::unique_ptr<backends::Storage> SplitDevice::allocate(Precision precision, int capacity, backends::Poll poll) {
    return allocate_split(precision, capacity, std::move(poll));
}

std::unique_ptr<SplitStorage> SplitDevice::allocate_split(Precision precision, int capacity, backends::Poll poll) {
    std::unique_ptr<backends::Storage> slice;
    group_->together([&] { slice = own_->allocate(precision, capacity, std::move(poll)); });
    return std::make_unique<SplitStorage>(shared_from_this(), std::move(slice), precision);
}

std::shared_ptr<std::byte> SplitDevice::allocate_parcels(std::size_t bytes, bool allow_cuda) {
    return own_->allocate_parcels(bytes, allow_cuda);
}

void SplitDevice::trade(backends::Storage& slice, Precision precision, int width, std::span<const Trade> trades,
                        std::uint64_t topic) {
    Communicator& communicator = group_->communicator();
    const Mask mask = trades.front().where.mask;
    const std::uint64_t part = bit(width - count_bits(mask));
    const std::uint64_t step = std::min(part, parcel_bytes_ / backends::amplitude_bytes(precision));
    const std::size_t bytes = step * backends::amplitude_bytes(precision);
    if (allocated_bytes_ < parcels_in_use * bytes) {
        parcels_ = allocate_parcels(parcels_in_use * bytes, communicator.takes_cuda_memory());
        allocated_bytes_ = parcels_in_use * bytes;
    }
    group_->meet(backends::hash_combine(backends::hash_combine(topic, mask), bytes));

    // Partners cannot hear of a failure until the next roll call, so the messages go on regardless.
    std::exception_ptr failure;
    const auto attempt = [&](auto copy) {
        try {
            if (!failure) {
                copy();
            }
        } catch (...) {
            failure = std::current_exception();
        }
    };
    const auto parcel = [&](std::uint64_t number, bool incoming) {
        return std::span(parcels_.get() + (2 * (number % 2) + (incoming ? 1 : 0)) * bytes, bytes);
    };
    const std::uint64_t per_trade = part / step;
    const std::uint64_t count = per_trade * trades.size();
    own_->while_current([&] {
        for (std::uint64_t next = 0; next <= count; ++next) {
            if (next < count) {
                const Trade& trade = trades[next / per_trade];
                attempt([&] { slice.pack(trade.where, next % per_trade * step, parcel(next, false)); });
                communicator.start_swap(trade.partner, parcel(next, false), parcel(next, true));
            }
            if (next > 0) {
                const std::uint64_t last = next - 1;
                communicator.finish_oldest();
                attempt(
                    [&] { slice.unpack(trades[last / per_trade].where, last % per_trade * step, parcel(last, true)); });
            }
        }
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
}

std::uint64_t share_of_host(std::uint64_t available, int neighbours) {
    return std::min(available, backends::shared_host_memory() / neighbours);
}

} // namespace kronket::sim
