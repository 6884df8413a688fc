"""One way to compile the project: with other file contents, other options or another compiler."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.experiment.lane import Lane


def _as_configured(lane: Lane) -> CompileOverrides:
    return lane.overrides


@dataclass(frozen=True, eq=False)
class Variant:
    """`Variant()` is the project as it is."""

    # What every lane compiles in place of the files at these real paths. None stands for no file.
    contents: Mapping[str, bytes | None] = field(default_factory=dict)
    # A lane's options and compiler, and any contents for that lane alone.
    overrides: Callable[[Lane], CompileOverrides] = _as_configured
    # For a source in the database, the path that it has in this variant. Both are real paths.
    moved_sources: Mapping[str, str] = field(default_factory=dict)

    def overrides_for(self, lane: Lane) -> CompileOverrides:
        overrides = self.overrides(lane)
        return replace(overrides, contents={**overrides.contents, **self.contents})

    def entry_for(self, entry: Entry) -> Entry:
        path = self.moved_sources.get(os.path.realpath(entry.file)) if self.moved_sources else None
        return with_source(entry, path) if path else entry

    def read(self, lane: Lane, path: str) -> bytes | None:
        """What the lane sees at this real path."""
        return read_file(path, self.contents if path in self.contents else self.overrides(lane).contents)

    def with_contents(self, contents: Mapping[str, bytes | None]) -> "Variant":
        return replace(self, contents={**self.contents, **contents})


def read_file(path: str, contents: Mapping[str, bytes | None]) -> bytes | None:
    """What `contents` has for this real path, or else what is on disk. None if there is no such file."""
    if path in contents:
        return contents[path]
    return Path(path).read_bytes() if os.path.isfile(path) else None


def with_source(entry: Entry, source: str) -> Entry:
    """The same command for another source file."""

    def is_the_source(word: str) -> bool:
        return os.path.normpath(os.path.join(entry.directory, word)) == entry.file

    words = (source if is_the_source(word) else word for word in entry.arguments)
    return replace(entry, file=source, arguments=tuple(words))
