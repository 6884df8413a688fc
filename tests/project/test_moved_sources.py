"""A deleted source needs no --accept-units, and never excuses another source that left the build."""

import os
from pathlib import Path

import pytest
from commands.lanes_project import configs, configure, numbers
from support import commit, run, unused, write

from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Unit, UnitResult
from warnbudget.project.project import Project
from warnbudget.project.warnings.moved_sources import MovedSources

UNUSED = "-Wunused-variable"


def adopt(in_git=True):
    for name in ("a.c", "b.c", "c.c"):
        unused(name, f"idle_{name[0]}")
    write("win32.c", "#include <windows.h>\n")
    write("CMakeLists.txt", "add_library(x a.c b.c c.c)\n")
    configure("build", "clang-19 -Wall", "a.c", "b.c", "c.c")
    run("init", "-p", "build")
    if in_git:
        commit()


@pytest.mark.parametrize("in_git", [True, False])
def test_deleting_a_file_that_was_never_built_excuses_nothing(in_git):
    adopt(in_git)
    os.unlink("win32.c")
    configure("build", "clang-19 -Wall", "a.c", "b.c")
    run("check", code=4)
    assert "--accept-units" in run("update", code=4).said
    assert (numbers(UNUSED), configs()["default"].units) == ({"default": 3}, 3)


def test_a_deleted_source_excuses_one_unit_once():
    adopt()
    os.unlink("c.c")
    write("CMakeLists.txt", "add_library(x a.c b.c)\n")
    configure("build", "clang-19 -Wall", "a.c", "b.c")
    run("update", "--no-cache")
    assert (numbers(UNUSED), configs()["default"].units) == ({"default": 2}, 2)
    configure("build", "clang-19 -Wall", "a.c")
    run("update", code=4)


@pytest.mark.parametrize(
    ("build_file", "text", "was_built"),
    [
        ("CMakeLists.txt", 'set(S\n  "src/a.c" src/a.h  # first\n  ${PROJECT_SOURCE_DIR}/src/x.c\n)', True),
        ("src/CMakeLists.txt", "add_library(l a.c ${CMAKE_CURRENT_SOURCE_DIR}/x.c)", True),
        ("CMakeLists.txt", "file(GLOB S src/*.c)", True),
        ("src/meson.build", "library('l', ['a.c', 'x.c'])", True),
        ("src/Makefile", "OBJECTS = a.o \\\n  x.o\n", True),
        ("Makefile", "SOURCES = $(wildcard src/*.c)\n", True),
        ("CMakeLists.txt", "", False),
        ("CMakeLists.txt", "set(S src/a.c)\nset(WINDOWS src/x.c)", False),
        ("CMakeLists.txt", "set(S\n  # src/x.c\n  src/a.c\n)", False),
        ("CMakeLists.txt", "set(S src/a.c $<$<BOOL:${WIN32}>:src/x.c>)", False),
        ("CMakeLists.txt", "if(WIN32)\nset(S src/a.c src/x.c)\nelse()\nset(S src/a.c)\nendif()", False),
        ("CMakeLists.txt", "file(GLOB S src/*.c)\nlist(REMOVE_ITEM S src/x.c)", False),
        ("CMakeLists.txt", "file(GLOB S *.c)", False),
        ("src/Makefile", "SOURCES = a.c\nWINDOWS = x.c\n", False),
        ("Makefile", "ALL = src/a.c src/x.c tests/t.c\n", False),
    ],
)
def test_the_build_files_must_show_that_the_deleted_source_was_built(build_file, text, was_built):
    """The build had two units. The second was src/x.c, or else tests/t.c, which is still there."""
    for name in ("src/a.c", "src/x.c", "tests/t.c"):
        write(name, f"// {name}\n")
    write(build_file, text)
    write("budgets/default.yaml", "version: 1\nunits: 2\n")
    commit()
    os.unlink("src/x.c")
    assert units_expected_of("src/a.c") == (1 if was_built else 2)


@pytest.mark.parametrize(("built", "units"), [(["a.c", "moved.c"], 2), (["a.c"], 3)])
def test_a_renamed_source_must_still_be_built(built, units):
    adopt()
    os.unlink("c.c")
    os.rename("b.c", "moved.c")
    assert units_expected_of(*built) == units


def test_nothing_is_excused_when_a_build_file_drops_a_source_that_exists():
    adopt()
    write("Makefile", "WINDOWS = d.c win32.c\n")
    write("d.c", "int d;\n")
    Path("budgets/default.yaml").write_text("version: 1\nunits: 4\n")
    commit()
    os.unlink("win32.c")
    write("CMakeLists.txt", "add_library(x a.c b.c)\n")
    assert units_expected_of("a.c", "b.c", "d.c") == 4


def units_expected_of(*built):
    results = tuple(UnitResult(Unit((f"{source}.o",), source)) for source in built)
    project = Project.open()
    snapshot = Snapshot(results=results, lists_every_unit=True)
    return MovedSources(project).applied_to(project.configs.choose(), snapshot).units
