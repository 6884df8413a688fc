import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BUDGET, commit, tool, write, write_budget

from warnbudget import WarnbudgetError
from warnbudget.model.site import Site
from warnbudget.support.paths import Roots
from warnbudget.vcs import git
from warnbudget.vcs.changes import Changes, renames_since_last_change, since

IDENTITY = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]


def here():
    return Roots([os.getcwd()])


def source(name, changed=()):
    return "".join(f"{name} {line}{' changed' * (line in changed)}\n" for line in range(1, 21))


def changed_lines(ref="HEAD", roots=None):
    changes = since(ref, roots or here())
    touched = {
        path: [line for line in range(1, 21) if changes.touch(Site(path, line, 1, ""))]
        for path in changes.lines
    }
    return {path: "all" if len(lines) == 20 else lines for path, lines in touched.items() if lines}


def shell(line):
    tool("sh", "-ec", line)


@pytest.fixture(autouse=True)
def project(monkeypatch):
    write("kernels/k.c", source("k"))
    monkeypatch.chdir("kernels")
    commit()
    write("../project/a.c", source("a"))
    monkeypatch.chdir("../project")
    commit()


def add_submodule():
    tool("git", "-c", "protocol.file.allow=always", "submodule", "-q", "add", "../kernels", "sub")


@pytest.mark.parametrize(
    "setting",
    [
        "echo '*.c -diff' > .git/info/attributes",
        "echo '* binary' > ../attributes; git config core.attributesFile ../attributes",
        "echo '*.c' > ../ignore; git config core.excludesFile ../ignore",
        "git config diff.noprefix true; git config diff.interHunkContext 9; git config color.ui always",
        "git config diff.external false; git config diff.renames false; git config diff.relative true",
        "git config status.showUntrackedFiles no; git config core.splitIndex true",
        "git config core.autocrlf true",
        "git update-index --assume-unchanged a.c",
        "git update-index --skip-worktree a.c",
        "git rm -q --cached a.c",
    ],
)
def test_no_setting_changes_the_answer_and_nothing_is_written(setting):
    shell(setting)
    write("a.c", source("a", [3, 6]))
    write("b.c", source("b"))
    state = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert changed_lines() == {"a.c": [3, 6], "b.c": "all"}
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == state


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GIT_DIFF_OPTS", "-u9"),
        ("GIT_EXTERNAL_DIFF", "true"),
        ("GIT_DIR", "../kernels/.git"),
        ("GIT_INDEX_FILE", "absent"),
        ("GIT_CONFIG_PARAMETERS", "'diff.context=9' 'color.ui=always'"),
    ],
)
def test_no_variable_changes_the_answer(name, value, monkeypatch):
    write("a.c", source("a", [3]))
    monkeypatch.setenv(name, value)
    assert changed_lines() == {"a.c": [3]}


def test_in_a_hook_of_a_linked_work_tree(monkeypatch):
    ask = "import os, warnbudget.vcs.changes as c; print(c.since('HEAD', c.Roots([os.getcwd()])).lines)"
    write(".git/hooks/pre-commit", f'#!/bin/sh\n{sys.executable} -c "{ask}"\n').chmod(0o755)
    tool("git", "worktree", "add", "-q", "../linked")
    monkeypatch.chdir("../linked")
    write("a.c", source("a", [3]))
    assert "{'a.c': [range(3, 4)]}" in tool("git", *IDENTITY, "commit", "-qam", "change")


def test_before_is_what_a_checkout_would_write():
    write(".gitattributes", "*.c eol=crlf\n")
    write(".gitignore", "built.c\n")
    for name in ("gone.c", "moved.c", "touched.c"):
        write(name, source(name))
    commit()
    shell(
        "rm *.c; git checkout -q .; rm gone.c; mv moved.c 'né\tw.c'; touch built.c; touch -d 2001-01-01 touched.c; echo x >> a.c"
    )
    changes = since("HEAD", here())
    old = {
        name: source(text).replace("\n", "\r\n").encode()
        for name, text in [("a.c", "a"), ("gone.c", "gone.c"), ("moved.c", "moved.c")]
    }
    assert {path.name: content for path, content in changes.before.items()} == {**old, "né\tw.c": None}
    assert changes.renames == {"moved.c": "né\tw.c"}
    assert [
        changes.holds(path) for path in ("touched.c", "né\tw.c", "gone.c", "built.c", "../a.c", None)
    ] == [True, True, False, False, False, False]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_endings_change_no_line(ending):
    write("a.c", source("a", [3]).replace("\n", ending))
    assert changed_lines() == {"a.c": [3]}


