"""The edits that warnbudget writes, clang-format and --macro-in, from the command line."""

import pytest
from edits.projects import CHAIN, LIFETIME, ZERO, compiles, fix, project, text, why
from support import need, run, tool, write

CASTS = "int narrow(long n) { return n; }\nlong wide(int n) { return (long)n; }\n"
CAST_FLAGS = ["--flag", "-Wconversion", "--flag", "-Wold-style-cast"]


def test_an_edit_is_written_only_for_a_named_flag_which_the_screen_suggests():
    project("-Wextra", {"a.cpp": "void f(int n) {}\n"})
    [command] = run("fix", "-p", ".").advice
    assert text("a.cpp") == "void f(int n) {}\n"
    assert "+void f(int /*n*/) {}" in run(*command).out


def test_narrowing_casts_are_listed_apart_after_a_notice():
    project("", {"a.cpp": CASTS})
    ran = run("fix", "-p", ".", *CAST_FLAGS)
    assert "declare that the code is right" in " ".join(ran.err.split())
    assert "Review 1 narrowing cast, which can lose part of a value: a.cpp:1:29 'long' to 'int'" in ran.said
    assert text("a.cpp") == CASTS.replace("return n", "return static_cast<int>(n)").replace(
        "(long)n", "static_cast<long>(n)"
    )


def test_the_notice_comes_before_any_file_is_written():
    import warnbudget

    project("", {"a.cpp": CASTS})
    seen = []
    warnbudget.fix(".", flags=["-Wconversion"], notify=lambda notice: seen.append(text("a.cpp")))
    assert seen == [CASTS] != [text("a.cpp")]


def test_the_next_cast_is_tried_when_one_does_not_compile():
    project("", {"a.cpp": "char* f(int* p) { return (char*)p; }\nint* g(const int* p) { return (int*)p; }\n"})
    assert fix("--flag", "-Wold-style-cast")["left"] == []
    assert "reinterpret_cast<char*>(p)" in text("a.cpp") and "const_cast<int*>(p)" in text("a.cpp")


LONG = "int   untouched;\nint sum(long first, long second) {\n  return first + second + first;\n}\nint at() { return __LINE__; }\n"


@pytest.mark.parametrize("options", [[], ["--no-format"]])
def test_the_changed_lines_are_formatted(options):
    need("clang-format-19")
    project("", {"a.cpp": LONG, ".clang-format": "ColumnLimit: 40\n"})
    result = fix("--flag", "-Wconversion", *options)
    assert (len(result["fixed"]), result["left"], result["code_is_same"]) == (1, [], True)
    assert text("a.cpp").startswith("int   untouched;\n")
    assert (max(map(len, text("a.cpp").splitlines())) > 40) == bool(options)
    assert any("lines moved" in remark for remark in result["remarks"]) != bool(options)


def test_formatting_that_would_change_the_code_is_left_out():
    need("clang-format-19")
    source = "#define TEXT(x) #x\nvoid use(const char*, int*);\nvoid f() { use(TEXT(a+b),0); }\n"
    project(ZERO, {"a.cpp": source, ".clang-format": "BasedOnStyle: LLVM\n"})
    assert fix()["left"] == []
    assert text("a.cpp") == source.replace(",0", ", nullptr")


CONFIG = "// Licence.\n\n#pragma once\n"
INCLUDING = CHAIN.replace("\n", '\n#include "config.h"\n', 1)


def test_macro_in_defines_and_uses_the_macro_in_one_run():
    project(f"-Wall {LIFETIME}", {"config.h": CONFIG, "box.h": INCLUDING, "a.cpp": '#include "box.h"\n'})
    result = fix("--with", need("g++"), "--macro-in", "config.h")
    assert (result["left"], result["macros"], result["files"]) == ([], [], ["box.h", "config.h"])
    assert text("box.h").count("_LIFETIMEBOUND)") == 3
    assert text("config.h").count("[[clang::lifetimebound]]") == 1
    tool("g++", "-Wall", "-Werror", "-fsyntax-only", "a.cpp")


def test_the_suggested_command_names_a_header_that_reaches_the_sites():
    sources = {
        "config.h": CONFIG,
        "box.h": INCLUDING,
        "alone.h": "",
        "a.cpp": '#include "alone.h"\n#include "box.h"\n',
    }
    project(LIFETIME, sources)
    command = run("fix", "-p", ".", "--flag", LIFETIME, "--with", need("g++")).advice[0]
    assert command[-2:] == ["--macro-in", "config.h"]
    assert "Fixed 3 sites" in run(*command).said


@pytest.mark.parametrize("includes", [["box.h"], ["box.h", "config.h"]], ids=["never", "too late"])
def test_a_file_that_the_header_does_not_reach_is_named(includes):
    source = "".join(f'#include "{name}"\n' for name in includes)
    project(LIFETIME, {"config.h": CONFIG, "box.h": CHAIN, "a.cpp": source, "b.cpp": '#include "config.h"\n'})
    assert "does not reach box.h" in run("fix", "-p", ".", "--macro-in", "config.h").said
    assert why(fix("--macro-in", "config.h")) == {("box.h", 3): "macro-not-visible"}
    assert text("config.h") == CONFIG


def test_the_macro_gets_the_prefix_of_the_headers_other_macros():
    config = CONFIG + "#define MY_LIB_API\n#define MY_LIB_VERSION_MAJOR 1\n#define NOMINMAX\n"
    project(LIFETIME, {"config.h": config, "box.h": INCLUDING, "a.cpp": '#include "box.h"\n'})
    fix("--macro-in", "config.h")
    assert text("box.h").count(" MY_LIB_LIFETIMEBOUND)") == 3


def test_the_headers_own_macro_is_used():
    config = CONFIG + "#define OWN_BOUND [[clang::lifetimebound]]\n"
    project(LIFETIME, {"config.h": config, "box.h": INCLUDING, "a.cpp": '#include "box.h"\n'})
    assert fix("--macro-in", "config.h")["files"] == ["box.h"]
    assert text("box.h").count("OWN_BOUND") == 3


@pytest.mark.parametrize(("header", "words"), [("no.h", "does not exist"), ("idle.h", "no source includes")])
def test_a_useless_header_is_refused(header, words):
    project(ZERO, {"a.cpp": "int* p = 0;\n"})
    write("idle.h", "")
    assert words in run("fix", "-p", ".", "--macro-in", header, code=2).said


def test_the_need_for_a_macro_is_found_in_the_first_few_compiles():
    project(LIFETIME, {"box.h": CHAIN} | {f"u{number}.cpp": '#include "box.h"\n' for number in range(12)})
    ran = run("fix", "-p", ".", "--flag", LIFETIME, "--with", need("g++"))
    assert compiles(ran) <= 6
    assert "--macro-in HEADER" in ran.said and "stopped after 4 files" in ran.said
