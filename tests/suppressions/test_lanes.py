"""Suppressions are shared, so whatever is done for one lane must leave the others as they were."""

import os
import re
import shutil

import pytest
from support import BUDGET, need, run, tool, warning, warnings, write, write_budget, write_database, write_log

import warnbudget
from warnbudget.commands.suppress import suppress

LANES = """version: 2
suppress: {%s}
configs:
  old:
    compiler: clang-19
    flags: {-Wshadow-field: 1}
  new:
    compiler: clang-22
    flags: {-Wnrvo: 2}
  gcc:
    compiler: gcc-12
    flags: {-Wuseless-cast: 3}
"""
SAVE = ("--save", "--reason", "bump")


def configs():
    return warnbudget.load_configs(BUDGET)


def test_the_debt_of_every_lane_is_demoted_and_gcc_gets_a_list_that_it_takes():
    write(BUDGET, LANES % "")
    ran = run("suppress", "--demote-budgeted")
    assert ran.out.split()[:-1] == ["-Wno-error=nrvo", "-Wno-error=shadow-field", "-Wno-error=useless-cast"]
    assert "--config gcc makes a list for it" in ran.said
    for_gcc = run("suppress", "--demote-budgeted", "--config", "gcc").out.split()
    assert for_gcc[:-1] == ["-Wno-error=useless-cast"]
    assert tool("g++", "-Werror", *for_gcc, "-c", write("a.cpp", "")) == ""
    for form in ("cmake", "meson", "make"):
        texts = {
            run("suppress", "--demote-budgeted", "--format", form, "--config", config).out
            for config in configs()
        }
        assert len(texts) == 1
    assert "old (clang-19)" in run("suppress", "--config", "odd", code=2).said


@pytest.mark.parametrize("whole", [True, False])
def test_a_bump_adds_a_lane_and_keeps_the_others(whole):
    before = write(BUDGET, LANES % "") and configs()
    flag = "lifetime-safety-intra-tu-suggestions"
    log = write_log(warning(flag, error=not whole), compiler=23)
    run("suppress", log, *SAVE)
    after = configs()
    assert after["clang-23"].flags == before["new"].flags
    assert bool(after["clang-23"].bumped_from) != whole
    assert all(
        (after[name].compiler, after[name].flags) == (config.compiler, config.flags)
        for name, config in before.items()
    )
    assert list(after["old"].suppress) == [f"-W{flag}"]


def test_saving_changes_only_the_chosen_config():
    before = write(BUDGET, LANES % "") and configs()
    log = write_log(warning("vla"))
    assert "Pass --config NAME" in run("suppress", log, "--all", *SAVE, code=2).said
    run("suppress", log, "--all", "--mode", "demote", "--config", "old", *SAVE)
    assert [name for name, config in configs().items() if config.flags != before[name].flags] == ["old"]


def test_a_compiler_of_another_family_gains_a_lane_that_is_green():
    write(BUDGET, "version: 2\nconfigs:\n  new: {compiler: clang-22}\n")
    log = write_log(warning("vla"), warning("shadow", 2))
    run("suppress", log, "--flag", "vla", "--compiler", "gcc-12", *SAVE)
    run("check", write_log(warning("shadow", 2)), "--compiler", "gcc-12", "--strict")
    assert configs()["new"].flags == {}


@pytest.mark.parametrize(
    ("compiler", "kept"), [("clang-19", "clang-22"), ("gcc-12", "clang-22"), ("clang-23", "clang-23")]
)
def test_a_version_1_budget_moves_only_to_a_newer_release(compiler, kept):
    write_budget("flags: {nrvo: 1}")
    run("suppress", write_log(warning("vla")), "--all", "--mode", "demote", "--compiler", compiler, *SAVE)
    budget = warnbudget.load_budget(BUDGET)
    assert (budget.compiler.name, list(budget.suppress)) == (kept, ["-Wvla"])
    assert ("-Wvla" in budget.flags) == (kept == compiler)
    assert BUDGET.read_text().startswith("version: 1\n")


