"""Compilers other than an English clang or gcc, and the guard against those that are not read."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import DATA, need, places, read, tool, warning, write

import warnbudget
from warnbudget.logs.input import windows
from warnbudget.logs.scanner import scan
from warnbudget.model.problem import ProblemKind
from warnbudget.support.paths import Roots

SOURCE = '#include "h.h"\n#include <stdio.h>\nvoid f(long n) {\n\tint idle; printf("%d", n);\n}\n'
SITES = [("-Wformat", "a.c:4:28"), ("-Wunused-variable", "a.c:4:13"), ("-Wunused-variable", "h.h:1:34")]
JOBS = f"clang -c b.c\n{warning(path='b.c')}1 warning generated.\n" * 40


def languages(domain):
    return sorted(path.parts[-3] for path in Path("/usr/share/locale").glob(f"*/LC_MESSAGES/{domain}.mo"))


def speaking(language):
    return {"LC_ALL": "C.UTF-8", "LANGUAGE": language}


def kinds(snapshot):
    return {problem.kind for problem in snapshot.problems}


def here(log):
    return read(log, root=os.getcwd())


@pytest.fixture(autouse=True)
def sources():
    write("h.h", "static inline void h(void) { int spare; }\n")
    write("a.c", SOURCE)
    write("bad.c", "int x = y;\n")


@pytest.mark.parametrize("language", sorted({"de", *languages("gcc-12")}))
def test_gcc_in_each_language(language):
    if not languages("gcc-12"):
        need("gcc-12-locales")
    gcc = lambda *arguments: tool("gcc", "-Wall", "-c", *arguments, succeeds=None, env=speaking(language))  # noqa: E731
    log = gcc("a.c", "-DA=1", "-DA=2")
    assert language != "de" or "Warnung" in log
    snapshot = read(log)
    assert (places(snapshot), snapshot.problems) == ([*SITES, (None, "<command-line>")], ())
    assert {site.unit for site in snapshot.sites if site.flag} == {"a.c"}
    for failing in (["bad.c"], ["absent.c"], ["a.c", "-include", "absent.h"], ["a.c", "-Werror"]):
        assert ProblemKind.FAILED in kinds(read("gcc -c b.c\n" + gcc(*failing) + "gcc -c c.c\n")), failing


@pytest.mark.parametrize("language", sorted({"en", *languages("make")}))
def test_make_in_each_language(language):
    write("Makefile", "all:\n\t$(MAKE) -C sub\n\tgcc -Wall -c a.c\nclean:\n\t-rm nothing\nb.o:\n\t@false\n")
    write("sub/Makefile", "all:\n\tgcc -Wall -c s.c\n")
    write("sub/s.c", "static int idle;\n")
    make = lambda *arguments: tool("make", *arguments, succeeds=None, env=speaking(language))  # noqa: E731
    log = make("all", "clean")
    assert ({site.path for site in here(log).sites}, here(log).problems) == ({"sub/s.c", "a.c", "h.h"}, ())
    assert kinds(here(log + make("b.o"))) == kinds(here(log + make("-i", "b.o"))) == {ProblemKind.FAILED}


def test_a_language_that_is_not_listed_is_known_by_its_flag():
    log = "cc -c a.c\na.c:3:5: monitum: variabilis otiosa [-Wunused-variable]\n"
    assert (places(read(log)), read(log).complete) == ([("-Wunused-variable", "a.c:3:5")], True)
    assert kinds(read(log + "a.c:4:1: erratum: ignotum\ncc -c b.c\n")) == {ProblemKind.NOT_UNDERSTOOD}


def test_gccs_json_gives_what_its_text_does():
    text, as_json = (
        read(tool("gcc", "-Wall", "-c", "a.c", *form)) for form in ([], ["-fdiagnostics-format=json"])
    )
    assert [(site.key, site.message) for site in as_json.sites] == [
        (site.key, site.message) for site in text.sites
    ]
    assert as_json.complete
    for failing in (["bad.c"], ["a.c", "-Werror"]):
        log = tool("gcc", "-Wall", "-c", "-fdiagnostics-format=json", *failing, succeeds=False)
        assert kinds(read(log)) == {ProblemKind.FAILED}


@pytest.mark.parametrize("path", sorted((DATA / "documents").iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("prefix", ["", "[12:00:01] job | "])
def test_the_documents_of_newer_gccs(path, prefix):
    lines = [prefix + line for line in f"gcc -c a.c\n{path.read_text()}gcc -c b.c\n".splitlines(True)]
    # SARIF has where the underline starts, and not the caret.
    sites = [("-Wformat", "a.c:4:27"), *SITES[1:]] if path.suffix == ".sarif" else SITES
    assert (places(read("".join(lines))), read("".join(lines)).problems) == (sites, ())
    assert places(warnbudget.read_logs(path)) == sites
    cut = "".join(lines)[: path.stat().st_size // 2]
    assert ProblemKind.NOT_UNDERSTOOD in kinds(read(cut)) & kinds(read(cut + "\ngcc -c b.c\n"))


def test_a_document_longer_than_a_window():
    entries = [
        {
            "kind": "warning",
            "message": "m" * 500,
            "option": "-Wx",
            "locations": [{"caret": {"file": "a.c", "line": n}}],
        }
        for n in range(1, 5001)
    ]
    snapshot = warnbudget.read_logs(
        write("log", '[{"kind"' + json.dumps(entries, indent=1).partition('"kind"')[2])
    )
    assert (len(snapshot.sites), snapshot.complete) == (5000, True)


@pytest.mark.parametrize("compiler", ["clang-19", "clang-23"])
def test_clangs_sarif_has_the_places_but_no_flags(compiler):
    text, sarif = (
        here(tool(compiler, "-Wall", "-c", "a.c", *form)) for form in ([], ["-fdiagnostics-format=sarif"])
    )
    assert {site.location for site in sarif.sites if site.path} == {site.location for site in text.sites}
    assert kinds(sarif) == {ProblemKind.NO_FLAGS}


def test_diagnostics_that_went_to_files():
    assert kinds(read("gcc -Wall -fdiagnostics-format=sarif-file -c a.c\n")) == {ProblemKind.LOST}


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_a_real_nvcc():
    write("k.cu", "__global__ void k() { int lane = 1; }\n#warning hello\n")
    snapshot = read("nvcc -ccbin g++ -c k.cu\n" + tool("nvcc", "-c", "k.cu"))
    assert (places(snapshot), snapshot.problems) == ([("#177-D", "k.cu:1"), ("-Wcpp", "k.cu:2:2")], ())
    assert snapshot.results[0].compiler.family == "nvcc"
    for failing in (["--diag-error", "177"], ["--no-such-option"]):
        assert ProblemKind.FAILED in kinds(read(tool("nvcc", "-c", "k.cu", *failing, succeeds=False)))


@pytest.mark.parametrize(
    ("line", "site", "complete"),
    [
        (
            r"2>C:\my src\a.cpp(12,5): warning C4996: 'f': old [C:\b\p.vcxproj]",
            ("C4996", "C:/my src/a.cpp:12:5"),
            True,
        ),
        (r"a.cpp(12) : warning C4101: 'x' : unreferenced", ("C4101", "a.cpp:12"), True),
        (r"a.cpp(3,1): Warnung C26451: Arithmetischer Überlauf", ("C26451", "a.cpp:3:1"), True),
        (r"a.cpp(12): error C4996: 'f': old", ("C4996", "a.cpp:12"), False),
        ("cl : Command line warning D9025 : overriding '/W3' with '/W4'", ("D9025", ""), True),
        (r"a.cpp(1): fatal error C1083: Cannot open include file", None, False),
        ("cl : Command line error D8021 : invalid numeric argument", None, False),
        ("LINK : warning LNK4098: defaultlib conflicts", None, True),
        (r"C:\b\p.targets(517,5): warning MSB8028: shared folder", None, True),
        ("k.cu(12): error #177-D: variable was never referenced", ("#177-D", "k.cu:12"), False),
        ("k.cu(12): catastrophic error: cannot open source file", None, False),
        ("k.cu(12): remark #193-D: zero used for undefined name", None, True),
    ],
)
def test_numbered_diagnostics(line, site, complete):
    snapshot = read(f"cl /nologo /c /W4 /Foa.obj a.cpp\n{line}\n")
    assert (places(snapshot), snapshot.complete, snapshot.units) == (
        [site] if site else [],
        complete,
        {"a.obj"},
    )


def test_msbuild_without_a_warning_shows_its_units():
    snapshot = read("  a.cpp\n  b.cpp\n  p.vcxproj -> C:\\b\\p.exe\n")
    assert (snapshot.units, snapshot.complete) == ({"a.cpp", "b.cpp"}, True)
    assert not read("a.cpp\nb.cpp\n").complete


@pytest.mark.parametrize(
    "line",
    [
        '"src/a.c", line 12: warning: variable "x" was declared but never referenced',
        '"src/a.c", line 12: Warning:  #177-D: variable "x" was declared but never referenced',
        '"src/a.txx", line 12: warning: variable "x" was declared but never referenced',
        '"src/a.H", line 12: warning: variable "x" was declared but never referenced',
        '"src/a.c",12  Warning[Pe177]: variable "x" was declared but never referenced',
        "src/a.c(12) : Warning[Pe177]: variable was declared but never referenced",
        "src/a.c:12: warning 85: in function f unreferenced local variable",
        "src/a.c:12:5: WARNING: unused variable",
        "src/a.c:12:5: Warning: unused variable [-Wunused-variable",
        "src/a.c:12.5-9: warning: unused variable",
        "src/a.c(12): Warning! W202: Symbol 'x' has been defined, but not referenced",
        "src/a.c line 12 - warning - unused variable",
        "Warning W8004 src/a.c 12: 'x' is assigned a value that is never used",
        "WARNING: src/a.c:12: unused variable",
        "NVC++-W-0155-Compiler failed to translate accelerator region (src/a.c: 12)",
        '{"file": "src/a.c", "line": 12, "severity": "warning", "text": "unused"}',
        "warning: unused variable\n  --> src/a.c:12:5",
        "src/a.c|12 col 5| unused variable [-Wunused-variable]",
    ],
)
def test_an_unknown_dialect_never_reads_as_clean(line, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_BYTES", 1000)
    monkeypatch.setattr(windows, "REACH_BYTES", 500)
    snapshot = scan(f"{JOBS}{line}\n{JOBS}".splitlines(True), Roots(), None)
    assert kinds(snapshot) == {ProblemKind.NOT_UNDERSTOOD} or any(
        site.path == "src/a.c" for site in snapshot.sites
    )
    assert all(line.partition("\n")[0] in problem for problem in snapshot.problems)


@pytest.mark.parametrize(
    "line",
    [
        "[libprotobuf WARNING google/protobuf/compiler/parser.cc:651] No syntax specified",
        "W0302 09:15:10.1 7 main.cc:12] warning: slow disk",
        "[2026-03-02 09:15:10] [error] [net.cpp:12] connection refused",
        "a_test.cpp:12: Failure",
        "ld.lld: warning: a.hpp:12:0: failed to meet occupancy target",
        "a.h:12: Warning 401: Nothing known about base class",
        "a.h:12: Warning: Property declaration x has no READ accessor function",
        "a.c:12: Warning: end of file not at end of a line",
        "a.c:3:5: optimized: loop vectorized using 16 byte vectors",
        "a.c:3:5: runtime error: signed integer overflow",
        "a.cpp:3:5:   required from 'void error(int)'",
        "In file included from error.h:3:\nerror.h: In function 'warning':",
        "CMake Warning at cmake/a.cmake:12 (message):",
        "warning: unused import\n --> src/main.rs:1:5",
        "a.py:3: DeprecationWarning: old",
        "checking whether gcc supports -Werror... yes",
        "  inflating: src/error.c 12 files",
        "usage: cc [-Wall]",
    ],
)
def test_other_output_is_left_alone(line):
    snapshot = read(f"cc -c a.c\n{line}\ncc -c b.c\n")
    assert (snapshot.sites, snapshot.problems) == ((), ())
