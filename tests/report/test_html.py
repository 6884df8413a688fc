"""The pages, in a real browser."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support import LOG_22, LOG_23, need, run, write, write_budget


@pytest.fixture(scope="module")
def browser():
    executable = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_page(browser):
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
    yield lambda path: page.goto(Path(path).resolve().as_uri()) and page
    page.close()
    assert trouble == []


def test_check_by_keyboard_in_light_and_dark(open_page):
    run("init", LOG_22)
    run("check", LOG_23, "--report", "html=r.html", code=3)
    page = open_page("r.html")
    assert (page.inner_text("h1"), page.inner_text("#count")) == ("Avalanche", "1\u201315 of 15")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("#sites li").count() == 7
    page.select_option("#sort", "times")
    assert "24 times" in page.locator("#sites li").first.inner_text()
    page.keyboard.press("/")
    page.keyboard.type("larger")
    assert page.locator("#sites li").count() == 2
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_audit(open_page):
    run("audit", LOG_22, LOG_23, "--format", "html", "-o", "r.html")
    page = open_page("r.html")
    assert "Before" in page.inner_text("table >> nth=0")
    page.select_option("#state", "new")
    assert page.locator("#sites li").count() == 11


def test_many_hostile_sites_stay_text_and_only_a_page_is_drawn(open_page):
    text = '</script><img src=x onerror="alert(1)"><!--'
    site = {
        "flag": "-Wshadow",
        "path": f"{text}/a.h",
        "column": 1,
        "message": text,
        "source": text,
        "occurrences": 1,
    }
    write(
        "s.json",
        json.dumps(
            {"version": 1, "complete": True, "sites": [site | {"line": n + 1} for n in range(50_000)]}
        ),
    )
    write_budget()
    run("check", "s.json", "--format", "html", "-o", "r.html", code=1)
    page = open_page("r.html")
    assert (page.locator("#sites li").count(), page.locator("img").count()) == (50, 0)
    assert page.inner_text("#sites li p >> nth=0") == text
    page.click("#next")
    assert page.inner_text("#count") == "51\u2013100 of 50,000"
