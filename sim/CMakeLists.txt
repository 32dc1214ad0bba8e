kronket_public_headers()
target_sources(kronket PRIVATE reference_engine.cpp)
add_subdirectory(engine)
