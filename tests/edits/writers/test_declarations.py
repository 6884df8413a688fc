"""The edits for unused parameters, `override` and fallthrough. In the examples, «this» is what is added."""

import re

import pytest
from support import write

COMPILERS = ["clang-22", "gcc"]


def before_and_after(example):
    return re.sub("«[^»]*»", "", example), re.sub("[«»]", "", example)


@pytest.mark.parametrize("program", COMPILERS)
def test_cpp_comments_the_name_out(rewrite, program):
    before, after = before_and_after(
        "void a(int «/*»n«*/», char *« /*»text«*/», int «/*»rows«*/»[3], int «/*»size«*/» = 1) {}\n"
        "\tvoid b(void (*« /*»callback«*/»)(int)) {}\n"
        "struct S { int n, m; S(int «/*»k«*/») : n{1}, m(2) {} int get(int «/*»n«*/») { return this->n; } };\n"
        'auto c = [](int «/*»n«*/») { /* n */ return "n"; };\n'
    )
    assert rewrite(before, "-Wunused-parameter", program=program) == after


@pytest.mark.parametrize("program", COMPILERS)
def test_a_name_that_another_build_uses_stays(rewrite, program):
    write(
        "log.h",
        "#ifdef DEBUG\n#define PRINT() print(level)\n#else\n#define PRINT()\n#endif\n#define LOG() PRINT()\n",
    )
    before, after = before_and_after(
        '#include <assert.h>\n#include "log.h"\nvoid print(int);\n'
        "void a(int n, int «/*»other«*/», int m) {  // checks\n«  (void)n;\n  (void)m;\n»  assert(n > m);\n}\n"
        "void b(int n) {\n«\t(void)n;\n»#ifdef DEBUG\n\tprint(n);\n#endif\n}\n"
        "void c(int level) {« (void)level;» LOG(); }\n"
        "void d(int n) try {« (void)n;» print(1); } catch (int) { } catch (...) { assert(n); }\n"
    )
    assert rewrite(before, "-Wunused-parameter", "-DNDEBUG", program=program) == after
    assert not rewrite.compile(after.encode()).sites
    assert rewrite(after, "-Wunused-parameter", "-DDEBUG", program=program) == after


@pytest.mark.parametrize("program", COMPILERS)
def test_c_casts_to_void_after_the_declarations(rewrite, program):
    before, after = before_and_after(
        "int a(int n, char *text)\n{\n  int i = 0;\n  int (*call)(void) = 0;\n#ifdef __STDC__\n  const char *p = 0;\n#endif\n"
        "«  (void)n;\n  (void)text;\n»  i *= 2;\n  return i + !call + !p;\n}\n"
        "void b(int n) {« (void)n; »}\n"
        "void c(int n) {\n«  (void)n;\n»}\n"
        "int d(n) int n; {« (void)n;» return 0; }\n"
    )
    options = ["-std=c89", "-Wunused-parameter", "-Werror=declaration-after-statement"]
    assert rewrite(before, *options, program=program, name="a.c") == after


def test_the_projects_own_macros_are_used(rewrite):
    before, after = before_and_after("#define UNUSED(x) ((void)(x))\nvoid f(int n) {« UNUSED(n); »}\n")
    assert rewrite(before, "-Wunused-parameter", name="a.c") == after
    before, after = before_and_after(
        "#define OVERRIDE override\nstruct B { virtual void f(), g(); };\n"
        "struct C : B { void f() OVERRIDE; }; struct D : B { void g()« OVERRIDE»; };\n"
    )
    assert rewrite(before, "-Wsuggest-override") == after


@pytest.mark.parametrize(
    "source",
    [
        "#define HANDLER(name) void name(int signal)\nHANDLER(f) {}\n",
        "void f(int n\n#ifndef SMALL\n, int extra\n#endif\n) { (void)n;\n#if 0\nextra++;\n#endif\n}\n",
        "#define CHECK(...)\ntemplate <class... T> void f(T... all) { CHECK(all...); }\n",
    ],
)
def test_a_parameter_that_cannot_be_marked_is_left(rewrite, source):
    assert rewrite(source, "-Wunused-parameter") == source
    assert rewrite.left


def test_a_parameter_of_one_of_two_heads_is_not_marked_in_their_shared_body(rewrite):
    source = "#ifdef SMALL\nint f(void) {\n#else\nint f(int n) {\n#endif\n  int i = 0;\n  return i;\n}\n"
    assert rewrite(source, "-Wunused-parameter", name="a.c") == source
    assert "another head" in rewrite.left[4]


