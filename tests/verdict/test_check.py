from datetime import date, timedelta

import pytest
from support import LOG_22, LOG_23, LOG_WERROR, read, run, warning, warnings, write, write_budget, write_log

import warnbudget

NEW = "lifetime-safety-intra-tu-suggestions"


def check(log, *options, code):
    return run("check", log, "--format", "json", *options, code=code).json


def causes(result):
    return {row["flag"]: row["cause"] for row in result["flags"] if row["cause"]}


def test_the_example_passes_then_avalanches():
    run("init", LOG_22)
    assert run("check", LOG_22).out == "PASS  4 sites, budget 4\n"
    result = check(LOG_23, code=3)
    assert [row["sites"] for row in result["flags"] if row["cause"] == "new-flag"] == [3, 1, 7]
    assert f"-Wno-{NEW}" in result["proposed"]
    cut_short = run("check", LOG_WERROR, code=3)
    assert "at least" in cut_short.out
    assert cut_short.out.splitlines()[-1].startswith("  warnbudget check -p build")


@pytest.mark.parametrize(
    ("budget_compiler", "log_compiler", "flags", "expected"),
    [
        ("clang-22", None, ["shadow"], ["code"]),
        ("clang-22", 22, ["padded"], ["code"]),
        ("clang-22", 23, ["shadow"], ["widened"]),
        ("clang-22", None, [NEW, "padded"], ["new-flag", "widened"]),
        ("clang-23", 23, ["only-in-trunk"], ["new-flag"]),
        (None, None, ["padded", "shadow"], ["unknown", "code"]),
        ("gcc-12", None, ["padded"], ["unknown"]),
    ],
)
def test_causes(budget_compiler, log_compiler, flags, expected):
    write_budget("flags: {shadow: 0}", budget_compiler)
    result = check(write_log(*map(warning, flags), compiler=log_compiler), code=1)
    assert causes(result) == {f"-W{flag}": cause for flag, cause in zip(flags, expected, strict=True)}


@pytest.mark.parametrize(
    ("diagnostics", "code"),
    [
        (warnings(NEW, 9), 1),
        (warnings(NEW, 9) + warnings("padded", 1), 3),
        (warnings(NEW, 1) * 499, 1),
        (warnings(NEW, 1) * 500, 3),
        (warnings(NEW, 1) + warnings("shadow", 6) * 500, 1),
        (warnings("padded", 600), 1),
        (warnings(NEW, 1, error=True), 3),
        (warnings("padded", 1, error=True), 1),
        (warnings("shadow", 1, error=True), 4),
    ],
)
def test_the_thresholds_and_the_order_of_exit_codes(diagnostics, code):
    write_budget("flags: {shadow: 5}")
    assert (
        check(write_log(*diagnostics), code=code)["status"]
        == {1: "over", 3: "avalanche", 4: "incomplete"}[code]
    )


def test_propose_excuses_new_flags_and_nothing_else():
    write_budget("avalanche: {action: propose}")
    assert f"Proposed: -Wno-{NEW}" in run("check", write_log(*warnings(NEW, 50))).out
    check(write_log(*warnings(NEW, 50), warning("shadow")), code=1)
    check(write_log(*warnings(NEW, 1, error=True)), code=4)


def test_a_site_is_charged_to_the_last_pattern_that_matches():
    write_budget('flags:\n  shadow:\n    paths: {"src/**": 2, "src/core/**": 0}\nignore: [vendor/]')
    run("check", write_log(*warnings("shadow", 2, "src/a.h"), *warnings("nrvo", 9, "vendor/z.h")))
    screen = run(
        "check", write_log(warning("shadow", 1, "src/a.h"), warning("shadow", 1, "src/core/b.h")), code=1
    ).out
    assert "1 site in src/core/**, budget 0" in screen
    assert "src/a.h" not in screen
    run("check", write_log(warning("shadow", 1, "elsewhere.h")), code=1)


