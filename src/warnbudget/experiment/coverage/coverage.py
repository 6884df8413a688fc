"""Did any lane compile this token into code? If none did, equal code proves nothing about an edit to it."""

import re
from collections.abc import Callable, Collection, Iterable
from enum import Enum
from typing import TypeVar

from warnbudget.experiment.coverage import function_bodies
from warnbudget.experiment.coverage.compiled_sources import CompiledSources, Spot
from warnbudget.experiment.coverage.declared_names import is_exported_variable
from warnbudget.experiment.coverage.markers import Marker, MarkerKind, reached_markers
from warnbudget.experiment.experiment import Experiment, Outcomes
from warnbudget.experiment.variant import Variant
from warnbudget.source.declarators import STATIC_ASSERTS, find_declarators, specialized_for
from warnbudget.source.file import SourceFile
from warnbudget.source.preprocessor import Branch, Conditional, Directive
from warnbudget.source.statements import Statement

_ARGUMENTS, _ANYTHING = re.compile(r"\s*[(<]"), re.compile("")
# How many declarations may stand between a name and the code that uses it, as with a typedef of a typedef.
_LONGEST_CHAIN = 30
_Answer = TypeVar("_Answer")


class NotCompiled(str, Enum):
    """Why a token was not compiled. Each value is a sentence for the user."""

    FILE = "no lane compiles this file"
    BRANCH = "no lane takes this #if branch"
    TEMPLATE = "no lane instantiates this template"
    SPECIALIZATION = "this specialization has no code, and no compiled line names it with these arguments"
    INSTANTIATION = "other units may rely on this explicit instantiation, which their code does not show"
    STATEMENT = "no lane generates code for this line"
    ARGUMENT = "on every lane, a macro drops this argument"
    # The compiler has read this declaration or #define, but it is in the code only where it is used.
    UNUSED = "no compiled code uses what this line declares"


