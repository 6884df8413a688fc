"""Each format, fed to real compilers."""

import json
from pathlib import Path

import pytest
from support import cmake_build, need, read, run, tool, write, write_budget

UNUSED = "void f() { int spare; }\n"
CONSTANT = "static const int unused_constant = 1;\n"
# -Wnrvo is unknown before clang 21, and to gcc 12.
BUDGET = "suppress:\n  unused-variable: {reason: 'a */ b ]==] ${c} \\ ??/', expires: 2999-01-01}\n  nrvo: {}\n  '#warnings': {}\n"
EVERY_COMPILER = ["clang++-14", "clang++-19", "clang++-22", "g++"]
WITH_MAPPINGS = ["clang++-20", "clang++-22", "clang++-23"]


def compile_(compiler, *arguments, succeeds=True):
    return tool(compiler, "-Wall", "-Werror", "-c", "-o", "/dev/null", *arguments, succeeds=succeeds)


def generate(form, *options, output="generated"):
    return run("suppress", "--format", form, "-o", output, *options)


@pytest.mark.parametrize("compiler", EVERY_COMPILER)
@pytest.mark.parametrize("form", ["flags", "rsp"])
def test_a_list_is_harmless_everywhere(form, compiler):
    write_budget(BUDGET)
    assert "do not give this list to gcc" not in generate(form).said
    options = ["@generated"] if form == "rsp" else Path("generated").read_text().split()
    compile_(compiler, write("a.cpp", UNUSED), succeeds=False)
    assert compile_(compiler, *options, "a.cpp") == ""
    assert "unused-const-variable" in compile_(compiler, *options, write("b.cpp", CONSTANT))


@pytest.mark.parametrize("language", ["c", "c++"])
def test_children_that_come_back_never_break_gcc(language):
    write_budget(
        "suppress: {shadow: {}, conversion: {}, pedantic: {}, deprecated: {}, format: {}, enum-conversion: {}}"
    )
    options = run("suppress").out.split()
    assert "error" not in compile_(
        "gcc", "-Wformat-security", *options, "-x", language, write("a.c", "extern int x;\n")
    )


def test_only_an_explicit_compiler_makes_the_list_bare():
    write_budget("suppress: {nrvo: {}, shadow-field: {mode: demote}}")
    assert run("suppress").out == "-Wno-nrvo -Wno-error=shadow-field -Wno-unknown-warning-option\n"
    assert run("suppress", "--compiler", "clang-22").out == "-Wno-nrvo -Wno-error=shadow-field\n"
    assert run("suppress", "--compiler", "clang-19").out == "-Wno-error=shadow-field\n"


@pytest.mark.parametrize("compiler", EVERY_COMPILER)
def test_the_pragma_header(compiler):
    write_budget(BUDGET)
    generate("pragma")
    loud = (
        ["-Weverything", "-Wno-missing-prototypes"]
        if "clang" in compiler
        else ["-Wextra", "-Wundef", "-pedantic"]
    )
    source = write("a.cpp", UNUSED if "clang" in compiler else "int x;\n")
    assert compile_(compiler, *loud, "-include", "generated", source) == ""


@pytest.mark.parametrize("compiler", EVERY_COMPILER)
def test_push_and_pop_leave_a_librarys_users_alone(compiler):
    write_budget(BUDGET)
    generate("pragma-push", output="push.h")
    generate("pragma-pop", output="pop.h")
    body = "inline void library() { int spare; }" if "clang" in compiler else ""
    write("a.cpp", f'#include "push.h"\n{body}\n#include "pop.h"\n{UNUSED}')
    assert [site.line for site in read(compile_(compiler, "a.cpp", succeeds=False)).sites] == [4]


@pytest.mark.parametrize("compiler", WITH_MAPPINGS)
def test_mappings_silence_todays_files_however_they_are_spelled(compiler):
    names = ["src/a.cpp", "src/odd =[1]{x,y}*.cpp", "src/deep/../folded.cpp"]
    write("src/deep/.keep", "")
    log = "".join(compile_(compiler, write(name, UNUSED), succeeds=False) for name in names)
    generate("mappings", write("build.log", log))
    option = "--warning-suppression-mappings=generated"
    for name in names:
        for spelling in (name, f"./{name}", f"{Path.cwd()}/{name}"):
            assert compile_(compiler, option, spelling) == ""
    assert "unused-variable" in compile_(compiler, option, write("src/new.cpp", UNUSED), succeeds=False)
    assert "unused-const-variable" in compile_(compiler, option, write("src/a.cpp", CONSTANT), succeeds=False)


