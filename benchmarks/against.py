"""The CPU time of this checkout beside that of an earlier release, on the same jobs.

usage: against.py EXE [--rounds N] [--only logs,budgets,builds]

EXE is the other release's `warnbudget`. The time is user plus system, with that of every child process.
A shared machine's speed drifts, so the two take turns, and the median of the rounds' ratios counts.
"""

import argparse
import itertools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import edit_loop
from harness import WARNBUDGET, missed, report
from large_logs import EXAMPLE_LOG, write_build, write_sites

import budgets

# Two runs of one program can differ by this factor.
NOISE = 1.1
LEAST_SECONDS = 30
Jobs = Iterator[tuple[str, list[str]]]


def cpu_seconds(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit {process.returncode}: {shlex.join(command)}")
    return usage.ru_utime + usage.ru_stime


def in_turns(ours: list[str], theirs: list[str], rounds: int) -> Iterator[tuple[float, float]]:
    """Each round's two times. A short job is noisier, so it gets more rounds."""
    began = time.monotonic()
    for number in itertools.count():
        if number >= rounds and time.monotonic() - began > LEAST_SECONDS:
            return
        if number % 2:
            before, now = cpu_seconds(theirs), cpu_seconds(ours)
        else:
            now, before = cpu_seconds(ours), cpu_seconds(theirs)
        yield now, before


def log_jobs(earlier: str) -> Jobs:
    def check(log: str) -> list[str]:
        cpu_seconds([earlier, "init", log, "-b", f"{log}.yaml"])
        return [WARNBUDGET, "check", log, "-b", f"{log}.yaml"]

    yield "check of a small log", check(shutil.copy(EXAMPLE_LOG.with_name("clang-22.log"), "small.log"))
    for log, stamped in (("big.log", False), ("stamped.log", True)):
        write_build(log, EXAMPLE_LOG, 200, stamped)
        yield f"check, 200 MB{' with timestamps' if stamped else ''}", check(log)
    yield (
        "check, 200 MB from standard input",
        ["sh", "-c", 'exec "$0" check - -b big.log.yaml < big.log', WARNBUDGET],
    )
    log, shifted = write_sites("many.log", 50_000), write_sites("shifted.log", 50_000, shift=7)
    yield "check, 50,000 sites", check(log)
    yield "audit of two such logs", [WARNBUDGET, "audit", log, shifted]


def budget_jobs(_: str) -> Jobs:
    top = Path.cwd()
    for name, (prepare, size, title) in budgets.JOBS.items():
        yield title.format(f"{size:,}"), budgets.command_in(top / name, prepare, size)


def build_jobs(earlier: str) -> Jobs:
    with edit_loop.project(200, "clang-19"):
        cpu_seconds([earlier, "init", *edit_loop.CHECK[2:]])
        yield "check of 200 units, with no cache", [WARNBUDGET, "check", "-p", "build", "--no-cache"]
    with edit_loop.project(1000, "clang-19"):
        # The releases share no result, so each gets a cache of its own.
        cpu_seconds([earlier, "init", "-p", "build", "--cache", f"cache{earlier}"])
        cached = 'exec "$0" check -p build --cache "cache$0"'
        cpu_seconds(["sh", "-c", cached, WARNBUDGET])
        yield "check of 1,000 units, nothing changed", ["sh", "-c", cached, WARNBUDGET]
        edit = 'echo "int edit$$;" >> src/part0/u0.c'
        yield "check of 1,000 units, after one edit", ["sh", "-c", f"{edit}; {cached}", WARNBUDGET]


def main() -> None:
    parts = {"logs": log_jobs, "budgets": budget_jobs, "builds": build_jobs}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("earlier", metavar="EXE", type=os.path.abspath)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", type=lambda names: names.split(","), default=list(parts))
    given = parser.parse_args()
    for name in given.only:
        with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
            os.chdir(scratch)
            for what, command in parts[name](given.earlier):
                theirs = [given.earlier if word == WARNBUDGET else word for word in command]
                rounds = list(in_turns(command, theirs, given.rounds))
                ratio = median(now / before for now, before in rounds)
                now, before = map(median, zip(*rounds, strict=True))
                report(what, f"{now:.2f} s / {before:.2f} s", ratio, NOISE)
            os.chdir(os.sep)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
