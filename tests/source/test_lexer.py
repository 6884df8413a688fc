"""The lexer, against its own rules and against clang's."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read, tool, write

from warnbudget.model.compiler import Compiler
from warnbudget.source.file import SourceFile
from warnbudget.source.lexer import TokenKind, tokenize, without_comments

TOKENS = [
    *("name", "x1", "$d", "u8", "R", "1'000'000", "0x1p-3", ".5e+3f", "1_km", "->*", "<<=", "::", "...", "(", "}", ";"),
    *('"a // b"', '"\\" /*"', '"\\\\"', "'\"'", "'\\''", "u8'a'", 'L"w"', 'R"(")"', 'u8R"x(\n#if 0\n)" \\\n)x"'),
]  # fmt: skip
GAPS = [
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    " \\\n",
    " \\ \r\n",
    " /* ' \n#else */ ",
    ' // " \\\n still\n',
    " /*\xe9*/ ",
]
PIECES = st.lists(st.tuples(st.sampled_from(TOKENS), st.sampled_from(GAPS)), max_size=30)
ANY_TEXT = st.text(alphabet="/*\\\"'\r\n #R()ax1.\xa0\xef\xbb\xbf", max_size=40)


def source(text):
    return SourceFile("a.cpp", text.encode("latin-1"))


@given(PIECES, st.booleans())
def test_tokens_come_back_whatever_lies_between_them(pieces, has_bom):
    file = source("\xef\xbb\xbf" * has_bom + "".join(token + gap for token, gap in pieces))
    assert [token.text for token in file.tokens] == [token for token, _ in pieces]
    assert file.directives == []


@given(ANY_TEXT)
def test_any_text_is_split_without_loss(text):
    rest = list(text.removeprefix("\xef\xbb\xbf").rjust(len(text)))
    for token in tokenize(text):
        rest[token.start : token.end] = " " * (token.end - token.start)
    assert re.fullmatch(r"(?:[ \r\n]|\\ *[\r\n])*", "".join(rest))
    assert len(without_comments(text)) == len(text)


@given(ANY_TEXT, st.sampled_from([None, Compiler("gcc-12")]), st.data())
def test_an_edit_names_the_offsets_that_it_was_made_from(text, compiler, data):
    file = source("\xef\xbb\xbf" + text)
    offset = data.draw(st.integers(3, len(file.data)))
    edit = file.edit(offset, offset, "", compiler)
    assert file.offset(edit.line, edit.column, compiler) == offset


@pytest.mark.parametrize("compiler", ["clang++-14", "clang++-22"])
def test_clang_finds_the_same_tokens_at_the_same_places(compiler):
    # clang's dump joins a literal with its suffix, and starts a token at a backslash right before it.
    gaps = [gap + " " for gap in GAPS]
    text = "".join(token + gap for token in TOKENS for gap in gaps) + "con\\\ntinued /\\\n* c *\\\n/ end\n"
    file = source(text)
    dump = tool(
        compiler, "-std=c++17", "-w", "-fsyntax-only", "-Xclang", "-dump-tokens", write("a.cpp", file.data)
    )
    places = [(int(line), int(column)) for line, column in re.findall(r"Loc=<a.cpp:(\d+):(\d+)>", dump)]
    assert [file.position(token.start) for token in file.tokens] == places[:-1]
    assert [token.text for token in file.tokens[-2:]] == ["continued", "end"]


@pytest.mark.parametrize("compiler", ["clang++-22", "g++"])
def test_the_preprocessor_finds_the_same_definitions(compiler):
    file = source(
        "\xef\xbb\xbf#define YES_1\r\n/* c */ #define YES_2\n/* a\nb */ # /* c */ define \\\n YES_3\n"
        "// \\\n#define NO_1\n// \\ \n#define NO_2\n/*\n#define NO_3\n*/\n"
        'auto s = R"(\n#define NO_4\n)"; int n = 1\'0; /*\n#define NO_5\n*/\n'
        "#if 0\ndon't /* open a comment\n#endif\n#def\\\nine YES_4\n%:define YES_5\n"
        'auto t = "\\\n#define NO_6";\nint m; /*\n*/ #define NO_7\n'
    )
    defined = re.findall(
        r"#define ((?:YES|NO)_\d)", tool(compiler, "-w", "-E", "-dM", write("a.cpp", file.data))
    )
    assert [macro.name for macro in file.macros] == sorted(defined) == [f"YES_{n}" for n in range(1, 6)]


@pytest.mark.parametrize(("program", "name"), [("clang++-22", "clang-22"), ("g++", "gcc-12")])
@pytest.mark.parametrize("before", ["\ufeff".encode(), "\t/* 漢é */\t".encode(), b"/* \xe9 */", b"\r\n\r\n"])
def test_a_warning_leads_to_its_token(program, name, before):
    file = SourceFile("a.cpp", before + b"void f() { int unused; }\n")
    (site,) = read(tool(program, "-Wall", "-fsyntax-only", write("a.cpp", file.data))).sites
    assert file.offset_of_warning(site.line, site.column, Compiler(name)) == file.data.index(b"unused")


def test_a_comment_that_never_ends_takes_the_rest():
    assert [token.kind for token in tokenize("a /* b\nc")] == [TokenKind.WORD, TokenKind.COMMENT]