def test_another_lanes_debt_is_demoted_rather_than_hidden():
    write(BUDGET, LANES.replace("shadow-field", "shadow") % "")
    log = write_log(*warnings("shadow", 4), compiler=22)
    assert "hides its budgeted sites in old" in run("suppress", log, "--all", "--mode", "silence").said
    assert "-Wshadow is demoted" in run("suppress", log, "--all", *SAVE).said
    run("check", log)


@pytest.mark.parametrize(
    ("syntax", "mode"), [("cmake", "demote"), ("meson", "demote"), ("make", "demote"), ("flags", None)]
)
def test_debt_in_a_flag_that_gcc_lacks_is_demoted_where_the_format_keeps_that_from_gcc(syntax, mode):
    write(BUDGET, LANES % "")
    log = write_log(*warnings("shadow-field", 4), compiler=22)
    said = run("suppress", log, "--all", "--format", syntax, *SAVE).said
    assert [entry.mode for entry in configs()["old"].suppress.values()] == ([mode] if mode else [])
    assert (
        mode
        or "-Wshadow-field is left out, as silencing it would hide sites that the budget counts in old"
        in said
    )


def test_a_silenced_flag_is_not_brought_back_on_lanes_with_no_budget_for_it():
    before = write(BUDGET, LANES % "-Wvla: {}").read_bytes()
    run("suppress", write_log(warning("vla"), compiler=22), "--all", "--mode", "demote", *SAVE, code=2)
    assert BUDGET.read_bytes() == before


@pytest.mark.parametrize("recorded", ["", "-Wunused-variable: {}"])
def test_a_child_is_not_turned_on_for_a_lane_that_had_it_off(recorded):
    write(BUDGET, LANES % recorded)
    write_database(f"{need('clang++-22')} -Wall -c {write('a.cpp', 'void f() { int spare; }')}")
    options = (suppress() if recorded else suppress(warnbudget.Build("."), everything=True)).text.split()
    assert "-Wno-unused-variable" in options
    for compiler in ("clang++-19", "g++"):
        assert tool(compiler, "-Werror", *options, "-c", write("b.cpp", "static const int idle = 1;\n")) == ""


def test_verify_tries_the_configs_compilers_and_names_those_it_lacks():
    write(BUDGET, LANES % "-Wunused-variable: {}" + "  far: {compiler: clang-16}\n")
    write_database(
        f"{need('clang++-22')} -Wall -Wcomma -Werror -c {write('a.cpp', 'void f() { int spare; }')}"
    )
    said = run("suppress", "--verify", "-p", ".", "--format", "cmake", "--demote-budgeted").said
    for words in ("clang-19 ok", "clang-22 ok", "gcc-12 ok", "the config far was not tried"):
        assert words in said
    assert "gcc-12 FAILED" in run("suppress", "--verify", "-p", ".", "--demote-budgeted", code=1).said


def test_prune_needs_every_lane():
    before = write(BUDGET, LANES % "-Wunused-variable: {}, -Wvla: {}, -Wnrvo: {}").read_bytes()
    write("a.cpp", "#if __clang_major__ == 19\nvoid f() { int spare; }\n#endif\n")
    write_database(f"{need('clang++-22')} -Wall -c a.cpp")
    result = run("prune", "-p", ".", "--format", "json").json
    assert ({finding["status"] for finding in result["flags"]}, result["unproved"]) == (
        {"unknown"},
        ["old", "gcc"],
    )
    assert "gcc (gcc-12)" in run("prune", "-p", ".", "--with", need("clang++-19"), "--write", code=2).said
    assert BUDGET.read_bytes() == before
    need("g++")
    (everywhere,) = run("prune", "-p", ".").advice
    (remove,) = run(*everywhere).advice
    run(*remove)
    assert list(configs()["new"].suppress) == ["-Wunused-variable"]


@pytest.mark.parametrize(("flag", "code"), [("nrvo", 0), ("vla", 2)])
def test_prune_needs_no_lane_whose_compiler_lacks_the_flag(flag, code):
    write("a.cpp", "\n")
    for version in (19, 22):
        write_database(f"{need(f'clang++-{version}')} -Weverything -c a.cpp")
        run("init", "-p", ".", "--config", f"clang-{version}")
    write(BUDGET, re.sub(r".* build: .*\n", "", BUDGET.read_text()) + f"suppress: {{{flag}: {{}}}}\n")
    run("prune", "-p", ".", "--write", code=code)
    assert bool(configs()["clang-19"].suppress) == bool(code)