@pytest.mark.parametrize("program", COMPILERS)
def test_override_goes_at_the_end_of_the_declarator(rewrite, program):
    before, after = before_and_after(
        "#define NOTHROW noexcept\n#define COLD(why) __attribute__((cold))\n#define DECLARE() void h()\n"
        "struct B { virtual void a() const &, b() noexcept, c(int), d(), e() noexcept, g(), h(), operator()(int);\n"
        "  virtual int *f(); virtual operator bool(); };\n"
        "struct D : B {\n"
        "  virtual void a() const &« override» {}\n"
        "  void b() noexcept(true)« override»;\n"
        "  void c(int n = (1))« override» = 0;\n"
        "  void d()« override» // why\n  {}\n"
        "  void e() NOTHROW« override»;\n"
        "  auto f() -> int*« override»;\n"
        "  void g()« override» COLD(rare);\n"
        "  void operator()(int)« override»;\n"
        "  operator bool()« override»;\n"
        "};\nstruct E : B { DECLARE(); };\n"
    )
    assert rewrite(before, "-Wsuggest-override", program=program) == after


def test_a_destructor_gets_override(rewrite):
    before, after = before_and_after(
        "struct B { virtual ~B(); }; struct D : B { ~D()« override» = default; };\n"
    )
    assert rewrite(before, "-Wsuggest-destructor-override") == after


def test_a_function_that_overrides_only_for_some_bases_is_left(rewrite):
    source = "struct B { virtual void f(); };\ntemplate <class T> struct D : T { void f(); };\nD<B> d;\n"
    assert rewrite(source, "-Wsuggest-override", program="gcc") == source
    assert "template parameter" in rewrite.left[2]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            "struct B {\n#ifdef ON\nvirtual void f();\n#endif\n};\nstruct D : B { void f(); };\n",
            "only under an #if",
        ),
        (
            "struct B { virtual void f(); };\nstruct D\n#ifdef ON\n: B\n#endif\n{ void f(); };\n",
            "only under an #if",
        ),
    ],
    ids=["the function", "the base"],
)
def test_a_function_that_overrides_only_in_some_builds_is_left(rewrite, source, words):
    assert rewrite(source, "-Wsuggest-override", "-DON") == source
    assert words in rewrite.left[6]


def test_a_function_under_the_same_if_as_its_base_gets_override(rewrite):
    before, after = before_and_after(
        "#ifndef GUARD\nstruct B {\n#ifdef ON\nvirtual void f();\n#endif\nvirtual void g();\n};\n#endif\n"
        "struct D : B {\n#ifdef ON\nvoid f()« override»;\n#endif\nvoid g()« override»;\n};\n"
    )
    assert rewrite(before, "-Wsuggest-override", "-DON") == after


FALLTHROUGH = ["-Wimplicit-fallthrough", "-fdiagnostics-parseable-fixits"]


def test_a_fallthrough_is_marked_on_a_line_of_its_own(rewrite):
    before, after = before_and_after(
        "void f(int n) {\n  switch (n) {\n"
        "  case 1:\n    if (n)\n      n++;  // one\n«    [[fallthrough]];\n»  // About two.\n"
        "  case 2: {\n    n++;\n  }\n«  [[fallthrough]];\n»"
        "  case 3:\n    n++;\n#ifndef SMALL\n«    [[fallthrough]];\n»  case 4: n++; «[[fallthrough]]; »case 5:\n"
        "#endif\n    n++;\n«    break;\n»  default:\n    break;\n  }\n}\n"
    )
    assert rewrite(before, *FALLTHROUGH) == after


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("FALLTHROUGH_INTENDED;\ncase 2: n++;", "FALLTHROUGH_INTENDED already marks it"),
        ("\ndefault:\n#ifdef LOUD\nn--;\n#endif\nbreak;", "may have code in another"),
    ],
    ids=["the project's macro", "a break that another build would notice"],
)
def test_a_fallthrough_is_left(rewrite, rest, words):
    source = f"#define FALLTHROUGH_INTENDED do {{}} while (0)\nvoid f(int n) {{ switch (n) {{\ncase 1: n++; {rest}\n}} }}\n"
    assert rewrite(source, *FALLTHROUGH) == source
    assert words in rewrite.left[4]
