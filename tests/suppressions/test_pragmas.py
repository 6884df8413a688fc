"""`prune` on the pragmas of the sources, checked against deleting them and compiling."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BARE_HIP, need, run, tool, write, write_budget, write_database

from warnbudget.commands.prune import prune
from warnbudget.model.site import Site
from warnbudget.project.lanes.build import Build
from warnbudget.suppressions.prune.search import Search

PUSH, POP = "#pragma clang diagnostic push\n", "#pragma clang diagnostic pop\n"


def ignored(flag="unused-variable", namespace="clang"):
    return f'#pragma {namespace} diagnostic ignored "-W{flag}"\n'


def unused(name):
    return f"inline void {name}() {{ int spare; }}\n"


def project(source, compiler="clang++-22", options="-Wall -Werror", **headers):
    for name, text in headers.items():
        write(f"{name}.h", text)
    write_database(f"{need(compiler)} {options} -c {write('a.cpp', source)}")


def found(*options, key="status", code=0):
    pragmas = run("prune", "-p", ".", "--format", "json", *options, code=code).json["pragmas"]
    return {f"{finding['path']}:{finding['line']}": finding[key] for finding in pragmas}


def test_needed_unused_and_unknown():
    project(
        '#include "lib.h"\n',
        lib=f"{PUSH}{ignored()}{ignored('shadow')}{ignored('from-trunk')}{ignored('pass-failed')}{unused('f')}{POP}"
        f"#ifdef _WIN32\n{ignored()}#endif\n"
        '#pragma GCC diagnostic error "-Wvla"\n',
        orphan=ignored(),
    )
    write("build/CMakeCache.txt", "")
    write("build/made.h", ignored())
    write("vendor/theirs.h", ignored())
    write_budget("ignore: [vendor]")
    assert found() == {
        "lib.h:2": "needed",
        "lib.h:3": "unused",
        **dict.fromkeys(["lib.h:4", "lib.h:5", "lib.h:9", "lib.h:11", "orphan.h:1"], "unknown"),
    }
    assert found(key="sites")["lib.h:2"] == 1


@pytest.mark.parametrize("compiler", ["clang++-19", "g++"])
def test_pragmas_in_macros(compiler):
    project(
        '#include "lib.h"\nBEGIN\n'
        + unused("f")
        + 'END\nDO(GCC diagnostic push) OFF("-Wunused-label")\nvoid g() { here:; }\nEND\n',
        compiler,
        lib='#define BEGIN _Pragma("GCC diagnostic push") \\\n'
        '  _Pragma("GCC diagnostic ignored \\"-Wshadow\\"") \\\n'
        '  _Pragma("GCC diagnostic ignored \\"-Wunused-variable\\"")\n'
        '#define END _Pragma("GCC diagnostic pop")\n'
        '#define NEVER _Pragma("GCC diagnostic ignored \\"-Wvla\\"")\n'
        "#define DO(x) _Pragma(#x)\n#define OFF(w) DO(GCC diagnostic ignored w)\n",
    )
    before = Path("lib.h").read_text()
    assert found("--write", "--pragmas") == {
        "a.cpp:5": "needed",
        "lib.h:2": "unused",
        "lib.h:3": "needed",
        "lib.h:5": "unknown",
    }
    assert Path("lib.h").read_text() == re.sub(r".*shadow.*\n", "", before)


def test_a_macro_for_another_compiler_is_not_called_unused():
    macros = "#define DO(x) _Pragma(#x)\n#define CLANG_OFF(w) DO(clang diagnostic ignored w)\n#ifdef __clang__\n#define GCC_OFF(w)\n#else\n#define GCC_OFF(w) DO(GCC diagnostic ignored w)\n#endif\n"
    project(
        macros + '#define ALL CLANG_OFF("-Wvla") \\\n CLANG_OFF("-Wcomma") \\\n GCC_OFF("-Wshadow")\nALL\n'
    )
    assert found() == {"a.cpp:8": "unused", "a.cpp:9": "unused", "a.cpp:10": "unknown"}


def test_of_two_that_hide_the_same_site_the_nearer_is_needed():
    project(
        f'{PUSH}{ignored()}#include "inner.h"\n{POP}{PUSH}{ignored()}#include "plain.h"\n#include "also.h"\n{POP}',
        inner=f"{PUSH}{ignored()}{unused('f')}{POP}",
        plain=unused("g"),
        also=f"{PUSH}{ignored()}{unused('h')}{POP}",
    )
    assert found() == {"a.cpp:2": "unused", "inner.h:2": "needed", "a.cpp:6": "needed", "also.h:2": "unused"}


def test_an_option_and_a_pragma_for_one_site_are_not_both_removed():
    write_budget("suppress: {unused-variable: {}}")
    project(ignored() + unused("f"), options="-Wall -Wno-unused-variable")
    pruning = prune(".", write=True, pragmas=True)
    assert (pruning.removed, pruning.pragmas[0].status) == (("-Wunused-variable",), "needed")


def test_a_pragma_for_one_gpu_target_is_needed():
    project(f"{ignored()}#ifdef __gfx1100__\n{unused('f')}#endif\n", options=f"-Wall {' '.join(BARE_HIP)}")
    assert found() == {"a.cpp:1": "needed"}


def test_the_cost_does_not_grow_with_the_pragmas():
    headers = {f"h{n}": f"{PUSH}{ignored()}{unused(f'f{n}') * (n % 2)}{POP}" for n in range(60)}
    project("".join(f'#include "{name}.h"\n' for name in headers), **headers)
    reports = []
    pruning = prune(Build(".", progress=reports.append))
    assert {finding.path for finding in pruning.pragmas if finding.status == "needed"} == {
        f"h{n}.h" for n in range(1, 60, 2)
    }
    assert reports[-1].compiled == 3


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 2), st.integers(1, 4), st.frozensets(st.integers(0, 7), min_size=1, max_size=3)
        )
    ),
    st.booleans(),
)
def test_the_search_leaves_nothing_exposed_and_nothing_spare(hidden, knows):
    hiders = {(unit, Site("a.h", line, 1, "m", "-Wx")): hiding for unit, line, hiding in hidden}

    def reveal(absent, units=range(3)):
        shown = {}
        for (unit, site), hiding in hiders.items():
            if unit in units and hiding <= absent:
                shown.setdefault(unit, []).append(site)
        return shown

    needed = Search(reveal, lambda site, unit: sorted(hiders[unit, site]) if knows else []).needed(
        range(8), range(3)
    )
    spare = frozenset(range(8)) - needed.keys()
    assert not reveal(spare)
    assert all(reveal(spare | {item}) for item in needed)
    as_options = Search(
        reveal, lambda site, unit: sorted(hiders[unit, site]), is_option=lambda item: item < 6
    )
    assert not reveal(frozenset(range(8)) - as_options.needed(range(8), range(3)).keys())


def test_unguarded_pragmas_and_the_lanes_that_they_flood():
    guarded = f'#if defined(__has_warning)\n#if __has_warning("-Wnrvo")\n{ignored("nrvo")}#endif\n#endif\n'
    project(
        '#include "bare.h"\n#include "fenced.h"\n#include "guarded.h"\n#include "wrong.h"\n',
        bare=ignored("nrvo"),
        fenced=f"#ifdef __clang__\n{PUSH}{ignored('nrvo')}{POP}#endif\n",
        guarded=guarded,
        wrong=f"#if __clang_major__ >= 19\n{ignored('nrvo')}#endif\n",
    )
    assert found(key="guarded") == {
        "bare.h:1": False,
        "fenced.h:3": False,
        "guarded.h:3": True,
        "wrong.h:2": True,
    }
    assert "-Wnrvo would flood clang-20 and older" in run("prune", "-p", ".").said
    floods = {"bare.h:1": ["clang-19", "gcc-12"], "fenced.h:3": ["clang-19"], "guarded.h:3": []}
    assert found("--with", need("clang++-19"), "--with", need("g++"), key="floods") == floods | {
        "wrong.h:2": ["clang-19"]
    }
    write(
        "budgets/default.yaml",
        "version: 2\nconfigs:\n  old: {compiler: clang-19}\n  gcc: {compiler: gcc-12}\n",
    )
    assert found(key="floods") == floods | {"wrong.h:2": []}


@pytest.mark.parametrize(
    ("tolerance", "floods"), [("unknown-warning-option", []), ("unknown-pragmas", ["clang-19"])]
)
def test_only_the_right_tolerance_stops_a_flood(tolerance, floods):
    project(ignored(tolerance) + ignored("nrvo"), "clang++-19", "")
    assert found(key="floods")["a.cpp:2"] == floods
    assert bool(tool("clang++-19", "-fsyntax-only", "a.cpp")) == bool(floods)


def test_a_pragma_with_no_push_and_pop_leaks_from_a_header():
    project(
        f'#include "open.h"\n#include "shut.h"\n{ignored()}',
        open=f"{PUSH}{POP}{ignored()}",
        shut=f"{PUSH}{ignored()}{POP}",
    )
    assert found(key="leaks") == {"a.cpp:3": False, "open.h:3": True, "shut.h:2": False}
    assert "open.h:3: no push and pop around it, so it leaks" in run("prune", "-p", ".").said


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1")]
)
def test_removal_takes_what_is_left_empty_and_no_other_byte(saved):
    kept = (
        f"{PUSH}{ignored()}%s{unused('f')}{POP}// caf\xe9\n%sint more();\n%s/* two\nlines */ %s\nint last();"
    )
    gone = (
        ignored("shadow").replace("\n", " // why\n"),
        f'#ifdef __clang__\n  {PUSH}#if __has_warning("-Wvla")\n{ignored("vla")}#endif\n#endif\n',
        f"#ifdef __clang__\n{POP}#endif\n",
        ignored("comma").strip(),
    )
    project('#include "lib.h"\n', lib=saved(ignored("undef") + kept % gone))
    run("prune", "-p", ".", "--pragmas", code=2)
    (command,) = run("prune", "-p", ".").advice
    assert "Removed 4 pragmas" in run(*command).said
    assert Path("lib.h").read_bytes() == saved(kept % (("",) * 4))
    assert tool("clang++-22", "-Wall", "-Werror", "-c", "a.cpp") == ""


def test_removal_waits_for_every_lane_and_a_whole_build():
    source = f"{ignored('unused-variable', 'GCC')}#ifndef __clang__\n{unused('f')}#endif\n"
    project(source)
    assert found() == {"a.cpp:1": "unused"}
    assert found("--with", need("g++"), "--write", "--pragmas") == {"a.cpp:1": "needed"}
    write_database("clang++-22 -Wall -c a.cpp", f"clang++-22 -c {write('b.cpp', 'broken')}")
    assert found("--write", "--pragmas", code=4) == {"a.cpp:1": "unknown"}
    assert Path("a.cpp").read_text() == source


@pytest.mark.parametrize("compiler", ["clang++-22", "g++"])
def test_a_survey_without_any_suppression(compiler):
    write_budget("suppress: {unused-label: {}}")
    run("suppress", "--format", "pragma", "-o", "quiet.h")
    project(
        '#include "quiet.h"\n#include "lib.h"\nvoid g(int spare) { here:; }\n',
        compiler,
        "-Wall -Wextra -Wno-unused-parameter",
        lib=ignored(namespace="GCC") + unused("f"),
    )
    run("survey", "-p", ".", "--unsuppressed", "-o", "all.json", code=None)
    flags = {site["flag"] for site in run("parse", "all.json", "--format", "json").json["sites"]}
    assert flags == {"-Wunused-label", "-Wunused-parameter", "-Wunused-variable"}


def test_pragmas_that_nothing_compiles_do_not_fill_the_screen():
    write("unread.h", '#pragma clang diagnostic ignored "-Wshadow"\n' * 50)
    write("a.cpp", "\n")
    write_database(f"{need('clang++-22')} -c a.cpp")
    ran = run("prune", "-p", ".")
    assert "and 45 more unknown pragmas" in ran.said
    assert len(ran.out.splitlines()) < 25


@pytest.mark.parametrize("edits", [False, True])
def test_after_a_check_each_unit_is_compiled_twice(edits):
    write("lib.h", f"{PUSH}{ignored()}{ignored('shadow')}{unused('f')}{POP}")
    sources = [write(f"u{number}.cpp", '#include "lib.h"\nvoid g(int idle) {}\n') for number in range(4)]
    write_database(
        *(f"{need('clang++-22')} -Wall -Wextra -Wno-unused-parameter -Wno-vla -c {name}" for name in sources)
    )
    write_budget()
    run("check", "-p", ".")
    reports = []
    pruning = prune(Build(".", progress=reports.append), write=edits, pragmas=edits)
    assert [finding.status for finding in (*pruning.flags, *pruning.pragmas)] == ["needed", "unused"] * 2
    assert ("shadow" in Path("lib.h").read_text()) != edits
    assert reports[-1].compiled == 2 * len(sources)


def test_a_removal_that_reveals_a_site_is_caught_although_the_last_round_is_skipped():
    """shut.h ends its includer's push, so the text misleads about which pragma hides g's site."""
    project(
        f'#include "open.h"\n{PUSH}{ignored()}#include "shut.h"\n{POP}{unused("g")}',
        open=f"#define OPEN 1\n{ignored('shadow')}",
        shut=f"{POP}{ignored()}{PUSH}",
    )
    run("prune", "-p", ".", "--write", "--pragmas")
    assert tool("clang++-22", "-Wall", "-Werror", "-c", "a.cpp") == ""


@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
def test_a_file_of_a_unity_build_keeps_the_pragma_that_it_needs_by_itself(compiler):
    write("lib.h", "#pragma once\nstatic inline void f(void) { int spare; }\n")
    for name in "ab":
        write(f"{name}.c", f'{ignored(namespace="GCC")}{ignored("vla", "GCC")}#include "lib.h"\n')
    write("build/CMakeCache.txt", "")
    write("build/unity.c", '#include "../a.c"\n#include "../b.c"\n')
    write_database(f"{need(compiler)} -Wall -Werror -c build/unity.c")
    run("prune", "-p", ".", "--write", "--pragmas")
    assert (
        Path("a.c").read_text() == Path("b.c").read_text() == f'{ignored(namespace="GCC")}#include "lib.h"\n'
    )


def test_a_pragma_around_code_for_an_unbuilt_gpu_target_stays():
    project(
        f"{ignored()}#if defined(__gfx942__)\n{unused('f')}#endif\n", options=f"-Wall {' '.join(BARE_HIP)}"
    )
    assert found("--write", "--pragmas", key="because") == {"a.cpp:1": "no lane builds its code for gfx942"}


@pytest.mark.parametrize("more", ["DO(pack(1))", "int registered = 1;"])
def test_a_macro_that_does_more_than_ignore_a_flag_stays(more):
    source = (
        f'#define DO(x) _Pragma(#x)\n#define WIRE(w) DO(GCC diagnostic ignored w) {more}\nWIRE("-Wshadow")\n'
    )
    project(source)
    assert "does more than ignore" in run("prune", "-p", ".", "--write", "--pragmas").said
    assert Path("a.cpp").read_text() == source


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        (
            "--target=aarch64-linux-gnu -Wcast-function-type-mismatch -march=armv8-a+crc",
            "__ARM_FEATURE_CRC32",
        ),
        ("--target=x86_64-linux-gnu -mllvm -x86-asm-syntax=intel", "1"),
    ],
)
def test_a_borrowed_compiler_keeps_the_options_that_it_has(options, condition):
    project(
        f"{ignored()}#if {condition} && __clang_major__ < 19\n{unused('f')}#endif\n",
        "clang++-19",
        f"-Wall {options}",
    )
    assert found("--with", need("clang++-14")) == {"a.cpp:1": "needed"}


@pytest.mark.parametrize(
    ("covered", "is_kept"),
    [
        (f"#ifdef _WIN32\n{unused('f')}#endif\n", True),
        (f"#ifndef USE_XDL\nint a;\n#else\n{unused('f')}#endif\n", True),
        ('#ifdef _WIN32\n#include "vendor.h"\n#endif\n', True),
        ("#ifdef _WIN32\n#define API\n#endif\n", False),
        (f"#if 0\n{unused('f')}#endif\n", False),
        ("#ifndef _WIN32\nint a;\n#endif\n", False),
    ],
)
def test_a_pragma_around_code_that_no_lane_compiles_stays(covered, is_kept):
    after = f"#ifdef _WIN32\n{unused('g')}#endif\n"
    project(f"{PUSH}{ignored()}{covered}{POP}{after}")
    assert ("which no lane compiles" in run("prune", "-p", ".", "--write", "--pragmas").said) == is_kept
    assert Path("a.cpp").read_text() == (f"{PUSH}{ignored()}{covered}{POP}" if is_kept else covered) + after
