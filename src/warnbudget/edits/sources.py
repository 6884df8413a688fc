"""The user's files: reading each once, and telling which may be edited."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from warnbudget.compile.command.build_folder import is_build_folder
from warnbudget.source.file import SourceFile
from warnbudget.support import files
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.paths import Roots
from warnbudget.support.patterns import Patterns
from warnbudget.vcs import git

MOST_BYTES = 256 << 20
_SAYS_GENERATED = re.compile(
    rb"@generated|do not (?:edit|modify)|(?:auto(?:matically)?|machine)[- ]?generated"
    rb"|(?:^\W*|(?:file|code|header|source)(?: is| was| has been)? )generated (?:by|from|with|automatically)"
    rb"|" + GENERATED_MARK.encode(),
    re.I | re.M,
)


class Sources:
    """Every method takes a path from the root, as a site has it, or an absolute one."""

    def __init__(
        self,
        roots: Roots,
        ignore: Iterable[str] = (),
        build_folders: Iterable[Path] = (),
    ) -> None:
        """`ignore` has the budget's patterns of that name."""
        self.roots = list(dict.fromkeys(Path(os.path.realpath(name)) for name in roots.names))
        self.root = roots.top
        self._ignored = Patterns(ignore)
        self.build_folders = {Path(os.path.realpath(folder)) for folder in build_folders}
        self._texts: dict[str, SourceFile] = {}
        self._files_named = cache(self._find)
        self.name = cache(self._name)
        self.is_in_root = cache(self._is_in_root)
        self.refusal = cache(self._refusal)

    def file(self, path: str) -> str:
        """The real, absolute path."""
        return self._files_named(path)[0]

    def _name(self, path: str) -> str:
        """The file's path from the root, with links resolved. Absolute if it is outside the root."""
        file = Path(self.file(path))
        names = [file.relative_to(root).as_posix() for root in self.roots if root in file.parents]
        return min((name for name in names if self.file(name) == str(file)), key=len, default=str(file))

    def _is_in_root(self, path: str) -> bool:
        return not os.path.isabs(self.name(path))

    def text(self, path: str) -> SourceFile:
        file = self.file(path)
        if file not in self._texts:
            self._texts[file] = SourceFile(
                self.name(file), files.read_bytes(Path(file), MOST_BYTES, "a source file")
            )
        return self._texts[file]

    def read(self, path: str) -> bytes:
        """The bytes that the file had when it was first read."""
        return self.text(path).data

    def changed(self, among: Iterable[str]) -> set[str]:
        """Those of these real paths that we have read, and that someone has changed since."""
        return {
            file
            for file in self._texts.keys() & among
            if not os.path.isfile(file) or Path(file).read_bytes() != self.read(file)
        }

    def updates(self, contents: Mapping[str, bytes]) -> list[files.FileUpdate]:
        """New contents by real path, for `files.write_all`. That refuses a file which changed meanwhile."""
        return [files.FileUpdate(Path(file), new, self.read(file)) for file, new in sorted(contents.items())]

    def _find(self, path: str) -> list[str]:
        places = [os.path.realpath(root / path) for root in self.roots]
        return list(dict.fromkeys(filter(os.path.isfile, places))) or places[:1]

    def _refusal(self, path: str) -> str | None:
        """Why the file must not be edited, as words to follow "the file", or None if it may be."""
        file = Path(self.file(path))
        root = next((root for root in self.roots if root in file.parents), None)
        if root is None or not file.is_file():
            return "is outside the root"
        if len(self._files_named(path)) > 1:
            return "has the same name under two roots"
        if self._ignored.match(path) or self._ignored.match(self.name(path)):
            return "is ignored by the budget"
        if self._is_generated(file, root):
            return "is generated"
        if git.is_ignored(file):
            return "is ignored by git"
        return None if _is_writable(file) else "is read-only"

    def _is_generated(self, file: Path, root: Path) -> bool:
        folders = [folder for folder in file.parents if root in folder.parents]
        if any(folder in self.build_folders or is_build_folder(folder) for folder in folders):
            return True
        text = self.text(str(file))
        says_so = _SAYS_GENERATED.search(text.opening_comments[:8192].encode("latin-1"))
        return bool(says_so) or text.sets_line_numbers or git.is_generated(file)


def _is_writable(file: Path) -> bool:
    # The system lets root write anything, so the file's own mode is asked too.
    return bool(file.stat().st_mode & 0o222) and os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)
