import shutil
from pathlib import Path

import pytest
from support import (
    BUDGET,
    EXAMPLE,
    LOG_22,
    LOG_23,
    LOG_WERROR,
    cmake_build,
    need,
    run,
    tool,
    warning,
    warnings,
    write,
    write_budget,
    write_database,
    write_log,
)

import warnbudget

CAST = "int f(int); auto p = reinterpret_cast<void (*)(double, double)>(f);\n"


def proposed(*arguments):
    return [entry["flag"] for entry in run("suppress", *arguments, "--format", "json").json["suppressions"]]


def test_a_regression_in_the_code_is_not_quietly_hidden():
    write_budget()
    log = write_log(*warnings("padded", 20), warning("shadow-field"))
    assert proposed(log) == []
    assert "--flag" in run("suppress", log).said
    assert proposed(log, "--flag", "shadow-all") == ["-Wshadow-field"]
    assert proposed(log, "--all") == ["-Wpadded", "-Wshadow-field"]
    BUDGET.unlink()
    assert proposed(log) == ["-Wpadded", "-Wshadow-field"]


def test_advice():
    log = write_log(
        warning("uninitialized"),
        warning("pass-failed=transform-warning"),
        warning("everything"),
        "a.c:1:1: warning: odd\n",
    )
    ran = run("suppress", log, "--compiler", "clang-22")
    assert "-Wno-error=uninitialized" in ran.out.split()
    assert "-Wuninitialized is demoted rather than silenced, as it points at likely bugs" in ran.said
    named = [word for flag in ("uninitialized", "pass-failed", "unflagged") for word in ("--flag", flag)]
    ran = run("suppress", log, "--compiler", "clang-22", *named)
    assert [word for word in ran.out.split() if word.startswith("-Wno-") and "error=" not in word] == [
        "-Wno-uninitialized",
        "-Wno-pass-failed",
    ]
    for words in ("-Wuninitialized points at likely bugs", "no flag of its own", "would also hide"):
        assert words in ran.said
    assert "likely bugs" not in run("suppress", log, "--mode", "demote").said


@pytest.mark.parametrize(
    ("project_option", "child_fails"), [("-Wextra", True), ("-Wno-unused-const-variable", False)]
)
def test_a_child_comes_back_only_as_the_project_had_it(project_option, child_fails):
    options = ["-Wall", project_option, "-Werror", "-c"]
    write("a.cpp", "void f() { int spare; }\n")
    log = write(
        "build.log",
        f"clang++ {' '.join(options)} a.cpp\n" + tool("clang++-22", *options, "a.cpp", succeeds=False),
    )
    ours = run("suppress", log, "--compiler", "clang-22").out.split()
    tool("clang++-22", *options, *ours, "a.cpp")
    output = tool(
        "clang++-22", *options, *ours, write("b.cpp", "static const int c = 1;\n"), succeeds=not child_fails
    )
    assert bool(output) == child_fails


def test_saving_from_a_failed_log_still_blames_the_compiler_for_what_it_hid():
    run("init", LOG_22)
    assert "warnbudget check -p" in run("suppress", LOG_WERROR, "--save", "--reason", "LLVM 23").err
    budget = warnbudget.load_budget(BUDGET)
    assert (budget.compiler.name, budget.bumped_from.name) == ("clang-23", "clang-22")
    assert "-Wlifetime-safety-intra-tu-suggestions" in proposed(LOG_23)
    run("suppress", LOG_23, "--save", "--reason", "LLVM 23")
    assert warnbudget.load_budget(BUDGET).bumped_from is None


def test_a_demoted_flag_gets_a_budget_which_needs_a_complete_log():
    run("init", LOG_22)
    before = BUDGET.read_bytes()
    run("suppress", LOG_23, "--save", code=2)
    run("suppress", LOG_WERROR, "--mode", "demote", "--save", "--reason", "LLVM 23", code=4)
    assert BUDGET.read_bytes() == before
    run("suppress", LOG_23, "--mode", "demote", "--save", "--reason", "LLVM 23")
    run("check", LOG_23, "--strict")
    assert "-Wno-error=sign-compare" in run("suppress", "--demote-budgeted").out.split()


