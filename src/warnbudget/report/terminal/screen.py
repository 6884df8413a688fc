"""Builds text for an 80-column terminal or a CI log. Control codes from a build log are spelled out."""

import textwrap
from collections.abc import Iterable, Sequence

from warnbudget.model.site import Site
from warnbudget.report.inert import inert
from warnbudget.report.views import hotspots
from warnbudget.support.words import clip, count, listing, printable

WIDTH = 80
RED, GREEN, YELLOW = "1;31", "1;32", "1;33"


class Screen:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._coloured_word: tuple[str, str] | None = None

    def headline(self, word: str, colour: str, text: str, wraps: bool = True) -> None:
        self._coloured_word = word, colour
        if wraps:
            self.prose(f"{word}  {text}", hang=2)
        else:
            self.line(f"{word}  {text}")

    def prose(self, text: str, indent: int = 0, hang: int = 0) -> None:
        """Wrapped at spaces only, so that no flag or path is split at a hyphen."""
        self.lines += textwrap.wrap(
            printable(text),
            WIDTH,
            initial_indent=" " * indent,
            subsequent_indent=" " * (indent + hang),
            break_long_words=False,
            break_on_hyphens=False,
        )

    def line(self, text: str) -> None:
        self.lines.append(printable(text))

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def table(self, rows: Sequence[Sequence[str | int]]) -> None:
        """The first row is the heading. A column of numbers is set to the right."""
        cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        numeric = [isinstance(cell, int) for cell in rows[-1]]
        for row in cells:
            padded = zip(row, widths, numeric, strict=True)
            line = "  ".join(
                cell.rjust(width) if right else cell.ljust(width) for cell, width, right in padded
            )
            self.line(f"  {line}".rstrip())

    def more(self, left_out: int, noun: str) -> None:
        if left_out > 0:
            self.line(f"  and {count(left_out, f'more {noun}')}")

    def site(
        self, site: Site, with_flag: bool, with_source: bool, only_on: str | None = None, lanes: str = ""
    ) -> None:
        flag = _flag_and_lanes(site, with_flag, lanes)
        if len(whole := f"{site}{flag}") <= WIDTH:
            self.line(whole)
        else:
            self.line(f"{site.location}{flag}".strip() or "(no location)")
            self.line(f"  {clip(printable(site.message[:WIDTH]), WIDTH - 2)}")
        if with_source and site.source:
            self.line(clip(printable(f"{site.line or '':>5} | {site.source}"), WIDTH))
        if only_on:
            self.line(f"  only on {only_on}")

    def place(self, site: Site, with_flag: bool, lanes: str = "") -> None:
        """A site on one line, with as much of its message as fits."""
        head, tail = hotspots.place(site), _flag_and_lanes(site, with_flag, lanes)
        spare = WIDTH - len(head) - len(tail) - 2
        message = f": {clip(printable(site.message[:WIDTH]), spare)}" if spare >= 20 else ""
        self.line(f"{head}{message}{tail}")

    def occurrences(self, sites: Iterable[Site]) -> None:
        for site in sites:
            self.line(f"  {site.location or f'(no location) {site.label}'}  {site.occurrences:,} times")

    def reasons(self, title: str, reasons: Sequence[str], most: int, noun: str = "reason") -> None:
        self.prose(title)
        for reason in reasons[:most]:
            self.prose(f"- {reason}", indent=2, hang=2)
        self.more(len(reasons) - most, noun)

    def steps(self, steps: Iterable[tuple[str, str]]) -> None:
        for purpose, command in steps:
            self.prose(f"{purpose}:")
            self.line(f"  {command}")

    def text(self, colour: bool = False) -> str:
        text = inert("\n".join(self.lines).rstrip("\n")) + "\n"
        if colour and self._coloured_word:
            word, code = self._coloured_word
            return text.replace(word, f"\x1b[{code}m{word}\x1b[0m", 1)
        return text


def _flag_and_lanes(site: Site, with_flag: bool, lanes: str) -> str:
    if lanes:
        return f" ({site.label} in {lanes})"
    return f" ({site.label})" if with_flag else ""


def only_on(site: Site, all_targets: frozenset[str]) -> str | None:
    """The site's GPU targets, if the build has others where it does not warn."""
    partial = site.targets and not site.targets_uncertain and set(site.targets) < all_targets
    return listing(site.targets) if partial else None