class Coverage:
    def __init__(self, experiment: Experiment, variant: Variant, outcomes: Outcomes) -> None:
        """`outcomes` are those of `variant`, with code. Offsets are those of that variant's files."""
        self._experiment, self._variant = experiment, variant
        self._outcomes = {unit: outcome for unit, outcome in outcomes.items() if outcome.code}
        self.sources = CompiledSources(variant, self._outcomes, experiment.session.roots)
        self._is_reached: dict[Marker, bool] = {}
        # The markers that an answer needed, but that no compile has tried. They count as not reached.
        self._unknown: set[Marker] = set()
        self._is_used: dict[tuple[str, Spot, re.Pattern[str]], bool] = {}
        self._depth = 0

    @classmethod
    def of_baseline(cls, experiment: Experiment, files: Collection[str]) -> "Coverage":
        """For questions about these real paths. It generates the code of every unit that reads one."""
        units = [unit for unit in experiment.reaching(files) if unit.lane.compares_code]
        return cls(experiment, experiment.base, experiment.baseline(units, with_code=True))

    def not_compiled(self, spots: Iterable[Spot]) -> dict[Spot, NotCompiled]:
        """Those that no lane compiled. Ask about many at once, since it may have to compile."""
        return self._ask(self._why, spots)

    def decided_one_way(self, directives: Iterable[Spot]) -> list[Spot]:
        """Of these #if, #elif and #else lines, those whose branch every compile takes, or none does."""
        return list(self._ask(lambda spot: None if self._goes_both_ways(spot) else True, directives))

    def _ask(self, question: Callable[[Spot], _Answer | None], spots: Iterable[Spot]) -> dict[Spot, _Answer]:
        """The answers other than None. It compiles only if one of them depends on a marker."""
        while True:
            self._unknown, self._is_used = set(), {}
            answers = {spot: answer for spot in spots if (answer := question(spot))}
            if not (answers and self._unknown):
                return answers
            files, unknown = self.sources.files, self._unknown
            reached = reached_markers(self._experiment, self._variant, self._outcomes, files, unknown)
            self._is_reached |= {marker: marker in reached for marker in unknown}
            spots = list(answers)

    def _why(self, spot: Spot) -> NotCompiled | None:
        if not self.sources.is_read(spot.path):
            return NotCompiled.FILE
        file = self.sources.files[spot.path]
        if file.sets_line_numbers:
            return NotCompiled.STATEMENT
        directive = file.directive_at(spot.offset)
        # An #else or an #endif is in neither of the branches beside it.
        branches = file.branches_at(directive.start + 1 if directive else spot.offset)
        if branches and not self._takes(file, branches[0]):
            return NotCompiled.BRANCH
        if directive:
            return self._why_directive(file, directive)
        return self._why_token(file, max(file.outline.index_near(spot.offset), 0)) if file.tokens else None

    # The preprocessor.

    def _why_directive(self, file: SourceFile, directive: Directive) -> NotCompiled | None:
        if directive.name.startswith("elif"):
            # The compiler does not read its condition if it takes an earlier branch.
            block = _block_of(file, directive)
            later = [branch for branch in block.branches if branch.opening.start >= directive.start]
            if not (self._takes_none(file, block) or any(self._takes(file, branch) for branch in later)):
                return NotCompiled.BRANCH
        is_guard = directive.start < file.preamble_end
        if directive.macro and not is_guard:
            return None if self._uses(directive.macro.name, file, directive) else NotCompiled.UNUSED
        return None

    def _goes_both_ways(self, spot: Spot) -> bool:
        if not self.sources.is_read(spot.path):
            return False
        file = self.sources.files[spot.path]
        directive = file.directive_at(spot.offset)
        assert directive
        block = _block_of(file, directive)
        own = [self._takes(file, branch) for branch in block.branches if branch.opening == directive]
        others = [self._takes(file, branch) for branch in block.branches if branch.opening != directive]
        return any(own) and (any(others) or self._takes_none(file, block))

    def _takes(self, file: SourceFile, branch: Branch) -> bool:
        is_guard = file.include_guard is not None and branch in file.include_guard.branches
        tokens = file.outline.between(branch.opening.end, branch.closing.start)
        if is_guard or self.sources.has_code(file.path, tokens):
            return True
        return self._reaches(Marker.of_branch(file.path, file, branch))

    def _takes_none(self, file: SourceFile, block: Conditional) -> bool:
        if not block.branches or block.branches[-1].opening.name == "else":
            return False
        end = file.line_before(block.directives[-1].start)
        return self._reaches(Marker(file.path, end, MarkerKind.MISSING_ELSE))

    def _reaches(self, marker: Marker) -> bool:
        if marker not in self._is_reached:
            self._unknown.add(marker)
        return self._is_reached.get(marker, False)

    # Statements and declarations.

    def _why_token(self, file: SourceFile, index: int) -> NotCompiled | None:
        outline = file.outline
        calls = [
            bracket
            for bracket in outline.parents(index)
            if outline.text(bracket) == "(" and self.sources.is_macro(outline.text(bracket - 1))
        ]
        # The line tables put all the code of a macro's call at its name.
        anchor = calls[-1] - 1 if calls else index
        statement = file.statement_of[anchor]
        if why := self._why_statement(file, statement, anchor):
            return why
        if calls and self.sources.has_code(file.path, statement.indexes):
            in_call = [index, *(bracket for bracket in outline.parents(index) if bracket > calls[0])][-1]
            argument = outline.item_around(outline.opening_of(in_call))
            marker = Marker(file.path, outline.tokens[argument.start].start, MarkerKind.ARGUMENT)
            if not self._reaches(marker):
                return NotCompiled.ARGUMENT
        return None

    def _why_statement(self, file: SourceFile, statement: Statement, index: int) -> NotCompiled | None:
        if statement.parent.is_code or statement.has_body:
            if function_bodies.is_compiled(self.sources, file, index):
                return None
            return self._why_template(file, statement) or NotCompiled.STATEMENT
        if self.sources.has_code(file.path, statement.indexes):
            return None
        if why := self._why_template(file, statement):
            return why
        if statement.function and not self.sources.has_code(file.path, statement.function.span):
            return NotCompiled.STATEMENT
        return None if self._is_declaration_used(file, statement, index) else NotCompiled.UNUSED

    def _why_template(self, file: SourceFile, statement: Statement) -> NotCompiled | None:
        """None if the statement is in no template, or in one that some lane uses."""
        template = next((outer for outer in statement.with_enclosing() if outer.is_template), None)
        if template is None:
            return NotCompiled.INSTANTIATION if statement.tokens[0] == "template" else None
        if any(inner.has_body for inner in template.with_enclosed()):
            is_compiled = template.is_full_specialization or self.sources.has_code(file.path, template.span)
            return None if is_compiled else NotCompiled.TEMPLATE
        # It has no function to make code of, so go by its name.
        name = next((declarator.name for declarator in find_declarators(file.outline, template)), None)
        if name is not None and (arguments := specialized_for(file.outline, name)):
            # `Box<long>` is no use of `Box<int>`. We cannot tell which types a partial specialization takes.
            same_arguments = re.compile("".join(rf"\s*{re.escape(character)}" for character in arguments))
            is_used = template.is_full_specialization and self._uses(
                file.outline.text(name), file, template, same_arguments
            )
            return None if is_used else NotCompiled.SPECIALIZATION
        if template.is_full_specialization:
            return None
        is_used = name is not None and self._uses(file.outline.text(name), file, template)
        return None if is_used else NotCompiled.TEMPLATE

    def _is_declaration_used(self, file: SourceFile, statement: Statement, index: int) -> bool:
        declarators = find_declarators(file.outline, statement)
        if not declarators:
            # A macro may expand to anything, and `using namespace` in a header acts on whoever includes it.
            if self.sources.is_macro(statement.tokens[0]):
                return False
            is_label_or_empty = statement.tokens[-1] == ":" or statement.tokens == [";"]
            is_local = self.sources.is_main_file(file.path)
            return is_label_or_empty or is_local or self.sources.has_code(file.path, statement.span)
        if statement.tokens[0] in STATIC_ASSERTS or (
            is_exported_variable(file, statement) and not declarators[0].is_function
        ):
            return True
        own = [declarator for declarator in declarators if index in declarator.span]
        # A class or an enum is used if any of its names is, but each enumerator and variable stands alone.
        is_type = bool(statement.blocks) or "enum" in statement.tokens
        names = own[-1:] if own and (own[-1].is_enumerator or not is_type) else declarators
        # A constructor is called without its name, so it counts as used where its class is.
        class_head = statement.parent.owner.tokens if statement.parent.owner and statement.is_in_class else ()
        for declarator in names:
            name = file.outline.text(declarator.name)
            # A variable elsewhere may have a function's name, so only a call or a definition is a use.
            needs_arguments = declarator.is_function and name != "operator" and name not in class_head
            if self._uses(name, file, statement, _ARGUMENTS if needs_arguments else _ANYTHING):
                return True
        return False

    def _uses(
        self,
        name: str,
        file: SourceFile,
        declaration: Statement | Directive,
        before: re.Pattern[str] = _ANYTHING,
    ) -> bool:
        """Whether any compiled line uses this declaration, directly or through another, such as a typedef.

        A use is the name where it stands `before` a match of that pattern.
        """
        if isinstance(declaration, Directive):
            own = range(declaration.start, declaration.end)
        else:
            own = range(file.tokens[declaration.span.start].start, file.tokens[declaration.span[-1]].end)
        key = name, Spot(file.path, own.start), before
        if key not in self._is_used and self._depth < _LONGEST_CHAIN:
            self._is_used[key] = False  # Two macros that name each other do not make each other used.
            self._depth += 1
            self._is_used[key] = any(
                self._why(spot) is None
                for spot in self.sources.mentions(name, file.path)
                if (spot.path != file.path or spot.offset not in own)
                and before.match(self.sources.files[spot.path].code, spot.offset + len(name))
            )
            self._depth -= 1
        return self._is_used.get(key, False)


def _block_of(file: SourceFile, directive: Directive) -> Conditional:
    blocks = (block for block in file.conditionals if directive in block.directives)
    return next(blocks, Conditional((directive,)))
