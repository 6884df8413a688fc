"""Memory, killed compilers, the order of the units, and progress."""

import os
import subprocess
from pathlib import Path

import pytest
from compile.building import next_tick, script
from support import BUDGET, EXECUTABLE, need, run, unused, write, write_database

from warnbudget.cli import compiling
from warnbudget.compile.progress import ProgressTracker
from warnbudget.compile.run import resources
from warnbudget.project.lanes.build import Build
from warnbudget.support.errors import IncompleteError
from warnbudget.support.machine import available_memory, parse_size

GIB = 1 << 30


def project(names, before_compile, compiler="clang-19"):
    """The wrapper runs `before_compile`, with the source's stem as $unit, and notes its start and end."""
    here = Path.cwd()
    wrapper = script(
        "bin/cc",
        f"""for word; do case $word in *.c) unit=$(basename $word .c);; esac; done
        case " $* " in *" -### "*|*" -M "*) unit=;; esac
        [ -z "$unit" ] && exec {need(compiler)} "$@"
        echo +$unit >> {here}/calls; trap 'echo -$unit >> {here}/calls' EXIT
        {before_compile}
        {compiler} "$@\"""",
    )
    write_database(*(f"{wrapper} -Wall -c {unused(f'{name}.c', 'x')}" for name in names))


def calls():
    return Path("calls").read_text().split()


@pytest.mark.parametrize(
    "death",
    [
        "kill -9 $$",
        "exit 137",
        "echo 'clang: error: unable to execute command: Killed' >&2; exit 254",
        "echo 'gcc: fatal error: Killed signal terminated program cc1' >&2; exit 1",
    ],
)
def test_a_killed_compiler_is_tried_once_more_alone(death):
    project("abc", f"[ $unit = a ] && mkdir once && {{ {death}; }}")
    snapshot = run("survey", "-p", ".", "-j3").json
    assert (snapshot["complete"], len(snapshot["sites"])) == (True, 3)
    assert calls()[-2:] == ["+a", "-a"] and calls().count("+a") == 2


def test_a_clang_that_is_killed_behind_hipcc():
    for name in ("clang", "clang++", "clang-15", "clang++-15"):
        script(f"llvm/{name}", f'case "$*" in *a.cpp*) kill -9 $$;; esac; exec {need("clang++-15")} "$@"')
    write("a.cpp", "int a;\n")
    write_database(f"{need('hipcc')} -nogpuinc -nogpulib --offload-arch=gfx90a -c a.cpp")
    ran = run("survey", "-p", ".", env={"HIP_CLANG_PATH": os.path.abspath("llvm")}, code=4)
    assert "its compiler was killed" in ran.said


def test_a_compiler_that_is_killed_twice_is_no_evidence():
    project("ab", "[ $unit = a ] && kill -9 $$")
    [reason] = run("survey", "-p", ".", code=4).json["incomplete_because"]
    assert reason.startswith("a.c did not compile: its compiler was killed") and "memory" in reason
    assert calls().count("+a") == 2
    build = Build(".")
    with build.session() as session, pytest.raises(IncompleteError, match="killed again"):
        session.compile(build.database().entries, build.overrides())


def test_source_text_cannot_pass_for_a_kill():
    write("a.c", "#error unable to execute command: Killed\n")
    write_database(f"{need('clang-19')} -c a.c")
    assert "its compiler was killed" not in run("survey", "-p", ".", code=4).said


def test_memory_per_job_bounds_the_compilers(monkeypatch):
    monkeypatch.setattr(resources, "available_memory", lambda: 7 * GIB)
    assert [resources.Resources(8, 1, size * GIB).threads() for size in (0, 2, 64)] == [8, 3, 1]
    project("abc", "sleep 0.05")
    run("survey", "-p", ".", "-j3", "--memory-per-job", "4G")
    assert calls() == ["+a", "-a", "+b", "-b", "+c", "-c"]
    assert "such as 4G" in run("survey", "-p", ".", "--memory-per-job", "4", code=2).said


@pytest.mark.parametrize(("text", "size"), [("4G", 4 * GIB), (" 1.5 gib", 3 * GIB // 2), ("512MB", GIB // 2)])
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"memory.max": "max", "memory.current": "5"}, 8 * 1024),
        (
            "0::/job/step",
            {
                "job/step/memory.max": "max",
                "job/memory.max": "4000",
                "job/memory.current": "3000",
                "job/memory.stat": "anon 1\ninactive_file 500",
            },
            1500,
        ),
        (
            "2:cpu:/\n1:memory:/docker/1f",
            {
                "memory/memory.limit_in_bytes": "2000",
                "memory/memory.usage_in_bytes": "100",
                "memory/memory.stat": "total_inactive_file 0",
            },
            1900,
        ),
    ],
)
def test_a_containers_limit_counts(membership, files, expected):
    write("proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 8 kB\n")
    write("proc/self/cgroup", membership + "\n")
    for name, text in files.items():
        write(f"sys/fs/cgroup/{name}", text + "\n")
    assert available_memory(Path.cwd()) == expected


