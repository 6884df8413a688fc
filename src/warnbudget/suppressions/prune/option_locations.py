"""Where the build files declare each -Wno-x."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from warnbudget.model import flags
from warnbudget.support.files import is_generated
from warnbudget.suppressions.prune.findings import BuildFileLine, FlagFinding

_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|CMake(?:User)?Presets\.json|meson\.build|configure\.ac|BUILD(?:\.bazel)?"
    r"|(?:GNU)?[Mm]akefile(?:\..+)?|.+\.(?:cmake|mk|mak|make|am|m4|rsp|bzl)"
)
_OPTION = re.compile(rf"(?<![\w=])-Wno-(?!error){flags.NAME}")
_COMMENT = re.compile(r"(?:^|(?<=[\s)]))#.*")


class OptionLocations:
    def __init__(
        self, paths: Iterable[str], build_folders: Iterable[Path], name_of: Callable[[str], str]
    ) -> None:
        self._name_of = name_of
        self._in_text: dict[str, list[BuildFileLine]] = {}
        for path in filter(_is_hand_written_build_file, map(Path, paths)):
            for number, line in enumerate(_lines(path), 1):
                for flag in _flags_in(line):
                    self._in_text.setdefault(flag, []).append(BuildFileLine(name_of(str(path)), number))
        self._recorded_by_cmake: dict[str, set[BuildFileLine]] = {}
        for flag, place in (found for folder in build_folders for found in self._from_cmake(folder)):
            self._recorded_by_cmake.setdefault(flag, set()).add(place)

    def added_to(self, finding: FlagFinding) -> FlagFinding:
        """The finding with the places where its option is declared."""
        flag = finding.flag
        places = self._recorded_by_cmake.get(flag) or set(self._in_text.get(flag, ()))
        if not (finding.in_commands and places):
            return finding
        return replace(
            finding, declared_at=tuple(sorted(places)), text_match=flag not in self._recorded_by_cmake
        )

    def _from_cmake(self, build: Path) -> Iterator[tuple[str, BuildFileLine]]:
        """CMake records the command behind each option, if an IDE or the user asked for its code model."""
        reply = build / ".cmake/api/v1/reply"
        try:
            tops = [
                json.loads(file.read_bytes())["paths"]["source"] for file in reply.glob("codemodel-v2-*.json")
            ]
            targets = (json.loads(file.read_bytes()) for file in reply.glob("target-*.json"))
            for flag, name, first in {found for target in targets for found in _commands_behind(target)}:
                path = Path(tops[0], name)
                if line := _line_in_command(_lines(path), first, flag):
                    yield flag, BuildFileLine(self._name_of(str(path)), line)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return  # The matches in the text are used instead.


def _commands_behind(target: dict[str, Any]) -> Iterator[tuple[str, str, int]]:
    """Each flag that a target of the code model silences, with the file and line of the command that does."""
    for group in target.get("compileGroups", ()):
        for fragment in group.get("compileCommandFragments", ()):
            for flag in _flags_in(fragment["fragment"]) if "backtrace" in fragment else ():
                graph = target["backtraceGraph"]
                node = graph["nodes"][fragment["backtrace"]]
                yield flag, graph["files"][node["file"]], node["line"]


def _line_in_command(lines: Sequence[str], first: int, flag: str) -> int | None:
    """The option's line in the CMake command that starts at `first`. None if it comes from a variable."""
    depth = 0
    for number, line in enumerate(lines[first - 1 :], first):
        if flag in _flags_in(line):
            return number
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            break
    return None


def _is_hand_written_build_file(path: Path) -> bool:
    if not _BUILD_FILE.fullmatch(path.name) or is_generated(path):
        return False
    # automake makes Makefile.in from Makefile.am, and configure makes Makefile from that.
    inputs = {"Makefile": (".am", ".in"), "Makefile.in": (".am",)}.get(path.name, ())
    return not any(path.with_suffix(suffix).exists() for suffix in inputs)


def _lines(path: Path) -> list[str]:
    return [
        _COMMENT.sub("", line) for line in path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    ]


def _flags_in(text: str) -> set[str]:
    return set(map(flags.canonical, _OPTION.findall(text.replace("\\#", "#"))))
