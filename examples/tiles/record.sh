#!/bin/sh
# Record the logs again. usage: record.sh CLANG++-22 CLANG++-23
set -eu
here=$(cd "$(dirname "$0")" && pwd -P)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# record NAME COMPILER WERROR. Paths are made relative to the repository, so the logs fit any checkout.
record() {
    compiler=$(command -v "$2")
    {
        cmake -S "$here" -B "$scratch/$1" -G Ninja "-DCMAKE_CXX_COMPILER=$compiler" "-DTILES_WERROR=$3" |
            grep 'compiler identification'
        (cd "$scratch/$1" && ninja -j1) || [ "$3" = ON ]
    } 2>&1 | sed -e "s|$here|examples/tiles|g" -e "s|$compiler|clang++|g" >"$here/logs/$1.log"
}

record clang-22 "$1" OFF
record clang-23 "$2" OFF
record clang-23-werror "$2" ON
