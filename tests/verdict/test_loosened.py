import random
from pathlib import Path

import pytest
from support import commit, run, warning, write, write_budget, write_log

from warnbudget.budget import document
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.verdict.budget_diff import loosened as budget_diff
from warnbudget.verdict.budget_diff.loosened import lowered
from warnbudget.verdict.measure import measure

PROPOSE = "avalanche: {action: propose}\n"


def loosened(old, new, renames=None, deleted_sources=0):
    return budget_diff.loosened(old, new, catalogue(), renames or {}, lambda: deleted_sources)


def parsed(body):
    head = "version: 2\n" if "configs" in body else "version: 1\n"
    return document.parse((head + body).encode(), Path("b.yaml")).configs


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
        (
            "compiler: clang-19",
            "compiler: clang-23\nexecutable: bin/clang-23",
            "other",
            "executable: (none) -> bin/clang-23",
        ),
        ("build: debug", "build: tiny", "other", "build: debug -> tiny"),
        ("", "codegen_for: [a.c]", "other", "codegen_for: (none) -> a.c"),
        ("units: 100", "units: 5", "other", "units: 100 -> 5"),
        ("compiler: clang-22", "compiler: clang-14", "other", "compiler: clang-22 -> clang-14"),
        ("generate: [{path: a, format: make}]", "", "other", "a is no longer generated or checked"),
        (
            "generate: [{path: a, format: mappings}]",
            "generate: [{path: a, format: rsp}]",
            "other",
            "the format of a: mappings -> rsp",
        ),
        (
            paths("'*.h': 4, src/core: 0"),
            paths("'*.h': 4"),
            "raised",
            "-Wvla in src/core (now counted under *.h): 0 -> 4",
        ),
        (
            paths("'*.h': 2, '*.c': 2, src/**: 2"),
            paths("'*.h': 2, '*.c': 2"),
            "raised",
            "-Wvla in src/** (now counted under *.h and *.c): 2 -> 4",
        ),
        (
            paths("/src: 4, /src/a.c: 0"),
            paths("/src/a.c: 0, /src: 4"),
            "other",
            "-Wvla has its paths in another order",
        ),
        (
            paths("'**': 4, /src/a.c: 0"),
            paths("src/a.c: 0, '**': 4"),
            "other",
            "-Wvla has its paths in another order",
        ),
        (
            paths("src/a.c: 5, /src/a.c: 0"),
            paths("/src/a.c: 0, src/a.c: 5"),
            "raised",
            "-Wvla in src/a.c: 0 -> 5",
        ),
        ("units: 100", "units: 5\nunits_exact: true", "other", "units: 100 -> 5"),
        ("units: 100\nunits_exact: true", "units: 100", "other", "units_exact: true -> false"),
        (
            suppress("children: {vla-extension: keep}"),
            suppress(""),
            "suppressed",
            "the children of -Wvla that stay on: -Wvla-extension (keep) -> (none)",
        ),
        (
            PROPOSE + "compiler: clang-19\nflags: {nrvo: 2}",
            PROPOSE + "compiler: clang-19",
            "other",
            "`action: propose` now lets -Wnrvo pass, as new to the compiler",
        ),
        (
            PROPOSE + "compiler: clang-19",
            PROPOSE + "compiler: clang-22\ncompiler_flags: {of: clang-22, base: clang-22, removed: [shadow]}",
            "other",
            "`action: propose` now lets -Wshadow pass, as new to the compiler",
        ),
        (
            "configs: {a: {compiler: clang-22}, b: {compiler: clang-19, flags: {vla: 9}}}",
            "configs: {a: {compiler: clang-23}, b: {compiler: clang-22, flags: {vla: 9}}}",
            "other",
            "compiler: clang-19 -> clang-22",
        ),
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
        (PROPOSE + "compiler: clang-14", PROPOSE + "compiler: clang-23"),
        ("compiler: clang-19", "compiler: clang-23\nexecutable: clang++-23"),
        ("compiler: clang-23\nexecutable: /usr/bin/clang++-23", "compiler: clang-23"),
        ("units: 300", "units: 100\nunits_exact: true"),
        (
            "compiler: clang-22",
            "configs: {default: {compiler: clang-22}, b: {compiler: gcc-12, build: b, flags: {vla: 9}}}",
        ),
        (
            "configs: {a: {compiler: gcc-12, build: a}}",
            "configs: {a: {compiler: gcc-12, build: a}, b: {compiler: gcc-12, build: b, flags: {vla: 9}}}",
        ),
        ("units: 100", "units: 101\nbuild: build\ncompiler_version: '22.1'"),
        ("configs: {a: {flags: {vla: 2}}}", "configs: {renamed: {flags: {vla: 2}}}"),
        (
            "configs: {a: {compiler: gcc-12}}",
            "configs: {a: {compiler: gcc-12}, b: {compiler: gcc-12, flags: {vla: 9}}}",
        ),
    ],
)
def test_a_change_that_allows_nothing_more_is_not_named(old, new):
    assert loosened(parsed(old), parsed(new)) == ()


