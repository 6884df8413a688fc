"""Each way in which a compiler can print, against its own record of what it printed."""

import plistlib
from collections import Counter
from pathlib import Path

import pytest
from support import BARE_HIP, places, read, tool, write

SOURCE = r"""
#include "inc dir/h.h"
#warning hello [-Wfake]
#pragma message("make: *** [all] Error 1")
[[deprecated("line one\nb.cpp:9:9: warning: fake [-Wfake]\nline three")]] int old();
int f(int spare, unsigned u, int i) {
    const char* s = "z.cpp:1:2: warning: fake [-Wfake]"; // 3 errors generated.
    switch (i) { case 5 ... 1: break; }
    /*
z.cpp:1:2: error: fake */ int y; // [-Wfake]
    return (u < i) + old() + twice<int>() + twice<short>();
}
"""
HEADER = "template <class T> int twice() { T a_rather_long_name_that_makes_the_message_wrap; return 2; }\n"
FORMS = [
    "",
    "-fcolor-diagnostics",
    "-fdiagnostics-format=msvc",
    "-fdiagnostics-format=vi",
    "-fno-show-column",
    "-fdiagnostics-show-category=name",
    "-fdiagnostics-show-category=id",
    "-fdiagnostics-print-source-range-info -fdiagnostics-parseable-fixits",
    "-fmessage-length=40 -fdiagnostics-show-category=name -fcolor-diagnostics",
    "-fno-caret-diagnostics",
    "-fdiagnostics-absolute-paths",
    "-Wno-such-flag -DA=1 -DA=2",
    "-Werror -ferror-limit=0",
]


def compiled(compiler, *options):
    write("a.cpp", SOURCE)
    write("inc dir/h.h", HEADER)
    record = {"CC_LOG_DIAGNOSTICS": "1", "CC_LOG_DIAGNOSTICS_FILE": "record"}
    log = tool(compiler, "-Wall", "-Wextra", *options, "a.cpp", succeeds=None, env=record)
    return read(log, root=str(Path.cwd()))


def per_flag(snapshot):
    return sum((Counter({site.flag: site.occurrences}) for site in snapshot.sites), Counter())


def recorded():
    passes = plistlib.loads(
        b"<plist><array>" + Path("record").read_bytes() + b"</array></plist>", fmt=plistlib.FMT_XML
    )
    entries = [entry for one_pass in passes for entry in one_pass["diagnostics"] if entry["level"] != "note"]
    return Counter(f"-W{entry['WarningOption']}" if entry.get("WarningOption") else None for entry in entries)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("compiler", ["clang++-14", "clang++-22"])
def test_counts_equal_clangs_own_record(compiler, form):
    snapshot = compiled(compiler, "-fsyntax-only", *form.split())
    assert per_flag(snapshot) == recorded()
    assert {site.path for site in snapshot.sites} <= {"a.cpp", "inc dir/h.h", "<command line>", None}
    assert snapshot.errors == ()
    assert snapshot.complete == ("-Werror" not in form)


def test_clang_cl():
    snapshot = compiled(
        "clang++-19", "--driver-mode=cl", "/Zs", "/clang:-Wno-everything", "/clang:-Wunused-variable"
    )
    assert ("-Wunused-variable", "a.cpp:7:17") in places(snapshot)
    assert per_flag(snapshot) == recorded()


@pytest.mark.parametrize(
    ("compiler", "options"), [("clang++-22", BARE_HIP), ("hipcc", ["--offload-arch=gfx90a,gfx1030", "-c"])]
)
def test_hip_prints_once_for_each_target(compiler, options):
    snapshot = compiled(compiler, *options, "-fsyntax-only")
    assert per_flag(snapshot) == recorded()
    assert {site.targets[1:] for site in snapshot.sites} == {("gfx90a", "host")}


@pytest.mark.parametrize(
    "form", ["-fdiagnostics-color=always -fdiagnostics-urls=always", "-fmessage-length=50", "-Werror"]
)
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_gcc(form, locale, monkeypatch):
    monkeypatch.setenv("LC_ALL", locale)
    plain = compiled("g++", "-c")
    assert ("-Wunused-variable", "inc dir/h.h:1:36") in places(plain)
    assert {site.unit for site in plain.sites} == {"a.cpp"}
    assert plain.complete
    assert places(compiled("g++", "-c", *form.split())) == places(plain)


@pytest.mark.parametrize("compiler", ["gcc", "clang-14", "clang-22"])
def test_a_message_from_the_source_with_a_header_on_a_line_of_its_own(compiler):
    fake = r"\nb.c:9:2: warning: fake [-Wshadow]"
    write(
        "m.c",
        f'#pragma message("first{fake}\\nlast")\n#pragma GCC warning "second{fake}"\n'
        f'__attribute__((warning("third{fake}\\nlast"))) void old(void);\n'
        "void f(void) { int spare; old(); }\n",
    )
    snapshot = read(tool(compiler, "-Wall", "-c", "m.c"))
    assert snapshot.complete
    assert {site.path for site in snapshot.sites} == {"m.c"}
    assert {"-Wunused-variable", "-Wattribute-warning"} <= {site.flag for site in snapshot.sites}


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
@pytest.mark.parametrize("depth", [1, 9])
def test_the_chain_ends_at_the_line_that_asked_for_the_template(compiler, depth):
    calls = "".join(f"template <class T> void f{n + 1}() {{ f{n}<T>(); }}\n" for n in range(depth))
    write("t.h", f"template <class T> bool f0() {{ T i = 0; unsigned u = 0; return i < u; }}\n{calls}")
    write("a.cpp", f'#include "t.h"\n\nvoid use() {{ f{depth}<int>(); }}\n')
    (site,) = read(tool(compiler, "-Wsign-compare", "-fsyntax-only", "a.cpp")).sites
    steps = [step for step in (*site.notes, *site.chain) if step.path]
    assert (len(steps), steps[-1].path, steps[-1].line) == (depth + 1, "a.cpp", 3)
    assert len(site.notes) == (0 if compiler == "g++" else min(9, depth + 1))  # 8 steps and the cut.


@pytest.mark.parametrize(("options", "lines"), [([], [1]), (["-ftrack-macro-expansion=0"], [2, 3])])
def test_where_gcc_places_a_warning_from_a_macro(options, lines):
    write("m.c", "#define SPARE int spare;\nvoid f(void) { SPARE }\nvoid g(void) { SPARE }\n")
    assert [site.line for site in read(tool("gcc", "-Wall", *options, "-c", "m.c")).sites] == lines
