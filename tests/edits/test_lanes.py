"""`fix` on the lanes of a budget."""

import shutil

import pytest
from edits.projects import ZERO, lane, lines, text, why
from support import need, run, write

import warnbudget

BY_LANE = "int* both = 0;\n#ifdef NDEBUG\nint* release = 0;\n#else\nint* debug = 0;\n#endif\n"


def debug_and_release(source, options=ZERO):
    write("a.cpp", source)
    lane("build/debug", options, ["a.cpp"])
    lane("build/release", f"{options} -O2 -DNDEBUG", ["a.cpp"])
    run("init", "--lane", "debug=build/debug", "--lane", "release=build/release")


def test_bare_fix_fixes_every_lane_and_ends_with_a_bare_update():
    debug_and_release(BY_LANE)
    ran = run("fix")
    assert text("a.cpp") == BY_LANE.replace("= 0", "= nullptr")
    assert "Fixed 3 sites" in ran.said and "On debug and release, the generated code is unchanged" in ran.said
    assert ran.advice == [["update"]]
    run("update")
    assert text("budgets/default.yaml").count(f"{ZERO}: 0") == 2


@pytest.mark.parametrize("choice", [["--config", "debug"], ["-p", "build/debug"]])
def test_one_lane_is_fixed_and_the_other_still_proves(choice):
    source = "#ifdef NDEBUG\ntypedef long H;\nint* release = 0;\n#else\ntypedef void* H;\n#endif\nH h = 0;\nint* p = 0;\n"
    debug_and_release(source)
    result = run("fix", *choice, "--format", "json").json
    assert lines(result["fixed"]) == [("a.cpp", 8)]
    assert [site["because"] for site in result["left"]] == ["the edit does not compile on release"]


def test_code_is_compared_on_each_lane():
    source = "#ifdef NDEBUG\n#define CHECK(x) (void)(x)\n#else\nvoid fail(const char*);\n"
    source += "#define CHECK(x) if (!(x)) fail(#x)\n#endif\nvoid f(int* p) { CHECK(p != 0); }\n"
    debug_and_release(source)
    [left] = run("fix", "--config", "release", "--format", "json").json["left"]
    assert (left["kind"], left["lane"], left["changed"]) == ("changes-code", "debug", "f(int*)")


def test_each_of_several_folders_is_used():
    write("a.cpp", BY_LANE)
    lane("one", ZERO, ["a.cpp"]), lane("two", f"{ZERO} -DNDEBUG", ["a.cpp"])
    assert len(warnbudget.fix(["one", "two"], write=False).fixed) == 3
    assert len(run("fix", "-p", "one", "-p", "two", "--format", "json").json["fixed"]) == 3


def test_a_lane_uses_its_own_executable_and_environment():
    (
        write("a.cpp", "#include <sdk.h>\n#if __clang_major__ == 22\nint* p = 0;\n#endif\n"),
        write("sdk/sdk.h", ""),
    )
    lane("build", ZERO, ["a.cpp"])
    keys = f"build: build\nexecutable: {need('clang++-22')}\nenv: {{CPATH: sdk}}\n"
    write("budgets/default.yaml", f"version: 1\ncompiler: clang-22\n{keys}")
    assert warnbudget.fix().files == ("a.cpp",)


def test_a_lane_that_is_not_here_is_the_weaker_proof_or_stops_all_lanes():
    write("a.cpp", "int* p = 0;\n")
    lane("clang", ZERO, ["a.cpp"]), lane("gcc", ZERO, ["a.cpp"], "g++")
    run("init", "--lane", "clang=clang", "--lane", "gcc=gcc")
    shutil.rmtree("gcc")
    run("fix", "--all-lanes", code=4)
    assert "The proof is weaker for gcc-12" in run("fix").said


def test_without_a_folder_there_is_nothing_to_fix():
    assert "-p BUILD" in run("fix", code=2).said


def test_casts_need_clang_on_one_lane():
    write("a.c", "int f(long n) { return n; }\n")
    lane("gcc", "-Wconversion", ["a.c"], "gcc")
    alone = run("fix", "-p", "gcc", "--flag", "-Wconversion", "--format", "json").json
    assert "needs clang on one lane" in alone["left"][0]["because"]
    assert (
        why(run("fix", "-p", "gcc", "--flag=-Wconversion", "--with", need("clang-23"), "--format=json").json)
        == {}
    )
    assert text("a.c") == "int f(long n) { return (int)n; }\n"


def test_a_site_that_only_gcc_has_does_not_ask_for_clang_again():
    write("a.c", "#ifndef __clang__\nint f(long n) { return n; }\n#endif\nint g(long n) { return n; }\n")
    lane("gcc", "-Wconversion", ["a.c"], "gcc"), lane("clang", "-Wconversion", ["a.c"], "clang-23")
    [left] = run("fix", "-p", "gcc", "-p", "clang", "--flag=-Wconversion", "--format=json").json["left"]
    assert (left["line"], left["because"].startswith("only gcc warns here")) == (2, True)


def test_a_warning_that_gcc_has_at_another_column_counts_once():
    lane("gcc", "-Wold-style-cast", ["a.cpp"], "g++"), lane("clang", "-Wold-style-cast", ["a.cpp"])
    write(
        "a.cpp",
        "int f(double d) { return (int)d; }\ntemplate <class T> T g(T t) { return (T)t + (int)t; }\nint n = g(1);\n",
    )
    result = run("fix", "-p", "gcc", "-p", "clang", "--flag=-Wold-style-cast", "--format=json").json
    assert (lines(result["fixed"]), lines(result["left"])) == ([("a.cpp", 1)], [("a.cpp", 2)] * 2)
