"""The sources as they would be with some changes, and the way back from a place in them to the disk."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from warnbudget.edits.change import Change
from warnbudget.edits.sources import Sources
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Diagnostic, Edit
from warnbudget.source.splice import Splice
from warnbudget.source.text import Text


class Origin(NamedTuple):
    """A place in a file as it is on disk, which no edit shifts."""

    file: str
    offset: int


class Draft:
    def __init__(self, sources: Sources, changes: Iterable[Change] = ()) -> None:
        """A change comes after those that it rewrites, and overlaps no other."""
        self.sources, self.changes = sources, tuple(changes)
        rewritten = {splice for change in self.changes for splice in change.rewrites}
        by_file: dict[str, set[Splice]] = {}
        for splice in (each for change in self.changes for each in change.splices if each not in rewritten):
            by_file.setdefault(sources.file(splice.path), set()).add(splice)
        self._edited = {file: _Edited(sources.text(file), each) for file, each in by_file.items()}

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """The new bytes of each edited file, by its real path."""
        return {file: edited.text.data for file, edited in self._edited.items()}

    def text(self, path: str) -> Text:
        return self._file(path).text

    def reaching(self, files: Container[str]) -> list[Change]:
        """The changes that a unit sees if it reads these."""
        file = self.sources.file
        return [each for each in self.changes if any(file(splice.path) in files for splice in each.splices)]

    def origin(self, diagnostic: Diagnostic, compiler: Compiler, files: frozenset[str]) -> Origin | None:
        """Where it was before any change, or the start of the splice that it is in.

        None unless it is in one of `files`: after a `#line`, a compiler can name any file.
        """
        path, line = diagnostic.path, diagnostic.line
        if path is None or line is None or self.sources.file(path) not in files:
            return None
        edited = self._file(path)
        offset = edited.text.offset_of_warning(line, diagnostic.column or 1, compiler)
        return None if offset is None else Origin(self.sources.file(path), edited.original_offset(offset))

    def change_at(self, origin: Origin) -> Change | None:
        """The last change to edit this place, or the text right beside it."""
        splice = self._splice_at(origin)
        return splice and self._owners[splice]

    def spot(self, origin: Origin) -> Hashable:
        """What stays the same about a place. A change can move text among its splices, so those are one."""
        change = self.change_at(origin)
        while change and change.rewrites:
            change = self._owners[min(change.rewrites)]
        return change or origin

    def change_for(self, edits: Sequence[Edit], compiler: Compiler | None = None) -> Change | None:
        """Edits to this draft as one more change. None if they do not fit the text or each other."""
        by_path: dict[str, list[Splice]] = {}
        for edit in dict.fromkeys(edits):
            path, text = self.sources.name(edit.path), self.text(edit.path)
            start = text.offset(edit.line, edit.column, compiler)
            end = text.offset(edit.end_line, edit.end_column, compiler)
            if start is None or end is None or end < start:
                return None
            new = edit.text.encode(errors="surrogateescape")
            new = re.sub(rb"\r?\n", text.line_ending_at(start), new)
            by_path.setdefault(path, []).append(Splice(path, start, end, new))
        splices: list[Splice] = []
        rewrites: set[Splice] = set()
        for path, wanted in sorted(by_path.items()):
            wanted.sort(key=lambda splice: (splice.start, splice.end))
            if any(one.end > other.start for one, other in pairwise(wanted)):
                return None
            for splice, earlier in self._file(path).rebased(wanted):
                splices.append(splice)
                rewrites.update(earlier)
        # A splice that rewrites itself would vanish.
        return Change(tuple(splices), frozenset(rewrites)) if rewrites.isdisjoint(splices) else None

    def _file(self, path: str) -> "_Edited":
        file = self.sources.file(path)
        return self._edited.get(file) or _Edited(self.sources.text(file), ())

    def _splice_at(self, origin: Origin) -> Splice | None:
        edited = self._edited.get(origin.file)
        return edited.splice_at(origin.offset) if edited else None

    @cached_property
    def _owners(self) -> dict[Splice, Change]:
        return {splice: change for change in self.changes for splice in change.splices}


class _Edited:
    """One file with its splices made."""

    def __init__(self, original: Text, splices: Iterable[Splice]) -> None:
        self._splices = sorted(splices, key=lambda each: each[1:])
        self.text = Text(_spliced(original.data, self._splices)) if self._splices else original
        # How much the text has grown before each splice, and after the last.
        self._growth = [0, *accumulate(len(each.text) - (each.end - each.start) for each in self._splices)]
        self._starts = [each.start + grown for each, grown in zip(self._splices, self._growth, strict=False)]
        self._ends = [start + len(each.text) for each, start in zip(self._splices, self._starts, strict=True)]

    def original_offset(self, offset: int) -> int:
        index = bisect_right(self._ends, offset)
        is_inside = index < len(self._splices) and self._starts[index] <= offset
        return self._splices[index].start if is_inside else offset - self._growth[index]

    def splice_at(self, original_offset: int) -> Splice | None:
        index = bisect_right(self._splices, original_offset, key=lambda each: each.start) - 1
        return self._splices[index] if index >= 0 and original_offset <= self._splices[index].end else None

    def rebased(self, wanted: Sequence[Splice]) -> Iterable[tuple[Splice, list[Splice]]]:
        """Splices of the edited text as splices of the original, each with those that it swallows."""
        runs: list[tuple[int, int, list[Splice]]] = []
        for splice in wanted:
            touched = self._touching(splice.start, splice.end)
            start = min([splice.start, *self._starts[touched]])
            end, members = max([splice.end, *self._ends[touched]]), [splice]
            if runs and runs[-1][1] >= start:
                start, _, earlier = runs.pop()
                members = [*earlier, splice]
            runs.append((start, end, members))
        for start, end, members in runs:
            touched = self._touching(start, end)
            text = _spliced(self.text.data, members, start, end)
            before, after = self._growth[touched.start], self._growth[touched.stop]
            yield Splice(members[0].path, start - before, end - after, text), self._splices[touched]

    def _touching(self, start: int, end: int) -> slice:
        return slice(bisect_left(self._ends, start), bisect_right(self._starts, end))


def _spliced(data: bytes, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> bytes:
    pieces = []
    for splice in splices:
        pieces += [data[start : splice.start], splice.text]
        start = splice.end
    return b"".join([*pieces, data[start:end]])
