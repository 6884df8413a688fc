#!/bin/sh
# The gate, the edit loop and a compiler bump, on this example. Run it from the top of the repository.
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

echo "1. The gate, on recorded logs: three lanes pass, and then a new compiler arrives."
show 0 warnbudget check --lane gcc-12=$logs/gcc-12.log --lane clang-19=$logs/clang-19.log --lane clang-22=$logs/clang-22.log
show 3 warnbudget check $logs/clang-23.log

for program in cmake git clang++-22 clang++-23; do
    if ! command -v $program >/dev/null; then
        printf '\nThe edit loop and the bump compile the example, and are left out: %s is not installed.\n' $program
        exit
    fi
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R examples/tiles "$scratch/tiles"
cd "$scratch/tiles"
export WARNBUDGET_CACHE="$scratch/cache"
cmake -B build -DCMAKE_CXX_COMPILER=clang++-22 -DTILES_WERROR=ON >/dev/null
git init -q . && git add include src && git -c user.name=demo -c user.email=demo@example.com commit -qm tiles

printf '\n2. The edit loop, in a copy: only the edited file is compiled again.\n'
show 0 warnbudget init -p build --config clang-22
echo 'int area(int rows, int columns) { return rows * rows; }' >>src/layout.cpp
show 1 warnbudget check -p build --since HEAD
git checkout -q src

printf '\n3. The bump: know, then pay it down.\n'
show 3 warnbudget check -p build --compiler clang++-23
show 0 warnbudget fix -p build --compiler clang++-23
show 0 warnbudget check -p build --compiler clang++-23
