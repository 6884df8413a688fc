"""Finding the few lines of a window that can matter, without visiting the others."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import zip_longest

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from warnbudget.logs.input.windows import Window
from warnbudget.support.lazy_regex import lazy_regex


def _interleaved(*rows: tuple[str, ...]) -> tuple[str, ...]:
    """Order the words so that each row lands in one bucket of the search library.

    Its fastest (SIMD) search takes up to 32 words, and puts them in turn into eight buckets. It is up to four
    times faster when the words of a bucket begin alike. More than 32 words still work, only more slowly.
    """
    return tuple(word for column in zip_longest(*rows) for word in column if word)


_COMMON_WORDS = _interleaved(
    ("warning", "Warning", "WARN", "[-W"),
    ("error", "Error", "ERR", "generated"),
    ("-c ", "-o ", "-fsyntax-only", "CC "),
    ("g directory", "g version ", "r identification is", "r for the host"),
    ("CXX ", "Compil", "Building ", "FAIL"),
    ("0] ", "1] ", "2] ", "3] "),
    ("4] ", "5] ", "6] ", "7] "),
    ("8] ", "9] ", "%] ", "*** "),
)
# ninja's `[3/9] ` is usually found by its end, `9] `. Where every line has a prefix such as `[12:00:01] `,
# that would match every line, so its middle, `/9`, is searched for.
_COMMON_WORDS_WITHOUT_STATUS_ENDS = tuple(word for word in _COMMON_WORDS if not word[0].isdigit())
_STATUS_MIDDLES = (*(f"/{digit}" for digit in range(1, 10)), "%] ", "CC ", "*** ")
_FAILURE_WORDS = _interleaved(
    ("make: ", "make[", "ninja: ", "ld: "),
    ("fatal", "failed", "Failed", "not found"),
    ("exceed", "clipped", "canceled", "exit code"),
    ("truncated", "Truncated", "omitted", "timed out"),
    ("Killed", "Terminated", "Segmentation", "Aborted"),
    ("ABORTED", "PLEASE", "Skipping ", "TRUNCATED"),
    (" memory", " space left", " shutdown", " lost comm"),
    ('"kind"', '"$schema', "undefined ref", "dropped"),
)
# Logs of gigabytes are clang's, in ASCII. To keep those fast, these words are searched for only in other
# windows, and in the last one.
_RARE_WORDS = _interleaved(
    ("warn ", ") : ", " /c ", " -dc "),
    ("cc1", "cc: ", "cl : ", "collect2"),
    ("++: ", ">: ", ":\x1b[m", '", line '),
    ("make :", "make.exe", ".vcxproj", "succeeded"),
    ("skipped", "too large", "was removed", "was aborted"),
    ("went offline", "no output", "No output", "NOT complete"),
    ("Max Log", "Illegal ins", "Exited with", "TIME LIMIT"),
    ("scons: ", "-W-", "LD ", ".a "),
)
# Patterns are slower still, so they are never used on clang's output. They find
# `a.c:1:2: ` before an unusual word, and a line that ends in a source's name.
_RARE_SHAPES = (
    lazy_regex(rb": (?<=[\d)]: )(?<!\d\d:\d\d:\d\d: )(?!warning: |note: | )"),
    lazy_regex(rb"\.c(?:c|pp|xx|u)?\n"),
)
_ONLY_CLANG_SAYS = (b"note: in instantiation of", b" generated", b"note: expanded from")
_SAMPLE_BYTES = 4096


def with_hits(windows: Iterable[Window]) -> Iterator[tuple[Window, list[int]]]:
    """Each window with the result of `search`. That releases the GIL, so a second thread runs it ahead."""
    with ThreadPoolExecutor(1) as pool:
        ahead: deque[Future[tuple[Window, list[int]]]] = deque()
        for window in windows:
            ahead.append(pool.submit(lambda window: (window, search(window)), window))
            if len(ahead) > 1:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def search(window: Window) -> list[int]:
    """The offsets of the search words up to the window's `end`, in order."""
    data, unread = window.data, memoryview(window.data)[: window.end]
    sample = data[window.start : window.start + _SAMPLE_BYTES]
    is_bracketed = 2 * sample.count(b"] ") > sample.count(b"\n")
    lists = [
        _FAILURE_WORDS,
        *([_COMMON_WORDS_WITHOUT_STATUS_ENDS, _STATUS_MIDDLES] if is_bracketed else [_COMMON_WORDS]),
    ]
    is_clangs = not window.ends_the_log and any(words in data for words in _ONLY_CLANG_SAYS)
    if not (is_clangs and window.is_ascii):
        lists.append(_RARE_WORDS)
    shapes = () if is_clangs else _RARE_SHAPES
    hits = [found.start() for shape in shapes for found in shape.finditer(unread, window.start)]
    hits += [hit for words in lists for _, hit, _ in _automaton(words).find_matches_as_indexes(unread)]
    hits.sort()
    return hits


@cache
def _automaton(words: tuple[str, ...]) -> BytesAhoCorasick:
    return BytesAhoCorasick([word.encode() for word in words], matchkind=MatchKind.LeftmostFirst)
