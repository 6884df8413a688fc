"""Warnings whose notes offer several fixes."""

import pytest
from edits.projects import compiles, fix, project, text, why
from support import run

CHOICES = """\
int f(int x) { if (x = 3) return 1; return x; }
int g(int x) { switch (x) { case 1: x++; case 2: x--; } return x; }
template <class T> int unused(int x) { if (x = 3) return 1; return x; }
int h(int x) { int y; if (x) y = 1; return y; }
"""


@pytest.mark.parametrize("options", [[], ["--unsafe"]])
def test_a_choice_is_made_only_for_a_named_flag_and_only_if_the_code_singles_it_out(options):
    project("-std=c++17 -Wall -Wimplicit-fallthrough", {"a.cpp": CHOICES})
    assert set(why(fix(*options)).values()) == {"not-named"}
    assert text("a.cpp") == CHOICES
    result = fix(
        "--flag",
        "parentheses",
        "--flag=-Wimplicit-fallthrough",
        "--flag",
        "-Wsometimes-uninitialized",
        *options,
    )
    assert text("a.cpp") == CHOICES.replace("(x = 3)", "((x = 3))", 1).replace(
        "case 2", "[[fallthrough]]; case 2"
    )
    assert why(result) == {("a.cpp", 3): "undecided", ("a.cpp", 4): "changes-code"}


@pytest.mark.parametrize("options", [[], ["--flag", "-Wmissing-prototypes"]])
def test_static_is_refused_without_a_compile_and_is_not_suggested(options):
    project("-Wmissing-prototypes", {"a.cpp": "int f() { return 1; }\nint main() { return f(); }\n"})
    ran = run("fix", "-p", ".", *options)
    assert ("changes the linkage" in ran.said, compiles(ran), ran.advice) == (True, 1, [])


def test_the_screen_suggests_a_command_for_the_choices():
    project("-Wall", {"a.cpp": CHOICES.splitlines()[0]})
    command = run("fix", "-p", ".").out.splitlines()[-1].split()
    assert "+int f(int x) { if ((x = 3))" in run(*command[1:]).out
