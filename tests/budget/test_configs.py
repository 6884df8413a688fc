import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from support import DATA

from warnbudget import WarnbudgetError
from warnbudget.budget import document, edit, emit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Avalanche, Budget, Suppression
from warnbudget.model.compiler import Compiler

VERSION_1, VERSION_2 = ((DATA / f"version-{number}/budget.yaml").read_text() for number in (1, 2))
GCC = Budget(Compiler("gcc-12"), units=3, flags={"-Wshadow": Allowance(2)}, config="gcc")
SAVINGS = [
    str.encode,
    lambda text: text.rstrip("\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.encode("latin-1", "replace"),
]


def parsed(data):
    return document.parse(data.encode() if isinstance(data, str) else data, Path("b.yaml"))


def changed(data, change, renames=None):
    before = parsed(data)
    return edit.edited(before, change(before.configs), renames)


def adding(config):
    return lambda lanes: lanes.with_config(
        replace(
            lanes.shared,
            compiler=config.compiler,
            units=config.units,
            flags=config.flags,
            config=config.config,
        )
    )


def setting(name, flag, allowance):
    return lambda lanes: lanes.with_config(
        replace(lanes.choose(name), flags={**lanes.choose(name).flags, flag: allowance})
    )


@pytest.mark.parametrize("saved", SAVINGS)
def test_the_version_2_budget_opens_whole(saved):
    shared = Budget(
        ignore=("third_party/**",),
        avalanche=Avalanche(12, 600, "propose"),
        suppress={
            "-Wlifetime-safety-intra-tu-suggestions": Suppression("silence", "LLVM 23", date(2027, 6, 1))
        },
    )
    rocm = replace(
        shared,
        config="rocm-7",
        compiler=Compiler("clang-23", "clang-23", ("-Wfrom-trunk",)),
        bumped_from=Compiler("clang-22"),
        units=352,
        flags={
            "-Wnrvo": Allowance(19),
            "-Wpass-failed": Allowance(4, targets={"gfx90a": 3, "gfx1100": 1}),
            "-Wsign-compare": Allowance(
                0, {"**": 12, "include/**": 0}, "index types", date(2027, 3, 1), off_in=2
            ),
        },
    )
    gcc = replace(
        shared,
        config="gcc-debug",
        compiler=Compiler("gcc-12"),
        units=120,
        units_exact=True,
        flags={"-Wreorder": Allowance(7)},
    )
    cuda = replace(
        shared,
        config="cuda",
        compiler=Compiler("nvcc"),
        flags={"#177-D": Allowance(3), "C4996": Allowance(1)},
    )
    assert parsed(saved(VERSION_2)).configs == BudgetConfigs(
        {"rocm-7": rocm, "gcc-debug": gcc, "cuda": cuda}, 2
    )


@pytest.mark.parametrize("text", [VERSION_1, VERSION_2])
def test_a_new_file_reads_back(text):
    lanes = parsed(text).configs
    assert parsed(emit.new_file(lanes)).configs == lanes


@pytest.mark.parametrize("name", ["max", "flags", "suppress", "22", "1.10", "true", "null"])
def test_a_config_may_have_a_name_that_yaml_or_the_budget_uses(name):
    text = emit.new_file(BudgetConfigs.of(replace(GCC, config=name)))
    assert changed(text, setting(name, "-Wshadow", Allowance(1))).decode() == text.replace(
        "shadow: 2", "shadow: 1"
    )


@pytest.mark.parametrize("saved", SAVINGS)
def test_the_migration_moves_lines_with_their_comments(saved):
    before = """\
# About the file, café.
version: 1
# Ask before a bump.
compiler: clang-22  # ROCm 7
ignore: [gen/]  # generated

# The debt.
flags:
  shadow: '4'  # why

# unindented
  nrvo:
    max: 1
    reason: &why |
      two
      lines
  # padded: 3
suppress:
  padded: {reason: *why}
units: 9
"""
    after = """\
# About the file, café.
version: 2
ignore: [gen/]  # generated

configs:
  default:
    # Ask before a bump.
    compiler: clang-22  # ROCm 7
    # The debt.
    flags:
      shadow: '4'  # why

    # unindented
      nrvo:
        max: 1
        reason: &why |
          two
          lines
      # padded: 3
    units: 9
  gcc:
    compiler: gcc-12
    units: 3
    flags:
      -Wshadow: 2
suppress:
  padded: {reason: *why}
"""
    assert changed(saved(before), adding(GCC)) == saved(after)


@pytest.mark.parametrize(
    "text",
    [
        VERSION_1,
        "version: 1",
        "# head\nflags:\n  shadow: 1\nversion: 1 # tail",
        "---\n  version: 1\n  units: 2 # two\n...\n",
        '{"version": 1, "units": 2, "flags": {"shadow": 1}}',
        "{units: 2, # two\n version: 1, compiler: gcc-12}",
        "version: 1\nflags: {\n shadow: 1, # one\n}\n",
    ],
)
def test_any_version_1_layout_migrates(text):
    after = parsed(changed(text, adding(GCC)))
    assert after.configs.choose("default") == parsed(text).configs.choose()
    assert re.findall("#.*", after.text) == re.findall("#.*", text)


def test_version_1_stays_until_targets_are_asked_for():
    text = "version: 1\nflags:\n  shadow: 4\n"
    assert changed(text, setting("default", "-Wshadow", Allowance(4, off_in=1))).startswith(
        b"version: 1\nflags:"
    )
    assert changed(text, setting("default", "-Wshadow", Allowance(4, targets={"host": 4}))) == (
        b"version: 2\nconfigs:\n  default:\n    flags:\n      shadow:\n        max: 4\n        targets: {host: 4}\n"
    )


@pytest.mark.parametrize("saved", SAVINGS)
@pytest.mark.parametrize("text", [VERSION_2, "version: 2\nconfigs: {a: {units: 1}}\n"])
def test_adding_and_dropping_a_config_changes_no_other_byte(text, saved):
    assert changed(changed(saved(text), adding(GCC)), lambda lanes: lanes.without("gcc")) == saved(text)


def test_changing_a_target_changes_no_other_byte():
    lowered = setting("rocm-7", "-Wpass-failed", Allowance(4, targets={"gfx90a": 2}))
    assert changed(VERSION_2, lowered).decode() == VERSION_2.replace("3, gfx1100: 1", "2")


@pytest.mark.parametrize(
    "change",
    [
        setting("a", "-Wshadow", Allowance(1)),
        setting("b", "-Wshadow", Allowance(1)),
        lambda lanes: lanes.without("a"),
    ],
)
@pytest.mark.parametrize("second", ["*all", "{<<: *all, units: 2}", "{flags: *flags}"])
def test_configs_that_share_an_anchor_change_alone(second, change):
    text = f"version: 2\nconfigs:\n  a: &all\n    flags: &flags\n      shadow: 4\n  b: {second}\n"
    assert parsed(changed(text, change)).configs == change(parsed(text).configs)


def test_a_flag_of_gccs_stays_suppressed_when_its_config_is_dropped():
    text = "version: 2\nsuppress: {reorder: {}}\nconfigs:\n  a: {compiler: clang-22}\n"
    assert changed(text + "  b: {compiler: gcc-12}\n", lambda lanes: lanes.without("b")).decode() == text


def test_a_renamed_file_keeps_its_line_and_comment():
    text = "version: 1\nflags:\n  shadow:\n    paths:\n      '/a.c': 4  # why\n      /b.c: 1\n"
    moved = setting("default", "-Wshadow", Allowance(paths={"/b.c": 1, "/z.c": 3}))
    after = text.replace("'/a.c': 4", "'/z.c': 3").encode()
    assert changed(text, moved, {"a.c": "z.c"}) == after
    assert changed(text.replace("/a.c", "src/a.c"), moved, {"src/a.c": "z.c"}) == after


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version: 2\n", "at least one"),
        ("version: 2\nconfigs: {}", "at least one"),
        ("version: 2\nconfigs: [a]", "a mapping"),
        ("version: 2\nconfigs: {a: {}, b: {}, a: {}}", "a is repeated in configs; keep one. It has a and b"),
        ("version: 2\nconfigs: {a b: {}}", "cannot name a config"),
        ("version: 2\nflags: {}\nconfigs: {a: {}}", "flags belongs in a config"),
        ("version: 2\nconfigs: {a: {suppress: {}}}", "suppress is shared"),
        ("version: 2\nconfigs: {a: {flags: {nrvo: {max: 1, targets: {mi300: 1}}}}}", "'mi300'"),
        ("version: 2\nconfigs: {a: {units_exact: 2}}", "false or true"),
        ("version: 2\nconfigs: {a: {compiler: clang-22}}\nsuppress: {unused: {}}", "group"),
        ("version: 1\nconfigs: {a: {}}", "needs `version: 2`"),
        ("version: 1\nflags: {nrvo: {max: 1, targets: {}}}", "needs `version: 2`"),
        ("configs: {a: {}}", "add `version: 2`"),
        ("version: 1\nflags:\n  #177-D: 3\n", 'in quotes, as "#177-D"'),
        ('version: 1\ncompiler: "\\U00110000"', "b.yaml:2:14: not valid YAML"),
    ],
)
def test_a_bad_budget_names_the_cause(text, words):
    with pytest.raises(WarnbudgetError, match=re.escape(words)):
        parsed(text)