@pytest.mark.parametrize("compiler", WITH_MAPPINGS)
def test_mappings_mean_the_same_under_both_precedence_rules(compiler):
    write_budget(
        "suppress:\n  unused-const-variable: {paths: [constants]}\n"
        '  unused-variable: {paths: ["vendor/a-long-name/**", "vendor/**", "!*.cc", "/vendor/k.cc"]}\n'
    )
    generate("mappings")
    cases = {
        ("vendor/a-long-name/x.cpp", UNUSED): True,
        ("vendor/a-long-name/x.cc", UNUSED): False,
        ("vendor/k.cc", UNUSED): True,
        ("vendor/x.cpp", CONSTANT): True,
        ("constants/x.cpp", CONSTANT): True,
        ("constants/x.cpp", UNUSED): False,
    }
    for (path, source), silent in cases.items():
        compile_(compiler, "--warning-suppression-mappings=generated", write(path, source), succeeds=silent)


@pytest.mark.parametrize("form", ["flags", "rsp", "pragma"])
def test_an_entry_with_paths_is_never_widened(form):
    write_budget("suppress: {nrvo: {paths: [vendor]}}")
    ran = run("suppress", "--format", form)
    assert "nrvo" not in ran.out
    assert "-Wnrvo is left out" in ran.said


def project(body, before=""):
    write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.19)\n{before}\nproject(p C CXX)\n{body}")


@pytest.mark.parametrize("compiler", EVERY_COMPILER)
def test_cmake_lands_after_every_wall(compiler):
    write_budget(BUDGET + "  reorder-ctor: {mode: demote}\n  format: {}\n  delete-non-virtual-dtor-x: {}\n")
    generate("cmake", output="quiet.cmake")
    project(
        "add_compile_options(-Wno-unused-variable -Werror -Wformat -Wformat-security)\nadd_library(early a.cpp c.c)\n"
        "include(quiet.cmake)\nadd_subdirectory(sub)\ntarget_compile_options(early PRIVATE -Wall -Wno-unused-variable)\n"
        "install(TARGETS early EXPORT e)\ninstall(EXPORT e DESTINATION share)\n"
    )
    write(
        "sub/CMakeLists.txt",
        "add_library(strict INTERFACE)\ntarget_compile_options(strict INTERFACE -Wall)\nadd_library(late b.cpp own.cpp)\n"
        "target_link_libraries(late strict)\nset_source_files_properties(own.cpp PROPERTIES COMPILE_OPTIONS -Wunused)\n",
    )
    for name in ("a.cpp", "c.c", "sub/b.cpp", "sub/own.cpp"):
        write(name, UNUSED)
    generator = "Unix Makefiles" if compiler == "clang++-19" else "Ninja"
    assert read(cmake_build("build", compiler, generator=generator).read_text()).sites == ()


def test_cmake_for_a_single_target():
    write_budget(BUDGET)
    generate("cmake", output="quiet.cmake")
    project(
        "add_library(old a.cpp)\nwarnbudget_suppress(old)\nadd_library(new b.cpp)\n",
        before="set(WARNBUDGET_TARGETS_ONLY ON)\ninclude(quiet.cmake)",
    )
    write("a.cpp", UNUSED)
    write("b.cpp", UNUSED)
    log = cmake_build("build", "clang++-19", "-DCMAKE_CXX_FLAGS=-Wall")
    assert [site.path for site in read(log.read_text(), str(Path.cwd())).sites] == ["b.cpp"]


@pytest.mark.parametrize(
    "layout",
    [
        "INCLUDE\nMINIMUM\nPROJECT\nTARGETS",
        "MINIMUM\nPROJECT\nTARGETS\nINCLUDE",
        "MINIMUM\nPROJECT\nINCLUDE\nTARGETS\nINCLUDE",
        "MINIMUM\nPROJECT\nfunction(set_up)\nINCLUDE\nendfunction()\nset_up()\nTARGETS",
        "MINIMUM\nPROJECT\nadd_subdirectory(cmake)\nTARGETS",
        "MINIMUM\nPROJECT\nlist(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\ninclude(quiet)\nTARGETS",
        "MINIMUM\nset(CMAKE_PROJECT_INCLUDE ${CMAKE_SOURCE_DIR}/cmake/quiet.cmake)\nPROJECT\nTARGETS",
    ],
    ids=["first", "last", "twice", "function", "helper-directory", "module", "project-include"],
)
def test_the_include_works_wherever_it_stands(layout):
    write_budget("suppress: {unused-variable: {}}")
    generate("cmake", output="cmake/quiet.cmake")
    write("cmake/CMakeLists.txt", "include(quiet.cmake)\n")
    parts = {
        "INCLUDE\n": "include(cmake/quiet.cmake)\n",
        "MINIMUM\n": "cmake_minimum_required(VERSION 3.5)\n",
        "PROJECT\n": "project(p C)\n",
        "TARGETS\n": "add_library(p a.c)\ntarget_compile_options(p PRIVATE -Wall -Werror)\n",
    }
    write("CMakeLists.txt", "".join(parts.get(line, line) for line in f"{layout}\n".splitlines(True)))
    write("a.c", UNUSED)
    # CMake's own tests of the compiler would take most of the time.
    tool(
        "cmake",
        "-B",
        "build",
        "-G",
        "Ninja",
        f"-DCMAKE_C_COMPILER={need('gcc')}",
        "-DCMAKE_C_COMPILER_FORCED=ON",
    )
    assert read(tool("ninja", "-C", "build")).sites == ()


