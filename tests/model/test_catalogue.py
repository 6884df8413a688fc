import make_catalogue
import pytest
from support import BUDGET, need, run, warning, write, write_log

import warnbudget
from warnbudget.compile.command import probe
from warnbudget.model.shipped import catalogue


@pytest.mark.parametrize(
    ("program", "name"),
    [(f"clang++-{n}", f"clang-{n}") for n in (14, 19, 20, 22, 23)] + [("hipcc", "clang-15")],
)
def test_the_catalogue_agrees_with_the_real_compiler(program, name):
    compiler, _ = probe.identify(need(program))
    assert (compiler.name, compiler.added, compiler.removed) == (name, (), ())


def test_gcc_is_asked_too():
    compiler, _ = probe.identify(need("g++"))
    assert compiler.family == "gcc"
    assert "-Wmaybe-uninitialized" in catalogue().flags_of(compiler)


def test_the_tree_worked_out_without_diagtool_covers_what_diagtools_does():
    groups = frozenset(["-Wunused", "-Wall", "-Wformat", "-Wdeprecated"])
    for group, covered in make_catalogue.covered_by_groups(need("clang++-22"), groups).items():
        assert covered == {
            flag for flag in {group, *catalogue().descendants(group, 22)} if 22 in catalogue().prints_in(flag)
        }


def test_a_vendor_compiler_is_recorded_by_how_it_differs():
    # The real clang 23 under clang 22's version number, as a ROCm or trunk build has it for months.
    vendor = write(
        "amdclang", f'#!/bin/sh\n{need("clang++-23")} "$@" | sed "s/__clang_major__ 23/__clang_major__ 22/"\n'
    )
    vendor.chmod(0o755)
    run("init", write_log(), "--compiler", "./amdclang")
    compiler = warnbudget.load_budget(BUDGET).compiler
    assert (compiler.name, len(compiler.added), len(compiler.removed)) == ("clang-22", 60, 6)
    log = write_log(warning("lifetime-safety-intra-tu-suggestions"), name="later.log")
    assert run("check", log, "--format", "json", code=1).json["flags"][0]["cause"] == "code"
    assert "other flags" in run("update", "build.log", "--compiler", need("clang++-22"), code=2).err


@pytest.mark.parametrize("program", ["no-such-compiler", "true"])
def test_what_is_no_compiler_is_refused(program):
    assert program in run("parse", write_log(), "--compiler", program, code=2).err


@pytest.mark.parametrize(
    "typed", ["-Wunused-variable", "-Wno-unused-variable", "unused-variable", "-Werror=unused-variable"]
)
def test_explain(typed):
    write(BUDGET, "version: 1\nflags: {unused-variable: {max: 7, reason: old code}}")
    said = run("explain", typed).said
    for words in (
        "clang 14 to 23",
        "by -Wall",
        "parents: -Wunused ",
        "-Wunused-const-variable",
        "max 7",
        "#wunused-variable",
    ):
        assert words in said


def test_explain_a_typo_and_a_bump():
    assert "-Wshadow" in run("explain", "-Wshadw", code=2).err
    assert "clang 20 to 23" in run("explain", "deprecated-literal-operator").said
    bump = run("explain", "--from", "clang-19", "--to", "clang-23", "--format", "json").json
    assert "-Wnrvo" in bump["added"]
    assert "-Wenum-constexpr-conversion" in bump["removed"]
    assert "executable" in run("explain", "--from", "clang-19", "--to", "clang-99", code=2).err
