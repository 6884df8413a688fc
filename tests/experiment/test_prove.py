import os
from pathlib import Path

import pytest
from experiment.experiments import BARE_HIP, DEVICE, configure
from support import commit, need, run, tool, write

import warnbudget

WARNS = "int area(int w, int h) {\n  int spare;\n  return w * h;\n}\n"


def project(files, command="clang++-19 -Wall"):
    for path, text in files.items():
        write(path, text)
    write(".gitignore", "/build\n/release\n")
    configure(command, *(path for path in files if path.endswith(".cpp")), directory="build")
    commit()


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    write(path, text.replace(old, new))


def prove(*options, code):
    return run("prove", "-p", "build", "--format", "json", *options, code=code).json


def places(items):
    return [f"{item['path']}:{item['line']}" for item in items]


def files_on_disk():
    return {
        path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts
    }


@pytest.mark.parametrize("compiler", ["clang++-19", "g++ -O2"])
def test_a_cleanup_is_the_same_and_costs_only_the_units_that_it_reaches(compiler):
    project({"a.cpp": WARNS + "void g() { int stays; }\n", "b.cpp": "int b;\n"}, f"{compiler} -Wall")
    edit("a.cpp", "  int spare;\n", "")
    write("notes.log", "not ignored\n")
    before = files_on_disk()
    result = prove(code=0)
    assert (result["status"], result["units"], result["version"]) == ("same", 1, 1)
    assert (places(result["fixed_sites"]), result["new_sites"], result["changed"]) == (["a.cpp:2"], [], [])
    assert files_on_disk() == before


def test_a_change_of_behaviour_is_named_in_every_format():
    project({"a.cpp": "namespace tile {\n" + WARNS + "}\n"})
    edit("a.cpp", "w * h", "w + h")
    [changed] = prove(code=1)["changed"]
    name = "tile::area(int, int)"
    assert changed == {"config": "clang-19", "unit": "a.cpp", "name": name, "path": "a.cpp", "line": 2}
    screen = run("prove", "-p", "build", code=1).out
    assert screen.startswith("DIFFERS") and f"{name}  a.cpp:2" in screen and "mul" not in screen
    assert f"- `{name}` in" in run("prove", "-p", "build", "--format", "markdown", code=1).out
    diff = [line.split() for line in run("prove", "-p", "build", "-v", code=1).out.splitlines()]
    assert [(words[0], words[3]) for words in diff if "nsw" in words] == [("-", "mul"), ("+", "add")]


def test_a_new_site_or_a_compile_error_differs():
    project({"a.cpp": WARNS})
    edit("a.cpp", "int area", "void g() { int other; }\nint area")
    assert places(prove(code=1)["new_sites"]) == ["a.cpp:1"]
    edit("a.cpp", "w * h", "w * d")
    result = prove(code=1)
    assert "undeclared identifier 'd'" in result["broken"][0]["error"] and result["fixed_sites"] == []


def test_a_branch_and_a_patch():
    project({"a.cpp": WARNS})
    tool("git", "checkout", "-qb", "cleanup")
    edit("a.cpp", "  int spare;\n", "")
    commit()
    assert (prove(code=0)["files"], prove("--since", "main", code=0)["files"]) == ([], ["a.cpp"])
    patch = tool("git", "diff", "main")
    write("x.patch", patch)
    assert "does not apply" in run("prove", "-p", "build", "--patch", "x.patch", code=2).said
    tool("git", "checkout", "-q", "main")
    assert places(prove("--patch", "x.patch", code=0)["fixed_sites"]) == ["a.cpp:2"]
    paragraph = run("prove", "-p", "build", "--patch", "-", "--format", "markdown", stdin=patch).out
    assert paragraph.count("\n") == 1 and "removes 1 site (`-Wunused-variable`)" in paragraph
    assert warnbudget.prove("build", patch="x.patch").status == "same"
    assert Path("a.cpp").read_text() == WARNS


def test_lines_that_no_lane_compiles_are_unproved_until_one_does():
    source = "void check(bool);\nint f(int n) {\n#ifdef NDEBUG\n  n = n * 2;\n#endif\n  return n;\n}\n"
    project({"a.cpp": '#include "t.h"\n' + source, "t.h": "template <class T> T t(T x) { return x; }\n"})
    write("win.h", "// Only a comment.\n")
    edit("a.cpp", "n * 2", "(n * 2)")
    assert places(prove(code=4)["unproved"]) == ["a.cpp:5"]
    configure("g++ -DNDEBUG", "a.cpp", directory="release")
    assert prove("-p", "release", code=0)["units"] == 2
    edit("t.h", "return x", "return -x")
    write("win.h", "int w;\n")
    assert places(prove("-p", "release", code=4)["unproved"]) == ["t.h:1", "win.h:1"]


