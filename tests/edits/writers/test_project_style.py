"""Following the project: its clang-format, and where a new macro goes in its header."""

import os

import pytest
from support import need, tool, write

from warnbudget.edits.writers.attributes import COMMENT, Macro, definition_in
from warnbudget.edits.writers.formatting import ClangFormat
from warnbudget.source.file import SourceFile

EDITED = b'#include "b.h"\n#include "a.h"\nint  untouched ;\nint n = sum(first, static_cast<int>(second)); // caf\xe9\n'
MACRO = Macro("clang::lifetimebound", "LIB_LIFETIMEBOUND")


def formatting(style, edited=EDITED):
    """The last line is the changed one."""
    need("clang-format-19")
    if style:
        write(".clang-format", style)
    formatter, file = ClangFormat(), SourceFile("src/a.cpp", edited)
    last = edited.count(b"\n")
    return (
        file,
        formatter.edits(os.path.abspath("src/a.cpp"), file, [range(last, last + 1)]),
        formatter.remarks,
    )


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_only_the_changed_lines_are_formatted(apply, newline):
    file, fixit, remarks = formatting("ColumnLimit: 50\n", EDITED.replace(b"\n", newline))
    assert apply(file, fixit) == EDITED.replace(b"= sum", b"=\n    sum").replace(b"\n", newline)
    assert remarks == []


def test_formatting_changes_nothing_but_white_space(apply):
    line = b'void f() { if (n) g("a long text that would be split", %s); } // and a long comment as well\n'
    file, fixit, _ = formatting("ColumnLimit: 30\nInsertBraces: true\n", line % b"int(n)")
    assert apply(file, fixit) != file.data
    assert apply(file, fixit).split() == file.data.split()


def test_a_project_without_a_style_is_not_formatted():
    assert formatting(None)[1:] == (None, [])


def test_a_style_that_clang_format_rejects_is_reported():
    _, fixit, (remark,) = formatting("NoSuchKey: 1\n")
    assert fixit is None
    assert "NoSuchKey" in remark


def test_a_missing_clang_format_is_reported(monkeypatch):
    write(".clang-format", "ColumnLimit: 50\n")
    monkeypatch.setenv("PATH", os.getcwd())
    formatter = ClangFormat()
    assert formatter.edits(os.path.abspath("a.cpp"), SourceFile("a.cpp", EDITED), [range(4, 5)]) is None
    assert "not on PATH" in formatter.remarks[0]


@pytest.mark.parametrize(
    "example",
    [
        "// Licence.\n#ifndef A_H\n#define A_H\n«\n@»\n#include <stddef.h>\nint n;\n#endif\n",
        "\ufeff#pragma once\r\n«\r\n@\r\n»int n;\r\n",
        "#pragma once«\n\n@»",
        "/* Licence. */\n«\n@»\n// About n.\nint n;\n",
        "«@\n»// About n.\nint n;\n",
        "«@\n»#ifndef SMALL\n#define SMALL 1\n#endif\nint n;\n",
        "«@\n»#ifndef SMALL\n#define SMALL\n#endif\n#define LARGE\n",
        "«@»",
    ],
)
def test_where_the_macro_is_defined(apply, example):
    start, _, rest = example.partition("«")
    added, _, end = rest.partition("»")
    header = SourceFile("a.h", (start + end).encode())
    definition = "".join(line + header.newline for line in (COMMENT, *MACRO.lines))
    after = apply(header, definition_in(header, [MACRO]))
    assert after.decode() == start + added.replace("@", definition) + end
    assert definition_in(SourceFile("a.h", after), [MACRO]) is None


@pytest.mark.parametrize("command", ["clang-14 -xc++", "clang-23 -xc++", "gcc -xc++", "gcc -xc -std=c89"])
def test_the_macro_compiles_everywhere(command):
    write("a.h", "\n".join([*MACRO.lines, "int *same(int *p LIB_LIFETIMEBOUND);\n"]))
    assert tool(*command.split(), "-Wall", "-Wundef", "-pedantic", "-fsyntax-only", "a.h") == ""
