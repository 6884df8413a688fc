"""Compiling edited contents in place of the user's files, on any compiler, without touching those files.

gcc has no overlay option, and clang's cannot take a file away. So the compiler runs in a scratch copy of the
file system. Only the folders on the way to an edited file are real there; all else is a link to the original.
A `..`, a link or an absolute #include can lead back out of the copy. We close each such way when we see it.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from warnbudget.compile.cache.file_view import FileView
from warnbudget.compile.cache.includes import IncludeScanner
from warnbudget.compile.command.arguments import Argument, parse_arguments, words_of
from warnbudget.compile.command.driver import INCLUDE_PATH_VARIABLES
from warnbudget.compile.run.process import Environment, environment
from warnbudget.model.option_table import Trait
from warnbudget.support.lazy_regex import lazy_regex

# An absolute path in an #include, as CMake's unity and precompiled sources have, or in a file of options.
_PATH_IN_FILE = lazy_regex(rb"""^([ \t]*(?:#[ \t]*include[ \t]*["<]|src:|-I|-isystem[ \t]*))/""", re.M)


class SymlinkOverlay:
    def __init__(
        self, top: Path, view: FileView, scanner: IncludeScanner, system_folders: Iterable[str]
    ) -> None:
        self.top, self._view, self._scanner = os.path.realpath(top), view, scanner
        # System folders such as /usr/include stay out of the overlay. The compiler would take a copy for an
        # ordinary folder, and print the warnings that it hides in system headers.
        self._system_folders = set(map(os.path.realpath, system_folders))
        self._scratch = str(top.parent)
        self._copied_folders: set[str] = set()
        self._checked_files: set[str] = set()
        # If so, a lookup that leaves the copy can miss the new file, and yet read no edited one.
        self.adds_files = any(not os.path.lexists(path) for path in view.contents)
        self._copy_folder(os.sep)
        for path, data in view.contents.items():
            if data is not None or os.path.lexists(path):
                self._put(path, data)

    def inside(self, path: str) -> str:
        return self.top + path

    def outside(self, text: str) -> str:
        return text.replace(self.top + "/", "/").replace(self.top, "/")

    def words(self, words: Sequence[str]) -> list[str]:
        """The command with its absolute paths moved into the copy."""
        keeps_file_macro = f"-fmacro-prefix-map={self.top}/=/"
        return [keeps_file_macro, *words_of(map(self._moved_argument, parse_arguments(words)))]

    def variables(self, env: Environment) -> Environment:
        """The same for CPATH and its relatives."""
        values = environment(env)
        paths = ((name, values[name].split(os.pathsep)) for name in INCLUDE_PATH_VARIABLES if name in values)
        return [*env, *((name, os.pathsep.join(map(self._moved, folders))) for name, folders in paths)]

    def enter(self, folder: str) -> bool:
        """Copy each folder on the way to this one. True if one was not yet copied."""
        known, real = len(self._copied_folders), os.sep
        for name in folder.split(os.sep):
            real = os.path.realpath(os.path.join(real, name))
            if not self._view.is_folder[real]:
                break  # A copy of a missing folder would hide its -Wmissing-include-dirs warning.
            self._copy_folder(real)
        return len(self._copied_folders) > known

    def close_exits(self, paths: Iterable[str], are_options: bool = False) -> bool:
        """Keep a compiler that reads these files inside the copy. True if that changed the copy."""
        changed = False
        for path in set(paths) - self._checked_files:
            self._checked_files.add(path)
            if not self._view.exists(path):
                continue
            real, names = self._view.real[path], self._scanner.includes(self._view, path).names
            if real != path or (self.adds_files and any(".." in name for name in names)):
                changed |= self.enter(os.path.dirname(path)) | self.enter(os.path.dirname(real))
            if (are_options or any(map(os.path.isabs, names))) and real not in self._view.contents:
                data = self._view.read(path) or b""
                if _PATH_IN_FILE.search(data):
                    self._put(real, data)
                    changed = True
        return changed

    def missed_edit(self, reads: Iterable[str]) -> str | None:
        """An edited file that the compiler read from the user's tree all the same."""
        real = (os.path.realpath(path) for path in reads if self._view.is_edited(self.outside(path)))
        return next((path for path in real if path in self._view.contents), None)

    def _moved_argument(self, argument: Argument) -> Argument:
        if argument.is_input:
            return argument._replace(words=(self._moved(argument.option),))
        return argument.with_value(self._moved(argument.value)) if argument.has(Trait.PATH) else argument

    def _moved(self, path: str) -> str:
        if not path.startswith("/") or path.startswith(self._scratch) or path == os.devnull:
            return path
        is_system_folder = self._system_folders and os.path.realpath(path) in self._system_folders
        return path if is_system_folder else self.inside(path)

    def _copy_folder(self, folder: str) -> None:
        """`folder` is a real path. Its copy holds a link for each thing in it."""
        if folder in self._copied_folders:
            return
        if folder != os.sep:
            self._copy_folder(os.path.dirname(folder))
        copy = Path(self.inside(folder))
        copy.unlink(missing_ok=True)
        copy.mkdir()
        self._copied_folders.add(folder)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            for item in list(os.scandir(folder)):
                target = self.inside(os.path.realpath(item.path)) if item.is_symlink() else item.path
                os.symlink(target, f"{copy}/{item.name}")

    def _put(self, path: str, data: bytes | None) -> None:
        self._copy_folder(os.path.dirname(path))
        if path in self._copied_folders:
            return
        copy = Path(self.inside(path))
        copy.unlink(missing_ok=True)
        if data is not None:
            with copy.open("xb") as stream:  # Never through a link, which would write in the user's tree.
                stream.write(_PATH_IN_FILE.sub(lambda found: found[1] + os.fsencode(self.top) + b"/", data))
