#!/usr/bin/env bash
# check.sh SOURCE BUILD REFERENCE: uses Kronket from outside its checkout, as a package and through FetchContent.
# REFERENCE is the consumer as built in the tree, so it lists the back ends that the installed one must find too.
set -euxo pipefail

source=$1 build=$2 reference=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/install/consumer" .

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first moved
if grep -rlF --include='*.cmake' -e "$source" -e "$build" -e "$scratch" moved; then
    echo "these files hold a path that will not last" >&2
    exit 1
fi
moved/bin/kronket run - --probabilities <"$source/examples/bell.qasm" | grep 11

cmake -S consumer -B found -DCMAKE_PREFIX_PATH="$scratch/moved" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror" >/dev/null
cmake --build found
found/consumer >backends
grep -x cpu backends
"$reference" | diff - backends

# Building the library a second time takes minutes, so this half only configures.
cmake -S consumer -B fetched -DKRONKET_REPOSITORY=unused -DFETCHCONTENT_SOURCE_DIR_KRONKET="$source" \
    -DKRONKET_CUDA=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
ctest --test-dir fetched --show-only | grep 'Total Tests: 0'
command=$(grep '"command".*consumer/main.cpp' fetched/compile_commands.json)
[[ $command != *" -W"* && $command != *" -O"* && $command != *openmp* ]]
