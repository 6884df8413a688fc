import os
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import commit, tool, write

from warnbudget.edits.drafts.change import Change, without
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.drafts.patch import as_patch
from warnbudget.edits.sources import Sources
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Diagnostic, Edit
from warnbudget.project.root import find_roots
from warnbudget.source.splice import Splice
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.files import write_all

CLANG = Compiler("clang-23")
PIECES = [b"a", b"b c", b"\n", b"\r\n", b"\r", b"\xe9", b"\xc3\xbc", b"\t", b"\x0c", b"\\", b"--- ", b"@@"]
contents = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map(b"".join)


def appending(sources, *paths):
    ends = {path: len(sources.read(path)) for path in paths}
    return Draft(sources, [Change((Splice(path, end, end, b"// new\n"),)) for path, end in ends.items()])


@given(contents, st.data())
def test_edits_of_edited_text_equal_the_same_edits_made_in_turn(original, data):
    write("a.cpp", original)
    draft, expected, history = Draft(Sources(find_roots())), original, [original]
    for step in range(data.draw(st.integers(1, 6))):
        ends = sorted(data.draw(st.lists(st.integers(0, len(expected)), min_size=4, max_size=4)))
        spans = [(*ends[:2], f"<{step}"), (*ends[2:], data.draw(st.sampled_from(["", f"{step}>"])))]
        at = draft.text("a.cpp").position
        change = draft.change_for([Edit("a.cpp", *at(start), *at(end), text) for start, end, text in spans])
        if change is None:
            continue
        draft = Draft(draft.sources, [*draft.changes, change])
        for start, end, text in reversed(spans):
            expected = expected[:start] + text.encode() + expected[end:]
        history.append(expected)
        assert draft.text("a.cpp").data == expected
    for kept, text in enumerate(history):
        assert Draft(draft.sources, without(draft.changes, draft.changes[kept:])).text("a.cpp").data == text


def test_taking_back_a_change_takes_those_that_edited_its_text():
    write("a.cpp", "one two\n")
    draft = Draft(Sources(find_roots()))
    for edit in [(1, 1, 1, 4, "f(0)"), (1, 3, 1, 4, "nullptr"), (1, 12, 1, 15, "2")]:
        draft = Draft(draft.sources, [*draft.changes, draft.change_for([Edit("a.cpp", *edit)])])
    assert draft.text("a.cpp").data == b"f(nullptr) 2\n"
    assert Draft(draft.sources, without(draft.changes, draft.changes[:1])).text("a.cpp").data == b"one 2\n"


def test_a_place_is_followed_through_new_lines_and_columns():
    write("a.cpp", "one\r\ntwo three\r\n")
    before = Draft(Sources(find_roots()))
    change = before.change_for([Edit("a.cpp", 1, 1, 1, 1, "#if 1\n"), Edit("a.cpp", 2, 1, 2, 4, "2")])
    after, read = Draft(before.sources, [change]), frozenset([os.path.realpath("a.cpp")])
    assert after.text("a.cpp").data == b"#if 1\r\none\r\n2 three\r\n"
    moved = after.origin(Diagnostic("a.cpp", 3, 3, ""), CLANG, read)
    assert moved == before.origin(Diagnostic("a.cpp", 2, 5, ""), CLANG, read)
    assert moved.offset == 9


@pytest.mark.parametrize("edit", [(3, 1, 3, 1), (1, 9, 1, 9), (1, 3, 1, 2), (0, 1, 1, 1), (1, 0, 1, 1)])
def test_an_edit_that_does_not_fit_the_file_is_no_change(edit):
    write("a.cpp", "one\n")
    assert Draft(Sources(find_roots())).change_for([Edit("a.cpp", *edit, "x")]) is None


@given(contents, contents, st.sampled_from(["a.cpp", "a b.cpp", 'ü"\\.h', "t\tb.h"]), st.data())
def test_git_applies_the_patch_from_the_top_of_the_checkout(original, text, name, data):
    if not Path(".git").exists():
        tool("git", "init", "-q")
    file = write(f"project/{name}", original)
    start, end = sorted(data.draw(st.integers(0, len(original))) for _ in range(2))
    draft = Draft(Sources(find_roots(["project"])), [Change((Splice(name, start, end, text + b"!"),))])
    tool("git", "apply", write("fix.patch", as_patch(draft)))
    assert file.read_bytes() == original[:start] + text + b"!" + original[end:]


def test_writing_keeps_the_mode_and_the_link():
    write("real/a.h", "int a;\n").chmod(0o750)
    Path("a.h").symlink_to("real/a.h")
    draft = appending(Sources(find_roots()), "a.h")
    write_all(draft.sources.updates(draft.contents))
    assert Path("a.h").is_symlink()
    assert Path("real/a.h").read_text() == "int a;\n// new\n"
    assert stat.S_IMODE(Path("real/a.h").stat().st_mode) == 0o750


def test_a_file_that_changed_meanwhile_stops_all_writing():
    write("a.h", "int a;\n"), write("b.h", "int b;\n")
    draft = appending(Sources(find_roots()), "a.h", "b.h")
    write("b.h", "int mine;\n")
    with pytest.raises(WarnbudgetError, match=r"b\.h changed while"):
        write_all(draft.sources.updates(draft.contents))
    assert [Path(name).read_text() for name in ("a.h", "b.h")] == ["int a;\n", "int mine;\n"]


def test_which_files_may_be_edited(monkeypatch):
    outside = write("elsewhere/o.h", "").resolve()
    Path("project").mkdir()
    monkeypatch.chdir("project")
    texts = {
        "plain.h": '// The code that is generated by templates.\nconst char* s = "DO NOT EDIT";\n',
        "insource/CMakeLists.txt": "",
        "insource/CMakeCache.txt": "",
        "insource/a.h": "",
        "out/CMakeCache.txt": "",
        "out/sub/config.h": "",
        "made/a.h": "",
        "proto.h": "// Generated by the protocol buffer compiler.  DO NOT EDIT!\n",
        "licensed.h": "/* MIT */\n#pragma once\n/*\n * This file was generated by tool.py\n */\n",
        "parser.c": 'int a;\n#line 7 "parser.y"\n',
        "marked.h": "",
        "scratch.h": "",
        "third_party/t.h": "",
        "locked.h": "",
        ".gitignore": "scratch.h\n",
        ".gitattributes": "marked.h linguist-generated\n",
    }
    for name, text in texts.items():
        write(name, text)
    Path("locked.h").chmod(0o444)
    Path("linked").symlink_to(outside.parent)
    Path("vendored.h").symlink_to("third_party/t.h")
    commit()
    expected = {
        None: ["plain.h", "insource/a.h"],
        "is outside the root": [str(outside), "linked/o.h", "../elsewhere/o.h", "<command line>"],
        "is generated": ["out/sub/config.h", "made/a.h", "proto.h", "licensed.h", "parser.c", "marked.h"],
        "is ignored by git": ["scratch.h"],
        "is ignored by the budget": ["third_party/t.h", "vendored.h"],
        "is read-only": ["locked.h"],
    }
    sources = Sources(find_roots(), ignore=["third_party/**"], build_folders=[Path("made")])
    assert {name: sources.refusal(name) for names in expected.values() for name in names} == {
        name: why for why, names in expected.items() for name in names
    }
