"""What came of one job: its sites, the files that it read, and its code."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from warnbudget.compile.cache.checkout import Checkout
from warnbudget.compile.command.database import Entry
from warnbudget.compile.job import Job
from warnbudget.compile.records import Record, RecordTally, from_text
from warnbudget.compile.run.messages import CompileResult
from warnbudget.model import options
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.model.unit import Unit, UnitResult
from warnbudget.support.memo import Memo
from warnbudget.support.paths import joined


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    # The sites are in `records`, which units share. `snapshot` puts the two together.
    without_sites: Snapshot
    records: Sequence[Record] = ()
    # The source's path from the root.
    source: str = ""
    compiled: bool = False
    # It is GPU code, and the compiler that borrowed its command is gcc.
    skipped: bool = False
    # The files that it read, with links and `..` as the compiler spelled them.
    spelled_reads: Sequence[str] = ()
    # What `generate_code` returned, if the job asked for code.
    code: str | None = None
    # The outcomes of a batch share one that remembers its answers, as they read mostly the same headers.
    real_path: Callable[[str], str] = field(default=os.path.realpath, compare=False, repr=False)

    @cached_property
    def snapshot(self) -> Snapshot:
        return replace(
            self.without_sites, sites=tuple(replace(site, unit=self.source) for site, _ in self.records)
        )

    @cached_property
    def reads(self) -> frozenset[str]:
        """The real path of each file that a pass read or an option names. Partial after a failure."""
        return frozenset(map(self.real_path, self.spelled_reads))


class OutcomeMaker:
    """Turns the worker's result into an outcome. Most units share their folder and options with others."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._real: Memo[str, str] = Memo(os.path.realpath)
        self._described = Memo(self._describe)

    def make(self, job: Job, result: CompileResult) -> Outcome:
        overrides, unit = job.overrides, self._unit(job.entry)
        problems = [Problem(f"{unit.source}: {doubt}", doubt.kind, unit.name) for doubt in result.doubts]
        if result.failure:
            problems = [
                Problem(f"{unit.source} did not compile: {result.failure}", ProblemKind.FAILED, unit.name)
            ]
        recorded = [word for word in job.entry.arguments if word not in overrides.without]
        words = job.words if overrides.foreign else [*recorded, *overrides.extra]
        shown, about_warnings = self._described[
            job.plan.warnings_before, options.without_files(words), job.plan.warnings_after
        ]
        sites = from_text(result.sites)
        printed = tuple(count for record in sites for count in record.printed)
        without_sites = Snapshot(
            errors=result.errors,
            problems=tuple(problems),
            compilers=(job.compiler,),
            results=(UnitResult(unit, printed, not result.failure, job.compiler, shown),),
            targets=job.plan.targets,
            warning_options=frozenset([about_warnings]),
            syntax_only=job.is_syntax_only,
            compiler_version=job.compiler_version,
        )
        return Outcome(
            job.entry,
            without_sites,
            records=sites,
            source=str(unit.source),
            compiled=not result.failure,
            spelled_reads=result.reads,
            code=result.code,
            real_path=self._real.__getitem__,
        )

    def _describe(
        self, parts: tuple[Sequence[str], Sequence[str], Sequence[str]]
    ) -> tuple[tuple[str, ...], str]:
        """The options to show for a unit, with the warning options that a wrapper adds around them."""
        before, own, after = parts
        words = [*(word for word in before if word not in own), *own]
        words += [word for word in after if word not in own or word.startswith("-W")]
        return tuple(map(self._checkout.from_root, words)), options.warning_switches(words)

    def _unit(self, entry: Entry) -> Unit:
        """Named by its output from the root, and also from the build folder, as ninja names it."""
        roots, output = self._checkout.roots, entry.output
        names = [roots.resolve(joined(entry.directory, output or entry.file))]
        real = os.path.normpath(joined(self._real[entry.directory], output or ""))
        if output and entry.home and real.startswith(entry.home + os.sep):
            names.append(real[len(entry.home) + 1 :])
        spelled = roots.resolve(output) if output and os.path.isabs(output) else output
        return Unit(tuple(dict.fromkeys(names)), self._checkout.site_path[entry.file], spelled)


def merge_outcomes(outcomes: Iterable[Outcome]) -> Snapshot:
    return merge(_parts(outcomes))


def _parts(outcomes: Iterable[Outcome]) -> Iterator[Snapshot]:
    """A snapshot for each unit. Units share most sites, so we tally those and add them in bulk to one."""
    sites, previous = RecordTally(), None
    for outcome in outcomes:
        if previous:
            yield replace(previous, sites=tuple(sites.take())) if sites.is_full else previous
        sites.add(outcome.records, outcome.source)
        previous = outcome.without_sites
    if previous:
        yield replace(previous, sites=tuple(sites.take()))
