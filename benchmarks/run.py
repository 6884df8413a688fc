"""Measure speed and memory against the targets in docs/performance.md.

usage: run.py [--megabytes N] [--log FILE] [--only PART,...]
parts: read, sites, cliffs, start, survey, edit-loop, budgets, counts, own-share, cluster
"""

import argparse
import json
import lzma
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import WARNBUDGET, compare, measure, missed, peak_megabytes, report

HERE = Path(__file__).resolve().parent
EXAMPLE_LOG = HERE.parent / "examples/tiles/logs/clang-23.log"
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


def write_build(path: str, sample: Path, megabytes: int, stamped: bool) -> None:
    """One long ninja build: the sample's jobs again and again, each under a new source and object name."""
    text = (lzma.decompress(sample.read_bytes()) if sample.suffix == ".xz" else sample.read_bytes()).decode()
    jobs = re.findall(r"(?ms)^\[\d+/\d+\] (.*?)(?=^\[\d+/\d+\] |\Z)", text)
    copies = megabytes * 10**6 // sum(map(len, jobs)) + 1
    tick = 0
    with open(path, "w") as out:
        for step in range(copies * len(jobs)):
            job = jobs[step % len(jobs)]
            name = re.search(r"([^/\s]+)\.o\n", job)
            if name:  # Warnings in the file itself keep their place, so the number of sites stays the same.
                job = re.sub(
                    rf"(?m)^((?:Building|In file included) .*/){re.escape(name[1])}",
                    rf"\g<1>u{step}_{name[1]}",
                    job,
                )
            lines = f"[{step + 1}/{copies * len(jobs)}] {job}".splitlines(keepends=True)
            if stamped:
                lines = [f"2026-03-02T09:15:{(tick := tick + 1) / 1e7:010.7f}Z {line}" for line in lines]
            out.writelines(lines)


def write_apart(*arguments: object) -> None:
    """In another process, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_build, *arguments).result()


def reading(sample: Path, megabytes: int) -> None:
    write_apart("big.log", sample, megabytes, False)
    write_apart("stamped.log", sample, megabytes, True)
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
    write_apart("big.log", sample, megabytes // 10, False)
    report("  peak MB", f"{peak_megabytes(check('big.log')):.0f} MB at {megabytes // 10} MB", large, 100)


def write_sites(path: str, sites: int, shift: int = 0, repeats: int = 1, per_file: int = 100) -> str:
    with open(path, "w") as out:
        for number in (site for _ in range(repeats) for site in range(sites)):
            line = number % per_file * 3 + 1 + shift
            place = f"src/part{number // per_file}.cpp:{line}:9"
            out.write(f"{place}: warning: unused variable 'v{number}' [-Wunused-variable]\n")
            out.write(f"{line:5} |     int v{number} = 0;\n      |         ^~~~\n")
            out.write("100 warnings generated.\n" * (number % 100 == 99))
    return path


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
