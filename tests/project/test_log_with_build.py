"""`check LOG -p BUILD`: the answer is the compiler's, and the log only shows which units must generate code."""

import os

import pytest
from support import need, run, tool, unused, write, write_budget

import warnbudget

BIG_FRAME = "void use(char *); void f(void) { char big[4000]; use(big); }\n"


def configure(options="-Wall", generator="Ninja", folder="build"):
    sources = "include_directories(early late)\nadd_library(p a.c b.c)"
    write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\nproject(p C)\n{sources}\n")
    write("a.c", "#include <h.h>\n")
    unused("b.c", "idle")
    write("late/h.h", "\n")
    write("early/other.h", "\n")
    settings = [f"-DCMAKE_C_COMPILER={need('clang-19')}", f"-DCMAKE_C_FLAGS={options}"]
    settings += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_C_COMPILER_WORKS=1"]
    tool("cmake", "-B", folder, "-G", generator, *settings)


def build(folder="build"):
    return write("build.log", tool("cmake", "--build", folder, succeeds=None))


def sites(log, *options):
    found = run("parse", log, "-p", "build", *options, "--format", "json").json["sites"]
    return [f"{site['path']}:{site['line']}" for site in found]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_an_old_log_hides_no_later_edit(generator):
    configure(generator=generator)
    log = build()
    unused("late/h.h", "idle")
    assert sites(log) == ["b.c:2", "late/h.h:2"]


def test_a_header_that_was_removed_after_the_build():
    configure()
    unused("late/h.h", "idle")
    write("early/h.h", "\n")
    log = build()
    os.remove("early/h.h")
    assert sites(log) == ["b.c:2", "late/h.h:2"]


def test_a_log_of_other_options_or_a_filtered_one_hides_nothing():
    configure("-w", folder="quiet")
    configure()
    assert sites(build("quiet")) == ["b.c:2"]
    steps = "".join(line for line in build().read_text().splitlines(keepends=True) if line.startswith("["))
    assert sites(write("filtered.log", steps), "--no-cache") == ["b.c:2"]


def test_a_unit_that_werror_stopped_shows_all_its_warnings():
    configure("-Wall -Werror")
    write("b.c", "void b(void) { int idle; }\nstatic int lost_after_an_error;\n")
    assert sites(build()) == ["b.c:1", "b.c:2"]


def test_tee_shows_the_log():
    configure()
    run("init", "-p", "build")
    log = build().read_text()
    assert run("check", "-", "--tee", "-p", "build", stdin=log).out.startswith(log)


def test_only_the_unit_with_a_back_end_warning_in_the_log_generates_code():
    configure("-Wframe-larger-than=100")
    write("b.c", BIG_FRAME)
    write_budget(compiler="clang-19")
    run("check", "-p", "build")
    log, reports = build(), []
    checked = warnbudget.check(warnbudget.Input([log], warnbudget.Build("build", progress=reports.append)))
    assert [result.flag for result in checked.verdicts["default"].over] == ["-Wframe-larger-than"]
    assert (reports[-1].compiled, reports[-1].cached) == (1, 1)


def test_a_back_end_warning_is_counted_when_the_log_does_not_name_its_unit():
    configure("-Wframe-larger-than=100")
    write("late/h.h", BIG_FRAME)
    write_budget(compiler="clang-19")
    warning = (
        "late/h.h:1:24: warning: stack frame size (4104) exceeds limit (100) in 'f' [-Wframe-larger-than]"
    )
    assert "-Wframe-larger-than" in run("check", write("bare.log", f"{warning}\n"), "-p", "build", code=1).out
