target_sources(kronket PRIVATE curves.cpp figure.cpp histogram.cpp)
