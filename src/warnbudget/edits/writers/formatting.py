"""Running the project's clang-format on the lines that edits changed."""

import os
import re
import shutil
import subprocess
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from warnbudget.edits.writers.request import Replacement
from warnbudget.model.site import FixIt
from warnbudget.source.file import SourceFile

_STYLE_FILES = (".clang-format", "_clang-format")
_TIMEOUT_SECONDS = 60


class ClangFormat:
    """Make one for each run: it looks for the program once."""

    def __init__(self) -> None:
        # Why some file was not formatted.
        self.remarks: list[str] = []

    def edits(self, real_path: str, edited: SourceFile, lines: list[range]) -> FixIt | None:
        """The changes of white space that these lines of `edited` need, if any."""
        styles = (folder / name for folder in Path(real_path).parents for name in _STYLE_FILES)
        if not (lines and any(style.is_file() for style in styles)):
            return None
        edits = [
            edited.edit(start, end, text)
            for start, end, text in self._replacements(real_path, edited.data, lines)
            # clang-format can also reflow comments, split strings and add braces. Those are not layout.
            if not (edited.code[start:end] + edited.text[start:end] + text).strip()
        ]
        return FixIt(tuple(edits)) if edits else None

    def _replacements(self, path: str, data: bytes, ranges: list[range]) -> list[Replacement]:
        if self._program is None:
            self._remark("the project has a .clang-format, but clang-format is not on PATH")
            return []
        command = [
            self._program,
            "--style=file",
            "--sort-includes=false",
            "--output-replacements-xml",
            f"--assume-filename={path}",
            *(f"--lines={lines[0]}:{lines[-1]}" for lines in ranges),
        ]
        try:
            done = subprocess.run(
                command, input=data, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True
            )
            # It prints nothing for a file that .clang-format-ignore names.
            answer = ElementTree.fromstring(done.stdout.decode("latin-1") or "<none/>")
        except subprocess.CalledProcessError as error:
            first_line = os.fsdecode(error.stderr).partition("\n")[0]
            self._remark(f"{Path(self._program).name} failed ({first_line})")
            return []
        except (OSError, subprocess.TimeoutExpired, ElementTree.ParseError) as error:
            self._remark(f"{Path(self._program).name} failed ({type(error).__name__})")
            return []
        replacements = []
        for element in answer.iter("replacement"):
            start = int(element.attrib["offset"])
            replacements.append(Replacement(start, start + int(element.attrib["length"]), element.text or ""))
        return replacements

    def _remark(self, cause: str) -> None:
        remark = f"{cause}, so the changed lines were not formatted"
        if remark not in self.remarks:
            self.remarks.append(remark)

    @cached_property
    def _program(self) -> str | None:
        """`clang-format`, or else the newest one with a version in its name, such as `clang-format-19`."""
        versions = {
            int(found[1])
            for folder in os.get_exec_path()
            for program in Path(folder).glob("clang-format-*")
            if (found := re.fullmatch(r"clang-format-(\d+)", program.name))
        }
        names = ["clang-format", *(f"clang-format-{version}" for version in sorted(versions, reverse=True))]
        return next(filter(None, map(shutil.which, names)), None)
