"""Reading one input file, which may be a log or a snapshot."""

import sys
from collections.abc import Iterator
from itertools import chain

from warnbudget.logs.input import source
from warnbudget.logs.input.parts import into_parts
from warnbudget.logs.input.source import OnProgress, Tee
from warnbudget.logs.scanner import scan
from warnbudget.logs.syntax.dialects import sarif
from warnbudget.model import snapshot_json
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import Roots

MOST_SNAPSHOT_CHARS = 1 << 30
_SNIFFED_CHARS = 8192


def read_input(
    name: str,
    roots: Roots,
    build_dir: str | None = None,
    tee: Tee | None = None,
    progress: OnProgress | None = None,
    processes: int = 1,
) -> Snapshot:
    whole, is_snapshot = _opened(name, tee, progress)
    if is_snapshot:
        return snapshot_json.from_json(_joined(whole, name), source.describe(name), roots)
    if sys.platform == "linux" and not tee and (parts := into_parts(name, processes)):
        from warnbudget.logs.workers import scan_parts

        return scan_parts(name, parts, roots, build_dir, progress)
    return scan(whole, roots, build_dir)


def read_output(data: bytes, roots: Roots, directory: str) -> Snapshot:
    """What one compiler printed while it ran in this directory."""
    source.refuse_binary(data[:_SNIFFED_CHARS].decode(errors="replace"), "the compiler's output")
    blocks = (data[at : at + source.BLOCK_BYTES] for at in range(0, len(data), source.BLOCK_BYTES))
    return scan(source.decoded(blocks), roots, directory)


def _opened(name: str, tee: Tee | None, progress: OnProgress | None) -> tuple[Iterator[str], bool]:
    """The text, and whether it is a snapshot's."""
    texts = source.read_text(name, tee, progress)
    beginning = ""
    while len(beginning) < _SNIFFED_CHARS and (text := next(texts, None)) is not None:
        beginning += text
    head = beginning[:_SNIFFED_CHARS]
    source.refuse_binary(head, name)
    return chain([beginning], texts), snapshot_json.looks_like_snapshot(head) and not sarif.opening(head)


def _joined(texts: Iterator[str], name: str) -> str:
    parts, size = [], 0
    for text in texts:
        parts.append(text)
        size += len(text)
        if size > MOST_SNAPSHOT_CHARS:
            raise WarnbudgetError(f"{source.describe(name)} is larger than 1 GiB, the limit for a snapshot.")
    return "".join(parts)
