"""Nothing passes, is lowered or is called fixed on input that does not prove it."""

import functools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BARE_HIP, BUDGET, c_project, need, run, tool, unused, write, write_budget, write_database

import warnbudget


def ninja(name, *options, touch=(), build="build"):
    for number in touch:
        Path(f"f{number}.c").touch()
    return write(name, tool("ninja", "-C", build, *options))


@pytest.fixture(params=["clang-19", "gcc"])
def project(request):
    c_project(10, request.param)
    run("init", ninja("full.log"), "--compiler", need(request.param))


@pytest.mark.usefixtures("project")
def test_the_same_half_logged_two_ways_is_still_half():
    one, two = ninja("one.log", touch=range(5)), ninja("two.log", "-v", touch=range(5))
    assert "5 files compiled" in run("check", one, two, code=4).said
    run("check", two, ninja("rest.log", touch=range(5, 10)))


@pytest.mark.usefixtures("project")
def test_only_what_was_compiled_again_is_fixed():
    unused("f0.c")
    audit = run("audit", "full.log", ninja("part.log", touch=[1]), "--format", "json").json
    assert [site["path"] for site in audit["fixed_sites"]] == ["f0.c"]
    assert (len(audit["unjudged_sites"]), audit["complete"]) == (8, False)


@pytest.mark.usefixtures("project")
def test_a_copy_is_new_and_a_move_is_not():
    write("copy.c", Path("f0.c").read_text())
    write("CMakeLists.txt", Path("CMakeLists.txt").read_text().replace("f9.c", "f9.c copy.c"))
    options = ninja("part.log"), "--allow-incomplete", "--baseline", "full.log", "--fail-on-new"
    run("check", *options, code=1)
    Path("f0.c").unlink()
    assert run("check", *options).out.startswith("UNPROVED")


@pytest.mark.usefixtures("project")
def test_the_sites_of_a_deleted_file_are_fixed():
    Path("f9.c").unlink()
    write("CMakeLists.txt", Path("CMakeLists.txt").read_text().replace("f9.c", ""))
    audit = run("audit", "full.log", ninja("new.log", touch=range(9)), "--format", "json").json
    assert ([site["path"] for site in audit["fixed_sites"]], audit["complete"]) == (["f9.c"], True)


def test_a_headers_site_is_fixed_only_when_every_unit_that_printed_it_was_compiled():
    c_project(2, "clang-19")
    write("h.h", "#ifdef LOUD\nstatic inline void h(void) { int idle; }\n#endif\n")
    for n in range(2):
        write(f"f{n}.c", '#define LOUD\n#include "h.h"\n')
    ninja("full.log")
    write("f0.c", '#include "h.h"\n')
    assert run("audit", "full.log", ninja("part.log"), "--format", "json").json["fixed_sites"] == []
    write("f1.c", '#include "h.h"\n')
    assert (
        len(run("audit", "full.log", "--format", "json", ninja("both.log", touch=[0])).json["fixed_sites"])
        == 1
    )


@pytest.mark.usefixtures("project")
def test_a_newer_result_replaces_an_older_one():
    unused("f3.c", "moved", "added")
    unused("f4.c")
    updated = warnbudget.read_logs("full.log").updated(warnbudget.read_logs(ninja("part.log", "-v")))
    whole = warnbudget.read_logs(ninja("again.log", touch=range(10)))
    assert (updated.sites, len(updated.units)) == (whole.sites, 10)


def test_any_parts_in_any_form_and_order_give_the_whole_build():
    c_project(5, "clang-19")
    write("h.h", "static inline void h(void) { int idle; }\n")
    for n in range(5):
        write(f"f{n}.c", '#include "h.h"\n' * (n % 2) + Path(f"f{n}.c").read_text())
    tool("cmake", "-B", "out/other", "-G", "Unix Makefiles", "-DCMAKE_C_COMPILER=clang-19")
    run("init", ninja("full.log"))
    whole = warnbudget.read_logs("full.log")

    @functools.cache
    def part(units, form):
        name = f"{form}{''.join(map(str, units))}"
        if form == "survey":
            # A part that says it is one would never be complete, so each gets a database of its own.
            commands = [f"clang-19 -Wall -o CMakeFiles/p.dir/f{n}.c.o -c ../f{n}.c" for n in units]
            write_database(*commands, directory=write(f"{name}/keep", "").parent)
            return write(f"{name}.json", run("survey", "-p", name).out)
        for n in units:
            Path(f"f{n}.c").touch()
        objects = [f"CMakeFiles/p.dir/f{n}.c.o" for n in units]
        if form == "make":
            return write(name, tool("make", "-C", "out/other", "VERBOSE=1", *(f"f{n}.o" for n in units)))
        return ninja(name, *["-v"] * (form == "verbose"), *objects)

    @settings(max_examples=25)
    @given(st.lists(st.integers(0, 2), min_size=5, max_size=5), st.data())
    def holds(homes, data):
        groups = [tuple(n for n, home in enumerate(homes) if home == group) for group in set(homes)]
        forms = st.sampled_from(["plain", "verbose", "survey", "make"])
        parts = data.draw(st.permutations([part(group, data.draw(forms)) for group in groups]))
        merged = warnbudget.read_logs(*parts)
        assert [(site.key, site.occurrences) for site in merged.sites] == [
            (site.key, site.occurrences) for site in whole.sites
        ]
        assert len(merged.units) == len(merged.results) == 5
        assert {key: len(results) for key, results in merged.printers.items()} == {
            key: len(results) for key, results in whole.printers.items()
        }
        if len(groups) > 1:
            twice = [part(group, data.draw(forms)) for group in groups[1:] * 2]
            run("check", *twice, code=4)

    holds()


