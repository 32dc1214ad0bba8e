#!/usr/bin/env bash
# check.sh SOURCE BUILD REFERENCE: uses Kronket from outside its checkout, installed and as each of CPack's packages.
# REFERENCE is the consumer as built in the tree, so it lists the back ends that the installed one must find too.
set -euxo pipefail

source=$1 build=$2 reference=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/install/consumer" .
"$reference" >backends
grep -x cpu backends

# check_tree PREFIX: the command runs on every back end, and nothing leads back to the checkout.
check_tree() {
    find "$1" -name '*.cmake' -exec cat {} + >paths
    find "$1/bin" "$1"/lib* -type f \( -name kronket -o -name '*.so*' \) -exec readelf --dynamic {} + >>paths
    if grep -F -e "$source" -e "$build" -e "$scratch" paths; then
        echo "$1 holds a path that will not last" >&2
        exit 1
    fi
    for backend in $(<backends); do
        "$1/bin/kronket" validate - --backend "$backend" --precision single <"$source/examples/bell.qasm"
    done
    "$1/bin/kronket" completion bash | cmp - "$1/share/bash-completion/completions/kronket"
    "$1/bin/kronket" completion zsh | cmp - "$1"/share/zsh/*/_kronket
    test -f "$1/include/kronket/kronket.hpp"
}

cmake --install "$build" --prefix first >/dev/null
mv first moved
check_tree moved
cmake -S consumer -B found -DCMAKE_PREFIX_PATH="$scratch/moved" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror" >/dev/null
cmake --build found
found/consumer | diff backends -

cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages >/dev/null
mkdir archive
tar --extract --file packages/*.tar.gz --directory archive --strip-components 1
check_tree archive

if command -v dpkg-deb; then
    cpack --config "$build/CPackConfig.cmake" -G DEB -B packages >/dev/null
    dpkg-deb --extract packages/*.deb debian
    check_tree debian/usr
    # Each library that the command loads comes from a package that this one names, or that those always bring.
    depends=", $(dpkg-deb --field packages/*.deb Depends), libgcc-s1,"
    for library in $(ldd debian/usr/bin/kronket | awk '$3 ~ /^\// && !/kronket/ { print $1 }'); do
        dpkg-query --search "*/$library" | cut -d: -f1 | grep -wFf - <(echo "$depends")
    done
fi
