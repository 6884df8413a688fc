"""Moving lanes to a new compiler with one command."""

import shutil
from pathlib import Path

import pytest
from commands.lanes_project import adopt, configs, configure, numbers
from support import BUDGET, commit, need, run, tool, unused, write

import warnbudget

REASON = ("--reason", "LLVM 23")
# clang 19 prints -Wformat for the call and clang 23 -Wformat-signedness. Only clang 23 warns of `count`.
SOURCE = """int printf(const char *, ...);
static int count;
void a(unsigned u) {
    int idle;
    count = 1;
    printf("%d", u);
}
"""
OPTIONS = "-Wall -Wformat-signedness"
NEW, REGROUPED = "-Wunused-but-set-global", "-Wformat-signedness"


@pytest.fixture(autouse=True)
def has_clang_23():
    need("clang-23")


def adopted():
    write("a.c", SOURCE)
    adopt(OPTIONS)
    return BUDGET.read_text()


def test_the_lanes_of_the_older_clang_keep_their_names_and_get_exact_counts():
    adopted()
    gcc = configs()["gcc"]
    result = run("bump", "clang-23", *REASON, "--format", "json").json
    assert [(lane["config"], lane["old_compiler"], lane["compiler"]) for lane in result["lanes"]] == [
        ("debug", "clang-19", "clang-23"),
        ("release", "clang-19", "clang-23"),
    ]
    changes = {row["flag"]: (row["old"], row["new"], row["cause"]) for row in result["lanes"][0]["flags"]}
    assert changes == {
        NEW: (0, 1, "new-flag"),
        REGROUPED: (0, 1, "regrouped"),
        "-Wformat": (1, 0, "regrouped"),
    }
    assert result["files"] == [str(BUDGET)]
    debug = configs()["debug"]
    assert (debug.flags[NEW].reason, debug.executable, debug.suppress) == ("LLVM 23", "clang-23", {})
    assert debug.compiler_version.startswith("23.")
    assert configs()["gcc"] == gcc
    assert "reconfigure" in run("check", "--strict").said
    assert "Nothing to bump" in run("bump", "clang-23", *REASON).out


def test_a_folder_that_still_has_the_old_compiler_never_lowers_the_lane():
    adopted()
    run("bump", "clang-23", *REASON)
    assert "reconfigure" in run("update").said
    write(BUDGET, BUDGET.read_text().replace("    executable: clang-23\n", ""))
    assert "reconfigure" in run("check", code=4).said
    run("update", "--accept-new", *REASON, code=4)
    run("update", "-p", "build/debug", code=2)
    assert numbers(NEW) == {"debug": 1, "release": 1}


def test_add_keeps_each_lane_and_puts_one_beside_it():
    adopted()
    before = configs()
    run("bump", "clang-23", *REASON, "--add", "--config", "debug")
    after = configs()
    assert {name: after[name] for name in before} == before
    assert (after["debug-23"].build, after["debug-23"].executable) == ("build/debug", "clang-23")
    assert "4 lanes" in run("check", "--strict").out
    assert run("check", "-p", "build/debug", "--format", "json").json["config"] == "debug"
    assert (
        "already has the config debug-23"
        in run("bump", "clang-23", *REASON, "--add", "--config", "debug", code=2).said
    )
    # debug keeps clang 19 on purpose, so a second bump takes only release.
    assert [lane.config for lane in warnbudget.bump("clang-23", reason="LLVM 23").lanes] == ["release"]


@pytest.mark.parametrize("command", [["bump", "--add"], ["update", "--accept-new"]])
@pytest.mark.parametrize(("old", "new"), [("debug", "clang-23"), ("clang-19-asan", "clang-23-asan")])
def test_every_command_gives_the_lane_of_a_second_folder_the_same_name(command, old, new):
    write("a.c", SOURCE)
    configure("build/old", f"clang-19 {OPTIONS}")
    configure("build/new", f"clang-23 {OPTIONS}")
    run("init", "-p", "build/old", "--config", old)
    run(*command, "-p", "build/new", *REASON)
    assert set(configs()) == {old, new}


def test_a_second_folder_with_the_new_compiler_can_become_a_lane_or_move_the_first():
    write("a.c", SOURCE)
    configure("build/old", f"clang-19 {OPTIONS}")
    configure("build/new", f"clang-23 {OPTIONS}")
    run("init", "-p", "build/old", "--config", "clang")
    before = BUDGET.read_text()
    run("bump", "-p", "build/new", "--add", *REASON)
    assert {name: (config.build, config.executable) for name, config in configs().items()} == {
        "clang": ("build/old", None),
        "clang-23": ("build/new", None),
    }
    assert "2 lanes" in run("check", "--strict").out
    write(BUDGET, before)
    assert "Now reconfigure build/old for clang-23" in run("bump", "-p", "build/new", *REASON).said
    run("check", code=4)
    write(BUDGET, before)
    configure("build/new", f"clang-23 -O2 {OPTIONS}")
    assert "other options" in run("bump", "-p", "build/new", *REASON, code=2).said
    configure("build/old", f"clang-23 {OPTIONS}")
    assert "without a build" in run("bump", "clang-23", "--add", *REASON, code=2).said


def test_without_a_compiler_it_follows_the_folders():
    adopted()
    assert "Nothing to bump" in run("bump", *REASON).out
    configure("build/release", f"clang-23 -O2 -DNDEBUG {OPTIONS}")
    run("bump", *REASON)
    assert [(config.compiler.name, config.executable) for config in configs().values()][:2] == [
        ("clang-19", None),
        ("clang-23", None),
    ]


