"""A deleted source needs no --accept-units, and never excuses another source that left the build."""

import os

import pytest
from commands.lanes_project import configs, configure, numbers
from support import commit, run, unused, write

UNUSED = "-Wunused-variable"


def build(*sources):
    configure("build", "clang-19 -Wall", *sources)


def adopt(*unbuilt, in_git=True):
    for name in ("a.c", "b.c", "c.c"):
        unused(name, f"idle_{name[0]}")
    for name in unbuilt:
        write(name, "#include <windows.h>\n")
    build("a.c", "b.c", "c.c")
    run("init", "-p", "build")
    if in_git:
        commit()


@pytest.mark.parametrize(("in_git", "options"), [(True, []), (True, ["--no-cache"]), (False, [])])
def test_deleting_a_file_that_was_never_built_excuses_nothing(in_git, options):
    adopt("win32.c", in_git=in_git)
    os.unlink("win32.c")
    build("a.c", "b.c")
    run("check", *options, code=4)
    assert "--accept-units" in run("update", *options, code=4).said
    assert (numbers(UNUSED), configs()["default"].units) == ({"default": 3}, 3)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_built_source_may_be_deleted_from_a_project_that_does_not_build_every_source(in_git):
    adopt("win32.c", in_git=in_git)
    os.unlink("c.c")
    build("a.c", "b.c")
    run("update", "--no-cache", code=4)  # Nothing shows that win32.c was not the third unit.
    run("update")
    assert (numbers(UNUSED), configs()["default"].units) == ({"default": 2}, 2)


def test_with_nothing_remembered_it_is_enough_that_every_source_is_built():
    adopt()
    os.unlink("c.c")
    os.rename("b.c", "moved.c")
    build("a.c", "moved.c")
    run("survey", "-p", "build", "-o", "snapshot.json")
    run("check", "--no-cache")
    run("update", "snapshot.json")
    assert (numbers(UNUSED), configs()["default"].units) == ({"default": 2}, 2)


def test_a_renamed_source_must_still_be_built():
    adopt("win32.c")
    os.unlink("c.c")
    os.rename("b.c", "moved.c")
    build("a.c")
    run("update", code=4)
    build("a.c", "moved.c")
    run("update")
    assert configs()["default"].units == 2
