"""The meson and make formats, fed to the real build tools."""

from pathlib import Path

import pytest
from support import cmake_build, need, read, run, tool, write, write_budget, write_database

REASON = """#1 costs $5 $(shell false) ${x} `false` @CC@ @STEPS@ "it's" \\"""
# clang 19 lacks nrvo, and gcc lacks #warnings. gcc takes reorder in C++ only, and frame-larger-than with a value.
BUDGET = f"""suppress:
  unused-variable:
    reason: |-
      {REASON}
  nrvo: {{mode: demote}}
  '#warnings': {{}}
  cpp: {{}}
  reorder: {{children: {{}}}}
  strict-prototypes: {{}}
  frame-larger-than: {{mode: demote}}
  unused-function: {{paths: [a.c]}}
"""
C = "#warning hi\nvoid use(char *);\nstatic void idle(void) {}\nvoid f(void) { int spare; char big[4096]; use(big); }\n"
CXX = "struct S { int a, b; S() : b(0), a(0) {} };\nvoid g() { int spare; }\n"
OPTIONS = "-Wall -Werror -Wframe-larger-than=1024"
COMPILERS = [("clang-19", "g++"), ("gcc", "clang++-23")]


@pytest.fixture(autouse=True)
def sources():
    write_budget(BUDGET, compiler=None)
    write("a.c", C)
    write("b.cpp", CXX)


def generate(form, output):
    ran = run("suppress", "--format", form, "-o", output)
    assert REASON.rstrip(" \\") in Path(output).read_text()
    return ran


def assert_only_the_demoted_print(log):
    assert set(read(log).by_flag()) == {"-Wframe-larger-than", "-Wunused-function"}


@pytest.mark.parametrize(("cc", "cxx"), COMPILERS)
def test_meson(cc, cxx):
    assert "-Wunused-function: this format cannot limit" in generate("meson", "warnings/meson.build").said
    write(
        "meson.build",
        f"project('p', 'c', 'cpp', meson_version: '>=0.56')\nadd_project_arguments({OPTIONS.split()[1:]}, language: ['c', 'cpp'])\n"
        "subdir('warnings')\nstatic_library('p', 'a.c')\nstatic_library('q', 'b.cpp', cpp_args: ['-Wunused'] + warnbudget_args['cpp'])\n",
    )
    setup = tool("meson", "setup", "build", env={"CC": need(cc), "CXX": need(cxx)})
    assert "warnings/meson.build" not in setup
    assert_only_the_demoted_print(tool("ninja", "-C", "build"))


def test_meson_for_c_alone_with_no_cxx_compiler():
    generate("meson", "warnings/meson.build")
    write(
        "meson.build",
        "project('p', 'c', default_options: 'werror=true')\nsubdir('warnings')\nlibrary('p', 'c.c')\n",
    )
    write("c.c", "void f(void) { int spare; }\n")
    tool("meson", "setup", "build", env={"CXX": "no-such-compiler"})
    assert read(tool("ninja", "-C", "build")).sites == ()


@pytest.mark.parametrize(("make", "cc", "cxx"), [("make", *COMPILERS[0]), ("bmake", *COMPILERS[1])])
def test_make(cc, cxx, make):
    generate("make", "quiet.mk")
    write("Makefile", f"CFLAGS = {OPTIONS}\nCXXFLAGS = {OPTIONS}\ninclude quiet.mk\nall: a.o b.o\n")
    assert_only_the_demoted_print(tool(make, f"CC={need(cc)}", f"CXX=env {need(cxx)}"))


@pytest.mark.parametrize(
    ("variables", "keywords"), [({"CFLAGS": "-Wall"}, ""), ({}, ", c_args: '-Wall'"), ({}, ", native: true")]
)
def test_the_meson_file_wins_over_later_options(variables, keywords):
    write_budget("suppress: {unused-variable: {}}")
    run("suppress", "--format", "meson", "-o", "quiet/meson.build")
    project = "project('p', 'c', default_options: 'werror=true')\nsubdir('quiet')\n"
    write("meson.build", f"{project}static_library('p', 'c.c'{keywords})\n")
    write("c.c", "void f(void) { int spare; }\n")
    tool("meson", "setup", "build", env={"CC": need("clang-19"), "CXX": "no-such-compiler", **variables})
    assert read(tool("ninja", "-C", "build")).sites == ()


@pytest.mark.parametrize("compiler", ["clang-14", "clang-23", "gcc"])
def test_the_make_file_wins_over_later_options_and_spares_the_assembler_and_the_linker(compiler):
    write_budget("suppress: {unused-variable: {}}")
    run("suppress", "--format", "make", "-o", "quiet.mk")
    write("c.c", "int main(void) { int spare; return 0; }\n")
    write("d.s", '.section .note.GNU-stack,""\n')
    rules = "p: c.o d.o\n\t$(CC) $(CFLAGS) -o p c.o d.o\nd.o: d.s\n\t$(CC) $(CFLAGS) -c d.s\n"
    write("Makefile", f"CPPFLAGS = -Wall\ninclude quiet.mk\nCFLAGS += -Wunused -Werror\n{rules}")
    assert read(tool("make", f"CC={need(compiler)}")).sites == ()


