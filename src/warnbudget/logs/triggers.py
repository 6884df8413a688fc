"""Finding the few lines of a window that can matter, without visiting the others."""

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from warnbudget.logs.framing import Window

# Every line that grammar.py or tools.py can read holds one of these. Past 64 the search loses its SIMD path.
_WORDS = [
    *(severity + after for severity in ("warning", "error") for after in (":", " :", "\x1b")),
    *(" generated", "ing directory", "%] ", "ninja: ", "*** ", "FAILED", "CMake Error"),
    *(" -c ", " /c ", " -o ", "-fsyntax-only", "CC ", "CXX ", "CompileC ", "Compiling ", "Building "),
    *("compiler identification", "compiler for the host", "clang version ", "Build succeeded"),
    *("undefined reference", "ld returned", "did NOT complete", "PLEASE submit", "was canceled"),
    *("log exceeded limit", "took longer than"),
]
# Either set finds ninja's `[3/9] `. Some prefixes hold the first and some paths the second.
_STATUS_WORDS = [f"{digit}] " for digit in range(10)], [f"/{digit}" for digit in range(1, 10)]
_SAMPLE_BYTES = 8192


class Triggers:
    def __init__(self) -> None:
        self._searches = [
            BytesAhoCorasick([word.encode() for word in _WORDS + status], matchkind=MatchKind.LeftmostFirst)
            for status in _STATUS_WORDS
        ]

    def find(self, window: Window) -> list[tuple[int, int, int]]:
        """(word, start, end) for each hit, with offsets from the window's start."""
        due = memoryview(window.data)[window.start : window.end]
        usual, other = self._searches
        hits = [len(search.find_matches_as_indexes(due[:_SAMPLE_BYTES])) for search in self._searches]
        return (other if hits[0] > 2 * hits[1] + 8 else usual).find_matches_as_indexes(due)
