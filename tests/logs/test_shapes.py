import json

import pytest
from support import DATA, LOG_23, places, read, warning

import warnbudget
from warnbudget.model.site import Diagnostic


@pytest.mark.parametrize("log", sorted((DATA / "shapes").glob("*.log")), ids=lambda log: log.stem)
def test_recorded_shape(log):
    expected = json.loads(log.with_suffix(".expected.json").read_text())
    snapshot = warnbudget.read_logs(log, roots=[expected.get("root", ".")])
    if expected.get("torn") and not snapshot.complete:
        assert "make -O" in " ".join(snapshot.incomplete_because)
        return
    found = [(site.flag, site.path, site.line, site.column) for site in snapshot.sites]
    assert sorted(found, key=str) == sorted(
        ((site["flag"], site["path"], site["line"], site["column"]) for site in expected["sites"]), key=str
    )
    assert snapshot.complete == expected.get("complete", snapshot.complete)


def test_a_site_has_its_context():
    site = next(site for site in read(LOG_23.read_text()).sites if site.location.endswith("tuple.hpp:12:73"))
    assert (site.occurrences, site.targets) == (15, ("gfx1100", "gfx90a", "host"))
    assert site.unit == "examples/tiles/src/reduce.hip"
    assert site.source.startswith("TILES_ANYWHERE constexpr const Value& get(")
    assert [note.message for note in site.notes[8:]] == [
        "3 more backtrace steps not shown",
        "param returned here",
    ]
    assert site.notes[0].message.startswith("in instantiation of")


@pytest.mark.parametrize(
    ("ending", "flag"),
    [
        ("error: m [-Werror,-Wshadow]", "-Wshadow"),
        ("error: m [-Werror=format=]", "-Wformat"),
        ("error: m [-Wregister]", "-Wregister"),
        ("fatal error: m [-Wshadow]", "-Wshadow"),
        ("error: m [-Werror]", None),
        ("warning: m [-fpermissive]", None),
        ("warning: m [-Wfake] [-W#warnings]", "-W#warnings"),
        ("warning: m [-Wpass-failed=transform-warning]", "-Wpass-failed"),
        ("warning: m [-Wshadow=local]", "-Wshadow=local"),
        ("warning: m [-Wc++17-extensions,Semantic Issue]", "-Wc++17-extensions"),
    ],
)
def test_the_flag_is_the_name_a_user_would_pass(ending, flag):
    assert places(read(f"a.cpp:1:2: {ending}\n")) == [(flag, "a.cpp:1:2")]


@pytest.mark.parametrize(
    "line",
    [
        "a.cpp:1:2: note: b.cpp:3:4: warning: quoted [-Wshadow]",
        "a.cpp:7:57: remark: inlined [-Rpass=inline]",
        "/usr/bin/ld: warning: -z foo ignored",
        "a.cpp:(.text+0xd): warning: the use of `tmpnam' is dangerous",
        "/usr/bin/ld: /tmp/t.o: in function `main':\n/src/t.c:2: warning: the use of `tmpnam' is dangerous",
        "/usr/bin/ld: /src/t.c:3: warning: the use of `mktemp' is dangerous",
        "ld.lld: warning: <unknown>:0:0: loop not vectorized",
        "make[1]: warning: jobserver unavailable",
        "Makefile:12: warning: overriding recipe for target 'all'",
        "lib/Makefile.am:3: warning: source file is in a subdirectory",
        "configure.ac:7: warning: The macro `AC_PROG_CC_C99' is obsolete.",
        "parse.y:3.1-7: warning: deprecated directive [-Wdeprecated]",
        "warning: LF will be replaced by CRLF",
        "12:00:01: warning: the disk is nearly full",
    ],
)
def test_other_tools_lines_are_no_sites(line):
    assert read(f"{line}\n").sites == ()


def test_hard_errors_are_kept_apart():
    snapshot = read(
        "/src/a.cpp:3:1: error: no such thing\n" + warning() + "1 warning and 1 error generated.\n"
    )
    assert snapshot.errors == (Diagnostic("a.cpp", 3, 1, "no such thing"),)
    assert len(snapshot.sites) == 1


