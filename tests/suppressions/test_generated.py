"""The files under `generate`: recorded once, written with the budget, and never over a file of the user's."""

from pathlib import Path

import pytest
from support import (
    BUDGET,
    DATA,
    build_log,
    commit,
    need,
    run,
    tool,
    warning,
    write,
    write_budget,
    write_database,
    write_log,
)

from warnbudget.project.project import Project
from warnbudget.project.suppressing.generated_files import drifted
from warnbudget.suppressions.formats.table import FORMATS

ENTRIES = "flags: {vla: {max: 1, reason: old}}\nsuppress: {shadow: {reason: old}, nrvo: {paths: [a], reason: old}}\n"


def remember(form="cmake", path="cmake/quiet.cmake", *options, code=0):
    return run(
        "suppress", "--demote-budgeted", "--format", form, "-o", path, "--remember", *options, code=code
    )


def edit_budget(old, new):
    write(BUDGET, BUDGET.read_text().replace(old, new))


def test_every_command_that_changes_the_budget_writes_the_file():
    write_budget(ENTRIES)
    write("CMakeLists.txt", "project(p)\n")
    assert "Wrote cmake/quiet.cmake. Add `include(cmake/quiet.cmake)` to the build." in remember().said
    assert "cmake/quiet.cmake is up to date" in remember().said
    assert "Wrote cmake/quiet.cmake" in run("update", write_log(compiler=22)).said
    assert "vla" not in Path("cmake/quiet.cmake").read_text()
    saved = run("suppress", write_log(warning("comma"), compiler=22), "--all", "--save", "--reason", "noise")
    assert "Wrote cmake/quiet.cmake" in saved.said
    assert "-Wno-comma" in Path("cmake/quiet.cmake").read_text()
    assert drifted(Project.open()) == ()


@pytest.mark.parametrize("form", sorted(FORMATS.keys() - {"pragma-pop"}))
def test_a_new_reason_or_date_is_no_drift_and_a_new_flag_is(form):
    write_budget(ENTRIES)
    remember(form, "quiet")
    edit_budget("reason: old", "reason: new, expires: 2999-01-01")
    assert drifted(Project.open()) == ()
    run("suppress", "--demote-budgeted", "--format", form, "-o", "quiet", "--check")
    edit_budget("shadow", "comma")
    assert drifted(Project.open()) == ("quiet",)
    log = write_log(warning("vla"), compiler=22)
    run("check", log, code=1)
    run("update", log)
    run("check", log)


@pytest.mark.parametrize(
    ("saved", "has_drifted"),
    [
        (lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(), False),
        (lambda text: text.rstrip(), False),
        (lambda text: text + "add_compile_options(-w)\n", True),
        (lambda text: "", True),
    ],
)
def test_the_file_as_people_save_it(saved, has_drifted):
    write_budget(ENTRIES)
    remember()
    write("cmake/quiet.cmake", saved(Path("cmake/quiet.cmake").read_text()))
    assert bool(drifted(Project.open())) == has_drifted


@pytest.mark.parametrize("form", ["cmake", "meson", "make", "mappings"])
def test_a_file_of_release_0_2_0_is_left_alone_until_its_suppressions_change(form):
    write_budget(f"{ENTRIES}generate: [{{path: quiet, format: {form}, demote_budgeted: true}}]\n")
    released = write("quiet", (DATA / f"generated-0.2.0/{form}.txt").read_bytes()).read_bytes()
    assert drifted(Project.open()) == ()
    run("update", write_log(warning("vla"), compiler=22))
    assert Path("quiet").read_bytes() == released
    edit_budget("paths: [a]", "paths: [b]") if form in ("cmake", "mappings") else edit_budget(
        "shadow", "comma"
    )
    assert drifted(Project.open()) == ("quiet",)


@pytest.mark.parametrize(
    ("form", "content"),
    [("cmake", "add_compile_options(-Wall)\n"), ("rsp", "-Wno-shadow\n"), ("json", '{"version": 1, "a": 2}')],
)
def test_a_hand_written_file_is_never_replaced(form, content):
    before = write_budget(f"{ENTRIES}generate: [{{path: mine.txt, format: {form}}}]\n").read_bytes()
    write("mine.txt", content)
    assert "did not write that file" in run("update", write_log(compiler=22), code=2).said
    assert (Path("mine.txt").read_text(), BUDGET.read_bytes()) == (content, before)


