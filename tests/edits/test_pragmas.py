"""Finding diagnostic pragmas in source text, and guarding one."""

import pytest
from support import read, tool, write

from warnbudget.edits.writers.pragma_guards import guard, is_guarded
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import COMPLAINTS, find_macros, find_pragmas

SHADOW = '#pragma clang diagnostic ignored "-Wshadow"\n'


def pragmas(text):
    file = SourceFile("a.h", text.encode())
    return find_pragmas(file, find_macros([file]))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (SHADOW, 1),
        ("\ufeff" + SHADOW, 1),
        ('\r\n  #  pragma GCC /* c */ diagnostic \\\r\n ignored "-Wshadow" // why\r\n', 2),
        ("\r" + SHADOW.replace("\n", "\r"), 2),
        ("int big = 1'000; char quote = '\"';\n" + SHADOW, 2),
        ('#define QUIET \\\n  _Pragma("clang diagnostic ignored \\"-Wshadow\\"")\n', 2),
        ('#define DO(x) _Pragma(#x)\nDO(GCC diagnostic ignored "-Wshadow")\n', 2),
        ('#define DO(x) _Pragma(#x)\n#define OFF(w) DO(GCC diagnostic ignored w)\nOFF("-Wshadow")\n', 3),
        ("#define A(w) P(S(clang diagnostic ignored S(-W##w)))\n#define B(w) A(w)\nB(shadow) B(count)", 3),
    ],
)
def test_every_spelling_is_found(text, line):
    assert [(found.line, found.action, found.flag) for found in pragmas(text)] == [
        (line, "ignored", "-Wshadow")
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"// {SHADOW}",
        f"// continued \\\n{SHADOW}",
        f"/*\n{SHADOW}*/",
        f'auto text = R"x(\n)"\n{SHADOW})x";',
        'puts("_Pragma(\\"GCC diagnostic push\\")");',
        'puts("diagnostic push");',
    ],
)
def test_comments_and_strings_hold_no_pragma(text):
    assert pragmas(text) == []


@pytest.mark.parametrize(
    ("definitions", "use", "removable"),
    [
        ("#define M(w) DO(GCC diagnostic ignored w)", 'M("-Wshadow")', True),
        ("#define M(w) DO(GCC diagnostic ignored w) DO(clang diagnostic ignored w);", 'M("-Wshadow")', True),
        (
            "#if A\n#define M(w) DO(GCC diagnostic ignored w)\n#else\n#define M(w)\n#endif",
            'M("-Wshadow")',
            True,
        ),
        ("#define M(w) DO(pack(1)) DO(GCC diagnostic ignored w)", 'M("-Wshadow")', False),
        ("#define M(w) DO(GCC diagnostic ignored w) static int n;", 'M("-Wshadow")', False),
        (
            '#define M(w) DO(GCC diagnostic ignored w) DO(GCC diagnostic ignored "-Wvla")',
            'M("-Wshadow")',
            False,
        ),
        ("#define A(w) DO(pack(1)) DO(GCC diagnostic ignored w)\n#define M(w) A(w)", 'M("-Wshadow")', False),
        (
            "#if A\n#define M(w) DO(GCC diagnostic ignored w)\n#else\n#define M(w) DO(pack(1))\n#endif",
            'M("-Wshadow")',
            False,
        ),
        (
            "#if A\n#define M(w) DO(GCC diagnostic ignored w)\n#else\n#define M(w) PACKED\n#endif",
            'M("-Wshadow")',
            False,
        ),
        ("#define M(x) DO(pack(1)) DO(x)", 'M(GCC diagnostic ignored "-Wshadow")', False),
        ("#define M(x) DO(x)", 'M(GCC diagnostic ignored "-Wshadow")', True),
    ],
)
def test_a_macro_that_does_more_than_the_pragma_cannot_be_removed(definitions, use, removable):
    found = pragmas(f"#define DO(x) _Pragma(#x)\n{definitions}\n{use}\n")[-1]
    assert (found.flag, found.removable) == ("-Wshadow", removable)


@pytest.mark.parametrize(
    ("condition", "guarded"),
    [
        ('#if __has_warning("-Wshadow")', True),
        ("#if __clang_major__ >= 23", True),
        ('#if __has_warning("-Wshadow-field")', False),
        ('#if __has_warning("-Wshadow")\n#else', False),
        ("#ifdef __clang__", False),
        ("#ifndef LIB_VERSION_H", False),
    ],
)
def test_what_counts_as_a_guard(condition, guarded):
    assert is_guarded(pragmas(f"{condition}\n{SHADOW}#endif\n")[0]) == guarded


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("pragma", "complainer", "knower"),
    [
        ('#pragma clang diagnostic ignored "-Wnrvo" // caf\xe9', "clang++-19", "clang++-22"),
        ('_Pragma("clang diagnostic ignored \\"-Wnrvo\\"")', "clang++-19", "clang++-22"),
        ('#pragma GCC diagnostic ignored "-Wnrvo"', "g++", "clang++-22"),
        ('#pragma clang diagnostic ignored "-Wnrvo"', "g++", "clang++-22"),
        ('#pragma GCC diagnostic ignored "-Wuseless-cast"', "clang++-19", "g++"),
        ('#pragma GCC diagnostic ignored "-Warray-parameter"', "clang++-14", "clang++-22"),
    ],
)
def test_a_guarded_pragma_quiets_one_compiler_and_still_works_on_the_other(
    pragma, complainer, knower, newline
):
    code = "struct B { B(); B(const B&); }; B f(bool c) { B a; if (c) return B(); return a; } int g(int n) { return (int)n; } void h(int a[1]); void h(int a[2]);"
    data = f"{pragma}{newline}{code}".encode("latin-1")
    write("a.cpp", data)
    (site,) = (
        site for site in read(tool(complainer, "-fsyntax-only", "-Wall", "a.cpp")).sites if site.line == 1
    )
    for edit in reversed(guard(site, SourceFile(site.path, data)).edits):
        data = data[: edit.column - 1] + edit.text.encode() + data[edit.column - 1 :]
    write("a.cpp", data)
    assert pragma.encode("latin-1") in data
    assert data.count(b"\n") == data.count(newline.encode())
    assert not {site.flag for site in read(tool(complainer, "-Wall", "-fsyntax-only", "a.cpp")).sites} & {
        *COMPLAINTS
    }
    flag = pragmas(pragma)[0].flag
    assert tool(knower, flag, "-fsyntax-only", "a.cpp") == ""
    assert flag in tool(knower, flag, "-fsyntax-only", write("a.cpp", code))
