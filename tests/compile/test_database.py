import json
import os
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need, run, tool, unused, write, write_database

from warnbudget.compile.command import database, shell

HEAD = "project(p C CXX)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\nadd_compile_options(-Wall)\n"


def places(*options):
    snapshot = run("survey", "-p", "build", *options).json
    assert snapshot["remarks"] == []
    return [(site["path"], site["line"]) for site in snapshot["sites"]]


def current_cmake():
    return need(os.path.join(os.environ.get("CURRENT_BUILD_TOOLS", "/absent"), "cmake"))


def age(path, seconds):
    os.utime(path, (os.path.getmtime(path) - seconds,) * 2)


def test_a_configured_cxx20_tree_that_uses_no_modules():
    unused("a.cpp", "x")
    write(
        "CMakeLists.txt",
        f"cmake_minimum_required(VERSION 3.28)\n{HEAD}set(CMAKE_CXX_STANDARD 20)\nadd_library(p a.cpp)\n",
    )
    tool(current_cmake(), "-B", "build", "-G", "Ninja", f"-DCMAKE_CXX_COMPILER={need('clang++-22')}")
    assert ".modmap" in Path("build/compile_commands.json").read_text()
    assert places() == [("a.cpp", 2)]
    Path("CMakeLists.txt").touch()
    tool(current_cmake(), "build")
    assert places() == [("a.cpp", 2)]


@pytest.mark.parametrize(
    ("cmake", "generator"),
    [(lambda: "cmake", "Ninja"), (lambda: "cmake", "Unix Makefiles"), (current_cmake, "Ninja")],
)
def test_dollar_signs_in_definitions_and_folders(cmake, generator):
    write("$ x/h.h", "\n")
    write(
        "a.c",
        '#include <h.h>\n_Static_assert(sizeof(ONE) == 8 && sizeof(TWO) == 6, "");\nvoid a(void) { int x; }\n',
    )
    target = 'add_library(p a.c)\ninclude_directories([[$ x]])\ntarget_compile_definitions(p PRIVATE [[ONE="$ORIGIN"]] [[TWO="$$ `x"]])\n'
    write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.19)\n{HEAD.replace(' CXX', '')}{target}")
    tool(cmake(), "-B", "build", "-G", generator, f"-DCMAKE_C_COMPILER={need('clang-19')}")
    assert places() == [("a.c", 3)]
    assert "0 compiled" in run("survey", "-p", "build").err


@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
def test_a_meson_precompiled_header(compiler):
    write("pch/all.h", "#include <stddef.h>\n")
    write("a.c", "void a(void) {\n    size_t x;\n}\n")
    write("meson.build", "project('p', 'c')\nstatic_library('p', 'a.c', c_pch: 'pch/all.h')\n")
    tool("meson", "setup", "build", env={"CC": need(compiler)})
    assert places() == [("a.c", 2)]
    tool("ninja", "-C", "build")
    assert places() == places("--compiler", need("clang-22")) == [("a.c", 2)]


