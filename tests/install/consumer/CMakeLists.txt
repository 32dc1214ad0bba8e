# A user's project. It takes Kronket from KRONKET_REPOSITORY, if that is set, and otherwise from an installed tree.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(KRONKET_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(kronket GIT_REPOSITORY ${KRONKET_REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(kronket)
else()
    find_package(kronket 0.2 REQUIRED)
endif()

enable_testing()
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kronket::kronket)
