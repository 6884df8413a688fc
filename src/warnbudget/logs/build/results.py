"""The result of each unit that a log shows."""

from collections.abc import Iterator, Mapping, Sequence, Set

from warnbudget.logs.build.attribution import UnitJobs
from warnbudget.logs.build.commands import compiler_named, family_named
from warnbudget.logs.counting.passes import Pass
from warnbudget.model import options
from warnbudget.model.compiler import Compiler
from warnbudget.model.unit import PrintedSite, Unit, UnitResult, merged_printed, stable_name
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import is_source, normalize

_MOST_OPTION_SETS = 200
_SUFFIX = lazy_regex(r"\.(\w+)(?:\.o|\.obj)?$")
_LANGUAGES = {"c": "C", "cu": "CUDA", "hip": "HIP"}


class ResultBuilder:
    def __init__(
        self, units: Sequence[UnitJobs], identified: Mapping[str, Set[Compiler]], failed_outputs: Set[str]
    ) -> None:
        """`identified` has the compilers that the configure step named for each language."""
        self._identified = identified
        # Many units print the same warnings, and share one tuple.
        self._printed_by: dict[tuple[Pass, ...], tuple[PrintedSite, ...]] = {}
        self._failed_outputs = set(map(stable_name, failed_outputs))
        commanded = {name for unit in units for command in unit.commands for name in command.names}
        # A verbose build names a unit in its status line and in its command. Reports show the name from
        # whichever of the two more units have.
        announced = [
            unit for unit in units if unit.announced and not (unit.commands and is_source(unit.announced))
        ]
        self._shows_commanded = len(commanded) > len(announced)

    def of(self, unit: UnitJobs) -> Iterator[UnitResult]:
        """One result, unless a command compiles several sources."""
        printed, compiler = self._printed(unit), self._compiler(unit)
        command = unit.commands[0] if unit.commands else None
        if command and len(command.names) > 1:
            identities = [Unit((source,), source) for source in command.sources]
            if printed:  # The log does not show which of the sources each warning is from.
                printed = None
        else:
            identities = [self._identity(unit)]
        for identity in identities:
            yield UnitResult(
                identity, printed, self._compiled(unit, identity), compiler, command and command.options
            )

    def _identity(self, unit: UnitJobs) -> Unit:
        if not unit.commands:
            name = unit.announced or ""
            return Unit((name,), name) if is_source(name) else Unit((name,), None, name)
        first = unit.commands[0]
        commanded = [name for command in unit.commands for name in command.names]
        names = [*commanded, unit.announced] if self._shows_commanded else [unit.announced, *commanded]
        # ninja runs every command from the top of the build, so this is the name in its status line.
        if unit.is_ninja_step and first.output and first.names != first.sources:
            names.append(normalize(first.output))
        return Unit(tuple(dict.fromkeys(filter(None, names))), first.sources[0], first.output)

    def _compiled(self, unit: UnitJobs, identity: Unit) -> bool:
        if self._failed_outputs and any(
            stable_name(name) in self._failed_outputs for name in (*identity.names, identity.output or "")
        ):
            return False
        return not any(job.failed for job in unit.jobs)

    def _compiler(self, unit: UnitJobs) -> Compiler | None:
        driver = unit.commands[0].driver if unit.commands else ""
        if driver and (named := compiler_named(driver)):
            return named
        # The output is a better sign than the program's name, since Apple's `gcc` is clang.
        by_output = (
            next((job.family for job in unit.jobs if job.family), None) if unit.is_attributed else None
        )
        by_name = family_named(driver) if driver else None
        family = "nvcc" if by_name == "nvcc" else by_output or by_name
        if self._identified:
            known = self._identified.get(_language(unit)) or self._identified.get("") or set()
            fitting = [compiler for compiler in known if family in (None, compiler.family)]
            if len(fitting) == 1:
                return fitting[0]
        return Compiler(family) if family else None

    def _printed(self, unit: UnitJobs) -> tuple[PrintedSite, ...] | None:
        if not unit.is_attributed:
            return None
        passes = tuple([one_pass for job in unit.jobs for one_pass in job.passes])
        if (printed := self._printed_by.get(passes)) is None:
            printed = merged_printed(
                PrintedSite(site, one_pass.target, 1) for one_pass in passes for site in one_pass.sites
            )
            self._printed_by[passes] = printed
        return printed


def warning_options(results: Sequence[UnitResult]) -> frozenset[str] | None:
    """Each distinct sequence of -W options, if every unit's command is known."""
    commands = {result.options for result in results}
    distinct = frozenset(options.warning_switches(command) for command in commands if command is not None)
    return distinct if None not in commands and 0 < len(distinct) <= _MOST_OPTION_SETS else None


def _language(unit: UnitJobs) -> str:
    if language := unit.jobs[0].language:
        return language
    suffix = _SUFFIX.search(unit.commands[0].sources[0] if unit.commands else unit.announced or "")
    return "" if suffix is None or suffix[1] in ("o", "lo", "obj") else _LANGUAGES.get(suffix[1], "CXX")
