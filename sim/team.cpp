// A team is one OpenMP parallel region.
#include "sim/team.hpp"

#include <omp.h>

namespace kronket::sim {

int team_size(const DevicePool& devices, const Demand& demand) {
    constexpr int widest = 18;
    const bool suits = demand.entangled_qubits <= widest && devices.options().backend != Backend::eigen &&
                       devices.options().ranks.size() == 1 &&
                       (devices.options().backend != Backend::automatic || devices.stays_on_host(demand));
    return suits ? backends::cpu_threads(devices.options().threads) : 1;
}

void run_team(int size, const std::function<void(bool)>& work) {
    if (size == 1) {
        work(true);
        return;
    }
    std::vector<std::exception_ptr> errors(size);
#pragma omp parallel num_threads(size)
    try {
        work(omp_get_thread_num() == 0);
    } catch (...) {
        errors[omp_get_thread_num()] = std::current_exception();
    }
    for (const auto& error : errors) {
        if (error) {
            std::rethrow_exception(error);
        }
    }
}

} // namespace kronket::sim
