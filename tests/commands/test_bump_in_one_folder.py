"""A bump with no build folder for the new compiler, by pasting what each screen suggests."""

import shlex
from pathlib import Path

from support import need, run, write, write_budget, write_database

NEW_FLAG = "-Wlifetime-safety-intra-tu-suggestions"
SOURCE = "static int *same(int *p) { return p; }\nint main(int count, char **) { return *same(&count); }\n"


def project(compiler, options=""):
    write("CMakeLists.txt", "project(p CXX)\n")
    write("a.cpp", SOURCE)
    write_database(f"{need(compiler)} -Weverything -Wno-c++98-compat -Werror {options} -c a.cpp")


def suggested(ran, verb):
    lines = [
        line
        for line in f"{ran.out}\n{ran.err}".splitlines()
        if f"{line} ".startswith(f"  warnbudget {verb} ")
    ]
    return [shlex.split(line)[1:] for line in lines]


def test_each_screen_leads_to_the_next_and_the_first_command_ends_green():
    project("clang++-22")
    run("init", "-p", ".", "--config", "old")
    know = ("check", "-p", ".", "--compiler", need("clang++-23"))
    bumped = run(*suggested(run(*know, code=None), "bump")[-1])
    assert "Add `include(suppressions.cmake)` to the build" in bumped.said
    run(*know)
    (fix,) = suggested(bumped, "fix")
    (update,) = suggested(run(*fix), "update")
    assert "lifetimebound" in Path("a.cpp").read_text()
    run(*update)
    assert "lifetime" not in Path("suppressions.cmake").read_text()
    run(*know, "--strict")


def test_a_flag_that_suppress_silenced_is_fixed_and_retired():
    project("clang++-22")
    run("init", "-p", ".", "--config", "old")
    know = ("check", "-p", ".", "--compiler", need("clang++-23"))
    silenced = run(
        "suppress",
        *know[1:],
        "--save",
        "--remember",
        "--reason",
        "LLVM 23",
        "--format",
        "cmake",
        "-o",
        "suppressions.cmake",
    )
    assert "Wrote suppressions.cmake. Add `include(suppressions.cmake)` to the build." in silenced.said
    assert "left out 1 site that the budget silences" in run(*know).said
    (fix,) = suggested(silenced, "fix")
    (prune,) = suggested(run(*fix), "prune")
    assert "lifetimebound" in Path("a.cpp").read_text()
    run(*prune)
    assert "lifetime" not in Path("suppressions.cmake").read_text()
    assert "left out" not in run(*know).said


def test_a_folder_whose_own_compiler_has_the_flag_must_use_the_suppressions():
    project("clang++-23")
    write_budget(f"suppress: {{{NEW_FLAG}: {{}}}}", "clang-23")
    ran = run("check", "-p", ".", "--compiler", need("clang++-23"), code=1)
    assert "the build is not using the list" in ran.said
    assert (len(suggested(ran, "suppress")), suggested(ran, "update")) == (1, [])


def test_only_the_paths_of_a_suppression_are_left_out():
    project("clang++-22")
    write_budget(f"suppress: {{{NEW_FLAG}: {{paths: [other.cpp]}}}}")
    assert "a.cpp:1" in run("check", "-p", ".", "--compiler", need("clang++-23"), code=1).out


def test_debt_that_is_demoted_already_is_not_demoted_again():
    project("clang++-22", "-Wno-missing-prototypes")
    write("a.cpp", "void f(int a) {}\n")
    run("init", "-p", ".")
    run("suppress", "--demote-budgeted", "--format", "cmake", "-o", "suppressions.cmake")
    write("a.cpp", "void f(int a, int b) {}\n")
    assert suggested(run("check", "-p", ".", code=1), "suppress") == []
    write("a.cpp", "void f(int a) { int b; }\n")
    assert len(suggested(run("check", "-p", ".", code=1), "suppress")) == 1


def test_no_fix_is_suggested_while_a_file_does_not_compile():
    project("clang++-22")
    write("b.cpp", "#if __clang_major__ > 22\n#error too new\n#endif\n")
    write_database(*(f"{need('clang++-22')} -Weverything -Wno-c++98-compat -c {name}.cpp" for name in "ab"))
    run("init", "-p", ".", "--config", "old")
    known = run("check", "-p", ".", "--compiler", need("clang++-23"), code=None)
    silenced = run("suppress", "-p", ".", "--compiler", need("clang++-23"), "--save", "--reason", "LLVM 23")
    audited = run("audit", "-p", ".", "--new", need("clang++-23"), code=None)
    assert all(NEW_FLAG in ran.said and not suggested(ran, "fix") for ran in (known, silenced, audited))
