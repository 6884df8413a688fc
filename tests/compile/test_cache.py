import json
import os
import random
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from compile.building import ask, exact, script, spare
from support import BARE_HIP, EXECUTABLE, need, run, tool, write, write_database

from warnbudget.compile.cache.store import FILE_NAME

GENERATED = {
    "clang-19": "--start-no-unused-arguments -Xclang -Wno-error=unused-variable --end-no-unused-arguments",
    "gcc": "-Wno-error=maybe-uninitialized -Wno-error=reorder",
}
BOTH = pytest.mark.parametrize("compiler", ["clang-19", "gcc"])


def project(compiler="clang-19", options="", a='#include "h.h"\n'):
    write("late/h.h", "\n")
    write("a.c", a)
    write("b.c", spare("b"))
    write_database(*(f"{need(compiler)} -Wall -Iearly -Ilate {options} -c {name}" for name in ("a.c", "b.c")))


@BOTH
def test_only_what_a_change_reaches_is_compiled(compiler):
    project(compiler)
    assert [ask().compiled, exact().compiled] == [2, 0]
    Path("b.c").touch()
    write("late/unrelated.h", "\n")
    assert ask().compiled == 0
    write("late/h.h", spare("h"))
    assert (ask().compiled, ask().sites) == (1, ["b.c:1", "late/h.h:1"])
    write("late/h.h", "\n")
    assert (ask().compiled, ask().sites) == (0, ["b.c:1"])


def test_an_edit_that_keeps_size_and_time():
    project()
    header = write("late/h.h", " " * len(spare("h")))
    before = header.stat()
    ask()
    header.write_text(spare("h"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "late/h.h:1" in ask().sites


@BOTH
@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("#include <h.h>\n", "early/h.h"),
        ('#include "h.h"\n', "h.h"),
        ("#define NAME(x) <x.h>\n#include NAME(h)\n", "early/h.h"),
        ("#include <stddef.h>\n", "late/stddef.h"),
        ("#if __has_include(<sub/new.h>)\n#include <sub/new.h>\n#endif\n", "late/sub/new.h"),
        ('#define NEW "new.h"\n#if __has_include(NEW)\n#include NEW\n#endif\n', "new.h"),
        (
            '#define HAS(x) __has_include(x)\n#if HAS("new.h")\n#define N "new.h"\n#include N\n#endif\n',
            "new.h",
        ),
        ("#define S(x) #x\n#if __has_include(S(new.h))\n#include S(new.h)\n#endif\n", "new.h"),
    ],
)
def test_a_new_header_where_the_compiler_had_found_none(compiler, text, new):
    project(compiler, a=text)
    assert ask().sites == ["b.c:1"]
    write(new, spare("h"))
    assert ask().sites == ["b.c:1", f"{new}:1"]
    os.remove(new)
    assert ask().sites == ["b.c:1"]


def test_a_removed_header_fails_each_time_until_it_is_generated():
    project()
    ask()
    os.remove("late/h.h")
    assert [ask().snapshot.complete, ask().snapshot.complete] == [False, False]
    write("early/h.h", spare("h"))
    assert exact().sites == ["b.c:1", "early/h.h:1"]


def test_a_link_that_points_elsewhere():
    project()
    write("one/h.h", "\n")
    write("two/h.h", spare("h"))
    Path("early").symlink_to("one")
    ask()
    os.remove("early")
    Path("early").symlink_to("two")
    assert len(exact().sites) == 2


@BOTH
@pytest.mark.parametrize(
    ("text", "is_cached"),
    [
        ("#define HAS(x) __has_include(x)\n#define ALSO(y) HAS(y)\n#if ALSO(<opt.h>)", True),
        ("#define HAS __has_include\n#if HAS(/* which */ \\\n <opt.h>)", True),
        ("#if GIVEN(OPERAND)", True),
        ("#define HAS(x) __has_include(<x.h>)\n#if HAS(opt)", False),
        ("#define HAS(unused, x) __has_include(x)\n#if HAS(1, <opt.h>)", False),
    ],
)
def test_a_has_include_behind_a_macro(compiler, text, is_cached):
    project(compiler, "'-DGIVEN(x)=__has_include(x)' '-DOPERAND=<opt.h>'", f"{text}\n{spare('a')}#endif\n")
    assert [ask().sites, ask().compiled] == [["b.c:1"], 0 if is_cached else 1]
    write("late/opt.h", "\n")
    assert len(ask().sites) == 2


