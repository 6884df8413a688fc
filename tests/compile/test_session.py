import os
from dataclasses import replace
from pathlib import Path

import pytest
from compile.building import ask
from support import BARE_HIP, need, places, write, write_database

from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.job import Goal
from warnbudget.project.lanes.build import Build

COMPILERS = ["clang++-19", "g++"]
SPARE = "inline void f() { int spare; }\n"


def outcomes(contents=None, build=".", compiler=None, goal=Goal.WARNINGS, **changes):
    build = Build(build, compiler)
    contents = {os.path.abspath(path): text and text.encode() for path, text in (contents or {}).items()}
    with build.session() as session:
        return session.compile(
            build.database().entries, replace(build.overrides(), contents=contents, **changes), goal
        )


def sites(contents=None, **options):
    [outcome] = outcomes(contents, **options)
    assert outcome.snapshot.incomplete_because == ()
    return [location for _, location in places(outcome.snapshot)]


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "spelling", ["h.h", "../lib/h.h", "deep/er/up.h", "{here}/lib/h.h", "link/h.h", "alias.h"]
)
def test_other_contents_are_compiled_however_the_file_is_reached(compiler, spelling):
    write("lib/h.h", "\n")
    write("lib/deep/er/up.h", '#include "../../h.h"\n')
    write("src/a.cpp", f'#include "{spelling.format(here=Path.cwd())}"\n')
    Path("src/link").symlink_to(Path("lib").absolute())
    Path("src/alias.h").symlink_to("../lib/h.h")
    write_database(f"{need(compiler)} -Wall -I{Path.cwd()}/lib -c ../src/a.cpp", directory="build")
    before = files()
    changed = sites({"lib/h.h": SPARE}, build="build")
    assert (sites(build="build"), files()) == ([], before)
    write("lib/h.h", SPARE)
    assert changed == [
        site.location for site in outcomes(build="build", extra=("-DAGAIN",))[0].snapshot.sites
    ]
    assert len(changed) == 1


@pytest.mark.parametrize("compiler", COMPILERS)
def test_contents_can_add_a_file_and_take_one_away(compiler):
    write("first/h.h", "\n")
    write("second/h.h", SPARE)
    write("a.cpp", "#include <h.h>\n")
    write_database(f"{need(compiler)} -Wall -Inew/folder -Ifirst -Isecond -c a.cpp")
    assert sites() == []
    assert sites({"first/h.h": None}) == ["second/h.h:1:23"]
    assert sites({"new/folder/h.h": "\n" + SPARE}) == ["new/folder/h.h:2:23"]
    assert sites({"a.cpp": SPARE}) == ["a.cpp:1:23"]
    assert sites({"made-up.h": SPARE}, extra=("-include", os.path.abspath("made-up.h"))) == ["made-up.h:1:23"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_system_folder_that_an_option_names_stays_one(compiler):
    write("a.cpp", "\n")
    write_database(f"{need(compiler)} -Wall -Wredundant-decls -Wundef -pedantic -I/usr/include -c a.cpp")
    assert sites({"a.cpp": "#include <stdlib.h>\n" + SPARE}) == ["a.cpp:2:23"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_missing_include_folder_stays_missing_beside_edited_contents(compiler):
    write("a.cpp", "\n")
    write_database(f"{need(compiler)} -Wmissing-include-dirs -I../missing -c ../a.cpp", directory="build")
    [outcome] = outcomes({"a.cpp": "int a;\n", "missing/gone.h": None}, build="build")
    assert [site.flag for site in outcome.snapshot.sites] == ["-Wmissing-include-dirs"]


def test_many_edits_do_not_push_the_real_result_out_of_the_cache():
    write("a.cpp", SPARE)
    write_database(f"{need('clang++-19')} -c a.cpp")
    ask()
    build = Build(".")
    with build.session() as session:
        for lines in range(14):
            session.run(
                build.database().entries, CompileOverrides(contents={os.path.abspath("a.cpp"): b"\n" * lines})
            )
    assert ask().compiled == 0


def test_a_mapping_file_that_exists_only_as_contents():
    write("a.cpp", SPARE)
    write_database(f"{need('clang++-22')} -Wall -c {Path.cwd()}/a.cpp")
    option = (f"--warning-suppression-mappings={Path.cwd()}/map",)
    assert sites({"map": f"[unused-variable]\nsrc:{Path.cwd()}/a.cpp\n"}, extra=option) == []
    assert sites({"map": "[unused-variable]\nsrc:*/b.cpp\n"}, extra=option) == ["a.cpp:1:23"]


@pytest.mark.parametrize("compiler", ["clang++-19", "clang++-23", "hipcc"])
def test_every_gpu_pass_counts_for_reads_and_targets(compiler):
    write("only.h", "__attribute__((device)) int g() { int spare; return 1; }\n")
    write("host.h", "\n")
    write("forced.h", "\n")
    write(
        "k.hip",
        '#ifdef __gfx90a__\n#include "only.h"\n#endif\n#ifndef __HIP_DEVICE_COMPILE__\n#include "host.h"\n#endif\n',
    )
    targets = BARE_HIP[:-1] if compiler != "hipcc" else ["--offload-arch=gfx90a"]
    write_database(
        [need(compiler), *targets, "--offload-arch=gfx1030", "-Wall", "-include", "forced.h", "-c", "k.hip"]
    )
    [preprocessed] = outcomes(goal=Goal.FILES_READ)
    [before] = outcomes()
    assert preprocessed.compiled and preprocessed.reads == before.reads
    assert {os.path.abspath(name) for name in ("only.h", "host.h", "forced.h", "k.hip")} <= before.reads
    assert [printed.target for printed in before.snapshot.results[0].printed] == ["gfx90a"]


def test_a_foreign_compiler_is_given_the_options_that_it_has():
    write("a.cpp", SPARE + "static_assert(__cplusplus > 202002);\n")
    write("k.hip", "\n")
    options = [
        "-Wall",
        "-Werror",
        "-Wnrvo",
        "-Wno-error=unsafe-buffer-usage",
        "-std=c++23",
        "-fexperimental-library",
    ]
    options += [
        "-Xclang",
        "-fno-pch-timestamp",
        "-mllvm",
        "-amdgpu-early-inline-all=true",
        "--warning-suppression-mappings=/dev/null",
    ]
    write_database(
        [need("clang++-22"), *options, "-c", "a.cpp"], [need("clang++-22"), *BARE_HIP, "-c", "k.hip"]
    )
    for compiler in ("g++", "clang++-14"):
        plain, gpu = outcomes(compiler=need(compiler), foreign=True)
        assert (plain.compiled, places(plain.snapshot)) == (True, [("-Wunused-variable", "a.cpp:1:23")])
        assert (gpu.skipped, gpu.compiled, bool(gpu.snapshot.remarks)) == (
            compiler == "g++",
            compiler != "g++",
            compiler == "g++",
        )


def test_a_result_names_its_unit_and_options_without_the_checkout():
    write("a.cpp", SPARE)
    write_database(
        f"{need('clang++-19')} -I{Path.cwd()}/include -o lib/a.o -c {Path.cwd()}/a.cpp", directory="build"
    )
    [result] = outcomes(build="build")[0].snapshot.results
    assert result.unit == (("build/lib/a.o", "lib/a.o"), "a.cpp", "lib/a.o")
    assert (result.options, result.compiler.name) == (("-I./include", "-c"), "clang-19")
