"""A real Dask scheduler and real workers, on the loopback."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from compile.building import script
from support import BARE_HIP, EXECUTABLE, REPOSITORY, need, run, tool, unused, write, write_database

from warnbudget.compile.run import cluster

pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DASK = [sys.executable, "-m", "dask"]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return answer


@contextlib.contextmanager
def started(command, log, ready, env=()):
    with open(log, "w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env={**os.environ, **dict(env)})
    try:
        until(lambda: ready in Path(log).read_text())
        yield process
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def scheduler_in(folder):
    file = folder / "scheduler.json"
    command = [*DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file]
    with started(command, folder / "scheduler.log", "Scheduler at") as process:
        process.address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        yield process


def worker(scheduler, log, prefix=(), **env):
    command = [*prefix, *DASK, "worker", scheduler.address, *LOOPBACK, "--no-nanny", "--nthreads", "2"]
    return started(command, log, "Registered to", {"ON_WORKER": "yes", "HIP_PLATFORM": "amd", **env})


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Of a cluster with one sound worker, which the tests share."""
    folder = tmp_path_factory.mktemp("cluster")
    with scheduler_in(folder) as scheduler, worker(scheduler, folder / "worker.log"):
        yield scheduler.address


@pytest.fixture(scope="module")
def empty_scheduler(tmp_path_factory):
    with scheduler_in(tmp_path_factory.mktemp("cluster")) as scheduler:
        yield scheduler


def project(on_worker=":"):
    """Two units with a site each, and one in their header. A worker runs `on_worker` before a compile."""
    wrapper = script(
        "bin/clang",
        f"""case " $* " in *" -### "*) ;; *.c\\ *) [ -z "$ON_WORKER" ] || {{ {on_worker}; }};; esac
        exec {need("clang-19")} "$@\"""",
    )
    write("inc/h.h", "static inline void h(void) { int shared; }\n")
    for name in "ab":
        write(f"{name}.c", f"#include <h.h>\nvoid {name}(void) {{ int own; h(); }}\n")
    write_database(*(f"{wrapper} -Wall -Inew -Iinc -c {name}.c" for name in "ab"))


def survey_on(address):
    """Its stderr. The answer must be the local one, byte for byte."""
    remote = run("survey", "-p", ".", "--no-cache", "--scheduler", address)
    assert remote.out == run("survey", "-p", ".", "--no-cache").out
    assert len(remote.json["sites"]) == 3
    return remote.err


def why_here(address):
    why, summary, _ = survey_on(address).splitlines()
    assert "2 compiled, " in summary
    return why


def stuck_on_worker():
    return f"echo $$ >> {Path.cwd()}/pids; exec sleep 60"


def stuck_compilers():
    return until(
        lambda: Path("pids").exists() and len(pids := Path("pids").read_text().split()) == 2 and pids
    )


def background_survey(address):
    command = [EXECUTABLE, "survey", "-p", ".", "--scheduler", address]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_the_answer_is_the_local_one_and_the_cache_stays_here(address):
    project()
    assert "2 compiled (2 on the cluster)" in survey_on(address)
    assert "on the cluster" in run("survey", "-p", ".", env={"WARNBUDGET_SCHEDULER": address}).err
    assert "0 compiled, 2 from the cache" in run("survey", "-p", ".").err


@pytest.mark.parametrize(
    "command",
    [
        "g++ -Wall",
        "clang++-19 -Wall -O2 -DNDEBUG",
        f"clang++-22 -Wall {' '.join(BARE_HIP)}",
    ],
)
def test_edited_contents_travel_with_the_request(address, command):
    need(command.split()[0])
    write("a.cpp", "struct S { int a, b; };\nint f(int x, int y, int z) { return x && y || z; }\n")
    write_database(f"{command} -Wextra -c a.cpp")
    write(
        "change.patch",
        "--- a/a.cpp\n+++ b/a.cpp\n@@ -1 +1 @@\n-struct S { int a, b; };\n+struct S { int a; int b; };\n",
    )
    local, remote = (
        run(
            "prove",
            "-p",
            ".",
            "--patch",
            "change.patch",
            "--no-cache",
            "--format",
            "json",
            *options,
            code=None,
        )
        for options in ([], ["--scheduler", address])
    )
    assert (remote.out, remote.code) == (local.out, local.code)
    assert "on the cluster)" in remote.err and "on this machine" not in remote.err


def test_fix_on_the_cluster(address):
    write("a.c", "int a(int n) { return n;; }\n")
    write_database(f"{need('clang-19')} -Wextra-semi-stmt -c a.c")
    said = run("fix", "-p", ".", "--scheduler", address).err
    assert Path("a.c").read_text() == "int a(int n) { return n; }\n"
    assert "on the cluster)" in said and "on this machine" not in said


