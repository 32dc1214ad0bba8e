target_sources(kronket PRIVATE
    fingerprint.cpp group.cpp parts.cpp placement.cpp ranks.cpp sharing.cpp split_device.cpp split_readers.cpp
    split_storage.cpp)

if(KRONKET_HAS_MPI)
    kronket_add_module(mpi mpi_communicator.cpp)
    target_link_libraries(kronket-mpi PRIVATE MPI::MPI_CXX)
endif()
