from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.verdict.loosened import loosened, lowered


def parsed(body):
    head = "version: 2\n" if "configs" in body else "version: 1\n"
    return document.parse((head + body).encode(), Path("b.yaml"), catalogue()).configs


def paths(entries):
    return f"flags: {{vla: {{paths: {{{entries}}}}}}}"


def targets(entries):
    return f"configs: {{a: {{flags: {{vla: {{max: 4{entries}}}}}}}}}"


def suppress(entry):
    return f"suppress: {{vla: {{{entry}}}}}"


@pytest.mark.parametrize(
    ("old", "new", "kind", "text"),
    [
        ("flags: {vla: 2}", "flags: {vla: 1200}", "raised", "-Wvla: 2 -> 1,200"),
        ("", paths("/a.c: 1, /b.c: 2"), "raised", "-Wvla: 0 -> 3"),
        (paths("'**': 4, src/a.c: 0"), paths("'**': 2, /src/a.c: 2"), "raised", "-Wvla in /src/a.c: 0 -> 2"),
        (
            paths("'**': 4, inc/**: 0"),
            paths("'**': 4"),
            "raised",
            "-Wvla in inc/** (now counted under **): 0 -> 4",
        ),
        (
            paths("'**': 4, /a.c: 1"),
            paths("'**': 4"),
            "raised",
            "-Wvla in /a.c (now counted under **): 1 -> 4",
        ),
        (
            paths("'**': 4, inc/**: 0"),
            paths("inc/**: 0, '**': 4"),
            "other",
            "-Wvla has its paths in another order",
        ),
        (paths("/a.c: 2"), "flags: {vla: 2}", "other", "-Wvla is no longer limited by path"),
        (
            targets(", targets: {host: 1}"),
            targets(", targets: {gfx90a: 1}"),
            "raised",
            "-Wvla on gfx90a: 0 -> 1",
        ),
        (
            targets(", targets: {host: 1}"),
            targets(""),
            "other",
            "-Wvla is no longer limited for each GPU target",
        ),
        (targets(""), targets(", off_in: 3"), "other", "units with -Wvla turned off: 0 -> 3"),
        (targets(", expires: 2030-01-01"), targets(""), "postponed", "-Wvla expires: 2030-01-01 -> never"),
        ("", "ignore: ['**']", "ignored", "warnings in ** are ignored"),
        ("ignore: [a/*, '!a/b']", "ignore: [a/*]", "ignored", "warnings in a/b are ignored"),
        ("ignore: [a/*, '!a/b']", "ignore: ['!a/b', a/*]", "ignored", "warnings in a/* are ignored"),
        ("", suppress("paths: [a/]"), "suppressed", "-Wvla silenced in a/"),
        (suppress("mode: demote"), suppress(""), "suppressed", "-Wvla silenced"),
        (
            suppress("paths: [a/]"),
            suppress(""),
            "suppressed",
            "-Wvla silenced in more paths: a/ -> everywhere",
        ),
        (
            suppress("children: {vla-extension: keep}"),
            suppress("children: {}"),
            "suppressed",
            "the children of -Wvla that stay on: -Wvla-extension (keep) -> (none)",
        ),
        (
            suppress("expires: 2030-01-01"),
            suppress("expires: 2031-01-01"),
            "postponed",
            "the suppression of -Wvla expires: 2030-01-01 -> 2031-01-01",
        ),
        ("", "avalanche: {action: propose}", "other", "avalanche action: fail -> propose"),
        ("", "avalanche: {sites: 11}", "other", "avalanche sites: 10 -> 11"),
        ("configs: {a: {}, b: {units: 1}}", "configs: {a: {}}", "dropped", "the config is dropped"),
        (
            "gpu_targets: [gfx90a, gfx942]",
            "gpu_targets: [gfx942]",
            "dropped",
            "the GPU target gfx90a is dropped",
        ),
        (
            "",
            "env: {HIPCC_COMPILE_FLAGS_APPEND: -w}",
            "other",
            "env HIPCC_COMPILE_FLAGS_APPEND: (none) -> -w",
        ),
        ("", "executable: ./quiet-cc", "other", "executable: (none) -> ./quiet-cc"),
        ("build: debug", "build: tiny", "other", "build: debug -> tiny"),
        ("", "codegen_for: [a.c]", "other", "codegen_for: (none) -> a.c"),
        ("units: 100", "units: 5", "other", "units: 100 -> 5"),
        ("compiler: clang-22", "compiler: clang-14", "other", "compiler: clang-22 -> clang-14"),
        ("generate: [{path: a, format: make}]", "", "other", "a is no longer generated or checked"),
    ],
)
def test_each_way_to_loosen_a_budget_is_named(old, new, kind, text):
    assert [(change.kind, change.text) for change in loosened(parsed(old), parsed(new))] == [(kind, text)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("flags: {vla: 2}", "configs: {default: {flags: {vla: {max: 2, reason: new words}}}}"),
        ("flags: {vla: 3}", paths("/a.c: 1, /b.c: 2")),
        (paths("/a.c: 1, /b.c: 2"), paths("/b.c: 2, /a.c: 1")),
        (paths("src/**: 5, lib/**: 1"), paths("src/**: 5")),
        ("ignore: [a/*, b/]\navalanche: {sites: 20, action: propose}", "ignore: [a/*, '!a/b']"),
        (suppress("expires: 2031-01-01"), suppress("mode: demote, paths: [a/], expires: 2030-01-01")),
        (targets(", off_in: 3"), targets(", targets: {host: 1}, expires: 2030-01-01")),
        ("gpu_targets: [gfx942]\ncodegen_for: [a.c]", "gpu_targets: [gfx90a, gfx942]"),
        ("compiler: clang-14", "compiler: clang-22\ngenerate: [{path: a, format: make}]"),
        ("units: 100", "units: 99\nbuild: build\ncompiler_version: '22.1'"),
        ("configs: {a: {flags: {vla: 2}}}", "configs: {renamed: {flags: {vla: 2}}}"),
        (
            "configs: {a: {compiler: gcc-12}}",
            "configs: {a: {compiler: gcc-12}, b: {compiler: gcc-12, flags: {vla: 9}}}",
        ),
    ],
)
def test_a_change_that_allows_nothing_more_is_not_named(old, new):
    assert loosened(parsed(old), parsed(new)) == ()


