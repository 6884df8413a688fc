import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import EXECUTABLE, cmake_build, need, run, tool, write, write_budget, write_database

UNUSED = "void f(void) { int spare; }\n"


def survey(*options, code=0):
    return run("survey", "-p", ".", *options, code=code).json


def flags(snapshot):
    return sorted(site["flag"] for site in snapshot["sites"])


def tree():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-Wall -Werror", ["-Wregister", "-Wunused-variable"]),
        ("-Werror=unused-variable", ["-Wregister", "-Wunused-variable"]),
        ("-Wall -Xclang -Werror -Wfatal-errors -ferror-limit=1", ["-Wregister", "-Wunused-variable"]),
        ("-pedantic-errors", ["-Wregister", "-Wzero-length-array"]),
        (
            "@flags.rsp -fno-diagnostics-show-option -fdiagnostics-format=vi",
            ["-Wregister", "-Wunused-variable"],
        ),
        ("--config ./fatal.cfg", ["-Wregister", "-Wunused-variable"]),
    ],
)
def test_nothing_is_fatal_and_the_same_warnings_are_on(options, expected):
    write("a.cpp", "int none[0]; int f() { int spare; register int r = 0; return r; }\n")
    write("flags.rsp", '@more.rsp "-DNAME=two words"')
    write("more.rsp", "-Wall\n-Werror")
    write("fatal.cfg", "-Werror=unused-variable\n")
    write_database(f"{need('clang++-19')} -std=c++17 {options} -c a.cpp")
    snapshot = survey()
    assert (flags(snapshot), snapshot["complete"], snapshot["compiler"]) == (expected, True, "clang-19")


@pytest.mark.parametrize("mode", [[], ["--codegen"]])
@pytest.mark.parametrize("compiler", ["clang-22", "gcc"])
def test_it_writes_nothing_in_the_tree(compiler, mode):
    write("a.c", UNUSED)
    write("a.o", "precious")
    side_files = "-MD -MF a.d -MT a.o -Wp,-MMD,b.d -save-temps --coverage -g -gsplit-dwarf -fstack-usage"
    side_files += " -ftime-trace --serialize-diagnostics a.dia -MJ a.json" * ("clang" in compiler)
    write_database(f"ccache {need(compiler)} -Wall -Werror {side_files} -o a.o -c a.c")
    before = tree()
    assert flags(survey(*mode)) == ["-Wunused-variable"]
    assert tree() == before


def test_a_mixed_database():
    write("c only.c", "void *p; int *class; void f(void) { int spare; class = p; }\n")
    write("b.cpp", "template <class T> void f() { int spare; }\n")
    write("bad.cpp", "int x = nothing;\n")
    write_database(
        ["sccache", "cc", "-Wall", "-c", "c only.c"],
        "CCACHE_BASEDIR=/ c++ -Wall -DTEXT=\\\"a\\ b\\\" -DNO_SHELL='$(touch hit)' -c b.cpp",
        *("c++ -c bad.cpp", "c++ -c generated.cpp", "nvcc -c k.cu", "cc -c start.S"),
    )
    snapshot = survey("--compiler", need("clang++-22"), code=4)
    assert [site["unit"] for site in snapshot["sites"]] == ["b.cpp", "c only.c"]
    assert snapshot["incomplete_because"] == [
        "bad.cpp did not compile: bad.cpp:1:9: use of undeclared identifier 'nothing'",
        "generated.cpp did not compile: it does not exist. If it was deleted, make compile_commands.json again; if it is generated, build first",
    ]
    assert "skipped 2 entries" in snapshot["remarks"][0]
    assert not Path("hit").exists()


