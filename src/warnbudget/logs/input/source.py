"""A log file or standard input, as blocks of text."""

import contextlib
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, cast

import webencodings

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.lazy_regex import lazy_regex

STDIN = "-"
# Small enough to stay in the processor's cache while it is decoded.
BLOCK_BYTES = 1 << 18
Tee = Callable[[bytes], None]
# Called with the number of bytes read so far, or with None for a pipe.
OnProgress = Callable[[int | None], None]
_NOT_TEXT = lazy_regex("[\x01-\x06\x0e-\x1a\x1c-\x1f]")


def describe(name: str) -> str:
    return "standard input" if name == STDIN else name


def read_text(
    name: str,
    tee: Tee | None = None,
    progress: OnProgress | None = None,
    start: int = 0,
    end: int | None = None,
) -> Iterator[str]:
    """Decompressed and decoded, with every kind of line ending as a newline.

    `start` and `end` are offsets, for reading a part of a file that is not compressed.
    """
    return decoded(_read_bytes(name, tee, progress, start, end))


def decoded(blocks: Iterable[bytes]) -> Iterator[str]:
    texts, _ = webencodings.iter_decode(blocks, "utf-8")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in texts:
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def is_compressed(name: str) -> bool:
    with reading(name), open(name, "rb") as file:
        return _decompressed(file) is not file


def refuse_binary(beginning: str, name: str) -> None:
    if len(_NOT_TEXT.findall(beginning)) > max(8, len(beginning) // 100):
        raise WarnbudgetError(
            f"{describe(name)} is a binary file. Give a text log or a snapshot, "
            "plain or compressed with gzip, bzip2, xz or zstd."
        )


def _decompressed(file: BinaryIO) -> io.BufferedIOBase:
    from xopen import xopen  # It is slow to import, and a build folder has no log to read.

    return cast(io.BufferedIOBase, xopen(file, "rb", threads=0))


def _read_bytes(
    name: str, tee: Tee | None, progress: OnProgress | None, at: int, end: int | None
) -> Iterator[bytes]:
    with contextlib.ExitStack() as stack:
        with reading(name):
            file = sys.stdin.buffer if name == STDIN else stack.enter_context(open(name, "rb"))
            stream = _decompressed(file)
            if at:
                stream.seek(at)
        while True:
            with reading(name):
                block = stream.read1(BLOCK_BYTES if end is None else min(BLOCK_BYTES, end - at))
            if not block:
                return
            at += len(block)
            if tee:
                tee(block)
            if progress:
                progress(file.tell() if file.seekable() else None)
            yield block


@contextlib.contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decompressor has exception types of its own.
        why = getattr(error, "strerror", None) or f"the archive is truncated or damaged ({error})"
        raise WarnbudgetError(f"cannot read {describe(name)}: {why}") from error