def test_a_missing_database_says_how_to_make_one():
    said = run("survey", "-p", "build", code=2).said
    assert all(way in said for way in ("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "meson setup", "bear -- make"))


def test_a_database_older_than_the_build_files_says_how_to_remake_it():
    unused("a.c", "x")
    write("Makefile", f"a.o: a.c\n\t{need('clang-19')} -Wall -c a.c\n")
    os.mkdir("lane")
    tool("bear", "--output", "lane/compile_commands.json", "--", "make")
    assert "older" not in run("survey", "-p", "lane").said
    age("lane/compile_commands.json", 10)
    [remark] = run("survey", "-p", "lane").json["remarks"]
    assert "is older than Makefile, so it may be out of date" in remark
    tool(*remark.split("`")[1].split())
    assert "older" not in run("survey", "-p", "lane").said


def test_a_cmake_tree_that_no_longer_exports_its_commands():
    unused("a.c", "x")
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nadd_library(p a.c)\n")
    tool("cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    age("build/compile_commands.json", 3600)
    [remark] = run("survey", "-p", "build").json["remarks"]
    tool(*remark.split("`")[1].split())
    assert places() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_database_as_windows_saves_it(encoding):
    unused("é.c", "x")
    entry = {"directory": os.getcwd(), "file": "é.c", "command": f"{need('clang-19')} -Wall -c é.c"}
    write(
        "build/compile_commands.json",
        json.dumps([entry], ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(encoding),
    )
    assert places() == [("é.c", 2)]


def test_a_command_that_is_only_a_compiler():
    write_database("clang-19")
    assert "entry 1 names a compiler and gives it nothing" in run("survey", "-p", ".", code=2).said


@pytest.mark.parametrize("option", ["--version", "-dumpmachine"])
def test_a_command_that_compiles_nothing_is_not_clean(option):
    write_database(f"{need('clang-19')} -Wall {option} -c {unused('a.c', 'x')}")
    assert "its command ended without reading it" in run("survey", "-p", ".", code=4).said


WORDS = "-x -o -I -D -include -include-pch -Xclang --config @ @a.c @loop -MF --offload-arch= -xhip -### --version a.c .".split()  # noqa: SIM905
WORDS += ["--warning-suppression-mappings=", "", *" '\"\\\0\n\ud800\udc80", "x" * 5000]
ODD = st.sampled_from([None, 1, True, [], {}, [1], [""], *WORDS])


@given(
    st.lists(st.tuples(st.integers(1, 4), st.sampled_from(WORDS)), max_size=3),
    st.dictionaries(
        st.sampled_from(["directory", "file", "command", "arguments", "output"]), ODD, max_size=1
    ),
    st.booleans(),
    st.sampled_from([None] * 8 + [0, 30]),
)
def test_a_damaged_database_is_never_a_bug(insertions, fields, as_text, cut):
    unused("a.c", "x")
    write("loop", "@loop @loop")
    words = [need("clang-19"), "-Wall", "-c", "a.c"]
    for index, word in insertions:
        words.insert(index, word)
    entry = {"directory": os.getcwd(), "file": "a.c"} | (
        {"command": " ".join(words)} if as_text else {"arguments": words}
    )
    write("compile_commands.json", json.dumps([entry | fields])[:cut])
    assert run("survey", "-p", ".", code=None).code in (0, 2, 4)
    assert Path("a.c").read_text() == "void a(void) {\n    int x;\n}\n"


def loaded(*commands):
    write_database(*commands)
    return database.load(Path())


@pytest.mark.parametrize(
    ("prefix", "env"),
    [
        ("", {}),
        ("CPATH=sdk A='x y'", {"CPATH": "sdk", "A": "x y"}),
        ("env -u LANG --unset=B -uC A=1 ccache", {"LANG": "", "B": "", "C": "", "A": "1"}),
        ("nice -n 10 /usr/bin/time -f %e", {}),
        ("cmake -E env A=1 sccache", {"A": "1"}),
        ("cmake -E __run_co_compile --launcher=ccache --source=a.c --", {}),
        (": && rm -f a.o && export A=$HIP_PLATFORM ; B=2", {"A": "amd", "B": "2"}),
    ],
)
def test_what_stands_before_the_compiler(prefix, env):
    [entry] = loaded(f"{prefix} gcc -Wall 2>&1 > log -c a.c").entries
    assert (entry.compiler, entry.arguments, dict(entry.env)) == ("gcc", ("-Wall", "-c", "a.c"), env)


@pytest.mark.parametrize("prefix", ["cd sub &&", "env -C sub"])
def test_a_command_that_changes_its_folder(prefix):
    [entry] = loaded(f"{prefix} gcc -c a.c").entries
    assert (entry.directory, entry.file) == (os.path.abspath("sub"), os.path.abspath("sub/a.c"))


def test_a_variable_that_the_command_sets_reaches_the_compiler():
    write("a.c", "#include <dial.h>\nvoid a(void) { dial(); }\n")
    write("sdk/dial.h", "__attribute__((deprecated)) void dial(void);\n")
    write("fallback/dial.h", "void dial(void);\n")
    for prefix, expected in (("", []), ("CPATH=../sdk", [("a.c", 2)]), ("CPATH=../sdk env -u CPATH", [])):
        write_database(f"{prefix} gcc -idirafter ../fallback -c ../a.c", directory="build")
        assert places() == expected


def test_each_source_of_one_command_is_a_unit():
    entries = loaded("gcc -include pre.c x.o -o app -- b.c a.c").entries
    assert [(Path(entry.file).name, " ".join(entry.arguments)) for entry in entries] == [
        ("a.c", "-include pre.c -o app a.c"),
        ("b.c", "-include pre.c -o app b.c"),
    ]


def test_a_command_that_bazels_extractor_repeats_for_each_header_is_one_unit():
    words = ["gcc", "-iquote", ".", "-c", "a.c", "-o", "bazel-out/a.o"]
    records = [
        {"directory": os.getcwd(), "arguments": words, "file": name} for name in ("x.h", "a.c", "vector")
    ]
    write("compile_commands.json", json.dumps(records))
    assert [entry.file for entry in database.load(Path()).entries] == [os.path.abspath("a.c")]


def test_skipped_entries_are_named():
    [remark] = loaded("gcc -c a.c", "/opt/nvcc -c k.cu", "cc -c start.S", "clang -cc1 only.c").remarks
    assert remark.endswith("k.cu (nvcc), only.c (clang) and start.S (cc)")


def test_bear_also_records_the_process_that_clang_starts():
    unused("app.c", "x")
    write("Makefile", f"app.so: app.c\n\t{need('clang-19')} -Wall -shared -o app.so app.c\n")
    Path("build").mkdir()
    tool("bear", "--output", "build/compile_commands.json", "--", "make")
    assert "-cc1" in Path("build/compile_commands.json").read_text()
    assert places() == [("app.c", 2)]


def test_ninjas_own_database_has_steps_that_are_no_compiles():
    unused("a.c", "x")
    steps = (
        "add_library(p SHARED a.c b.h)\nadd_custom_command(OUTPUT b.h COMMAND cp ../a.c b.h DEPENDS a.c)\n"
    )
    write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.19)\nproject(p C)\n{steps}")
    tool("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_C_FLAGS=-Wall", "-DCMAKE_C_COMPILER_LAUNCHER=ccache")
    write("build/compile_commands.json", tool("ninja", "-C", "build", "-t", "compdb"))
    assert places() == [("a.c", 2)]


@pytest.mark.parametrize(
    ("compiler", "made", "use"),
    [
        ("clang++-19", "app.pch/c++.pch", "-Xclang -include-pch -Xclang app.pch/c++.pch"),
        ("g++", "app.gch/c++", "-include app"),
    ],
)
def test_a_precompiled_header_as_qmake_lays_it_out(compiler, made, use):
    write("stable.h", "typedef int number;\n")
    write("a.cpp", "void a() {\n    number idle;\n}\n")
    write_database(
        f"{need(compiler)} -Wall -x c++-header -o {made} -c ../stable.h",
        f"{compiler} -Wall {use} -o a.o -c ../a.cpp",
        directory="build",
    )
    assert places() == [("a.cpp", 2)]


def test_only_ascii_blanks_end_a_word():
    assert shell.split("cc x\u3000y.c\ta\xa0b") == ["cc", "x\u3000y.c", "a\xa0b"]
    assert shell.split("cc 'a b' x\u3000y.c") == ["cc", "a b", "x\u3000y.c"]


@given(st.lists(st.text(" \t\n'\"\\$`a\u3000;", max_size=5), max_size=4))
def test_split_undoes_the_shells_quoting(words):
    words = [word for word in words if "\\\n" not in word]
    assert shell.split(shlex.join(words)) == words


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_response_file_is_split_as_the_compiler_splits_it(compiler):
    text = r"""'-DA="a\\n"' "-DB=\"b\\t c\"" -DC=\'c\'""" + "\r\n-DD=1\\ +'2'\"3\" '-DE=\\'e\\''"
    write("options.rsp", text)
    write("a.c", "A B C D E\n")
    ours = tool(compiler, *shell.split_response_file(text), "-E", "-P", "a.c")
    assert ours == tool(compiler, "@options.rsp", "-E", "-P", "a.c")
    assert ours.strip() == r""""a\n" "b\t c" 'c' 1 +23 'e'"""