def test_green_on_19_and_broken_on_22_is_green_everywhere_after_one_file():
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p CXX)\ninclude(quiet.cmake OPTIONAL)\nadd_library(p a.cpp)\n"
        "target_compile_options(p PRIVATE -Wall -Werror)\n",
    )
    write("a.cpp", 'long double operator"" _km(long double value) { return value; }\n')
    run("init", cmake_build("old", "clang++-19"))
    broken = cmake_build("new", "clang++-22", succeeds=False)
    run("suppress", broken, "--save", "--reason", "bump", "--format", "cmake", "-o", "quiet.cmake")
    for compiler in ("clang++-14", "clang++-19", "clang++-22", "g++"):
        run("check", cmake_build(f"again-{compiler}", compiler))


def test_the_example_builds_with_hipcc_and_werror_after_the_clang_23_file():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    run("init", LOG_22)
    run(
        "suppress",
        LOG_23,
        "--save",
        "--reason",
        "LLVM 23",
        "--demote-budgeted",
        "--format",
        "cmake",
        "-o",
        "suppressions.cmake",
    )
    # This hipcc is older than gfx1100.
    write("CMakeLists.txt", Path("CMakeLists.txt").read_text().replace("gfx1100", "gfx1030"))
    log = cmake_build("build", "hipcc", "-DTILES_WERROR=ON", "-DCMAKE_CXX_FLAGS=--offload-arch=gfx90a")
    assert "when compiling for gfx1030" in log.read_text()


def verify(*arguments, code=0):
    compilers = ["--with", need("clang++-19"), "--with", need("clang++-22")]
    return run("suppress", *arguments, "--verify", "-p", ".", *compilers, code=code)


@pytest.mark.parametrize("form", ["flags", "cmake", "pragma"])
def test_verify_adds_the_flag_that_a_suppression_reveals(form):
    options = ["-Wcast-function-type", "-Werror", "-c"]
    write_database(
        *(
            f"c++ {' '.join(options)} {write(name, text)}"
            for name, text in (("a.cpp", CAST), ("clean.cpp", ""))
        )
    )
    log = write("build.log", tool("clang++-22", *options, "a.cpp", succeeds=False))
    ran = verify(log, "--format", form)
    assert "cast-function-type-mismatch" in ran.out
    assert "Compiled 1 of 2 files" in ran.said
    assert "Added -Wcast-function-type-mismatch" in ran.said
    assert "Compiled 2 of 2 files" in verify(log, "--verify-all").said


def test_verify_fails_rather_than_hide_debt_or_an_error():
    write_database(f"c++ -Wall -Wextra -Werror -c {write('a.cpp', 'void f(int spare) { int more; }')}")
    before = write_budget("flags: {unused-parameter: 1}").read_bytes()
    log = write("build.log", tool("clang++-22", "-Wall", "-Wextra", "-c", "a.cpp"))
    arguments = [log, "--flag", "unused-variable", "--save", "--reason", "LLVM 23", "-o", "out"]
    assert "--demote-budgeted" in verify(*arguments, code=1).said
    assert (BUDGET.read_bytes(), Path("out").exists()) == (before, False)
    verify(*arguments, "--demote-budgeted")
    write("a.cpp", "broken")
    assert "FAILED" in verify(code=1).err


def test_verify_is_as_strict_as_the_log_was():
    write_database(f"c++ -Wall -Wextra -c {write('a.cpp', 'void f(int spare) { int more; }')}")
    log = write_log(warning("unused-parameter", error=True))
    assert "Added -Wunused-variable" in verify(log).said


def test_verify_fails_when_a_silenced_flag_still_prints():
    source = '#pragma clang diagnostic warning "-Wunused-variable"\nvoid f() { int spare; }\n'
    write_database(f"c++ -Werror -c {write('a.cpp', source)}")
    assert "still prints" in verify(write_log(warning()), code=1).said


