"""The flags whose options gcc spells differently, or takes in one language only."""

from pathlib import Path

import pytest
from support import cmake_build, need, read, run, tool, write, write_budget

from warnbudget.model.flags import can_be_suppressed
from warnbudget.model.shipped import catalogue

EVERY_FLAG = [
    flag
    for flag in sorted({*catalogue().names, *catalogue().gcc_flags})
    if can_be_suppressed(flag) and not catalogue().is_only_a_group(flag, None)
]
BIG = "void use(char *);\nchar huge[9999];\nvoid f(void) { char big[4096]; use(big); }\nint sq(int x) { return x * x; }\n"
WITH_VALUES = [
    "-Wframe-larger-than=99",
    "-Wstack-usage=99",
    "-Wlarger-than=99",
    "-Wsuggest-attribute=const",
    "-O2",
]


def suppress_all(flags, mode):
    write_budget("suppress:\n" + "".join(f"  '{flag}': {{mode: {mode}}}\n" for flag in flags), compiler=None)


@pytest.mark.parametrize("mode", ["silence", "demote"])
@pytest.mark.parametrize("compiler", ["gcc", "g++", "clang-14", "clang-23"])
def test_every_flag_of_the_catalogue_is_taken_by_the_real_compiler(compiler, mode):
    suppress_all(EVERY_FLAG, mode)
    options = run("suppress", "--compiler", need(compiler)).out.split()
    assert len(options) > 300
    # This one would hide any complaint about the others.
    loud = ["-Wunknown-warning-option", "-Werror=unknown-warning-option"] if "clang" in compiler else []
    assert tool(compiler, "-Werror", *options, *loud, "-c", write("a.c", "extern int x;\n")) == ""


@pytest.mark.parametrize("language", ["c", "c++"])
def test_a_list_for_one_language_suits_gcc_and_clang(language):
    suppress_all(["-Woverloaded-virtual", "-Wstrict-prototypes", "-Wnrvo"], "silence")
    assert "-Woverloaded-virtual: gcc takes the option in C++ only" in run("suppress").said
    options = run("suppress", "--language", language).out.split()
    assert ("-Wno-overloaded-virtual" in options) == (language == "c++")
    for compiler in ("gcc", "clang-19"):
        assert (
            tool(compiler, "-Werror", *options, "-x", language, "-c", write("a.c", "extern int x;\n")) == ""
        )


@pytest.mark.parametrize("only_for", [[], ["--compiler", "gcc"], ["--compiler", "gcc-12"]])
def test_flags_that_take_a_value(only_for):
    log = write("build.log", tool("gcc", *WITH_VALUES, "-c", write("a.c", BIG)))
    run("init", log, "--compiler", "gcc")
    demoting = run("suppress", "--demote-budgeted", *only_for).out.split()
    assert len(read(tool("gcc", *WITH_VALUES, "-Werror", *demoting, "-c", "a.c")).by_flag()) == 4
    silencing = run("suppress", log, "--all", *only_for).out.split()
    assert tool("gcc", *WITH_VALUES, "-Werror", *silencing, "-c", "a.c") == ""


@pytest.mark.parametrize("entry", ["{}", "{mode: demote}", "{paths: [a.c]}"])
def test_cmake_with_flags_that_take_a_value(entry):
    flags = ["frame-larger-than", "stack-usage", "larger-than", "suggest-attribute", "c++1z-compat"]
    write_budget("suppress:\n" + "".join(f"  {flag}: {entry}\n" for flag in flags), compiler=None)
    run("suppress", "--format", "cmake", "-o", "quiet.cmake")
    write("a.c", BIG)
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p C)\ninclude(quiet.cmake)\nadd_library(p a.c)\n"
        f"target_compile_options(p PRIVATE -Werror {' '.join(WITH_VALUES)})\n",
    )
    log = cmake_build("build", "g++", f"-DCMAKE_C_COMPILER={need('gcc')}")
    assert len(read(log.read_text()).by_flag()) == (0 if entry == "{}" else 4)


def test_a_list_that_gcc_would_reject_says_so():
    write_budget("flags: {nrvo: 1}")
    assert "gcc, which rejects the option for -Wnrvo" in run("suppress", "--demote-budgeted").said


def test_the_numbers_of_nvcc_and_cl_are_not_covered():
    write_budget("flags: {C4996: 1, '#177-D': 2, shadow: 1}")
    ran = run("suppress", "--demote-budgeted", "--format", "cmake", "-o", "quiet.cmake")
    assert "#177-D and C4996: suppressions are for clang and gcc, and do not cover" in ran.said
    assert "4996" not in Path("quiet.cmake").read_text()
    snapshot = '{"version": 1, "complete": true, "sites": [{"flag": "C4100", "path": "a.c", "line": 1, "column": 1, "message": "m", "occurrences": 1}]}'
    ran = run("suppress", write("s.json", snapshot), "--all")
    assert (ran.out.strip(), "C4100: suppressions are for clang and gcc" in ran.said) == ("", True)
