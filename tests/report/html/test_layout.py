"""The chart of `history`, and how the pages fit a phone."""

from itertools import combinations
from pathlib import Path

import pytest
from report.html.browsing import TWO_LANES, show
from support import (
    BUDGET,
    LOG_22,
    LOG_23,
    commit,
    tool,
    write,
)

PHONE = {"width": 360, "height": 740}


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
def test_history_has_a_time_axis_a_line_for_each_lane_and_the_reason_of_every_raise(page):
    show(page, "history")
    plot = page.locator(".plot").bounding_box()
    boxes = [mark.bounding_box() for mark in page.locator(".plot .mark:visible").all()]
    assert [round((box["x"] + box["width"] / 2 - plot["x"]) / plot["width"], 1) for box in boxes] == [0, 1]
    assert page.locator(".plot path").count() == 2
    assert page.inner_text(".times span >> nth=0") == "2025-01-01"
    latest, earlier = page.locator("#events li").all_inner_texts()
    assert "Take the kernels" in earlier and "Raise it by hand" in latest
    assert "the first reason" in earlier and "the first reason" in latest
    assert "shallow" not in page.inner_text("main")


@pytest.mark.usefixtures("history")
def test_history_warns_of_a_shallow_clone(page, monkeypatch):
    tool("git", "clone", "-q", "--depth=1", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    show(page, "history")
    assert "git fetch --unshallow" in page.inner_text(".notice")


CLIPPED = """() => [...document.querySelectorAll("section *:not(.scroll *, .source *, option)")].filter((node) => {
  const range = document.createRange();
  range.selectNodeContents(node);
  const [text, card] = [range.getBoundingClientRect(), node.closest("section").getBoundingClientRect()];
  return !node.children.length && text.width && (text.left < card.left || text.right > card.right || card.right > innerWidth);
}).map((node) => node.outerHTML)"""


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize(
    "arguments",
    [("history",), ("audit", LOG_22, LOG_23), ("check", LOG_23, "--config=rocm")],
    ids=lambda arguments: arguments[0],
)
def test_on_a_phone_in_the_dark_nothing_is_clipped(page, arguments):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    show(page, *arguments, code=3 * (arguments[0] == "check"))
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    ground, ink = page.evaluate(
        "['backgroundColor', 'color'].map((name) => getComputedStyle(document.body)[name].match(/\\d+/g))"
    )
    assert max(map(int, ground)) < 40 < 200 < min(map(int, ink))


@pytest.mark.parametrize("width", [360, 800, 1280])
def test_no_marker_and_no_line_of_the_chart_hides_another(page, monkeypatch, width):
    for day, sites in (("01-01", 10), ("06-01", 50), ("06-02", 51), ("07-01", 52), ("12-30", 90)):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2025-{day}T12:00:00Z")
        lane = f"{{compiler: clang-22, flags: {{shadow: {sites}}}}}"
        write(BUDGET, f"version: 2\nconfigs:\n  debug: {lane}\n  release: {lane}\n")
        commit()
    page.set_viewport_size({"width": width, "height": 800})
    show(page, "history")
    assert "sums over 2 lanes" in page.inner_text(".summary")
    markers = page.locator(".plot .mark:visible")
    ranges = [[int(number) for number in label.split("-")] for label in markers.all_inner_texts()]
    assert [number for ends in ranges for number in range(ends[0], ends[-1] + 1)] == [1, 2, 3, 4]
    for a, b in combinations((marker.bounding_box() for marker in markers.all()), 2):
        assert a["x"] + a["width"] <= b["x"] or abs(a["y"] - b["y"]) >= a["height"]
    first, second = (drawing.bounding_box()["y"] for drawing in page.locator(".plot svg").all())
    assert abs(first - second) > 2
