// A user's MPI program that promises to call MPI from its main thread alone, and then uses Kronket from another.
#include <kronket/kronket.hpp>
#include <kronket/mpi.hpp>

#include <iostream>
#include <thread>

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    std::thread([] {
        try {
            std::cout << kronket::Ranks::world().size() << '\n';
        } catch (const kronket::ResourceError& error) {
            std::cout << error.what() << '\n';
        }
    }).join();
    MPI_Finalize();
}
