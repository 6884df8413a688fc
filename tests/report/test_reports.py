import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from support import LOG_22, LOG_23, REPOSITORY, run, warning, warnings, write, write_budget, write_log

from warnbudget.report.ci import sarif

FORMATS = ["terminal", "json", "github", "markdown", "sarif", "gitlab", "junit", "html"]
HOSTILE = "::error::x ##[error]y <script>alert(1)</script> [link](http://x) `|` @team \x1b]0;title\x07 \x08 100% [/opt] :100:"


def report(form, *options, code=1):
    return run("check", "build.log", "--format", form, *options, code=code).out


@pytest.fixture
def hostile():
    write_budget()
    site = {
        "flag": "-Wshadow",
        "line": 1,
        "column": 1,
        "occurrences": 1,
        "message": f"=1+1\n{HOSTILE}",
        "source": HOSTILE,
    }
    sites = [site | {"path": path} for path in ("::stop-commands::x", "a,b:c%.cpp", "\ud800<b>.h")]
    write(
        "build.log",
        json.dumps({"version": 1, "complete": False, "incomplete_because": [HOSTILE], "sites": sites}),
    )


@pytest.mark.usefixtures("hostile")
@pytest.mark.parametrize("form", FORMATS)
def test_log_text_never_acts_in_a_terminal_or_a_ci_log(form):
    text = report(form)
    assert not re.search(r"[\x00-\x08\x0b-\x1f]|##\[", text)
    commands = re.findall(r"(?m)^\s*::\S*", text)
    assert commands == (["::notice", "::error", "::error", "::error"] if form == "github" else [])


@pytest.mark.usefixtures("hostile")
def test_log_text_stays_text_in_each_syntax():
    assert "file=a%2Cb%3Ac%25.cpp," in report("github")
    rendered = MarkdownIt("commonmark").enable("table").render(report("markdown"))
    assert not re.search("<script|<a |<b>", rendered)
    assert "<script>alert" in ElementTree.fromstring(report("junit")).find(".//failure").text
    rows = list(csv.DictReader(io.StringIO(run("parse", "build.log", "--format", "csv").out)))
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "-", "+", "@"))]
    assert rows[0]["message"].startswith("'=1+1")


def test_one_read_writes_every_report_and_none_changes_the_exit_code():
    run("init", LOG_22)
    options = [f"--report={form}=out/{form}" for form in FORMATS] + ["--report=json=/proc/none/x"]
    ran = run("check", "-", *options, stdin=LOG_23.read_bytes(), code=3)
    assert ran.out.startswith("AVALANCHE")
    assert "cannot write" in ran.err
    assert all("lifetime-safety" in Path("out", form).read_text() for form in FORMATS)
    run("check", LOG_22, "--report", "pdf=x", code=2)


def test_github_puts_new_sites_first_and_counts_the_rest():
    write_budget()
    baseline = write_log(*warnings("shadow", 5), name="old.log")
    write_log(*warnings("nrvo", 30), *warnings("shadow", 6))
    lines = report("github").splitlines()
    assert sum(line.startswith("::error") for line in lines) == 10
    assert "26 more sites left out" in lines[-1]
    write_log(*warnings("shadow", 6))
    assert re.findall(r"line=(\d+)", report("github", "--baseline", baseline)) == ["6"]


def test_sarif(monkeypatch):
    write_budget("flags: {nrvo: 3}")
    write_log(
        *warnings("nrvo", 3),
        warning("shadow", path="my dir/a.h"),
        "warning: odd [-Wunknown-warning-option]\n",
    )
    [whole] = json.loads(report("sarif"))["runs"]
    uris = {each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in whole["results"]}
    assert uris == {"a.cpp", "my%20dir/a.h", "budgets/default.yaml"}
    assert {rule["id"] for rule in whole["tool"]["driver"]["rules"]} == {
        each["ruleId"] for each in whole["results"]
    }
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    [cut] = json.loads(report("sarif"))["runs"]
    assert [each["level"] for each in cut["results"]] == ["error", "error"]
    assert "3 sites left out" in str(cut["invocations"])


@pytest.mark.usefixtures("hostile")
def test_sarif_is_valid_against_the_oasis_schema():
    schema = REPOSITORY.parent / "shared/sarif-schema-2.1.0.json"
    if not schema.exists():
        pytest.skip("the OASIS schema is not beside the checkout")
    assert (
        list(
            jsonschema.Draft7Validator(json.loads(schema.read_text())).iter_errors(
                json.loads(report("sarif"))
            )
        )
        == []
    )


def test_gitlab_fingerprints_are_unique_and_survive_a_shift():
    write_budget()
    found = []
    for shift in (0, 40):
        write_log(*(warning("shadow", line + shift, message="m", source="same line") for line in (1, 2, 3)))
        found.append({entry["fingerprint"] for entry in json.loads(report("gitlab"))})
    assert found[0] == found[1]
    assert len(found[0]) == 3


def test_junit_has_a_case_for_each_flag_and_is_never_empty():
    def cases(code):
        root = ElementTree.fromstring(report("junit", code=code))
        return {case.get("name"): case.findtext("failure") for case in root.iter("testcase")}

    write_budget("flags: {nrvo: 1}")
    write_log(warning("nrvo"), warning("shadow"))
    assert cases(1) == {"-Wnrvo": None, "-Wshadow": "-Wshadow: 1 site, budget 0 (code)\na.cpp:1:5: about v1"}
    write_budget()
    write_log()
    assert list(cases(0).values()) == [None]
    write("build.log", "")
    assert "nothing was compiled" in cases(4)["the log is complete"]


def test_a_huge_failure_fits_one_screen_and_one_comment():
    write_budget("suppress: {nrvo: {expires: 2020-01-01}}")
    path = "deep/" * 20 + "file-with-hyphens.hpp"
    write_log(
        *(
            each
            for flag in range(200)
            for each in warnings(f"from-trunk-{flag}", 3, path, message="long " * 99, error=True)
        )
    )
    lines = report("terminal", code=3).splitlines()
    assert len(lines) <= 40
    assert lines[-1].startswith("  warnbudget ")
    assert all(len(line) <= 80 or path in line for line in lines)
    assert any(path in line for line in lines)
    comment = report("markdown", code=3)
    assert len(comment) < 65_536
    assert "more left out" in comment
