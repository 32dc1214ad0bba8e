target_sources(kronket PRIVATE
    agenda.cpp binder.cpp fusion.cpp growth.cpp lowering.cpp operation_queue.cpp pass_engine.cpp planner.cpp
    slot_state.cpp state_reader.cpp state_sampling.cpp)
