"""Compiling other contents in place of the user's files, on any compiler, without touching those files.

gcc has no overlay option, and clang's cannot take a file away. So the compiler runs in a scratch copy of the
file system that is made of symbolic links, except for the folders on the way to what it reads.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from warnbudget.compile.cache.file_view import Tree

_PATH_IN_OPTION = re.compile(
    r"^(|-I|-i(?:system|quote|dirafter|nclude|macros)|-Wp,-I"
    r"|--(?:include[\w-]*|config|warning-suppression-mappings)=|-?-specs=|-f[\w-]+(?:list|prefix-map)=)/"
)
# An absolute path in an #include, as CMake's unity and precompiled sources have, or in a file of options.
_PATH_IN_FILE = re.compile(rb"""^([ \t]*(?:#[ \t]*include[ \t]*["<]|src:|-I|-isystem[ \t]*))/""", re.M)


class SymlinkOverlay:
    def __init__(self, top: Path, tree: Tree, system_folders: Iterable[str]) -> None:
        # A compiler ignores `-I/usr/include`, and would not know a copy of it for the same folder.
        self._system_folders = set(map(os.path.realpath, system_folders))
        self._top, self._tree = os.path.realpath(top), tree
        self._opened: set[str] = set()
        self._checked: set[str] = set()
        self._scratch = str(top.parent)
        self._open(os.sep)
        for path, data in tree.contents.items():
            self._put(path, data)

    def inside(self, path: str) -> str:
        return self._top + path

    def outside(self, text: str) -> str:
        return text.replace(self._top + "/", "/").replace(self._top, "/")

    def arguments(self, words: Sequence[str]) -> list[str]:
        def move(word: str) -> str:
            found = _PATH_IN_OPTION.match(word)
            path = word[found.end(1) :] if found else ""
            if (
                not found
                or path.startswith(self._scratch)
                or self._tree.real[path.rstrip("/")] in self._system_folders
            ):
                return word
            return found[1] + self.inside(path)

        # So that __FILE__ is what it would be outside.
        return [f"-fmacro-prefix-map={self._top}/=/", *map(move, words)]

    def enter(self, folder: str) -> bool:
        """Copy each folder on the way, or `..` and links would lead out. True if one was not yet copied."""
        known, at = len(self._opened), os.sep
        for name in folder.split(os.sep):
            at = os.path.realpath(os.path.join(at, name))
            self._open(at)
        return len(self._opened) > known

    def adapt(self, reads: Iterable[str]) -> bool:
        """Close the ways out of the mirror that these files offer. True if the compile must be run again."""
        opened = leads_out = rewritten = False
        for path in {self.outside(each) for each in reads if each.startswith(self._top)} - self._checked:
            self._checked.add(path)
            data = self._tree.read(path)
            if data is not None:
                real = self._tree.real[path]
                opened |= self.enter(os.path.dirname(path)) | self.enter(os.path.dirname(real))
                leads_out |= b"../" in data or real != path
                if real not in self._tree.contents and _PATH_IN_FILE.search(data):
                    self._put(real, data)
                    rewritten = True
        return rewritten or (opened and leads_out)

    def escaped(self, reads: Iterable[str]) -> str | None:
        """A file that the compiler read from the user's tree, although it has other contents here."""
        real = (
            os.path.realpath(path)
            for path in reads
            if self._tree.real[self.outside(path)] in self._tree.contents
        )
        return next((path for path in real if path in self._tree.contents), None)

    def _open(self, folder: str) -> None:
        """`folder` is a real path. Its copy holds a link for each thing in it."""
        if folder in self._opened:
            return
        if folder != os.sep:
            self._open(os.path.dirname(folder))
        copy = Path(self.inside(folder))
        copy.unlink(missing_ok=True)
        copy.mkdir()
        self._opened.add(folder)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            for item in list(os.scandir(folder)):
                target = self.inside(os.path.realpath(item.path)) if item.is_symlink() else item.path
                os.symlink(target, os.path.join(copy, item.name))

    def _put(self, path: str, data: bytes | None) -> None:
        self._open(os.path.dirname(path))
        if path in self._opened:
            return
        copy = Path(self.inside(path))
        copy.unlink(missing_ok=True)
        if data is not None:
            with copy.open("xb") as stream:  # Never through a link, which would write in the user's tree.
                stream.write(_PATH_IN_FILE.sub(lambda found: found[1] + os.fsencode(self._top) + b"/", data))