@pytest.mark.parametrize("old", ["clang++-19", "g++"])
def test_a_precompiled_header_of_the_old_compiler(old):
    write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p CXX)\nadd_library(p a.cpp)\ntarget_precompile_headers(p PRIVATE pre.h)\n",
    )
    write("pre.h", "struct FromHeader {};\n")
    write("a.cpp", "FromHeader made(int spare) { return {}; }\n")
    log = cmake_build("build", old, "-DCMAKE_CXX_FLAGS=-Wextra", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    before = tree()
    snapshot = run("survey", "-p", "build", "--compiler", need("clang-22")).json
    assert (flags(snapshot), tree()) == (["-Wunused-parameter"], before)
    assert len(snapshot["units"]) == len(run("parse", log, "--format", "json").json["units"])


@pytest.mark.parametrize("mode", [[], ["--codegen"]])
def test_hipcc_with_two_targets(mode):
    write(
        "k.cpp",
        "#include <hip/hip_runtime.h>\n__global__ void k() {\n#ifdef __gfx90a__\nint spare;\n#endif\n}\n",
    )
    write_database(
        f"{need('hipcc')} -Wall -Werror --offload-arch=gfx90a --offload-arch=gfx1030 -o k.o -c k.cpp"
    )
    before = tree()
    assert [(site["flag"], site["targets"]) for site in survey(*mode)["sites"]] == [
        ("-Wunused-variable", ["gfx90a"])
    ]
    assert tree() == before


def test_a_syntax_only_survey_never_lowers_a_back_end_flag():
    write("a.c", "void use(char *); void f(void) { char big[4000]; use(big); }\n")
    write_database(f"{need('clang-22')} -Wframe-larger-than=100 -Werror=frame-larger-than -c a.c")
    budget = write_budget("flags: {frame-larger-than: 5}")
    run("survey", "-p", ".", "-o", "fast.json")
    assert "--codegen" in run("update", "fast.json").said
    assert "frame-larger-than: 5" in budget.read_text()
    run("survey", "-p", ".", "--codegen", "-o", "full.json")
    run("update", "full.json")
    assert "frame-larger-than: 1" in budget.read_text()


def test_shards_merge_into_the_whole_and_a_missing_one_shows():
    write_database(*(f"{need('clang-19')} -Wall -c {write(f'{name}.c', UNUSED)}" for name in "ab"))
    for index in (1, 2, 3):
        run("survey", "-p", ".", "--shard", f"{index}/3", "-o", f"{index}.json")
    run("parse", "1.json", "3.json", "--format", "json", "-o", "13.json")
    assert "2/3" in run("init", "13.json", code=4).err
    merged = run("parse", "2.json", "13.json", "--format", "json").json
    assert (merged["complete"], merged["sites"]) == (True, survey()["sites"])
    run("survey", "-p", ".", "--shard", "4/3", code=2)


def test_unsuppressed_shows_what_is_hidden_and_cannot_set_a_budget():
    write("a.c", '#pragma GCC diagnostic ignored "-Wunused-variable"\nvoid f(int p) { int spare; }\n')
    write_database(f"{need('gcc')} -Wall -Wextra -Wno-unused-parameter -c a.c")
    assert flags(survey()) == []
    assert flags(survey("--unsuppressed")) == ["-Wunused-parameter", "-Wunused-variable"]
    run("survey", "-p", ".", "--unsuppressed", "-o", "all.json")
    assert "--unsuppressed" in run("init", "all.json", code=4).said


def test_path_and_extra_arg():
    write_database(*(f"{need('clang-19')} -c {write(f'{name}/a.c', UNUSED)}" for name in ("src", "tests")))
    snapshot = survey("--path", "src/**", "--extra-arg=-Wall")
    assert ([site["path"] for site in snapshot["sites"]], snapshot["complete"]) == (["src/a.c"], False)
    assert "matches no file" in run("survey", "-p", ".", "--path", "lib", code=2).err


@pytest.mark.parametrize(
    "content",
    [
        None,
        "[]",
        "{}",
        "[1]",
        '[{"file": "a.c"}]',
        "[",
        '[{"directory": ".", "file": "a.c", "command": "cc \\"a"}]',
    ],
)
def test_a_bad_database(content):
    if content:
        write("compile_commands.json", content)
    assert "compile_commands.json" in run("survey", "-p", ".", code=2).err


@pytest.fixture
def stuck():
    """The second file includes a pipe that nobody writes to."""
    os.mkfifo("never.h")
    write("a.c", UNUSED)
    write("b.c", '#include "never.h"\n')
    write_database(*(f"{need('clang-19')} -Wall -c {Path.cwd()}/{name}.c" for name in "ab"))


@pytest.mark.usefixtures("stuck")
def test_a_timeout_names_the_file():
    assert "b.c did not compile: it timed out" in " ".join(
        survey("--timeout", "2", code=4)["incomplete_because"]
    )


@pytest.mark.usefixtures("stuck")
def test_ctrl_c_ends_the_children_and_keeps_what_was_gathered():
    def compiling():
        return tool("pgrep", "-f", f"{Path.cwd()}/b.c", succeeds=None)

    process = subprocess.Popen(
        [EXECUTABLE, "survey", "-p", ".", "-j1", "-o", "s.json"], stderr=subprocess.PIPE
    )
    while not compiling() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
    snapshot = json.loads(Path("s.json").read_text())
    assert (process.returncode, snapshot["complete"], len(snapshot["sites"]), compiling()) == (
        130,
        False,
        1,
        "",
    )
    os.remove("never.h")
    write("never.h", "\n")
    assert "1 compiled, 1 from the cache" in run("survey", "-p", ".").err
