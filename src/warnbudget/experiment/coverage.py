"""Did any lane compile this line into code? If none did, equal code proves nothing about an edit to it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import Enum
from functools import cache

from warnbudget.experiment.branches import BranchStart, taken_branches
from warnbudget.experiment.experiment import Experiment, Outcomes, code_of
from warnbudget.experiment.file_edit import sets_line_numbers
from warnbudget.experiment.outline import Block, Statement, statements_by_line
from warnbudget.experiment.variant import Variant
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Branch, Directive
from warnbudget.support.memo import Memo

# The patterns are for `Statement.text`.
_TEMPLATE = re.compile(r"(?:^| )template ")
_NAME_OF_A_TEMPLATE = re.compile(r".* (?:struct|class|union|using|concept) (\w+) [:{=;f]|[^(]* (\w+) [(=]")
_GIVES_A_VALUE = re.compile(
    r"(?<!using )\b(?!override|final|const\b|noexcept|operator)(\w+) (?:\[ .*?\] )*[={]"
)
_DEFAULT_ARGUMENT = re.compile(r"(\w+) \( [^)]* = ")


class NotCompiled(str, Enum):
    """Why a line was not compiled. Each value is a sentence for the user."""

    FILE = "no lane compiles this file"
    BRANCH = "no lane takes this #if branch"
    TEMPLATE = "no lane instantiates this template"
    MACRO = "no compiled code uses this macro"
    VALUE = "no compiled code uses this value"
    STATEMENT = "no lane generates code for this line"


class Coverage:
    def __init__(self, experiment: Experiment, variant: Variant, outcomes: Outcomes) -> None:
        """`outcomes` are those of `variant`, with code. Lines are numbered as in that variant."""
        self._experiment, self._variant = experiment, variant
        self._outcomes = {unit: outcome for unit, outcome in outcomes.items() if outcome.code}
        self._sources = {os.path.realpath(outcome.entry.file) for outcome in self._outcomes.values()}
        self._lane_reading = {path: unit.lane for unit, out in self._outcomes.items() for path in out.reads}
        self._lines_with_code = _lines_with_code(self._outcomes)
        self._files = Memo(self._read)
        self._statements: Memo[str, dict[int, list[Statement]]]
        self._statements = Memo(lambda path: statements_by_line(self._files[path]))
        self._is_taken: dict[BranchStart, bool] = {}
        # The branches about which one round of answers had to assume the worst.
        self._unknown_branches: set[BranchStart] = set()
        self._is_used: dict[str, bool] = {}

    @classmethod
    def of_baseline(cls, experiment: Experiment, files: Collection[str]) -> "Coverage":
        """For questions about these real paths. It generates the code of every unit that reads one."""
        units = [unit for unit in experiment.reaching(files) if unit.lane.compares_code]
        return cls(experiment, experiment.base, experiment.baseline(units, with_code=True))

    def not_compiled(
        self, lines: Iterable[tuple[str, int]], are_removed: bool = False
    ) -> dict[tuple[str, int], NotCompiled]:
        """Those of the (real path, line) pairs that no lane compiled. Ask about many at once: it may compile.

        With `are_removed`, a macro or constant that its source file never uses is let through.
        """
        lines = list(lines)
        while True:
            self._unknown_branches, self._is_used = set(), {}
            answers = {
                (path, line): why for path, line in lines if (why := self._why(path, line, are_removed))
            }
            if not (answers and self._unknown_branches):
                return answers
            unknown = self._unknown_branches
            taken = taken_branches(self._experiment, self._variant, self._outcomes, self._files, unknown)
            self._is_taken |= {branch: branch in taken for branch in unknown}
            lines = list(answers)

    def _why(self, path: str, line: int, is_removed: bool = False) -> NotCompiled | None:
        if path not in self._lane_reading:
            return NotCompiled.FILE
        file = self._files[path]
        if sets_line_numbers(file):
            return NotCompiled.STATEMENT
        if line in self._lines_with_code[path]:
            return None
        offset = file.start_of(line) + len(file.indentation_at(file.start_of(line + 1) - 1))
        # Other projects may use what a header defines, but nobody else can use what a source file does.
        may_be_unused = is_removed and path in self._sources
        if directive := file.directive_at(offset) or file.directive_at(file.start_of(line + 1) - 2):
            return self._why_directive(file, directive, may_be_unused)
        statements = self._statements[path].get(line, ())
        reasons = (self._why_statement(path, statement, line, may_be_unused) for statement in statements)
        reason = next(filter(None, reasons), None)
        branches = file.branches_at(offset)
        if not branches or (reason and self._is_known_as_taken(file, branches[0])):
            return reason
        if reason is NotCompiled.STATEMENT:
            return NotCompiled.BRANCH  # The branch has no code at all, so this is the likely cause.
        return reason or (None if self._takes(file, branches[0]) else NotCompiled.BRANCH)

    # Directives.

    def _why_directive(
        self, file: SourceFile, directive: Directive, may_be_unused: bool
    ) -> NotCompiled | None:
        branches = file.branches_at(directive.start + 1)
        if branches and not self._takes(file, branches[0]):
            return NotCompiled.BRANCH
        if directive.name.startswith("elif"):
            # The compiler does not read its condition if it takes an earlier branch.
            block = next(block for block in file.conditionals if directive in block.directives)
            earlier = [branch for branch in block.branches if branch.opening.start < directive.start]
            later = [branch for branch in block.branches if branch not in earlier]
            is_read = any(self._takes(file, branch) for branch in later)
            if not is_read and any(self._takes(file, branch, if_unknown=True) for branch in earlier):
                return NotCompiled.BRANCH
        lines = range(file.line_of(directive.start), file.line_of(directive.end) + 1)
        if directive.macro and not self._uses(directive.macro.name, file.path, lines, may_be_unused):
            return NotCompiled.MACRO
        return None

    def _is_known_as_taken(self, file: SourceFile, branch: Branch) -> bool:
        is_include_guard = branch.opening.start < file.preamble_end
        lines = range(file.line_of(branch.opening.end), file.line_of(branch.closing.start))
        return is_include_guard or self._has_code(file.path, lines)

    def _takes(self, file: SourceFile, branch: Branch, if_unknown: bool = False) -> bool:
        start = BranchStart(file.path, branch.opening.end)
        if self._is_known_as_taken(file, branch):
            return True
        if start not in self._is_taken:
            self._unknown_branches.add(start)
        return self._is_taken.get(start, if_unknown)

    # Statements and declarations.

    def _why_statement(
        self, path: str, statement: Statement, line: int, may_be_unused: bool
    ) -> NotCompiled | None:
        if self._has_code(path, statement.token_lines):
            return None
        template = next((outer for outer in statement.with_enclosing() if _TEMPLATE.search(outer.text)), None)
        if template and not self._is_instantiated(path, template):
            return NotCompiled.TEMPLATE
        if statement.parent.is_code and statement.needs_no_instruction:
            is_compiled = self._is_block_compiled(path, statement.parent)
        elif statement.has_body:
            is_compiled = self._has_code(path, statement.all_lines)
        elif statement.parent.is_code:
            # A constant in a function has no instruction, but those that use it do.
            is_constant = not {"static", "const", "constexpr"}.isdisjoint(statement.tokens[:2])
            is_compiled = is_constant and self._is_block_compiled(path, statement.parent)
        else:
            # A macro may expand to anything, such as a template.
            is_compiled = not statement.is_macro_call
            names = _names_of_values(statement, line)
            if not all(self._uses(name, path, range(line, line + 1), may_be_unused) for name in names):
                return NotCompiled.VALUE
        return None if is_compiled else NotCompiled.STATEMENT

    def _is_block_compiled(self, path: str, block: Block) -> bool:
        """By the statements in it that would have code. If it has none, by the block around it."""
        inner = [inner for statement in block.statements for inner in statement.with_enclosed()]
        if any(self._has_code(path, statement.token_lines[:1]) for statement in inner):
            return True
        assert block.owner
        if not block.owner.parent.is_code:
            return self._has_code(path, block.owner.all_lines)
        is_without_code = all(statement.needs_no_instruction for statement in inner)
        return is_without_code and self._is_block_compiled(path, block.owner.parent)

    def _is_instantiated(self, path: str, template: Statement) -> bool:
        if any(statement.has_body for statement in template.with_enclosed()):
            return self._has_code(path, template.all_lines)
        # It has no function to make code of, so go by its name. A specialization has no name of its own.
        name = _NAME_OF_A_TEMPLATE.match(template.text)
        return name is not None and self._uses(name[1] or name[2], path, template.all_lines, False)

    def _has_code(self, path: str, lines: Iterable[int]) -> bool:
        return not self._lines_with_code[path].isdisjoint(lines)

    # Names.

    def _uses(self, name: str, path: str, own_lines: range, may_be_unused: bool) -> bool:
        """Whether a compiled line has this name. `own_lines` of the file at `path` define it."""
        if name not in self._is_used:
            self._is_used[name] = False  # Two macros that name each other do not make each other used.
            uses = [use for use in self._lines_naming(name) if use[0] != path or use[1] not in own_lines]
            self._is_used[name] = (
                (may_be_unused and not uses)
                or any(line in self._lines_with_code[file] for file, line in uses)
                or any(self._why(file, line) is None for file, line in uses)
            )
        return self._is_used[name]

    def _lines_naming(self, name: str) -> Iterator[tuple[str, int]]:
        spelled, word = name.encode("latin-1"), re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        for path in self._lane_reading:
            file = self._files[path]
            for found in word.finditer(file.code) if spelled in file.data else ():
                directive = file.directive_at(found.start())
                is_definition = directive and directive.macro and directive.macro.name == name
                if not (is_definition or (directive and directive.name in ("undef", "include"))):
                    yield path, file.line_of(found.start())

    def _read(self, path: str) -> SourceFile:
        return SourceFile(path, self._variant.read(self._lane_reading[path], path) or b"")


def _lines_with_code(outcomes: Outcomes) -> Mapping[str, set[int]]:
    lines: defaultdict[str, set[int]] = defaultdict(set)
    real_path = cache(os.path.realpath)
    for code in filter(None, map(code_of, outcomes.values())):
        for path, numbers in code.lines().items():
            lines[real_path(path)].update(numbers)
    return lines


def _names_of_values(declaration: Statement, line: int) -> list[str]:
    """What it gives a value that is in the code only where it is used.

    Such as a constant, an enumerator, a member with an initializer, or a function with a default argument.
    """
    tokens, text = declaration.tokens, declaration.text
    if declaration.blocks:
        return []
    if "enum" in tokens and "{" in tokens:
        following = zip(tokens, tokens[1:], declaration.token_lines[1:], strict=False)
        return [name for mark, name, at in following if mark in "{," and at == line and name.isidentifier()]
    is_variable = not declaration.is_in_class and {"const", "constexpr", "static"}.isdisjoint(tokens)
    found = _DEFAULT_ARGUMENT.search(text) or (None if is_variable else _GIVES_A_VALUE.search(text))
    return [found[1]] if found else []
