import os
import subprocess
import sys
from pathlib import Path

import pytest
from compile.building import ask, exact, next_tick, spare
from support import need, run, tool, write, write_database

from warnbudget.compile import timeline

PIPED = "from compile.building import exact; answer = exact('-', path='build'); print(answer.compiled, answer.sites)"


@pytest.fixture
def on_a_busy_machine(monkeypatch):
    """There a build's last line comes late, and its log is then safely, but needlessly, not believed."""
    monkeypatch.setattr(timeline, "_LAST_LINE_LAG", 60 * 10**9)


def shell(line):
    next_tick()
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, env=env).stdout.strip()


def piped(line):
    """The build starts after Python's process does, and before Python is ready, as with the real command."""
    return shell(f'(sleep 0.1; {line}) | {sys.executable} -c "{PIPED}"')


def configure(compiler="clang-19", options="-Wall", generator="Ninja", folder="build", more=""):
    if not Path("CMakeLists.txt").exists():
        write(
            "CMakeLists.txt",
            f"cmake_minimum_required(VERSION 3.20)\nproject(p C)\ninclude_directories(early late)\nadd_library(p src/a.c src/b.c)\n{more}\n",
        )
        write("src/a.c", "#include <h.h>\n")
        write("src/b.c", spare("b"))
        write("late/h.h", "\n")
        write("early/other.h", "\n")
    need("ninja")
    settings = [
        f"-DCMAKE_C_COMPILER={need(compiler)}",
        f"-DCMAKE_C_FLAGS={options}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    ]
    tool("cmake", "-B", folder, "-G", generator, "-DCMAKE_C_COMPILER_WORKS=1", *settings)


@pytest.mark.parametrize(
    ("compiler", "generator", "build"),
    [
        ("clang-19", "Ninja", "ninja -C build"),
        ("gcc", "Ninja", "LC_ALL=C ninja -v -C build"),
        ("clang-19", "Unix Makefiles", "make -C build"),
    ],
)
@pytest.mark.usefixtures("on_a_busy_machine")
def test_nothing_is_compiled_twice(compiler, generator, build):
    configure(compiler, generator=generator)
    shell(f"{build} > build.log 2>&1")
    assert exact("build.log", path="build")[1:] == (0, 2, 0)
    write("late/h.h", spare("h"))
    assert piped(f"{build} 2>&1") == "0 ['late/h.h:1', 'src/b.c:1']"
    assert ask(path="build")[1:] == (0, 0, 2)


def test_meson_with_a_current_ninja():
    write("a.c", spare("a"))
    write("meson.build", "project('p', 'c')\nstatic_library('p', 'a.c')\n")
    tool("meson", "setup", "build", env={"CC": need("gcc")})
    ninja = need(os.path.join(os.environ.get("CURRENT_BUILD_TOOLS", "/absent"), "ninja"))
    assert piped(f"{ninja} -C build") == "0 ['a.c:1']"


def test_an_option_that_only_code_generation_uses():
    configure(options="-Wall -Wa,--noexecstack -fgpu-rdc -fstack-protector")
    shell("ninja -C build > build.log")
    assert "src/b.c:1" in exact("build.log", path="build").sites


@pytest.mark.usefixtures("on_a_busy_machine")
def test_a_log_whose_name_is_used_again():
    configure()
    shell("ninja -C build > build.log")
    write("late/h.h", spare("h"))
    shell("sleep 1; ninja -C build > build.log")
    assert exact("build.log", path="build")[1:] == (1, 1, 0)


@pytest.mark.parametrize(
    "afterwards",
    [
        "true",
        "ninja -C build",
        "ninja -C build; cp old.log new.log; mv new.log old.log",
        "ninja -C build; sleep 0.1; touch old.log",
    ],
)
def test_an_old_log_is_not_believed(afterwards):
    configure()
    shell("ninja -C build > old.log")
    write("late/h.h", spare("h"))
    shell(afterwards)
    assert ask("old.log", path="build", cache=False).sites == ["late/h.h:1", "src/b.c:1"]
    assert piped("cat old.log") == "2 ['late/h.h:1', 'src/b.c:1']"


@pytest.mark.parametrize(("milliseconds", "logged"), [(20, 2), (21, 0)])
def test_how_late_a_builds_last_line_may_come(milliseconds, logged):
    configure()
    shell("ninja -C build > build.log")
    ended = os.stat("build/.ninja_log").st_mtime_ns + milliseconds * 10**6
    os.utime("build.log", ns=(ended, ended))
    assert exact("build.log", path="build").logged == logged


@pytest.mark.usefixtures("on_a_busy_machine")
def test_an_edit_in_the_tick_in_which_a_compile_began(monkeypatch):
    configure()
    shell("ninja -C build > build.log")
    write("late/h.h", spare("h"))
    monkeypatch.setattr(timeline.Timeline, "began", lambda *_: os.stat("late/h.h").st_ctime_ns)
    answer = exact("build.log", path="build")
    assert (answer.compiled, answer.logged, answer.sites) == (1, 1, ["late/h.h:1", "src/b.c:1"])


def test_a_header_that_was_removed_after_the_build():
    configure()
    write("late/h.h", spare("h"))
    write("early/h.h", "\n")
    shell("ninja -C build > build.log")
    os.remove("early/h.h")
    assert ask("build.log", path="build").sites == ["late/h.h:1", "src/b.c:1"]


def test_a_log_of_other_options_or_another_build():
    configure(options="-w", folder="quiet")
    configure()
    shell("ninja -C build > build.log; ninja -C quiet > build.log")
    assert ask("build.log", path="build", cache=False).sites == ["src/b.c:1"]
    configure(folder="quiet")
    assert ask("build.log", path="quiet", cache=False).sites == ["src/b.c:1"]


def test_a_log_does_not_stand_for_another_compiler_or_more_options():
    configure(options="")
    shell("ninja -C build > build.log")
    assert ask("build.log", path="build", extra=["-Wall"]).sites == ["src/b.c:1"]
    assert ask("build.log", path="build", compiler=need("clang-22")).logged == 0


def test_make_without_its_stderr():
    configure(generator="Unix Makefiles")
    assert piped("make -C build") == "2 ['src/b.c:1']"


@pytest.mark.parametrize(("override", "logged"), [("", 1), ("CFLAGS=-Wunused-variable", 0), ("CC=gcc", 0)])
def test_the_commands_in_a_log_must_be_the_database_s(override, logged):
    write("Makefile", "CC=clang-19\nCFLAGS=-Wall\nlib.a: a.o\n\tar r lib.a a.o\n\t@echo built\n")
    write("a.c", spare("a"))
    write_database(f"{need('clang-19')} -Wall -c -o a.o a.c")
    shell(f"make {override} > build.log 2>&1")
    assert exact("build.log").logged == logged


def test_a_unit_that_werror_stopped_is_compiled():
    configure(options="-Wall -Werror")
    write("src/b.c", spare("b") + "static int lost_after_an_error;\n")
    shell("ninja -k0 -C build > build.log")
    assert "src/b.c:2" in exact("build.log", path="build").sites


@pytest.mark.usefixtures("on_a_busy_machine")
def test_back_end_warnings_count_only_with_codegen():
    configure(options="-Wframe-larger-than=100")
    write("src/b.c", "void use(char *); void f(void) { char big[4000]; use(big); }\n")
    shell("ninja -C build > build.log")
    assert exact("build.log", path="build").sites == []
    assert exact("build.log", path="build", codegen=True)[1:] == (0, 2, 0)


def test_a_unit_with_a_precompiled_header_is_compiled():
    configure(more="target_precompile_headers(p PRIVATE late/pre.h)")
    write("late/pre.h", spare("pre"))
    shell("ninja -C build > build.log")
    assert exact("build.log", path="build").compiled >= 2


@pytest.mark.usefixtures("on_a_busy_machine")
def test_verbose_names_the_option_that_keeps_a_log_from_vouching():
    configure(options="-Wall -fno-caret-diagnostics")
    shell("ninja -C build > build.log")
    said = run("parse", "build.log", "-p", "build", "-v").said
    assert "src/b.c: -fno-caret-diagnostics changes what is printed" in said
    assert "/log:" not in said