@pytest.mark.parametrize("include", ["#include <api.h>", "#define API <api.h>\n#include API"])
def test_gcc_and_a_retargeted_link_to_system_headers(include):
    """gcc lists a system header by its real path."""
    write("sdk/v1/api.h", "int api(void);\n")
    write("sdk/v2/api.h", "__attribute__((deprecated)) int api(void);\n")
    project("gcc", f"-isystem {Path.cwd()}/sdk/current", f"{include}\nint f(void) {{ return api(); }}\n")
    os.symlink("v1", "sdk/current")
    assert ask().sites == ["b.c:1"]
    os.remove("sdk/current")
    os.symlink("v2", "sdk/current")
    assert len(ask().sites) == 2


def test_a_removed_include_folder():
    project("gcc", "-Wmissing-include-dirs")
    os.mkdir("early")
    assert ask().sites == ["b.c:1"]
    os.rmdir("early")
    assert len(ask().sites) == 2


@pytest.mark.parametrize(
    ("compiler", "options", "text", "new"),
    [
        ("gcc", "-iprefix sdk/ -iwithprefixbefore inc", "__has_include(<new.h>)", "sdk/inc/new.h"),
        ("gcc", "-Wp,-Isdk", "__has_include(<new.h>)", "sdk/new.h"),
        ("gcc", "--sysroot=sdk -nostdinc -I=/inc", "__has_include(<new.h>)", "sdk/inc/new.h"),
        ("clang-19", "-Xclang -internal-isystem -Xclang sdk", "__has_include(<new.h>)", "sdk/new.h"),
        ("clang-19", "-Fsdk", "__has_include(<Kit/new.h>)", "sdk/Kit.framework/Headers/new.h"),
        ("clang-19", "-std=c23 --embed-dir=sdk", "__has_embed(<logo.bin>)", "sdk/logo.bin"),
        ("clang-22", f"{' '.join(BARE_HIP)} -Xarch_device -Isdk", "__has_include(<new.h>)", "sdk/new.h"),
    ],
)
def test_a_new_file_in_any_folder_that_the_compiler_searches(compiler, options, text, new):
    project(compiler, options, f"#if {text}\n{spare('a')}#endif\n")
    os.mkdir("sdk")
    assert ask().sites == ["b.c:1"]
    write(new, "\n")
    assert ask().sites == ["a.c:2", "b.c:1"]


def test_a_header_that_only_the_first_arch_reads():
    project(
        options="--target=x86_64-apple-macos11 -arch x86_64 -arch arm64",
        a="#ifdef __x86_64__\n#include <h.h>\n#endif\n",
    )
    assert [ask().compiled, ask().compiled] == [2, 0]
    write("late/h.h", spare("h"))
    assert ask().sites == ["b.c:1", "late/h.h:1"]


def test_a_variable_that_makes_hipcc_take_a_file_for_plain_cxx(monkeypatch):
    write("a.cpp", f"#ifndef __HIP__\n{spare('a')}#endif\n")
    write_database(f"{need('hipcc')} -nogpuinc -nogpulib --offload-arch=gfx90a -Wall -c a.cpp")
    assert [ask().sites, ask().compiled] == [[], 0]
    monkeypatch.setenv("HIP_COMPILE_CXX_AS_HIP", "0")
    assert "a.cpp:2" in exact().sites


def test_an_unknown_option_that_names_a_file():
    write("ignored.txt", "\n")
    project(options="-fxray-instrument -fxray-attr-list=ignored.txt")
    assert [ask().compiled, ask().compiled] == [2, 0]
    write("ignored.txt", "# changed\n")
    assert ask().compiled == 2


def test_a_header_that_only_one_gpu_pass_reads():
    write("k.hip", '#ifdef __gfx1100__\n#include "wave32.h"\n#endif\n')
    write("wave32.h", "\n")
    write_database([need("clang-22"), *BARE_HIP, "-Wall", "-c", "k.hip"])
    assert [ask().compiled, ask().compiled] == [1, 0]
    write("wave32.h", spare("h"))
    assert [ask().sites, exact().compiled] == [["wave32.h:1"], 0]


