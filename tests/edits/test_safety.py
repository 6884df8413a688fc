"""Edits that a compiler offers, and that would do harm which the compiled lanes do not show."""

import pytest
from edits.projects import CHAIN, LIFETIME, ZERO, fix, project, script, text, why
from support import need, run, tool, write, write_database

PRINTF = 'extern "C" int printf(const char*, ...);\n'
TABLE = "struct table { int id; int ports[3]; };\n"


@pytest.mark.parametrize(
    "source",
    [
        "struct S {\n  int a, b;\n  S() : b(1)\n#ifdef ON\n  , a(2)\n#endif\n  {}\n};\nS s;\n",
        "struct S {\n  int a, b;\n  S() : b(480), // rows\n    a(640) // columns\n  {}\n};\nS s;\n",
        TABLE + "table t = { 7, 80, 443,\n#ifdef ON\n  8080,\n#endif\n};\n",
        TABLE + "table t = { 7, 80, 443,\n#ifdef OFF\n  8080,\n#endif\n};\n",
    ],
    ids=["moved across #if", "comments", "brace in #if", "brace before #if"],
)
def test_an_edit_that_could_break_another_configuration_is_left(source):
    project("-Wall -DON", {"a.cpp": source})
    assert set(why(fix()).values()) == {"unsafe-text"}
    assert text("a.cpp") == source


def test_the_same_edits_are_made_where_no_if_is_near():
    head = "#ifdef ON\nint on;\n#endif\n" + TABLE
    project("-Wall", {"a.cpp": head + "table t = { 7, 80, 443 };\n"})
    assert fix()["left"] == []
    assert text("a.cpp") == head + "table t = { 7, {80, 443} };\n"


def test_a_semicolon_that_another_definition_of_a_macro_needs_stays():
    header = "#ifdef LOUD\n#define LOG(x) print(x)\n#else\n#define LOG(x) {}\n#endif\n#define BLOCK(x) {}\n"
    source = '#include "log.h"\nvoid f() {\n  LOG(1);\n  BLOCK(2);\n  f();;\n}\n'
    project("-Wextra-semi-stmt", {"log.h": header, "a.cpp": source})
    assert why(fix()) == {("a.cpp", 3): "unsafe-text"}
    assert text("a.cpp") == source.replace("(2);", "(2)").replace(";;", ";")


def test_a_function_that_nobody_calls_is_compared_too():
    header = PRINTF + 'inline void f(long n) { printf("%d", n); }\n'
    project("-Wall", {"lib.h": header, "a.cpp": '#include "lib.h"\n'})
    assert why(fix())["lib.h", 2] == "changes-code"
    assert text("lib.h") == header


def test_a_template_that_nobody_instantiates_gets_only_edits_that_cannot_change_code():
    source = (
        PRINTF + 'template <class T> struct S {\n  void f(long n) { printf("%d", n); }\n  void g() {};\n};\n'
    )
    project("-Wall -Wextra-semi", {"a.cpp": source})
    [left] = fix()["left"]
    assert (left["kind"], left["because"]) == ("not-compiled", "no lane instantiates this template")
    assert text("a.cpp") == source.replace("{};", "{}")


def test_the_branch_of_a_sanitizer_build_is_compared():
    source = (
        PRINTF + 'void f(long n) {\n#if __has_feature(address_sanitizer)\n  printf("%d", n);\n#endif\n}\n'
    )
    project("-Wall -fsanitize=address", {"a.cpp": source})
    assert why(fix()) == {("a.cpp", 4): "changes-code"}


def test_a_macro_after_a_comment_is_still_a_macro():
    source = PRINTF + '/* c */ #define FORMAT "%d"\ninline void f(long n) { printf(FORMAT, n); }\n'
    project("-Wall", {"a.cpp": source}, "g++")
    fix("--flag", "-Wformat", "--unsafe")
    assert text("a.cpp") == source


def test_a_refused_edit_names_its_function_and_shows_the_code_with_v():
    project("-Wall", {"a.cpp": PRINTF + 'namespace n { void show(long n) { printf("%d", n); } }\n'})
    assert fix()["left"][0]["changed"] == "n::show(long)"
    plain, verbose = run("fix", "-p", ".").out, run("fix", "-p", ".", "-v").out
    assert "a.cpp:2:48  n::show(long)" in plain
    assert "%ld" in verbose and "%ld" not in plain