def test_debug_and_release_of_one_compiler_are_two_lanes():
    write(
        BUDGET,
        "version: 2\nsuppress: {unused-variable: {}, vla: {}}\nconfigs:\n  debug: {compiler: clang-22}\n  release: {compiler: clang-22}\n",
    )
    write("a.cpp", "#include <assert.h>\nvoid f() { int checked = 1; assert(checked); }\n")
    for folder, options in (("debug", "-g"), ("again", "-g"), ("release", "-DNDEBUG")):
        write_database(f"{need('clang++-22')} -Wall {options} -c ../a.cpp", directory=folder)
    run("prune", "-p", "debug", "-p", "again", "--with", "clang++-22", "--write", code=2)
    result = run("prune", "-p", "debug", "-p", "release", "--write", "--format", "json").json
    assert (result["removed"], result["flags"][0]["needed_on"]) == (["-Wvla"], ["clang-22 in release"])


@pytest.mark.parametrize(("option", "code"), [("-DWITH_THREADS", 0), ("-m32", 0), ("-Wextra", 2)])
def test_configs_that_name_no_folder_need_builds_that_compile_different_code(option, code):
    configs = "{one: {compiler: clang-22}, two: {compiler: clang-22}}"
    write(BUDGET, f"version: 2\nsuppress: {{vla: {{}}}}\nconfigs: {configs}\n")
    write("a.c", "extern int a;\n")
    for folder, options in (("plain", ""), ("other", option)):
        write_database(f"{need('clang-22')} -Wall {options} -c ../a.c", directory=folder)
    run("prune", "-p", "plain", "-p", "other", "--write", code=code)
    assert ("vla" in BUDGET.read_text()) == bool(code)


def test_prune_does_not_name_the_lane_that_it_was_given_as_missing():
    write("a.c", "void f(void) { int spare; }\n")
    for lane, options in (("debug", "-g"), ("release", "-O2 -DNDEBUG")):
        write_database(f"{need('clang-19')} -Wall {options} -c ../a.c", directory=lane)
        run("init", "-p", lane, "--config", lane)
    write(BUDGET, BUDGET.read_text() + "suppress: {vla: {}}\n")
    shutil.rmtree("debug")
    assert (
        "nothing was compiled for debug (clang-19)." in run("prune", "-p", "release", "--write", code=2).said
    )


def test_verify_after_an_upgrade_of_rocm_does_not_take_a_bare_clang_for_the_old_hipcc():
    write("new/clang++-15", f'#!/bin/sh\nexec {need("clang++-19")} "$@"\n').chmod(0o755)
    write("a.cpp", "__attribute__((device)) static void a(int* p) { p[1] = 0; }\n")
    options = "-Werror -Weverything -Wno-c++98-compat -Wno-unused-function -Wno-unused-command-line-argument"
    write_database(f"{need('hipcc')} --offload-arch=gfx90a {options} -c a.cpp")
    run("init", "-p", ".", "--config", "rocm-5")
    upgraded = {"HIP_CLANG_PATH": os.path.abspath("new")}
    said = run("suppress", "-p", ".", *SAVE, "--format", "cmake", "--verify", env=upgraded).said
    assert "clang-19 ok" in said
    assert "clang++-15" not in said
    assert list(configs()["rocm-5"].suppress) == ["-Wunsafe-buffer-usage"]


def test_clang_gets_the_demotions_of_a_gcc_lane_since_it_may_compile_some_of_that_lanes_files():
    lanes = "clang: {compiler: clang-19}, mixed: {compiler: gcc-12, flags: {shadow: 1}}"
    write(BUDGET, f"version: 2\nconfigs: {{{lanes}}}\n")
    run("suppress", "--demote-budgeted", "--format", "make", "-o", "quiet.mk")
    write("a.c", "int n; int f(int n) { return n; }\n")
    write("Makefile", "CFLAGS = -Wshadow -Werror\ninclude quiet.mk\nall: a.o\n")
    assert "[-Wshadow]" in tool("make", f"CC={need('clang-19')}")
