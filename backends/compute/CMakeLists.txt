target_sources(kronket PRIVATE host_products.cpp)
