"""A survey has the warnings of the real command, and writes none of its files."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from compile.building import ask, exact, script, spare
from support import BARE_HIP, BUDGET, need, read, run, tool, write, write_budget, write_database

from warnbudget.compile.code.generated import GeneratedCode
from warnbudget.compile.job import Goal
from warnbudget.project.lanes.build import Build

CLANG = "clang-19"
SOURCE = """\
#if defined(MORE) || defined(__ARM_FEATURE_CRC32) || __has_include(<only_in_sdk.h>)
static void more(void) {}
#endif
#if __SIZEOF_LONG__ == 4
#warning narrow
#endif
int main(void) { int spare; return 0; }
"""
HIP = " ".join(BARE_HIP)
ANY_COMPILER = [
    "-O2 -g -pipe -MMD -MP -MF a.d -MT a.o -oa.o -c a.c",
    "-Wp,-MD,a.d,-DMORE -c a.c",
    "-Wp,-MMD,a.d -Wp,-I,sdk,-DOTHER -c a.c",
    "-Wa,--noexecstack -fstack-usage --coverage -c a.c",
    "-D MORE -isystem sdk -x c -c a.c --output a.o",
    "-m32 -S a.c",
    "-lm -Wl,--as-needed -L. -o app a.c",
    "-lm -c a.c",
    "-include sdk/only_in_sdk.h -fdiagnostics-color=always -fmessage-length=30 -save-temps=obj -c a.c",
]
COMMANDS = [
    *(f"{compiler} -Wall {rest}" for compiler in ("gcc", "clang-19") for rest in ANY_COMPILER),
    "gcc -Wall -Wp,-DMORE,-MMD,a.d -c a.c",
    "CPATH=sdk gcc -Wall -c a.c",
    "CPATH=sdk /bin/sh -ec 'cd . && gcc -Wall -c a.c'",
    "env C_INCLUDE_PATH=sdk DEPENDENCIES_OUTPUT=a.d gcc -Wall -c a.c",
    "CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=options.txt clang-19 -Wall -c a.c",
    "gcc -Wall -Wa,--noexecstack,-al=a.lst -Wa,--MD,a.d -c a.c",
    "gcc -Wall -Xassembler -al=a.lst -Xassembler --MD -Xassembler a.d -c a.c",
    "gcc -Wall -Xpreprocessor -MD -Xpreprocessor a.d -Xpreprocessor -DMORE -c a.c",
    "gcc -Wall -aux-info a.aux -fdump-tree-gimple -fopt-info-all=a.opt -fcallgraph-info --param max-inline-insns-auto=9 -c a.c",
    "clang-19 -Wall -Xclang -ferror-limit -Xclang 5 -Xclang -dependency-file -Xclang a.d -Xclang -MT -Xclang a -c a.c",
    "clang-19 -Wall -Xclang -stats-file=a.json -Xclang -diagnostic-log-file -Xclang a.log -c a.c",
    "clang-19 -Wall -c -o a.o -- a.c",
    "clang-19 -Wall -target aarch64-linux-gnu -march=armv8-a+crc -c a.c",
    "clang-19 -Wall -mllvm -x86-asm-syntax=intel -ftime-trace -MJ a.json -fsave-optimization-record -c a.c",
    "clang++-19 -Wall -x cuda -nocudainc -nocudalib --cuda-gpu-arch=sm_70 --cuda-device-only -Xcuda-ptxas -v -S a.c",
    f"clang++-22 -Wall {HIP} --offload-device-only -S a.c",
    f"clang++-22 -Wall {HIP} -Xarch_device -DMORE -Xarch_host -Wno-unused-variable -fsyntax-only a.c",
    "clang++-19 -Wall -x c++ -Xarch_device -Wno-unused-variable -c a.c",
]


def files():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def counts(snapshot):
    return [(site.key, site.occurrences) for site in snapshot.sites]


def found(answer):
    assert answer.snapshot.incomplete_because == ()
    return [(site.flag, site.line) for site in answer.snapshot.sites]


def hold_against(command):
    write(
        "compile_commands.json", json.dumps([{"directory": os.getcwd(), "file": "a.c", "command": command}])
    )
    before = files()
    snapshot = ask().snapshot
    assert (files(), snapshot.incomplete_because) == (before, ())
    real = subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True)
    assert counts(snapshot) == counts(read(real.stderr, os.getcwd()))
    return snapshot


@pytest.mark.parametrize("command", COMMANDS)
def test_a_survey_against_the_real_command(command):
    need(next(word for word in command.split() if word.startswith(("gcc", "clang"))))
    write("a.c", SOURCE)
    write("sdk/only_in_sdk.h", "\n")
    assert hold_against(command).sites


def test_gcc_finds_the_profile_that_the_build_finds_and_is_never_cached_with_one():
    write("a.c", "int main(void) { return 0; }\n")
    os.mkdir("out")
    tool("gcc", "-O2", f"-fprofile-generate={Path.cwd()}/pgo", "a.c", "-c", "-o", "out/a.c.o")
    tool("gcc", "-fprofile-generate", "out/a.c.o", "-o", "out/app")
    tool("./out/app")
    assert not hold_against(f"gcc -O2 -Wall -fprofile-use={Path.cwd()}/pgo -o out/a.c.o -c a.c").sites
    shutil.rmtree("pgo")
    assert [flag for flag, _ in found(ask())] == ["-Wmissing-profile"]


@pytest.mark.parametrize("option", ["set-output=sarif", "add-output=sarif", "add-output=sarif:file=a.sarif"])
def test_the_sarif_sinks_of_gcc_15_are_left_out(option):
    """An older gcc refuses them, so it shows as well that they are gone."""
    write("a.c", spare("a"))
    write_database(f"{need('gcc')} -Wall -fdiagnostics-{option} -c a.c")
    assert found(ask()) == [("-Wunused-variable", 1)]


def test_an_unknown_program_before_the_compiler_is_refused_with_its_complaint():
    write_database(f"timeout 60 {need('gcc')} -Wall -c {write('a.c', spare('a'))}")
    said = run("survey", "-p", ".", code=2).said
    assert "timeout does not answer like clang" in said and "It said:" in said


def test_a_dry_run_in_the_database_is_compiled_all_the_same():
    write_database(f"{need(CLANG)} -Wall -### -c {write('a.c', spare('a'))}")
    assert found(ask()) == [("-Wunused-variable", 1)]


def test_gcc_writes_no_interface_of_a_module():
    write("m.cpp", "export module m;\n")
    write_database(f"{need('g++')} -std=c++20 -fmodules-ts -c m.cpp")
    before = files()
    assert (ask().snapshot.complete, files()) == (False, before)


def test_a_precompiled_header_as_qmake_lays_it_out():
    write("stable.h", "typedef int number;\n")
    write("a.cpp", "void a() { number spare; }\n")
    write_database(
        f"{need('clang++-19')} -Wall -x c++-header -o app.pch/c++.pch -c stable.h",
        "clang++-19 -Wall -Xclang -include-pch -Xclang app.pch/c++.pch -o a.o -c a.cpp",
    )
    assert found(ask()) == [("-Wunused-variable", 1)]


# Another compiler than the one that the database records.


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_new_compiler_keeps_the_target_in_the_old_ones_name(is_installed):
    if is_installed:
        os.symlink(os.path.realpath(need("clang-19")), "i686-linux-gnu-clang")
    write("a.c", "long a(long long wide) { return wide; }\n")
    write_database("./i686-linux-gnu-clang -Wconversion -c a.c")
    assert found(ask(compiler=need("clang-22"))) == [("-Wshorten-64-to-32", 1)]


def test_clang_on_a_gcc_build_that_cmake_scans_for_modules():
    write("a.cpp", spare("a"))
    options = "-std=c++20 -Wall -Wlogical-op -fno-fat-lto-objects -fconcepts-diagnostics-depth=2 -fmodules-ts"
    write_database(
        f"{need('g++')} {options} -fmodule-mapper=a.o.modmap -MD -fdeps-format=p1689r5 -x c++ -o a.o -c a.cpp"
    )
    assert found(ask()) == found(ask(compiler=need("clang++-23"))) == [("-Wunused-variable", 1)]


def test_a_flag_that_another_release_lacks_is_reported():
    write("a.c", "int a;\n")
    write_database(f"{need('clang-22')} -Wnrvo -c a.c")
    assert found(ask(compiler=need("clang-19"))) == [("-Wunknown-warning-option", None)]


def test_clang_gets_the_options_that_hipcc_adds():
    write(
        "a.cpp",
        "#include <hip/hip_runtime_api.h>\n#ifdef __OPTIMIZE__\n__device__ void a() { int spare; }\n#endif\n",
    )
    write_database(f"{need('hipcc')} --offload-arch=gfx90a -Wall -c a.cpp")
    assert found(ask(compiler=need("clang++-15"))) == [("-Wunused-variable", 3)]


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        (
            "-march=armv8-a+crc -Wcast-function-type-mismatch -fno-assume-unique-vtables --target=aarch64-linux-gnu",
            "__ARM_FEATURE_CRC32",
        ),
        ("-mllvm -x86-asm-syntax=intel -fno-assume-unique-vtables -std=c23", "__STDC_VERSION__ > 201710"),
        ("-Werror -pedantic -fno-assume-unique-vtables -funsigned-char", "__CHAR_UNSIGNED__"),
    ],
)
def test_a_borrowed_compiler_keeps_the_options_that_it_has(options, condition):
    write("a.c", f"#if {condition}\n{spare('a')}#endif\nint b;\n")
    write_database(f"{need('clang-19')} -Wall -Wno-error=unused {options} -c a.c")
    build = Build(".", need("clang-14"))
    with build.session() as session:
        overrides = replace(build.overrides(), foreign=True, keep_fatal=True)
        [outcome] = session.compile(build.database().entries, overrides)
    assert (outcome.compiled, [site.line for site in outcome.snapshot.sites]) == (True, [2])


# What only the driver knows.


def test_a_w_from_hipccs_environment_does_not_lower_the_budget():
    write("a.cpp", spare("a"))
    write_database(f"{need('hipcc')} -nogpuinc -nogpulib --offload-arch=gfx90a -Wall -c a.cpp")
    run("init", "-p", ".")
    run("update", "-p", ".", env={"HIPCC_COMPILE_FLAGS_APPEND": "-w"}, code=None)
    assert "-Wunused-variable: 1" in BUDGET.read_text()


@pytest.mark.parametrize(
    ("arguments", "count"),
    [('-Wno-unused-variable "$@"', 0), ('"$@" -Wno-unused-variable', 1), ('"$@" -w', 1)],
)
def test_a_wrapper_that_turns_a_flag_off_does_not_lower_the_budget(arguments, count):
    """An option before the command's -Wall turns nothing off, so there the site is really gone."""
    write("a.c", "int a;\n")
    write_database(f"{script('cc', f'exec {need(CLANG)} {arguments}')} -Wall -c a.c")
    write_budget("flags:\n  -Wunused-variable: 1\n", CLANG)
    run("update", "-p", ".", code=None)
    assert BUDGET.read_text().count("-Wunused-variable: 1") == count


