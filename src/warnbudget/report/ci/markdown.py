"""Pieces of Markdown, each bounded so that a whole report fits the 65,536 characters of a comment."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice

from warnbudget.model.site import Site
from warnbudget.report.views.hotspots import place
from warnbudget.support.words import clip, count, printable
from warnbudget.vcs.repository import Repository

_MOST_ITEMS = 50
_MOST_OWNERS = 20
_MOST_CHARS_A_LIST = 3_500
_MOST_CHARS_OF_SITES = 7_000
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def code(text: str, most: int = 400) -> str:
    """The text as inline code, so that nothing in it becomes a link, a mention or a tag."""
    text = printable(clip(text, most)).strip()
    if not re.search(r"[`<|\[\]\\]", text):
        return f"`{text}`" if text else ""
    return "<code>" + _PUNCTUATION.sub(lambda found: f"&#{ord(found[0])};", text) + "</code>"


def table(heading: Sequence[str], rows: Sequence[Sequence[str | int]]) -> list[str]:
    """A column of numbers is set to the right."""
    if not rows:
        return []
    rule = ["--:" if isinstance(cell, int) else "---" for cell in rows[0]]
    shown = _fitting(map(_row, rows), _MOST_ITEMS, _MOST_CHARS_A_LIST)
    return [_row(heading), _row(rule), *shown, "", *_left_out(len(rows) - len(shown))]


def section(title: str, items: Iterable[str]) -> list[str]:
    listed = [f"- {item}" for item in items]
    shown = _fitting(listed, _MOST_ITEMS, _MOST_CHARS_A_LIST)
    return _titled(title, shown, len(listed) - len(shown))


def steps(steps: Iterable[tuple[str, str]], title: str = "Next") -> list[str]:
    """A command is never clipped, since half of it would not work. One that is too long is left out."""
    items = (f"{purpose}: {code(command, len(command))}" for purpose, command in steps)
    return section(title, (item for item in items if len(item) < _MOST_CHARS_A_LIST))


def sites(
    title: str, listed: Sequence[Site], repository: Repository, lanes: Callable[[Site], str] = lambda site: ""
) -> list[str]:
    """A list of sites, grouped by owner if any has one.

    An owner is written as code, which notifies nobody.
    """
    groups: dict[tuple[str, ...], list[Site]] = {}
    for site in listed:
        groups.setdefault(repository.owners_of(site.path), []).append(site)
    largest = sorted(groups.items(), key=lambda group: (not group[0], -len(group[1])))[:_MOST_OWNERS]
    has_owners = any(groups)
    bullet = "  -" if has_owners else "-"
    lines: list[str] = []
    left_out = len(listed)
    for owners, owned in largest:
        if has_owners:
            lines.append(f"- {code(' '.join(owners), 150) or 'No owner'}: {count(len(owned), 'site')}")
        parts = ((place(site), clip(site.message, 200), site.label, lanes(site)) for site in owned)
        items = (f"{bullet} {' '.join(map(code, fields)).strip()}" for fields in parts)
        shown = _fitting(items, _MOST_ITEMS // len(largest), _MOST_CHARS_OF_SITES // len(largest))
        lines += shown
        left_out -= len(shown)
    return _titled(title, lines, left_out)


def _fitting(lines: Iterable[str], most: int, most_chars: int) -> list[str]:
    first = list(islice(lines, most))
    return first[: sum(size <= most_chars for size in accumulate(map(len, first)))]


def _row(cells: Sequence[str | int]) -> str:
    return "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells) + " |"


def _titled(title: str, lines: list[str], left_out: int) -> list[str]:
    return [f"**{title}**", "", *lines, "", *_left_out(left_out)] if lines or left_out else []


def _left_out(number: int) -> list[str]:
    return [f"{number:,} more left out.", ""] if number > 0 else []
