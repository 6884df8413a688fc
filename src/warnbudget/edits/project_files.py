"""The project's own files, and the pragmas in them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from warnbudget.edits.sources import MOST_BYTES, Sources, is_configured
from warnbudget.source.directives import SourceFile
from warnbudget.source.pragmas import Pragma, find_macros, find_pragmas
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.paths import C_FILE_SUFFIX

_C_FAMILY = re.compile(rf"(?:{C_FILE_SUFFIX}|\.def)$")


def files_under(
    tops: Iterable[str | os.PathLike[str]], build_folders: Collection[Path] = ()
) -> Iterator[str]:
    """Real paths, without hidden folders, build folders and links."""
    for top in dict.fromkeys(map(os.path.realpath, tops)):
        for folder, folders, names in os.walk(top):
            inner = (Path(folder, each) for each in sorted(folders) if not each.startswith("."))
            folders[:] = [each.name for each in inner if not (each in build_folders or is_configured(each))]
            for path in (Path(folder, name) for name in sorted(names)):
                if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK):
                    yield str(path)


def pragmas_in(paths: Iterable[str], sources: Sources, compiled: Collection[str] = ()) -> list[Pragma]:
    """Those of C-family files, and of any other that a compiler read. Our generated headers are left out."""
    paths = [
        path
        for path in dict.fromkeys(paths)
        if (_C_FAMILY.search(path) or path in compiled) and os.path.getsize(path) <= MOST_BYTES
    ]

    def mentioning(*words: str) -> list[SourceFile]:
        """Only these are kept in memory."""
        pattern = re.compile("|".join(words).encode())
        found = (
            SourceFile(sources.name(path), sources.read(path))
            for path in paths
            if pattern.search(Path(path).read_bytes())
        )
        return [file for file in found if GENERATED_MARK.encode() not in file.data[:200]]

    files = mentioning("diagnostic")
    if macros := find_macros(files):
        files = mentioning("diagnostic", *macros)
    return [pragma for file in files for pragma in find_pragmas(file, macros)]


def disarmed(
    pragmas: Iterable[Pragma], sources: Sources, number: Callable[[Pragma], int] = lambda pragma: 0
) -> dict[str, bytes]:
    """The files of these pragmas, with a number in place of each one's flag.

    That works whatever macros make the pragma, moves nothing else, and makes a compiler that meets it say so.
    """
    contents: dict[str, bytearray] = {}
    for pragma in sorted(pragmas, key=lambda each: -each.start):
        start, end = pragma.name_span or (0, 0)
        data = contents.setdefault(sources.file(pragma.file.path), bytearray(pragma.file.data))
        data[start:end] = str(number(pragma)).zfill(end - start).encode()
    return {file: bytes(data) for file, data in contents.items()}
