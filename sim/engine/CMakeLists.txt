target_sources(kronket PRIVATE
    agenda.cpp binder.cpp exchange_planner.cpp fusion.cpp growth.cpp lowering.cpp operation_queue.cpp pass_engine.cpp
    plan_cache.cpp planner.cpp slot_rounds.cpp slot_state.cpp state_reader.cpp state_sampling.cpp)
