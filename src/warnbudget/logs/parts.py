"""Reading the parts of one large log at once, in several processes.

A helper cannot know the state that its part starts in, such as make's directory, so it assumes the state
after the log's head. Its work is used only if the part before did end that way. If not, or if it fails, the
part is read again here, which also reports any error.
"""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from functools import partial

from warnbudget.logs import source
from warnbudget.logs.cuts import Part
from warnbudget.logs.framing import Window, windows
from warnbudget.logs.helper import helper
from warnbudget.logs.scanner import Scanner
from warnbudget.logs.triggers import search
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.paths import Roots

# Every process may meet every site, so past this many a helper gives up rather than multiply the memory.
MOST_SITES_A_HELPER = 20_000
_log = logging.getLogger(__name__)


def scan_parts(
    name: str, parts: Sequence[Part], roots: Roots, build_dir: str | None, progress: source.Progress | None
) -> Snapshot:
    head, ours, *theirs = parts
    scanner = Scanner(roots, build_dir)
    _read(scanner, name, head)
    assumed = scanner.carried
    with contextlib.ExitStack() as stack:
        helpers = {
            part: stack.enter_context(helper(partial(_help, Scanner(roots, build_dir, assumed), name, part)))
            for part in theirs
            if assumed
        }
        # The helpers keep pace with this process.
        _read(scanner, name, ours, progress and (lambda done: progress((done or 0) * (len(helpers) + 1))))
        scanner.wind_up()
        for part in theirs:
            if assumed and scanner.carried == assumed and (later := helpers[part]()):
                _log.debug("another process read from byte %d", part.start)
                later.follow(scanner)
                scanner = later
            else:
                _read(scanner, name, part, progress)
    return scanner.finish()


def _read(scanner: Scanner, name: str, part: Part, progress: source.Progress | None = None) -> None:
    for window in _windows(name, part, progress):
        scanner.read(window, search(window))


def _help(scanner: Scanner, name: str, part: Part) -> Scanner | None:
    for window in _windows(name, part):
        scanner.read(window, search(window))
        if len(scanner.sites) > MOST_SITES_A_HELPER:
            return None
    scanner.wind_up()
    return scanner


def _windows(name: str, part: Part, progress: source.Progress | None = None) -> Iterator[Window]:
    texts = source.read_text(name, progress=progress, start=part.start, end=part.end)
    return windows(texts, above=part.above, ends_the_log=part.end is None)
