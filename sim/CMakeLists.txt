kronket_public_headers()
configure_file(include/kronket/version.hpp.in ${PROJECT_BINARY_DIR}/include/kronket/version.hpp @ONLY)
target_include_directories(kronket PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

target_sources(kronket PRIVATE
    basis_index.cpp evaluation.cpp outcomes.cpp simulator.cpp state.cpp trace.cpp
    analysis/distributions.cpp analysis/eigenvalues.cpp analysis/gpu_contractions.cpp analysis/host_contractions.cpp
    analysis/kernels.cpp analysis/shots.cpp analysis/state_analysis.cpp analysis/transfer.cpp analysis/vectors.cpp
    batch/batch_planner.cpp batch/noisy_circuit.cpp batch/pieces.cpp batch/table_cache.cpp batch/table_run.cpp
    batch/traced_circuit.cpp batch/trajectories.cpp
    choice/choice.cpp choice/device_pool.cpp choice/gpu_choice.cpp choice/light_cone.cpp choice/method_chooser.cpp
    choice/methods.cpp choice/neighbourhood.cpp choice/trial.cpp choice/workload.cpp
    density/density_engine.cpp
    engine/engine.cpp
    engine/amplitudes.cpp engine/observable_set.cpp engine/progress_estimator.cpp engine/progress_reporter.cpp
    engine/rows.cpp engine/subset_engine.cpp engine/tally.cpp engine/work_meter.cpp
    files/initial_state.cpp files/input_file.cpp files/npy.cpp files/serialization.cpp files/starting_state.cpp
    files/state_file.cpp files/sweep_file.cpp
    gradient/backward_pass.cpp gradient/gradient.cpp
    mps/chain.cpp mps/factors.cpp mps/gate_queue.cpp mps/mps_engine.cpp mps/operator_product.cpp mps/readers.cpp
    mps/kernels.cpp mps/site_order.cpp mps/truncation.cpp
    plots/curves.cpp plots/figure.cpp plots/histogram.cpp
    ranks/group.cpp ranks/ranks.cpp
    reference/reference_density.cpp reference/reference_engine.cpp
    run/batch_run.cpp run/batch_sweep.cpp
    run/collector.cpp run/cone_run.cpp run/fingerprint.cpp run/frame_run.cpp run/noise_plan.cpp run/path.cpp
    run/readout.cpp run/run.cpp run/sharing.cpp run/sweep.cpp run/walk.cpp
    sparse/amplitude_table.cpp sparse/sparse_engine.cpp sparse/sparse_readers.cpp
    stabilizer/clifford.cpp stabilizer/frames.cpp stabilizer/stabilizer_engine.cpp stabilizer/tableau.cpp
    statevector/givens.cpp statevector/permutation.cpp statevector/preparation.cpp
    statevector/agenda.cpp statevector/binder.cpp statevector/exchange_planner.cpp statevector/fusion.cpp
    statevector/growth.cpp statevector/lowering.cpp statevector/operation_queue.cpp statevector/plan_cache.cpp
    statevector/planner.cpp statevector/slot_rounds.cpp statevector/slot_state.cpp statevector/state_reader.cpp
    statevector/state_sampling.cpp statevector/statevector_engine.cpp
    statevector/split/split_device.cpp statevector/split/split_readers.cpp statevector/split/split_storage.cpp
    validation/distances.cpp validation/expected.cpp validation/validation.cpp)

# Highway includes these files again for each instruction set.
set_source_files_properties(analysis/kernels.cpp mps/kernels.cpp TARGET_DIRECTORY kronket PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)

if(KRONKET_HAS_MPI)
    kronket_add_module(mpi ranks/mpi_communicator.cpp)
    target_link_libraries(kronket-mpi PRIVATE MPI::MPI_CXX)
endif()