def test_the_slowest_unit_starts_first_even_under_other_options():
    project("ab", "[ $unit = b ] && sleep 1")
    run("survey", "-p", ".", "-j1")
    run("survey", "-p", ".", "-j1", "--extra-arg=-DAGAIN")
    assert [call for call in calls() if call[0] == "+"] == ["+a", "+b", "+b", "+a"]


def test_one_long_compile_is_not_silent_in_ci(monkeypatch):
    monkeypatch.setattr(compiling, "MOST_SILENT_SECONDS", 0.2)
    project("a", "sleep 1")
    assert run("survey", "-p", ".").err.count("Compiling: 0 of 1, ") >= 2


@pytest.mark.parametrize("command", ["fix --diff", "prune", "bump bin/new --reason newer --dry-run"])
def test_an_interrupted_command_goes_on_from_the_cache(command):
    here = Path.cwd()
    for name, compiler in (("old", "clang-19"), ("new", "clang-22")):
        script(
            f"bin/{name}",
            f"""case " $* " in *" -### "*) ;; *" unit"?.c*)
                echo >> {here}/calls
                [ $(wc -l < {here}/calls) = "$STOP_AT" ] && kill -INT $PPID && exec sleep 60;;
            esac
            exec {need(compiler)} "$@\"""",
        )
    for number in range(3):
        pragma = '#pragma clang diagnostic ignored "-Wvla"'
        write(f"unit{number}.c", f"{pragma}\nint f(int n) {{ return n;; }}\n")
    write_database(*(f"{here}/bin/old -Wextra-semi-stmt -c unit{number}.c" for number in range(3)))
    run("init", "-p", ".")

    def compiles(cache, stop_at=None):
        write("calls", "")
        line = [EXECUTABLE, *command.split(), "-j1"]
        env = os.environ | {"STOP_AT": str(stop_at), "WARNBUDGET_CACHE": cache}
        done = subprocess.run(line, env=env, capture_output=True)
        assert done.returncode == (130 if stop_at else 0), done.stderr
        return len(Path("calls").read_text()), done.stdout

    total, answer = compiles("whole")
    assert total >= 3
    compiles("stopped", stop_at=total)
    assert compiles("stopped") == (1, answer)


def test_the_time_left_follows_past_times_and_todays_pace():
    reports = []
    tracker = ProgressTracker("", reports.append)
    tracker.begin_step([None, None])
    tracker.report()
    tracker.begin_step([1000, 400, None, 400])
    tracker.report(slots=2)
    tracker.count_compile(1000, 2000, is_remote=False)
    tracker.report(slots=2)
    assert [report.seconds_left for report in reports] == [None, *map(about, (1200, 1400))]


def about(seconds):
    return pytest.approx(seconds, rel=0.05)


def test_only_the_named_sources_generate_code():
    for name in ("kernels/a.c", "b.c"):
        write(name, "void use(char *); void f(void) { char big[4000]; use(big); }\n")
    write_database(
        *(f"{need('clang-19')} -Wframe-larger-than=100 -c {name}" for name in ("kernels/a.c", "b.c"))
    )
    snapshot = run("survey", "-p", ".", "--codegen-for", "kernels/").json
    assert ([site["path"] for site in snapshot["sites"]], snapshot["syntax_only"]) == (["kernels/a.c"], True)
    assert "matches no file" in run("survey", "-p", ".", "--codegen-for", "kernel/", code=2).said
    run("init", "-p", ".", "--codegen")
    run("survey", "-p", ".", "--codegen-for", "kernels/", "-o", "part.json")
    for source in (["part.json"], ["-p", ".", "--codegen-for", "kernels/"]):
        run("update", *source)
        assert "frame-larger-than: 2" in BUDGET.read_text()
    run("init", "-p", ".", "--force", "--codegen-for", "kernels/")
    assert "frame-larger-than: 1" in BUDGET.read_text()
    write("kernels/a.c", "void f(void) {}\n")
    run("update")
    assert "frame-larger-than: 1" not in BUDGET.read_text()


def test_the_session_names_the_files_that_changed_after_a_compile_read_them():
    write("a.c", '#include "a.h"\n')
    write("a.h", "int a;\n")
    write_database(f"{need('clang-19')} -c a.c")
    build = Build(".")
    for text in ("int bb;\n", "int ccc;\n"):
        with build.session() as session:
            session.compile(build.database().entries, build.overrides())
            write("other.h", text)
            assert session.changed_files() == []
            write("a.h", text)
            assert session.changed_files() == [os.path.realpath("a.h")]


def test_the_session_names_a_file_that_was_deleted_while_it_looked_up_other_units():
    write("a.c", '#include "a.h"\n')
    write("a.h", "int a;\n")
    write("b.c", "int b;\n")
    # Our first question to this compiler comes after a.c was found in the cache.
    deleting = script("cc", f'[ -e armed ] && rm -f a.h\nexec {need("clang-19")} "$@"')
    write_database(f"{need('clang-19')} -c a.c", f"{deleting} -c b.c")
    build = Build(".")
    for changed in ([], [os.path.realpath("a.h")]):
        next_tick()
        with build.session() as session:
            assert all(
                outcome.compiled for outcome in session.compile(build.database().entries, build.overrides())
            )
            assert session.changed_files() == changed
        write("armed", "")
