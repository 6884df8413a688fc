"""A build's jobs. A job is a status line or a command, and what is printed until the next one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from warnbudget.logs.build.commands import CommandLine
from warnbudget.logs.build.directories import Directories
from warnbudget.logs.build.tools import ToolLine
from warnbudget.logs.counting.passes import Pass
from warnbudget.model import options
from warnbudget.support.paths import is_source


class ResolvedCommand(NamedTuple):
    """A compile command, with its paths resolved."""

    driver: str
    # The object file, or each source where the command names none.
    names: tuple[str, ...]
    sources: tuple[str, ...]
    # As the command spells it.
    output: str | None
    options: tuple[str, ...]


@dataclass(slots=True)
class BuildJob:
    # The name in a line such as `Building CXX object a.o`, and the language there.
    announced: str | None = None
    language: str | None = None
    # ninja's number for it. ninja prints a job's output in one piece, straight after its status.
    step: int | None = None
    command: ResolvedCommand | None = None
    passes: list[Pass] = field(default_factory=list)
    # The sources that its warnings come from, going by their `In file included from` lines.
    warned_sources: list[str] = field(default_factory=list)
    # The compiler family that its output looks like.
    family: str | None = None
    # Its warnings do not add up to clang's count.
    miscounted: bool = False
    failed: bool = False

    @property
    def compiles(self) -> bool:
        return bool(self.announced or self.command)

    def merge(self, rest: "BuildJob") -> None:
        """Add the rest of the job's output, from the next part of the log."""
        self.passes += rest.passes
        self.warned_sources += rest.warned_sources
        self.family = rest.family or self.family
        self.miscounted |= rest.miscounted
        self.failed |= rest.failed


class JobReader:
    def __init__(self, directories: Directories) -> None:
        self._directories = directories
        # The units of a target have equal options, and share one tuple.
        self._options: dict[tuple[str, ...], tuple[str, ...]] = {}

    def started_by(self, line: ToolLine, current: BuildJob) -> BuildJob | None:
        """The job that this line starts, if it starts one."""
        is_numbered = line.is_numbered
        # ninja repeats the command of a link that failed, and that is no new job.
        if not (line.unit or line.command or is_numbered or (line.links and current.step is None)):
            return None
        # CMake's and meson's object names are unique. automake's `CC util.o` is unique only in its folder.
        name = line.unit and (line.unit if is_numbered else self._directories.resolve(line.unit))
        # waf numbers its steps too, but it names their sources, and prints each as it starts.
        step = line.status[0] if line.status and not is_source(line.unit or "") else None
        command = line.command and self._resolved(line.command)
        return BuildJob(name, line.language, step, command)

    def _resolved(self, command: CommandLine) -> ResolvedCommand:
        resolve, output = self._directories.resolve, command.output
        sources = tuple(map(resolve, command.sources))
        names = (resolve(output),) if output and output.endswith((".o", ".obj", ".lo")) else sources
        common = options.without_files(command.arguments)
        return ResolvedCommand(
            command.driver, names, sources, output, self._options.setdefault(common, common)
        )
