"""What each format provides. To add one, define an `OutputFormat` in a new module and list it in table.py."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from warnbudget.model.compiler import Compiler
from warnbudget.support.files import GENERATED_MARK
from warnbudget.suppressions.plan import Plan


class Rendered(NamedTuple):
    text: str
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class BuildCompiler:
    """The compiler that a build uses for the sources of one language."""

    compiler: Compiler
    # c or c++. HIP and CUDA count as c++.
    language: str
    # Makes a file with this text available to the compiler, and returns its path.
    file_with: Callable[[str], Path]


@dataclass(frozen=True)
class OutputFormat:
    render: Callable[[Plan], Rendered]
    # The options that a build adds to a compile command when it uses this text.
    arguments: Callable[[str, BuildCompiler], list[str]]
    # The build asks each compiler which flags it knows, so one file serves every lane.
    probes: bool = False
    # The format can only silence, and is meant for suppressions that are limited to some paths.
    by_path: bool = False
    # If the project's options can come after the file's: the variable that has the file's, to add once more.
    variable: str | None = None
    # A pattern for the lines that do not affect a build, such as the comment that holds a reason.
    comment: str = r"#.*"
    # A pattern for the lines that come from the budget, where the rest of the file is a fixed template.
    from_budget: str | None = None
    # A pattern that the start of the text matches, and that a hand-written file does not.
    signature: str = rf".*{GENERATED_MARK}"