def test_a_config_for_a_newer_compiler_is_compared_with_the_one_that_it_follows():
    old = "configs:\n  a: {compiler: clang-22, flags: {vla: 1}}\n  b: {compiler: clang-22, flags: {vla: 5}}\n"
    added = "  b-23: {compiler: clang-23, flags: {vla: 5, nrvo: {max: 2, reason: LLVM 23}}}\n"
    (change,) = loosened(parsed(old), parsed(old + added))
    assert (change.config, change.flag, change.old, change.new, change.reason) == (
        "b-23",
        "-Wnrvo",
        0,
        2,
        "LLVM 23",
    )


def test_a_number_that_moves_with_its_file_is_no_change():
    old, new, renames = parsed(paths("/a.c: 2")), parsed(paths("src/b.c: 2")), {"a.c": "src/b.c"}
    assert loosened(old, new, renames) == lowered(old, new, renames) == ()
    assert [change.text for change in loosened(old, new)] == ["-Wvla in src/b.c: 0 -> 2"]


def test_lowered_names_a_total_once_and_a_path_only_when_the_total_hides_it():
    def texts(old, new):
        return [change.text for change in lowered(parsed(old), parsed(new))]

    assert texts(paths("/a.c: 2, /b.c: 2"), paths("/b.c: 1")) == ["-Wvla: 4 -> 1"]
    assert texts(paths("/a.c: 2, /b.c: 2"), paths("/a.c: 3, /b.c: 1")) == ["-Wvla in /b.c: 2 -> 1"]
    assert texts("flags: {vla: 2}", "flags: {nrvo: 1}") == ["-Wvla: 2 -> 0"]


PATTERNS = st.sampled_from(["**", "*.h", "src/**", "src/x/**", "lib/", "/src/a.c", "/lib/b.h"])
ALLOWANCES = st.builds(Allowance, st.integers(0, 3)) | st.builds(
    Allowance, paths=st.dictionaries(PATTERNS, st.integers(0, 3), max_size=4)
)


@given(ALLOWANCES, st.data())
def test_with_nothing_loosened_no_file_may_have_more_sites_than_before(old, data):
    kept = data.draw(st.permutations(list((old.paths or {}).items())))[data.draw(st.integers(0, 1)) :]
    new = data.draw(ALLOWANCES | st.just(Allowance(paths=dict(kept))))
    if not loosened(*(BudgetConfigs.of(Budget(flags={"-Wvla": side})) for side in (old, new))):
        for path in ("src/a.c", "src/x/c.h", "lib/b.h", "main.c"):
            was, now = (side.limit(side.pattern_for(Site(path, 1, 1, ""))) for side in (old, new))
            assert now <= was
