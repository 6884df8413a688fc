"""Results to stdout or a file, and everything else to stderr."""

import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from warnbudget.model.snapshot import Snapshot
from warnbudget.report.inert import inert
from warnbudget.report.terminal.screen import Screen
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import printable

if TYPE_CHECKING:
    from warnbudget.commands.prune import Pruning

STDOUT = "-"
_MOST_REASONS = 10


def write(stream: TextIO, data: bytes) -> None:
    """A reader that has gone away must not change the verdict, so the output is dropped."""
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise WarnbudgetError(f"cannot write the output: {error.strerror}") from error


def result(content: str | bytes, output: str | None = None) -> None:
    """A patch comes as bytes, since it holds its files' own, in whatever encoding they have."""
    data = _encoded(content) if isinstance(content, str) else content
    if is_file(output):
        files.write_whole(Path(str(output)), data)
    else:
        write(sys.stdout, data)


def aside(text: str) -> None:
    write(sys.stderr, _encoded(text))


def remarks(texts: Iterable[str]) -> None:
    aside(remarks_text(texts))


def remarks_text(texts: Iterable[str]) -> str:
    out = Screen()
    for text in texts:
        out.prose(f"warnbudget: {text}", hang=2)
    return out.text() if out.lines else ""


def say_caveats(found: "Snapshot | Pruning") -> None:
    remarks(found.remarks)
    if not found.complete:
        out = Screen()
        out.reasons(
            "warnbudget: incomplete, so the counts are a lower bound:",
            found.incomplete_because,
            _MOST_REASONS,
        )
        aside(out.text())


def complain(message: str) -> None:
    """Unwrapped, so that an editor can follow a file:line:column."""
    lines = [printable(line) for line in message.split("\n")]
    aside(inert("".join(f"{'warnbudget: ' * (not index)}{line}\n" for index, line in enumerate(lines))))


def use_colour(output: str | None) -> bool:
    on_terminal = not is_file(output) and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return on_terminal and not os.environ.get("NO_COLOR")


def is_file(output: str | None) -> bool:
    return output not in (None, STDOUT, "/dev/stdout")


def explain_decisions() -> None:
    logger = logging.getLogger("warnbudget")
    if not logger.handlers:
        logger.addHandler(_Handler())
    logger.setLevel(logging.DEBUG)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