def test_a_folder_that_outgrew_the_executable_is_followed():
    write("a.c", SOURCE)
    configure("build", f"clang-19 {OPTIONS}")
    run("init", "-p", "build")
    run("bump", Path(need("clang-22")).name, "--reason", "LLVM 22")
    configure("build", f"clang-23 {OPTIONS}")
    assert "warnbudget bump" in run("check").said
    run("bump", *REASON)
    assert (configs()["default"].compiler.name, configs()["default"].executable) == ("clang-23", None)


def test_a_rise_that_the_code_caused_is_refused():
    before = adopted()
    write("a.c", SOURCE + "void b(void) { int more; }\n")
    assert "-Wunused-variable has 2 sites and a budget of 1" in run("bump", "clang-23", *REASON, code=1).said
    assert BUDGET.read_text() == before


def test_git_shows_a_rise_that_the_code_caused_when_the_old_compiler_is_gone():
    unused("a.c", "idle")
    configure("build", "clang-23 -Wall")
    write(BUDGET, "version: 1\ncompiler: clang-21\nbuild: build\nflags:\n  -Wunused-variable: 1\n")
    commit()
    unused("a.c", "idle", "more")
    run("bump", *REASON, code=1)


def test_nothing_is_written_by_a_dry_run_or_from_a_build_that_fails():
    before = adopted()
    assert "Dry run" in run("bump", "clang-23", *REASON, "--dry-run").out
    write("a.c", SOURCE + "#if __clang_major__ > 19\n#error too new\n#endif\n")
    assert "too new" in run("bump", "clang-23", *REASON, code=4).said
    assert BUDGET.read_text() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clang-14", *REASON], "not a newer release"),
        (["clang-23", *REASON, "--config", "gcc"], "not a newer release"),
        (["no-such-clang", *REASON], "not on PATH"),
        (["clang-23"], "--reason"),
        (["clang-23", "--reason", "say why"], "say why"),
        (["--add", *REASON], "needs EXE"),
    ],
)
def test_bad_usage(arguments, message):
    before = adopted()
    assert message in run("bump", *arguments, code=2).said
    assert BUDGET.read_text() == before


def test_only_a_flag_that_is_named_is_silenced():
    adopted()
    run("bump", "clang-23", *REASON, "--silence", NEW)
    assert [flag for flag, entry in configs()["debug"].suppress.items() if entry.mode == "silence"] == [NEW]
    assert not any(numbers(NEW).values())
    run("check", "--strict")


def test_likely_bugs_come_first_and_each_suggested_command_works():
    write(
        "a.cpp",
        "const int& pick(const int& a) { return a; }\nint f() { int* p; { int x = 0; p = &x; } return *p; }\n",
    )
    configure("build", "clang++-19 -Weverything -Wno-c++98-compat -Wno-missing-prototypes", "a.cpp")
    run("init", "-p", "build")
    assert "LLVM 23" in run("bump", "clang++-23", *REASON, "--dry-run", "--format", "markdown").out
    bumped = run("bump", "clang++-23", *REASON)
    assert bumped.out.index("use-after-scope") < bumped.out.index("intra-tu-suggestions")
    assert [words[0] for words in bumped.advice] == ["parse", "fix"]
    assert "a.cpp:2:" in run(*bumped.advice[0]).out
    run(*bumped.advice[1])
    assert "lifetimebound" in Path("a.cpp").read_text()


def test_an_option_that_the_old_compiler_lacks_is_not_a_rise_that_the_code_caused():
    write("a.c", SOURCE)
    configure("build", "clang-19 -Wall")
    run("init", "-p", "build")
    configure("build", "clang-23 -Wall -Wlifetime-safety-all")
    run("bump", *REASON)
    assert (configs()["default"].compiler.name, configs()["default"].suppress) == ("clang-23", {})


def test_a_site_that_only_the_old_compiler_prints_stays_demoted_after_the_rest_are_fixed():
    old_only = "void a(void) {\n#if __clang_major__ < 23\n    int old;\n#endif\n"
    write("a.c", old_only + "    int both;\n}\n")
    write("CMakeLists.txt", "project(p C)\n")
    write(".gitignore", "*.cmake\n")
    configure("build", "clang-19 -Wall -Werror")
    run("init", "-p", "build")
    commit()
    assert "git add -f suppressions.cmake" in run("bump", "clang-23", *REASON).said
    write("a.c", old_only + "}\n")
    run("update")
    assert not any(numbers("-Wunused-variable").values())
    assert "-Wno-error=unused-variable" in Path("suppressions.cmake").read_text()


def test_every_lane_then_builds_under_werror_with_the_old_and_the_new_compiler():
    write("a.c", SOURCE)
    write("vendor/v.c", "static int calls;\nvoid v(void) { calls = 1; }\n")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
        f"add_library(p a.c vendor/v.c)\ntarget_compile_options(p PRIVATE {OPTIONS} -Werror)\n"
        "include(cmake/suppressions.cmake OPTIONAL)\n",
    )
    for name, compiler in {"clang": "clang-19", "gcc": "gcc"}.items():
        tool("cmake", "-B", f"build/{name}", "-G", "Ninja", f"-DCMAKE_C_COMPILER={need(compiler)}")
    run("init", "-p", "build/clang", "-p", "build/gcc", "--ignore", "vendor/**")
    assert "cmake/suppressions.cmake" in run("bump", "clang-23", *REASON).out
    run("check", "--strict")
    for compiler in ("clang-19", "clang-23", "gcc"):
        tool("cmake", "-B", "fresh", "-G", "Ninja", f"-DCMAKE_C_COMPILER={need(compiler)}")
        tool("cmake", "--build", "fresh")
        shutil.rmtree("fresh")
