kronket_public_headers()
add_subdirectory(engine)
