"""A database that is out of date, or of another checkout, must not pass."""

import os
import shutil
from pathlib import Path

import pytest
from support import commit, need, run, tool, unused, write, write_budget, write_database

HEAD = "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
PROJECT = """\
include(cmake/warnings.cmake)
configure_file(config.h.in config.h)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(p ${sources})
"""
GENERATORS = [
    ("cmake", "Ninja"),
    ("cmake", "Unix Makefiles"),
    ("current", "Ninja"),
    ("current", "Unix Makefiles"),
]


def configure(cmake="cmake", generator="Ninja"):
    if cmake == "current":
        cmake = os.path.join(os.environ.get("CURRENT_BUILD_TOOLS", "/absent"), "cmake")
    unused("a.c", "x")
    write("cmake/warnings.cmake", "")
    write("config.h.in", "")
    write("CMakeLists.txt", HEAD + PROJECT)
    tool(cmake, "-B", "build", "-G", generator, "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_C_COMPILER_FORCED=1")


def edit(path, text):
    """With a later time than the build folder has, however coarse the file system's clock is."""
    newest = max(file.stat().st_mtime_ns for file in Path("build").rglob("*"))
    while write(path, text).stat().st_mtime_ns <= newest:
        pass


def state(folder="build"):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in Path(folder).rglob("*")}


def why_incomplete():
    before = state()
    [reason] = run("survey", "-p", "build", code=4).json["incomplete_because"]
    assert state() == before
    return reason


def refreshed():
    snapshot = run("survey", "-p", "build", "--refresh").json
    assert snapshot["remarks"] == []
    return [site["path"] for site in snapshot["sites"]]


@pytest.mark.parametrize(("cmake", "generator"), GENERATORS)
def test_cmake_knows_its_included_files_templates_and_globs(cmake, generator):
    configure(cmake, generator)
    before = state()
    assert (refreshed(), state()) == ([], before)
    edit("cmake/warnings.cmake", "add_compile_options(-Wall)\n")
    assert "out of date: cmake/warnings.cmake changed. Add --refresh" in why_incomplete()
    assert refreshed() == ["a.c"]
    edit("config.h.in", "#define NEW\n")
    assert "config.h.in changed" in why_incomplete()
    assert refreshed() == ["a.c"]
    unused("b.c", "y")
    assert "the list of files that CMake globs changed" in why_incomplete()
    assert refreshed() == ["a.c", "b.c"]
    assert not list(Path("build").rglob("*.c.o"))


def test_meson_knows_its_inputs():
    unused("sub/a.c", "x")
    write("meson.build", "project('p', 'c', default_options: ['warning_level=0'])\nsubdir('sub')\n")
    write("sub/meson.build", "static_library('p', 'a.c')\n")
    tool("meson", "setup", "build", env={"CC": need("gcc")})
    assert run("survey", "-p", "build").json["sites"] == []
    edit("sub/meson.build", "static_library('p', 'a.c', c_args: '-Wall')\n")
    assert "sub/meson.build changed" in why_incomplete()
    assert refreshed() == ["sub/a.c"]


def test_no_command_trusts_a_stale_database_and_a_failed_refresh_says_why():
    configure()
    write_budget(compiler="gcc-12")
    edit("cmake/warnings.cmake", 'message(FATAL_ERROR "a typo")\n')
    for command in (["check"], ["update"], ["init", "--force"], ["fix"], ["prune"]):
        assert "is out of date" in run(*command, "-p", "build", code=4).said, command
    assert "a typo" in run("check", "-p", "build", "--refresh", code=2).said


def test_a_copied_checkout_is_incomplete_and_refresh_leaves_the_original_alone(tmp_path, monkeypatch):
    (tmp_path / "first").mkdir()
    monkeypatch.chdir(tmp_path / "first")
    configure()
    edit("cmake/warnings.cmake", "# changed\n")
    shutil.copytree(".", "../second")
    monkeypatch.chdir(tmp_path / "second")
    before = state("../first")
    [reason] = run("survey", "-p", "build", "--refresh", code=4).json["incomplete_because"]
    assert f"another checkout, {tmp_path / 'first'}," in reason
    assert state("../first") == before


def test_a_worktree_inside_the_checkout_is_another_checkout(monkeypatch):
    unused("a.c", "x")
    commit()
    tool("git", "worktree", "add", "-q", ".trees/topic")
    write_database(f"gcc -c {Path.cwd()}/a.c", directory="build")
    write_database(f"gcc -c {Path.cwd()}/.trees/topic/a.c", directory=".trees/topic/build")
    assert "another checkout" in run("survey", "-p", ".trees/topic/build", code=4).said
    monkeypatch.chdir(".trees/topic")
    assert "another checkout" in run("survey", "-p", "../../build", code=4).said
    assert run("survey", "-p", "build").json["complete"]


def test_sources_outside_the_root_or_behind_a_link_are_no_other_checkout(tmp_path, monkeypatch):
    unused("real/src/a.c", "x")
    unused("vendor/a.c", "x")
    Path("link").symlink_to("real")
    write_database(f"gcc -c {tmp_path}/vendor/a.c", f"gcc -c {tmp_path}/link/src/a.c", directory="build")
    monkeypatch.chdir("real")
    unused("a.c")
    assert run("survey", "-p", "../build").json["complete"]


def test_a_change_to_a_file_that_suppress_generated_does_not_count():
    write_budget("suppress: {shadow: {reason: old code}}", compiler="gcc-12")
    generate = ["suppress", "--format", "cmake", "-o", "ours.cmake"]
    run(*generate)
    configure()
    edit("cmake/warnings.cmake", "add_compile_options(-Wall)\ninclude(ours.cmake)\n")
    assert refreshed() == ["a.c"]
    write_budget("suppress: {unused-variable: {reason: old code}}", compiler="gcc-12")
    run(*generate)
    edit("ours.cmake", Path("ours.cmake").read_text())
    assert run("survey", "-p", "build").json["sites"] == []
    edit("ours.cmake", "# Now written by hand.\n")
    assert "ours.cmake changed" in why_incomplete()
