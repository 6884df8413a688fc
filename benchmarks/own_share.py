"""Our own processor time, as a share of the compilers'. Python runs on one core, so it must be small.

usage: own_share.py [--units N] [--compiler EXE]
"""

import argparse
import sys

from counting import scratch_project, write, write_database
from harness import missed, processor_seconds, report

MOST_PERCENT = 5
# Unoptimized template code makes the most IR for each second of the compiler, which is our worst case.
SOURCE = """#include <future>
#include <map>
#include <regex>
#include "shared.h"
template <int N> struct Key { int n; bool operator<(Key other) const { return n < other.n; } };
template <int... N> int fill(std::integer_sequence<int, N...>) {
    return ((std::map<Key<N>, std::string>()[{N}].size() + std::async([] { return N; }).get()) + ...);
}
int UNIT(const char *text) {
    return std::regex_match(text, std::regex("a+")) + fill(std::make_integer_sequence<int, 20>()) + one();
}
"""


def share(what: str, *arguments: str) -> None:
    ours, compilers, _ = processor_seconds(*arguments, "-p", "build")
    report(
        f"{what}: our CPU, % of the compilers'",
        f"{ours:.2f} s / {compilers:.1f} s",
        100 * ours / compilers,
        MOST_PERCENT,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--units", type=int, default=8)
    parser.add_argument("--compiler", default="clang++-19")
    given = parser.parse_args()
    with scratch_project():
        write("shared.h", "inline int one() { return 1;; }\n")
        sources = [f"u{unit}.cpp" for unit in range(given.units)]
        for source in sources:
            write(source, SOURCE.replace("UNIT", source.removesuffix(".cpp")))
        write_database("build", given.compiler, "-std=c++17 -Wall -Wextra-semi-stmt", sources)
        share("init", "init")
        share("fix of a header", "fix")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
