"""Each job of a pull request writes a snapshot, and one check judges them all."""

import json
from pathlib import Path

from commands.lanes_project import adopt, numbers
from support import BUDGET, commit, run, unused, write, write_log

LANES = ("debug", "release", "gcc")
SNAPSHOTS = [f"{name}.json" for name in LANES]


def a_change_with_a_new_site_in_release():
    write(".gitignore", "*.json\n*.log\n")
    write("h.h", "int size(void);\n")
    body = '#include "h.h"\nint old(long n) { return n; }%s\n#ifdef NDEBUG\nint fresh(void) { return size(); }\n#endif\n'
    write("a.c", body % "")
    adopt("-Wshorten-64-to-32")
    commit()
    write("h.h", "long size(void);\n")
    write("a.c", body % " // a comment")
    for name in LANES:
        run("survey", "--config", name, "--since", "HEAD", "-o", f"{name}.json")


def test_snapshots_know_their_lanes_and_their_exact_new_sites():
    a_change_with_a_new_site_in_release()
    assert json.loads(Path("release.json").read_text())["config"] == "release"
    for options in ([], ["--since", "HEAD"], ["--fail-on-new"]):
        lanes = run("check", *SNAPSHOTS, *options, "--format", "json", code=1).json["lanes"]
        new = {lane["config"]: [site["line"] for site in lane["new_sites"]] for lane in lanes}
        assert new == {"debug": [], "release": [4], "gcc": []}


def test_a_snapshot_is_never_taken_for_another_lane():
    a_change_with_a_new_site_in_release()
    assert "surveyed for the config debug" in run("update", "--lane", "release=debug.json", code=2).said
    assert "does not say which lane" in run("check", *SNAPSHOTS, write_log(), code=2).said
    run("check", "debug.json", "gcc.json")
    assert "release" in run("check", "debug.json", "gcc.json", "--all-lanes", code=4).said
    run("update", *SNAPSHOTS, "--accept-all", "--reason", "the size is a long now")
    assert numbers("-Wshorten-64-to-32") == {"debug": 1, "release": 2}


def test_since_shows_how_the_change_loosens_the_budget():
    unused("a.c", "idle")
    adopt()
    commit()
    run("check", "--since", "HEAD", "--fail-on-raise")
    write(BUDGET, BUDGET.read_text() + 'ignore: ["**"]\n')
    loosened = run("check", "--since", "HEAD", "--format", "json").json["loosened"]
    assert [change["kind"] for change in loosened] == ["ignored"]
    assert "**" in run("check", "--since", "HEAD", "--fail-on-raise", code=1).out
    assert "needs --since" in run("check", "--fail-on-raise", code=2).said
