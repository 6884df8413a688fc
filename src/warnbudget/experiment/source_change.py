"""A change to the project's files, from git or from a patch, as the two sides of an experiment."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from warnbudget.experiment.file_edit import FileEdit
from warnbudget.experiment.variant import Variant, read_file
from warnbudget.source.file import SourceFile, is_c_family

_ASSEMBLY = re.compile(r"\.(?:[sS]|asm)$")
_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|CMake\w*Presets\.json|meson\.build|meson[._]options(?:\.txt)?|(?i:(?:GNU)?makefile).*"
    r"|BUILD|configure|.*\.(?:cmake|mk|in|ac|am|bazel|bzl|gn|gni|pro|pri|rsp)"
)
_NOT_BUILT = re.compile(
    r"\.(?:git|clang|editorconfig).*|(?i:readme|licen[cs]e|copying|notice|authors|changelog|news|todo)(?:\..*)?"
    r"|CODEOWNERS|.*\.(?:md|rst|adoc|pdf|log|patch|diff)"
)
# Elsewhere, such a file may be data that the build embeds in the program.
_IN_THE_DOCS = re.compile(r"/docs?/(?:[^/]+/)?[^/]+\.(?:txt|html|css|js|png|jpg|svg)$")


class ChangedFile(NamedTuple):
    """Paths are real paths. They differ for a renamed file."""

    old_path: str
    new_path: str
    # None for a file that was added, or deleted.
    old: bytes | None
    new: bytes | None

    @property
    def edit(self) -> FileEdit:
        return FileEdit(
            SourceFile(self.old_path, self.old or b""), SourceFile(self.new_path, self.new or b"")
        )

    @property
    def is_build_file(self) -> bool:
        """By its name. A build folder's own record can add others."""
        return _BUILD_FILE.fullmatch(os.path.basename(self.new_path)) is not None

    @property
    def is_outside_the_program(self) -> bool:
        """For a file that no compile reads: whether the program cannot depend on it in another way either.

        A new file, such as a log that is not ignored, matters only once some other file names it.
        """
        if is_c_family(self.new_path) or self.is_build_file or _ASSEMBLY.search(self.new_path):
            return False
        name = os.path.basename(self.new_path)
        return self.old is None or bool(_NOT_BUILT.fullmatch(name) or _IN_THE_DOCS.search(self.new_path))


@dataclass(frozen=True)
class SourceChange:
    # What each side has in place of the files on disk, by real path. None stands for no file.
    old_contents: Mapping[str, bytes | None]
    new_contents: Mapping[str, bytes | None]
    # The new path for each old one.
    renames: Mapping[str, str]

    @cached_property
    def files(self) -> list[ChangedFile]:
        return [file for file in self._files() if file.old != file.new or file.old_path != file.new_path]

    def sides(self, sources: Collection[str]) -> tuple[Variant, Variant]:
        """The variants before and after. `sources` are the real paths that the databases compile.

        A unit that one side lacks compiles an empty file there, so that all its functions count as changed.
        """
        old, new = dict(self.old_contents), dict(self.new_contents)
        for file in self.files:
            if file.new_path in sources and file.old is None:
                old[file.new_path] = b""
            elif file.old_path in sources and file.new is None:
                new[file.old_path] = b""
        # The database may have a renamed source under either name.
        old_names = {after: before for before, after in self.renames.items()}
        return Variant(old, moved_sources=old_names), Variant(new, moved_sources=self.renames)

    def _files(self) -> Iterator[ChangedFile]:
        for path in sorted({*self.old_contents, *self.new_contents}.difference(self.renames.values())):
            new_path = self.renames.get(path, path)
            yield ChangedFile(
                path, new_path, read_file(path, self.old_contents), read_file(new_path, self.new_contents)
            )
