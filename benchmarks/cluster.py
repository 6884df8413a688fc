"""The speed-up on a Dask cluster, and what each unit costs the client and the scheduler.

usage: cluster.py [--seconds S] [--slots 16,128]

The compiler is a wrapper that sleeps first, so one machine can stand in for many. All listens on 127.0.0.1.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from counting import scratch_project, write, write_database
from distributed import Client
from harness import WARNBUDGET, missed, processor_seconds, report

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WORKERS, UNITS_PER_SLOT, HEADERS = 2, 3, 200
WRAPPER = """#!/bin/sh
case " $* " in *" -### "*) ;; *.c\\ *) sleep {seconds};; esac
exec {compiler} "$@"
"""


@contextlib.contextmanager
def dask(*arguments: str) -> Iterator[psutil.Popen]:
    process = psutil.Popen([sys.executable, "-m", "dask", *arguments, *LOOPBACK], stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def cluster(slots: int) -> Iterator[tuple[str, psutil.Popen]]:
    """Its address, and the scheduler's process."""
    with contextlib.ExitStack() as running:
        scheduler = running.enter_context(dask("scheduler", "--port", "0", "--scheduler-file", "dask.json"))
        with Client(scheduler_file="dask.json") as client:
            address = json.loads(Path("dask.json").read_text())["address"]
            for _ in range(WORKERS):
                running.enter_context(dask("worker", address, "--no-nanny", f"--nthreads={slots // WORKERS}"))
            client.wait_for_workers(WORKERS, timeout=120)
        yield address, scheduler


def lay_out(units: int, seconds: float) -> None:
    write("cc", WRAPPER.format(seconds=seconds, compiler=shutil.which("gcc")))
    os.chmod("cc", 0o755)
    for number in range(HEADERS):
        write(f"include/h{number}.h", f"int h{number}(void);\n")
    includes = "".join(f"#include <h{number}.h>\n" for number in range(HEADERS))
    for unit in range(units):
        write(f"u{unit}.c", f"{includes}void u{unit}(void) {{ int idle; }}\n")
    sources = [f"u{unit}.c" for unit in range(units)]
    write_database("build", os.path.abspath("cc"), "-Wall -Iinclude", sources)


def survey(slots: int, seconds: float) -> tuple[float, float]:
    """Report the speed-up. The result is the processor seconds of the client and of the scheduler."""
    units = slots * UNITS_PER_SLOT
    with scratch_project(), cluster(slots) as (address, scheduler):
        lay_out(units, seconds)
        began, scheduler_before = time.perf_counter(), sum(scheduler.cpu_times()[:2])
        client, _, said = processor_seconds("survey", "-p", "build", "--scheduler", address)
        wall = time.perf_counter() - began
        if f"({units:,} on the cluster)" not in said:
            sys.exit(f"{WARNBUDGET} did not compile every unit on the cluster:\n{said}")
        ideal = UNITS_PER_SLOT * seconds
        # 80% of the ideal speed-up is 1.25 times the ideal time.
        what = f"{units} units of {seconds:g} s on {slots} slots / ideal"
        report(what, f"{wall:.1f} s / {ideal:.1f} s", wall / ideal, 1.25)
        return client, sum(scheduler.cpu_times()[:2]) - scheduler_before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--slots", type=lambda text: list(map(int, text.split(","))), default=[16, 128])
    given = parser.parse_args()
    costs = [survey(slots, given.seconds) for slots in given.slots]
    # The difference between the smallest run and the largest leaves out the start-up.
    if more_units := (given.slots[-1] - given.slots[0]) * UNITS_PER_SLOT:
        for who, small, large in zip(("client", "scheduler"), costs[0], costs[-1], strict=True):
            per_unit = (large - small) / more_units
            limit = f"{120 / per_unit:,.0f} slots of 2 min" if per_unit > 0 else ""
            report(f"  the {who}'s ms for a unit, and its limit", limit, per_unit * 1000, None)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
