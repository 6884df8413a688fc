"""What a report says about a change: its new sites, and what it does to the budget."""

import json
import re

import pytest
from support import (
    BUDGET,
    commit,
    need,
    run,
    tool,
    warning,
    warnings,
    write,
    write_budget,
    write_database,
    write_log,
)

FORMATS = ["terminal", "json", "github", "markdown", "sarif", "gitlab", "junit", "html", "gcc"]


@pytest.fixture
def budget_change():
    write_budget("flags: {shadow: 1, vla: 7}")
    commit()
    write_budget('ignore: ["vendor/**"]\nflags: {shadow: {max: 3, reason: "ticket 4711 <b>"}, vla: 5}')
    return ["check", write_log(*warnings("shadow", 3), *warnings("vla", 5)), "--since", "HEAD"]


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_shows_how_the_budget_changes(budget_change, form):
    for options, code in (([], 0), (["--fail-on-raise"], 1)):
        text = run(*budget_change, *options, "--format", form, code=code).out
        plain = re.sub(r"&#(\d+);", lambda found: chr(int(found[1])), text).replace("&gt;", ">")
        for words in ("1 -> 3", "ticket 4711", "vendor/**", "7 -> 5"):
            assert words in plain, text
        assert ("--fail-on-raise" in plain) == (code == 1 and form != "json")


def test_the_json_of_a_looser_budget(budget_change):
    result = run(*budget_change, "--fail-on-raise", "--format", "json", code=1).json
    [raised] = [change for change in result["loosened"] if change["kind"] == "raised"]
    assert [raised[key] for key in ("config", "flag", "old", "new", "reason")] == [
        "default",
        "-Wshadow",
        1,
        3,
        "ticket 4711 <b>",
    ]
    assert result["status"] == "over"


def test_a_raise_of_several_lanes_is_listed_once_and_is_in_the_title():
    budget = "version: 2\nconfigs:\n  one: {flags: {vla: N}}\n  two: {flags: {vla: N}}\n"
    write(BUDGET, budget.replace("N", "1"))
    commit()
    write(BUDGET, budget.replace("N", "2"))
    check = ("check", write_log(*warnings("vla", 2)), "--config", "one", "--since", "HEAD")
    assert re.findall(r"- (.*): -Wvla: 1 -> 2", run(*check).out) == ["one and two"]
    for form in ("markdown", "html"):
        assert "pass, with a looser budget" in run(*check, "--format", form).out.lower()


def test_a_dropped_lane_is_named():
    write(BUDGET, "version: 2\nconfigs:\n  kept: {compiler: clang-22}\n  rocm: {compiler: clang-19}\n")
    commit()
    run("update", "--drop-config", "rocm")
    assert "rocm: the config is dropped" in run("check", write_log(), "--since", "HEAD").out


def test_a_pass_that_only_lowers_the_budget_is_still_one_line():
    write_budget("flags: {vla: 7}")
    commit()
    write_budget("flags: {vla: 5}")
    [line] = run("check", write_log(*warnings("vla", 5)), "--since", "HEAD").out.splitlines()
    assert "7 -> 5" in line


@pytest.fixture
def touched_an_old_site():
    """The change adds a comment to line 2, and causes a site on line 4 from a header."""
    source = '#include "h.h"\nint old(long n) { return n; }%s\n\nint fresh(void) { return size(); }\n'
    write("h.h", "int size(void);\n")
    write("a.c", source % "")
    write_database(f"{need('clang-19')} -Wshorten-64-to-32 -c a.c")
    run("init", "-p", ".")
    commit()
    write("h.h", "long size(void);\n")
    write("a.c", source % " // a comment")


@pytest.mark.usefixtures("touched_an_old_site")
def test_a_site_is_called_new_only_where_that_is_known():
    def report(form):
        return run("check", "lane.json", "--since", "HEAD", "--format", form, code=1).out

    def baseline_states():
        return [result.get("baselineState") for result in json.loads(report("sarif"))["runs"][0]["results"]]

    run("survey", "-p", ".", "-o", "lane.json")
    for form in ("terminal", "markdown", "github", "junit"):
        assert "suspect" in report(form).lower()
        assert not re.search(r"\bnew\b", report(form).lower())
    assert "a.c:4:" in report("markdown")
    assert baseline_states() == [None, None]
    assert json.loads(report("json"))["new_sites_are_exact"] is False
    run("survey", "-p", ".", "--since", "HEAD", "-o", "lane.json")
    assert re.findall(r"New sites\*\*\n\n- `(a.c:\d)", report("markdown")) == ["a.c:4"]
    assert "a.c:2:" not in report("markdown")
    assert baseline_states() == ["new", "unchanged"]


def over_budget(folder, source, compiler="gcc"):
    path = write(f"{folder}/a.c", source).resolve()
    write(f"{folder}/budgets/default.yaml", "version: 1\nflags: {}\n")
    commit()
    command = [compiler, "-Wall", "-fsyntax-only", str(path)]
    return write(f"{folder}/build.log", f"{compiler} -Wall -c {path}\n{tool(*command)}")


@pytest.mark.parametrize("form", ["github", "gitlab", "sarif"])
def test_ci_paths_start_at_the_top_of_the_repository(monkeypatch, form):
    log = over_budget("engine", "void a(void) { int x; }\n")
    write(log, log.read_text() + warning(path="/usr/include/x.h"))
    monkeypatch.chdir("engine")
    text = run("check", "build.log", "--root", ".", "--format", form, code=1).out
    assert "engine/a.c" in text
    assert "engine/budgets/default.yaml" in text


@pytest.mark.parametrize("compiler", ["gcc-12", "clang-19"])
def test_sarif_counts_columns_in_code_points(compiler):
    line = '\t(void)"é漢"; int x;'
    log = over_budget(".", f"void a(void) {{\n{line}\n}}\n", compiler)
    [sarif] = run("check", log, "--format", "sarif", code=1).json["runs"]
    assert sarif["columnKind"] == "unicodeCodePoints"
    assert (
        sarif["results"][0]["locations"][0]["physicalLocation"]["region"]["startColumn"]
        == line.index("x") + 1
    )


def test_sarif_doubles_braces():
    write_budget()
    [sarif] = run(
        "check", write_log(warning(message="'size_t' {aka 'long'}")), "--format", "sarif", code=1
    ).json["runs"]
    assert sarif["results"][0]["message"]["text"] == "'size_t' {{aka 'long'}}"
