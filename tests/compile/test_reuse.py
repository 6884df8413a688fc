"""One compile serves every later question that it can answer, counted as runs of the compiler."""

import os
from dataclasses import replace
from pathlib import Path

import pytest
from compile.building import ask, exact, next_tick, script, spare
from support import need, write, write_database

from warnbudget.compile.job import Goal
from warnbudget.project.lanes.build import Build

BOTH = pytest.mark.parametrize("compiler", ["clang-19", "gcc"])


def counting(compiler):
    return script("cc", f'case "$*" in *a.c*) echo >> {Path.cwd()}/runs;; esac\nexec {need(compiler)} "$@"')


def runs_for(contents=None, goal=Goal.WARNINGS):
    """How often the compiler ran on a.c, and the outcome."""
    next_tick()
    write("runs", "")
    build = Build(".")
    edited = {os.path.abspath(path): text.encode() for path, text in (contents or {}).items()}
    with build.session() as session:
        [outcome] = session.compile(
            build.database().entries, replace(build.overrides(), contents=edited), goal
        )
    assert outcome.compiled
    return len(Path("runs").read_text()), outcome


@BOTH
@pytest.mark.parametrize("include", ["h.h", "deep/up.h", "{top}/lib/h.h", "alias.h"])
def test_an_edit_with_its_code_costs_no_extra_run_and_serves_the_check_after_it(compiler, include):
    write("lib/h.h", "\n")
    write("lib/deep/up.h", '#include "../h.h"\n')
    os.symlink("lib/h.h", "alias.h")
    write("a.c", f'#include "{include.format(top=Path.cwd())}"\n')
    write_database(f"{counting(compiler)} -Wall -I{Path.cwd()}/lib -c a.c")
    assert runs_for()[0] == 1
    assert runs_for(goal=Goal.CODE)[0] == 1
    # gcc's options for the code change its warnings, so it needs a run for each.
    runs, outcome = runs_for({"lib/h.h": spare("h")}, goal=Goal.CODE)
    assert (runs, len(outcome.records)) == (2 if compiler == "gcc" else 1, 1)
    write("lib/h.h", spare("h"))
    assert (runs_for(goal=Goal.CODE)[0], exact().compiled) == (0, 0)


@BOTH
def test_an_edit_of_a_unit_that_was_never_compiled_is_one_run(compiler):
    write("a.c", "#include <stddef.h>\n")
    write_database(f"{counting(compiler)} -Wall -c {Path.cwd()}/a.c")
    assert runs_for({"a.c": "#include <stddef.h>\n" + spare("a")})[0] == 1


def test_code_with_a_back_end_warning_does_not_stand_for_a_syntax_only_check():
    write("a.c", "struct S { char c; int n; };\nvoid f(struct S *s) { s->c = 1; }\n")
    write_database(f"{counting('clang-19')} -Wpadded -c a.c")
    assert len(runs_for(goal=Goal.CODE)[1].records) == 1
    assert exact().compiled == 1


@pytest.mark.parametrize(("old", "source"), [("clang++-19", "a.cpp"), ("clang-19", "a.c"), ("g++", "a.cpp")])
def test_another_compiler_serves_the_folder_once_it_is_configured_with_that_one(old, source):
    write(source, spare("a"))
    write_database(f"{need(old)} -Wall -Werror -c {source}")
    assert ask(compiler=need("clang++-22")).compiled == 1
    new = "clang-22" if source == "a.c" else "clang++-22"
    write_database(f"{need(new)} -Wall -Werror -Wno-error=unused-variable -c {source}")
    assert exact().compiled == 0


@BOTH
def test_an_edit_that_only_cpath_reaches(compiler):
    write("sdk/h.h", "\n")
    write("a.c", "#include <h.h>\n")
    write_database(f"CPATH={Path.cwd()}/sdk {counting(compiler)} -Wall -c a.c")
    assert [site.path for site in runs_for({"sdk/h.h": spare("h")})[1].snapshot.sites] == ["sdk/h.h"]
