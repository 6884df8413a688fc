"""The pages, in a real browser."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import (
    BUDGET,
    LOG_22,
    LOG_23,
    commit,
    need,
    run,
    tool,
    warning,
    warnings,
    write,
    write_budget,
    write_log,
)

PHONE = {"width": 360, "height": 740}
HEADER = """\
template <class T> int inner(T value) {
  value += value;
  return value;
}
template <class T> int outer(T value) { return inner(value); }
  static int *none = 0;
"""
TWO_LANES = """\
version: 2
configs:
  rocm: {compiler: clang-22, flags: {shadow: 2}}
  old: {compiler: clang-19, flags: {shadow: 2, nrvo: 1}}
"""


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    """Any script error, dialog, refused resource or request for another file fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, trouble = context.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.endswith("/page.html") or trouble.append(request.url))
    yield page
    context.close()
    assert trouble == []


def show(page, *arguments, code=0, address=""):
    run(*arguments, "--format", "html", "-o", "page.html", code=code)
    page.goto(Path("page.html").resolve().as_uri() + address)


def listed(page):
    return page.locator(".site > summary b").all_inner_texts()


def found(page, query):
    page.fill("[name=q]", query)
    return listed(page)


def pairs(page, selector):
    return dict(
        zip(*(page.locator(f"{selector} {part}").all_inner_texts() for part in ("dt", "dd")), strict=True)
    )


def rows(page, selector):
    return [" ".join(row.split()) for row in page.locator(f"{selector} tbody tr:visible").all_inner_texts()]


def show_the_bump(page, **options):
    run("init", LOG_22)
    show(page, "check", LOG_23, code=3, **options)


def test_a_site_opens_to_all_that_the_compiler_said(page):
    write("lib/t.hpp", HEADER)
    for name in "ab":
        write(f"{name}.cpp", f'#include "lib/t.hpp"\nint {name}() {{ return outer(1.5); }}\n')
    write("CODEOWNERS", "/lib/ @org/lib")
    write_budget()
    commit()
    tool("git", "remote", "add", "origin", "https://ci:s3cret@gitlab.com/org/project.git")
    options = f"{need('clang++-22')} -Wfloat-conversion -Wzero-as-null-pointer-constant -c"
    write(
        "compile_commands.json",
        json.dumps(
            [
                {"directory": str(Path.cwd()), "file": f"{name}.cpp", "command": f"{options} {name}.cpp"}
                for name in "ab"
            ]
        ),
    )
    show(page, "check", "-p", ".", code=1)
    blob = f"https://gitlab.com/org/project/-/blob/{tool('git', 'rev-parse', 'HEAD').strip()}"
    page.click("summary:has-text('lib/t.hpp:3:10')")
    assert page.inner_text(".source .lit mark") == "value"
    assert "value += value;" in page.inner_text(".source")
    assert "'outer<double>' requested here" in page.locator(".notes li").last.inner_text()
    assert page.locator(".notes a").last.get_attribute("href") == f"{blob}/a.cpp#L2"
    assert page.get_attribute("text=View on gitlab.com", "href") == f"{blob}/lib/t.hpp#L3"
    assert pairs(page, ".about") == {
        "Printed": "2 times, as a warning",
        "Owners": "@org/lib",
        "Units": "a.cpp\nb.cpp",
    }
    page.click("summary:has-text('lib/t.hpp:6:22')")
    assert "Replace 6:22 up to 6:23 with nullptr\n  static int *none = nullptr;" in re.sub(
        "\n+", "\n", page.inner_text(".body")
    )
    assert pairs(page, "header")["Project"] == "org/project"
    assert "s3cret" not in Path("page.html").read_text()


def test_a_long_message_is_whole_and_a_changed_file_is_not_quoted(page):
    write("a.cpp", "edited since the build\n")
    write_budget()
    commit()
    message = "'" + "tuple<" * 300 + "int' is deprecated"
    show(page, "check", write_log(warning(message=message)), code=1)
    page.click(".site > summary")
    assert (page.inner_text(".body > .message"), page.inner_text(".source")) == (message, "int v1;")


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
        "b.cpp:2": [],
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


def test_the_address_holds_the_filters_and_the_open_site(page):
    def state():
        return (
            page.input_value("[name=flag]"),
            page.input_value("[name=q]"),
            len(listed(page)),
            page.locator(".body").count(),
        )

    show_the_bump(page)
    states = [state()]
    page.click("#flags tbody a >> nth=0")
    states.append(state())
    page.locator("[name=q]").press_sequentially("tuple.hpp")
    states.append(state())
    page.click(".site > summary >> nth=1")
    states.append(state())
    assert len(set(states)) == 4
    page.reload()
    assert state() == states[-1]
    for earlier in reversed(states[:-1]):
        page.go_back()
        assert state() == earlier
    page.go_forward()
    assert state() == states[1]


