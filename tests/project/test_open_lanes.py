"""Which lanes an edit or a suppression is proved on."""

import os
import shutil

from commands.lanes_project import adopt, configure
from support import BARE_HIP, BUDGET, need, run, unused, write

from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.for_proof import open_lanes
from warnbudget.project.project import Project


def opened(*builds, **options):
    with open_lanes(Project.open(), builds, **options) as lanes:
        return lanes


def described(lanes):
    return [(lane.name, lane.compiler.name, lane.is_own) for lane in lanes]


def budget_of(**compilers):
    configs = "".join(f"  {name}: {{compiler: {compiler}}}\n" for name, compiler in compilers.items())
    write(BUDGET, f"version: 2\nconfigs:\n{configs}")


def test_every_lane_that_is_here_proves_with_its_own_commands():
    unused("a.c")
    adopt()
    lanes = opened(Build("build/release", compiler=need("clang-22")))
    assert described(lanes.chosen) == [("clang-22", "clang-22", True)]
    assert {lane.name for lane in lanes.lanes if lane.config} == {"debug", "release", "gcc"}
    assert all(lane.is_own for lane in lanes.lanes)


def test_a_folder_that_still_has_the_old_compiler_is_proved_on_it_too():
    unused("a.c")
    adopt()
    run("bump", need("clang-22"), "--reason", "LLVM 22")
    assert described(opened().lanes)[3:] == [
        ("clang-19 in build/debug", "clang-19", True),
        ("clang-19 in build/release", "clang-19", True),
    ]
    configure("build/debug", "clang-22 -g -Wall")
    assert [lane.name for lane in opened().lanes[3:]] == ["clang-19 in build/release"]


def test_the_only_configs_older_compiler_is_tried_too():
    unused("a.c")
    configure("build", "clang-19")
    run("init", "-p", "build")
    configure("build", "clang-22")
    assert described(opened().lanes) == [("clang-22", "clang-22", True), ("clang-19", "clang-19", False)]


def test_a_lane_that_is_not_here_lends_its_compiler_and_that_is_called_weaker():
    unused("a.c")
    adopt()
    shutil.rmtree("build/gcc")
    shutil.rmtree("build/release")
    lanes = opened()
    assert described(lanes.lanes) == [("debug", "clang-19", True), ("gcc-12", "gcc-12", False)]
    assert [config.config for config in lanes.untried] == ["release"]
    assert "same compiler" in lanes.remarks[0] and "weaker proof" in lanes.remarks[1]


def test_a_compiler_that_is_not_installed_is_named_and_with_stands_in_for_it():
    unused("a.c")
    configure("build", "clang-19")
    budget_of(here="clang-19", future="clang-99", old="clang-14")
    write("tools/cc", f'#!/bin/sh\nexec {need("clang-14")} "$@"\n').chmod(0o755)
    lanes = opened("build", compilers=["tools/cc"])
    assert [lane.overrides.compiler for lane in lanes.lanes] == [None, os.path.abspath("tools/cc")]
    assert [config.config for config in lanes.untried] == ["future"]
    assert "clang-99 is not on PATH" in lanes.remarks[-1]


def test_a_program_that_only_has_the_compilers_name_is_passed_over(monkeypatch):
    unused("a.c")
    configure("build", "clang-19")
    budget_of(here="clang-19", old="clang-14")
    write("bin/clang++-14", f'#!/bin/sh\nexec {need("clang-22")} "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", os.path.abspath("bin"), prepend=os.pathsep)
    assert described(opened("build").lanes)[1:] == [("clang-14", "clang-14", False)]


def test_a_bare_clang_never_stands_in_for_hipcc():
    need("clang++-14")
    write("a.cpp", "")
    configure("build", f"hipcc {' '.join(BARE_HIP[:5])}", "a.cpp")
    budget_of(new="clang-15", old="clang-14")
    lanes = opened("build")
    assert (len(lanes.lanes), [config.config for config in lanes.untried]) == (1, ["old"])
