"""Finding the few lines of a window that can matter, without visiting the others."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import zip_longest

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from warnbudget.logs.input.windows import Window


def _dealt(*rows: tuple[str, ...]) -> tuple[str, ...]:
    """The fastest SIMD search takes 32 words and deals them in turn into eight buckets.

    It is up to four times faster when a bucket's words begin alike, so each row here is a bucket. More
    words are found all the same, only slower.
    """
    return tuple(word for column in zip_longest(*rows) for word in column if word)


_COMMON = _dealt(
    ("warning", "Warning", "WARN", "[-W"),
    ("error", "Error", "ERR", "generated"),
    ("-c ", "-o ", "-fsyntax-only", "CC "),
    ("g directory", "g version ", "r identification is", "r for the host"),
    ("CXX ", "Compil", "Building ", "FAIL"),
    ("0] ", "1] ", "2] ", "3] "),
    ("4] ", "5] ", "6] ", "7] "),
    ("8] ", "9] ", "%] ", "*** "),
)
# The end of ninja's `[3/9] ` is the faster to find, unless a prefix such as `[12:00:01] ` holds it too.
_COMMON_LESS_STATUS_ENDS = tuple(word for word in _COMMON if not word[0].isdigit())
_STATUS_MIDDLES = (*(f"/{digit}" for digit in range(1, 10)), "%] ", "CC ", "*** ")
_TROUBLE = _dealt(
    ("make: ", "make[", "ninja: ", "ld: "),
    ("fatal", "failed", "Failed", "not found"),
    ("exceed", "clipped", "canceled", "exit code"),
    ("truncated", "Truncated", "omitted", "timed out"),
    ("Killed", "Terminated", "Segmentation", "Aborted"),
    ("ABORTED", "PLEASE", "Skipping ", "TRUNCATED"),
    (" memory", " space left", " shutdown", " lost comm"),
    ('"kind"', '"$schema', "undefined ref", "dropped"),
)
# The logs that run to gigabytes are clang's, in ASCII. These are sought in any other window, and in the last.
_RARE = _dealt(
    ("warn ", ") : ", " /c ", " -dc "),
    ("cc1", "cc: ", "cl : ", "collect2"),
    ("++: ", ">: ", ":\x1b[m", '", line '),
    ("make :", "make.exe", ".vcxproj", "succeeded"),
    ("skipped", "too large", "was removed", "was aborted"),
    ("went offline", "no output", "No output", "NOT complete"),
    ("Max Log", "Illegal ins", "Exited with", "TIME LIMIT"),
    ("scons: ", "-W-", "LD ", ".a "),
)
# These are slower still. They are a position before an unusual word, and a line that ends in a source's name.
_RARE_SHAPES = (
    re.compile(rb": (?<=[\d)]: )(?<!\d\d:\d\d:\d\d: )(?!warning: |note: | )"),
    re.compile(rb"\.c(?:c|pp|xx|u)?\n"),
)
_ONLY_CLANG_SAYS = (b"note: in instantiation of", b" generated", b"note: expanded from")
_SAMPLE_BYTES = 4096


def with_hits(windows: Iterable[Window]) -> Iterator[tuple[Window, list[int]]]:
    """The search releases the interpreter's lock, so a second thread does it while this one reads lines."""
    with ThreadPoolExecutor(1) as pool:
        ahead: deque[Future[tuple[Window, list[int]]]] = deque()
        for window in windows:
            ahead.append(pool.submit(lambda window: (window, search(window)), window))
            if len(ahead) > 1:
                yield ahead.popleft().result()
        yield from (each.result() for each in ahead)


def search(window: Window) -> list[int]:
    """The offsets of the search words up to the window's `end`, in order."""
    data, due = window.data, memoryview(window.data)[: window.end]
    sample = data[window.start : window.start + _SAMPLE_BYTES]
    is_bracketed = 2 * sample.count(b"] ") > sample.count(b"\n")
    lists = [_TROUBLE, *([_COMMON_LESS_STATUS_ENDS, _STATUS_MIDDLES] if is_bracketed else [_COMMON])]
    is_clangs = not window.ends_the_log and any(words in data for words in _ONLY_CLANG_SAYS)
    if not (is_clangs and window.is_ascii):
        lists.append(_RARE)
    shapes = () if is_clangs else _RARE_SHAPES
    hits = [found.start() for shape in shapes for found in shape.finditer(due, window.start)]
    hits += [hit for words in lists for _, hit, _ in _automaton(words).find_matches_as_indexes(due)]
    hits.sort()
    return hits


@cache
def _automaton(words: tuple[str, ...]) -> BytesAhoCorasick:
    return BytesAhoCorasick([word.encode() for word in words], matchkind=MatchKind.LeftmostFirst)
