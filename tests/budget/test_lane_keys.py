"""The keys that tie a config to a build folder, and `generate`."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA

from warnbudget import WarnbudgetError
from warnbudget.budget import document, edit, emit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Allowance, Budget, GeneratedEntry
from warnbudget.budget.user_values import real_reason
from warnbudget.model.compiler import Compiler

TEXT = (DATA / "version-2/lanes.yaml").read_text()
CMAKE, MAKE = GeneratedEntry("cmake/suppressions.cmake", "cmake", True), GeneratedEntry("mk/quiet.mk", "make")
LANE = Budget(
    config="rocm-debug",
    generate=(CMAKE, MAKE),
    build="build/debug",
    executable="clang++-23",
    env={"HIP_CLANG_PATH": "/opt/rocm-7.1/llvm/bin"},
    compiler=Compiler("clang-23", base="clang-23"),
    compiler_version="23.1.3",
    gpu_targets=("gfx90a", "gfx1100"),
    units=352,
    flags={"-Wnrvo": Allowance(19)},
)
ASKED = "version: 1\ncompiler: clang-22\ncompiler_flags: {of: clang-22, base: clang-22}\n"


def parsed(text):
    return document.parse(text.encode(), Path("b.yaml"))


def changed(text, **values):
    before = parsed(text)
    wanted = before.configs.with_config(replace(before.configs.choose(), **values))
    return edit.edited(before, wanted).decode()


def test_the_fixture_opens_whole():
    assert parsed(TEXT).configs == BudgetConfigs.of(LANE)


@pytest.mark.parametrize("name", ["default", "rocm"])
def test_a_new_file_holds_the_keys_in_both_versions(name):
    configs = BudgetConfigs.of(replace(LANE, config=name))
    text = emit.new_file(configs)
    assert parsed(text).configs == configs
    assert "compiler_flags" not in text
    assert "`warnbudget check` fails" in text


def test_a_budget_with_no_build_folder_tells_its_reader_to_give_a_log():
    assert "`warnbudget check LOG` fails" in emit.new_file(BudgetConfigs.of(Budget()))


def test_migration_moves_the_lanes_keys_and_leaves_generate_at_the_top():
    before = parsed(emit.new_file(BudgetConfigs.of(replace(LANE, config="default"))))
    wanted = before.configs.with_config(replace(before.configs.shared, config="gcc"))
    text = edit.edited(before, wanted).decode()
    assert parsed(text).configs == wanted
    assert "\ngenerate:" in text and "\n    build: build/debug  # the build folder" in text


@pytest.mark.parametrize(
    ("entries", "old", "new"),
    [
        ((CMAKE,), "  - path: mk/quiet.mk\n    format: make\n", ""),
        ((replace(CMAKE, demote_budgeted=False), MAKE), ", demote_budgeted: true", ""),
        ((CMAKE, replace(MAKE, demote_budgeted=True)), ": make\n", ": make\n    demote_budgeted: true\n"),
        (
            (CMAKE, MAKE, GeneratedEntry("./a.h", "pragma")),
            ": make\n",
            ": make\n  - {path: a.h, format: pragma}\n",
        ),
    ],
)
def test_an_edit_of_generate_touches_only_its_entry(entries, old, new):
    assert changed(TEXT, generate=entries) == TEXT.replace(old, new)


TEXTS = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just(" "), max_size=8)


@given(
    st.sampled_from(
        [TEXT, "version: 1\n", '{"version": 1, "generate": []}', "version: 1\ngenerate:\nenv:\n"]
    ),
    st.fixed_dictionaries(
        {},
        optional={
            "build": st.sampled_from([None, ".", "../out", "/b/my build", "123", "no"]),
            "env": st.dictionaries(st.sampled_from(["A", "NO", "_b"]), TEXTS),
            "compiler_version": st.sampled_from(["23", "23.10", "24.0.0git (a1b2c3d)"]),
            "gpu_targets": st.lists(st.sampled_from(["gfx90a", "gfx942", "sm_80"]), unique=True).map(tuple),
            "codegen_for": st.sampled_from([(), ("kernels/**",), ("*.hip", "!slow.hip")]),
            "generate": st.sampled_from([(), (CMAKE,), (MAKE,), (CMAKE, MAKE)]),
        },
    ),
)
def test_any_value_is_read_back_as_it_was_written(text, values):
    after = parsed(changed(text, **values)).configs.choose()
    assert {key: getattr(after, key) for key in values} == values


@pytest.mark.parametrize(
    ("line", "place", "words"),
    [
        ("build: [a, b]", "2:8", "build is a list; it must be a folder"),
        ("build: ''", "2:8", "build is ''"),
        ("executable: --version", "2:13", "a program such as"),
        ("env: [A=1]", "2:6", "env is a list"),
        ("env: {A B: 1}", "2:7", "a variable's name"),
        ("env: {A: [1]}", "2:10", "one line of text"),
        ('env: {A: "\\0"}', "2:10", "one line of text"),
        ("compiler_version: {a: 1}", "2:19", "a version such as"),
        ("gpu_targets: [gfx90a, MI300]", "2:23", "a target is 'MI300'"),
        ("generate: a.cmake", "2:11", "a list such as"),
        ("generate: [a.cmake]", "2:12", "a mapping such as"),
        ("generate: [{path: a}]", "2:12", "both a path and a format"),
        ("generate: [{path: a, format: scons}]", "2:30", "format is 'scons'"),
        ("generate: [{path: a, format: make, demote_budgeted: 2}]", "2:53", "false or true"),
        ("generate: [{path: a, format: make}, {path: ./a, format: rsp}]", "2:37", "a is repeated"),
        ("generate: [{path: /etc/a, format: make}]", "2:19", "inside the project"),
        ("generate: [{path: x/../../a, format: make}]", "2:19", "inside the project"),
        ("generate: [{path: .git/config, format: make}]", "2:19", "inside the project"),
    ],
)
def test_a_bad_value_is_refused_with_its_place(line, place, words):
    with pytest.raises(WarnbudgetError, match=f"^b.yaml:{place}: .*{words}"):
        parsed(f"version: 1\n{line}\n")


def test_a_budget_without_a_version_keeps_its_compiler_flags_and_its_meaning():
    assert parsed(ASKED).configs.choose().compiler == Compiler("clang-22", base="clang-22")
    assert parsed("version: 1\ncompiler: clang-22\n").configs.choose().compiler == Compiler("clang-22")
    assert "compiler_flags" in changed(ASKED, units=3)


def test_with_a_version_compiler_flags_holds_only_a_difference():
    text = changed(ASKED, compiler_version="22.1.8")
    assert text == 'version: 1\ncompiler: clang-22\ncompiler_version: "22.1.8"\n'
    nightly = Compiler("clang-22", "clang-22", added=("-Wfrom-trunk",))
    assert parsed(text).configs.choose().compiler.differs_from(nightly)
    assert parsed(changed(text, compiler=nightly)).configs.choose().compiler == nightly


def test_a_bump_drops_compiler_flags_that_said_nothing():
    text = changed(ASKED + "compiler_version: '22.1.8'\n", compiler=Compiler("clang-23", base="clang-23"))
    assert "compiler_flags" not in text


@pytest.mark.parametrize("text", ["say why", "TEXT", " Say why. ", "<reason>", "REASON", "TODO", "...", ""])
def test_a_placeholder_is_no_reason(text):
    with pytest.raises(WarnbudgetError, match="placeholder"):
        real_reason(text)


@pytest.mark.parametrize(
    "text", ["LLVM 23", "why", "x", "#4711", "text layout code", "TODO: after the port", "旧代码"]
)
def test_a_short_reason_is_one(text):
    assert real_reason(text) == text
