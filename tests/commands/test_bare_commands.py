"""The budget names each lane's build folder, so the commands need no input."""

import os
import shutil
from pathlib import Path

import pytest
from commands.lanes_project import RELEASE, adopt, configs, configure, numbers
from support import BARE_HIP, BUDGET, commit, need, run, unused, warning, write, write_budget, write_log

import warnbudget

UNUSED = "-Wunused-variable"
TOUCH_DEBUG = "--- a/a.c\n+++ b/a.c\n@@ -3 +3 @@\n-    int idle;\n+    volatile int idle = 1;\n"
ONLY_IN_RELEASE = "void a(void) {\n#ifdef NDEBUG\n    int idle;\n#endif\n}\n"
HIP = f"clang++-22 {' '.join(BARE_HIP[:4])} -Wall"
ONLY_ON_GFX90A = "#ifdef __gfx90a__\n__attribute__((device)) void a() { int x; }\n#endif\n"


def statuses(*arguments, code=0):
    lanes = run("check", *arguments, "--format", "json", code=code).json["lanes"]
    return {lane["config"]: lane["status"] for lane in lanes}


def script(name, body):
    write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return name


def test_init_records_each_lane_and_check_judges_them_all():
    unused("a.c")
    assert "Wrote 3 lanes" in adopt().out
    debug = configs()["debug"]
    assert (debug.build, debug.executable, debug.gpu_targets) == ("build/debug", None, ())
    assert debug.compiler_version.startswith("19.")
    assert run("check").out.count("\n") == 1
    write("a.c", ONLY_IN_RELEASE)
    assert statuses(code=1) == {"debug": "pass", "release": "over", "gcc": "pass"}
    assert statuses("--config", "debug", "--config", "gcc") == {"debug": "pass", "gcc": "pass"}
    assert warnbudget.check().status == "over"


def test_a_folder_chooses_the_config_that_names_it():
    write("a.c", ONLY_IN_RELEASE)
    adopt()
    assert run("check", "-p", "./build/release/", "--format", "json").json["config"] == "release"
    assert statuses("-p", "build/debug", "-p", "build/release") == {"debug": "pass", "release": "pass"}
    assert "a config of its own" in run("check", "-p", "build/debug", "-p", "build/debug/", code=2).said


def test_another_folder_is_judged_by_the_lane_that_is_built_like_it():
    write("a.c", ONLY_IN_RELEASE)
    adopt()
    configure("ci", f"clang-19 {RELEASE} -Wall")
    assert run("check", "-p", "ci", "--format", "json").json["config"] == "release"
    configure("ci", "gcc -O3 -Wall")
    assert "Pass --config" in run("check", "-p", "ci", code=2).said


def test_a_release_folder_does_not_lower_the_only_config_if_that_is_debugs():
    write("a.c", "void a(void) {\n#ifndef NDEBUG\n    int idle;\n#endif\n}\n")
    configure("debug", "clang-19 -g -Wall")
    configure("release", f"clang-19 {RELEASE} -Wall")
    run("init", "-p", "debug")
    assert "other options than debug" in run("check", "-p", "release").said
    assert "cannot lower" in run("update", "-p", "release").said
    assert numbers("-Wunused-variable") == {"default": 1}
    assert len(warnbudget.prove("release", patch=write("a.diff", TOUCH_DEBUG)).changed) == 1
    run("update", "-p", "release", "--remember")
    assert (configs()["default"].build, any(numbers("-Wunused-variable").values())) == ("release", False)


def test_init_names_several_folders_after_themselves():
    unused("a.c")
    configure("build-debug", "clang-19 -Wall")
    configure("out/gcc", "gcc -Wall")
    run("init", "-p", "build-debug", "-p", "out/gcc")
    assert {name: config.build for name, config in configs().items()} == {
        "debug": "build-debug",
        "gcc": "out/gcc",
    }


