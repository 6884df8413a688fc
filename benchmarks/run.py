"""Measure speed and memory against their targets. docs/performance.md has the figures.

usage: run.py [--megabytes N] [--log FILE] [--only PART,...]
parts: read, sites, cliffs, start, survey, edit-loop, budgets, counts, own-share, cluster
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import WARNBUDGET, compare, measure, missed, peak_megabytes, report
from large_logs import EXAMPLE_LOG, write_build, write_sites

HERE = Path(__file__).resolve().parent
# What someone would write instead of installing a tool.
REGEX_LOOP = r"""
import re, sys
warning, sites = re.compile(r"(.+?):(\d+):(\d+): warning: (.*) \[(-W.+)\]$"), {}
for line in open(sys.argv[1], errors="replace"):
    if found := warning.match(line):
        sites[found[5], found[1], int(found[2]), int(found[3])] = found[4]
print(len(sites))
"""


def check(log: str) -> list[str]:
    subprocess.run([WARNBUDGET, "init", log, "-b", f"{log}.yaml", "--force"], check=True, capture_output=True)
    return [WARNBUDGET, "check", log, "-b", f"{log}.yaml"]


def from_stdin(command: list[str], log: str) -> list[str]:
    return ["sh", "-c", f"exec {shlex.join('-' if word == log else word for word in command)} < {log}"]


def pipeline(log: str) -> list[str]:
    return ["sh", "-c", f"LC_ALL=C grep -a ': warning: ' {log} | sort -u | wc -l"]


def reading(sample: Path, megabytes: int) -> None:
    write_build("big.log", sample, megabytes)
    write_build("stamped.log", sample, megabytes, stamped=True)
    command = check("big.log")
    runs = {
        f"check / grep pipeline, {megabytes} MB": (command, 1.3 if sample == EXAMPLE_LOG else 1.0),
        "  from standard input": (from_stdin(command, "big.log"), 1.8),
        "  with a timestamp on each line": (check("stamped.log"), 3),
    }
    (baseline, _), *ours = measure(pipeline("big.log"), *(command for command, _ in runs.values()))
    for (what, (_, target)), (seconds, _) in zip(runs.items(), ours, strict=True):
        report(what, f"{seconds:.2f} s / {baseline:.2f} s", seconds / baseline, target)
    large = peak_megabytes(command)
    write_build("big.log", sample, megabytes // 10)
    report("  peak MB", f"{peak_megabytes(check('big.log')):.0f} MB at {megabytes // 10} MB", large, 100)


def many_sites() -> None:
    log, shifted = write_sites("many.log", 200_000), write_sites("shifted.log", 200_000, 7)
    loop = [sys.executable, "-c", REGEX_LOOP, log]
    report("  peak MB", "", compare("check, 200,000 sites / regex loop", check(log), loop, 4, 3), 150)
    compare("audit of two such logs / regex loop", [WARNBUDGET, "audit", log, shifted], loop, 10, 3)


def cliffs() -> None:
    for what, sites, shape in (
        ("sites", 20_000, {}),
        ("files", 5_000, {"per_file": 1}),
        ("lines repeated 20 times", 6_000, {"repeats": 20}),
    ):
        large, small = (check(write_sites(f"{size}.log", size, **shape)) for size in (10 * sites, sites))
        compare(f"check, {10 * sites:,} / {sites:,} {what}", large, small, 12, 2)


def start_up() -> None:
    shutil.copy(EXAMPLE_LOG.with_name("clang-22.log"), "small.log")
    imports = [sys.executable, "-c", "import click, yaml, rich.console"]
    compare("check of a small log / three imports", check("small.log"), imports, 2, rounds=15)


def survey() -> None:
    compiler = next(filter(None, map(shutil.which, ["clang++-22", "clang++-19", "clang++"])))
    commands = []
    for number in range(40):
        Path(f"unit{number}.cpp").write_text(
            "#include <regex>\n#include <map>\nint f(int unused) { return 0; }\n"
        )
        commands.append(f"{compiler} -Wall -Wextra -fsyntax-only unit{number}.cpp")
    entries = [{"directory": os.getcwd(), "file": line.split()[-1], "command": line} for line in commands]
    Path("compile_commands.json").write_text(json.dumps(entries))
    edges = "".join(f"build never{number}: run\n  line = {line}\n" for number, line in enumerate(commands))
    Path("build.ninja").write_text(f"rule run\n  command = $line\n{edges}")
    jobs = f"-j{os.cpu_count()}"
    ours = [WARNBUDGET, "survey", "-p", ".", "--no-cache", jobs]
    compare(f"survey / ninja, 40 files, {jobs}", ours, ["ninja", jobs], 1.1)


def script(name: str) -> None:
    if subprocess.run([sys.executable, HERE / name]).returncode:
        missed.append(name)


def main() -> None:
    parts = {
        "read": lambda: reading(args.log, args.megabytes),
        "sites": many_sites,
        "cliffs": cliffs,
        "start": start_up,
        "survey": survey,
        "edit-loop": lambda: script("edit_loop.py"),
        "budgets": lambda: script("budgets.py"),
        "counts": lambda: [script(path.name) for path in sorted(HERE.glob("*_counts.py"))],
        "own-share": lambda: script("own_share.py"),
        "cluster": lambda: script("cluster.py"),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument(
        "--log", type=lambda name: Path(name).resolve(), default=EXAMPLE_LOG, help="a ninja log to repeat"
    )
    parser.add_argument("--only", type=lambda names: names.split(","), default=list(parts))
    args = parser.parse_args()
    if unknown := set(args.only) - set(parts):
        parser.error(f"--only takes {', '.join(parts)}, not {', '.join(unknown)}")
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            parts[name]()
            os.chdir(HERE)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
