"""A build folder whose generated file has changed gives the answer that a new configure would."""

from pathlib import Path

import pytest
from support import need, run, tool, write, write_budget

SOURCE = "static void idle(void) {}\nvoid NAME(int p) { int spare; }\n"
CMAKE = """cmake_minimum_required(VERSION 3.19)
project(p C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-unused-parameter)
set(WARNBUDGET_TARGETS_ONLY ON)
include(quiet.cmake)
add_library(p a.c b.c)
set_source_files_properties(b.c PROPERTIES COMPILE_OPTIONS -Wall)
warnbudget_suppress(p)
add_library(strict c.c)
"""
MESON = """project('p', 'c', default_options: 'warning_level=2')
add_project_arguments('-Wno-unused-parameter', language: 'c')
subdir('quiet')
static_library('p', 'a.c', 'b.c')
"""
# Added to nothing, exchanged, the same as one of the project's own, by path, and all removed.
HISTORY = [
    "unused-variable: {children: {}}",
    "unused-function: {children: {}}, unused-parameter: {}",
    "unused-variable: {paths: [a.c]}",
    "",
]


def generate(system, entries):
    write_budget(f"suppress: {{{entries}}}", compiler=None)
    run("suppress", "--format", system, "-o", "quiet.cmake" if system == "cmake" else "quiet/meson.build")


def configure(system, compiler):
    for name in "abc":
        write(f"{name}.c", SOURCE.replace("NAME", name))
    if system == "cmake":
        write("CMakeLists.txt", CMAKE)
        tool("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_C_COMPILER={need(compiler)}")
    else:
        write("meson.build", MESON)
        tool("meson", "setup", "build", env={"CC": need(compiler), "CXX": "no-such-compiler"})


def counts(*options):
    result = run("check", "-p", "build", "--format", "json", *options, code=None).json
    assert result["complete"]
    return {row["flag"]: row["sites"] for row in result["flags"]}


@pytest.mark.parametrize(
    ("system", "compiler"), [("cmake", "clang-22"), ("cmake", "gcc"), ("meson", "clang-19")]
)
def test_each_change_counts_as_it_does_after_a_new_configure(system, compiler):
    generate(system, "")
    configure(system, compiler)
    seen = [counts()]
    for entries in HISTORY:
        generate(system, entries)
        database = Path("build/compile_commands.json").read_bytes()
        seen.append(counts())
        assert Path("build/compile_commands.json").read_bytes() == database
        tool("ninja", "-C", "build", "build.ninja")
        assert counts() == seen[-1]
    assert seen[0] == seen[-1] != seen[1] != seen[2]


def test_another_compiler_gets_the_options_that_it_knows():
    generate("cmake", "unused-but-set-global: {}, unused-function: {children: {}}")
    configure("cmake", "clang-19")
    write("a.c", "static int set;\nvoid a(void) { set = 1; }\n")
    assert (
        counts("--compiler", need("clang-23")) == counts() == {"-Wunused-variable": 2, "-Wunused-function": 1}
    )


def test_a_file_that_is_no_longer_included_hides_nothing():
    generate("cmake", "")
    configure("cmake", "gcc")
    write("CMakeLists.txt", CMAKE.replace("include(quiet.cmake)", "").replace("warnbudget_suppress(p)", ""))
    tool("cmake", "build")
    generate("cmake", "unused-variable: {}")
    assert counts()["-Wunused-variable"] == 3
