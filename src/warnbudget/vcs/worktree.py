"""Which files of a work tree and its submodules differ from a commit, and what they held then."""

import hashlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from warnbudget.support.errors import WarnbudgetError
from warnbudget.vcs import git

# File modes in git's trees, and the status letters of `git ls-files -v`.
_SUBMODULE, _LINK = "160000", "120000"
_AS_USUAL, _OUTSIDE_SPARSE_CHECKOUT = "H", "S"


class _TreeEntry(NamedTuple):
    repository: Path
    mode: str
    id: str
    name: str


class WorkTreeDiff:
    """A work tree compared with a commit. Paths start at `top`, also those in submodules."""

    def __init__(self, top: Path, base: str) -> None:
        self.top = top
        # The files that are tracked, or that no .gitignore names.
        self.files: set[str] = set()
        self.links: list[str] = []
        # (path, commit) for each submodule that lacks the commit which the base has for it.
        self.unfetched: list[tuple[str, str]] = []
        self._old: dict[str, _TreeEntry] = {}
        self._maybe_changed: set[str] = set()
        self._walk("", base)
        self.added = sorted(self.files - self._old.keys())
        self.deleted = sorted(path for path in self._maybe_changed if not (top / path).is_file())

    def modified(self) -> dict[str, bytes]:
        """The old content of each file that was modified."""
        present = [
            path for path in self._maybe_changed.difference(self.deleted) if not self._has_same_id(path)
        ]
        return {path: old for path, old in self.old_contents(present).items() if old != self.content(path)}

    def content(self, path: str) -> bytes:
        return (self.top / path).read_bytes()

    def old_contents(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The files' old contents as a checkout would write them, with its line endings and filters."""
        by_repository = defaultdict(list)
        for path in sorted(paths):
            by_repository[self._old[path].repository].append(path)
        contents: dict[str, bytes] = {}
        for repository, group in by_repository.items():
            written = _checked_out(repository, [self._old[path] for path in group])
            contents |= dict(zip(group, written, strict=True))
        for path in [path for path in contents if self._old[path].mode == _LINK]:
            target = os.path.normpath(os.path.join(os.path.dirname(path), os.fsdecode(contents.pop(path))))
            if target in self._old and self._old[target].mode != _LINK:
                contents[path] = self.old_contents([target])[target]
            elif (self.top / target).is_file():
                contents[path] = self.content(target)
        return contents

    def _walk(self, prefix: str, base: str | None) -> None:
        folder = self.top / prefix
        tracked = {record[2:]: record[0] for record in git.records(folder, "ls-files", "--cached", "-v")}
        # --exclude-standard would also apply the user's own global ignore list, which could hide a new file.
        untracked = git.records(folder, "ls-files", "--others", "--exclude-per-directory=.gitignore")
        submodules = self._add_old_files(folder, base, prefix) if base else {}
        maybe_changed = {name for name, state in tracked.items() if state != _AS_USUAL}
        if base:
            maybe_changed.update(
                git.records(folder, "diff-index", "--name-only", "--ignore-submodules=all", base, "--")
            )
        nested = []
        for name in [*tracked, *(name.rstrip("/") for name in untracked)]:
            path = os.path.join(folder, name)
            if os.path.islink(path):
                self.links.append(prefix + name)
            if os.path.isfile(path):
                self.files.add(prefix + name)
            elif os.path.exists(os.path.join(path, ".git")) and not os.path.islink(path):
                nested.append(name)
            elif tracked.get(name) == _OUTSIDE_SPARSE_CHECKOUT:
                maybe_changed.remove(name)
        self._maybe_changed.update(prefix + name for name in maybe_changed if prefix + name in self._old)
        for name in nested:
            self._walk_submodule(f"{prefix}{name}", submodules.pop(name, None))
        for name, commit in submodules.items():
            # Where a submodule was moved, the repository in its new place still has the old files.
            if home := next(
                (folder / moved for moved in nested if git.commit_of(folder / moved, commit)), None
            ):
                self._add_old_files(home, commit, f"{prefix}{name}/")
                self._maybe_changed.update(path for path in self._old if path.startswith(f"{prefix}{name}/"))

    def _walk_submodule(self, path: str, base: str | None) -> None:
        if git.run(self.top / path, "rev-parse", "--show-prefix") != b"\n":
            if base:
                raise WarnbudgetError(
                    f"git will not read the submodule {path}. Run `git status` there to see why."
                )
        elif base and not git.commit_of(self.top / path, base):
            self.unfetched.append((path, base))
        else:
            self._walk(f"{path}/", base)

    def _add_old_files(self, repository: Path, commit: str, prefix: str) -> dict[str, str]:
        """Record the commit's files, and return the commit that it has for each submodule."""
        submodules = {}
        for record in git.records(repository, "ls-tree", "-r", commit):
            facts, name = record.split("\t", 1)
            mode, _, object_id = facts.split()
            if mode == _SUBMODULE:
                submodules[name] = object_id
            else:
                self._old[prefix + name] = _TreeEntry(repository, mode, object_id, name)
        return submodules

    def _has_same_id(self, path: str) -> bool:
        """After `cp -r`, git thinks that every file may have changed. Hashing them here is the fast way."""
        content = self.content(path)
        digest = hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False)
        return digest.hexdigest() == self._old[path].id


def _checked_out(repository: Path, entries: list[_TreeEntry]) -> list[bytes]:
    """Check the entries out into a temporary folder. A link's content is the name of its target."""
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        listed = os.fsencode("".join(f"100644 {entry.id}\t{entry.name}\0" for entry in entries))
        git.run_or_raise(repository, "update-index", "-z", "--index-info", stdin=listed, env=env)
        git.run_or_raise(repository, "checkout-index", "--all", f"--prefix={scratch}/files/", env=env)
        return [Path(scratch, "files", entry.name).read_bytes() for entry in entries]
