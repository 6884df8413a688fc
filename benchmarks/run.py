"""Measure speed and memory against the targets in docs/performance.md.

usage: run.py [--megabytes N] [--log FILE] [--only read,sites,start,survey]

Each command runs in turn with the one it is compared to, and the fastest of the rounds counts.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

EXAMPLE_LOG = Path(__file__).resolve().parent.parent / "examples/tiles/logs/clang-23.log"
WARNBUDGET = str(Path(sys.executable).with_name("warnbudget"))
missed = []


def measure(*commands: list[str], rounds: int = 5) -> list[tuple[float, float]]:
    """(seconds, peak MB) for each command."""
    runs: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, results in zip(commands, runs, strict=True):
            started = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                sys.exit(f"exit {process.returncode}: {shlex.join(command)}")
            results.append((time.perf_counter() - started, usage.ru_maxrss / 1000))
    return [(min(each[0] for each in results), max(each[1] for each in results)) for results in runs]


def peak_megabytes(command: list[str]) -> float:
    """Of the command and its helpers together, with each page that they share counted once."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        helpers = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout.split()
        with contextlib.suppress(OSError):  # One of them has just ended.
            maps = "".join(
                Path(f"/proc/{int(pid)}/smaps_rollup").read_text() for pid in (process.pid, *helpers)
            )
            peak = max(peak, sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", maps))))
    if process.returncode or not peak:
        sys.exit(f"exit {process.returncode}, or no memory to be read in /proc: {shlex.join(command)}")
    return peak * 1024 / 10**6


def report(what: str, detail: str, value: float, target: float | None) -> None:
    verdict = "" if target is None else f"  target {target:<5g}{'' if value <= target else 'MISSED'}"
    print(f"{what:<46}{detail:<26}{value:>8.2f}{verdict}")
    if target is not None and value > target:
        missed.append(what)


def compare(what: str, ours: list[str], theirs: list[str], target: float | None, rounds: int = 5) -> float:
    (seconds, megabytes), (baseline, _) = measure(ours, theirs, rounds=rounds)
    report(what, f"{seconds:.2f} s / {baseline:.2f} s", seconds / baseline, target)
    return megabytes


def check(log: str) -> list[str]:
    subprocess.run([WARNBUDGET, "init", log, "-b", f"{log}.yaml", "--force"], check=True, capture_output=True)
    return [WARNBUDGET, "check", log, "-b", f"{log}.yaml"]


def from_stdin(command: list[str], log: str) -> list[str]:
    return ["sh", "-c", f"exec {shlex.join('-' if word == log else word for word in command)} < {log}"]


def write_build(path: str, sample: Path, megabytes: int, stamped: bool) -> None:
    """One long ninja build: the sample's jobs again and again, each under a new source and object name."""
    jobs = re.findall(r"(?ms)^\[\d+/\d+\] (.*?)(?=^\[\d+/\d+\] |\Z)", sample.read_text())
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
    pipeline = ["sh", "-c", "LC_ALL=C grep -a ': warning: ' big.log | sort -u | wc -l"]
    write_apart("big.log", sample, megabytes, False)
    command = check("big.log")
    compare(f"check / grep pipeline, {megabytes} MB", command, pipeline, 2)
    compare("  in one process, from standard input", from_stdin(command, "big.log"), pipeline, None)
    large = peak_megabytes(command)
    write_apart("stamped.log", sample, megabytes, True)
    on_stamped = [word.replace("big.log", "stamped.log") for word in pipeline]
    (ours, _), (bare, _), (stamped, _) = measure(check("stamped.log"), pipeline, on_stamped)
    report("  with timestamps / pipeline on that log", f"{ours:.2f} s / {stamped:.2f} s", ours / stamped, 3)
    report("  with timestamps / pipeline on the bare log", f"{ours:.2f} s / {bare:.2f} s", ours / bare, 3)
    write_apart("big.log", sample, megabytes // 10, False)
    small = peak_megabytes(check("big.log"))
    report("peak MB", f"{small:.0f} MB at {megabytes // 10} MB", large, 100)


def write_sites(path: str, sites: int, shift: int = 0) -> str:
    with open(path, "w") as out:
        for number in range(sites):
            line = number % 100 * 3 + 1 + shift
            place = f"src/part{number // 100}.cpp:{line}:9"
            out.write(f"{place}: warning: unused variable 'v{number}' [-Wunused-variable]\n")
            out.write(f"{line:5} |     int v{number} = 0;\n      |         ^~~~\n")
            out.write("100 warnings generated.\n" * (number % 100 == 99))
    return path


def many_sites() -> None:
    few, many = write_sites("few.log", 20_000), write_sites("many.log", 200_000)
    report(
        "peak MB, 200,000 sites",
        "",
        compare("check, 200,000 / 20,000 sites", check(many), check(few), 12, 2),
        500,
    )
    audits = [
        [WARNBUDGET, "audit", log, write_sites(f"{log}.shifted", sites, 7)]
        for log, sites in ((many, 200_000), (few, 20_000))
    ]
    compare("audit, 200,000 / 20,000 sites", *audits, 12, 1)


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
    entries = [{"directory": os.getcwd(), "file": each.split()[-1], "command": each} for each in commands]
    Path("compile_commands.json").write_text(json.dumps(entries))
    edges = "".join(f"build never{number}: run\n  line = {each}\n" for number, each in enumerate(commands))
    Path("build.ninja").write_text(f"rule run\n  command = $line\n{edges}")
    jobs = f"-j{os.cpu_count()}"
    compare(
        f"survey / ninja, 40 files, {jobs}", [WARNBUDGET, "survey", "-p", ".", jobs], ["ninja", jobs], 1.1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--log", type=Path, default=EXAMPLE_LOG, help="a ninja log to repeat")
    parser.add_argument("--only", default="read,sites,start,survey")
    args = parser.parse_args()
    sample = args.log.resolve()
    parts = {
        "read": lambda: reading(sample, args.megabytes),
        "sites": many_sites,
        "start": start_up,
        "survey": survey,
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in args.only.split(","):
            parts[name]()
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
