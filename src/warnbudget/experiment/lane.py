"""A lane is one way of building the project: a compiler, its commands, and what we change in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from warnbudget.budget.model import Budget
from warnbudget.compile.command.database import Entry
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.model.compiler import Compiler
from warnbudget.source.splice import Splice
from warnbudget.support.paths import is_source


@dataclass(frozen=True, eq=False)
class Lane:
    """One compiler and the units that it compiles. Two lanes are equal only if they are one object."""

    compiler: Compiler
    entries: Sequence[Entry]
    overrides: CompileOverrides
    # True if the commands were written for this compiler. It then has to compile every one of them.
    is_own: bool = True
    # Whether an experiment generates this lane's code and compares it.
    compares_code: bool = False
    # Replacements that the compiler sees but that are never written. They keep the text's length.
    masks: Sequence[Splice] = ()
    # What reports call the lane, such as "debug". It defaults to the compiler's name.
    name: str = ""
    # The lane's entry in the budget, if it has one.
    config: Budget | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.compiler.name)


@dataclass(frozen=True, eq=False)
class LaneUnit:
    """One compile command on one lane."""

    lane: Lane
    entry: Entry
    # The source's path from the root.
    name: str

    @property
    def is_header(self) -> bool:
        """A build can compile a header alone, to precompile it. That makes no code."""
        language = self.entry.language
        return language.endswith("-header") if language else not is_source(self.entry.file)
