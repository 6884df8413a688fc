"""What a check says to do next is needed, and works as it is written."""

import os
import re
import shlex

import pytest
from support import BUDGET, need, run, warnings, write, write_budget, write_database, write_log

import warnbudget


def quoted(text):
    return shlex.split(re.search(r"`(.+)`", text)[1])


def test_a_pass_with_slack_is_one_line_whose_command_locks_it_in():
    write_budget("flags: {-Wshadow: 3}")
    log = write_log(*warnings("shadow", 2), name="a log with a name that takes the line past its width.log")
    [line] = run("check", log).out.splitlines()
    run(*quoted(line)[1:])
    assert warnbudget.load_budget(BUDGET).flags["-Wshadow"].total == 2


def test_a_bump_that_adds_nothing_says_how_to_add_its_lane():
    write_budget("flags: {-Wshadow: 2}")
    log = write_log(*warnings("shadow", 2), compiler=23)
    run(*quoted(run("check", log).said), log)
    assert "clang-23" in warnbudget.load_configs(BUDGET)
    assert run("check", log).err == ""


@pytest.mark.parametrize(("flag", "is_needed"), [("shadow", False), ("vla", True)])
def test_the_generated_file_is_refreshed_only_for_a_flag_that_it_lacks(flag, is_needed):
    write("CMakeLists.txt", "include(suppressions.cmake)\n")
    write_budget("flags: {-Wshadow: 1}")
    run("suppress", "--demote-budgeted", "--format", "cmake", "-o", "suppressions.cmake")
    advice = run("check", write_log(*warnings(flag, 2)), code=1).advice
    assert (advice[-1][0] == "suppress") == is_needed


def test_a_survey_suggests_fix_only_for_the_flags_that_have_one():
    write("a.cpp", "int *next(int *p) { return p + 1; }\nint &same(int &x) { return x; }\n")
    flags = "-Wunsafe-buffer-usage -Wlifetime-safety-intra-tu-suggestions"
    write_database(f"{need('clang++-23')} {flags} -c a.cpp")
    write_budget(compiler="clang-14")
    checked = run("check", "-p", ".", code=None)
    [fix] = [command for command in checked.advice if command[0] == "fix"]
    assert "-Wunsafe-buffer-usage" in checked.out
    assert fix[3:] == ["--flag", "-Wlifetime-safety-intra-tu-suggestions"]


def test_a_bump_never_suggests_a_fix_that_makes_a_choice_unseen():
    write("b.cpp", "int g(int x) { if (x = 3) return 1; return 0; }\n")
    write_database(f"{need('clang++-23')} -c b.cpp")
    write_budget(compiler="clang-14")
    checked = run("check", "-p", ".", code=1)
    assert "-Wparentheses" in checked.out
    assert "fix" not in [command[0] for command in checked.advice]


@pytest.mark.parametrize(
    ("logged", "drivers"),
    [
        (19, ["/usr/bin/clang++-19", "clang++", "clang++-23"]),
        (19, ["ccache clang++-19", "g++-12"]),
        (None, ["clang++-22", "clang++-23"]),
        (23, ["/opt/rocm/bin/hipcc", "clang++-22"]),
        (23, ["clang++-22", "g++"]),
        (23, ["clang++-22", "{here}/c++"]),
    ],
)
@pytest.mark.parametrize("verb", ["check", "suppress"])
def test_a_log_leads_to_the_build_folder_of_its_own_compiler(verb, logged, drivers):
    os.symlink(write("x86_64-linux-gnu-g++-12", ""), "c++")
    for age, driver in enumerate(drivers):
        write_database(f"{driver.format(here=os.getcwd())} -c a.cpp", directory=f"b{age}-gcc")
        os.utime(f"b{age}-gcc/compile_commands.json", (age, age))
    write_budget("flags: {-Wshadow: 1}")
    log = write_log(*warnings("shadow", 1, error=True), "ninja: build stopped.\n", compiler=logged)
    result = run(verb, log, code=None)
    assert re.findall(r"warnbudget check -p (\S+)", result.out + result.err) == ["b0-gcc"]
