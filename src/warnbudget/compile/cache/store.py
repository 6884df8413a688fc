"""Results and times of earlier compiles, in one SQLite file. A damaged file costs time, never an answer."""

import contextlib
import hashlib
import itertools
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

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.cache.dependencies import Dependencies
from warnbudget.compile.cache.file_view import FileView
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import clip

FILE_NAME = "results-1.sqlite"
SIZE_VARIABLE = "WARNBUDGET_CACHE_MB"
_DEFAULT_MEGABYTES = 1000
# How many results of one command we keep: enough to switch between a few branches.
_MOST_VARIANTS = 12
# The results of edits that `fix` or `prune` tried are limited apart, so that they never push those out.
_MOST_EDITED_VARIANTS = 48
_DAY = 86_400
_PACKAGES = ("compile", "logs", "model", "source", "support")
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS results
        (used REAL, key BLOB, state BLOB, is_of_edits INTEGER, dependencies BLOB, result BLOB);
    CREATE UNIQUE INDEX IF NOT EXISTS by_key ON results (key, state);
    CREATE INDEX IF NOT EXISTS by_use ON results (key, used);
    CREATE TABLE IF NOT EXISTS times (unit BLOB PRIMARY KEY, seconds REAL);
"""
_log = logging.getLogger(__name__)


def default_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("warnbudget", appauthor=False)


def key_of(text: str) -> bytes:
    return hashlib.sha256(own_code() + text.encode(errors="backslashreplace")).digest()


@cache
def own_code() -> bytes:
    """A digest of our code that turns a compiler's output into a result. Another version's may differ."""
    package = Path(__file__).parents[2]
    sources = [path for name in _PACKAGES for path in package.glob(f"{name}/**/*.py")]
    sources.append(package / "model/catalogue.json")
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources)))).digest()


class Cache:
    """With no folder, or one that cannot be used, it keeps results only until it is closed."""

    def __init__(self, folder: Path | None) -> None:
        self._most_bytes = _most_bytes()
        self._lock = threading.Lock()
        self._file = folder and folder / FILE_NAME
        # The rows to mark as recently used. We write them all at once, when closing.
        self._used: list[int] = []
        self.trouble: str | None = None
        self._store = self._open() or _connect("")

    def get(self, key: bytes, view: FileView) -> tuple[Dependencies, str] | None:
        """The stored result whose dependencies are the same in this view of the files, if there is one."""
        for rank, (row, used, state, packed, result) in enumerate(self._newest_first(key)):
            with contextlib.suppress(ValueError, TypeError, zlib.error):
                dependencies = Dependencies.from_text(view.checkout.local(_unpacked(packed, key)))
                if dependencies.state(view) == state:
                    if rank or used < time.time() - _DAY:
                        self._used.append(row)
                    return dependencies, view.checkout.local(_unpacked(result, key + state))
        return None

    def put(self, key: bytes, dependencies: Dependencies, state: bytes, result: str, view: FileView) -> None:
        packed = _packed(view.checkout.portable(dependencies.to_text()), key)
        is_of_edits = bool(view.contents)
        packed_result = _packed(view.checkout.portable(result), key + state)
        values = time.time(), key, state, is_of_edits, packed, packed_result
        self._run("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", *values)
        alike = "SELECT rowid FROM results WHERE key = ? AND is_of_edits = ?"
        most = _MOST_EDITED_VARIANTS if is_of_edits else _MOST_VARIANTS
        oldest = f"{alike} ORDER BY used DESC LIMIT -1 OFFSET {most}"
        self._run(f"DELETE FROM results WHERE rowid IN ({oldest})", key, is_of_edits)

    def latest(self, key: bytes, checkout: Checkout) -> Dependencies | None:
        """What the newest stored compile with this key read. The files may have changed since."""
        for _, _, _, packed, _ in self._newest_first(key):
            with contextlib.suppress(ValueError, TypeError, zlib.error):
                return Dependencies.from_text(checkout.local(_unpacked(packed, key)))
        return None

    def answer(self, key: bytes) -> str | None:
        """What `remember` stored: an answer of the compiler's driver, which depends on no source file."""
        for row, used, packed in self._run("SELECT rowid, used, result FROM results WHERE key = ?", key):
            with contextlib.suppress(ValueError, TypeError, zlib.error):
                if used < time.time() - _DAY:
                    self._used.append(row)
                return _unpacked(packed, key).decode(errors="surrogatepass")
        return None

    def remember(self, key: bytes, text: str) -> None:
        values = time.time(), key, _packed(text, key)
        self._run("INSERT OR REPLACE INTO results VALUES (?, ?, x'', 0, x'', ?)", *values)

    def seconds(self, unit: str) -> float | None:
        """How long this unit's last compile took."""
        rows = self._run("SELECT seconds FROM times WHERE unit = ?", os.fsencode(unit))
        return next((seconds for [seconds] in rows if isinstance(seconds, float)), None)

    def record_seconds(self, unit: str, seconds: float) -> None:
        self._run("INSERT OR REPLACE INTO times VALUES (?, ?)", os.fsencode(unit), seconds)

    def close(self) -> None:
        if self._used:
            rows = ",".join(map(str, self._used))
            self._run(f"UPDATE results SET used = ? WHERE rowid IN ({rows})", time.time())
        with self._despite_trouble():
            self._shrink()
        self._store.close()

    def _newest_first(self, key: bytes) -> Iterator[Any]:
        """One row at a time, since the newest is usually the one that we want."""
        nth = "SELECT rowid FROM results WHERE key = ? ORDER BY used DESC LIMIT 1 OFFSET ?"
        query = f"SELECT rowid, used, state, dependencies, result FROM results WHERE rowid = ({nth})"
        for rank in itertools.count():
            if not (rows := self._run(query, key, rank)):
                return
            yield rows[0]

    def _shrink(self) -> None:
        """Drop the least recently used fifth until it fits."""
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        oldest = "SELECT rowid FROM results ORDER BY used LIMIT (SELECT count(*) / 5 + 1 FROM results)"
        while self._store.execute(size).fetchone()[0] > self._most_bytes:
            if not self._store.execute(f"DELETE FROM results WHERE rowid IN ({oldest})").rowcount:
                break

    def _open(self) -> sqlite3.Connection | None:
        # The first try removes a damaged file. Two runs that make the file at once can also collide.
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
            # A locked file or a full disk raises a subclass of this error, and leaves the file sound.
            is_damaged = type(error) is sqlite3.DatabaseError
            for suffix in ("", "-wal", "-shm") if is_damaged and self._file else ():
                with contextlib.suppress(OSError):
                    os.unlink(f"{self._file}{suffix}")


