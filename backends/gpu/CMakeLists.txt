target_sources(kronket PRIVATE pass_encoder.cpp placement.cpp shape.cpp storage.cpp)
