"""No proposal silences a likely bug or a regrouped flag unasked, or hides a site that a lane counts."""

from pathlib import Path

import pytest
from support import (
    BUDGET,
    need,
    read,
    run,
    tool,
    warning,
    warnings,
    write,
    write_budget,
    write_database,
    write_log,
)

import warnbudget

BUG, NOISE = "lifetime-safety-use-after-free", "lifetime-safety-intra-tu-suggestions"
SAVE = ("--save", "--reason", "LLVM 23")
SIGNEDNESS = 'int printf(const char *, ...);\nvoid a(unsigned u) { printf("%d", u); }\n'


def modes():
    config = next(iter(warnbudget.load_configs(BUDGET).values()))
    return {flag[2:]: entry.mode for flag, entry in config.suppress.items()}


@pytest.mark.parametrize(
    ("options", "mode"),
    [
        ([], "demote"),
        (["--all"], "demote"),
        (["--all", "--mode", "silence"], "demote"),
        (["--flag", "lifetime-safety-all"], "demote"),
        (["--format", "mappings"], None),
        (["--scope", "file"], None),
        (["--flag", BUG, "--flag", NOISE], "silence"),
    ],
)
def test_a_likely_bug_is_silenced_only_by_name(options, mode):
    write_budget()
    said = run("suppress", write_log(warning(BUG), warning(NOISE, 2), compiler=23), *options, *SAVE).said
    assert (modes().get(BUG), modes()[NOISE]) == (mode, "silence")
    assert "likely bugs" in said


def test_a_noisy_group_is_not_silenced_over_a_member_that_is_a_likely_bug():
    write_budget()
    log = write_log(warning("tautological-compare"), warning("tautological-overlap-compare", 2), compiler=23)
    assert "would also hide -Wtautological-overlap-compare" in run("suppress", log, "--all", *SAVE).said
    assert set(modes().values()) == {"demote"}


def test_a_failed_log_gets_the_build_going_and_hides_no_bug():
    write_budget()
    assert "no number yet" in run("suppress", write_log(warning(BUG, error=True), compiler=23), *SAVE).said
    assert modes() == {BUG: "demote"}
    run("check", write_log(warning(BUG), compiler=23), code=1)


@pytest.mark.parametrize(
    ("debt", "printed"),
    [("unused-result", "unused-value"), ("unsafe-buffer-usage", "unsafe-buffer-usage")],
    ids=["regrouped", "wider"],
)
def test_the_lanes_own_debt_stays_counted(debt, printed):
    write_budget(f"flags: {{{debt}: 2}}", "clang-19")
    run("suppress", write_log(*warnings(printed, 20), compiler=23), *SAVE)
    assert modes() == {printed: "demote"}


@pytest.mark.parametrize("named", [[], ["--flag", "format-signedness"]])
def test_sites_that_the_old_compiler_prints_under_another_flag_stay_counted(named):
    options = ["-Wformat", "-Wformat-signedness", "-Werror", "-c", write("a.c", SIGNEDNESS)]
    write_database(f"{need('clang-19')} {' '.join(map(str, options))}")
    run("init", "-p", ".", "--config", "old")
    run("suppress", "-p", ".", "--compiler", need("clang-23"), *named, *SAVE)
    ours = run("suppress", "--demote-budgeted").out.split()
    assert list(read(tool("clang-19", *options, *ours)).by_flag()) == ["-Wformat"]
    assert list(read(tool("clang-23", *options, *ours)).by_flag()) == ["-Wformat-signedness"]
    run("check", "--all-lanes")


def test_in_place_leaves_a_likely_bug_in_sight():
    write("lib.h", "inline int f() { int x; int spare; return x; }\n")
    write_database(
        f"{need('clang++-22')} -Wall -c {write('a.cpp', '#include <lib.h>')}".replace(" -c", " -I. -c")
    )
    assert "-Wuninitialized is left out" in run("suppress", "--in-place", "-p", ".").said
    assert "uninitialized" not in Path("lib.h").read_text()
    assert "unused-variable" in Path("lib.h").read_text()


def test_after_a_bump_the_old_compiler_and_gcc_still_build_under_werror():
    write("a.c", SIGNEDNESS + '#include "vendor/v.h"\nvoid b(void) { int spare; }\n')
    write("vendor/v.h", "static int set;\nvoid v(void) { set = 1; }\n")
    write("Makefile", "CFLAGS = -Wall -Wformat-signedness -Werror\ninclude suppressions.mk\nall: a.o\n")
    for lane, compiler in (("clang", "clang-19"), ("gcc", "gcc")):
        write_database(f"{need(compiler)} -Wall -Wformat-signedness -Werror -c ../a.c", directory=lane)
    run("init", "--lane", "clang=clang", "--lane", "gcc=gcc")
    write(BUDGET, BUDGET.read_text() + "ignore: [vendor]\n")
    run("bump", need("clang-23"), "--reason", "LLVM 23")
    for compiler in ("clang-19", "clang-23", "gcc"):
        assert "-Wunused-variable" in tool("make", "-B", f"CC={compiler}")
