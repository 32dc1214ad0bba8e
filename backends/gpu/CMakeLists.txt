target_sources(kronket PRIVATE
    batch.cpp flip_folding.cpp pass_encoder.cpp placement.cpp shape.cpp storage.cpp waiting_terms.cpp)
