#!/bin/sh
# Record the logs again. It needs clang++-19, clang++-22, clang++-23 and gcc 12 on PATH.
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
    } 2>&1 | sed -e "s|$here|examples/tiles|g" -e "s|$compiler|${2%-*}|g" >"$here/logs/$1.log"
}

record gcc-12 g++ OFF
record clang-19 clang++-19 OFF
record clang-22 clang++-22 OFF
record clang-23 clang++-23 OFF
record clang-23-werror clang++-23 ON
