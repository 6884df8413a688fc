"""`parse`: its sums, its filters and its format for editors."""

import csv
import io
from pathlib import Path

import pytest
from support import LOG_23, commit, need, run, tool, warning, write, write_database, write_log


@pytest.fixture
def team_log():
    write(".github/CODEOWNERS", "/src/ @org/core\n*.hip @org/gpu @lead\n")
    return write_log(
        *[warning("shadow", path="src/a.cpp")] * 3,
        warning("shadow", 2, path="src/a.cpp"),
        warning("nrvo", path="src/gpu/b.hip"),
        warning("nrvo", path="top.h"),
        "warning: unknown warning option '-Wx' [-Wunknown-warning-option]\n",
    )


def sums(*arguments):
    found = run("parse", *arguments, "--format", "json").json
    assert set(found) == {"version", "groups"}
    return [(group["name"], group["sites"], group["occurrences"]) for group in found["groups"]]


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("flag", [("-Wshadow", 2, 4), ("-Wnrvo", 2, 2), ("-Wunknown-warning-option", 1, 1)]),
        ("file", [("src/a.cpp", 2, 4), (None, 1, 1), ("src/gpu/b.hip", 1, 1), ("top.h", 1, 1)]),
        ("directory", [("src", 2, 4), (None, 1, 1), (".", 1, 1), ("src/gpu", 1, 1)]),
        ("owner", [("@org/core", 2, 4), (None, 2, 2), ("@lead", 1, 1), ("@org/gpu", 1, 1)]),
        ("target", [(None, 5, 7)]),
    ],
)
def test_sums(team_log, by, groups):
    assert sums(team_log, "--by", by) == groups


def test_a_targets_sum_is_that_of_its_sites():
    for name, sites, occurrences in filter(lambda group: group[0], found := sums(LOG_23, "--by", "target")):
        listed = [
            site for site in run("parse", LOG_23, "--format", "json").json["sites"] if name in site["targets"]
        ]
        assert (sites, occurrences) == (len(listed), sum(site["occurrences"] for site in listed))
    assert "gfx90a" in [group[0] for group in found]


def test_sums_in_each_format(team_log):
    table = run("parse", team_log, "--by", "owner").said
    assert "2 2 (no owner)" in table
    assert "several owners counts for each" in table
    rows = list(csv.reader(io.StringIO(run("parse", team_log, "--by", "owner", "--format", "csv").out)))
    assert rows[:2] == [["name", "sites", "occurrences"], ["'@org/core", "2", "4"]]
    assert run("parse", team_log, "--by", "flag", "--flag", "nrvo", "--format", "jsonl").json["sites"] == 2
    assert "holds only sites" in run("parse", team_log, "--by", "flag", "--format", "gcc", code=2).err


def test_a_team_lists_its_own_sites(team_log):
    mine = run("parse", team_log, "--owner", "@org/gpu", "--format", "json").json
    assert ([site["path"] for site in mine["sites"]], mine["complete"]) == (["src/gpu/b.hip"], False)
    assert sums(team_log, "--owner", "none", "--by", "file") == [(None, 1, 1), ("top.h", 1, 1)]
    assert "Did you mean @org/gpu?" in run("parse", team_log, "--owner", "org/gpu", code=2).err


def test_no_codeowners_is_said():
    ran = run("parse", write_log(warning()), "--by", "owner", "--format", "json")
    assert ran.json["groups"] == [{"name": None, "sites": 1, "occurrences": 1}]
    assert "has no CODEOWNERS" in ran.said


def test_the_gcc_format(team_log):
    assert run("parse", team_log, "--format", "gcc").out.splitlines()[:2] == [
        "warning: unknown warning option '-Wx' [-Wunknown-warning-option]",
        "src/a.cpp:1:5: warning: about v1 [-Wshadow]",
    ]


def quickfix(errors):
    """The line of source and the column that vim jumps to for each entry."""
    visit = "for i in range(len(getqflist())) | exe 'cc' i + 1 | call writefile([col('.') . getline('.')], 'seen', 'a') | endfor"
    tool(
        "vim",
        "-es",
        "-N",
        "-u",
        "NONE",
        "-i",
        "NONE",
        "-c",
        f"cfile {write('errors', errors)}",
        "-c",
        visit,
        "-c",
        "qa!",
    )
    return Path("seen").read_text().splitlines()


@pytest.mark.parametrize("compiler", ["clang++-22", "g++"])
def test_vim_jumps_to_each_site_from_another_directory(compiler, monkeypatch):
    write("my src/a.cpp", "void f() {\n  int x;\n    int y;\n}\n")
    commit()
    write("build/build.log", tool(compiler, "-Wall", "-fsyntax-only", "my src/a.cpp"))
    monkeypatch.chdir("build")
    assert quickfix(run("parse", "build.log", "--format", "gcc").out) == ["7  int x;", "9    int y;"]


def test_a_later_log_replaces_the_units_that_it_compiled():
    first, second = (
        f"[{step}/2] Building CXX object {name}.cpp.o\n"
        + warning("shadow", path=f"{name}.cpp")
        + "1 warning generated.\n"
        for step, name in ((1, "a"), (2, "b"))
    )
    logs = write("full.log", first + second), write("later.log", "[1/1] Building CXX object a.cpp.o\n")
    assert sums(*logs, "--by", "file") == [("a.cpp", 1, 1), ("b.cpp", 1, 1)]
    assert sums(*logs, "--by", "file", "--newest-wins") == [("b.cpp", 1, 1)]


def test_a_build_folder():
    write("a.cpp", "void f() { int x; }")
    write_database(f"{need('g++')} -Wall -c a.cpp")
    assert sums("-p", ".", "--by", "flag") == [("-Wunused-variable", 1, 1)]
