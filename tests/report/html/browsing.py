"""Helpers for the tests that open a page in a browser."""

from pathlib import Path

from support import LOG_22, LOG_23, run

TWO_LANES = """\
version: 2
configs:
  rocm: {compiler: clang-22, flags: {shadow: 2}}
  old: {compiler: clang-19, flags: {shadow: 2, nrvo: 1}}
"""


def show(page, *arguments, code=0, address=""):
    run(*arguments, "--format", "html", "-o", "page.html", code=code)
    page.goto(Path("page.html").resolve().as_uri() + address)


def listed(page):
    return page.locator(".site > summary b").all_inner_texts()


def found(page, query):
    """The query goes in at once, as a paste does. In Firefox, `fill` would press Enter for a line break."""
    page.locator("[name=q]").select_text()
    page.evaluate("(text) => document.execCommand('insertText', false, text)", query)
    return listed(page)


def go_in_history(page, steps):
    """In Firefox, `go_back` waits for a page load, and a change of the address alone has none."""
    page.evaluate(
        "(steps) => new Promise((done) => { onpopstate = () => done(); history.go(steps); })", steps
    )


def pairs(page, selector):
    return dict(
        zip(*(page.locator(f"{selector} {part}").all_inner_texts() for part in ("dt", "dd")), strict=True)
    )


def rows(page, selector):
    return [" ".join(row.split()) for row in page.locator(f"{selector} tbody tr:visible").all_inner_texts()]


def show_the_bump(page, **options):
    run("init", LOG_22)
    show(page, "check", LOG_23, code=3, **options)
