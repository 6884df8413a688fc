"""Finding the few lines of a window that can matter, without visiting the others."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from warnbudget.logs.framing import NEWLINE, REACH_BYTES, Window

# The fastest SIMD search takes 32 words, deals them in turn into eight buckets, and has the fewest false
# starts when a bucket's words begin alike. So each row here is a bucket.
_BUCKETS = (
    ("warning:", "warning :", "warning\x1b", "generated"),
    ("error:", "error :", "error\x1b", "ninja: "),
    ("-c ", "-o ", "-fsyntax-only", "CC "),
    ("g directory", "g version ", "r identification is", "r for the host"),
    ("CXX ", "CompileC ", "Building ", "FAILED"),
    ("0] ", "1] ", "2] ", "3] "),
    ("4] ", "5] ", "6] ", "7] "),
    ("8] ", "9] ", "%] ", "*** "),
)
_WORDS = tuple(word for column in zip(*_BUCKETS, strict=True) for word in column)
# The end of ninja's `[3/9] ` is the faster to find, unless a prefix such as `[12:00:01] ` holds it too.
_WORDS_LESS_STATUS_ENDS = tuple(word for word in _WORDS if not word[0].isdigit())
_STATUS_MIDDLES = (*(f"/{digit}" for digit in range(1, 10)), "%] ", "CC ", "*** ")
_SAMPLE_BYTES = 4096
# The many ways in which a log can close, such as a cancelled job, need no words: its last lines are all read.
_CLOSING_LINES = 40
_WINDOWS_AHEAD = 1


def with_hits(windows: Iterable[Window]) -> Iterator[tuple[Window, list[int]]]:
    """The search releases the interpreter's lock, so a second thread does it while this one reads lines."""
    with ThreadPoolExecutor(1) as pool:
        ahead: deque[Future[tuple[Window, list[int]]]] = deque()
        for window in windows:
            ahead.append(pool.submit(lambda window: (window, search(window)), window))
            if len(ahead) > _WINDOWS_AHEAD:
                yield ahead.popleft().result()
        yield from (each.result() for each in ahead)


def search(window: Window) -> list[int]:
    """The offsets of the trigger words up to the window's `end`, in order."""
    due = memoryview(window.data)[: window.end]
    sample = window.data[window.start : window.start + _SAMPLE_BYTES]
    is_bracketed = 2 * sample.count(b"] ") > sample.count(b"\n")
    searches = [_WORDS_LESS_STATUS_ENDS, _STATUS_MIDDLES] if is_bracketed else [_WORDS]
    hits = [hit for words in searches for _, hit, _ in _automaton(words).find_matches_as_indexes(due)]
    if window.ends_the_log:
        hits += _last_characters(window)
    return sorted(hits)


def _last_characters(window: Window) -> Iterator[int]:
    newline = window.end - 1
    for _ in range(_CLOSING_LINES):
        if newline <= max(window.start, window.end - REACH_BYTES):
            return
        if window.data[newline - 1] != NEWLINE:
            yield newline - 1
        newline = window.data.rfind(NEWLINE, 0, newline)


@cache
def _automaton(words: tuple[str, ...]) -> BytesAhoCorasick:
    return BytesAhoCorasick([word.encode() for word in words], matchkind=MatchKind.LeftmostFirst)