def surveyed(name, *commands):
    write_database(*commands)
    return write(name, run("survey", "-p", ".").out)


@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
@pytest.mark.parametrize("now", ["", "-Wall -Wno-unused-variable", "-Wall -Wno-unused", "-Wall -w"])
@pytest.mark.parametrize("other", ["-Wall", None])
def test_turning_a_flag_off_fixes_nothing(compiler, now, other):
    if now.endswith("-w") and other is None:
        other = "-Wextra"
    unused("a.c", "x", "y")
    unused("b.c")
    old = surveyed("old.json", f"{compiler} -Wall -c a.c", f"{compiler} -Wall -c b.c")
    new = surveyed("new.json", f"{compiler} {now} -c a.c", f"{compiler} {other or now} -c b.c")
    run("init", old)
    before = BUDGET.read_text()
    screen = run("check", new, code=4)
    assert "turn it off" in screen.said
    assert "stays at 2" in run("update", new).said
    assert BUDGET.read_text() == before
    assert run("audit", old, new, "--format", "json").json["fixed_sites"] == []
    run(*screen.advice[-1])
    run("check", new, "--strict")


def test_a_flag_that_was_always_off_in_some_files_is_still_lowered():
    def survey(*others):
        return surveyed(
            "s.json", "clang-19 -Wall -c a.c", *(f"clang-19 -c {unused(name, 'x')}" for name in others)
        )

    unused("a.c", "x", "y", "z")
    run("init", survey("b.c"))
    unused("a.c", "x", "y")
    run("update", survey("b.c"))
    unused("a.c", "x")
    run("check", survey("b.c", "vendored.c"))
    run("update", "s.json")
    assert warnbudget.load_budget(BUDGET).flags["-Wunused-variable"].max == 1


def test_gcc_needs_both_groups_for_an_unused_parameter():
    write("a.c", "void a(int idle) {}\n")
    run("init", surveyed("old.json", "gcc -Wall -Wextra -c a.c"))
    run("check", surveyed("new.json", "gcc -Wextra -c a.c"), code=4)
    write("a.c", "void a(void) {}\n")
    run("check", surveyed("new.json", "gcc -Wall -Wextra -c a.c"))


def libtool_log(files):
    lines = (
        f"/bin/bash ./libtool --tag=CC --mode=compile gcc -Wall -c -o f{n}.lo f{n}.c\n"
        f"libtool: compile:  gcc -Wall -c f{n}.c  -fPIC -DPIC -o .libs/f{n}.o\n"
        f"libtool: compile:  gcc -Wall -c f{n}.c -o f{n}.o >/dev/null 2>&1\n"
        for n in range(files)
    )
    return write("build.log", "".join(lines))


def test_a_budget_that_counted_each_libtool_unit_three_times():
    write_budget("units: 27\n", compiler=None)
    run("check", libtool_log(8), code=4)
    run("check", libtool_log(9))
    run("update", "build.log")
    assert warnbudget.load_budget(BUDGET).units == 9
    run("check", libtool_log(3), code=4)


@pytest.mark.parametrize("shows_commands", [True, False])
def test_a_mixed_build_does_not_blame_the_compiler_for_new_code(shows_commands):
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p C CXX)\nadd_compile_options(-Wall -Wextra)\nadd_library(p a.c b.cpp)\n",
    )
    write("b.cpp", "void b() {}\n")

    def build(name, source):
        write("a.c", source)
        log = tool(
            "cmake",
            "-B",
            name,
            "-G",
            "Ninja",
            "-DCMAKE_C_COMPILER=gcc",
            f"-DCMAKE_CXX_COMPILER={need('clang++-19')}",
        )
        return write(f"{name}.log", log + tool("ninja", "-C", name, *["-v"] * shows_commands))

    run("init", build("old", "void a(void) {}\n"))
    write(BUDGET, BUDGET.read_text().replace("action: fail", "action: propose"))
    new = build("new", "int static late;\nint a(void) { return late; }\n")
    assert [flag["cause"] for flag in run("check", new, "--format", "json", code=1).json["flags"]] == ["code"]
    assert [flag["cause"] for flag in run("audit", "old.log", new, "--format", "json").json["flags"]] == [
        "code"
    ]
    assert run("suppress", new, "--format", "json").json["suppressions"] == []