def test_a_header_that_changes_during_the_proof_voids_it():
    source = PRINTF + '#include "config.h"\nint* p = 0;\n'
    project(ZERO, {"a.cpp": source, "config.h": "#define TRACE 0\n"})
    save = f"echo '#define TRACE 1' > {write('config.h', '#define TRACE 0').resolve()}"
    other = script("other-cc", f'case "$*" in *a.cpp*) {save};; esac\nexec {need("clang++-22")} "$@"')
    assert why(fix("--with", other)) == {("a.cpp", 3): "changed-meanwhile"}
    assert text("a.cpp") == source


def test_a_killed_compiler_is_no_evidence_about_an_edit():
    kill = 'case "$*" in *-###*) ;; *a.cpp*) grep -q nullptr a.cpp && kill -KILL $$;; esac'
    write("a.cpp", "int* p = 0;\n")
    write_database([script("cc/clang++", f'{kill}\nexec {need("clang++-23")} "$@"'), ZERO, "-c", "a.cpp"])
    assert "killed" in run("fix", "-p", ".", code=4).said
    assert text("a.cpp") == "int* p = 0;\n"


def test_an_nvcc_unit_gets_no_clang_attribute_and_is_named_for_other_edits():
    (
        write("box.h", CHAIN + "int* p = 0;\n"),
        write("k.cu", '#include "box.h"\n'),
        write("a.cpp", '#include "box.h"\n'),
    )
    write_database([need("clang++-23"), LIFETIME, ZERO, "-c", "a.cpp"], ["nvcc", "-c", "k.cu"])
    result = fix()
    assert text("box.h") == CHAIN + "int* p = nullptr;\n"
    assert (result["unproved_on"], len(result["macros"])) == (["nvcc"], 1)
    assert any(remark.startswith("k.cu may include an edited file") for remark in result["remarks"])


@pytest.mark.parametrize(
    ("include", "edited"),
    [('#if 0\n#include "outer.h"\n#endif', ["a.cpp", "own.h"]), ("#include SOME_MACRO", ["a.cpp"])],
)
def test_keep_going_edits_nothing_that_a_broken_unit_may_read(include, edited):
    sources = {
        "a.cpp": '#include "lib/shared.h"\n#include "own.h"\nint* a = 0;\n',
        "own.h": "int* own = 0;\n",
        "lib/shared.h": "int* shared = 0;\n",
        "lib/outer.h": "#include <shared.h>\n",
        "broken.cpp": f'#include "missing.h"\n{include}\n',
    }
    project(ZERO, sources)
    assert "--keep-going" in run("fix", "-p", ".", code=4).said
    result = fix("--keep-going")
    assert result["files"] == edited
    assert {site["detail"] for site in result["left"]} == {"broken.cpp"}


C_HEADER = """\
#ifdef __cplusplus
extern "C" {
#endif
static inline void* none(void) { return 0; }
static inline const int* same(const int* p) { return p; }
static inline int pick(int n) { switch (n) { case 1: n++; case 2: return n; } return 0; }
#ifdef __cplusplus
}
inline int* cpp() { return 0; }
#endif
"""


@pytest.mark.parametrize(("macro_in", "left"), [([], [4, 5, 6]), (["--macro-in", "config.h"], [4, 6])])
def test_a_header_for_c_stays_valid_c_although_no_lane_compiles_it_as_c(macro_in, left):
    source = '#include "config.h"\n#include "api.h"\n'
    project("", {"a.cpp": source, "api.h": C_HEADER, "config.h": ""})
    result = fix("--flag", ZERO, "--flag", LIFETIME, "--flag", "-Wimplicit-fallthrough", *macro_in)
    assert why(result) == {("api.h", line): "unsafe-text" for line in left}
    assert "cpp() { return nullptr; }" in text("api.h")
    tool(need("gcc"), "-std=c99", "-pedantic-errors", "-fsyntax-only", "-x", "c", "a.cpp")
