import os
from pathlib import Path

import pytest
from compile.building import Answer, ask, next_tick, spare
from support import commit, need, tool, write, write_database

from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.build_lane import open_build, open_session
from warnbudget.project.project import Project
from warnbudget.project.warnings.from_build import warnings_before
from warnbudget.project.warnings.inputs import Input
from warnbudget.vcs.changes import since


def configure(compiler, options=""):
    sources = sorted(Path("src").glob("*.c"))
    commands = (
        f"{need(compiler)} -Wall -I../inc -I. {options} -o {source.stem}.o -c {source.absolute()}"
        for source in sources
    )
    write_database(*commands, directory="build")


def then():
    next_tick()
    reports = []
    project, build = Project.open(), Build("build", progress=reports.append)
    with open_session(project, build) as session:
        lane = open_build(project, session, Input(build=build, project=project))
        snapshot = warnings_before(lane, since("main", project.roots), "Before")
    last = [report for report in reports if report.title == "Before"][-1]
    return Answer(snapshot, compiled=last.compiled, cached=last.cached)


def leave_main():
    tool("git", "init", "-q", "-b", "main")
    write(".git/info/exclude", "build\n")
    commit()
    tool("git", "checkout", "-qb", "change")


def tree():
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
def test_it_is_the_old_build_and_costs_what_the_change_reaches(compiler):
    write("inc/h.h", spare("h"))
    write("src/a.c", "#include <h.h>\n#include <generated.h>\n")
    write("src/b.c", spare("b"))
    write("build/generated.h", spare("generated"))
    configure(compiler)
    leave_main()
    old = ask(path="build", cache=False).snapshot
    write("inc/h.h", "\n")
    tool("git", "add", "inc")
    write("inc/generated.h", "\n")
    ask(path="build")
    before = tree()
    answer = then()
    assert (answer.snapshot, answer.compiled, answer.cached, tree()) == (old, 1, 1, before)
    assert then().compiled == 0


def test_added_removed_and_renamed_files():
    write("inc/gone.h", spare("h"))
    write("src/moved.c", "#include <gone.h>\n" + spare("moved") + "int a;\nint b;\nint c;\n")
    write("src/removed.c", spare("quite_another_name").replace("spare", "never_used_anywhere"))
    write("src/for_windows.c", "#include <windows.h>\n")
    leave_main()
    write("src/renamed.c", Path("src/moved.c").read_text().partition("\n")[2])
    write("src/added.c", "void added(void) {\nint x;\n}\n")
    for name in ("inc/gone.h", "src/moved.c", "src/removed.c", "src/for_windows.c"):
        os.remove(name)
    configure("clang-19")
    answer = then()
    assert (answer.sites, answer.snapshot.complete) == (
        ["inc/gone.h:1", "src/moved.c:2", "src/removed.c:1"],
        True,
    )


def test_a_submodule(monkeypatch):
    write("inc/h.h", spare("h"))
    with monkeypatch.context() as inside:
        inside.chdir("inc")
        commit()
    write("src/a.c", "#include <h.h>\n")
    configure("gcc")
    leave_main()
    write("inc/h.h", "\n")
    assert (then().sites, ask(path="build").sites) == (["inc/h.h:1"], [])


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("@../options", "-w\n"),
        ("--config ../options", "-w\n"),
        ("--warning-suppression-mappings=../options", "[unused]\nsrc:*\n"),
    ],
)
def test_a_file_of_options_is_taken_as_it_was(option, text):
    write("options", text)
    write("src/a.c", spare("a"))
    configure("clang-22", option)
    leave_main()
    write("options", "\n")
    assert (ask(path="build").sites, then().sites) == (["src/a.c:1"], [])
