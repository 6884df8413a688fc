"""Finding, and removing, the suppressions that no lane needs."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warnbudget.budget.model import Budget
from warnbudget.edits.project_files import files_under, pragmas_in
from warnbudget.experiment.experiment import Experiment
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import parse_flag
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.project.budget_update import Update
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.for_proof import OpenLanes, open_lanes
from warnbudget.project.lanes.for_prune import lanes_with_configs
from warnbudget.project.project import Project
from warnbudget.project.suppressing.generated_files import save_budget
from warnbudget.project.warnings.inputs import open_project
from warnbudget.source.pragmas import Pragma
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions.entries import with_entries
from warnbudget.suppressions.prune.all_lanes import ProjectSearch, configs_that_know, not_compiled
from warnbudget.suppressions.prune.baseline import survey_lanes
from warnbudget.suppressions.prune.findings import UNUSED, FlagFinding, PragmaFinding
from warnbudget.suppressions.prune.option_locations import OptionLocations
from warnbudget.suppressions.prune.remove_pragmas import PragmaRemoval, search_and_remove
from warnbudget.suppressions.unsuppressed import silencing_options
from warnbudget.vcs import git


@dataclass(frozen=True)
class Pruning:
    # The first build's compiler.
    compiler: Compiler
    # The lanes that were compiled, and the configs that none of them stands for.
    lanes: tuple[str, ...]
    unproved: tuple[str, ...]
    incomplete_because: tuple[Problem, ...]
    flags: tuple[FlagFinding, ...]
    pragmas: tuple[PragmaFinding, ...]
    # An executable for each compiler that warns about a pragma, where this machine has one.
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
        search, removal = run.search(removes_pragmas=pragmas)
        result = run.result(search, removal)
        return run.write(result, removal) if write and result.complete else result


class _PruneRun:
    def __init__(self, project: Project, opened: OpenLanes, named: Sequence[str]) -> None:
        self._project, self._opened, self._configs = project, opened, project.configs
        self._sources = opened.sources
        self._files = list(files_under(project.roots.names, opened.build_folders))
        self._lanes, self._unproved = lanes_with_configs(opened, self._configs)
        self._is_asked = self._flags_to_judge(named)
        # A lane whose compiler has none of the entries' flags is not needed to remove them.
        entries = list(filter(self._is_asked, self._configs.shared.suppress))
        self._awaited = (
            configs_that_know(self._unproved, entries) if len(self._configs) > 1 else self._unproved
        )

    def require_lanes(self, for_pragmas: bool) -> None:
        """Refuse --write before any compile. The pragmas' flags are not known yet, so every lane counts."""
        lacking = self._unproved if for_pragmas else self._awaited
        if lacking and len(self._configs) == 1 and (wanted := lacking[0].compiler):
            found = self._opened.builds[0].compiler.name
            raise WarnbudgetError(
                f"--write needs the budget's compiler, {wanted.name}, or a newer one, and this is "
                f"{f'an older build of {found}' if found == wanted.name else found}. Pass --compiler."
            )
        if lacking and all(config.build for config in lacking):
            folders = listing(self._project.as_typed(config.build or "") for config in lacking)
            raise WarnbudgetError(
                f"--write needs every lane, and {not_compiled(lacking)}. Configure {folders} for it."
            )
        if lacking:
            raise WarnbudgetError(
                f"--write needs every lane, and {not_compiled(lacking)}. Add -p with each one's build "
                "folder, or --with and its compiler. Two configs of one compiler need two builds."
            )

    def search(self, removes_pragmas: bool) -> tuple[ProjectSearch, PragmaRemoval]:
        experiment = Experiment(self._opened.session, self._lanes)
        baselines = survey_lanes(experiment, self._lanes, self._configs.shared)
        pragmas = self._own_pragmas(frozenset[str]().union(*(baseline.reads for baseline in baselines)))
        search = ProjectSearch(
            baselines, pragmas, self._sources, self._configs, self._unproved, self._is_asked
        )
        if removes_pragmas:
            return search, search_and_remove(search, pragmas, self._sources)
        search.run()
        return search, PragmaRemoval()

    def result(self, search: ProjectSearch, removal: PragmaRemoval) -> Pruning:
        builds, pragmas = self._opened.builds, search.pragmas()
        locations = OptionLocations(
            self._files, [Path(lane.build.home) for lane in builds], self._sources.name
        )
        flooded = sorted({name for finding in pragmas.values() for name in finding.floods})
        of_compiles = [remark for lane in search.lanes for remark in lane.baseline.snapshot.remarks]
        return Pruning(
            compiler=builds[0].compiler,
            lanes=tuple(dict.fromkeys(lane.name for lane in self._lanes)),
            unproved=tuple(config.config for config in self._unproved),
            incomplete_because=search.problems,
            flags=tuple(map(locations.added_to, search.flags())),
            pragmas=tuple(pragmas.values()),
            flooded={name: found for name in flooded if (found := self._executable(Compiler(name)))},
            remarks=tuple(dict.fromkeys([*self._opened.remarks, *of_compiles, *removal.remarks])),
            awaited={config.config: self._executable_to_suggest(config) for config in self._awaited},
            removed_pragmas=tuple(pragmas[pragma] for pragma in removal.pragmas),
        )

    def write(self, result: Pruning, removal: PragmaRemoval) -> Pruning:
        """Write the sources, the budget and its generated files: all of them, or none."""
        edits, changed_inputs = self._sources.updates(removal.contents), self._opened.session.changed_files
        removed = [finding.flag for finding in result.flags if finding.in_budget and finding.status == UNUSED]
        if not removed:
            if edits:
                files.write_all(edits, changed_inputs)
            return result
        kept = {flag: entry for flag, entry in self._configs.shared.suppress.items() if flag not in removed}
        after = with_entries(self._configs, kept)
        saved = save_budget(self._project, after, also=edits, changed_inputs=changed_inputs)
        return replace(result, removed=tuple(removed), saved=saved)

    def _flags_to_judge(self, named: Sequence[str]) -> Callable[[str], bool]:
        """Those of --flag and the members of their groups, or else all."""
        if not named:
            return lambda flag: True
        suppressed = {
            *silencing_options(entry for lane in self._opened.lanes for entry in lane.entries),
            *self._configs.shared.suppress,
            *(pragma.flag for pragma in pragmas_in(self._files, self._sources) if pragma.name_span),
        }
        asked: set[str] = set()
        for flag in named:
            members = {flag, *catalogue().members(flag)}
            if suppressed.isdisjoint(members):
                if groups := sorted(suppressed & catalogue().ancestors(flag)):
                    raise WarnbudgetError(f"--flag {flag}: only its group is suppressed. Name {groups[0]}.")
                raise WarnbudgetError(
                    f"--flag {flag}: nothing suppresses it.{did_you_mean(flag, suppressed)}"
                )
            asked |= members
        return asked.__contains__

    def _own_pragmas(self, compiled: Collection[str]) -> list[Pragma]:
        """The pragmas in files that neither the budget nor git ignores."""
        pragmas = pragmas_in(self._files, self._sources, compiled)
        by_budget = Patterns(self._configs.shared.ignore)
        ignored = {
            path
            for path in {pragma.file.path for pragma in pragmas}
            if by_budget.match(path) or git.is_ignored(Path(self._sources.file(path)))
        }
        return [pragma for pragma in pragmas if pragma.file.path not in ignored]

    def _executable_to_suggest(self, config: Budget) -> str | None:
        """For --with. That is no help to a second config of one compiler, which needs its own folder."""
        if config.compiler is None or any(lane.compiler.name == config.compiler.name for lane in self._lanes):
            return None
        return self._executable(config.compiler)

    def _executable(self, compiler: Compiler) -> str | None:
        for lane in self._lanes:
            if lane.compiler.name == compiler.name and lane.overrides.compiler:
                return lane.overrides.compiler
        return self._opened.installed(compiler)
