import difflib
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import commit, tool, write

from warnbudget.experiment.patch import apply_patch
from warnbudget.support.errors import WarnbudgetError

SOURCE = "int a;\nint b;\nint c;\n"
HUNK = "@@ -1,3 +1,3 @@\n int a;\n-int b;\n+long b;\n int c;\n"
PATCH = f"--- a/src/a.c\n+++ b/src/a.c\n{HUNK}"


def applied(patch, root="."):
    data = patch if isinstance(patch, bytes) else patch.encode()
    contents = apply_patch(data, "x.patch", Path(root).resolve()).new_contents
    return {os.path.relpath(path): data for path, data in contents.items()}


@pytest.mark.parametrize(
    "patch",
    [
        PATCH,
        "\ufeff" + PATCH,
        PATCH.replace("\n", "\r\n"),
        PATCH.removesuffix("\n"),
        PATCH.replace("-1,3 +1,3", "-40,3 +40,3"),
        f"--- src/a.c\n+++ src/a.c\n{HUNK}",
        f"--- src/a.c.orig\t2026-01-01\n+++ src/a.c\t2026-01-02\n{HUNK}",
        f"--- old/src/a.c\n+++ new/src/a.c\n{HUNK}",
        f"From: t\nSubject: widen b\n\n- a list\n---\n src/a.c | 2 +-\n\n{PATCH}-- \n2.39.5\n\n",
        f"Here is the fix:\n```diff\n{PATCH}```\n",
    ],
)
def test_a_patch_as_people_save_it(patch):
    write("src/a.c", SOURCE)
    assert applied(patch) == {"src/a.c": b"int a;\nlong b;\nint c;\n"}


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (PATCH.replace("int a", "int z"), "the hunk at line 1 does not match src/a.c."),
        (PATCH.replace("-int b;\n+long b;", "-long b;\n+int b;"), "applied already"),
        (PATCH.replace("a.c", "b.c"), "there is no file src/b.c"),
        (PATCH.replace("src/", "../"), "outside the root"),
        (PATCH.replace("src/", "link/"), "outside the root"),
        ("--- /dev/null\n+++ b/../new.c\n@@ -0,0 +1 @@\n+int x;\n", "outside the root"),
        ("--- /dev/null\n+++ b/src/a.c\n@@ -0,0 +1 @@\n+int x;\n", "creates src/a.c, which exists"),
        ("--- a/src/a.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-int a;\n", "has other lines now"),
        (PATCH + "+int d;\n", "line 8 is past the length"),
        (PATCH.removesuffix(" int c;\n"), "damaged"),
        (PATCH.encode("utf-16"), "in UTF-8"),
        (PATCH + "*** b.c\n--- b.c\n***************\n*** 1 ****\n! int b;\n", "not a unified diff"),
        ("int main() {}\n", "not a unified diff"),
        ("diff --git a/src/a.c b/src/a.c\nBinary files a/src/a.c and b/src/a.c differ\n", "binary"),
    ],
)
def test_a_refusal_names_the_cause(patch, cause):
    write("project/src/a.c", SOURCE)
    write("a.c", SOURCE)
    os.symlink("..", "project/link")
    with pytest.raises(WarnbudgetError, match=r"^--patch x\.patch: ") as error:
        applied(patch, "project")
    assert cause in str(error.value)


def test_what_git_writes_for_added_deleted_and_renamed_files():
    write("gone.c", "int gone;\n")
    write("old name.c", SOURCE * 5)
    write("größe.c", b"// \xe9\nint x;")
    commit()
    wanted = {"gone.c": None, "old name.c": None, "new name.c": SOURCE.encode() * 5 + b"int d;\n"}
    wanted |= {"größe.c": b"// \xe9\nlong x;", "sub/new.c": b"int n;\n"}
    for path, data in wanted.items():
        write(path, data) if data else os.remove(path)
    commit()
    tool("git", "diff", "-M", "--output=x.patch", "HEAD^")
    tool("git", "checkout", "-q", "HEAD^")
    patch = Path("x.patch").read_bytes()
    assert applied(patch) == wanted
    renames = apply_patch(patch, "x.patch", Path.cwd()).renames
    assert renames == {os.path.abspath("old name.c"): os.path.abspath("new name.c")}


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "++ d\n", "@@\n", "\f\n"]), max_size=12)


@given(LINES, LINES, st.integers(0, 3))
def test_the_diff_of_two_files_turns_one_into_the_other(old, new, context):
    write("a.c", "".join(old))
    patch = "".join(difflib.unified_diff(old, new, "a/a.c", "b/a.c", n=context))
    assert applied(patch) == ({"a.c": "".join(new).encode()} if old != new else {})
