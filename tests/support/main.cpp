// The entry point of every test program.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
    // Otherwise PoCL compiles each kernel again for every work-group size, which takes minutes.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", /*overwrite=*/0);
    return doctest::Context(argc, argv).run();
}
