"""The search and the filters of a page."""

import pytest
from report.html.browsing import found, listed, show, show_the_bump
from support import BUDGET, LOG_23, tool, warning, warnings, write, write_budget, write_log


def test_search_finds_every_line_that_the_compiler_printed(page):
    show_the_bump(page)
    printed = {line for line in LOG_23.read_text().splitlines() if ": warning: " in line}
    assert len(printed) >= 15
    for line in printed:
        [place] = found(page, line)
        assert line.split(": warning")[0].endswith(place.removeprefix("examples/tiles/"))


def test_search_takes_a_place_in_any_spelling(page):
    write_budget()
    sites = [
        warning("shadow", line, path)
        for path in ("my src/a.cpp", "lib/my src/a.cpp", "b.cpp")
        for line in (1, 12)
    ]
    note = "c.cpp:7:3: note: in instantiation of 'Tile<half>' requested here\n"
    unplaced = "warning: unknown warning option '-Wx' [-Wunknown-warning-option]\n"
    show(page, "check", write_log(*sites[:-1], sites[-1] + note, unplaced), code=1)
    for query, places in {
        "b.cpp:1": ["b.cpp:1:5"],
        "b.cpp:2": ["b.cpp:1:5"],
        "b.cpp:6": [],
        "a.cpp:12": ["lib/my src/a.cpp:12:5", "my src/a.cpp:12:5"],
        "2026-01-02T03:04:05Z /ci/lib/my src/a.cpp:1:5: error: other words [-Werror,-Wshadow]": [
            "lib/my src/a.cpp:1:5"
        ],
        "../x/../my src/./a.cpp:12:5: error: about v12 [-Werror=shadow]": ["my src/a.cpp:12:5"],
        r"C:\ci\b.cpp(12,5): warning: about v12 [-Wshadow]": ["b.cpp:12:5"],
        "b.cpp:12:5: warning: about v12 [-Wnrvo]": [],
        note: ["b.cpp:12:5"],
        "tile<HALF>": ["b.cpp:12:5"],
        "   12 | int v12;  b.cpp": ["b.cpp:12:5"],
        unplaced: ["(no location)"],
        "(.*[": [],
    }.items():
        assert sorted(found(page, query)) == places, query


def test_search_takes_a_warning_as_it_is_copied_from_a_terminal(page):
    write_budget()
    show(
        page,
        "check",
        write_log(warning("shadow", 3, "b.h"), *warnings("shadow", 2), warning("vla", 30, "b.h")),
        code=1,
    )
    line = "b.h:3:5: warning: about v3 [-Wshadow]"
    by_clang = "\x1b[1mb.h:3:5: \x1b[0m\x1b[0;1;35mwarning: \x1b[0m\x1b[1mabout v3 [-Wshadow]\x1b[0m"
    link = "\x1b]8;;https://gcc.gnu.org/onlinedocs/gcc/Warning-Options.html#index-Wshadow\x07-Wshadow\x1b]8;;\x07"
    by_gcc = f"\x1b[01m\x1b[Kb.h:3:5:\x1b[m\x1b[K \x1b[01;35m\x1b[Kwarning: \x1b[m\x1b[Kabout v3 [\x1b[01;35m\x1b[K{link}\x1b[m\x1b[K]"
    for query in (
        f"In file included from a.cpp:1:\n{line}",
        f"In file included from a.cpp:1:{line}",
        f"In file included from x.h:2,\n                 from a.cpp:1:\nb.h: In function 'f':\n{line}",
        f"{line}\n    3 | int v3;\n      |     ^\nb.h:1:1: note: declared here",
        *(
            coloured.replace("\x1b", escape)
            for coloured in (by_clang, by_gcc)
            for escape in ("\x1b", "^[", "\\033")
        ),
        by_clang.replace("\x1b", ""),
    ):
        assert found(page, query) == ["b.h:3:5"], query
        assert page.inner_text("#inexact") == ""
    for moved in (line.replace(":3:", ":4:"), line.replace(":3:5", ":90:1"), "b.h:2"):
        assert found(page, moved) == ["b.h:3:5"], moved
        assert "nearest" in page.inner_text("#inexact")


def test_a_long_backtrace_shows_its_cut_and_keeps_the_note_that_explains(page):
    write_budget()
    steps = [f"deep.h:{10 * n}:1: note: in instantiation of 'f<{n}>' requested here\n" for n in range(1, 61)]
    explanation = "a.cpp:7:1: note: param returned here\n"
    show(page, "check", write_log(warning() + "".join(steps) + explanation, warning(line=2)), code=1)
    for note in (*steps[::7], explanation):
        assert found(page, note) == ["a.cpp:1:5"], note
    page.click(".site > summary")
    *backtrace, last = page.locator(".notes .message:visible").all_inner_texts()
    assert last == "param returned here"
    page.click(f".notes summary:text('{len(steps) - len(backtrace)} more backtrace steps not shown')")
    assert page.locator(".notes .message:visible").all_inner_texts()[-2:] == [
        "in instantiation of 'f<60>' requested here",
        "param returned here",
    ]


def test_gccs_backtrace_is_shown_and_found(page):
    write_budget(compiler="gcc-12")
    write("a.cpp", "template <class T> int f(T x) { return x < 1u; }\nint g() { return f(1); }\n")
    log = write("build.log", "g++-12 -Wall -c a.cpp\n" + tool("g++-12", "-Wall", "-c", "a.cpp"))
    show(page, "check", log, code=1)
    assert found(page, "a.cpp:2:19:   required from here") == ["a.cpp:1:42"]
    page.click(".site > summary")
    assert page.locator(".notes .message").all_inner_texts() == ["required from here"]


@pytest.fixture
def two_compilers(page):
    write(BUDGET, "version: 2\nconfigs:\n  clang: {compiler: clang-22}\n  gcc: {compiler: gcc-12}\n")
    write("CODEOWNERS", "a.cpp @org/a\nb.cpp @org/b\n")
    for name, message in (("clang", "declaration shadows a local"), ("gcc", "‘n’ hides a previous local")):
        write_log(*(warning("shadow", 1, path, message) for path in ("a.cpp", "b.cpp")), name=f"{name}.log")
    show(page, "check", "--lane=clang=clang.log", "--lane=gcc=gcc.log", code=None)


@pytest.mark.usefixtures("two_compilers")
def test_each_lane_shows_and_finds_its_own_compilers_words(page):
    assert found(page, "local") == found(page, "hides a previous") == ["a.cpp:1:5", "b.cpp:1:5"]
    assert "hides" in page.inner_text("#list")
    page.select_option("[name=lane]", "clang")
    assert listed(page) == []
    page.fill("[name=q]", "")
    assert "shadows" in page.inner_text("#list")
    page.select_option("[name=lane]", "gcc")
    assert "shadows" not in page.inner_text("#list")


@pytest.mark.usefixtures("two_compilers")
def test_choosing_a_lane_and_copying_a_link_keep_the_filters(page):
    page.select_option("[name=owner]", "@org/b")
    page.click("#lanes a:text('gcc')")
    assert listed(page) == ["b.cpp:1:5"]
    page.click(".site > summary")
    page.click("text=Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto("about:blank")
    page.goto(link)
    assert [page.input_value(f"[name={name}]") for name in ("owner", "lane")] == ["@org/b", "gcc"]
    assert "hides" in page.inner_text(".body")
    page.click("#start a:has-text('a.cpp')")
    assert page.inner_text(".site[open] summary b") == "a.cpp:1:5"
