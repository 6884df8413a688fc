"""Finding, and removing, the suppressions that no lane needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from warnbudget.budget import edit
from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.commands.update import Update
from warnbudget.compile.command.database import Database
from warnbudget.compile.run.process import find_executable
from warnbudget.compile.session import CompileSession
from warnbudget.edits.project_files import files_under, pragmas_in
from warnbudget.edits.proof import ProvedEdits, prove
from warnbudget.edits.sources import Sources, build_folder_of
from warnbudget.experiment.lane import Lane, other_lanes
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import typed
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.project.budget_file import lanes_of, open_budget, optional_budget
from warnbudget.project.build import Build
from warnbudget.project.compilers import executable_for
from warnbudget.source.pragmas import Pragma
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import did_you_mean
from warnbudget.suppressions.plan import with_entries
from warnbudget.suppressions.prune.baseline import Baseline
from warnbudget.suppressions.prune.declarations import Declarations
from warnbudget.suppressions.prune.findings import UNUSED, FlagFinding, PragmaFinding
from warnbudget.suppressions.prune.judge import Judge
from warnbudget.suppressions.prune.lanes import concerned, match, refusal
from warnbudget.suppressions.prune.removal import removal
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
    # The unproved configs that keep --write from removing entries, each with its compiler if that would do.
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
) -> Pruning:
    """What `warnbudget prune` does. Each build is a lane, and so is each with one of `compilers` (--with)."""
    if not builds:
        raise WarnbudgetError("no build was given.")
    if pragmas and not write:
        raise WarnbudgetError("--pragmas goes with --write. Pragmas are always listed.")
    first, *_ = each_build = list(map(Build.of, builds))
    current = open_budget(budget) if write and not pragmas else optional_budget(budget)
    configs = lanes_of(current)
    databases = [(build, build.database()) for build in each_build]
    folders = [folder for build, each in databases for folder in build_folder_of(build.database_file, each)]
    sources = Sources(first.known_roots, configs.shared.ignore, folders)
    tree = list(files_under(first.known_roots.names, folders))
    written = {flag for _, each in databases for flag in silencing_options(each.entries)}
    is_asked = _asked_for(list(map(typed, flags)), written, configs, lambda: pragmas_in(tree, sources))
    with first.session() as session:
        lanes = _lanes(databases, list(map(find_executable, compilers)), session)
        matched, unproved = match(lanes, configs, catalogue())
        entries = filter(is_asked, configs.shared.suppress)
        awaited = concerned(unproved, entries, catalogue()) if len(configs) > 1 else unproved
        if write and (lacking := unproved if pragmas else awaited):
            raise WarnbudgetError(refusal(lacking, lanes, configs))
        baselines = {
            name: Baseline(session, lane, matched.get(name, configs.shared), catalogue())
            for name, lane in lanes.items()
        }
        read = {file for baseline in baselines.values() for each in baseline.outcomes for file in each.reads}
        found = _own(pragmas_in(tree, sources, read), sources, configs.shared.ignore)
        judge = Judge(baselines, found, sources, configs, unproved, catalogue(), is_asked)
        judged = dict(judge.pragmas())
        problems = tuple(dict.fromkeys(problem for each in baselines.values() for problem in each.problems))
        unused = [
            pragma for pragma, each in judged.items() if each.status == UNUSED and pragmas and not problems
        ]
        proof = _without(unused, found, session, sources, list(lanes.values()))
    declarations = Declarations(
        tree, [build.database_file.resolve().parent for build in each_build], sources.name
    )
    result = Pruning(
        next(iter(lanes.values())).compiler,
        tuple(lanes),
        tuple(each.config for each in unproved),
        problems,
        tuple(judge.flags(declarations)),
        tuple(judged.values()),
        _executables({name for each in judged.values() for name in each.floods}, lanes.values()),
        tuple(dict.fromkeys(remark for each in baselines.values() for remark in each.snapshot.remarks)),
        {each.config: _stand_in(each, lanes.values()) for each in awaited},
    )
    if proof:
        sources.write(proof.draft.contents)
        result = _with_removals(result, {pragma: judged[pragma] for pragma in unused}, proof, sources)
    removed = [each.flag for each in result.flags if each.in_budget and each.status == UNUSED]
    if not (current and write and removed and result.complete):
        return result
    after = with_entries(
        configs, {flag: each for flag, each in configs.shared.suppress.items() if flag not in removed}
    )
    edit.save(current, after, catalogue())
    return replace(result, removed=tuple(removed), saved=Update(current.path, configs, after))


def _asked_for(
    named: Sequence[str], written: Set[str], configs: BudgetConfigs, pragmas: Callable[[], Iterable[Pragma]]
) -> Callable[[str], bool]:
    """Which flags' suppressions to judge. `written` are those that the commands silence."""
    if not named:
        return lambda flag: True
    suppressed = {*written, *configs.shared.suppress, *(each.flag for each in pragmas() if each.name_span)}
    members = {
        flag: {flag, *catalogue().descendants(flag), *catalogue().gcc_descendants(flag)} for flag in named
    }
    for flag in named:
        if suppressed.isdisjoint(members[flag]):
            if groups := sorted(suppressed & catalogue().ancestors(flag)):
                raise WarnbudgetError(f"--flag {flag}: only its group is suppressed. Name {groups[0]}.")
            raise WarnbudgetError(f"--flag {flag}: nothing suppresses it.{did_you_mean(flag, suppressed)}")
    return set[str]().union(*members.values()).__contains__


