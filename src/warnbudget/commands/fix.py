"""Applying the compiler's own fix-its, as far as trial compiles prove them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from warnbudget.budget.model import Budget
from warnbudget.edits import tally
from warnbudget.edits.bench import Bench
from warnbudget.edits.enable_flags import showing
from warnbudget.edits.fix_loop import FixLoop
from warnbudget.edits.offers import Offers, Scope
from warnbudget.edits.patch import as_patch
from warnbudget.edits.project_files import files_under, pragmas_in
from warnbudget.edits.proof import proof_of
from warnbudget.edits.sources import Sources, build_folder_of
from warnbudget.edits.tally import Left
from warnbudget.edits.writers.attributes import Macro, macros_for
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.flags import UNFLAGGED, can_be_suppressed, typed
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.project.budget_file import optional_budget
from warnbudget.project.build import Build
from warnbudget.project.compilers import proving_lanes
from warnbudget.project.inputs import Input
from warnbudget.source.pragmas import COMPLAINTS, IGNORED
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions.prune.lanes import concerned
from warnbudget.suppressions.unsuppressed import silencing_options


@dataclass(frozen=True)
class Fixing:
    # The flags that were asked for.
    named: tuple[str, ...]
    fixed: tuple[Site, ...]
    left: tuple[Left, ...]
    files: tuple[str, ...]
    # The rounds that brought an edit which was kept.
    rounds: int
    patch: bytes
    written: bool
    code_is_same: bool
    # The compilers that have nothing new in any file, and those that are missing or fail on some file.
    proved_on: tuple[str, ...]
    unproved_on: tuple[str, ...]
    # What to define so that an attribute which one compiler rejects can be used.
    macros: tuple[Macro, ...]
    # The suppressed flags, among those asked for, that have no site left.
    retired: tuple[str, ...]
    # The budget has entries for some of those, and no other config's compiler could need them.
    entries_can_go: bool
    # The budget's configs for the build's compiler.
    configs: tuple[str, ...]
    remarks: tuple[str, ...]


def fix(
    build: Build | PathLike,
    *,
    flags: Iterable[str] = (),
    paths: Iterable[str] = (),
    compilers: Iterable[str] = (),
    budget: PathLike | None = None,
    write: bool = True,
    unsafe: bool = False,
) -> Fixing:
    """What `warnbudget fix` does. `compilers` are those of `--with`, and `write=False` is `--diff`.

    Raises IncompleteError, with nothing written, if the build does not compile with its warnings not fatal.
    """
    build = Build.of(build)
    named, patterns, top = frozenset(map(typed, flags)), list(paths), Input.of(build).top
    document = optional_budget(budget)
    configs, shared = (list(document.lanes), document.lanes.shared) if document else ([], Budget())
    database, overrides = build.database(), build.overrides()
    lanes, others = proving_lanes(database.entries, overrides, compilers, configs)
    _require_known(named, lanes)
    wanted = frozenset[str]().union(
        *(catalogue().switched_by(named, lane.compiler) for lane in lanes if lane.is_own)
    )
    scope = Scope(named, wanted, Patterns(patterns) if patterns else None, unsafe)
    build_folder = build_folder_of(build.database_file, database)
    sources = Sources(build.known_roots, shared.ignore, build_folder)
    pragmas = pragmas_in(files_under(build.known_roots.names, build_folder), sources) if named else []
    with build.session() as session:
        lanes = [showing(lane, named, pragmas, catalogue()) for lane in lanes]
        bench = Bench(session, sources, [lane for lane in lanes if lane.is_own])
        if scope.may_edit(bench):
            bench.add(lane for lane in lanes if not lane.is_own)
        if patterns and not any(scope.has_path(sources.name(file)) for file in bench.reads):
            raise WarnbudgetError(f"--path {listing(patterns)} matches no file that the build reads.")
        rounds = FixLoop(bench, offer=Offers(bench, scope).for_site)
        rounds.run()
        changed = sources.changed(bench.reads)
        rounds.withhold(changed)
        left, compiler = tally.left_sites(rounds, scope), session.main_compiler(database.entries, overrides)
    proof, draft = proof_of(bench, rounds), rounds.draft
    missing = {config.compiler.name for config in others.missing if config.compiler}
    suppressed = {*shared.suppress, *silencing_options(database.entries)}
    suppressed.update(pragma.flag for pragma in pragmas if pragma.action == IGNORED)
    retired = () if patterns else _without_sites(suppressed & wanted, left, compiler)
    own = [each for each in configs if not (each.compiler or compiler).differs_from(compiler)]
    awaited = concerned([each for each in configs if each not in own[:1]], retired, catalogue())
    result = Fixing(
        named=tuple(sorted(named)),
        fixed=tally.fixed_sites(bench, rounds, scope),
        left=left,
        files=tuple(sorted(map(sources.name, draft.contents))),
        rounds=len({rounds.steps[change].round for change in draft.changes}),
        patch=as_patch(draft),
        written=write,
        code_is_same=all(trial.outcome.code == unit.before.code for unit, trial in rounds.latest.items()),
        proved_on=proof.proved_on,
        unproved_on=tuple(sorted(proof.unproved_on | missing)),
        macros=macros_for(tally.rejected_elsewhere(rounds), Path(top).resolve().name),
        retired=retired,
        entries_can_go=bool(own and shared.suppress.keys() & retired) and not awaited,
        configs=tuple(each.config for each in own),
        remarks=(*others.remarks, *proof.remarks, *map(_left_alone, sorted(map(sources.name, changed)))),
    )
    if write:
        sources.write(draft.contents)
    return result


def _left_alone(name: str) -> str:
    return f"{name} changed while warnbudget ran, so it and what is compiled with it were left alone"


def _require_known(named: Collection[str], lanes: Sequence[Lane]) -> None:
    known = {flag for lane in lanes for flag in catalogue().flags_of(lane.compiler) or ()}
    for flag in sorted(set(named) - {UNFLAGGED}):
        if not can_be_suppressed(flag):
            raise WarnbudgetError(f"--flag {flag} names no warning. Leave --flag out to fix every flag.")
        if flag not in known and flag not in catalogue().names and flag not in catalogue().gcc_flags:
            names = listing(sorted({lane.compiler.name for lane in lanes}), last="or")
            raise WarnbudgetError(f"--flag {flag} is no flag of {names}.{did_you_mean(flag, known)}")


def _without_sites(flags: Collection[str], left: Iterable[Left], compiler: Compiler) -> tuple[str, ...]:
    printing = {each.site.label for each in left}
    known = (catalogue().flags_of(compiler) or frozenset()).intersection(flags).difference(COMPLAINTS)
    return tuple(flag for flag in sorted(known) if not printing & catalogue().switched_by([flag], compiler))
