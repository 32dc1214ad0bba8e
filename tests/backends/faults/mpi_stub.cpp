// Preloaded over MPI and the CUDA stub, this reports each message that is sent from memory which CUDA allocated.
#include <cuda_runtime_api.h>
#include <mpi.h>

#include <iostream>
#include <string>

// NOLINTNEXTLINE(readability-*): the names are MPI's.
int MPI_Isend(const void* from, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
    cudaPointerAttributes memory{};
    cudaPointerGetAttributes(&memory, from);
    if (memory.type != cudaMemoryTypeUnregistered) {
        int current = -1;
        cudaGetDevice(&current);
        std::cerr << (memory.type == cudaMemoryTypeHost ? "host" : "device") + std::string(" memory sent under card ") +
                         std::to_string(current) + '\n';
    }
    return PMPI_Isend(from, count, type, to, tag, comm, request);
}
