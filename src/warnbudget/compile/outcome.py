"""What came of one job."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from warnbudget.compile.database import Entry
from warnbudget.compile.job import Job
from warnbudget.model import options, snapshot_json
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Printed, Result, Unit, in_order
from warnbudget.support.paths import Roots
from warnbudget.support.words import clip

# Our own -c beside -fsyntax-only, which only hipcc needs.
_OUR_DOING = "argument unused during compilation: '-c'"
# The exit status says whether a trial's output is whole, so a log's other evidence does not count.
_DOUBTS_OF_A_WHOLE_OUTPUT = (Kind.LOST, Kind.NOT_UNDERSTOOD, Kind.NO_FLAGS)


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    snapshot: Snapshot
    compiled: bool = False
    # The recipe's compiler has no such language.
    skipped: bool = False
    spelled_reads: Sequence[str] = ()
    # A digest of the generated code, where it was asked for and there is any.
    code: str | None = None
    from_log: bool = False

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


def essence(output: Snapshot) -> Snapshot:
    """What a compiler's output says of its unit, with nothing that depends on how it was read."""
    sites = tuple(site for site in output.sites if site.message != _OUR_DOING)
    keys = {site.key for site in sites}
    printed = [each for result in output.results for each in result.printed or () if each.site in keys]
    if sum(each.times for each in printed) != sum(site.occurrences for site in sites):
        printed = [each for site in sites for each in _shared_out(site.key, site.targets, site.occurrences)]
    problems = tuple(each for each in output.problems if each.kind in _DOUBTS_OF_A_WHOLE_OUTPUT)
    return Snapshot(sites, output.errors, problems, results=(Result(Unit(("",)), in_order(printed)),))


def _shared_out(key: tuple[str, str, int, int, str], targets: Sequence[str], times: int) -> list[Printed]:
    each, rest = divmod(times, len(targets) or 1)
    shares = [Printed(key, target, each + (index < rest)) for index, target in enumerate(targets)]
    return shares or [Printed(key, None, times)]


def to_text(output: Snapshot) -> str:
    if not output.sites:
        return ""
    return json.dumps(snapshot_json.to_json(output), ensure_ascii=False, default=list)


def from_text(text: str) -> Snapshot:
    return snapshot_json.from_json(text, "the cache", Roots()) if text else Snapshot()


def snapshot_of(
    job: Job, unit: Unit, recorded: tuple[str, ...], output: Snapshot, failure: str | None
) -> Snapshot:
    """`output` is an `essence`, and `recorded` the options to show for the unit."""
    name = str(unit.source)
    problems = [Problem(f"{name}: {each}", each.kind, unit.name) for each in output.problems]
    if failure:
        first = next(iter([*output.errors, *(site for site in output.sites if site.is_fatal)]), None)
        if not job.tree.exists[job.entry.file]:
            failure = "it does not exist; if the build generates it, build first"
        elif first:
            failure = clip(str(first), 300)
        problems = [Problem(f"{name} did not compile: {failure}", Kind.FAILED, unit.name)]
    printed = output.results[0].printed if output.results else ()
    return Snapshot(
        sites=tuple(replace(site, unit=name) for site in output.sites),
        errors=output.errors,
        problems=tuple(problems),
        compilers=(job.compiler,),
        results=(Result(unit, printed, not failure, job.compiler, recorded),),
        targets=frozenset(_targets(recorded)),
        warning_options=frozenset([_about_warnings(recorded)]),
        syntax_only=job.is_syntax_only,
    )


# Most units share their folder and options with many others.
_real = lru_cache(maxsize=256)(os.path.realpath)
_targets = lru_cache(maxsize=256)(options.targets)
_about_warnings = lru_cache(maxsize=256)(options.about_warnings)
