"""What a source file says about its lines, directives and declarations."""

from pathlib import Path

import pytest
from support import run, write, write_database

from warnbudget.source.file import SourceFile


def marked(text):
    """The file without its @, and the offset where that was."""
    return SourceFile("a.cpp", text.replace("@", "").encode()), text.encode().index(b"@")


def test_tokens_leave_out_comments_blanks_and_directives():
    file = SourceFile(
        "a.cpp", b'int a; // 1\n\n/* 3\n4 */\n#define X \\\n  6\nauto s = R"(\n\n)";\n/* 10 */ int b;\n'
    )
    assert {file.line_of(token.end - 1) for token in file.tokens} == {1, 7, 9, 10}


@pytest.mark.parametrize(
    ("text", "is_inside"),
    [
        ('/* c */ #define FORMAT "@%d"\n', True),
        ("#define A \\\r\n  @1\r\n", True),
        ("#define A 1 /* c\n */ + @2\n", True),
        ("#define A 1@\n", True),
        ("@#define A 1\n", False),
        ("#define A 1\n@int a;\n", False),
        ("/*\n#define A @1 */\n", False),
    ],
)
def test_whether_a_place_is_in_a_definition(text, is_inside):
    file, offset = marked(text)
    assert bool(file.definition_at(offset)) == is_inside


def test_a_macro_after_a_comment_is_still_a_macro():
    source = 'extern "C" int printf(const char*, ...);\n/* c */ #define FORMAT "%d"\nvoid f(long n) { printf(FORMAT, n); }\n'
    write("a.cpp", source)
    write_database("g++ -Wall -c a.cpp")
    run("fix", "-p", ".", "--flag", "-Wformat", "--unsafe")
    assert Path("a.cpp").read_text() == source


def test_branches_come_innermost_first():
    file, offset = marked("#if A\n#elif B\n#ifdef C\n#else\n@x\n#endif\n#endif\n#if UNCLOSED\n")
    assert [branch.opening.name for branch in file.branches_at(offset)] == ["else", "elif"]


def test_opening_comments_end_at_the_first_code():
    file = SourceFile("a.h", "\ufeff#pragma once\n// first\n/* second */ int a; // third\n".encode())
    assert file.opening_comments == "#pragma once\n// first\n/* second */ "


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("namespace a::b { class EXPORT C final : public D<int> { void f() { @x; } }; }", ("a", "b", "C")),
        ("namespace { struct S { int n; }; void f() { if (A::ok(1)) { @x; } } }", ()),
        ("template <class T> std::string List<T>::Node::name(int n) const { @x; }", ("List", "Node")),
        ("A::A() : n{1}, m(@x) {}", ("A",)),
        ("struct A {\n#if X\nvoid f() {\n#else\nvoid f(int) {\n#endif\n} }; int n = @x;", ()),
    ],
)
def test_the_scope_of_a_place(text, scope):
    file, offset = marked(text)
    assert file.declarations.scope_at(file.outline.index_at(offset)) == scope


@pytest.mark.parametrize(
    ("text", "is_template"),
    [
        ("template <class T> struct A { void f() { if (y) { @x; } } };", True),
        ("template <class T> A<T>::A() : n{1}, m(@x) {}", True),
        ("void f() { g([](auto v) { @x; }); }", True),
        ("template <> void f<int>() { @x; }", False),
        ("template <class T> void f() {} void g() { for (auto v : w) { @x; } }", False),
    ],
)
def test_whether_a_place_is_in_a_template(text, is_template):
    file, offset = marked(text)
    assert file.declarations.is_in_template(file.outline.index_at(offset)) == is_template
