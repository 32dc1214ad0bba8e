// Simulating on the caller's own MPI communicator. Opt-in: a program that includes this links MPI itself.
#pragma once

#include <kronket/ranks.hpp>

#include <mpi.h>

namespace kronket::mpi {

/// The processes of `communicator`, which must all call this. Kronket works on a duplicate, so its messages never
/// meet the caller's. The caller starts and stops MPI.
/// @throws ResourceError if Kronket was built without MPI, or with another MPI than the one that is running.
[[nodiscard]] inline Ranks ranks(MPI_Comm communicator) {
    return sim::ranks_of_communicator(MPI_Comm_c2f(communicator));
}

} // namespace kronket::mpi