def test_removing_code_that_no_lane_compiles_is_unproved():
    project({"a.cpp": "int f(int n) {\n#ifdef _WIN32\n  ++n;\n#endif\n  return n;\n}\n"})
    edit("a.cpp", "  ++n;\n", "")
    [item] = prove(code=4)["unproved"]
    assert (item["line"], item["removed"], item["because"]) == (3, True, "no lane takes this #if branch")


def test_a_moved_assert_is_the_same_with_a_remark():
    project({"a.cpp": "#include <assert.h>\n" + WARNS.replace("return", "assert(w);\n  return")})
    edit("a.cpp", "  int spare;\n", "")
    assert "lines have moved" in prove(code=0)["remarks"][0]


def test_the_budgets_lanes_and_their_gpu_targets():
    source = f"{DEVICE} int wave() {{\n#if defined(__gfx1030__) && defined(NDEBUG)\n  return 32;\n#endif\n  return 64;\n}}\n"
    project({"a.cpp": source}, f"hipcc {BARE_HIP}")
    configure(f"hipcc {BARE_HIP} -DNDEBUG", "a.cpp", directory="release")
    run("init", "--lane", "debug=build", "--lane", "release=release")
    edit("a.cpp", "32", "16")
    [changed] = run("prove", "--format", "json", code=1).json["changed"]
    assert (changed["config"], changed["name"], changed["targets"]) == ("release", "wave()", ["gfx1030"])
    assert run("prove", "--config", "debug", code=4).out.startswith("UNPROVED")


def test_added_deleted_and_renamed_files():
    project({"a.cpp": WARNS, "b.cpp": "int b;\n"})
    os.rename("a.cpp", "area.cpp")
    configure("clang++-19 -Wall", "area.cpp", "b.cpp", directory="build")
    result = prove(code=0)
    assert (result["units"], result["fixed_sites"], result["new_sites"]) == (1, [], [])
    os.remove("b.cpp")
    write("c.cpp", "void c(double) {}\n")
    configure("clang++-19 -Wall", "area.cpp", "c.cpp", directory="build")
    result = prove(code=1)
    assert ([code["name"] for code in result["changed"]], places(result["unproved"])) == (
        ["c(double)"],
        ["b.cpp:1"],
    )


def test_a_new_header_that_a_unit_only_tests_for():
    project({"a.cpp": 'int f() {\n#if __has_include("fast.h")\n  return 1;\n#endif\n  return 0;\n}\n'})
    write("fast.h", "\n")
    assert [code["name"] for code in prove(code=1)["changed"]] == ["f()"]


def test_build_files_and_generators_are_unproved_and_documents_are_not(here):
    here.cmake("add_library(p a.cpp)", "CXX")
    for path, text in {
        "a.cpp": WARNS,
        "README.md": "a\n",
        "tables.py": "n = 1\n",
        ".gitignore": "build\n",
    }.items():
        write(path, text)
    commit()
    tool("cmake", "-B", "build", f"-DCMAKE_CXX_COMPILER={need('clang++-19')}", "-DCMAKE_CXX_COMPILER_WORKS=1")
    write("README.md", "b\n")
    assert run("prove", "-p", "build").out == "SAME  The change touches no code.\n"
    edit("tables.py", "1", "2")
    assert places(prove(code=4)["unproved"]) == ["tables.py:1"]
    edit("CMakeLists.txt", "add_library", "add_compile_options(-ffast-math)\nadd_library")
    assert "CMakeLists.txt:4" in places(prove(code=4)["unproved"])
    assert places(prove("--refresh", code=4)["unproved"]) == ["CMakeLists.txt:4", "tables.py:1"]


def test_a_text_file_may_be_data_that_the_build_embeds():
    project({"a.cpp": WARNS, "version.txt": "1\n", "docs/notes.txt": "a\n"})
    edit("version.txt", "1", "2")
    edit("docs/notes.txt", "a", "b")
    assert places(prove(code=4)["unproved"]) == ["version.txt:1"]


def test_a_unit_that_the_change_does_not_reach_is_only_preprocessed():
    project({"a.cpp": WARNS, "b.cpp": "int b = does_not_compile;\n"})
    edit("a.cpp", "  int spare;\n", "")
    assert prove(code=0)["unproved"] == []


def test_a_unit_that_never_compiled_proves_nothing():
    project({"a.cpp": "int a = missing;\n"})
    edit("a.cpp", "missing", "1")
    assert any("without the change" in item["because"] for item in prove(code=4)["unproved"])