def test_a_mistyped_target_does_not_pass():
    write_budget(compiler=None)
    write("k.hip", "#ifdef __gfx1100__\nstatic int idle;\n#endif\n")
    output = tool("clang++-19", *BARE_HIP, "-Wall", "-fsyntax-only", "k.hip")
    log = write("build.log", f"[1/1] Building HIP object k.hip.o\n{output}")
    run("check", log, "--target", "gfx1100", code=1)
    run("check", log, "--target", "gfx90a")
    assert (
        "Did you mean gfx1100?" in run("check", log, "--target", "gfx1110", "--allow-incomplete", code=2).err
    )


def test_a_newer_result_does_not_replace_a_log_that_names_no_unit():
    unused("a.c", "x")
    write("quiet.log", tool("clang-19", "-Wall", "-c", "a.c"))
    write("part.log", "[1/1] Building C object b.c.o\n")
    assert "does not show which" in run("parse", "quiet.log", "part.log", "--newest-wins", code=2).said


def test_a_survey_proves_nothing_about_the_warnings_of_nvcc():
    write_database(
        *(f"{need('clang-19')} -c {unused(f'f{n}.c')}" for n in range(9)), f"nvcc -c {write('k.cu', '')}"
    )
    write_budget("units: 10\nflags: {'#177-D': 2}\n", compiler="clang-19")
    assert "a survey does not run nvcc" in run("check", "-p", ".", code=4).said
    run("update", "-p", ".", "--accept-units")
    assert warnbudget.load_budget(BUDGET).flags["#177-D"].max == 2


def test_a_demoted_flag_that_was_always_off_in_some_files_is_still_lowered():
    clang = need("clang-19")
    write_database(f"{clang} -Wall -c {unused('a.c', 'x', 'y')}", f"{clang} -c {unused('b.c', 'z')}")
    write_budget("units: 2\n", compiler="clang-19")
    run("suppress", "-p", ".", "--all", "--mode", "demote", "--save", "--reason", "later")
    unused("a.c", "x")
    run("check", "-p", ".")
    assert "2 -> 1" in run("update", "-p", ".").out


def test_a_survey_with_no_gpu_command_does_not_pass_for_a_gpu_target():
    write_database(f"{need('clang-19')} -Wall -c {unused('a.c')}")
    write_budget(compiler="clang-19")
    assert "nothing was compiled for gfx90a" in run("check", "-p", ".", "--target", "gfx90a", code=4).said
    run("check", "-p", ".", "--target", "host")


@pytest.mark.parametrize(
    ("compiler", "options", "code"),
    [
        ("gcc", "-Wall --no-warnings", 4),
        ("clang-19", "-Wall --warn-no-unused-variable", 4),
        ("clang-19", "-Wall -Wno-everything", 4),
        ("clang-19", "-Wno-everything -Weverything", 4),
        ("clang-19", "-Wno-everything -Wall", 0),
        ("gcc", "--all-warnings -Wno-everything", 0),
    ],
)
def test_every_spelling_that_turns_a_flag_off_or_on(compiler, options, code):
    unused("a.c", "one")
    write_budget("flags: {unused-variable: 2}", None)
    command = f"{need(compiler)} {options} -c a.c"
    log = write("build.log", f"{command}\n{(printed := tool(*command.split()))}")
    assert ("unused variable" in printed) == (code == 0)
    write_database(command)
    run("check", log, code=code)
    run("check", "-p", ".", code=code)


@pytest.mark.parametrize("option", ["-E", "-MM", "-fsyntax-only"])
def test_an_extra_argument_does_not_end_a_compile_early(option):
    write("a.c", "int table[2];\nint f(void) { return table[3]; }\n")
    write_database(f"{need('gcc')} -O2 -Wall -c a.c")
    assert "-Warray-bounds" in run("parse", "-p", ".", f"--extra-arg={option}").out


def test_a_survey_says_nothing_of_what_gcc_finds_when_it_links():
    write("a.cpp", "extern int x;\nint main() { int spare; return x; }\n")
    write("b.cpp", "double x = 1;\n")
    commands = [f"{need('g++')} -Wall -O2 -flto -c {name}.cpp" for name in "ab"]
    write_database(*commands)
    script = "\n".join([*commands, "g++ -O2 -flto a.o b.o"])
    run("init", write("build.log", tool("sh", "-evc", script)))
    write("a.cpp", "extern int x;\nint main() { return x; }\n")
    assert "only a log without -p has those" in run("update", "-p", ".").said
    assert "-Wlto-type-mismatch: 1\n  -Wunused-variable: 0" in BUDGET.read_text()
    write_budget("suppress: {lto-type-mismatch: {}}", None)
    assert run("prune", "-p", ".", "--write", "--format", "json").json["removed"] == []
