"""A large log that several processes read gives what one process gives."""

import gzip
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXECUTABLE, LOG_23, build_log, warning, write

import warnbudget
from warnbudget.logs import workers
from warnbudget.logs.input import parts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads a log in parts")

# What may stand between two compiles. Each changes the reading of the lines after it, or of the whole.
ASIDES = [
    "make[1]: Entering directory '/src/sub'\n",
    "make[1]: Leaving directory '/src/sub'\n",
    "ninja: Entering directory `/src/out'\n",
    "-- The CXX compiler identification is Clang 22.1.0\n",
    "-- The HIP compiler identification is Clang 23.1.0\n",
    "clang++-19 -Wall --offload-arch=gfx90a --offload-arch=gfx942 -c k{n}.hip -o k{n}.o\n",
    "g++ -Wextra -fno-diagnostics-show-option -c g{n}.cpp\n",
    "g.c: In function ‘f’:\ng.c:{n}:1: warning: unused ‘x’ [-Wunused]\n",
    "k.hip:1:1: error: no {n}\n1 error generated when compiling for gfx90a.\n",
    "fatal error: too many errors emitted, stopping now\n1 error generated.\n",
    "FAILED: u{n}.o\n",
    "Killed\n",
    "[output clipped, log limit 2MiB reached]\n",
    '"a.c", line {n}: warning: unread\n',
    "k.cu({n}): warning #177-D: idle\n",
    '[{"kind": "warning", "message": "m{n}",\n "option": "-Wx"}]\n',
    "warning: from a script\n",
    "2 warnings generated.\n",
    "b.c:1a.c:2:3: warning: glued [-Wshadow]\n1 warning generated.\n",
    "t.h:1:2: warning: 1 warning generated.\nthe rest of it [-Wshadow]\n",
    warning(path="open.h"),
    "[ 50%] Building CXX object m{n}.o\n",
    "[100%] Built target m\n",
    "[1/9] Building CXX object other.o\n",
    "Build succeeded.\n",
]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "LEAST_PART_BYTES", 100)
    monkeypatch.setattr(parts, "HEAD_BYTES", 10)


@pytest.fixture
def by_workers(caplog):
    """How many parts other processes have read."""
    caplog.set_level(logging.DEBUG, "warnbudget.logs.workers")
    return lambda: caplog.text.count("another process read")


def compile_(number, total, lines=(1,), target=None):
    chain = f"In file included from u{number * 7 % 11}_{number}.hip:1:\n"
    text = "".join(chain + warning(line=line, path="a.h") + f"b.h:{number}:1: note: here\n" for line in lines)
    ends = [f" when compiling for {name}" for name in (target, "host")] if target else [""]
    passes = "".join(f"{text}{len(lines)} warnings generated{end}.\n" for end in ends)
    return f"[{number}/{total}] Building HIP object u{number}.o\n{passes}"


def long_build(jobs=40):
    return "".join(compile_(number, jobs, (number % 5 + 1, 9), "gfx90a") for number in range(1, jobs + 1))


def in_parts(log, processes=4):
    return warnbudget.read_logs(log, roots=["/src"], processes=processes)


@st.composite
def builds(draw):
    total = draw(st.integers(6, 14))
    pieces = [
        compile_(
            number,
            total,
            draw(st.lists(st.integers(1, 4), min_size=1, max_size=3)),
            draw(st.sampled_from([None, "gfx90a", "gfx1100"])),
        )
        for number in range(1, total + 1)
    ]
    for n, aside in enumerate(draw(st.lists(st.sampled_from(ASIDES), max_size=5)), 1):
        pieces.insert(draw(st.integers(0, len(pieces))), aside.replace("{n}", str(n)))
    prefix = draw(st.sampled_from(["", "", "my job ", "[12:00:01] "]))
    log = "".join(prefix + line for line in "".join(pieces).splitlines(True))
    return log[: len(log) - draw(st.sampled_from([0, 0, 30, 300]))]


@pytest.mark.usefixtures("small_parts")
@settings(max_examples=150)
@given(builds(), st.integers(2, 4))
def test_parts_give_the_same_snapshot(log, processes):
    assert in_parts(write("log", log), processes) == in_parts("log", 1)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("aside", ASIDES)
@pytest.mark.parametrize("before", [1, 5, 25, 40])
def test_evidence_in_any_part_is_kept(aside, before):
    log = write("log", long_build().replace(f"[{before}/", aside.replace("{n}", "1") + f"[{before}/"))
    assert in_parts(log) == in_parts(log, 1)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    ("saved", "others"),
    [
        (lambda log: log.encode(), 3),
        (lambda log: LOG_23.read_bytes() * 5, 3),
        (lambda log: f"ninja: Entering directory `/src/out'\n{log}".encode(), 3),
        (lambda log: log.replace("\n", "\r\n").encode("utf-8-sig"), 3),
        (lambda log: log.replace("[15/", "ninja: Entering directory `/src/out'\n[15/").encode(), 1),
        (lambda log: log.encode("utf-16"), 0),
        (lambda log: gzip.compress(log.encode(), compresslevel=0), 0),
    ],
)
def test_which_logs_are_read_by_several_processes(saved, others, by_workers):
    log = write("log", saved(long_build()))
    snapshot = in_parts(log)
    assert (by_workers(), snapshot.complete) == (others, True)
    assert snapshot == in_parts(log, 1)


def divide_by_zero(*_):
    return 1 / 0


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.usefixtures("small_parts")
def test_a_fault_in_a_worker_is_raised(monkeypatch):
    monkeypatch.setattr(workers, "_work", divide_by_zero)
    with pytest.raises(ZeroDivisionError):
        in_parts(write("log", long_build()))


@pytest.mark.usefixtures("small_parts")
def test_a_part_whose_worker_dies_is_read_again_with_a_warning(monkeypatch, by_workers, caplog):
    monkeypatch.setattr(workers, "_work", die)
    log = write("log", long_build())
    assert (in_parts(log), by_workers()) == (in_parts(log, 1), 0)
    assert "died" in caplog.text


@pytest.mark.usefixtures("small_parts")
def test_a_part_with_very_many_sites_is_left_to_one_process(monkeypatch, by_workers):
    monkeypatch.setattr(workers, "MOST_SITES_A_WORKER", 2)
    log = write("log", long_build())
    assert (in_parts(log), by_workers()) == (in_parts(log, 1), 0)


@pytest.mark.usefixtures("small_parts")
def test_a_machine_that_allows_no_more_processes(monkeypatch, by_workers):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    log = write("log", long_build())
    assert (in_parts(log), by_workers()) == (in_parts(log, 1), 0)


@pytest.mark.usefixtures("small_parts")
def test_a_limit_is_kept_in_a_workers_part():
    log = write("log", long_build(60_000) + "x" * (17 << 20))
    assert len(parts.into_parts(str(log), 2)) == 3
    with pytest.raises(warnbudget.WarnbudgetError, match="16 MiB"):
        in_parts(log, 2)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("stop", "sent", "code"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_stopping_the_command_is_quiet_and_leaves_no_process(stop, sent, code):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core reads with one process")
    write("log", build_log(*[warning()] * 10) * 80_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen([EXECUTABLE, "parse", "log"], start_new_session=True, **pipes)
    children = ["pgrep", "-P", str(process.pid), "warnbudget"]
    while not (others := subprocess.run(children, capture_output=True, text=True).stdout.split()):
        assert process.poll() is None
    stop(process.pid, sent)
    assert (process.communicate(), process.returncode) == ((b"", b""), code)
    while any(map(is_running, others)):
        time.sleep(0.05)
