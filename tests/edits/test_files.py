import os
from pathlib import Path

import pytest
from edits.projects import ZERO, fix, project, text, why
from support import (
    commit,
    need,
    run,
    tool,
    write,
    write_database,
)

from warnbudget.commands import fix as workflow
from warnbudget.project.lanes.build import Build


@pytest.mark.parametrize("compiler", ["clang++-14", "clang++-23", "g++"])
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_every_other_byte_stays(compiler, start, end):
    line = b"struct %b { /* \xe9 \xe4\xb8\x96 */\tvoid f() {};\tvoid g(int unused) {} };"
    source = start + line % b"A" + end + b"\t" + line % b"B"
    project("-Wextra-semi -Wunused-parameter", {"a.cpp": source}, compiler)
    assert len(fix()["fixed"]) == 2
    assert Path("a.cpp").read_bytes() == source.replace(b"{};", b"{}")


def test_a_diff_writes_nothing_and_git_applies_it(monkeypatch):
    source = b"// \xe9\r\nint* p = 0;"
    write("lib/a b.cpp", source), commit()
    monkeypatch.chdir("lib")
    write_database([need("clang++-23"), ZERO, "-c", "a b.cpp"])
    assert "The patch fixes 1 site" in run("fix", "-p", ".", "--diff", "-o", "../fix.patch").err
    assert fix("--diff")["patch"].encode(errors="surrogateescape") == Path("../fix.patch").read_bytes()
    assert Path("a b.cpp").read_bytes() == source
    tool("git", "-C", "..", "apply", "fix.patch")
    assert Path("a b.cpp").read_bytes() == source.replace(b"0", b"nullptr")


def test_a_header_with_two_names_is_edited_once():
    project(
        ZERO,
        {
            "real/a.h": "static int* p = 0;\n",
            "a.cpp": '#include "real/a.h"\n',
            "b.cpp": '#include "link/a.h"\n',
        },
    )
    Path("link").symlink_to("real")
    result = fix()
    assert (text("real/a.h"), result["files"], result["left"]) == (
        "static int* p = nullptr;\n",
        ["real/a.h"],
        [],
    )


def test_files_that_are_not_the_projects_own_are_left(monkeypatch):
    write("elsewhere/o.h", "int* o = 0;\n"), Path("p").mkdir(), monkeypatch.chdir("p")
    Path("linked").symlink_to("../elsewhere")
    (
        write("build/config.h", "int* c = 0;\n"),
        write("a.cpp", '#include "linked/o.h"\n#include "build/config.h"\n'),
    )
    write_database([need("clang++-23"), ZERO, "-c", os.path.abspath("a.cpp")], directory="build")
    result = run("fix", "-p", "build", "--format", "json").json
    assert [site["because"] for site in result["left"]] == [
        "the file is generated",
        "the file is outside the root",
    ]
    assert "nullptr" not in text("linked/o.h") + text("build/config.h")


def test_a_macro_is_not_edited_for_one_of_its_uses():
    source = '#include <cstdio>\n#define FORMAT "%d"\ninline void f(long n) { printf(FORMAT, n); }\n'
    project("-Wall", {"a.cpp": source}, "g++")
    assert why(fix("--flag", "-Wformat", "--unsafe")) == {("a.cpp", 2): "not-editable"}
    assert text("a.cpp") == source


@pytest.mark.parametrize("when", ["", "Round"])
def test_a_file_that_changes_meanwhile_is_left_alone_with_what_it_reads(when):
    sources = {"a.cpp": '#include "a.h"\nint* a = 0;\n', "a.h": "int* h = 0;\n", "b.cpp": "int* b = 0;\n"}
    project(ZERO, sources)
    saved, titles = sources["a.cpp"] + "// mine\n", set()

    def save(progress):
        titles.add(progress.title)
        if progress.title.startswith(when) and text("a.cpp") != saved:
            write("a.cpp", saved)

    result = workflow.fix(Build(".", progress=save))
    assert [text(name) for name in sources] == [saved, sources["a.h"], "int* b = nullptr;\n"]
    assert [left.reason.kind for left in result.left] == ["changed-meanwhile"] * 2
    assert "Round 1, 3 edits" in titles


def test_the_title_of_each_small_batch_says_how_far_the_run_is():
    units = {f"{name}.cpp": '#include "a.h"\n' for name in "abcde"}
    project(ZERO, {**units, "a.h": "int* h = 0;\n"})
    titles = []
    workflow.fix(Build(".", progress=lambda progress: progress.total and titles.append(progress.title)))
    proving = [title for title in dict.fromkeys(titles) if title.startswith("Proving")]
    assert proving == ["Proving 1 edit, 4 units to go", "Proving 1 edit, 2 units to go"]


def test_a_header_that_breaks_meanwhile_ends_the_run_with_no_edit():
    project(ZERO, {"a.cpp": '#include "a.h"\nint* a = 0;\n', "a.h": ""})

    def save(progress):
        if progress.title.startswith("Round") and not text("a.h"):
            write("a.h", "#error half typed\n")

    assert workflow.fix(Build(".", progress=save)).files == ()
    assert "nullptr" not in text("a.cpp")


@pytest.mark.parametrize(
    "option", ["-fdiagnostics-column-unit=byte", "-fdiagnostics-column-origin=0", "-ftabstop=4"]
)
def test_gccs_ways_to_count_columns_do_not_make_a_site_new(option):
    types = "struct p { int a; };\nstruct q { struct p p; int b; };\n"
    project(
        f"-Wall {option}",
        {"a.c": types + "void a(void) {\n\t\tstruct q v = { 1 , 2 }; int u;\n(void)v;\n}\n"},
        "gcc",
    )
    assert [site["flag"] for site in fix()["left"]] == ["-Wunused-variable"]