def test_fatal_debt_points_at_demote_budgeted():
    write_budget("flags: {shadow: 1}")
    log = write_log(warning("shadow", error=True))
    assert "warnbudget suppress --demote-budgeted" in run("check", log, code=4).out
    assert "--demote-budgeted" in run("suppress", log).err
    assert (
        "--format cmake --demote-budgeted"
        in run("suppress", "--format", "cmake", "--demote-budgeted").out.split("\n")[0]
    )


def test_a_bump_that_renames_or_drops_warnings_is_remarked_on():
    write_budget("flags: {unused-result: 2}", "clang-19")
    log = write_log(*warnings("unused-value", 2), compiler=22)
    for said in (run("check", log, code=1).said, run("suppress", log).said):
        assert "same warnings under a new name" in said
    assert "still build with clang-19" in run("update", log, "--accept-new", "--reason", "LLVM 23").said


def test_verify_holds_a_newer_compiler_to_the_projects_options():
    write_budget(compiler=None)
    write_database(f"{need('clang++-19')} -Werror -Wno-enum-constexpr-conversion -c {write('a.cpp', '')}")
    run("suppress", "--verify", "-p", ".", "--with", need("clang++-14"))
    assert (
        "enum-constexpr-conversion"
        in run("suppress", "--verify", "-p", ".", "--with", need("clang++-22"), code=1).said
    )


@pytest.mark.parametrize(("option", "is_fatal"), [("-Werror", True), ("-Wall", False)])
def test_a_new_flag_in_ignored_paths_is_proposed_when_a_survey_hides_that_it_is_fatal(option, is_fatal):
    source = "struct B { B(); B(const B&); };\nB pick(bool c) { B a; if (c) return B(); return a; }\n"
    write_database(f"{need('clang++-22')} -std=c++17 -Wnrvo {option} -c {write('vendor/a.cpp', source)}")
    write_budget("ignore: [vendor]\n", compiler="clang-19")
    assert ("fatal under -Werror" in run("check", "-p", ".").said) == is_fatal
    assert ("-Wno-nrvo" in run("suppress", "-p", ".").out) == is_fatal


def test_verify_does_not_vouch_for_a_build_that_a_back_end_warning_breaks():
    write_budget(compiler=None)
    source = write("a.c", "void use(char *);\nvoid f(void) { char big[4096]; use(big); }\n")
    write_database(f"{need('clang-22')} -Werror -Wframe-larger-than=99 -c {source}")
    assert "Still fatal: -Wframe-larger-than" in run("suppress", "--verify-all", "-p", ".", code=1).said


def test_verify_says_when_this_machine_cannot_generate_code():
    write_budget(compiler=None)
    write_database(f"{need('clang-22')} -Werror -fno-integrated-as -B. -c {write('a.c', '')}")
    write("as", "#!/bin/sh\nexit 1\n").chmod(0o755)
    assert "cannot generate code on this machine" in run("suppress", "--verify-all", "-p", ".").said
    run("suppress", "--verify-all", "-p", ".", "--codegen", code=1)


def test_verify_uses_each_lanes_own_commands_and_not_the_options_of_a_stale_file():
    write("a.c", "#ifdef NDEBUG\nvoid f(void) { int spare; }\n#endif\n")
    write_budget("suppress: {unused-variable: {}}", compiler=None)
    generate = ("suppress", "--format", "cmake", "-o", "quiet.cmake")
    run(*generate)
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
        "include(quiet.cmake)\nadd_compile_options(-Wall -Werror)\nadd_library(p a.c)\n",
    )
    BUDGET.unlink()
    for lane in ("Debug", "Release"):
        tool("cmake", "-B", lane, f"-DCMAKE_C_COMPILER={need('clang-22')}", f"-DCMAKE_BUILD_TYPE={lane}")
        run("init", "-p", lane, "--config", lane.lower())
    said = run(*generate, "--verify", code=1).said
    assert "debug clang-22 ok" in said
    assert "release clang-22 FAILED" in said
