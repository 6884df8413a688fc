"""Results of earlier compiles, in one SQLite file. Whatever is wrong with that file only makes us slower."""

import contextlib
import hashlib
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from warnbudget.compile.cache.dependencies import Dependencies
from warnbudget.compile.cache.file_view import Tree
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip

FILE_NAME = "results-1.sqlite"
SIZE_VARIABLE = "WARNBUDGET_CACHE_MB"
_DEFAULT_MEGABYTES = 1000
# Results of one command on different files: a few branches, their merge base, and the last edits.
# Trials of other contents, of which `fix` makes many, have as many places of their own.
_MOST_VARIANTS = 12
_DAY = 86_400
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS results
        (used REAL, key BLOB, state BLOB, of_other_contents INTEGER, footprint BLOB, result BLOB);
    CREATE UNIQUE INDEX IF NOT EXISTS by_key ON results (key, state);
"""
_log = logging.getLogger(__name__)


def default_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("warnbudget", appauthor=False)


def key_of(text: str) -> bytes:
    return hashlib.sha256(_own_code() + text.encode(errors="backslashreplace")).digest()


@cache
def _own_code() -> bytes:
    """A result is what this code made of the compiler's output, so other code must not take it."""
    package = Path(__file__).parents[2]
    sources = [path for name in ("compile", "logs", "model") for path in package.glob(f"{name}/**/*.py")]
    sources.append(package / "model/catalogue.json")
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources)))).digest()


class Cache:
    """With no folder, or one that cannot be used, it remembers for this run alone."""

    def __init__(self, folder: Path | None) -> None:
        self._most_bytes = _most_bytes()
        self._lock = threading.Lock()
        self._file = folder and folder / FILE_NAME
        self._used: list[int] = []
        self.trouble: str | None = None
        self._store = self._open() or _connect("")

    def get(self, key: bytes, tree: Tree) -> tuple[Dependencies, str] | None:
        """The result of the compile that read what it would read in this tree."""
        query = "SELECT rowid, used, state, footprint FROM results WHERE key = ? ORDER BY used DESC"
        for rank, (row, used, state, packed) in enumerate(self._run(query, key)):
            with contextlib.suppress(ValueError, TypeError, zlib.error):
                dependencies = Dependencies.from_text(tree.checkout.local(_unpacked(packed, key)))
                if dependencies.state(tree) == state:
                    [[result]] = self._run("SELECT result FROM results WHERE rowid = ?", row)
                    if rank or used < time.time() - _DAY:
                        self._used.append(row)
                    return dependencies, tree.checkout.local(_unpacked(result, key + state))
        return None

    def put(self, key: bytes, dependencies: Dependencies, state: bytes, result: str, tree: Tree) -> None:
        packed = _packed(tree.checkout.portable(dependencies.to_text()), key)
        other = bool(tree.contents)
        values = time.time(), key, state, other, packed, _packed(tree.checkout.portable(result), key + state)
        self._run("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", *values)
        alike = "SELECT rowid FROM results WHERE key = ? AND of_other_contents = ?"
        oldest = f"{alike} ORDER BY used DESC LIMIT -1 OFFSET {_MOST_VARIANTS}"
        self._run(f"DELETE FROM results WHERE rowid IN ({oldest})", key, other)

    def close(self) -> None:
        if self._used:
            rows = ",".join(map(str, self._used))
            self._run(f"UPDATE results SET used = ? WHERE rowid IN ({rows})", time.time())
        with self._despite_trouble():
            self._shrink()
        self._store.close()

    def _shrink(self) -> None:
        """Drop the least recently used fifth until it fits."""
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        oldest = "SELECT rowid FROM results ORDER BY used LIMIT (SELECT count(*) / 5 + 1 FROM results)"
        while self._store.execute(size).fetchone()[0] > self._most_bytes:
            if not self._store.execute(f"DELETE FROM results WHERE rowid IN ({oldest})").rowcount:
                break

    def _open(self) -> sqlite3.Connection | None:
        # A damaged file is removed by the first try. Two runs that make the file at once can also collide.
        for pause in (0.0, 0.05, 0.2) if self._file else ():
            time.sleep(pause)
            with self._despite_trouble():
                Path(str(self._file)).parent.mkdir(parents=True, exist_ok=True)
                store = _connect(str(self._file))
                self.trouble = None
                return store
        return None

    def _run(self, statement: str, *values: object) -> Sequence[Any]:
        with self._lock, self._despite_trouble():
            return self._store.execute(statement, values).fetchall()
        return []

    @contextlib.contextmanager
    def _despite_trouble(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            _log.debug("the cache %s: %s", self._file, error)
            self.trouble = f"cannot use the cache {self._file}: {error}"
            is_damaged = type(error) is sqlite3.DatabaseError or "column" in str(error)
            for suffix in ("", "-wal", "-shm") if is_damaged and self._file else ():
                with contextlib.suppress(OSError):
                    os.unlink(f"{self._file}{suffix}")


def _connect(file: str) -> sqlite3.Connection:
    """The empty name is SQLite's for a temporary file."""
    store = sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)
    try:
        store.executescript(_SCHEMA)
    except sqlite3.Error:
        store.close()
        raise
    return store


def _most_bytes() -> int:
    text = os.environ.get(SIZE_VARIABLE, "").strip() or str(_DEFAULT_MEGABYTES)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise WarnbudgetError(
            f"{SIZE_VARIABLE} is '{clip(text, 40)}'. It must be a whole number, such as 500."
        )
    return int(text) * 10**6


def _packed(text: str, owner: bytes) -> bytes:
    """zlib's checksum shows damage to the text, and `owner` that it is in the row it was written for."""
    return zlib.compress(owner + text.encode(errors="surrogatepass"), 1)


def _unpacked(packed: bytes, owner: bytes) -> str:
    data = zlib.decompress(packed)
    if not data.startswith(owner):
        raise ValueError("it is another row's")
    return data[len(owner) :].decode(errors="surrogatepass")
