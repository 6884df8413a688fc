"""The #if lines whose effect a change alters: added, removed or changed ones, and those that code crosses."""

import re
from collections import Counter, defaultdict

from warnbudget.experiment.file_edit import FileEdit
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Conditional, Directive

# The pragmas that only concern warnings, editors, or how often a header is read.
_HARMLESS_PRAGMA = re.compile(
    r"(?:(?:clang|GCC)\s+(?:diagnostic|system_header)|warning|once|(?:end)?region|mark)\b"
)
# `defined(A) && A > 1` is the cure for -Wundef, and means the same as `A > 1`.
_DEFINED_AND = re.compile(r"defined\(?(\w+)\)?&&(?=\1(?:$|&&|\|\||\)|>=?[1-9]|>0))")


def steers_code(directive: Directive) -> bool:
    """Whether it is a pragma such as `pack` or `omp`, which another compiler or option may act on."""
    return directive.name == "pragma" and not _HARMLESS_PRAGMA.match(directive.text)


def changed_conditions(edit: FileEdit) -> tuple[list[Directive], list[Directive]]:
    """The directives that open such a branch, in the old file and in the new one."""
    old, new = _Branches(edit.old), _Branches(edit.new)
    crossed: set[str] = set()
    for line in old.conditions_of_line.keys() & new.conditions_of_line.keys():
        before, after = old.conditions_of_line[line], new.conditions_of_line[line]
        # The line moved to another branch. One that is only added or only removed did not move.
        if (left := before - after) and (entered := after - before):
            crossed |= frozenset[str]().union(*left) ^ frozenset[str]().union(*entered)
    old_count, new_count = Counter(old.condition_of.values()), Counter(new.condition_of.values())
    changed = crossed.union(old_count - new_count, new_count - old_count)
    old_lines = {line for hunk in edit.hunks for line in hunk.old}
    new_lines = {line for hunk in edit.hunks for line in hunk.new}
    removed, added = old.openings(changed, old_lines), new.openings(changed, new_lines)
    # If conditions were only reworded, we ask about the new ones. A lane that decided an old one
    # differently shows that in its code.
    return [] if len(removed) == len(added) else removed, added


class _Branches:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._blocks = [block for block in file.conditionals if block != file.include_guard]
        # For the directive that opens each branch, its own text and that of the earlier ones of its block.
        self.condition_of: dict[Directive, str] = {}
        for block in self._blocks:
            condition = ""
            for branch in block.branches:
                condition += (
                    f"#{branch.opening.name} {_DEFINED_AND.sub('', ''.join(branch.opening.text.split()))}"
                )
                self.condition_of[branch.opening] = condition
        # For the text of a line, the conditions around each line that has this text.
        self.conditions_of_line: defaultdict[str, Counter[frozenset[str]]] = defaultdict(Counter)
        for line in re.finditer(r"\S.*\w.*", file.code):
            directive = file.directive_at(line.start())
            if not (directive and directive.is_conditional):
                around = (self.condition_of.get(branch.opening) for branch in file.branches_at(line.start()))
                self.conditions_of_line["".join(line[0].split())][frozenset(filter(None, around))] += 1

    def openings(self, conditions: set[str], changed_lines: set[int]) -> list[Directive]:
        """Those with one of these conditions, in the blocks that the change touches."""
        file, found = self._file, []
        for block in self._blocks:
            lines = range(file.line_of(block.start), file.line_of(block.end) + 1)
            if not changed_lines.isdisjoint(lines) and _holds_code(file, block):
                found += [line for line in block.directives if self.condition_of.get(line) in conditions]
        return found


def _holds_code(file: SourceFile, block: Conditional) -> bool:
    """False for a block that only guards diagnostic pragmas."""
    inside = (directive for directive in file.directives if block.start < directive.start < block.end)
    acts = (steers_code(line) if line.name == "pragma" else not line.is_conditional for line in inside)
    return bool(file.outline.between(block.start, block.end)) or any(acts)
