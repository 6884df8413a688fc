"""The sources as they would be after some changes. It maps a place in them back to the file on disk."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from warnbudget.edits.drafts.change import Change, without
from warnbudget.edits.sources import Sources
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Diagnostic, Edit
from warnbudget.source.file import SourceFile
from warnbudget.source.splice import Splice, spliced


class Origin(NamedTuple):
    """A place in a file as it is on disk. Edits do not move it."""

    file: str
    offset: int


class Draft:
    def __init__(self, sources: Sources, changes: Iterable[Change] = (), like: "Draft | None" = None) -> None:
        """A change must come after those that it rewrites, and overlap no other.

        A file that has the same splices in `like` is shared with it, and so is not lexed again.
        """
        self.sources, self.changes = sources, tuple(changes)
        rewritten = {splice for change in self.changes for splice in change.rewrites}
        by_file: dict[str, set[Splice]] = {}
        for splice in self._owners.keys() - rewritten:
            by_file.setdefault(sources.file(splice.path), set()).add(splice)
        self._edited: dict[str, _EditedFile] = {}
        for file, splices in by_file.items():
            same = like._edited.get(file) if like else None
            is_same = same is not None and set(same.splices) == splices
            self._edited[file] = same if same and is_same else _EditedFile(sources.text(file), splices)

    def plus(self, changes: Iterable[Change]) -> "Draft":
        return Draft(self.sources, [*self.changes, *changes], self)

    def minus(self, changes: Iterable[Change]) -> "Draft":
        """A change that edits the text of one of these goes too."""
        return Draft(self.sources, without(self.changes, set(changes)), self)

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """The new bytes of each edited file, by its real path."""
        return {file: edited.text.data for file, edited in self._edited.items()}

    def text(self, path: str) -> SourceFile:
        return self._file(path).text

    def edited_lines(self, path: str) -> list[range]:
        """For each splice in the file, the numbers of the lines that hold its new text."""
        return self._file(path).edited_lines()

    def reaching(self, files: Container[str]) -> list[Change]:
        """The changes that a unit sees if it reads these real paths."""
        numbers = {
            number for file, group in self._numbers_by_file.items() if file in files for number in group
        }
        return [self.changes[number] for number in sorted(numbers)]

    def origin(self, diagnostic: Diagnostic, compiler: Compiler, files: frozenset[str]) -> Origin | None:
        """Where the diagnostic's place was before any change. In new text, the start of that splice.

        None unless it is in one of `files`: after a `#line`, a compiler can name any file.
        """
        path, line = diagnostic.path, diagnostic.line
        if path is None or line is None or self.sources.file(path) not in files:
            return None
        edited = self._file(path)
        offset = edited.text.offset_of_warning(line, diagnostic.column or 1, compiler)
        return None if offset is None else Origin(self.sources.file(path), edited.original_offset(offset))

    def position_of(self, origin: Origin) -> tuple[int, int]:
        """The line and column that a place on disk has in this draft."""
        edited = self._file(origin.file)
        return edited.text.position(edited.edited_offset(origin.offset))

    def change_at(self, origin: Origin) -> Change | None:
        """The last change to edit this place, or the text right beside it."""
        edited = self._edited.get(origin.file)
        splice = edited.splice_at(origin.offset) if edited else None
        return splice and self._owners[splice]

    def anchor(self, origin: Origin) -> Hashable:
        """A key for the place that is the same before and after the edits.

        A change can move text between its splices, as -Wreorder's does, so all its places have one key.
        """
        change = self.change_at(origin)
        while change and change.rewrites:
            change = self._owners[min(change.rewrites)]
        return change or origin

    def splices_for(self, edits: Sequence[Edit], compiler: Compiler | None) -> dict[str, list[Splice]] | None:
        """The edits as offsets in this draft's text, by file. None if they do not fit it or each other."""
        by_path: dict[str, list[Splice]] = {}
        for edit in dict.fromkeys(edits):
            path, text = self.sources.name(edit.path), self.text(edit.path)
            start = text.offset(edit.line, edit.column, compiler)
            end = text.offset(edit.end_line, edit.end_column, compiler)
            if start is None or end is None or end < start:
                return None
            new = re.sub(rb"\r?\n", text.line_ending_at(start), edit.text.encode(errors="surrogateescape"))
            by_path.setdefault(path, []).append(Splice(path, start, end, new))
        for splices in by_path.values():
            splices.sort(key=lambda splice: (splice.start, splice.end))
            if any(first.end > second.start for first, second in pairwise(splices)):
                return None
        return dict(sorted(by_path.items()))

    def pieces_for(self, edits: Sequence[Edit], compiler: Compiler | None = None) -> list[Change]:
        """Edits to this draft as further changes, one for each separate place. Empty if they do not fit."""
        return [
            Change((splice,), frozenset(earlier))
            for path, wanted in (self.splices_for(edits, compiler) or {}).items()
            for splice, earlier in self._file(path).rebased(wanted)
            # A splice that rewrites itself would vanish.
            if splice not in earlier
        ]

    def change_for(self, edits: Sequence[Edit], compiler: Compiler | None = None) -> Change | None:
        """Edits to this draft as one further change. None if they do not fit."""
        pieces = self.pieces_for(edits, compiler)
        rewrites = frozenset(splice for piece in pieces for splice in piece.rewrites)
        return Change(tuple(piece.splices[0] for piece in pieces), rewrites) if pieces else None

    def _file(self, path: str) -> "_EditedFile":
        file = self.sources.file(path)
        return self._edited.get(file) or _EditedFile(self.sources.text(file), ())

    @cached_property
    def _owners(self) -> dict[Splice, Change]:
        return {splice: change for change in reversed(self.changes) for splice in change.all_splices}

    @cached_property
    def _numbers_by_file(self) -> dict[str, set[int]]:
        numbers: dict[str, set[int]] = {}
        for number, change in enumerate(self.changes):
            for splice in change.all_splices:
                numbers.setdefault(self.sources.file(splice.path), set()).add(number)
        return numbers