def test_a_folder_outside_the_root_is_not_recorded(tmp_path_factory):
    unused("a.c")
    folder = tmp_path_factory.mktemp("elsewhere")
    configure(folder, "clang-19 -Wall")
    run("init", "-p", folder)
    assert configs()["default"].build is None
    assert "names no build folder" in run("check", code=2).said


@pytest.mark.parametrize(
    "command", [["check"], ["update"], ["fix"], ["prune"], ["bump", "--reason", "LLVM 23"]]
)
def test_lanes_that_are_not_here(command):
    unused("a.c")
    adopt()
    shutil.rmtree("build/gcc")
    assert "gcc" in run(*command).said
    assert "gcc" in run(*command, "--all-lanes", code=4).said
    shutil.rmtree("build")
    assert "build/debug" in run(*command, code=2).said


@pytest.mark.parametrize("in_git", [True, False])
def test_the_answer_does_not_depend_on_the_working_directory(in_git, monkeypatch, tmp_path_factory):
    unused("vendor/v.h", "theirs")
    write("a.c", '#include "vendor/v.h"\n')
    configure("build", "clang-19 -Wall")
    if in_git:
        commit()
    run("init", "-p", "build", "--ignore", "/vendor/v.h")
    top = Path.cwd()
    for folder in (top / "vendor", tmp_path_factory.mktemp("elsewhere")):
        monkeypatch.chdir(folder)
        run("check", "-b", top / BUDGET)
        run("check", "-b", top / BUDGET, "-p", top / "build")
    monkeypatch.chdir(top / "vendor")
    run("check")


def test_a_project_outside_git_that_is_built_in_its_root():
    unused("a.c", "idle")
    configure(".", "clang-19 -Wall")
    run("init", "-p", ".", "--per-file")
    run("check", "--strict")


def test_a_lane_compiles_with_its_executable_and_environment_and_a_log_runs_neither():
    unused("a.c", "idle")
    configure("build", "clang-19")
    script("tools/cc", f'echo >> "{os.getcwd()}/ran"\nexec {need("clang-19")} "$@" $MORE')
    write_budget("build: build\nexecutable: tools/cc\nenv: {MORE: -Wunused-variable}\n", "clang-19")
    run("check", write_log(warning()), code=1)
    assert not Path("ran").exists()
    assert UNUSED in run("check", code=1).out
    assert UNUSED in run("parse", "-p", "build").out
    os.unlink("tools/cc")
    write_budget("build: build\nexecutable: tools/cc\n", "gcc-12")
    assert "tools/cc" in run("check", code=2).said


def test_init_with_another_compiler_records_it():
    unused("a.c")
    configure("build", "clang-19 -Wall")
    run("init", "-p", "build", "--compiler", Path(need("clang-22")).name)
    assert (configs()["default"].executable, run("check", "--format", "json").json["compiler"]) == (
        "clang-22",
    ) * 2


def test_accept_raises_every_lane_that_is_over_and_no_other():
    write("a.c", "void a(void) {\n    int old;\n}\n")
    adopt()
    write("a.c", "void a(void) {\n    int old;\n#ifdef __clang__\n    int idle;\n#endif\n}\n")
    run("update", "--accept", UNUSED, "--reason", "vendored code")
    assert numbers(UNUSED) == {"debug": 2, "release": 2, "gcc": 1}
    assert [config.flags[UNUSED].reason for config in configs().values()] == ["vendored code"] * 2 + [None]
    unused("a.c")
    assert "2>&1" not in run("update").said
    assert set(numbers(UNUSED).values()) == {0}


def test_an_older_budget_is_not_rewritten_and_is_told_how_to_record_its_folder():
    unused("a.c", "idle")
    configure("build", "clang-19 -Wall")
    before = write_budget(f"units: 1\nflags:\n  {UNUSED}: 1\n", "clang-19").read_text()
    assert "--remember" in run("update", "-p", "build").said
    assert BUDGET.read_text() == before
    run("update", "-p", "build", "--remember")
    assert configs()["default"].build == "build"
    run("check", "--strict")


