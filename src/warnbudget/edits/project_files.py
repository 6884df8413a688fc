"""The project's own files, and the pragmas in them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from warnbudget.compile.command.build_folder import is_build_folder
from warnbudget.edits.sources import MOST_BYTES, Sources
from warnbudget.source.file import SourceFile, is_c_family
from warnbudget.source.pragmas import Pragma, find_macros, find_pragmas
from warnbudget.source.splice import Splice, spliced
from warnbudget.support.files import GENERATED_MARK, is_generated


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
        if (is_c_family(path) or path in compiled) and os.path.getsize(path) <= MOST_BYTES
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
    headers = (Path(path) for path in paths if is_c_family(path) and is_generated(Path(path)))
    return {flag for header in headers for flag in re.findall(r'"(-W[^"]+)"', header.read_text("latin-1"))}


def disarmed(
    pragmas: Iterable[Pragma], sources: Sources, number: Callable[[Pragma], int] = lambda pragma: 0
) -> dict[str, bytes]:
    """The contents of these pragmas' files, by real path, with each one turned off by its `mask`."""
    masks: dict[tuple[str, bytes], set[Splice]] = {}
    for pragma in pragmas:
        file = sources.file(pragma.file.path), pragma.file.data
        masks.setdefault(file, set()).add(pragma.mask(number(pragma)))
    return {path: spliced(data, sorted(splices)) for (path, data), splices in masks.items()}
