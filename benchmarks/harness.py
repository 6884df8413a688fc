"""Timing commands against each other. Each runs in turn with its baseline, and the fastest round counts."""

import contextlib
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

WARNBUDGET = str(Path(sys.executable).with_name("warnbudget"))
# The rows that have missed their targets so far.
missed: list[str] = []


def measure(*commands: list[str], rounds: int = 5) -> list[tuple[float, float]]:
    """(seconds, peak MB) for each command. One that fails ends the benchmark."""
    runs: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, results in zip(commands, runs, strict=True):
            started = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                sys.exit(f"exit {process.returncode}: {shlex.join(command)}")
            results.append((time.perf_counter() - started, usage.ru_maxrss * 1024 / 10**6))
    return [(min(seconds for seconds, _ in results), max(peak for _, peak in results)) for results in runs]


def peak_megabytes(command: list[str]) -> float:
    """Of the command and its workers together, with a page that they share counted once."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        workers = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout.split()
        with contextlib.suppress(OSError):  # One of them has just ended.
            maps = "".join(
                Path(f"/proc/{int(pid)}/smaps_rollup").read_text() for pid in (process.pid, *workers)
            )
            peak = max(peak, sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", maps))))
    if process.returncode or not peak:
        sys.exit(f"exit {process.returncode}, or no memory to be read in /proc: {shlex.join(command)}")
    return peak * 1024 / 10**6


def report(what: str, detail: str, value: float, target: float | None) -> None:
    verdict = "" if target is None else f"  target {target:<5g}{'' if value <= target else 'MISSED'}"
    print(f"{what:<55}{detail:<26}{value:>8.2f}{verdict}", flush=True)
    if target is not None and value > target:
        missed.append(what)


def compare(what: str, ours: list[str], theirs: list[str], target: float | None, rounds: int = 5) -> float:
    """Report the ratio of the two times. The result is our peak MB."""
    (seconds, megabytes), (baseline, _) = measure(ours, theirs, rounds=rounds)
    report(what, f"{seconds:.2f} s / {baseline:.2f} s", seconds / baseline, target)
    return megabytes


def processor_seconds(*arguments: str) -> tuple[float, float, str]:
    """Run warnbudget. The result is its own processor time, that of the compilers, and its stderr."""
    program = (
        "import atexit, os, sys; atexit.register(lambda: print(*os.times()[:4], file=sys.stderr)); "
        "from warnbudget.cli.main import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"exit {done.returncode}: warnbudget {shlex.join(arguments)}\n{done.stderr}")
    user, system, childrens_user, childrens_system = map(float, done.stderr.splitlines()[-1].split())
    return user + system, childrens_user + childrens_system, done.stderr