class _EditedFile:
    """One file with its splices made."""

    def __init__(self, original: SourceFile, splices: Collection[Splice]) -> None:
        self.splices = sorted(splices, key=lambda splice: (splice.start, splice.end, splice.text))
        self.text = SourceFile(original.path, spliced(original.data, self.splices)) if splices else original
        # How much the text has grown before each splice, and after the last.
        gains = (len(splice.text) - (splice.end - splice.start) for splice in self.splices)
        self._growth = [0, *accumulate(gains)]
        # Where the text of each splice is in the edited file.
        self._starts = [splice.start + self._growth[index] for index, splice in enumerate(self.splices)]
        self._ends = [self._starts[index] + len(splice.text) for index, splice in enumerate(self.splices)]

    def edited_lines(self) -> list[range]:
        return [
            range(self.text.line_of(start), self.text.line_of(max(start, end - 1)) + 1)
            for start, end in zip(self._starts, self._ends, strict=True)
        ]

    def original_offset(self, offset: int) -> int:
        index = bisect_right(self._ends, offset)
        is_inside = index < len(self.splices) and self._starts[index] <= offset
        return self.splices[index].start if is_inside else offset - self._growth[index]

    def edited_offset(self, original_offset: int) -> int:
        """For a place that a splice replaced, the first character of the new text that is not blank."""
        index = bisect_left(self.splices, original_offset, key=lambda splice: splice.end)
        if index == len(self.splices) or original_offset < self.splices[index].start:
            return original_offset + self._growth[index]
        return self._ends[index] - len(self.splices[index].text.lstrip())

    def splice_at(self, original_offset: int) -> Splice | None:
        index = bisect_right(self.splices, original_offset, key=lambda splice: splice.start) - 1
        return self.splices[index] if index >= 0 and original_offset <= self.splices[index].end else None

    def rebased(self, wanted: Sequence[Splice]) -> Iterator[tuple[Splice, list[Splice]]]:
        """Splices of the edited text as splices of the original, each with the earlier ones it covers."""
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
            text = spliced(self.text.data, members, start, end)
            before, after = self._growth[touched.start], self._growth[touched.stop]
            yield Splice(members[0].path, start - before, end - after, text), self.splices[touched]

    def _touching(self, start: int, end: int) -> slice:
        return slice(bisect_left(self._ends, start), bisect_right(self._starts, end))
