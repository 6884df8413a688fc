from pathlib import Path

import pytest
from support import commit, run, tool, warning, warnings, write, write_budget, write_log


def new_places(*options, code=1):
    result = run("check", "build.log", "--format", "json", *options, code=code).json
    return [f"{site['path']}:{site['line']}" for site in result["new_sites"]]


def numbered(count, changed=()):
    return "".join(
        f"++ b/{line} changed\n" if line in changed else f"line {line}\n" for line in range(1, count + 1)
    )


@pytest.fixture
def branch():
    write_budget("flags: {shadow: 2}")
    write("a.cpp", numbered(30))
    write("old name.cpp", numbered(40))
    commit()
    tool("git", "checkout", "-qb", "topic")


@pytest.mark.usefixtures("branch")
def test_since_sees_commits_renames_edits_and_new_files_but_not_the_other_branch():
    tool("git", "checkout", "-q", "main")
    write("a.cpp", numbered(30, [1]))
    commit()
    tool("git", "checkout", "-q", "topic")
    Path("old name.cpp").unlink()
    write("né w.cpp", numbered(40, [9]))
    commit()
    write("a.cpp", numbered(30, [5, 20]))
    write("untracked.cpp", "x\n")
    places = [("a.cpp", 1), ("a.cpp", 20), ("né w.cpp", 8), ("né w.cpp", 9), ("untracked.cpp", 1)]
    write_log(*(warning("shadow", line, path) for path, line in places))
    assert new_places("--since", "main") == ["a.cpp:20", "né w.cpp:9", "untracked.cpp:1"]
    assert "a.cpp:1:" not in run("check", "build.log", "--since", "main", code=1).out


@pytest.mark.usefixtures("branch")
def test_since_shows_the_likeliest_when_no_site_is_on_a_changed_line():
    write("a.cpp", numbered(30, [25]))
    write_log(*(warning("shadow", line) for line in (1, 12, 24)))
    screen = run("check", "build.log", "--since", "main", code=1).out
    assert "No site is on a line changed since main. The likeliest:\na.cpp:24:5" in screen


@pytest.mark.usefixtures("branch")
def test_an_unknown_ref_and_a_shallow_clone_come_with_the_cure(monkeypatch):
    for ref in ("origin/absent", "--output=x"):
        assert "git fetch" in run("check", write_log(), f"--since={ref}", code=2).err
    commit()
    tool("git", "clone", "-q", "--depth=1", "--no-single-branch", Path.cwd().as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    assert "--unshallow" in run("check", "build.log", "--since", "origin/main", code=2).err


def test_fail_on_new_sees_a_swap_under_one_flag():
    write_budget("flags: {shadow: 2}")
    old = write_log(*warnings("shadow", 2), name="old.log")
    write_log(warning("shadow", 11, message="about v1", source="int v1;"), warning("shadow", 12))
    assert new_places("--baseline", old, code=0) == ["a.cpp:12"]
    assert "a.cpp:12:5" in run("check", "build.log", "--baseline", old, "--fail-on-new", code=1).out
    run("check", "build.log", "--fail-on-new", code=2)