def test_a_copied_link_opens_its_site_on_a_later_page(page):
    write_budget()
    show(page, "check", write_log(*warnings("shadow", 120)), code=1)
    page.click("#following")
    page.click("summary:has-text('a.cpp:77:5')")
    page.click("text=Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".site[open] summary b")).to_have_text("a.cpp:77:5")
    expect(page.locator(".site[open]")).to_be_in_viewport()
    page.goto(f"{link}0")
    expect(page.locator("#count")).to_contain_text("not among them")


def test_the_top_says_what_was_judged_and_what_to_do(page):
    run("init", LOG_22)
    commit()
    tool("git", "remote", "add", "origin", "git@github.com:org/tiles.git")
    show(page, "check", LOG_23, "--target", "gfx90a", code=3)
    about = pairs(page, "header")
    assert about["Commit"] == tool("git", "rev-parse", "--short=10", "HEAD").strip()
    assert [about[name] for name in ("Project", "Inputs", "Compiler", "Config", "Target")] == [
        "org/tiles",
        str(LOG_23),
        "clang-23 (the budget's is clang-22)",
        "default",
        "gfx90a",
    ]
    assert re.fullmatch(
        r"-Wlifetime-safety-intra-tu-suggestions (\d) 0 \+\1 new-flag", rows(page, "#flags")[0]
    )
    assert "does not have this flag" in pairs(page, ".causes")["new-flag"]
    screen = run("check", LOG_23, "--target", "gfx90a", code=3).out
    assert page.locator("#next pre").all_inner_texts() == re.findall(r"(?m)^  (warnbudget .*)", screen)
    page.click("#start a >> nth=0")
    assert page.inner_text(".site[open] summary b") == page.inner_text("#start a >> nth=0")


def test_start_here_never_has_a_blank_location(page):
    run("init", LOG_22)
    log = write_log(*["warning: unknown warning option '-Wx' [-Wunknown-warning-option]\n"] * 9, compiler=23)
    show(page, "check", log, code=1)
    assert page.locator("#start a").all_inner_texts() == ["(no location)"]


def test_only_a_site_that_is_known_to_be_new_is_marked(page):
    write_budget("flags: {shadow: 19, nrvo: 400}")
    large = [each for folder in range(20) for each in warnings("nrvo", 20, f"large{folder}/a.h")]
    old = write_log(*warnings("shadow", 19, "small/a.h"), *large, name="old.log")
    log = write_log(*warnings("shadow", 20, "small/a.h"), *large[1:])
    show(page, "check", log, code=1)
    assert page.locator("#list .tag").count() == 0
    assert rows(page, "#by-directory")[0] == "small 20 suspect 20"
    show(page, "check", log, "--baseline", old, code=1)
    assert rows(page, "#by-directory")[0] == "small 1 new 20"
    for state, places in (("new", ["small/a.h:20:5"]), ("fixed", ["large0/a.h:1:5"])):
        page.select_option("[name=state]", state)
        assert listed(page) == places
    page.select_option("[name=state]", "unchanged")
    assert page.inner_text("#count").endswith("of 418")


def test_filters_for_file_owner_and_target(page):
    write(".github/CODEOWNERS", "*.hip @org/gpu")
    show_the_bump(page)
    sites = run("parse", LOG_23, "--format", "json").json["sites"]
    page.select_option("[name=owner]", "@org/gpu")
    assert 0 < len(listed(page)) == sum(site["path"].endswith(".hip") for site in sites)
    page.click("#clear")
    page.click("#by-target a:text('gfx1100')")
    assert 0 < len(listed(page)) == sum("gfx1100" in site["targets"] for site in sites)
    page.click("#clear")
    page.fill("[name=file]", "tuple.h")
    assert 0 < len(listed(page)) == sum("tuple.h" in site["path"] for site in sites)


def test_several_lanes(page):
    write(BUDGET, TWO_LANES)
    write_log(*warnings("shadow", 3), name="rocm.log", compiler=22)
    write_log(*warnings("shadow", 2), warning("nrvo", 9), name="old.log", compiler=19)
    show(page, "check", "--lane", "rocm=rocm.log", "--lane", "old=old.log", code=1)
    assert rows(page, "#flags") == ["-Wshadow 3 / 2 +1 code 2 / 2", "-Wnrvo 1 / 1"]
    assert page.locator(".lane .tag").all_inner_texts() == ["Over budget", "Pass"]
    assert len(listed(page)) == 4
    page.select_option("[name=lane]", "old")
    assert listed(page) == ["a.cpp:1:5", "a.cpp:2:5", "a.cpp:9:5"]
    page.select_option("[name=state]", "suspect")
    assert listed(page) == []


def test_an_audit_counts_by_the_matching_and_not_by_totals(page):
    old = write_log(*warnings("shadow", 3), name="old.log", compiler=22)
    new = write_log(
        warning("shadow", 1), *warnings("shadow", 2, "b.cpp", message="other", source="long w;"), compiler=22
    )
    show(page, "audit", old, new)
    assert rows(page, "#flags") == ["-Wshadow 3 3 2 2 1 code"]
    page.click("#flags td.good a")
    assert listed(page) == ["a.cpp:2:5", "a.cpp:3:5"]


def test_an_audit_of_a_failed_build_calls_nothing_fixed(page):
    old = write_log(*warnings("shadow", 3), name="old.log")
    show(page, "audit", old, write_log("a.cpp:1:1: fatal error: 'x.h' file not found\n"))
    assert "partial" in page.inner_text(".notice")
    assert page.locator("#list .tag").all_inner_texts() == ["unknown"] * 3


@pytest.fixture
def history(monkeypatch):
    for day, rocm, subject in (
        ("01-01", "{max: 10}", "Start"),
        ("01-02", "{max: 1200000, reason: the first reason}", "Take the kernels"),
        ("12-30", "{max: 1300000, reason: the first reason}", "Raise it by hand"),
    ):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2025-{day}T12:00:00Z")
        write(BUDGET, TWO_LANES.replace("{shadow: 2}", f"{{shadow: {rocm}}}"))
        commit(subject)


@pytest.mark.usefixtures("history")
def test_history_has_a_time_axis_a_line_for_each_lane_and_each_raises_own_reason(page):
    show(page, "history")
    plot = page.locator(".plot").bounding_box()
    boxes = [mark.bounding_box() for mark in page.locator(".plot .mark").all()]
    assert [round((box["x"] + box["width"] / 2 - plot["x"]) / plot["width"], 1) for box in boxes] == [0, 1]
    assert page.locator(".plot path").count() == 2
    assert page.inner_text(".times span >> nth=0") == "2025-01-01"
    latest, earlier = page.locator("#events li").all_inner_texts()
    assert ("first reason" in earlier, "first reason" in latest, "Raise it by hand" in latest) == (
        True,
        False,
        True,
    )
    assert "shallow" not in page.inner_text("main")


@pytest.mark.usefixtures("history")
def test_history_warns_of_a_shallow_clone(page, monkeypatch):
    tool("git", "clone", "-q", "--depth=1", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    show(page, "history")
    assert "git fetch --unshallow" in page.inner_text(".notice")


CLIPPED = """() => [...document.querySelectorAll("section *:not(.scroll *, .source *, option)")].filter((each) => {
  const range = document.createRange();
  range.selectNodeContents(each);
  const [text, card] = [range.getBoundingClientRect(), each.closest("section").getBoundingClientRect()];
  return !each.children.length && text.width && (text.left < card.left || text.right > card.right || card.right > innerWidth);
}).map((each) => each.outerHTML)"""


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize(
    "arguments",
    [("history",), ("audit", LOG_22, LOG_23), ("check", LOG_23, "--config=rocm")],
    ids=lambda each: each[0],
)
def test_on_a_phone_in_the_dark_nothing_is_clipped(page, arguments):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    show(page, *arguments, code=3 * (arguments[0] == "check"))
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    ground, ink = page.evaluate(
        "['backgroundColor', 'color'].map((name) => getComputedStyle(document.body)[name].match(/\\d+/g))"
    )
    assert max(map(int, ground)) < 40 < 200 < min(map(int, ink))


def test_by_keyboard_alone(page):
    show_the_bump(page)
    page.keyboard.press("/")
    page.keyboard.type("include/tiles")
    for key in ("Enter", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    assert page.input_value("[name=q]") == "include/tiles"
    assert page.inner_text(".site[open] summary b") == listed(page)[1]
    page.keyboard.press("Tab")
    assert page.evaluate("Boolean(document.activeElement.closest('.body'))")


def test_hostile_text_stays_text_everywhere_and_only_a_page_is_drawn(page):
    text = '</script><img src=x onerror="alert(1)"><!-- {{ 7 * 7 }} #&q=%'
    note = {"path": "javascript:alert(1)", "line": 1, "column": 1, "message": text}
    site = {
        "flag": "-Wshadow",
        "path": f"{text}/a.h",
        "column": 1,
        "message": text,
        "source": text,
        "occurrences": 1,
        "unit": text,
        "notes": [note],
    }
    snapshot = {
        "version": 1,
        "complete": False,
        "incomplete_because": [text],
        "sites": [site | {"line": n + 1} for n in range(2_000)],
    }
    write_budget()
    commit()
    tool("git", "remote", "add", "origin", "git@github.com:org/lib.git")
    show(
        page,
        "check",
        write("s.json", json.dumps(snapshot)),
        code=1,
        address='#owner=<img src=x onerror="alert(1)">&sort=constructor&page=%',
    )
    assert page.input_value("[name=owner]") == '<img src=x onerror="alert(1)">'
    page.click("#clear")
    page.click("#by-file a")
    page.click("#following")
    page.click(".site > summary >> nth=0")
    page.reload()
    assert page.input_value("[name=file]") == site["path"]
    assert page.inner_text("#count") == "51\u2013100 of 2,000"
    assert page.locator(".body .message").all_inner_texts() == [text, text]
    assert (page.locator(".site").count(), page.locator("img").count()) == (50, 0)
    assert all(
        link.startswith(("file:", "https://"))
        for link in page.evaluate("[...document.links].map((each) => each.href)")
    )
    assert re.fullmatch(r"[\w%&=*.+-]+", page.url.partition("#")[2])