@pytest.mark.parametrize(
    ("form", "name", "content"),
    [
        ("cmake", "cmake/warnings.cmake", "add_compile_options(-Wall -Wextra)\n"),
        ("make", "warnings.mk", "CFLAGS += -Wall\n"),
        ("mappings", "suppressions.txt", "[unused]\nsrc:vendor/*\n"),
        ("rsp", "warnings.rsp", "-Wno-shadow\n"),
        ("json", "settings.json", '{"a": 1}'),
    ],
)
def test_o_does_not_replace_a_hand_written_file(form, name, content):
    write_budget(ENTRIES)
    write(name, content)
    assert "did not write" in run("suppress", "--format", form, "-o", name, code=2).said
    assert Path(name).read_text() == content


@pytest.mark.parametrize("options", [[], ["--compiler", "clang-19"]])
def test_o_replaces_its_own_list(options):
    for flag in ("shadow", "comma"):
        write_budget(f"suppress: {{{flag}: {{}}}}")
        run("suppress", "--format", "rsp", "-o", "quiet.rsp", *options)
        assert f"-Wno-{flag}" in Path("quiet.rsp").read_text()


@pytest.mark.parametrize(
    ("left_in_folder", "form"), [("CMakeCache.txt", "cmake"), ("meson-info/x", "meson"), ("a.o", "make")]
)
def test_of_several_build_systems_the_one_that_configured_the_folder_is_suggested(left_in_folder, form):
    for name in ("CMakeLists.txt", "meson.build", "Makefile", "out/compile_commands.json"):
        write(name, "")
    write(f"out/{left_in_folder}", "")
    write_budget("build: out")
    assert Project.open().generated_file().format == form


def test_a_remembered_file_that_git_ignores_is_pointed_out():
    write_budget(ENTRIES)
    write(".gitignore", "*.cmake\n")
    commit()
    assert "`git add -f cmake/quiet.cmake`" in remember().said
    tool("git", "add", "-f", "cmake/quiet.cmake")
    assert "git ignores" not in remember().said


def test_nothing_is_written_outside_the_root(here, tmp_path):
    write_budget(ENTRIES)
    assert "inside the project's root" in remember("cmake", "../quiet.cmake", code=2).said
    Path("link").symlink_to(tmp_path)
    before = write_budget(f"{ENTRIES}generate: [{{path: link/quiet.cmake, format: cmake}}]\n").read_bytes()
    assert "outside the project's root" in run("update", "-", stdin=build_log(compiler=22), code=2).said
    assert (list(tmp_path.glob("*.cmake")), BUDGET.read_bytes()) == ([], before)


def test_only_a_file_that_the_budget_alone_gives_is_remembered():
    before = write_budget(ENTRIES).read_bytes()
    assert "--save" in remember("cmake", "quiet", write_log(warning("comma")), "--all", code=2).said
    assert "cannot record --compiler" in remember("flags", "quiet", "--compiler", "clang-19", code=2).said
    run("suppress", "--remember", code=2)
    assert (Path("quiet").exists(), BUDGET.read_bytes()) == (False, before)


def test_the_path_is_from_the_root_wherever_the_command_runs(monkeypatch):
    write_budget(ENTRIES)
    monkeypatch.chdir(write("src/a.c", "").parent)
    remember("make", "quiet.mk")
    assert [entry.path for entry in Project.open().configs.shared.generate] == ["src/quiet.mk"]


@pytest.mark.parametrize("still_in_vendor", [True, False])
def test_a_flag_that_is_paid_off_stays_demoted_while_it_warns_in_ignored_paths(still_in_vendor):
    write("a.c", "void a(void) { int spare; }\n")
    write("vendor/b.c", "void b(void) { int spare; }\n" if still_in_vendor else "extern int b;\n")
    write("Makefile", f"CC = {need('gcc')}\nCFLAGS = -Wall -Werror\ninclude quiet.mk\nall: a.o vendor/b.o\n")
    write_database("gcc -Wall -Werror -c a.c", "gcc -Wall -Werror -c vendor/b.c")
    run("init", "-p", ".", "--ignore", "vendor")
    remember("make", "quiet.mk")
    write("a.c", "extern int a;\n")
    run("update")
    tool("make")
    assert ("unused-variable" in Path("quiet.mk").read_text()) == still_in_vendor
    run("check", "--strict")
