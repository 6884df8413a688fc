"""Whether the build files show that a lane used to compile a source that has since been deleted.

They show it in two cases: the source stood in one list with sources that the lane compiles, or a wildcard
covers it together with such sources. In any other case, such as a source that was alone in its target or
under an `if`, the answer is no.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import PurePosixPath

from warnbudget.project.project import Project
from warnbudget.support.paths import is_c_file, is_source
from warnbudget.vcs.changes import Changes

_BUILD_FILE_NAMES = ("CMakeLists.txt", "meson.build", "Makefile", "GNUmakefile", "Makefile.am", "BUILD.bazel")
_BUILD_FILE_SUFFIXES = (".cmake", ".mk")
# A bracket is a word of its own, so it ends a list. Quotes, commas and backslashes only separate words.
_WORD = re.compile(r"""[()\[\]]|[^\s()\[\]"',\\]+""")
_COMMENT = re.compile(r"(?s:#\[\[.*?\]\])|#.*")
_OWN_FOLDER = re.compile(r"^\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/")
_ROOT = re.compile(r"\$\{(?:PROJECT|CMAKE)_SOURCE_DIR\}/(.*)")


class SourceLists:
    """The lists of files in the build files, before and after the changes. Paths start at the root."""

    def __init__(self, project: Project, changes: Changes, built: Collection[str]) -> None:
        self._built = set(built)
        self._unbuilt = {path for path in changes.files if is_source(path)} - self._built
        self._sources = {
            _without_suffix(path): path for path in (*self._built, *self._unbuilt, *changes.deleted)
        }
        self._before: list[list[str]] = []
        self._after: list[list[str]] = []
        for path in filter(_is_build_file, changes.files | changes.deleted):
            file = project.root / path
            content = file.read_bytes() if file.is_file() else b""
            self._before += self._lists_in(path, changes.before.get(file, content) or b"")
            self._after += self._lists_in(path, content)

    def dropped_a_source_that_exists(self) -> bool:
        before, after = (
            Counter(path for paths in lists for path in paths) for lists in (self._before, self._after)
        )
        return not self._unbuilt.isdisjoint(before - after)

    def was_built(self, deleted: str) -> bool:
        if naming := [paths for paths in self._before if deleted in paths]:
            return any(self._is_the_lanes_list(paths) for paths in naming)
        wildcards = (path for paths in self._before for path in paths if "*" in path)
        return any(self._matches_only_built(pattern, deleted) for pattern in wildcards)

    def _is_the_lanes_list(self, paths: list[str]) -> bool:
        """Whether the lane compiles this list of sources. It must compile a file that only this list has.

        With the lists `a.c win32.c` and `a.c posix.c` in two branches of an `if`, compiling a.c does not show
        which branch the lane takes.
        """
        if not self._unbuilt.isdisjoint(paths):
            return False
        others = {path for other in self._before if set(other) != set(paths) for path in other}
        return not self._built.isdisjoint(set(paths) - others)

    def _matches_only_built(self, pattern: str, deleted: str) -> bool:
        def matches(path: str) -> bool:
            return PurePosixPath(f"/{path}").match(f"/{pattern}")

        return matches(deleted) and any(map(matches, self._built)) and not any(map(matches, self._unbuilt))

    def _lists_in(self, build_file: str, content: bytes) -> Iterator[list[str]]:
        """Each run of file names that no other word interrupts."""
        words = _WORD.findall(_COMMENT.sub("", content.decode(errors="replace")))
        for is_list, run in groupby(words, lambda word: is_c_file(word) or word.endswith(".o")):
            if is_list:
                yield [self._path_of(word, posixpath.dirname(build_file)) for word in run]

    def _path_of(self, word: str, folder: str) -> str:
        """A makefile often lists a.o for a.c."""
        from_root = _ROOT.fullmatch(word)
        path = posixpath.normpath(
            from_root[1] if from_root else posixpath.join(folder, _OWN_FOLDER.sub("", word))
        )
        return self._sources.get(_without_suffix(path), path) if path.endswith(".o") else path


def _is_build_file(path: str) -> bool:
    return posixpath.basename(path) in _BUILD_FILE_NAMES or path.endswith(_BUILD_FILE_SUFFIXES)


def _without_suffix(path: str) -> str:
    return posixpath.splitext(path)[0]
