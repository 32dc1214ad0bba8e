// What the parts of the CUDA compute driver share. All its work goes to the default stream, and so runs in order.
#pragma once

#include "backends/compute/driver.hpp"
#include "backends/cuda/status.hpp"

#include <mutex>

namespace kronket::compute::cuda {

using backends::cuda::check;
using detail::Index;

class Context {
public:
    /// While it lives, this thread has the context to itself, and the context's GPU is current.
    class Scope {
    public:
        explicit Scope(Context& context);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        std::scoped_lock<std::recursive_mutex> lock_;
        int previous_device_ = 0;
    };

    explicit Context(int index) : index_(index) {}

    /// @throws ResourceError with the memory needed and free.
    [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes);

    /// Memory for use within one Scope. A small block is kept, since allocating takes longer than most kernels.
    [[nodiscard]] std::shared_ptr<void> scratch(std::size_t bytes);

private:
    int index_;
    std::recursive_mutex mutex_;
    std::shared_ptr<void> small_scratch_;
};

// Each keeps a reference to `context`.
[[nodiscard]] std::unique_ptr<detail::Routines> make_routines(Context& context);
[[nodiscard]] std::unique_ptr<detail::Kernels> make_kernels(Context& context);

} // namespace kronket::compute::cuda