def test_a_partial_build_cannot_vouch():
    write_budget("units: 10")
    run("check", write_log(units=9))
    assert "8 files compiled, and a full build has 10" in run("check", write_log(units=8), code=4).said
    assert check("build.log", "--allow-incomplete", code=0)["complete"] is False


def test_strict_fails_on_slack_that_the_log_proves():
    write_budget("flags: {shadow: 3, nrvo: 2}\nsuppress: {nrvo: {}}")
    run("check", write_log(*warnings("shadow", 3)), "--strict")
    assert "warnbudget update" in run("check", write_log(*warnings("shadow", 2)), "--strict", code=1).out
    run("check", write("empty.log", ""), "--strict", code=4)


def test_target():
    write_budget("flags: {shadow: 1}")
    log = write(
        "build.log",
        f"{warning('shadow', 1)}1 warning generated.\nhipcc --offload-arch=gfx90a,gfx1100 -c k.hip\n"
        f"{warning('shadow', 2)}1 warning generated when compiling for gfx1100.\n",
    )
    run("check", log, "--target", "gfx90a:xnack+")
    assert "only on gfx1100" in run("check", log, "--target", "gfx1100", code=1).out
    assert "nothing was compiled for gfx942" in run("check", log, "--target", "gfx942", code=4).said
    assert "either clean or not built" in run("check", LOG_22, "--target", "gfx942", code=1).said
    assert "gfx90a" in run("check", log, "--target", "mi300", code=2).err


@pytest.mark.parametrize(
    "entry", ["flags: {shadow: {max: 1, expires: 2027-03-01}}", "suppress: {nrvo: {expires: 2027-03-01}}"]
)
def test_expiry(entry):
    budget, snapshot = warnbudget.load_budget(write_budget(entry)), read(write_log().read_text())
    verdicts = [
        warnbudget.judge(snapshot, budget, today=date(2027, 3, 1) + timedelta(days))
        for days in (-15, -14, 0, 1)
    ]
    assert [(verdict.status, bool(verdict.remarks)) for verdict in verdicts] == [
        ("pass", False),
        ("pass", True),
        ("pass", True),
        ("over", False),
    ]


def test_remarks():
    write_budget("flags: {unused-varible: 1}\nsuppress: {shadow: {}}")
    said = run("check", write_log(warning("shadow")), code=1).said
    assert "Did you mean -Wunused-variable?" in said
    assert "the build is not using the list" in said


def test_a_narrowed_snapshot_cannot_pass():
    run("init", LOG_22)
    run("parse", LOG_23, "--flag", "unused-variable", "--format", "json", "-o", "part.json")
    assert "narrowed by --flag" in run("check", "part.json", code=4).out


@pytest.mark.parametrize(
    ("printed", "regrouped"),
    [(["format-signedness", NEW], ["format-signedness"]), (["nrvo", NEW], [NEW, "nrvo"])],
)
def test_an_unrelated_flag_is_suspected_only_if_no_relative_explains_the_fall(printed, regrouped):
    write_budget("flags: {format: 1}", "clang-19")
    snapshot = warnbudget.read_logs(write_log(*map(warning, printed), compiler=23))
    verdict = warnbudget.judge(snapshot, warnbudget.load_budget("budgets/default.yaml"))
    assert verdict.regrouped == tuple(f"-W{flag}" for flag in regrouped)


def test_a_count_that_fell_because_it_is_silenced_has_not_moved_to_another_flag():
    write_budget("flags: {unused-variable: 1}\nsuppress: {unused-variable: {}}", "clang-19")
    assert check(write_log(warning("nrvo"), compiler=23), code=1)["proposed"] == ["-Wno-nrvo"]


def test_a_flag_is_not_proposed_if_silencing_it_would_hide_a_likely_bug():
    write_budget(compiler="clang-19")
    noise, bug = warning("tautological-compare"), warning("tautological-overlap-compare", 2)
    assert check(write_log(noise, compiler=23), code=1)["proposed"] == ["-Wno-tautological-compare"]
    assert check(write_log(noise, bug, compiler=23), code=1)["proposed"] == []
