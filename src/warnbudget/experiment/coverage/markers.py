"""Asking the compiler which text gets past its preprocessor, by putting a marker there."""

import hashlib
import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.outcome import Outcome
from warnbudget.experiment.experiment import Experiment, Outcomes
from warnbudget.experiment.lane import Lane
from warnbudget.experiment.variant import Variant
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Branch
from warnbudget.source.splice import Splice, spliced


class MarkerKind(IntEnum):
    # The start of an #if branch includes an empty header, which the compiler then lists as read.
    BRANCH = 1
    # The same in an #else that is added to an #if which has none.
    MISSING_ELSE = 2
    # A macro's argument cannot hold an #include, so it starts with a pragma that prints a warning.
    ARGUMENT = 3


class Marker(NamedTuple):
    # A real path.
    path: str
    offset: int
    kind: MarkerKind

    @classmethod
    def of_branch(cls, path: str, file: SourceFile, branch: Branch) -> "Marker":
        return cls(path, file.line_after(branch.opening.end), MarkerKind.BRANCH)

    @property
    def name(self) -> str:
        place = os.fsencode(f"{os.path.basename(self.path)}:{self.offset}:{self.kind.value}")
        return f"warnbudget-{hashlib.sha256(place).hexdigest()[:16]}"

    @property
    def header(self) -> str:
        return os.path.join(os.path.dirname(self.path), f"{self.name}.h")

    @property
    def text(self) -> str:
        if self.kind is MarkerKind.ARGUMENT:
            return f' _Pragma("GCC warning \\"{self.name}\\"") '
        include = f'#include "{self.name}.h"\n'
        return include if self.kind is MarkerKind.BRANCH else f"#else\n{include}"

    def shows_in(self, outcome: Outcome) -> bool:
        if self.kind is MarkerKind.ARGUMENT:
            return any(self.name in site.message for site in outcome.snapshot.sites)
        return self.header in outcome.reads


def reached_markers(
    experiment: Experiment,
    variant: Variant,
    outcomes: Outcomes,
    files: Mapping[str, SourceFile],
    markers: Collection[Marker],
) -> set[Marker]:
    """The markers that some pass of some unit reaches. `outcomes` are those of `variant`."""
    missing, untried = set(markers), dict(outcomes)
    # Most units of a lane take the same branches, so one unit for each lane and file goes first.
    is_first_round = True
    while True:
        paths = {marker.path for marker in missing}
        readers = [(unit, path) for unit, outcome in untried.items() for path in paths & outcome.reads]
        if not readers:
            return set(markers) - missing
        samples = {(unit.lane, path): unit for unit, path in readers}.values()
        units = samples if is_first_round else [unit for unit, _ in readers]
        for unit, outcome in experiment.compile(_marked(variant, files, missing), units).items():
            reached = {marker for marker in missing if marker.shows_in(outcome)}
            missing -= reached
            # gcc gives two warnings in one macro's call the same place, and then we see only one of them.
            if not any(marker.kind is MarkerKind.ARGUMENT for marker in reached):
                del untried[unit]
        is_first_round = False


def _marked(variant: Variant, files: Mapping[str, SourceFile], markers: Collection[Marker]) -> Variant:
    contents: dict[str, bytes] = {}
    insertions: dict[str, list[Splice]] = {}
    for marker in sorted(markers):
        insertion = Splice(marker.path, marker.offset, marker.offset, marker.text.encode())
        insertions.setdefault(marker.path, []).append(insertion)
        if marker.kind is not MarkerKind.ARGUMENT:
            # gcc takes two headers with the same text for one.
            contents[marker.header] = f"/* {marker.name} */\n".encode()
    contents |= {path: spliced(files[path].data, splices) for path, splices in insertions.items()}

    def with_warnings(lane: Lane) -> CompileOverrides:
        own = variant.overrides(lane)
        extra = ("-W#pragma-messages",) if lane.compiler.family == "clang" else ()
        return replace(own, without=own.without | {"-w"}, extra=(*own.extra, *extra))

    return replace(variant.with_contents(contents), overrides=with_warnings)
