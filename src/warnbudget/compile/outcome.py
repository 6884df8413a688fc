"""What came of one job."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from warnbudget.compile.command.database import Entry
from warnbudget.compile.job import Job
from warnbudget.compile.records import Record, from_text
from warnbudget.model import options
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Result, Unit
from warnbudget.support.paths import Roots
from warnbudget.support.words import clip

_NO_TROUBLES = Snapshot()
# The exit status says whether a trial's output is whole, so a log's other evidence does not count.
_DOUBTS_OF_A_WHOLE_OUTPUT = (Kind.LOST, Kind.NOT_UNDERSTOOD, Kind.NO_FLAGS)


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    without_sites: Snapshot
    records: Sequence[Record] = ()
    source: str = ""
    compiled: bool = False
    # The recipe's compiler has no such language.
    skipped: bool = False
    spelled_reads: Sequence[str] = ()
    # A digest of the generated code, where it was asked for and there is any.
    code: str | None = None

    @cached_property
    def snapshot(self) -> Snapshot:
        return replace(
            self.without_sites, sites=tuple(replace(site, unit=self.source) for site, _ in self.records)
        )

    @cached_property
    def reads(self) -> frozenset[str]:
        """The real path of each file that a pass read or an option names. Empty if it did not compile."""
        return frozenset(map(os.path.realpath, self.spelled_reads))


def unit_of(entry: Entry, roots: Roots, home: str) -> Unit:
    """Named by its output from the root, and from `home`, the database's folder, as ninja names it."""
    output = os.path.normpath(os.path.join(entry.directory, entry.output or entry.file))
    names = [roots.resolve(output)]
    real = os.path.normpath(os.path.join(_real(entry.directory), entry.output or ""))
    if entry.output and real.startswith(home + os.sep):
        names.append(real[len(home) + 1 :])
    spelled = entry.output and (roots.resolve(entry.output) if os.path.isabs(entry.output) else entry.output)
    return Unit(tuple(dict.fromkeys(names)), roots.resolve(entry.file), spelled)


def outcome_of(
    job: Job, unit: Unit, recorded: tuple[str, ...], text: str, troubles: Snapshot | None = None
) -> Outcome:
    """`recorded` is the options to show for the unit, and `text` its `records`."""
    records, troubles = from_text(text), troubles or _NO_TROUBLES
    compiled = not any(each.kind is Kind.FAILED for each in troubles.problems)
    printed = tuple(each for record in records for each in record.printed)
    without_sites = Snapshot(
        errors=troubles.errors,
        problems=troubles.problems,
        compilers=(job.compiler,),
        results=(Result(unit, printed, compiled, job.compiler, recorded),),
        targets=frozenset(_targets(recorded)),
        warning_options=frozenset([_about_warnings(recorded)]),
        syntax_only=job.is_syntax_only,
    )
    return Outcome(job.entry, without_sites, records, str(unit.source), compiled)


def troubles_of(job: Job, unit: Unit, output: Snapshot, failure: str | None) -> Snapshot:
    """The errors and problems of a compile that printed `output`."""
    doubts = (each for each in output.problems if each.kind in _DOUBTS_OF_A_WHOLE_OUTPUT)
    problems = [Problem(f"{unit.source}: {each}", each.kind, unit.name) for each in doubts]
    if failure:
        first = next(iter([*output.errors, *(site for site in output.sites if site.is_fatal)]), None)
        if not job.tree.exists[job.entry.file]:
            failure = "it does not exist; if the build generates it, build first"
        elif first:
            failure = clip(str(first), 300)
        problems = [Problem(f"{unit.source} did not compile: {failure}", Kind.FAILED, unit.name)]
    return Snapshot(errors=output.errors, problems=tuple(problems))


# Most units share their folder and options with many others.
_real = lru_cache(maxsize=256)(os.path.realpath)
_targets = lru_cache(maxsize=256)(options.targets)
_about_warnings = lru_cache(maxsize=256)(options.about_warnings)
