import pytest
from support import BUDGET, LOG_22, LOG_23, LOG_WERROR, run, warning, warnings, write, write_budget, write_log

import warnbudget
from warnbudget.budget.model import Allowance


def budget():
    return warnbudget.load_budget(BUDGET)


def counts():
    return {flag: allowance.total for flag, allowance in budget().flags.items()}


def test_init_never_overwrites_unasked_or_writes_from_a_failed_build():
    run("init", LOG_WERROR, code=4)
    assert not BUDGET.exists()
    run("init", LOG_22)
    assert (budget().compiler.name, budget().units, counts()["-Wunused-parameter"]) == ("clang-22", 5, 2)
    assert "--force" in run("init", LOG_23, code=2).err
    run("init", LOG_23, "--force")
    assert budget().compiler.name == "clang-23"


def test_init_says_what_naming_a_compiler_would_add():
    assert "with --compiler" in run("init", write_log()).said
    run("check", "build.log")


def test_per_file():
    paths = ["a.h", "sub/a.h", "odd [1]*.h"]
    driver = "clang: warning: unused [-Wunused-command-line-argument]\n"
    log = write("build.log", "".join(warning("shadow", 1, path) for path in paths) + driver)
    run("init", log, "--per-file")
    assert budget().flags["-Wshadow"].paths == {"/a.h": 1, "/sub/a.h": 1, "/odd \\[1\\]\\*.h": 1}
    run("check", log, "--strict")
    moved = write_log(warning("shadow", 1, "new/a.h"), name="moved.log")
    run("check", moved, code=1)
    run("update", moved, "--accept", "shadow", "--reason", "moved")
    assert budget().flags["-Wshadow"].paths == {
        "/a.h": 0,
        "/sub/a.h": 0,
        "/odd \\[1\\]\\*.h": 0,
        "/new/a.h": 1,
    }


def test_update_only_lowers():
    write_budget("flags: {shadow: 5, nrvo: 1, padded: 2}")
    log = write_log(*warnings("shadow", 3), *warnings("nrvo", 2))
    before = BUDGET.read_bytes()
    assert "-Wshadow: 5 -> 3" in run("update", log, "--dry-run").out
    assert BUDGET.read_bytes() == before
    assert "still over budget: -Wnrvo" in run("update", log).said
    assert counts() == {"-Wshadow": 3, "-Wnrvo": 1, "-Wpadded": 0}


def test_accept_needs_a_reason_and_a_flag_that_is_there():
    write_budget()
    log = write_log(warning("shadow"), warning("nrvo"))
    run("update", log, "--accept", "-Wshadow", code=2)
    assert "Did you mean -Wshadow?" in run("update", log, "--accept", "shadw", "--reason", "x", code=2).err
    run("update", log, "--accept", "shadow", "--reason", "x", "--expires", "2001-01-01", code=2)
    run("update", log, "--accept", "-Wshadow", "--reason", "old: code", "--expires", "2999-01-01")
    assert list(budget().flags) == ["-Wshadow"]
    assert (budget().flags["-Wshadow"].reason, budget().flags["-Wshadow"].expires.year) == ("old: code", 2999)


@pytest.mark.parametrize("options", [[], ["--accept-new", "--reason", "x"], ["--accept-units"]])
def test_update_never_writes_from_a_log_that_proves_nothing(options):
    run("init", LOG_22)
    before = BUDGET.read_bytes()
    muted = write("muted.log", "".join(f"cc -w -c {n}.c\n" for n in range(5)))
    for log in (LOG_WERROR, muted, write("empty.log", ""), write("half.log", LOG_22.read_text()[:900])):
        run("update", log, *options, code=4)
    assert BUDGET.read_bytes() == before


def test_an_entry_that_falls_to_0_stays_with_its_reason_and_comment():
    entry = "flags:\n  -Wshadow:\n    max: {}  # see the wiki\n    reason: legacy\n    expires: 2001-01-01\n"
    write_budget(entry.format(2))
    run("update", write_log())
    assert BUDGET.read_text().endswith(entry.format(0))
    run("check", "build.log", "--strict")


def test_units_grow_freely_and_shrink_only_when_accepted():
    write_budget("units: 20\nflags: {shadow: 5}")
    assert "--accept-units" in run("update", write_log(units=19), code=4).err
    run("update", "build.log", "--accept-units")
    assert (budget().units, counts()) == (19, {"-Wshadow": 0})
    run("update", write_log(units=25))
    assert budget().units == 25


def test_another_compiler_needs_accept_new():
    run("init", LOG_22)
    assert "--accept-new" in run("update", LOG_23, code=2).err
    run(
        "update",
        write("gcc.log", "gcc -c a.c\n" * 5 + warning(message="unused ‘x’")),
        "--accept-units",
        code=2,
    )
    run("update", LOG_23, "--accept-new", "--reason", "LLVM 23")
    assert budget().compiler.name == "clang-23"
    assert budget().flags["-Wlifetime-safety-cross-tu-suggestions"] == Allowance(3, reason="LLVM 23")
    run("check", LOG_23, "--strict")


def test_accept_new_leaves_the_compiler_when_it_cannot_tell_and_leaves_a_regression():
    write_budget()
    assert (
        "--compiler" in run("update", write_log(warning("from-trunk")), "--accept-new", "--reason", "x").err
    )
    assert (budget().compiler.name, counts()) == ("clang-22", {"-Wfrom-trunk": 1})
    run("update", write_log(warning("shadow")), "--accept-new", "--reason", "x")
    assert "-Wshadow" not in counts()


def test_silenced_warnings_are_not_taken_as_fixed():
    write_budget("flags: {unused-value: 4, unused-result: 2, nrvo: 1}\nsuppress: {unused-value: {}}")
    assert "it is silenced" in run("update", write_log()).said
    assert counts() == {"-Wunused-value": 4, "-Wunused-result": 2, "-Wnrvo": 0}
