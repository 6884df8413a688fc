"""What `check -p` costs: the first time, with nothing changed, and after one edit.

usage: edit_loop.py [--units N] [--compiler EXE]
"""

import argparse
import contextlib
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from counting import write
from harness import WARNBUDGET, measure, missed, report

HEADERS, HEADERS_PER_UNIT, HEADERS_THAT_WARN = 1000, 200, 20
JOBS = f"-j{len(os.sched_getaffinity(0))}"
CHECK = [WARNBUDGET, "check", "-p", "build", JOBS, "--cache", "cache"]


@contextlib.contextmanager
def project(units: int, compiler: str) -> Iterator[None]:
    """Tiny files, which is the worst case: the less a compile costs, the more our own work shows."""
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as top:
        os.chdir(top)
        dice, names = random.Random(1), [f"lib{index % 20}/h{index}.h" for index in range(HEADERS)]
        for index, name in enumerate(names):
            spare = "int spare; " if index < HEADERS_THAT_WARN else ""
            write(
                f"include/{name}", f"#pragma once\nstatic inline int h{index}(int x) {{ {spare}return x; }}\n"
            )
        options = f"-I{top}/include -I{top}/src -I{top}/build -O2 -g -fPIC -Wall -Wextra -MD -MF $out.d"
        steps = [
            f"rule cc\n  command = {compiler} -DPART=$part {options} -o $out -c $in\n  depfile = $out.d\n"
        ]
        for unit in range(units):
            source = f"{top}/src/part{unit % 40}/u{unit}.c"
            includes = "".join(f'#include "{name}"\n' for name in dice.sample(names, HEADERS_PER_UNIT))
            write(source, f"{includes}int u{unit}(void) {{ int spare; return 0; }}\n")
            steps.append(f"build u{unit}.o: cc {source}\n  part = {unit % 40}\n")
        write("build/build.ninja", "".join(steps))
        listed = subprocess.check_output(["ninja", "-C", "build", "-t", "compdb", "cc"], text=True)
        write("build/compile_commands.json", listed)
        yield
        os.chdir(os.sep)


def first_and_unchanged() -> tuple[float, float, float]:
    """The seconds of each, and the peak MB of either."""
    [(first, first_megabytes)] = measure([WARNBUDGET, "init", *CHECK[2:]], rounds=1)
    [(unchanged, megabytes)] = measure(CHECK)
    return first, unchanged, max(first_megabytes, megabytes)


def after_one_edit() -> tuple[float, float]:
    """The seconds of `check`, and of ninja's compile of that file."""
    rounds = []
    for edit in range(5):
        with open("src/part0/u0.c", "a") as source:
            source.write(f"int edit{edit};\n")
        rounds.append([seconds for seconds, _ in measure(CHECK, ["ninja", "-C", "build", "u0.o"], rounds=1)])
    return min(ours for ours, _ in rounds), min(theirs for _, theirs in rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=1000)
    parser.add_argument("--compiler", default="clang-19")
    given = parser.parse_args()
    with project(given.units // 10, given.compiler):
        small_first, small_unchanged, _ = first_and_unchanged()
    with project(given.units, given.compiler):
        [(ninja, _)] = measure(["ninja", "-C", "build", JOBS], rounds=1)
        first, unchanged, megabytes = first_and_unchanged()
        edited, one_compile = after_one_edit()

    def ratio(what: str, ours: float, theirs: float, target: float) -> None:
        report(what, f"{ours:.2f} s / {theirs:.2f} s", ours / theirs, target)

    print(f"{given.units:,} units that each read {HEADERS_PER_UNIT} headers, {JOBS}")
    ratio("first run / ninja", first, ninja, 1.15)
    ratio("nothing changed / first run", unchanged, first, 0.05)
    report("nothing changed, seconds", "", unchanged, given.units / 1000)
    ratio("one edit / a twentieth of the first, and a compile", edited, first / 20 + one_compile, 1)
    report("peak MB", "", megabytes, 150)
    ratio("first run / a tenth of the units", first, small_first, 12)
    ratio("nothing changed / a tenth of the units", unchanged, small_unchanged, 12)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
