"""What the git checkout can add to a report: a file's owners, its web link and its source lines."""

import os
from functools import cached_property
from pathlib import Path

from warnbudget.support.paths import Roots, is_absolute, names_a_file
from warnbudget.vcs import git
from warnbudget.vcs.owners import Owners, read_owners
from warnbudget.vcs.remote import Remote, parse_remote

_MOST_SOURCE_BYTES = 4 << 20


class Repository:
    """Paths are named as sites name them. Nothing is read until it is asked for."""

    def __init__(self, roots: Roots) -> None:
        # The first root that is in a checkout here. Others are folders of the machine that wrote the log.
        found = (
            (root, top)
            for root in (Path(name).resolve() for name in roots.names if os.path.isdir(name))
            for top in (root, *root.parents)
            if (top / ".git").exists()
        )
        self._root, self.top = next(found, (roots.top,) * 2)
        self._prefix = "".join(f"{name}/" for name in self._root.relative_to(self.top).parts)
        self._owners_of: dict[str | None, tuple[str, ...]] = {}

    @cached_property
    def remote(self) -> Remote | None:
        """The remote that `git fetch` would ask. Nothing is fetched."""
        return parse_remote(git.text_or_empty(self.top, "ls-remote", "--get-url"))

    @cached_property
    def commit(self) -> str | None:
        return git.text_or_empty(self.top, "rev-parse", "--verify", "--quiet", "HEAD") or None

    @cached_property
    def has_changes(self) -> bool:
        """Whether a tracked file has uncommitted changes."""
        status = "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"
        return bool(git.text_or_empty(self.top, *status))

    @cached_property
    def owners(self) -> Owners | None:
        return read_owners(self.top, self.remote.service if self.remote else None)

    @property
    def project(self) -> str:
        return self.remote.project if self.remote else self.top.name

    def owners_of(self, path: str | None) -> tuple[str, ...]:
        if path not in self._owners_of:
            name = self.in_repository(path)
            self._owners_of[path] = self.owners.of(name) if name and self.owners else ()
        return self._owners_of[path]

    def link(self, path: str | None) -> str | None:
        """The file's address on the web. None for a file that git does not track, such as a generated one."""
        name = self.in_repository(path)
        if not (name and self.remote and self.commit):
            return None
        is_local = name not in self._tracked and os.path.exists(self.top / name)
        return None if is_local else self.remote.of_file(self.commit, name)

    def lines(self, path: str | None) -> list[bytes]:
        """The file's lines, but only if git tracks it: a log must not get a secret file into a report."""
        name = self.in_repository(path)
        if not name or name not in self._tracked:
            return []
        file = self.top / name
        is_plain = os.path.isfile(file) and file.resolve() == file
        return file.read_bytes().splitlines() if is_plain and file.stat().st_size < _MOST_SOURCE_BYTES else []

    def on_disk(self, path: str) -> Path | None:
        """The absolute path of a file that the checkout has."""
        file = self._root / path
        return file if self.in_repository(path) and os.path.exists(file) else None

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return frozenset(git.text_or_empty(self.top, "ls-files", "-z").split("\0"))

    def in_repository(self, path: str | None) -> str | None:
        if not path or not names_a_file(path) or is_absolute(path) or ".." in path.split("/"):
            return None
        return self._prefix + path
