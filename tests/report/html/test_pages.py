"""The pages, in a real browser."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect
from report.html.browsing import TWO_LANES, go_in_history, listed, pairs, rows, show, show_the_bump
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

HEADER = """\
template <class T> int inner(T value) {
  value += value;
  return value;
}
template <class T> int outer(T value) { return inner(value); }
  static int *none = 0;
"""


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
        go_in_history(page, -1)
        assert state() == earlier
    go_in_history(page, 1)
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
    large = [site for folder in range(20) for site in warnings("nrvo", 20, f"large{folder}/a.h")]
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
        for link in page.evaluate("[...document.links].map((link) => link.href)")
    )
    assert re.fullmatch(r"[\w%&=*.+-]+", page.url.partition("#")[2])


def test_a_budget_outside_the_checkout_is_named_and_not_linked(page, tmp_path_factory):
    write_budget("flags: {shadow: 9}")
    commit()
    tool("git", "remote", "add", "origin", "git@github.com:org/lib.git")
    outside = write(tmp_path_factory.mktemp("policy") / "strict.yaml", "version: 1\ncompiler: clang-22\n")
    show(page, "check", write_log(warning("shadow")), "-b", outside, code=1)
    assert pairs(page, "header")["Budget"] == str(outside)
    assert "default.yaml" not in Path("page.html").read_text()
    show(page, "check", "build.log")
    assert page.get_attribute("header a:text('budgets/default.yaml')", "href").endswith(
        "/budgets/default.yaml"
    )


def test_an_audit_calls_nothing_fixed_when_the_compiler_changed(page):
    old = write_log(*warnings("shadow", 3), name="old.log", compiler=22)
    new = write_log(warning("shadow"), compiler=23)
    show(page, "audit", old, new)
    assert "2 gone" in page.inner_text(".summary")
    page.click("#flags td.good a")
    assert page.locator("#list .tag").all_inner_texts() == ["gone"] * 2
    assert "fixed" not in page.inner_text("body").lower()
    for form in ("terminal", "markdown"):
        assert "fixed" not in run("audit", old, new, "--format", form).out.lower()


def test_start_here_names_the_compiler_that_printed_the_lines(page):
    run("init", LOG_22, "--config", "clang-22")
    run("init", LOG_22.with_name("gcc-12.log"), "--config", "gcc")
    show(page, "check", LOG_23, code=3)
    assert page.inner_text("#start .small >> nth=0").endswith("24 of the 93 new warning lines from clang-23")
