"""How many compiles `prune` needs after a `check`. The target is two for each unit, and a few."""

import sys

import harness
from counting import counted, report_count, run, scratch_project, write, write_database

UNITS = 20
A_FEW = 4
# Every unit reads a pragma that is needed and one that is not, and has a site that only an option hides.
HEADER = """#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wshadow"
static inline void shared(void) { int idle; }
#pragma GCC diagnostic pop
"""
BUDGET = "version: 1\nsuppress: {-Wunused-parameter: {}, -Wvla: {}}\n"
# What the build uses of the budget: its options, a generated header, or a generated mapping file.
WAYS = {
    "options": ("flags", "-Wno-unused-parameter -Wno-vla"),
    # -Wno-unused hides the same sites as -Wno-unused-label does, and as the pragma does.
    "options that overlap": ("flags", "-Wno-unused-parameter -Wno-vla -Wno-unused"),
    "a header": ("pragma", "-include generated"),
    "mappings": ("mappings", "--warning-suppression-mappings=generated"),
}


def count(compiler: str, way: str, *options: str) -> None:
    format, usage = WAYS[way]
    with scratch_project():
        write("shared.h", HEADER)
        sources = [f"unit{number}.c" for number in range(UNITS)]
        for source in sources:
            write(source, '#include "shared.h"\nvoid f(int idle) { done:; }\n')
        write("budgets/default.yaml", BUDGET)
        run("suppress", "--format", format, "-o", "generated")
        write_database("build", counted(compiler), f"-Wall -Wextra -Wno-unused-label {usage}", sources)
        run("check", "-p", "build")
        counts = run("prune", "-p", "build", *options)
        unused = 3 if way == "options that overlap" else 2
        if counts.output.count("\n  needed ") != 3 or counts.output.count("\n  unused ") != unused:
            sys.exit(f"prune gave a wrong answer:\n{counts.output}")
        command = " ".join(["prune", *options])
        report_count(f"{command}, {UNITS} units, {compiler}, {way}", counts, 2 * UNITS + A_FEW)


if __name__ == "__main__":
    count("clang-23", "options")
    count("clang-23", "options", "--write", "--pragmas")
    count("clang-23", "options that overlap")
    count("clang-23", "a header")
    count("clang-23", "mappings")
    count("gcc", "options")
    sys.exit(bool(harness.missed))
