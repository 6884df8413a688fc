"""The project's own files, and the pragmas in them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from warnbudget.compile.command.build_folder import is_build_folder
from warnbudget.edits.sources import MOST_BYTES, Sources
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import Pragma, find_macros, find_pragmas
from warnbudget.support.files import GENERATED_MARK, is_generated
from warnbudget.support.paths import C_FILE_SUFFIX

_C_FAMILY = re.compile(rf"(?:{C_FILE_SUFFIX}|\.def)$")


def files_under(
    tops: Iterable[str | os.PathLike[str]], build_folders: Collection[Path] = ()
) -> Iterator[str]:
    """The real path of each file. Hidden folders, build folders and links are left out."""
    for top in dict.fromkeys(map(os.path.realpath, tops)):
        for folder, folders, names in os.walk(top):
            inner = (Path(folder, name) for name in sorted(folders) if not name.startswith("."))
            folders[:] = [path.name for path in inner if not (path in build_folders or is_build_folder(path))]
            for path in (Path(folder, name) for name in sorted(names)):
                if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK):
                    yield str(path)


def pragmas_in(paths: Iterable[str], sources: Sources, compiled: Collection[str] = ()) -> list[Pragma]:
    """The diagnostic pragmas of C-family files and of those in `compiled`, but not of generated headers."""
    paths = [
        path
        for path in dict.fromkeys(paths)
        if (_C_FAMILY.search(path) or path in compiled) and os.path.getsize(path) <= MOST_BYTES
    ]

    def mentioning(*words: str) -> list[SourceFile]:
        """The files that have one of the words. Only those stay in memory."""
        pattern = re.compile("|".join(words).encode())
        found = (
            SourceFile(sources.name(path), sources.read(path))
            for path in paths
            if pattern.search(Path(path).read_bytes())
        )
        return [file for file in found if GENERATED_MARK.encode() not in file.data[:200]]

    # A macro that wraps _Pragma may be defined in a file that never says "diagnostic".
    files = mentioning("diagnostic", "_Pragma")
    if macros := find_macros(files):
        files = mentioning("diagnostic", *macros)
    return [pragma for file in files for pragma in find_pragmas(file, macros)]


def flags_in_generated_headers(paths: Iterable[str]) -> set[str]:
    """The flags that the headers written by `suppress` name."""
    headers = (Path(path) for path in paths if _C_FAMILY.search(path) and is_generated(Path(path)))
    return {flag for header in headers for flag in re.findall(r'"(-W[^"]+)"', header.read_text("latin-1"))}


def disarmed(
    pragmas: Iterable[Pragma], sources: Sources, number: Callable[[Pragma], int] = lambda pragma: 0
) -> dict[str, bytes]:
    """The files of these pragmas, with a number in place of each one's flag.

    That turns a pragma off even if a macro makes it, and moves no other text. A compiler that meets the
    pragma then warns of an unknown flag, which shows that it is in use.
    """
    contents: dict[str, bytearray] = {}
    for pragma in sorted(pragmas, key=lambda pragma: -pragma.start):
        start, end = pragma.name_span or (0, 0)
        data = contents.setdefault(sources.file(pragma.file.path), bytearray(pragma.file.data))
        data[start:end] = str(number(pragma)).zfill(end - start).encode()
    return {file: bytes(data) for file, data in contents.items()}