def test_a_unit_that_does_not_compile_fails_as_it_does_here(address):
    write("a.c", "int a = nothing;\n")
    write_database(f"{need('clang-19')} -c a.c")
    remote = run("survey", "-p", ".", "--scheduler", address, code=4)
    assert remote.out == run("survey", "-p", ".", code=4).out


def test_a_compiler_that_is_killed_on_a_worker(address):
    project("kill -9 $$")
    assert "killed" in why_here(address)


def test_a_compiler_that_crashes_on_a_worker_after_it_has_read_the_same_files(address):
    project(f'{need("clang-19")} "$@"; exit 139')
    assert "status 139" in why_here(address)


def test_a_unit_that_cannot_be_cached_never_goes_to_a_worker(address):
    project(f"touch {Path.cwd()}/on-worker")
    write(
        "compile_commands.json", Path("compile_commands.json").read_text().replace("-Wall", "-Wall -fmodules")
    )
    assert "-fmodules" in why_here(address)
    assert not Path("on-worker").exists()


@pytest.mark.parametrize("folder", ["inc", "new"])
def test_a_worker_with_another_header_or_one_that_shadows_it(empty_scheduler, folder):
    project()
    Path("new").mkdir()
    write("theirs/h.h", "static inline void h(void) {}\n")
    if subprocess.run([need("unshare"), "-rm", "true"]).returncode:
        pytest.skip("only a mount namespace can give a worker other files")
    own_files = ["unshare", "-rm", "sh", "-c", f'mount --bind theirs {folder} && exec "$@"', "sh"]
    with worker(empty_scheduler, "worker.log", own_files):
        assert "h.h" in why_here(empty_scheduler.address)


def test_a_worker_with_another_compiler(empty_scheduler):
    project()
    script("bin/clang", f'exec ${{CLANG:-{need("clang-19")}}} "$@"')
    with worker(empty_scheduler, "worker.log", CLANG=need("clang-22")):
        assert "compiler" in why_here(empty_scheduler.address)


@pytest.mark.parametrize("is_older", [False, True])
def test_a_worker_with_another_warnbudget(empty_scheduler, is_older):
    project()
    shutil.copytree(REPOSITORY / "src/warnbudget", "other/warnbudget")
    if is_older:
        Path("other/warnbudget/compile/run/remote.py").unlink()
    write("other/warnbudget/logs/more.py", "# Other code.\n")
    with worker(empty_scheduler, "worker.log", PYTHONPATH=os.path.abspath("other")):
        assert "warnbudget" in why_here(empty_scheduler.address).removeprefix("warnbudget: ")


def test_another_worker_takes_over_from_one_that_is_killed(empty_scheduler):
    project(f'[ -z "$DOOMED" ] || {{ {stuck_on_worker()}; }}')
    with worker(empty_scheduler, "doomed.log", DOOMED="yes") as doomed:
        survey = background_survey(empty_scheduler.address)
        orphans = stuck_compilers()
        with worker(empty_scheduler, "worker.log"):
            doomed.kill()
            out, err = survey.communicate(timeout=60)
    for pid in orphans:
        os.kill(int(pid), signal.SIGKILL)
    assert "(2 on the cluster)" in err
    assert out == run("survey", "-p", ".", "--no-cache").out


def test_a_scheduler_with_no_workers(empty_scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_WAIT_SECONDS", 1)
    project()
    assert "has no workers" in why_here(empty_scheduler.address)


def test_a_scheduler_that_dies_during_the_run(tmp_path):
    project(stuck_on_worker())
    with scheduler_in(tmp_path) as scheduler, worker(scheduler, "worker.log"):
        survey = background_survey(scheduler.address)
        pids = stuck_compilers()
        scheduler.kill()
        out, err = survey.communicate(timeout=60)
        until(lambda: not any(Path("/proc", pid).exists() for pid in pids))
    assert "scheduler" in err and len(err.splitlines()) == 3
    assert out == run("survey", "-p", ".", "--no-cache").out


def test_an_address_that_has_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 0.5)
    project()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "nonsense://127.0.0.1:1"):
            said = run("survey", "-p", ".", "--scheduler", address, code=2).said
            assert f"cannot reach the Dask scheduler at {address}" in said


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_remote_compilers_end_with_the_client(address, number, code):
    project(stuck_on_worker())
    survey = background_survey(address)
    pids = stuck_compilers()
    survey.send_signal(number)
    assert "Traceback" not in survey.communicate(timeout=60)[1]
    assert survey.returncode == code
    until(lambda: not any(Path("/proc", pid).exists() for pid in pids), seconds=30)


def test_dask_is_not_imported_without_a_scheduler():
    write_database(f"{need('clang-19')} -c {unused('a.c')}")
    program = "import sys, warnbudget; warnbudget.survey('.'); print('distributed' in sys.modules)"
    assert tool(sys.executable, "-c", program) == "False\n"
