#!/bin/sh
# The gate, a compiler bump and a proved cleanup, on this example. Run it from the top of the repository.
set -eu
logs=examples/tiles/logs

# show CODE COMMAND...: print the command, run it, and stop unless it exits with CODE.
show() {
    expected=$1 code=0
    shift
    printf '\n$ %s\n' "$*"
    "$@" || code=$?
    [ "$code" = "$expected" ]
}

commit() {
    git add -A
    git -c user.name=demo -c user.email=demo@example.com commit -qm "$1"
}

echo "1. The gate, on recorded logs: three lanes pass, and then a new compiler arrives."
show 0 warnbudget check --lane gcc-12=$logs/gcc-12.log --lane clang-19=$logs/clang-19.log --lane clang-22=$logs/clang-22.log
show 3 warnbudget check $logs/clang-23.log

for program in cmake git g++ clang++-22 clang++-23; do
    if ! command -v $program >/dev/null; then
        printf '\nThe rest compiles the example, and is left out: %s is not installed.\n' $program
        exit
    fi
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R examples/tiles "$scratch/tiles"
cd "$scratch/tiles"
export WARNBUDGET_CACHE="$scratch/cache"
git init -q .
echo build/ >.gitignore
cmake -B build/debug -DTILES_WERROR=ON -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Debug >/dev/null
cmake -B build/release -DTILES_WERROR=ON -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Release >/dev/null
cmake -B build/gcc -DTILES_WERROR=ON -DCMAKE_CXX_COMPILER=g++ >/dev/null

printf '\n2. In a copy: adopt three lanes that build with -Werror, and catch a new warning.\n'
show 0 warnbudget init --lane debug=build/debug --lane release=build/release --lane gcc=build/gcc
show 0 warnbudget suppress --demote-budgeted --format cmake -o suppressions.cmake --remember
commit "Add a warning budget"
echo 'int area(int rows, int columns) { return rows * rows; }' >>src/layout.cpp
show 1 warnbudget check
git checkout -q src

printf '\n3. Move to clang 23, fix what it found, and lock that in.\n'
show 0 warnbudget bump clang++-23 --reason "LLVM 23"
show 0 warnbudget fix --flag -Wlifetime-safety-all --macro-in include/tiles/config.hpp
show 0 warnbudget update
show 0 warnbudget check
commit "Move to LLVM 23"

printf '\n4. Prove an edit by hand: it removes an unused variable, and nothing else.\n'
grep -v 'int wave_hi' src/scan.hip >"$scratch/scan.hip"
cp "$scratch/scan.hip" src/scan.hip
show 0 warnbudget prove
