"""A header that is reached through a symbolic link is the same file."""

import os
from pathlib import Path

import pytest
from support import commit, read, run, tool, unused, warning, write, write_budget, write_database, write_log


@pytest.fixture(autouse=True)
def linked_header():
    unused("include/gear.h", "idle")
    Path("build/modules").mkdir(parents=True)
    os.symlink("../../include/gear.h", "build/modules/gear.h")
    os.symlink("../include", "build/all")


def path_of(spelled, root=None, build_dir=None):
    return read(warning(path=spelled), root or os.getcwd(), build_dir).sites[0].path


@pytest.mark.parametrize(
    ("spelled", "build_dir"),
    [
        ("build/modules/gear.h", None),
        ("./all/gear.h", "build"),
        ("{here}/build/all/gear.h", None),
        ("../modules/gear.h", "{here}/build/modules"),
        ("build/all/../include/gear.h", None),
    ],
)
def test_a_site_has_the_files_real_name(spelled, build_dir):
    here = os.getcwd()
    assert (
        path_of(spelled.format(here=here), build_dir=build_dir and build_dir.format(here=here))
        == "include/gear.h"
    )


def test_a_link_into_the_project_is_followed_and_one_out_of_it_is_not():
    assert path_of(os.path.abspath("build/modules/gear.h"), root=os.path.abspath("include")) == "gear.h"
    assert path_of("modules/gear.h", root=os.path.abspath("build")) == "modules/gear.h"


def test_a_log_from_another_machine_and_a_link_that_loops():
    os.symlink("loop.h", "loop.h")
    write_log(warning(path="/ci/p/build/all/gear.h"), warning(path="/ci/p/loop.h"))
    sites = run("parse", "build.log", "--root", "/ci/p", "--format", "json").json["sites"]
    assert [(site["path"], site.get("links")) for site in sites] == [
        ("include/gear.h", ["build/all/gear.h"]),
        ("loop.h", None),
    ]


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_two_names_are_one_site_in_a_build_folder(compiler):
    for name in "ab":
        write(f"{name}.c", '#include "gear.h"\n')
    write_database(f"{compiler} -Wall -Iinclude -c a.c", f"{compiler} -Wall -Ibuild/modules -c b.c")
    sites = run("parse", "-p", ".", "--format", "json").json["sites"]
    assert [(site["path"], site["occurrences"]) for site in sites] == [("include/gear.h", 2)]


def test_since_sees_a_new_site_behind_a_link_that_git_ignores():
    write(".gitignore", "build\n")
    write_budget("flags: {unused-variable: 9}\n", compiler=None)
    write("a.c", '#include "gear.h"\n')
    commit()
    unused("include/gear.h", "idle", "new")
    write("build/log", tool("clang-19", "-Wall", "-Ibuild/modules", "-fsyntax-only", "a.c"))
    assert "include/gear.h:3" in run("check", "build/log", "--since", "HEAD", "--fail-on-new", code=1).out


@pytest.mark.parametrize(
    ("paths", "code"),
    [("/build/modules/gear.h: 1", 0), ("/include/gear.h: 1", 0), ("'**': 9, build/modules/**: 0", 1)],
)
def test_a_budget_that_names_the_link_still_counts_the_site_there(paths, code):
    write_budget(f"flags: {{unused-variable: {{paths: {{{paths}}}}}}}\n", compiler=None)
    run("check", write_log(warning(path="build/modules/gear.h")), code=code)