def _connect(file: str) -> sqlite3.Connection:
    """The empty name is SQLite's for a temporary file."""
    store = sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)
    try:
        with contextlib.closing(sqlite3.connect(":memory:")) as expected:
            expected.executescript(_SCHEMA)
            if not _tables(store) <= _tables(expected):
                raise sqlite3.DatabaseError("it has the tables of another version or program")
        store.executescript(_SCHEMA)
    except sqlite3.Error:
        store.close()
        raise
    return store


def _tables(store: sqlite3.Connection) -> set[Any]:
    return set(store.execute("SELECT CAST(sql AS BLOB) FROM sqlite_master"))


def _most_bytes() -> int:
    text = os.environ.get(SIZE_VARIABLE, "").strip() or str(_DEFAULT_MEGABYTES)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise WarnbudgetError(
            f"{SIZE_VARIABLE} is '{clip(text, 40)}'. It must be a whole number, such as 500."
        )
    return int(text) * 10**6


def _packed(text: str, owner: bytes) -> bytes:
    """zlib's checksum reveals damage to the text. `owner` reveals a text that has moved to another row."""
    return zlib.compress(owner + text.encode(errors="surrogatepass"), 1)


def _unpacked(packed: bytes, owner: bytes) -> bytes:
    data = zlib.decompress(packed)
    if not data.startswith(owner):
        raise ValueError("it belongs to another row")
    return data[len(owner) :]
