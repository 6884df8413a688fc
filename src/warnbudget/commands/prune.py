"""Finding, and removing, the suppressions that no lane needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.commands.update import Update
from warnbudget.compile.command.database import is_hipcc
from warnbudget.edits.project_files import files_under, pragmas_in
from warnbudget.edits.sources import Sources
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import parse_flag
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.model.snapshot import merge
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.for_proof import OpenLanes, open_lanes
from warnbudget.project.lanes.installed_compilers import find_installed
from warnbudget.project.project import Project
from warnbudget.project.suppressing.generated_files import save_budget
from warnbudget.project.warnings.inputs import open_project
from warnbudget.source.pragmas import Pragma
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import did_you_mean
from warnbudget.suppressions.plan import with_entries
from warnbudget.suppressions.prune import lanes as matching
from warnbudget.suppressions.prune.declarations import Declarations
from warnbudget.suppressions.prune.findings import UNUSED, FlagFinding, PragmaFinding
from warnbudget.suppressions.prune.judge import ProjectJudge
from warnbudget.suppressions.prune.lane_facts import LaneFacts
from warnbudget.suppressions.prune.retire import PragmaRemoval, search_and_remove
from warnbudget.suppressions.unsuppressed import silencing_options
from warnbudget.vcs import git


@dataclass(frozen=True)
class Pruning:
    # The first build's.
    compiler: Compiler
    # The lanes that were compiled, and the configs that none of them stands for.
    lanes: tuple[str, ...]
    unproved: tuple[str, ...]
    incomplete_because: tuple[Problem, ...]
    flags: tuple[FlagFinding, ...]
    pragmas: tuple[PragmaFinding, ...]
    # An executable for each compiler that a pragma floods, where this machine has one.
    flooded: Mapping[str, str]
    remarks: tuple[str, ...]
    # The unproved configs that keep --write from removing entries. Each has the executable that --with
    # could name for it, or None if it needs a build folder of its own.
    awaited: Mapping[str, str | None]
    # The budget entries and the pragmas that were taken out.
    removed: tuple[str, ...] = ()
    removed_pragmas: tuple[PragmaFinding, ...] = ()
    saved: Update | None = None

    @property
    def complete(self) -> bool:
        return not self.incomplete_because


def prune(
    *builds: Build | PathLike,
    budget: PathLike | None = None,
    compilers: Iterable[str] = (),
    flags: Iterable[str] = (),
    write: bool = False,
    pragmas: bool = False,
    configs: Sequence[str] = (),
    all_lanes: bool = False,
) -> Pruning:
    """What `warnbudget prune` does, on these builds and on each other lane of the budget that is here.

    The arguments are its options: `compilers` is --with, and `configs` is --config.
    """
    if pragmas and not write:
        raise WarnbudgetError("--pragmas goes with --write. Pragmas are always listed.")
    project = open_project(budget, map(Build.of, builds))
    if write and not pragmas:
        project.require_budget()
    # A config that names no build folder is from an older release, where only --with borrowed a compiler.
    with open_lanes(
        project, builds, configs, list(compilers), all_lanes, may_borrow=lambda config: bool(config.build)
    ) as opened:
        run = _PruneRun(project, opened, list(map(parse_flag, flags)))
        if write:
            run.require_lanes(for_pragmas=pragmas)
        judge, found = run.survey()
        removal = PragmaRemoval((), {})
        if pragmas:
            removal = search_and_remove(judge, found, run.sources)
        else:
            judge.search()
        result = run.result(judge, removal)
        return run.write(result, removal) if write and result.complete else result


class _PruneRun:
    def __init__(self, project: Project, opened: OpenLanes, named: Sequence[str]) -> None:
        self._project, self._opened, self._configs = project, opened, project.configs
        self.sources = Sources(project.roots, self._configs.shared.ignore, opened.build_folders)
        self._files = list(files_under(project.roots.names, opened.build_folders))
        self._builds: dict[str, list[Lane]] = {}
        for lane in opened.lanes:
            self._builds.setdefault(lane.name, []).append(replace(lane, compares_code=False))
        self._uses_hipcc = any(is_hipcc(entry.compiler) for lane in opened.chosen for entry in lane.entries)
        self._is_asked = self._flags_to_judge(named)
        self._matched, self._unproved = matching.match(self._builds, self._configs)
        entries = filter(self._is_asked, self._configs.shared.suppress)
        is_one_config = len(self._configs) == 1
        self._awaited = (
            self._unproved if is_one_config else matching.concerned(self._unproved, entries, catalogue())
        )

    def require_lanes(self, for_pragmas: bool) -> None:
        """An entry needs only the lanes whose compiler has its flag. A pragma's flag is not known yet."""
        if lacking := self._unproved if for_pragmas else self._awaited:
            raise WarnbudgetError(matching.refusal(lacking, self._opened.builds[0].compiler, self._configs))

    def survey(self) -> tuple[ProjectJudge, list[Pragma]]:
        """Compile every lane as it is, and find the project's pragmas. After a `check` it is all cached."""
        experiment = Experiment(self._opened.session, (lane for own in self._builds.values() for lane in own))
        experiment.baseline(with_code=True)
        surveyed: list[LaneFacts] = []
        for name, lanes in self._builds.items():
            config = self._matched.get(name, self._configs.shared)
            parts = [LaneFacts(experiment, lane, config) for lane in lanes]
            gaps = list(matching.gaps(name, merge(part.snapshot for part in parts), config))
            for part in parts:
                part.problems |= dict.fromkeys(gaps)
            surveyed += parts
        read = frozenset[str]().union(*(facts.reads for facts in surveyed))
        found = _not_ignored(pragmas_in(self._files, self.sources, read), self.sources, self._configs)
        return ProjectJudge(
            surveyed, found, self.sources, self._configs, self._unproved, self._is_asked
        ), found

    def result(self, judge: ProjectJudge, removal: PragmaRemoval) -> Pruning:
        builds, judged = self._opened.builds, dict(judge.pragmas())
        declarations = Declarations(
            self._files, [Path(lane.build.home) for lane in builds], self.sources.name
        )
        flooded = sorted({name for finding in judged.values() for name in finding.floods})
        said = [remark for lane in judge.lanes for remark in lane.facts.snapshot.remarks]
        return Pruning(
            builds[0].compiler,
            tuple(self._builds),
            tuple(config.config for config in self._unproved),
            judge.problems,
            tuple(map(declarations.added_to, judge.flags())),
            tuple(judged.values()),
            {name: executable for name in flooded if (executable := self._executable(Compiler(name)))},
            tuple(dict.fromkeys([*self._opened.remarks, *said, *removal.remarks])),
            {config.config: self._stand_in(config) for config in self._awaited},
            removed_pragmas=tuple(judged[pragma] for pragma in removal.pragmas),
        )

    def write(self, result: Pruning, removal: PragmaRemoval) -> Pruning:
        """Write the sources, the budget and its generated files: all of them, or none."""
        edits, changed_inputs = self.sources.updates(removal.contents), self._opened.session.changed_files
        removed = [finding.flag for finding in result.flags if finding.in_budget and finding.status == UNUSED]
        if not removed:
            if edits:
                files.write_all(edits, changed_inputs)
            return result
        before, path = self._configs, self._project.require_budget().path
        kept = {flag: entry for flag, entry in before.shared.suppress.items() if flag not in removed}
        after = with_entries(before, kept)
        written = save_budget(self._project, after, also=edits, changed_inputs=changed_inputs)
        others = (file for file in written if file != path and str(file) not in removal.contents)
        generated = tuple(Path(self._project.as_typed(file)) for file in others)
        return replace(result, removed=tuple(removed), saved=Update(path, before, after, generated=generated))

    def _flags_to_judge(self, named: Sequence[str]) -> Callable[[str], bool]:
        """Those of --flag and the members of their groups, or else all."""
        if not named:
            return lambda flag: True
        suppressed = {
            *silencing_options(entry for lane in self._opened.lanes for entry in lane.entries),
            *self._configs.shared.suppress,
            *(pragma.flag for pragma in pragmas_in(self._files, self.sources) if pragma.name_span),
        }
        asked: set[str] = set()
        for flag in named:
            members = {flag, *catalogue().descendants(flag), *catalogue().gcc_descendants(flag)}
            if suppressed.isdisjoint(members):
                if groups := sorted(suppressed & catalogue().ancestors(flag)):
                    raise WarnbudgetError(f"--flag {flag}: only its group is suppressed. Name {groups[0]}.")
                raise WarnbudgetError(
                    f"--flag {flag}: nothing suppresses it.{did_you_mean(flag, suppressed)}"
                )
            asked |= members
        return asked.__contains__

    def _stand_in(self, config: Budget) -> str | None:
        """A second config of one compiler needs a build folder of its own, so --with is no help."""
        tried = {lane.compiler.name for lane in self._opened.lanes}
        return (
            self._executable(config.compiler)
            if config.compiler and config.compiler.name not in tried
            else None
        )

    def _executable(self, compiler: Compiler) -> str | None:
        used = (lane.overrides.compiler for lane in self._opened.lanes if lane.compiler.name == compiler.name)
        return next(filter(None, used), None) or find_installed(
            compiler, self._opened.session.compiler, self._uses_hipcc
        )


def _not_ignored(pragmas: Sequence[Pragma], sources: Sources, configs: BudgetConfigs) -> list[Pragma]:
    """The pragmas in files that neither the budget nor git ignores."""
    ignored, paths = Patterns(configs.shared.ignore), {pragma.file.path for pragma in pragmas}
    own = {path for path in paths if not (ignored.match(path) or git.is_ignored(Path(sources.file(path))))}
    return [pragma for pragma in pragmas if pragma.file.path in own]
