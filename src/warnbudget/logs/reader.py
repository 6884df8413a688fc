"""One input, be it a log or a snapshot."""

import logging
from collections.abc import Iterator
from itertools import chain

from warnbudget import snapshot_json
from warnbudget.errors import WarnbudgetError
from warnbudget.logs import source
from warnbudget.logs.scanner import scan
from warnbudget.paths import Roots
from warnbudget.snapshot import Snapshot

MOST_SNAPSHOT_CHARS = 1 << 30
_SNIFFED_CHARS = 8192
_log = logging.getLogger(__name__)


def read_input(
    name: str,
    roots: Roots,
    build_dir: str | None = None,
    tee: source.Tee | None = None,
    progress: source.Progress | None = None,
) -> Snapshot:
    texts = source.read_text(name, tee, progress)
    beginning = ""
    while len(beginning) < _SNIFFED_CHARS and (text := next(texts, None)) is not None:
        beginning += text
    source.refuse_binary(beginning[:_SNIFFED_CHARS], name)
    whole = chain([beginning], texts)
    if snapshot_json.looks_like_snapshot(beginning[:_SNIFFED_CHARS]):
        snapshot = snapshot_json.from_json(_gathered(whole, name), source.describe(name), roots)
    else:
        snapshot = scan(whole, roots, build_dir)
    _log.debug(
        "%s: %d sites, %d units, compiler %s, %s",
        source.describe(name),
        len(snapshot.sites),
        len(snapshot.units),
        " and ".join(each.name for each in snapshot.compilers) or "not shown",
        "; ".join(snapshot.incomplete_because) or "complete",
    )
    return snapshot


def _gathered(texts: Iterator[str], name: str) -> str:
    parts, size = [], 0
    for text in texts:
        parts.append(text)
        size += len(text)
        if size > MOST_SNAPSHOT_CHARS:
            raise WarnbudgetError(f"{source.describe(name)} is larger than 1 GiB, the limit for a snapshot.")
    return "".join(parts)