def test_a_site_without_a_location_is_told_by_its_message():
    lines = [f"clang: warning: {name} unused [-Wunused-command-line-argument]\n" for name in "aba"]
    assert [(site.message, site.occurrences) for site in read("".join(lines)).sites] == [
        ("a unused", 2),
        ("b unused", 1),
    ]


def test_paths_follow_the_directories_that_the_build_entered():
    log = (
        f"make: Entering directory '/src/lib'\n{warning(path='a.c')}"
        f"make[1]: Entering directory '/src/lib/sub dir'\n{warning(path='a.c')}{warning(path='../a.c')}"
        f"make[1]: Leaving directory '/src/lib/sub dir'\n{warning(path='./x/../b.c')}"
        f"make: Leaving directory '/src/lib'\n{warning(path='a.c')}"
    )
    found = {site.path: site.occurrences for site in read(log).sites}
    assert found == {"lib/a.c": 2, "lib/sub dir/a.c": 1, "lib/b.c": 1, "a.c": 1}


@pytest.mark.parametrize(
    ("head", "build_dir", "path"),
    [
        ("", None, "../lib/a.c"),
        ("", "/src/build", "lib/a.c"),
        ("ninja: Entering directory `build'\n", None, "lib/a.c"),
        ("ninja: Entering directory `out'\n", "/src/deep/out", "deep/lib/a.c"),
        ("ninja: Entering directory `/src/x/build'\n", "/src/build", "x/lib/a.c"),
    ],
)
def test_a_relative_path_starts_in_the_build_directory(head, build_dir, path):
    assert read(head + warning(path="../lib/a.c"), build_dir=build_dir).sites[0].path == path


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (
            "-- The HIP compiler identification is Clang 20.0.0\n-- The C compiler identification is GNU 12.2",
            "clang-20",
        ),
        ("-- The CXX compiler identification is AppleClang 16.0.0.1", "apple-clang-16"),
        ("C++ compiler for the host machine: c++ (gcc 13.1.0 'c++ 13')", "gcc-13"),
        ("ccache /usr/bin/clang++-19 -O2 -c a.cpp", "clang-19"),
        ("AMD clang version 18.0.0git (roc-6.2.0)", "clang-18"),
    ],
)
def test_the_compiler_is_read_from_the_log(line, name):
    assert read(f"{line}\n" + "padding\n" * 50).compiler.name == name


def test_gitlabs_pieces_are_joined_after_a_long_first_line():
    log = (DATA / "shapes/gitlab-timestamps.log").read_text()
    assert read(f"2026-03-02T11:02:20.454770Z 00O {'x' * 5000}\n{log}").sites == read(log).sites


@pytest.mark.parametrize("first", ["a.c:1:5: warning: m [-Wshadow]\n", "warning: m [-Wshadow]\n"])
@pytest.mark.parametrize("width", range(2, 16))
def test_a_line_is_not_taken_for_a_shorter_one_behind_some_other_lines_prefix(first, width):
    prefixed = f"{'#' * (width - 2)}> b.c:2:5: warning: n [-Wshadow]\n"
    log = f"{first}cc -c b.c\n{prefixed}cc -c a.c\nsrc/a.c:1:5: warning: m [-Wshadow]\n"
    assert ("-Wshadow", "src/a.c:1:5") in places(read(log))


@pytest.mark.parametrize("width", range(8, 24))
def test_a_header_is_not_taken_for_one_with_no_location_behind_a_colon(width):
    log = (
        "job: warning: m [-Wshadow]\njob: 1 warning generated.\n"
        f"{'x' * width}: 1 warning and 1 error generated.\n"
        "job: cc -c b.c\njob: b.c:2:5: warning: n [-Wshadow]\njob: a.c:1:5: warning: m [-Wshadow]\n"
    )
    assert ("-Wshadow", "a.c:1:5") in places(read(log))
