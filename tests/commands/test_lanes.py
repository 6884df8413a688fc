"""One budget for several compilers, build types and GPU targets."""

import random
from pathlib import Path

import pytest
from support import (
    BARE_HIP,
    BUDGET,
    LOG_22,
    LOG_23,
    commit,
    need,
    run,
    tool,
    unused,
    warning,
    warnings,
    write,
    write_budget,
    write_log,
)

import warnbudget

TWO_LANES = """\
version: 2
configs:
  old:  # kept for a customer
    compiler: clang-19
    flags: {-Wshadow: 3}
  new:
    compiler: clang-22
    flags: {-Wshadow: 2, -Wnrvo: 1}
"""
NRVO = "struct Big { Big(); Big(const Big&); ~Big(); };\nBig pick(bool c) { Big a; if (c) return Big(); return a; }\n"


def log(compiler, *diagnostics):
    return write_log(*diagnostics, name=f"{compiler}.log", compiler=compiler)


def follow(*arguments, code):
    for command in run(*arguments, code=code).advice:
        run(*command)


@pytest.mark.parametrize(("compiler", "config"), [(19, "old"), (21, "old"), (22, "new"), (23, "new")])
def test_the_compiler_chooses_its_config_or_the_newest_older_one(compiler, config):
    write(BUDGET, TWO_LANES)
    assert run("check", log(compiler), "--format", "json").json["config"] == config


def test_a_config_that_cannot_be_chosen_exits_2_with_the_choices():
    write(BUDGET, TWO_LANES + "  debug: {compiler: clang-22}\n")
    for arguments in (
        [log(14)],
        [log(22)],
        [log(23)],
        [write_log()],
        [log(19), "--config", "nwe"],
        ["19.log", "22.log"],
    ):
        said = run("check", *arguments, code=2).said
        assert "old (clang-19), new (clang-22) and debug (clang-22)" in said or "two lanes" in said
    run("check", "19.log", "22.log", "--config", "old", code=2)
    assert (
        run("check", "22.log", "--format", "json", env={"WARNBUDGET_CONFIG": "debug"}).json["config"]
        == "debug"
    )


def test_debug_and_release_logs_are_not_counted_as_one():
    write(BUDGET, TWO_LANES)
    logs = [write(f"{level}.log", f"clang-22 -{level} -c a.c -o a.o\n") for level in ("O0", "O2")]
    assert "different options" in run("update", *logs, "--config", "new", code=2).said


def test_a_command_changes_only_its_own_config():
    write(BUDGET, TWO_LANES)
    run("update", log(22, warning("shadow")))
    assert BUDGET.read_text().startswith(TWO_LANES.partition("  new:")[0])
    assert warnbudget.load_budget(BUDGET, "new").flags["-Wshadow"].max == 1
    run("init", "22.log", "--force", code=2)
    run("update", "--drop-config", "new")
    assert list(warnbudget.load_configs(BUDGET)) == ["old"]
    run("update", "--drop-config", "old", code=2)


def test_a_bump_adds_a_lane_and_keeps_the_old_ones():
    write(BUDGET, TWO_LANES)
    before = warnbudget.load_configs(BUDGET)
    run(
        "update",
        log(23, warning("shadow"), warning("lifetime-safety-dangling-field")),
        "--accept-new",
        "--reason",
        "x",
    )
    run(
        "update",
        write("gcc.log", "gcc-12 -c a.c\n" + warning(message="unused ‘x’")),
        "--accept-new",
        "--reason",
        "x",
    )
    after = warnbudget.load_configs(BUDGET)
    assert list(after) == ["old", "new", "clang-23", "gcc-12"]
    assert {name: after[name] for name in before} == before
    run("check", "--lane", "clang-23=23.log", "--lane", "gcc-12=gcc.log", "--strict")


def test_a_version_1_bump_offers_to_move_and_to_keep_both():
    run("init", LOG_22)
    advice = run("check", LOG_23, code=3).advice
    assert [command[0] for command in advice] == ["suppress", "update", "init"]
    run(*advice[2])
    assert "# what these numbers were taken with" in BUDGET.read_text()
    for recorded in (LOG_22, LOG_23):
        run("check", recorded, "--strict")