@pytest.mark.parametrize("is_remembered", [True, False])
def test_update_writes_the_generated_file_again_or_says_how(is_remembered):
    generate = ("suppress", "--demote-budgeted", "--format", "cmake", "-o", "suppressions.cmake")
    unused("a.c", "idle")
    configure("build", "clang-19 -Wall -Werror")
    (remember,) = run("init", "-p", "build").advice
    run(*(remember if is_remembered else generate))
    unused("a.c")
    advice = run("update").advice
    assert advice == ([] if is_remembered else [remember])
    for command in advice:
        run(*command)
    run(*generate, "--check")
    Path("suppressions.cmake").unlink()
    assert "suppressions.cmake" in run("check", code=1).out


@pytest.mark.parametrize("in_git", [True, False])
def test_a_deleted_source_needs_no_option_and_one_that_left_the_build_does(in_git):
    for name in "abc":
        unused(f"{name}.c", "idle")
    configure("build", "clang-19 -Wall", "a.c", "b.c", "c.c")
    run("init", "-p", "build")
    if in_git:
        commit()
    os.unlink("c.c")
    configure("build", "clang-19 -Wall", "a.c")
    assert "--accept-units" in run("update", code=4).said
    configure("build", "clang-19 -Wall", "a.c", "b.c")
    run("check")
    run("update")
    assert (numbers(UNUSED), configs()["default"].units) == ({"default": 2}, 2)
    # The deletion of c.c is used up, although the budget is not committed yet.
    configure("build", "clang-19 -Wall", "a.c")
    run("update", code=4)
    run("update", "--accept-units")
    assert numbers(UNUSED) == {"default": 1}


def test_a_build_that_lacks_a_gpu_target_lowers_nothing():
    write("a.cpp", ONLY_ON_GFX90A)
    configure("build", f"{HIP} --offload-arch=gfx90a --offload-arch=gfx1030", "a.cpp")
    run("init", "-p", "build")
    assert configs()["default"].gpu_targets == ("gfx1030", "gfx90a")
    configure("build", f"{HIP} --offload-arch=gfx1030", "a.cpp")
    assert "gfx90a" in run("check", code=4).said
    assert "--accept-targets" in run("update").said
    run("update", write_log(compiler="22"), code=None)
    assert numbers(UNUSED) == {"default": 1}
    run("update", "--accept-targets")
    assert (numbers(UNUSED), configs()["default"].gpu_targets) == ({"default": 0}, ("gfx1030",))


def test_a_generated_source_is_the_same_file_in_any_build_folder():
    for folder in ("build", "build-ci"):
        unused(f"{folder}/made.c", "idle")
        write(f"{folder}/CMakeCache.txt", "")
        configure(folder, "clang-19 -Wall", f"{folder}/made.c")
    run("init", "-p", "build", "--per-file")
    run("check", "-p", "build-ci", "--strict")


def test_a_lane_that_is_over_starts_with_the_sites_of_the_uncommitted_change():
    unused("a.c", *(f"old{number}" for number in range(24)))
    unused("z.c")
    configure("build", "clang-19 -Wall", "a.c", "z.c")
    run("init", "-p", "build")
    commit()
    unused("z.c", "fresh")
    assert [site.location for site in warnbudget.check().lanes[0].uncommitted] == ["z.c:2:9"]
    screen = run("check", code=1).out
    assert "z.c:2:9" in screen.split("a.c:")[0]


@pytest.mark.parametrize("twice", [["-b", "a.yaml", "-b", "b.yaml"], ["--target=gfx90a", "--target", "host"]])
def test_an_option_that_is_given_twice_is_refused(twice):
    write_budget()
    assert "takes one value" in run("check", write_log(), *twice, code=2).said


def test_a_later_format_overrides_an_earlier_one_and_says_so():
    write_budget()
    ran = run("check", write_log(), "--format", "sarif", "--format", "json")
    assert (ran.json["status"], "The last one counts" in ran.said) == ("pass", True)
