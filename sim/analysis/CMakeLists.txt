target_sources(kronket PRIVATE distributions.cpp shots.cpp transfer.cpp vectors.cpp)
