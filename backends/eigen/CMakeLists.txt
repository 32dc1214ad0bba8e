target_sources(kronket PRIVATE state_vector.cpp)
