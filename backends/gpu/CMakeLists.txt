target_sources(kronket PRIVATE batch.cpp pass_encoder.cpp placement.cpp shape.cpp storage.cpp)
