import pytest
from support import BUDGET, need, run, write, write_budget, write_database

import warnbudget


def statuses(*options, code=0):
    result = run("prune", "-p", ".", "--format", "json", *options, code=code).json
    return {each["flag"][2:]: (each["status"], each["sites"]) for each in result["flags"]}


def test_needed_unused_and_unknown():
    write("a.cpp", "static const int c = 1;\n")
    write_database(
        f"{need('clang++-19')} -Wall -Wshadow -Werror -Wno-unused-variable -Wno-shadow -Wno-nrvo -Wno-pass-failed -c a.cpp"
    )
    assert statuses() == {
        "unused-variable": ("needed", 1),
        "shadow": ("unused", 0),
        "nrvo": ("unknown", 0),
        "pass-failed": ("unknown", 0),
    }
    assert statuses("--codegen")["pass-failed"] == ("unused", 0)
    assert "With clang-19" in run("prune", "-p", ".").out


@pytest.mark.parametrize(
    ("form", "option", "include"),
    [
        ("pragma", "-include quiet", ""),
        ("pragma", "", '#include "quiet"\n'),
        ("mappings", "--warning-suppression-mappings=quiet", ""),
    ],
)
def test_it_sees_past_generated_files_and_writes_only_the_budget(form, option, include):
    write_budget("suppress:\n  unused-variable: {}  # stays\n  shadow: {}\n  from-trunk: {}\n")
    run("suppress", "--format", form, "-o", "quiet", "--compiler", "clang-22")
    write("a.cpp", include + "void f() { int spare; }\n")
    write_database(f"{need('clang++-22')} -Wall -Werror {option} -c a.cpp")
    assert statuses("--write")["unused-variable"] == ("needed", 1)
    assert BUDGET.read_text().endswith("suppress:\n  unused-variable: {}  # stays\n  from-trunk: {}\n")


def test_a_flag_that_another_suppression_reveals_is_needed():
    write("a.cpp", "int f(int); auto p = reinterpret_cast<void (*)(double, double)>(f);\n")
    write_database(
        f"{need('clang++-22')} -Wcast-function-type -Wno-cast-function-type-strict -Wno-cast-function-type-mismatch -c a.cpp"
    )
    assert set(statuses().values()) == {("needed", 1)}


def test_write_refuses_an_incomplete_survey_and_an_older_compiler():
    write_budget("suppress: {shadow: {}}")
    write_database(f"{need('clang++-22')} -c {write('a.cpp', 'broken')}")
    assert statuses("--write", code=4) == {"shadow": ("unknown", 0)}
    write("a.cpp", "")
    assert "clang-22" in run("prune", "-p", ".", "--write", "--compiler", need("clang++-19"), code=2).err
    assert "-Wshadow" in warnbudget.load_budget(BUDGET).suppress
