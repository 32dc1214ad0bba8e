#!/usr/bin/env bash
# fetch_content.sh [CMAKE_OPTIONS]: builds and runs a project that takes Kronket by FetchContent from a git URL.
# That compiles the library again, so it is made cheap: unoptimised, and for the CPU only.
set -euxo pipefail

source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/install/consumer" .

# A repository of the files as they are now, committed or not.
git init --quiet --bare --initial-branch=main kronket.git
git --git-dir=kronket.git --work-tree="$source" add --all
git --git-dir=kronket.git --work-tree="$source" -c user.name=test -c user.email= -c commit.gpgsign=false \
    commit --quiet --message=Kronket

cmake -S consumer -B fetched -G Ninja -DKRONKET_REPOSITORY="file://$scratch/kronket.git" -DCMAKE_BUILD_TYPE=None \
    -DKRONKET_CUDA=OFF -DKRONKET_OPENCL=OFF -DKRONKET_MPI=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
cmake --build fetched --parallel "$(nproc)"
fetched/consumer | grep -x cpu

# The command is built on request. It shows that this compiler and these libraries give right results.
cmake --build fetched --parallel "$(nproc)" --target kronket-cli
for precision in single double; do
    fetched/_deps/kronket-build/bin/kronket validate "$source/tests/install/layers.qasm" --precision "$precision"
done
fetched/_deps/kronket-build/bin/kronket validate "$source/tests/install/layers.qasm" --method mps

# None of Kronket's tests, flags or install rules reaches the project.
ctest --test-dir fetched --show-only | grep 'Total Tests: 0'
command=$(grep '"command".*consumer\.dir' fetched/compile_commands.json)
[[ $command != *" -W"* && $command != *" -O"* && $command != *" -D"* && $command != *" -f"* ]]
cmake --install fetched --prefix installed
test ! -e installed