def test_cmake_with_the_hip_language():
    write_budget(BUDGET)
    generate("cmake", output="quiet.cmake")
    # CMake insists on ROCm's package, of which compiling with no runtime needs nothing.
    write(
        "rocm/lib/cmake/hip-lang/hip-lang-config.cmake", "add_library(hip-lang::device INTERFACE IMPORTED)\n"
    )
    project(
        "include(quiet.cmake)\nenable_language(HIP)\nadd_library(k OBJECT k.hip)\ntarget_compile_options(k PRIVATE -Wall -Werror)\n"
    )
    write("k.hip", UNUSED)
    hip = {
        "COMPILER": need("clang++-15"),
        "COMPILER_ROCM_ROOT": Path("rocm").resolve(),
        "ARCHITECTURES": "gfx90a",
        "FLAGS": "-nogpuinc -nogpulib",
    }
    log = cmake_build("build", "g++", *(f"-DCMAKE_HIP_{name}={value}" for name, value in hip.items()))
    assert "Building HIP object" in log.read_text()


def test_cmake_wires_mappings_in_and_falls_back():
    project(
        "include(quiet.cmake)\nadd_library(p vendor/a.cpp)\ntarget_compile_options(p PRIVATE -Wall -Werror)\n"
    )
    write("vendor/a.cpp", UNUSED)
    write_budget("suppress: {unused-variable: {paths: [vendor], reason: 'x ]==] y'}}")
    assert "fall back to -Wno-error=x" in generate("cmake", output="quiet.cmake").said
    for older in ("clang++-19", "g++"):
        log = cmake_build(older, older).read_text()
        assert "cannot silence -Wunused-variable by path" in log
        assert len(read(log).sites) == 1
    launcher = f"-DCMAKE_CXX_COMPILER_LAUNCHER={need('ccache')}"
    assert read(cmake_build("new", "clang++-22", launcher).read_text()).sites == ()
    write_budget("suppress: {unused-variable: {paths: [elsewhere]}}")
    generate("cmake", output="quiet.cmake")
    assert "unused variable" in tool("cmake", "--build", "new", succeeds=False)


@pytest.mark.parametrize("form", ["flags", "cmake", "meson", "make", "pragma", "mappings", "json"])
def test_check_sees_drift(form):
    write_budget(BUDGET)
    run("suppress", "--format", form, "-o", "generated", "--check", code=1)
    generate(form)
    assert form == "flags" or "2999-01-01" in Path("generated").read_text()
    generate(form, "--check")
    before = Path("generated").read_bytes()
    write_budget(BUDGET + "  padded: {}\n")
    run("suppress", "--format", form, "-o", "generated", "--check", code=1)
    assert Path("generated").read_bytes() == before


def test_a_path_from_a_snapshot_cannot_inject_a_line():
    path = "a\nsrc:*\n]==])\nmessage(FATAL_ERROR x)\n#.cpp"
    site = {
        "flag": "-Wpadded",
        "path": path,
        "line": 1,
        "column": 1,
        "message": "m",
        "occurrences": 1,
        "spellings": [path],
    }
    snapshot = write("s.json", json.dumps({"version": 1, "complete": True, "sites": [site]}))
    assert "src:*" not in run("suppress", snapshot, "--format", "mappings").out.splitlines()
    generate("cmake", snapshot, "--scope", "file", output="quiet.cmake")
    project("include(quiet.cmake)\nadd_library(p a.cpp)\n")
    write("a.cpp", "int x;\n")
    cmake_build("build", "clang++-22")


@pytest.mark.parametrize("form", ["flags", "cmake"])
def test_debt_outside_the_paths_of_a_suppression_is_demoted(form):
    write_budget("flags: {unused-variable: 1}\nsuppress: {unused-variable: {paths: [vendor]}}")
    write("a.cpp", UNUSED)
    write("vendor/b.cpp", UNUSED)
    run("suppress", "--demote-budgeted", "--format", form, "-o", "quiet")
    if form == "flags":
        log = tool("clang++-22", "-Wall", "-Werror", "@quiet", "-c", "a.cpp")
    else:
        project("include(./quiet)\nadd_compile_options(-Wall -Werror)\nadd_library(p a.cpp vendor/b.cpp)\n")
        log = cmake_build("build", "clang++-22").read_text()
    assert [Path(site.path).name for site in read(log).sites] == ["a.cpp"]
