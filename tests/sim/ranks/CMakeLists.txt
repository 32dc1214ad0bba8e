# The ranks of these tests are threads, so they need no MPI and run under the sanitizers.
kronket_add_tests(ranks threads.cpp failure_test.cpp plan_test.cpp sharing_test.cpp split_test.cpp)
target_link_libraries(test-ranks PRIVATE kronket-sim-support)

if(KRONKET_HAS_MPI)
    add_executable(on-communicator on_communicator.cpp)
    add_executable(on-other-thread on_other_thread.cpp)
    foreach(program on-communicator on-other-thread)
        kronket_configure(${program})
        kronket_skip_optimising(${program})
        target_link_libraries(${program} PRIVATE kronket MPI::MPI_CXX Threads::Threads)
    endforeach()
endif()

if(has_open_mpi)
    kronket_add_tests(mpi mpi_test.cpp)
    target_link_libraries(test-mpi PRIVATE kronket-test-shell)
    add_dependencies(test-mpi kronket-mpi on-communicator on-other-thread)
endif()