def test_an_edit_during_the_compile_is_not_remembered():
    edit = 'case "$*" in *a.c*) if [ -e next.h ]; then mv next.h late/h.h; fi;; esac'
    project(script("cc", f'{need("clang-19")} "$@"; status=$?\n{edit}\nexit $status'))
    write("next.h", spare("h"))
    assert [ask().sites, ask().sites] == [["b.c:1"], ["b.c:1", "late/h.h:1"]]


def test_a_replaced_compiler_even_behind_a_wrapper():
    script("inner", f'exec {need("clang-19")} "$@"')
    project(script("cc", f'exec {Path.cwd()}/inner "$@"'))
    assert ask().snapshot.compiler.name == "clang-19"
    script("inner", f'exec {need("clang-22")} "$@"')
    assert (ask().compiled, ask().snapshot.compiler.name) == (2, "clang-22")


@pytest.mark.parametrize(
    ("compiler", "variable", "value"),
    [
        ("gcc", "CPATH", "other"),
        ("clang-19", "CPATH", "other"),
        ("clang-19", "CCC_OVERRIDE_OPTIONS", "#+-Iother"),
    ],
)
def test_the_environment(compiler, variable, value, monkeypatch):
    project(compiler, a="#include <stddef.h>\n")
    write("other/stddef.h", spare("h"))
    ask()
    monkeypatch.setenv(variable, value)
    assert ask().sites == ["b.c:1", "other/stddef.h:1"]


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("@options", "-Wno-unused-variable\n"),
        ("--config ./options", "-w\n"),
        ("--config=./outer", "-w\n"),
        ("--warning-suppression-mappings=options", "[unused-variable]\nsrc:*\n"),
        ("-include options", '#pragma clang diagnostic ignored "-Wunused-variable"\n'),
    ],
)
def test_a_file_that_an_option_names(option, text):
    write("options", text)
    write("outer", "@options\n")
    project("clang-22", option)
    assert [ask().sites, ask().compiled] == [[], 0]
    write("options", "\n")
    assert ask().sites == ["b.c:1"]


def test_a_variable_that_deletes_an_option(monkeypatch):
    project()
    monkeypatch.setenv("CCC_OVERRIDE_OPTIONS", "#x-Wall")
    assert ask().sites == []
    monkeypatch.delenv("CCC_OVERRIDE_OPTIONS")
    assert ask().sites == ["b.c:1"]


def test_a_wrapper_that_reads_options_from_its_working_directory():
    project(script("cc", f'exec {need("clang-19")} "$@" $(cat more-options 2>/dev/null)'))
    write("more-options", "-w\n")
    assert [ask().sites, ask().compiled] == [[], 0]
    write("more-options", "\n")
    assert ask().sites == ["b.c:1"]


@BOTH
def test_a_pragma_that_compares_the_times_of_files(compiler):
    project(compiler, a='#pragma GCC dependency "grammar.y"\nint a;\n')
    os.utime(write("grammar.y", "\n"), (1, 1))
    assert len(ask().sites) == 1
    os.utime("a.c", (0, 0))
    assert len(exact().sites) == 2


def test_ccache_cannot_replay_the_warnings_of_an_older_text():
    """ccache ignores comments, but gcc's -Wimplicit-fallthrough does not."""
    source = "void g(void);\nvoid f(int x) { switch (x) { case 1: g();\n/* %s */\ncase 2: g(); } }\n"
    compiler = script("cc", f'exec {need("ccache")} {need("gcc")} "$@"')
    command = f"{compiler} -Wimplicit-fallthrough -c a.c"
    write_database(command)
    for comment, sites in (("fall through", []), ("and the rest", ["a.c:2"])):
        write("a.c", source % comment)
        assert tool(*command.split()) == ""
        assert ask().sites == sites


def test_gcc_does_not_use_a_stale_precompiled_header():
    project("gcc")
    tool("gcc", "-Wall", "-c", "late/h.h", "-o", "late/h.h.gch")
    write("late/h.h", spare("h"))
    assert ask().sites == ["b.c:1", "late/h.h:1"]


