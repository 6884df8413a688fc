"""A step of the build: the line that starts it, and what was printed until the next such line."""

from dataclasses import dataclass
from typing import NamedTuple

from warnbudget.model.unit import Printed, in_order


class Compile(NamedTuple):
    """A compile command, with its paths resolved."""

    driver: str
    # The object file, or each source where the command names none.
    names: tuple[str, ...]
    sources: tuple[str, ...]
    # As the command spells it.
    output: str | None
    options: tuple[str, ...]


@dataclass(slots=True)
class Job:
    # Where its first line starts in the log.
    offset: int = 0
    directory: str | None = None
    # The name in a line such as `Building CXX object a.o`, and the language there.
    announced: str | None = None
    language: str | None = None
    # ninja's number for it. ninja prints a job's output in one piece, straight after its status.
    step: int | None = None
    command: Compile | None = None
    printed: tuple[Printed, ...] = ()
    # The files that its warnings show being compiled, at the top of their chains of includes.
    shown: tuple[str, ...] = ()
    # The compiler family that its output looks like.
    family: str | None = None
    # clang's count for the last pass closed it.
    ended: bool = False
    # Its warnings do not add up to clang's count.
    miscounted: bool = False
    failed: bool = False

    @property
    def compiles(self) -> bool:
        return bool(self.announced or self.command)

    def extend(self, rest: "Job") -> None:
        """Add the rest of its output, which another process read."""
        self.printed = in_order(self.printed + rest.printed)
        self.shown += rest.shown
        self.family = rest.family or self.family
        self.ended = rest.ended if rest.printed or rest.family else self.ended
        self.miscounted |= rest.miscounted
        self.failed |= rest.failed
