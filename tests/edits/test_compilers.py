import os
from pathlib import Path

from support import need

from warnbudget.budget.model import Budget
from warnbudget.model.compiler import Compiler
from warnbudget.project.compilers import find_compilers


def configs(*names):
    return [Budget(Compiler(name), config=f"on-{name}") for name in names]


def test_each_config_gets_one_compiler_or_is_named():
    given = need("clang++-19")
    lanes = configs("clang-19", "clang-22", "clang-22", "clang-23", "clang-9", "msvc-19")
    found = find_compilers([given, "clang++-19"], lanes, besides=[Compiler("clang-23")])
    assert found.executables == (given, need("clang++-22"))
    assert [each.config for each in found.missing] == ["on-clang-9", "on-msvc-19"]
    assert "on-clang-9 was not tried, as clang-9 is not on PATH" in found.remarks[0]


def test_a_compiler_is_known_by_its_answer_and_not_by_its_name(monkeypatch):
    for folder, real in (("old", "clang++-19"), ("new", "clang++-22")):
        Path(folder).mkdir()
        Path(folder, "clang++").symlink_to(need(real))
    monkeypatch.setenv("PATH", os.pathsep.join(map(os.path.abspath, ["old", "new"])))
    assert find_compilers([], configs("clang-22")).executables == (os.path.abspath("new/clang++"),)


def test_configs_that_share_a_compiler_are_said_to_be_tried_once():
    configs = [Budget(Compiler("clang-19"), config=name) for name in ("debug", "release")]
    [remark] = find_compilers([need("clang-19")], configs).remarks
    assert remark.startswith("debug and release share a compiler")
