"""What a syntax provides. A new one is a module that defines a `Syntax`, and a line in table.py."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from warnbudget.model.compiler import Compiler
from warnbudget.suppressions.plan import Plan


@dataclass(frozen=True)
class Rendered:
    text: str
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class TrialCompiler:
    """A compiler on which a syntax is proved, for the files of one language."""

    executable: str
    compiler: Compiler
    language: str
    # Gives the trial a file with this text, for an option to name.
    file_with: Callable[[str], Path]


@dataclass(frozen=True)
class Syntax:
    render: Callable[[Plan], Rendered]
    # What using the rendered text amounts to on a compiler's command line.
    arguments: Callable[[Plan, TrialCompiler], list[str]]
    # It asks the build's compiler what it knows, so one file serves every lane.
    probes: bool = False
    # It can only silence, and is meant for some paths.
    by_path: bool = False
