"""Giving each path from a log one spelling: normalized, and relative to the project's root."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.links import Links

PathLike = str | os.PathLike[str]
SOURCE_SUFFIX = r"\.(?:c|cc|cp|cpp|cxx|c\+\+|C|CPP|cppm|ixx|m|mm|cu|hip|cl)"
HEADER_SUFFIX = r"\.(?:[hH]|hh|hpp|hxx|h\+\+|cuh|inl|[it]pp|tcc|txx)"
C_FILE_SUFFIX = rf"(?:{SOURCE_SUFFIX}|{HEADER_SUFFIX}|\.in[co])"
_DRIVE = re.compile(r"[A-Za-z]:/")
_SOURCE = re.compile(SOURCE_SUFFIX + "$")
_C_FILE = lazy_regex(C_FILE_SUFFIX + "$")


def normalize(path: str) -> str:
    """Forward slashes, no `.` or `..` where it can be left out, and a drive letter in upper case."""
    path = posixpath.normpath(path.replace("\\", "/"))
    return path[0].upper() + path[1:] if _DRIVE.match(path) else path


def is_absolute(path: str) -> bool:
    return path.startswith("/") or _DRIVE.match(path) is not None


def joined(folder: str, name: str) -> str:
    """`os.path.join` in a tenth of the time, for the hundreds of headers that each unit reads."""
    return name if name.startswith("/") else f"{folder.removesuffix('/')}/{name}"


def folder_of(path: str) -> str:
    """A faster `os.path.dirname`, for an absolute path."""
    return path.rpartition("/")[0] or "/"


def names_a_file(path: str | None) -> bool:
    """False for no path and for the compiler's own `<command line>` and `<built-in>`."""
    return path is not None and not path.startswith("<")


def is_source(path: str) -> bool:
    return _SOURCE.search(path) is not None


def is_c_file(path: str) -> bool:
    """Whether it is a source or a header, in C, C++ or a GPU dialect of them."""
    return _C_FILE.search(path) is not None


def stem_of(path: str) -> str:
    """`a` for src/a.c, a.o and a.c.o."""
    return posixpath.basename(path.replace("\\", "/")).partition(".")[0]


class Roots:
    """The folders that paths are made relative to. The deepest one that holds a path wins."""

    def __init__(self, roots: Iterable[str] = (), top: Path | None = None) -> None:
        # Every absolute spelling of each root. A root may be a folder of the machine that wrote a log.
        self.names = tuple(dict.fromkeys(roots))
        # The real path of the project's root on this machine.
        self.top = top or Path(next(iter(self.names), os.sep))
        self._prefixes = sorted(
            {normalize(root).rstrip("/") + "/" for root in self.names}, key=len, reverse=True
        )
        self._links = Links(self.top, lambda folder: self.relative(normalize(folder)))

    def __reduce__(self) -> tuple[object, ...]:
        """Pickled without the links that it has seen, since another process may be on another machine."""
        return Roots, (self.names, self.top)

    def relative(self, path: str) -> str:
        for prefix in self._prefixes:
            if (path + "/").startswith(prefix):
                return path[len(prefix) :] or "."
        return path

    def resolve(self, spelled: str, directory: str | None = None) -> str:
        """A path that the build printed while it was in `directory`, made relative to the root."""
        if not names_a_file(spelled):
            return spelled
        path = normalize(spelled)
        if directory and not is_absolute(path):
            path = normalize(f"{directory}/{path}")
        return self.relative(path)

    def resolve_file(self, spelled: str, directory: str | None = None) -> str:
        """Like `resolve`, but a file of the project that is reached through a link gets its real name.

        Sites are named this way, so that build/modules/a.h and the include/a.h that it leads to are one.
        """
        return self.link_target(spelled, directory) or self.resolve(spelled, directory)

    def link_target(self, spelled: str, directory: str | None = None) -> str | None:
        """The real name of a project's file that is reached through a link. None for any other file."""
        target = self._links.target(*_folder_and_name(spelled, directory))
        if target is None:
            return None
        # A second --root may be a folder inside the first, and the deepest wins.
        from_deepest_root = self.relative(normalize(f"{self.top}/{target}"))
        return target if is_absolute(from_deepest_root) else from_deepest_root

    def has_links_beside(self, spelled: str, directory: str | None = None) -> bool:
        """Whether `link_target` may find one for any file in this file's folder."""
        return self._links.any_in(_folder_and_name(spelled, directory)[0])


def _folder_and_name(spelled: str, directory: str | None) -> tuple[str, str]:
    name = spelled.rpartition("/")[2]
    folder = spelled.removesuffix(name)
    return f"{directory}/{folder}" if directory and not is_absolute(folder) else folder, name