def test_make_with_hipcc():
    generate("make", "quiet.mk")
    write("Makefile", "CXXFLAGS = -Wall -Werror --offload-arch=gfx90a\ninclude quiet.mk\nall: b.o\n")
    assert read(tool("make", f"CXX={need('hipcc')}")).sites == ()


def test_automake():
    generate("make", "quiet.mk")
    write(
        "configure.ac",
        "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign -Wall -Werror])\nAC_PROG_CC\nAC_PROG_CXX\nAM_PROG_AR\nAC_PROG_RANLIB\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    )
    write(
        "Makefile.am",
        f"include $(top_srcdir)/quiet.mk\nnoinst_LIBRARIES = libp.a\nlibp_a_SOURCES = a.c b.cpp\nAM_CFLAGS = {OPTIONS}\nlibp_a_CXXFLAGS = {OPTIONS}\n",
    )
    tool("autoreconf", "-i")
    tool("sh", "configure", f"CC={need('gcc')}", f"CXX={need('clang++-19')}", "CFLAGS=-O0")
    assert_only_the_demoted_print(tool("make"))


def test_cmake():
    generate("cmake", "quiet.cmake")
    write(
        "CMakeLists.txt",
        f"cmake_minimum_required(VERSION 3.19)\nproject(p C CXX)\ninclude(quiet.cmake)\nadd_compile_options({OPTIONS})\nadd_library(p a.c b.cpp)\n",
    )
    assert_only_the_demoted_print(cmake_build("build", "clang++-19", "-DCMAKE_C_COMPILER=gcc").read_text())


@pytest.mark.parametrize("form", ["cmake", "meson", "make"])
def test_verify_gives_each_compiler_and_language_what_probing_would(form):
    write_database(f"gcc {OPTIONS} -c a.c", f"g++ {OPTIONS} -c b.cpp")
    said = run(
        "suppress",
        "--format",
        form,
        "--verify",
        "-p",
        ".",
        "--with",
        need("g++"),
        "--with",
        need("clang++-22"),
    ).said
    assert "gcc-12 ok" in said
    assert "clang-22 ok" in said


@pytest.mark.parametrize("form", ["meson", "make"])
def test_verify_says_what_to_do_where_gcc_may_obey_a_later_option(form):
    write_budget("suppress: {shadow: {}}", compiler=None)
    write_database(f"{need('gcc')} -Wall -Wshadow -c a.c")
    assert "has -Wshadow, which gcc obeys if" in run("suppress", "--format", form, "--verify", "-p", ".").said


def test_cmake_asks_again_when_another_clang_is_behind_the_same_path():
    write_budget("suppress: {unused-but-set-global: {}}")
    run("suppress", "--format", "cmake", "-o", "quiet.cmake")
    write("c.c", "static int set;\nvoid f(void) { set = 1; }\n")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p C)\ninclude(quiet.cmake)\n"
        "add_compile_options(-Wall -Werror)\nadd_library(p c.c)\n",
    )
    for version in (19, 23, 19):
        wrapper = write("wrapper", f'#!/bin/sh\nexec {need(f"clang-{version}")} "$@"\n')
        wrapper.chmod(0o755)
        tool("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_C_COMPILER={wrapper.absolute()}")
        assert "Building C object" in tool("cmake", "--build", "build", "--clean-first")


@pytest.mark.parametrize(
    ("entry", "later", "said"),
    [
        ("{}", "-Wunused-variable", "-Wunused-variable after -Wno-unused-variable"),
        ("{mode: demote}", "-Werror=unused-variable", "-Werror=unused-variable after -Wno-error=unused-var"),
    ],
)
def test_check_names_the_later_option_that_gcc_obeys(entry, later, said):
    write_budget(f"suppress: {{unused-variable: {entry}}}", compiler=None)
    run("suppress", "--format", "meson", "-o", "quiet/meson.build")
    write("c.c", "void f(void) { int spare; }\n")
    for last in ("[]", "warnbudget_args['c']"):
        write(
            "meson.build",
            f"project('p', 'c')\nsubdir('quiet')\nlibrary('p', 'c.c', c_args: ['{later}'] + {last})\n",
        )
        tool(
            "meson",
            "setup",
            "--reconfigure" if last != "[]" else "--backend=ninja",
            "build",
            env={"CC": need("gcc"), "CXX": "no-such-compiler"},
        )
        checked = run("check", "-p", "build", code=None).said
        assert (said in checked) == (last == "[]")
        assert "not using the list" not in checked
        assert "lacks the budget's suppressions" not in checked


def test_check_names_the_later_group_that_clang_obeys():
    write_budget("suppress: {unused-variable: {}}", compiler=None)
    write_database(f"{need('clang++-19')} -Wno-unused-variable -Wall -Wno-reorder -c b.cpp")
    assert "-Wall after -Wno-unused-variable" in run("check", "-p", ".", code=1).said
