from datetime import date

import pytest
from support import DATA, run, write, write_budget, write_log

import warnbudget
from warnbudget.budget.model import Allowance, Avalanche, Budget, Suppression
from warnbudget.model.compiler import Compiler
from warnbudget.support.patterns import Patterns, exactly


def refusal(text):
    with pytest.raises(warnbudget.WarnbudgetError) as caught:
        warnbudget.load_budget(write("b.yaml", text))
    return str(caught.value)


def test_the_version_1_budget_opens_whole():
    assert warnbudget.load_budget(DATA / "version-1/budget.yaml") == Budget(
        compiler=Compiler("clang-23", "clang-23", ("-Wfrom-trunk",), ("-Wattribute-alias",)),
        bumped_from=Compiler("clang-22"),
        units=352,
        ignore=("third_party/**", "!third_party/ours/**"),
        avalanche=Avalanche(12, 600, "propose"),
        flags={
            "-Wnrvo": Allowance(19),
            "unflagged": Allowance(1),
            "-Wshadow": Allowance(40, None, "legacy kernels, being renamed", date(2027, 3, 1)),
            "-Wsign-compare": Allowance(paths={"**": 12, "include/**": 0}),
        },
        suppress={
            "-Wunused-value": Suppression(
                "silence",
                "generated code",
                date(2027, 6, 1),
                children={"-Wunused-result": "keep", "-Wunused-comparison": "warn"},
            ),
            "-Wlifetime-safety-intra-tu-suggestions": Suppression(
                paths=("include/**",), spellings=("include/ck/../a.hpp",)
            ),
            "-Wpadded": Suppression("demote"),
        },
    )


def test_all_problems_are_told_at_once_with_their_places():
    lines = refusal(
        "version: 1\nflgs: {}\nflags:\n  -Wnrvo: -3\n  nrvo: 2\n  -Wshadow: {max: 1, expires: 2027-02-30}\n"
    ).splitlines()
    assert [line.split(" ")[0] for line in lines] == [
        "b.yaml:2:1:",
        "b.yaml:4:11:",
        "b.yaml:5:3:",
        "b.yaml:6:31:",
    ]
    for line, words in zip(lines, ["Did you mean flags?", "'-3'", "repeated", "YYYY-MM-DD"], strict=True):
        assert words in line


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<<<<<<< HEAD\nunits: 1\n=======\n", "merge-conflict"),
        ("flags:\n\t-Wnrvo: 1\n", "tab"),
        ("flags:\n  -Wnrvo:1\n", "space after each colon"),
        ("flags: {-Wunused: 1}", "-Wunused-variable"),
        ("units:\xa01\nflags: {}", "no-break spaces"),
        ("flags: {-Wall: 1}", "group"),
        ("flags: {-Wnrvo: yes}", "whole number"),
        ("flags: {-Wnrvo: 1.5}", "whole number"),
        ("flags: {-Wnrvo: {max: 1, paths: {}}}", "both max and paths"),
        ("flags:\n  -Wnrvo:\n    paths:\n      **: 1\n", "needs quotes"),
        ("flags: {-Wnrvo: {max: 1, expires: 01/02/2027}}", "YYYY-MM-DD"),
        ("flags: {'a b': 1}", "not a warning flag"),
        ("ignore: ['src\\gen']", "write / between"),
        ("avalanche: {action: warn}", "fail or propose"),
        ("suppress: {-Wnrvo: {mode: hide}}", "silence or demote"),
        ("suppress: {unflagged: {}}", "cannot be suppressed"),
        ("compiler: 22.10", "'22.10'"),
        ("compiler: clang-23\ncompiler_flags: {of: clang-22, base: clang-22}", "delete it"),
        ("---\nunits: 1\n", "second YAML document"),
        ("ignore: " + "[" * 5000, "16 levels"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)),
            "aliases expanded",
        ),
        ("#" * (5 << 20), "4 MiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_budget_names_the_cause(body, words):
    assert words in refusal(f"version: 1\n{body}")


def test_versions():
    assert "Upgrade" in refusal("version: 3\nnew_key: 1\n")
    assert "new_key" not in refusal("version: 3\nnew_key: 1\n")
    assert "version: 1" in refusal("")


def test_a_bad_budget_exits_2():
    write_budget("units: many\n")
    assert "budgets/default.yaml:3:8:" in run("check", write_log(), code=2).err


def test_a_group_of_clangs_that_gcc_prints_is_allowed_for_gcc():
    assert "-Wreorder" in warnbudget.load_budget(write_budget("flags: {-Wreorder: 1}", "gcc-12")).flags
    assert "-Wreorder-ctor" in refusal("version: 1\ncompiler: clang-22\nflags: {-Wreorder: 1}")


@pytest.mark.parametrize("path", ["a.cpp", "x/[y]*?.h", "#a", "!a", "a b /c ", "../up.h", "/usr/x.h", None])
def test_an_exact_pattern_matches_its_file_alone(path):
    patterns = Patterns([exactly(path)])
    assert patterns.match(path)
    assert not patterns.match(f"other/{path}")
    assert not patterns.match("x/yy.h")


def test_the_last_pattern_decides():
    patterns = Patterns(["third_party/", "!third_party/ours/**", "/third_party/ours/gen.h", "*.inc"])
    paths = ["third_party/a.h", "third_party/ours/a.h", "third_party/ours/gen.h", "src/x.inc", "src/a.h"]
    assert [patterns.match(path) for path in paths] == [True, False, True, True, False]