def test_it_moves_with_the_checkout_and_shards_fill_it(monkeypatch):
    def configure():
        write_database(
            *(f"{need('clang++-19')} -Wall -I{Path.cwd()}/inc -c {Path.cwd()}/{name}.cpp" for name in "ab"),
            directory="build",
        )

    top = Path.cwd()
    write("here/inc/h.h", "template <class T> [[deprecated]] void old(T) {}\n")
    for name in "ab":
        write(f"here/{name}.cpp", "#include <h.h>\nvoid f() { old([] {}); }\n")
    monkeypatch.chdir("here")
    configure()
    for shard in ("1/2", "2/2"):
        run("survey", "-p", "build", "--shard", shard, "--cache", ".cache")
    shutil.move(top / "here", top / "some where")
    shutil.move(top / "some where", top / "there")
    monkeypatch.chdir(top / "there")
    configure()
    answer = exact(path="build", cache=".cache")
    assert (answer.compiled, answer.sites) == (0, ["a.cpp:2", "b.cpp:2"])
    assert f"{top}/there/a.cpp" in answer.snapshot.sites[0].message


def foreign(file):
    file.unlink()
    with sqlite3.connect(file) as store:
        store.execute("CREATE TABLE results (something)")


def swapped(file):
    with sqlite3.connect(file) as store:
        store.execute("UPDATE results SET result = (SELECT min(result) FROM results)")


def flipped(file):
    data, dice = bytearray(file.read_bytes()), random.Random(1)
    for _ in range(300):
        data[dice.randrange(100, len(data))] ^= 1
    file.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        foreign,
        swapped,
        flipped,
        lambda file: file.write_text("not a database" * 99),
        lambda file: os.truncate(file, 5000),
    ],
)
def test_a_damaged_cache_is_only_slower_and_mends(damage):
    project()
    ask(cache="cache")
    damage(Path("cache", FILE_NAME))
    assert [ask(cache="cache").sites, ask(cache="cache").sites] == [["b.c:1"]] * 2
    assert ask(cache="cache").compiled == 0


def test_a_cache_that_cannot_be_written_is_named():
    project()
    ran = run("survey", "-p", ".", env={"WARNBUDGET_CACHE": "a.c/cache"})
    assert ("cannot use the cache a.c/cache" in ran.said, len(ran.json["sites"])) == (True, 1)


def test_its_size_is_bounded(monkeypatch):
    project()
    monkeypatch.setenv("WARNBUDGET_CACHE_MB", "0")
    assert [ask().compiled, ask().compiled] == [2, 2]
    monkeypatch.setenv("WARNBUDGET_CACHE_MB", "1 GB")
    assert "WARNBUDGET_CACHE_MB" in run("survey", "-p", ".", code=2).err


def test_runs_at_once_and_what_is_said_of_reuse():
    project()
    runs = [subprocess.Popen([EXECUTABLE, "survey", "-p", "."], stdout=subprocess.PIPE) for _ in range(3)]
    [written] = {process.communicate()[0].decode() for process in runs}
    warm, cold = run("survey", "-p", "."), run("survey", "-p", ".", "--no-cache")
    assert (warm.out, cold.out, json.loads(written)["complete"]) == (written, written, True)
    assert "2 files: 0 compiled, 2 from the cache" in warm.err
    assert "2 files: 2 compiled," in cold.err


@BOTH
def test_demoting_a_flag_costs_no_compile(compiler):
    project(compiler, "-Werror")
    ask()
    project(compiler, "-Werror -Wno-error=unused-variable")
    assert ask().compiled == 0
    project(compiler, f"-Werror -Wno-error=unused-variable {GENERATED[compiler]}")
    assert (exact().compiled, ask().sites) == (0, ["b.c:1"])


@pytest.mark.parametrize(("compiler", "flag"), [("clang-19", "nrvo"), ("gcc", "nrvo")])
def test_demoting_a_flag_that_the_compiler_complains_of_is_seen(compiler, flag):
    project(compiler)
    ask()
    project(compiler, f"-Wno-error={flag}")
    assert exact().compiled == 2
