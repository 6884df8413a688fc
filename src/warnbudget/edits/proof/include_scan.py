"""Which files a unit may read, when no compiler can tell us: it does not compile, or it is nvcc's."""

import os
import posixpath
import re
from functools import cached_property

from warnbudget.compile.command.database import Entry
from warnbudget.edits.sources import Sources
from warnbudget.support.paths import is_source

_INCLUDED_NAME = re.compile(r'\s*[<"]([^>"]+)[>"]')


class IncludeScan:
    """It errs towards yes: it follows the #include lines of every #if branch, to every file of that name."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._scanned: dict[Entry, tuple[set[str], bool]] = {}

    def may_read(self, entry: Entry, file: str) -> bool:
        """`file` is a real path."""
        if entry not in self._scanned:
            self._scanned[entry] = self._scan(entry)
        files, may_read_any_header = self._scanned[entry]
        return file in files or (may_read_any_header and not is_source(file))

    def included_by(self, file: str) -> set[str]:
        """The real paths of this file, and of those that it may include, directly or not."""
        return self._follow_includes({file})[0]

    def _scan(self, entry: Entry) -> tuple[set[str], bool]:
        """The files that were found, and whether there may be others, as after `#include SOME_MACRO`."""
        source = os.path.realpath(entry.file)
        if not os.path.isfile(source):
            return set(), True
        # An option can name a header too. The option table lacks nvcc's own, so any word may be one.
        named = [word.rpartition("=")[2].removeprefix("-include") for word in entry.arguments]
        headers = (file for name in named if not is_source(name) for file in self._files_named(name))
        return self._follow_includes({source, *headers})

    def _follow_includes(self, found: set[str]) -> tuple[set[str], bool]:
        waiting, is_unsure = list(found), False
        while waiting:
            for directive in self._sources.text(waiting.pop()).directives:
                if not (directive.is_include or directive.name == "embed"):
                    continue
                if name := _INCLUDED_NAME.match(directive.text):
                    fresh = set(self._files_named(os.fsdecode(name[1].encode("latin-1")))) - found
                    found |= fresh
                    waiting += fresh
                else:
                    is_unsure = True
        return found, is_unsure

    def _files_named(self, spelled: str) -> list[str]:
        return self._by_name.get(posixpath.basename(spelled.replace("\\", "/")), [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Build folders and links count here, since a generated header can include the project's own."""
        by_name: dict[str, list[str]] = {}
        for top in {*self._sources.roots, *self._sources.build_folders}:
            for folder, subfolders, names in os.walk(top):
                subfolders[:] = [name for name in subfolders if name != ".git"]
                for name in names:
                    path = os.path.join(folder, name)
                    if not name.endswith((".o", ".obj", ".pch", ".gch")) and os.path.isfile(path):
                        by_name.setdefault(name, []).append(os.path.realpath(path))
        return by_name