@pytest.mark.parametrize(
    ("variable", "value", "options"),
    [
        ("HCC_AMDGPU_TARGET", "gfx90a:xnack+,gfx1030", ""),
        ("HIPCC_COMPILE_FLAGS_APPEND", "--offload-arch=gfx90a:xnack+", "--offload-arch=gfx1030"),
    ],
)
def test_targets_from_the_environment(variable, value, options):
    write("a.cpp", "__attribute__((device)) int a() { return 1; }\n")
    write_database(f"{variable}={value} {need('hipcc')} -nogpuinc -nogpulib {options} -c a.cpp")
    build = Build(".")
    with build.session() as session:
        [outcome] = session.compile(build.database().entries, build.overrides(), Goal.CODE)
    assert outcome.snapshot.targets == {"gfx90a", "gfx1030", "host"}
    listings = GeneratedCode.from_text(outcome.code).listings()
    assert {listing.target for listing in listings} == {"gfx90a:xnack+", "gfx1030", "host"}


@pytest.mark.parametrize(("compiler", "option"), [("clang-19", "-dumpversion"), ("gcc", "-dumpfullversion")])
def test_the_full_version(compiler, option):
    write_database(f"{need(compiler)} -c {write('a.c', 'int a;')}")
    assert exact().snapshot.compiler_version == tool(compiler, option).strip()


def test_a_nightlys_version_has_its_commit():
    version = '"24.0.0git (https://example.invalid/llvm 846d5eb2556c29463558d2bae20a3ef40192f71e)"'
    nightly = script("cc", f"exec {need(CLANG)} -w '-D__clang_version__={version}' \"$@\"")
    write_database(f"{nightly} -c {write('a.c', 'int a;')}")
    assert ask().snapshot.compiler_version == "24.0.0git (846d5eb2556c)"