def test_several_lanes_in_one_run():
    write(BUDGET, TWO_LANES)
    log(19, *warnings("shadow", 2))
    log(22, *warnings("nrvo", 2))
    lanes = "--lane", "old=1*.log", "--lane", "new=22.log"
    screen = run("check", *lanes, code=1)
    assert [line.split() for line in screen.out.splitlines()[2:5]] == [
        ["old", "new", "flag", "(sites/budget)"],
        ["-", "2/1", "over", "-Wnrvo"],
        ["2/3", "0/2", "-Wshadow"],
    ]
    assert [lane["status"] for lane in run("check", *lanes, "--format", "json", code=1).json["lanes"]] == [
        "pass",
        "over",
    ]
    run("update", *lanes, "--accept", "padded", "--reason", "x", code=2)
    assert (
        "new: -Wnrvo: 1 -> 2" in run("update", *lanes, "--accept", "nrvo", "--reason", "x", "--dry-run").out
    )
    run(*screen.advice[-1])
    before = BUDGET.read_text()
    assert (
        "new: nothing was written" in run("update", *lanes[:3], f"new={write('empty.log', '')}", code=4).err
    )
    assert BUDGET.read_text() == before
    run("update", *lanes)
    assert run("check", *lanes, "--strict").out == "PASS  2 lanes: old and new\n"


def hip_log(*on, targets=BARE_HIP):
    write(
        "k.hip",
        "".join(f"#if defined(__{each}__)\nstatic int idle{n};\n#endif\n" for n, each in enumerate(on)),
    )
    command = ["clang++-19", *targets, "-Wall", "-fsyntax-only", "k.hip"]
    return write("hip.log", f"{' '.join(command)}\n{tool(*command)}")


def test_a_target_cannot_grow_while_the_total_holds():
    run("init", hip_log("gfx90a", "gfx90a", "gfx1100"), "--per-target")
    assert warnbudget.load_budget(BUDGET).flags["-Wunused-variable"].targets == {"gfx1100": 1, "gfx90a": 2}
    screen = run("check", hip_log("gfx90a", "gfx1100", "gfx1100"), code=1)
    assert "-Wunused-variable: 2 sites on gfx1100, budget 1" in screen.out
    assert "1 site, budget 2" in run("check", "hip.log", "--target", "gfx90a").out
    run("check", "hip.log", "--target", "gfx1100", code=1)
    run(*screen.advice[-1])
    run("update", "hip.log")
    assert warnbudget.load_budget(BUDGET).flags["-Wunused-variable"].targets == {"gfx1100": 2, "gfx90a": 1}


def test_a_target_that_was_not_built_keeps_its_number():
    run("init", hip_log("gfx90a", "gfx1100"), "--per-target")
    before = BUDGET.read_text()
    assert (
        "nothing was compiled for gfx1100"
        in run("check", hip_log("gfx90a", "gfx1100", targets=BARE_HIP[:-1]), code=4).said
    )
    run("update", "hip.log")
    assert BUDGET.read_text() == before


def test_a_renamed_file_keeps_its_allowance():
    def build(name):
        return write(
            "build.log", f"clang-19 -Wall -c {name}\n" + tool("clang-19", "-Wall", "-fsyntax-only", name)
        )

    run("init", build(unused("a.c", "x", "y")), "--per-file")
    commit()
    tool("git", "mv", "a.c", "b.c")
    run("check", build("b.c"), "--strict")
    commit()
    assert run("update", "build.log").out == f"  a.c was renamed to b.c\nUpdated {BUDGET}\n"
    assert warnbudget.load_budget(BUDGET).flags["-Wunused-variable"].paths == {"/b.c": 2}


def test_advice_on_an_older_compilers_lane_keeps_the_newer_ones_budget():
    write("a.cpp", NRVO + "#if __clang_major__ < 20\nstatic int idle;\n#endif\n")
    for version in (19, 22):
        write(
            f"{version}.log",
            tool(f"clang++-{version}", "-Weverything", "-Wno-c++98-compat", "-fsyntax-only", "a.cpp"),
        )
    run("init", "22.log", "--compiler", "clang-22")
    follow("check", "19.log", "--compiler", "clang-19", code=1)
    for version in (19, 22):
        run("check", f"{version}.log", "--compiler", f"clang-{version}", "--strict")


def test_advice_on_a_gcc_lane_keeps_the_clang_budget():
    write("a.cpp", NRVO + "int g(int n) { int x; return n < 1u; }\n")
    run(
        "init",
        write("clang.log", tool("clang++-22", "-Wall", "-Wnrvo", "-fsyntax-only", "a.cpp")),
        "--compiler",
        "clang-22",
    )
    follow("check", write("gcc.log", tool("g++", "-Wall", "-c", "a.cpp", env={"LC_ALL": "C.UTF-8"})), code=1)
    for name in ("clang.log", "gcc.log"):
        run("check", name, "--strict")


@pytest.mark.parametrize("flags", [2, 5, 9])
def test_the_suggested_accept_covers_every_flag_and_lowers_nothing(flags):
    names = [
        "shadow",
        "comma",
        "vla",
        "undef",
        "padded",
        "cast-qual",
        "switch",
        "unused-label",
        "cast-align",
    ][:flags]
    write_budget("flags: {unused-variable: 4}\n")
    follow("check", write_log(*map(warning, names)), code=1)
    run("check", "build.log")
    assert warnbudget.load_budget(BUDGET).flags["-Wunused-variable"].max == 4


