// A Communicator on MPI, and this module's entry point. No other file calls MPI.
#include "sim/ranks/communicator.hpp"

#include <kronket/error.hpp>

#include <array>
#include <cstdlib>
#include <deque>
#include <fmt/format.h>
#include <mpi.h>

namespace kronket::sim {
namespace {

/// After a failure the ranks cannot be brought back in step, so no further call may wait for one.
bool link_failed = false;

void check_mpi(int status, std::string_view action) {
    if (status != MPI_SUCCESS) {
        link_failed = true;
        std::array<char, MPI_MAX_ERROR_STRING> reason{};
        int length = 0;
        MPI_Error_string(status, reason.data(), &length);
        throw DeviceError(fmt::format("MPI could not {}: {}", action, reason.data()));
    }
}

bool holds(int (*question)(int*)) {
    int answer = 0;
    question(&answer);
    return answer != 0;
}

void start_mpi() {
    // Calls come from one thread at a time, while the pool's threads compute.
    int provided = 0;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "start");
    std::atexit([] {
        // A rank that ends without this makes the launcher end the others.
        if (!link_failed && !holds(MPI_Finalized)) {
            MPI_Finalize();
        }
    });
}

/// Below the level MPI_THREAD_SERIALIZED, only the thread that started MPI may call it.
bool allows_this_thread() {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level >= MPI_THREAD_SERIALIZED || holds(MPI_Is_thread_main);
}

void require_this_thread() {
    if (!allows_this_thread()) {
        throw ResourceError("only the thread that started MPI may call it; use Kronket from that thread, or ask "
                            "MPI_Init_thread for MPI_THREAD_SERIALIZED");
    }
}

/// Under the launcher of another MPI, each process is a job by itself, and would repeat all the work.
void require_whole_launch() {
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    // The innermost launcher comes first, since mpirun may itself run under Slurm.
    for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const char* launched = std::getenv(variable); launched != nullptr) {
            if (size == 1 && std::strtol(launched, nullptr, 10) > 1) {
                throw ResourceError(fmt::format(
                    "the launcher started {} processes ({}), but MPI sees this one alone; use the mpirun of the MPI "
                    "that Kronket was built with, or give srun the right --mpi option",
                    launched, variable));
            }
            return;
        }
    }
}

bool is_cuda_aware() {
    if (const char* forced = std::getenv("KRONKET_CUDA_AWARE_MPI"); forced != nullptr) {
        return std::string_view(forced) == "1";
    }
    // MPICH answers for this run. Open MPI may say yes though the support is switched off, or its transport lacks it.
#if defined(MPICH) && defined(MPIX_GPU_SUPPORT_CUDA)
    int supported = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#else
    return false;
#endif
}

class MpiCommunicator final : public Communicator {
public:
    explicit MpiCommunicator(MPI_Comm original) {
        check_mpi(MPI_Comm_dup(original, &communicator_), "duplicate the communicator");
        MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
        MPI_Comm_rank(communicator_, &rank_);
        MPI_Comm_size(communicator_, &size_);

        MPI_Comm neighbours = MPI_COMM_NULL;
        check_mpi(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours),
                  "find the ranks of this machine");
        check_mpi(MPI_Allreduce(&rank_, &machine_, 1, MPI_INT, MPI_MIN, neighbours), "number the machines");
        MPI_Comm_free(&neighbours);
    }

    MpiCommunicator(const MpiCommunicator&) = delete;
    MpiCommunicator& operator=(const MpiCommunicator&) = delete;

    ~MpiCommunicator() override {
        if (!link_failed && !holds(MPI_Finalized) && allows_this_thread()) {
            MPI_Comm_free(&communicator_);
        }
    }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }
    [[nodiscard]] int machine() const override { return machine_; }
    [[nodiscard]] bool takes_cuda_memory() const override { return is_cuda_aware(); }

    void start_swap(int partner, std::span<const std::byte> out, std::span<std::byte> in) override {
        if (link_failed || holds(MPI_Finalized)) {
            throw DeviceError(link_failed ? "MPI has failed" : "MPI has been finalized");
        }
        require_this_thread();
        auto& [receiving, sending] = swaps_.emplace_back();
        check_mpi(MPI_Irecv(in.data(), static_cast<int>(in.size()), MPI_BYTE, partner, 0, communicator_, &receiving),
                  "receive");
        check_mpi(MPI_Isend(out.data(), static_cast<int>(out.size()), MPI_BYTE, partner, 0, communicator_, &sending),
                  "send");
    }

    void finish_oldest() override {
        check_mpi(MPI_Waitall(2, swaps_.front().data(), MPI_STATUSES_IGNORE), "finish a transfer");
        swaps_.pop_front();
    }

private:
    MPI_Comm communicator_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 0;
    int machine_ = 0;
    std::deque<std::array<MPI_Request, 2>> swaps_;
};

} // namespace

extern "C" Communicator* kronket_communicator(const std::int64_t* handle) {
    if (holds(MPI_Finalized)) {
        throw ResourceError("MPI has been finalized");
    }
    if (!holds(MPI_Initialized)) {
        if (handle != nullptr) {
            throw ResourceError("the MPI that Kronket was built with is not running; call MPI_Init, or build Kronket "
                                "with the program's own MPI");
        }
        start_mpi();
    }
    require_this_thread();
    if (handle == nullptr) {
        require_whole_launch();
    }
    MPI_Comm original = handle != nullptr ? MPI_Comm_f2c(static_cast<MPI_Fint>(*handle)) : MPI_COMM_WORLD;
    if (original == MPI_COMM_NULL) {
        throw InputError("this process is not in the communicator");
    }
    return new MpiCommunicator(original);
}

} // namespace kronket::sim