@pytest.mark.parametrize(
    ("units", "deleted_sources", "is_named"),
    [(99, 0, True), (99, 1, False), (98, 1, False), (97, 1, True), (90, 10, False), (89, 11, True)],
)
def test_only_deleted_sources_excuse_a_fall_in_units(units, deleted_sources, is_named):
    changes = loosened(parsed("units: 100"), parsed(f"units: {units}"), deleted_sources=deleted_sources)
    assert [change.text for change in changes] == [f"units: 100 -> {units}"] * is_named


def test_a_source_that_was_deleted_earlier_excuses_one_fall_in_units():
    def named(units, code):
        write_budget(f"units: {units}\n")
        ran = run("check", write_log(units=units), "--since", "HEAD", "--fail-on-raise", code=code)
        commit()
        return "units: " in ran.out

    write("old.c", "int old;\n")
    write_budget("units: 30\n")
    commit()
    Path("old.c").unlink()
    commit()
    assert (named(29, code=0), named(28, code=1)) == (False, True)
    revisions = run("history", "--format", "json").json["revisions"]
    assert [event["text"] for revision in revisions for event in revision["events"]] == ["units: 29 -> 28"]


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


@pytest.mark.parametrize(
    ("old", "kept", "added"),
    [
        ("compiler: gcc-12", "compiler: gcc-12", "compiler: gcc-12, build: b"),
        ("compiler: gcc-12, build: b", "compiler: gcc-12, build: b", "compiler: gcc-12, build: b"),
        ("compiler: gcc-12", "compiler: gcc-13", "compiler: gcc-12"),
        ("units: 0", "units: 0", "compiler: gcc-12"),
    ],
)
def test_an_added_config_that_takes_over_the_builds_of_another_is_compared_with_it(old, kept, added):
    new = f"configs: {{b: {{{added}, flags: {{vla: 9}}}}, a: {{{kept}}}}}"
    changes = loosened(parsed(f"configs: {{a: {{{old}}}}}"), parsed(new))
    assert [(change.config, change.text) for change in changes] == [("b", "-Wvla: 0 -> 9")]


@pytest.mark.parametrize("new", ["compiler: clang-14", "compiler: clang-22\nbumped_from: clang-14"])
def test_an_old_compiler_on_record_lets_newer_flags_pass_under_propose(new):
    (change,) = loosened(parsed(PROPOSE), parsed(PROPOSE + new))
    assert "now lets" in change.text
    assert loosened(parsed(""), parsed(new)) == ()


def test_a_budget_that_became_a_link_is_compared_with_what_it_held():
    write_budget("flags: {vla: 1}\n", compiler=None)
    commit()
    write("loose.yaml", "version: 1\nflags: {vla: 9}\n")
    Path("budgets/default.yaml").unlink()
    Path("budgets/default.yaml").symlink_to("../loose.yaml")
    log = write_log(warning("vla"))
    assert "-Wvla: 1 -> 9" in run("check", log, "--since", "HEAD", "--fail-on-raise", code=1).out


def test_a_number_that_moves_with_its_file_is_no_change():
    old, new, renames = parsed(paths("/a.c: 2")), parsed(paths("src/b.c: 2")), {"a.c": "src/b.c"}
    assert loosened(old, new, renames) == lowered(old, new, renames) == ()
    assert loosened(old, old, renames) == ()
    assert [change.text for change in loosened(old, new)] == ["-Wvla in src/b.c: 0 -> 2"]


def test_lowered_names_a_total_once_and_a_path_only_when_the_total_hides_it():
    def texts(old, new):
        return [change.text for change in lowered(parsed(old), parsed(new), {})]

    assert texts(paths("/a.c: 2, /b.c: 2"), paths("/b.c: 1")) == ["-Wvla: 4 -> 1"]
    assert texts(paths("/a.c: 2, /b.c: 2"), paths("/a.c: 3, /b.c: 1")) == ["-Wvla in /b.c: 2 -> 1"]
    assert texts("flags: {vla: 2}", "flags: {nrvo: 1}") == ["-Wvla: 2 -> 0"]


PATTERNS = [
    "**",
    "*.h",
    "*.c",
    "src/**",
    "/src",
    "src/x",
    "src/x/**",
    "lib/",
    "/src/a.c",
    "src/a.c",
    "/lib/b.h",
]
FILES = ["src/a.c", "src/d.h", "src/x/c.h", "src/x/e.c", "lib/b.h", "main.c"]


def test_with_nothing_loosened_whatever_passes_now_passed_before():
    dice, unreported = random.Random(0), 0
    for _ in range(4000):
        entries = [(pattern, dice.randint(0, 3)) for pattern in dice.sample(PATTERNS, dice.randint(1, 4))]
        old = Allowance(paths=dict(entries))
        pattern, number = entries.pop(dice.randrange(len(entries)))
        if dice.random() < 0.7:
            moved = dice.choice([pattern, dice.choice(PATTERNS)]), dice.randint(0, number)
            entries.insert(dice.randint(0, len(entries)), moved)
        new = Allowance(paths=dict(entries))
        if loosened(*(BudgetConfigs.of(Budget(flags={"-Wvla": side})) for side in (old, new))):
            continue
        unreported += 1
        sites = []
        for path in dice.choices(FILES, k=12):
            more = [*sites, Site(path, len(sites) + 1, 1, "")]
            sites = sites if measure("-Wvla", more, new).overruns else more
        assert not measure("-Wvla", sites, old).overruns, (old.paths, new.paths, sites)
    assert unreported > 1000
