"""Small pieces of English that messages share."""

import re
from collections.abc import Iterable
from itertools import groupby

# Controls, line separators, direction overrides, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[str], most: int = 6, last: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def spans(numbers: Iterable[int], to: str) -> list[str]:
    """["14-16", "19"] for 14, 15, 16 and 19, when `to` is "-"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    return [f"{run[0]}{to}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def printable(text: str) -> str:
    """The text on one line, with each character that could act on a terminal or a file spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", " "))


def nearest(word: str, known: Iterable[str], most: int = 1, cutoff: float = 0.7) -> list[str]:
    import difflib

    return difflib.get_close_matches(word[:100], sorted(known), most, cutoff)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {name}?" for name in nearest(word, known))