def _lanes(
    databases: Sequence[tuple[Build, Database]], executables: Sequence[str], session: CompileSession
) -> dict[str, Lane]:
    lanes: dict[str, Lane] = {}
    for build, database in databases:
        entries, overrides = database.entries, build.overrides()
        own = Lane(session.main_compiler(entries, overrides), entries, overrides)
        others = [
            each for each in other_lanes(entries, overrides, executables) if each.compiler != own.compiler
        ]
        for lane in (own, *others):
            name = lane.compiler.name + f" in {build.path}" * (len(databases) > 1)
            lanes[f"{name} ({lane.overrides.compiler})" if name in lanes else name] = lane
    return lanes


def _own(pragmas: Sequence[Pragma], sources: Sources, ignore: Sequence[str]) -> list[Pragma]:
    """Those in files that neither the budget nor git ignores."""
    ignored, paths = Patterns(ignore), {pragma.file.path for pragma in pragmas}
    own = {path for path in paths if not (ignored.match(path) or git.is_ignored(Path(sources.file(path))))}
    return [pragma for pragma in pragmas if pragma.file.path in own]


def _without(
    unused: Sequence[Pragma],
    every: Sequence[Pragma],
    session: CompileSession,
    sources: Sources,
    lanes: Sequence[Lane],
) -> ProvedEdits | None:
    by_file = {file: list(own) for file, own in groupby(every, lambda pragma: pragma.file)}
    removable = groupby((each for each in unused if each.removable), lambda pragma: pragma.file)
    changes = [removal(set(own), by_file[file]) for file, own in removable]
    return prove(session, sources, lanes, changes) if unused else None


def _with_removals(
    result: Pruning, unused: Mapping[Pragma, PragmaFinding], proof: ProvedEdits, sources: Sources
) -> Pruning:
    gone = [
        each for each in unused if each.removable and sources.file(each.file.path) in proof.draft.contents
    ]
    remarks = [
        *(
            f"{change.splices[0].path} keeps its pragmas: {why.sentence}"
            for change, why in proof.refused.items()
        ),
        *(
            f"{each.file.path}:{each.line} is kept, as its macro does more than ignore {each.flag}"
            for each in unused
            if not each.removable
        ),
    ]
    return replace(
        result, removed_pragmas=tuple(unused[each] for each in gone), remarks=(*result.remarks, *remarks)
    )


def _stand_in(config: Budget, lanes: Iterable[Lane]) -> str | None:
    """A second config of a compiler needs a build of its own."""
    if config.compiler is None or any(lane.compiler.name == config.compiler.name for lane in lanes):
        return None
    return executable_for(config.compiler)


def _executables(names: Iterable[str], lanes: Iterable[Lane]) -> dict[str, str]:
    given = {lane.compiler.name: lane.overrides.compiler for lane in lanes}
    found = {name: given.get(name) or executable_for(Compiler(name)) for name in sorted(names)}
    return {name: executable for name, executable in found.items() if executable}
