"""Which unit printed what, from real builds."""

import os

import pytest
from support import BARE_HIP, need, read, tool, warning, write

from warnbudget.logs.reader import read_input
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Edit, FixIt
from warnbudget.model.snapshot import merge
from warnbudget.support.paths import Roots

PRINTED = {"a": ["a.c", "shared.h"], "b": ["shared.h"], "c": []}


@pytest.fixture
def project():
    write("shared.h", "static inline void shared(void) { int spare; }\n")
    write("a.c", '#include "shared.h"\nvoid a(void) { int idle; }\n')
    write("b.c", '#include "shared.h"\n')
    write("c.c", "void c(void) {}\n")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nadd_compile_options(-Wall)\nadd_library(p a.c b.c c.c)\n",
    )


def here(log):
    return read_input(str(write("build.log", log)), Roots([os.getcwd()]))


def printed(snapshot):
    """The files of each unit's warnings, by the stem of the unit's name."""
    return {
        os.path.basename(result.unit.name).partition(".")[0]: result.printed
        and [record.site[1] for record in result.printed]
        for result in snapshot.results
    }


def built(compiler, generator, *options, folder="build", succeeds=True):
    log = tool("cmake", "-B", folder, "-G", generator, f"-DCMAKE_C_COMPILER={need(compiler)}")
    return log + tool("cmake", "--build", folder, *options, succeeds=succeeds)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize(
    "how",
    [["Ninja"], ["Ninja", "-v"], ["Unix Makefiles"], ["Unix Makefiles", "-v", "-j3", "--", "-O"]],
    ids=" ".join,
)
def test_each_unit_has_what_it_printed(compiler, how):
    log = built(compiler, *how)
    whole = here(log)
    assert printed(whole) == PRINTED | {"c": ()}
    assert {result.compiler.family for result in whole.results} == {compiler.partition("-")[0]}
    assert all(result.compiled and result.compiler.version for result in whole.results)
    assert all(("-Wall" in (result.options or ())) == ("-v" in how) for result in whole.results)


@pytest.mark.usefixtures("project")
def test_a_unit_is_the_same_however_it_is_logged():
    logs = [
        built("clang-19", *how, folder=f"out{index}")
        for index, how in enumerate([["Ninja"], ["Ninja", "-v"], ["Unix Makefiles", "-v"]])
    ]
    assert len(merge(map(here, logs)).units) == 3


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("generator", [["Ninja", "--", "-k0"], ["Unix Makefiles", "--", "-k"]])
def test_a_failure_is_its_units(generator):
    write("b.c", "no such thing\n")
    log = built("clang-19", *generator, succeeds=False)
    snapshot = here(log)
    assert [result.compiled for result in snapshot.results] == [True, False, True]
    assert {problem.unit for problem in snapshot.problems} == {"CMakeFiles/p.dir/b.c.o"}


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_output_that_follows_another_jobs_line_is_nobodys(compiler, locale, order):
    output = [tool(compiler, "-Wall", "-c", f"{name}.c", env={"LC_ALL": locale}) for name in order]
    log = f"{compiler} -c a.c\n{compiler} -c b.c\n{''.join(output)}{compiler} -o app a.o b.o\n"
    assert printed(here(log)) == {"a": None, "b": None}


@pytest.mark.parametrize(
    ("log", "unknown"),
    [
        ("cc -c a.c\ncc -c b.c\nwarning: m [-Wx]\n1 warning generated.\ncc -c c.c\n", {"a.c", "b.c"}),
        ("Compiling a.c\ncc -c a.c -o a.o\ncc -c b.c\nwarning: m [-Wx]\n", {"a.o", "b.c"}),
        ("cc -c a.c\nwarning: m [-Wx]\n1 warning generated.\ncc -c b.c\n", set()),
        (f"cc -c a.c -o s.o\ncc -c b.c\ncc -c a.c -o t.o\n{warning(path='a.c')}", {"s.o", "t.o"}),
        (f"cc -c a.c -o s.o\n{warning(path='a.c')}cc -c a.c -o t.o\n{warning(path='a.c')}", set()),
        (f"cc -c a.c b.c\n{warning(path='a.c')}", {"a.c", "b.c"}),
    ],
)
def test_output_that_an_earlier_job_may_have_printed(log, unknown):
    assert {result.unit.name for result in read(log).results if result.printed is None} == unknown


def test_the_command_of_a_failed_job_is_the_same_unit_even_with_no_object():
    name = "CMakeFiles/p.dir/a.c.o"
    log = f"[1/1] Building C object {name}\nFAILED: {name}\ncc -fsyntax-only -o /dev/null /src/a.c\n"
    assert [(result.unit.name, result.compiled) for result in read(log).results] == [(name, False)]


def test_libtools_three_lines_are_one_unit():
    (result,) = read(
        "/bin/bash ./libtool --tag=CC --mode=compile gcc -Wall -c -o a.lo a.c\n"
        f"libtool: compile:  gcc -Wall -c a.c  -fPIC -DPIC -o .libs/a.o\n{warning(path='a.c')}"
        "libtool: compile:  gcc -Wall -c a.c -o a.o >/dev/null 2>&1\n"
    ).results
    assert (result.unit.names, len(result.printed)) == (("a.lo", ".libs/a.o", "a.o"), 1)


def test_gcc_and_clang_in_one_build():
    log = (
        "-- The C compiler identification is GNU 12.2.0\n-- The CXX compiler identification is Clang 19.1.7\n"
        "[1/2] Building C object a.c.o\n[2/2] Building CXX object b.cpp.o\n"
    )
    assert [result.compiler for result in read(log).results] == [Compiler("gcc-12"), Compiler("clang-19")]
    log = "gcc -c a.c\nclang++-19 -c b.cpp\ncc -c c.c\n"
    assert [result.compiler for result in read(log).results] == [Compiler("gcc"), Compiler("clang-19"), None]


def test_what_a_hip_unit_printed_has_its_targets():
    write("k.hip", "#ifdef __gfx90a__\nstatic int idle;\n#endif\n")
    log = "[1/1] Building HIP object k.o\n" + tool("clang++-22", *BARE_HIP, "-Wall", "-fsyntax-only", "k.hip")
    assert [(record.target, record.times) for record in read(log).results[0].printed] == [("gfx90a", 1)]


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_fixits(compiler):
    write("é dir/a.cpp", '#include <cstdio>\nvoid f(long n) { printf("%d", n); }\n')
    (site,) = here(tool(compiler, "-Wall", "-fdiagnostics-parseable-fixits", "-c", "é dir/a.cpp")).sites
    assert site.fixits == (FixIt((Edit("é dir/a.cpp", 2, 26, 2, 28, "%ld"),)),)


def test_each_notes_fixit_is_a_choice_even_past_the_notes_that_are_kept():
    notes = "".join(f"a.cpp:{n}:1: note: n{n}\n" for n in range(1, 100))
    fixit = 'fix-it:"/src/a.cpp":{1:2-3:4}:"\\"\\303\\251\\"\\n\\\\"\n'
    (site,) = read(warning() + notes + fixit + "a.cpp:1:1: note: torn\n" + fixit + fixit[:20] + "\n").sites
    assert (len(site.notes), site.fixits) == (65, (FixIt((Edit("a.cpp", 1, 2, 3, 4, '"é"\n\\'),), "n99"),))
