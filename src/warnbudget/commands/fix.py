"""`fix`: apply the compiler's fix-its and the edits that we write, as far as trial compiles prove them."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from warnbudget.budget.model import Budget
from warnbudget.edits import tally
from warnbudget.edits.drafts.patch import as_patch
from warnbudget.edits.enable_flags import with_flags_on
from warnbudget.edits.fixer import Fixer
from warnbudget.edits.project_files import files_under, flags_in_generated_headers, pragmas_in
from warnbudget.edits.proof.trial import BrokenBuildError, TrialRunner
from warnbudget.edits.scope import Scope
from warnbudget.edits.sources import Sources
from warnbudget.edits.tally import Left
from warnbudget.edits.writers.attributes import Macro
from warnbudget.experiment.difference import CodeStatus
from warnbudget.experiment.lane import Lane
from warnbudget.model.flags import UNFLAGGED, can_be_suppressed, parse_flag
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.project.lanes.build import Build
from warnbudget.project.lanes.for_proof import OpenLanes, open_lanes
from warnbudget.project.project import Project
from warnbudget.project.warnings.inputs import open_project
from warnbudget.source.pragmas import COMPLAINTS, IGNORED
from warnbudget.support.errors import IncompleteError, WarnbudgetError
from warnbudget.support.paths import PathLike
from warnbudget.support.words import did_you_mean, listing
from warnbudget.suppressions.prune.all_lanes import configs_that_know
from warnbudget.suppressions.unsuppressed import silencing_options

DECLARES_CODE_RIGHT = (
    "the edits that warnbudget writes declare that the code is right as it is: a cast keeps a truncation, "
    "and an unused parameter stays unused. Read the diff before you commit it"
)


@dataclass(frozen=True)
class Fixing:
    # The flags that were asked for.
    named: tuple[str, ...]
    fixed: tuple[Site, ...]
    left: tuple[Left, ...]
    files: tuple[str, ...]
    # How many rounds brought an edit that was kept.
    rounds: int
    patch: bytes
    written: bool
    code_is_same: bool
    # The compilers that have no new site in any file, and those that are missing or fail on some file.
    proved_on: tuple[str, ...]
    unproved_on: tuple[str, ...]
    # The macros to define, so that an attribute which one compiler rejects can be used.
    macros: tuple[Macro, ...]
    # The suppressed flags, among those asked for, that have no site left.
    retired: tuple[str, ...]
    # The budget has entries for some of those, and no lane that was left out could need them.
    entries_can_go: bool
    # The budget's configs for the lanes whose sites were fixed.
    configs: tuple[str, ...]
    remarks: tuple[str, ...]
    # The lanes that were compiled with their own commands, and whose code was compared.
    lanes: tuple[str, ...] = ()
    # The compilers that were tried on another lane's commands. Their code was not compared.
    borrowed: tuple[str, ...] = ()
    # Those of `fixed` whose edit warnbudget wrote, as the compiler has no fix-it for them.
    fixed_by_writing: tuple[Site, ...] = ()
    # The new casts that can lose part of a value, at their places in the edited files.
    narrowing: tuple[Site, ...] = ()
    # A header that would suit --macro-in, if there are `macros` to define.
    header_for_macros: str | None = None


def fix(
    build: Build | PathLike | Sequence[Build | PathLike] | None = None,
    *,
    flags: Iterable[str] = (),
    paths: Iterable[str] = (),
    compilers: Iterable[str] = (),
    budget: PathLike | None = None,
    write: bool = True,
    unsafe: bool = False,
    configs: Sequence[str] = (),
    all_lanes: bool = False,
    keep_going: bool = False,
    format_lines: bool = True,
    macro_in: PathLike | None = None,
    notify: Callable[[str], None] | None = None,
) -> Fixing:
    """What `warnbudget fix` does. `build` is one folder, several, or None for the lanes that are here.

    `compilers` are those of `--with`, `write=False` is `--diff`, and `format_lines=False` is `--no-format`.
    `notify` is called with what the user should know before the run ends.
    Raises IncompleteError, with nothing written, if a lane does not compile with its warnings not fatal.
    """
    folders = [build] if isinstance(build, (Build, str, os.PathLike)) else build or ()
    builds = list(map(Build.of, folders))
    named, patterns, notify = frozenset(map(parse_flag, flags)), list(paths), notify or (lambda _: None)
    project = open_project(budget, builds)
    with open_lanes(project, builds, configs, list(compilers), all_lanes) as opened:
        _require_known(named, opened.lanes)
        sources = opened.sources
        header = _macro_header(macro_in, project, sources) if macro_in else None
        lanes, suppressed = _turn_flags_on(named, opened, project, sources)
        chosen = lanes[: len(opened.chosen)]
        scope = Scope.of(chosen, lanes, named, patterns, unsafe)
        runner = TrialRunner(opened.session, sources, lanes, keep_going)
        skipped = [entry for folder in opened.builds for entry in folder.database.skipped_entries]
        fixer = Fixer(runner, scope, header, skipped, format_lines, notify)
        try:
            fixer.survey()
            _require_a_match(patterns, fixer)
            fixer.run()
        except BrokenBuildError as error:
            raise IncompleteError(f"{error}\n--keep-going passes over them, and fixes the rest.") from None
        result = _result(fixer, opened, project, suppressed, write)
        if result.fixed_by_writing:
            notify(DECLARES_CODE_RIGHT)
        if write:
            fixer.write()
    return result


def _turn_flags_on(
    named: Collection[str], opened: OpenLanes, project: Project, sources: Sources
) -> tuple[list[Lane], set[str]]:
    """The lanes with the named flags turned on, and all the flags that the project suppresses."""
    if not named:
        return opened.lanes, set()
    files = list(files_under(project.roots.names, opened.build_folders))
    pragmas = pragmas_in(files, sources)
    in_headers = {*project.configs.shared.suppress, *flags_in_generated_headers(files)}
    lanes = [with_flags_on(lane, named, pragmas, in_headers) for lane in opened.lanes]
    in_options = silencing_options(entry for lane in opened.chosen for entry in lane.entries)
    return lanes, {
        *in_headers,
        *in_options,
        *(pragma.flag for pragma in pragmas if pragma.action == IGNORED and pragma.flag),
    }


def _result(fixer: Fixer, opened: OpenLanes, project: Project, suppressed: set[str], write: bool) -> Fixing:
    runner, loop, scope = fixer.runner, fixer.loop, fixer.scope
    kept = loop.draft.changes
    left = tally.left_sites(loop, scope)
    has_all_sites = scope.paths is None and fixer.has_every_site and not runner.failed_on_own_lane
    retired = _without_sites(suppressed & scope.flags, left, scope.lanes) if has_all_sites else ()
    configs = list(_configs_of(opened.chosen)) if project.budget else []
    not_compiled = [config for config in project.configs if config not in configs]
    proved_on, failing = runner.compilers_tried()
    missing = {config.compiler.name for config in opened.untried if config.compiler}.difference(proved_on)
    tried = list(dict.fromkeys(unit.lane for unit in runner.first))
    return Fixing(
        named=tuple(sorted(scope.named)),
        fixed=tally.fixed_sites(runner, loop, scope),
        left=left,
        files=tuple(sorted(map(runner.sources.name, loop.result.contents))),
        rounds=len({loop.proposals[change].round for change in kept}),
        patch=as_patch(loop.result),
        written=write,
        code_is_same=fixer.code_statuses.isdisjoint({CodeStatus.CHANGED, CodeStatus.UNAVAILABLE}),
        proved_on=proved_on,
        unproved_on=tuple(sorted({*failing, *missing, *fixer.untried_readers()})),
        macros=fixer.macros_to_define,
        header_for_macros=fixer.header_for_macros,
        retired=retired,
        entries_can_go=bool(configs and project.configs.shared.suppress.keys() & retired)
        and not configs_that_know(not_compiled, retired),
        configs=tuple(dict.fromkeys(config.config for config in configs)),
        remarks=tuple(dict.fromkeys([*opened.remarks, *fixer.remarks()])),
        lanes=tuple(dict.fromkeys(lane.name for lane in runner.lanes if lane.is_own and lane in tried)),
        borrowed=tuple(lane.name for lane in runner.lanes if not lane.is_own and lane in tried),
        fixed_by_writing=tally.sites_fixed_by(fixer.offers.written.intersection(kept), runner, loop),
        narrowing=tally.sites_after_edits(fixer.offers.narrowing.intersection(kept), runner, loop),
    )


def _configs_of(lanes: Iterable[Lane]) -> Iterator[Budget]:
    """The configs that `update` can lower from these lanes. It refuses one that has another compiler."""
    for lane in lanes:
        if lane.config and not (lane.config.compiler or lane.compiler).differs_from(lane.compiler):
            yield lane.config


def _macro_header(given: PathLike, project: Project, sources: Sources) -> str:
    """Its path from the root. The user may type it from the working directory or from the root."""
    from_here = project.from_root(given) if os.path.isfile(given) else None
    name = sources.name(from_here or os.fspath(given))
    if not os.path.isfile(sources.file(name)):
        raise WarnbudgetError(f"--macro-in {given} does not exist. Name a header that every file includes.")
    if why := sources.refusal(name):
        raise WarnbudgetError(f"--macro-in {given} cannot be edited: the file {why}.")
    return name


def _require_known(named: Collection[str], lanes: Sequence[Lane]) -> None:
    known = {flag for lane in lanes for flag in catalogue().flags_of(lane.compiler) or ()}
    for flag in sorted(set(named) - {UNFLAGGED}):
        if not can_be_suppressed(flag):
            raise WarnbudgetError(f"--flag {flag} names no warning. Leave --flag out to fix every flag.")
        if flag not in known and flag not in catalogue().names and flag not in catalogue().gcc_flags:
            names = listing(sorted({lane.compiler.name for lane in lanes}), last="or")
            raise WarnbudgetError(f"--flag {flag} is no flag of {names}.{did_you_mean(flag, known)}")


def _require_a_match(patterns: Sequence[str], fixer: Fixer) -> None:
    names = map(fixer.runner.sources.name, fixer.runner.reads)
    if patterns and fixer.runner.first and fixer.has_every_site and not any(map(fixer.scope.has_path, names)):
        raise WarnbudgetError(f"--path {listing(patterns)} matches no file that the build reads.")


def _without_sites(flags: Collection[str], left: Iterable[Left], lanes: Collection[Lane]) -> tuple[str, ...]:
    """Those of the flags that some lane knows, and that no lane prints any more."""
    printing = {site.label for site, _ in left}
    compilers = {lane.compiler for lane in lanes}
    known = {flag for compiler in compilers for flag in catalogue().flags_of(compiler) or ()}
    return tuple(
        flag
        for flag in sorted(known.intersection(flags).difference(COMPLAINTS))
        if all(printing.isdisjoint(catalogue().switched_by([flag], compiler)) for compiler in compilers)
    )