def test_a_file_outside_a_sparse_checkout_is_not_deleted():
    shell("git update-index --skip-worktree a.c; rm a.c")
    assert since("HEAD", here()).before == {}


def test_a_change_is_seen_under_a_links_name():
    write("src/h.h", source("h"))
    os.symlink("src", "include")
    os.symlink("a.c", "b.c")
    os.symlink("a.c", "c.c")
    commit()
    write("src/h.h", source("h", [2]))
    write("a.c", source("a", [4]))
    shell("ln -sf src/h.h c.c")
    assert changed_lines() == {"src/h.h": [2], "include/h.h": [2], "a.c": [4], "b.c": [4], "c.c": "all"}


def test_names_follow_the_root():
    write("src/b.c", source("b"))
    assert changed_lines(roots=Roots([os.path.abspath("src")])) == {"b.c": "all"}
    assert changed_lines(roots=Roots(["/elsewhere"], Path.cwd())) == {
        "src/b.c": "all",
        os.path.abspath("src/b.c"): "all",
    }


def test_an_added_submodule_is_all_new():
    add_submodule()
    assert changed_lines()["sub/k.c"] == "all"


def test_commits_edits_and_new_files_in_a_submodule(monkeypatch):
    add_submodule()
    commit()
    shell("git config diff.ignoreSubmodules all; git config submodule.sub.ignore all")
    write("sub/k.c", source("k", [2]))
    tool("git", "-C", "sub", *IDENTITY, "commit", "-qam", "change")
    write("sub/k.c", source("k", [2, 7]))
    write("sub/new.c", source("new"))
    monkeypatch.setenv("GIT_INDEX_FILE", os.path.abspath(".git/index"))
    assert changed_lines() == {"sub/k.c": [2, 7], "sub/new.c": "all"}
    assert since("HEAD", here()).before[Path("sub/k.c").resolve()] == source("k").encode()


def test_a_moved_submodule_has_only_its_edits():
    add_submodule()
    commit()
    tool("git", "mv", "sub", "vendor")
    write("vendor/k.c", source("k", [5]))
    assert changed_lines()["vendor/k.c"] == [5]
    assert since("HEAD", here()).renames == {"sub/k.c": "vendor/k.c"}


def test_a_submodule_that_is_not_checked_out_has_not_changed():
    add_submodule()
    commit()
    tool("git", "submodule", "deinit", "-q", "sub")
    assert since("HEAD", here()).before == {}


def test_a_submodule_without_its_old_commit_is_refused():
    add_submodule()
    tool("git", "update-index", "--cacheinfo", f"160000,{'1' * 40},sub")
    tool("git", *IDENTITY, "commit", "-qm", "change")
    with pytest.raises(WarnbudgetError, match=f"git fetch origin {'1' * 40}"):
        since("HEAD", here())


def test_renames_since_the_budget_changed_committed_staged_or_neither():
    for name in "bcd":
        write(f"{name}.c", source(name))
    commit()
    shell("mv d.c earlier.c")
    write_budget()
    commit()
    shell("mv a.c committed.c")
    commit()
    shell("git mv b.c staged.c; mv c.c loose.c; echo more >> loose.c")
    assert renames_since_last_change(BUDGET, here(), ()) == {
        "a.c": "committed.c",
        "b.c": "staged.c",
        "c.c": "loose.c",
    }
    missing = [Path("d.c"), Path("never.c"), Path("/outside.c")]
    assert renames_since_last_change(BUDGET, here(), missing)["d.c"] == "earlier.c"
    shutil.rmtree(".git")
    assert renames_since_last_change(BUDGET, here(), ()) == {}


def test_ignored_and_generated_files():
    write(".gitignore", "built.c\n")
    write(".gitattributes", "made.c linguist-generated\n")
    paths = [Path(name) for name in ("a.c", "built.c", "made.c", "../outside.c")]
    assert [path.name for path in paths if git.is_ignored(path)] == ["built.c"]
    assert [path.name for path in paths if git.is_generated(path)] == ["made.c"]


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 3)), min_size=1), st.integers(0, 40))
def test_the_nearest_hunks_answer_for_all(steps, line):
    spans, start = [], 0
    for gap, length in steps:
        spans.append(range(start + gap, start + gap + length))
        start += gap + length
    changes, site = Changes({"a.c": spans}), Site("a.c", line, 1, "")
    assert changes.touch(site) == any(line in span for span in spans)
    assert changes.distance(site) == min(max(span.start - line, line - span.stop + 1, 1) for span in spans)