# Each warns on some lanes only. The last is an avalanche on clang 23.
CHANGES = [
    "#ifndef NDEBUG\nint debug{n}(int idle) {{ return 0; }}\n#endif\n",
    "#ifdef NDEBUG\nint release{n}(int x) {{ {{ int x = 1; return x; }} }}\n#endif\n",
    "#ifndef __clang__\nint gcc{n}(int x) {{ return x < 1u; }}\n#endif\n",
    "#if defined(__clang__) && __clang_major__ < 20\nstatic int old{n};\n#endif\n",
    "int all{n}() {{ int idle; return 0; }}\n",
]
LANES = {
    "clang-19-debug": ("clang++-19", "Debug"),
    "clang-22-debug": ("clang++-22", "Debug"),
    "clang-22-release": ("clang++-22", "Release"),
    "gcc-release": ("g++", "Release"),
}


@pytest.mark.parametrize("seed", [1, 2])
def test_advice_makes_its_lane_green_and_leaves_the_others(seed):
    chance = random.Random(seed)
    write("a.cpp", "int first() { int idle; return 0; }\nconst int &same(const int &x) { return x; }\n")
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p CXX)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
        "include(suppressions.cmake OPTIONAL)\nadd_library(p OBJECT a.cpp)\n"
        "target_compile_options(p PRIVATE -Wall -Wextra -Wshadow -Werror\n"
        "  $<$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,23>:-Wlifetime-safety-all>)\n",
    )
    lanes = dict(LANES)

    def configure(name):
        compiler, kind = lanes[name]
        tool(
            "cmake",
            "-B",
            name,
            "-G",
            "Ninja",
            f"-DCMAKE_CXX_COMPILER={need(compiler)}",
            f"-DCMAKE_BUILD_TYPE={kind}",
        )

    def state(name):
        builds = "FAILED" not in tool("ninja", "-C", name, succeeds=None)
        source = warnbudget.Input(build=warnbudget.Build(name), config=name)
        return warnbudget.check(source).status, builds

    def settle(name, config, ways):
        """Follow one of the ways that the screen offers, and the demotion that ends it."""
        others = {other: state(other) for other in lanes if other != name}
        screen = run("check", "-p", name, "--config", config, code=None)
        way = chance.choice(ways)
        for command in screen.advice:
            if way in command or (command[0] == "suppress" and "--save" not in command):
                run(*command)
        assert state(name) == ("pass", True), screen.out
        for other, (status, builds) in others.items():
            assert state(other)[0] == status
            assert state(other)[1] >= builds

    for name in lanes:
        configure(name)
        run("init", "-p", name, "--config", name)
    run("suppress", "--demote-budgeted", "--format", "cmake", "-o", "suppressions.cmake")
    for name in lanes:
        configure(name)
    for n, change in enumerate(chance.sample(CHANGES, 2)):
        write("a.cpp", Path("a.cpp").read_text() + change.format(n=n))
        for name in chance.sample(sorted(lanes), len(lanes)):
            settle(name, name, ["--accept"])
    lanes["clang-23-release"] = "clang++-23", "Release"
    configure("clang-23-release")
    settle("clang-23-release", "clang-22-release", ["--add"])


def test_a_second_config_says_that_the_first_lanes_log_must_now_choose():
    write_budget(compiler="clang-22")
    assert "--config default" in run("init", log(23), "--config", "next").said
    run("check", write_log(), code=2)
    run("check", write_log(), "--config", "default")


@pytest.mark.parametrize("mark", [".git", BUDGET])
def test_advice_never_writes_over_the_generated_file_of_another_project(mark):
    write_budget()
    write("CMakeLists.txt", "")
    write(Path("vendor/lib", mark), "")
    run("suppress", "--format", "cmake", "-o", "vendor/lib/quiet.cmake")
    advice = run("check", LOG_23, "--compiler", "clang-23", code=3).advice
    assert {words[words.index("-o") + 1] for words in advice if "-o" in words} == {"suppressions.cmake"}


def test_a_second_config_is_not_made_from_the_logs_of_two_lanes():
    run("init", log(14))
    before = BUDGET.read_bytes()
    assert "two lanes" in run("init", log(19), log(22), "--config", "new", code=2).said
    assert BUDGET.read_bytes() == before


def test_the_table_of_lanes_does_not_pass_old_sites_off_as_the_new_one():
    write(BUDGET, TWO_LANES)
    lanes = ["--lane", f"old={log(19)}", "--lane", f"new={log(22, *warnings('shadow', 9))}"]
    out = run("check", *lanes, code=1).out
    assert "These are suspects" in out and "and 6 more sites" in out
