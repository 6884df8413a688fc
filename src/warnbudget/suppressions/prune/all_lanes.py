"""Adding up what the lanes say: a suppression is needed if any lane needs it, and unused if none does."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.edits.sources import Sources
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import SiteKey
from warnbudget.source.pragmas import Pragma
from warnbudget.support.words import listing
from warnbudget.suppressions.entries import with_entries
from warnbudget.suppressions.plan import make_plan
from warnbudget.suppressions.prune.baseline import LaneBaseline
from warnbudget.suppressions.prune.findings import (
    NEEDED,
    NOT_READ,
    UNKNOWN,
    UNUSED,
    FlagFinding,
    Judgement,
    PragmaFinding,
)
from warnbudget.suppressions.prune.one_lane import LaneSearch
from warnbudget.suppressions.prune.pragma_scope import PragmaScope, scopes_of


class ProjectSearch:
    """Call `run` first, and then `flags` and `pragmas`."""

    def __init__(
        self,
        baselines: Sequence[LaneBaseline],
        pragmas: Sequence[Pragma],
        sources: Sources,
        configs: BudgetConfigs,
        unproved: Sequence[Budget],
        is_asked: Callable[[str], bool],
    ) -> None:
        """`unproved` are the configs that no lane stands for, and `is_asked` says which flags to judge."""
        self._configs, self._entries, self._is_asked = configs, configs.shared.suppress, is_asked
        self.scopes = [scope for scope in scopes_of(pragmas) if is_asked(scope.pragma.flag)]
        # With only one config, the answer is about whichever compiler the user asked for.
        self._unproved = unproved if len(configs) > 1 else []
        self.experiment = baselines[0].experiment
        self.lanes = [LaneSearch(baseline, self.scopes, sources, self._is_searched) for baseline in baselines]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(problem for lane in self.lanes for problem in lane.baseline.problems))

    def run(self, confirm: bool = True) -> None:
        for lane in self.lanes:
            self.experiment.session.title = f"Without suppressions on {lane.baseline.lane.name}"
            lane.run(confirm)

    def flags(self) -> Iterator[FlagFinding]:
        in_commands = {flag for lane in self.lanes for flag in lane.silenced.options}
        for flag in sorted(filter(self._is_asked, {*in_commands, *self._entries})):
            by_lane = {lane: self._judge_flag(flag, lane) for lane in self.lanes}
            doubt = not_compiled(configs_that_know(self._unproved, [flag]))
            status, because, sites = _combined(by_lane, doubt)
            if flags.is_number(flag):
                because = "suppressions do not cover the numbers of nvcc and cl.exe"
            is_sure = not doubt and UNKNOWN not in (status, *(answer.status for answer in by_lane.values()))
            yield FlagFinding(
                flag,
                status,
                len(sites),
                in_budget=flag in self._entries,
                in_commands=flag in in_commands,
                because=because,
                needed_on=_needed_on(by_lane),
                stale_paths=self._stale_paths(flag) if is_sure and flag in self._entries else (),
            )

    def pragmas(self) -> dict[Pragma, PragmaFinding]:
        built = {target for lane in self.lanes for target in lane.baseline.snapshot.targets}
        return {scope.pragma: self._pragma_finding(scope, built) for scope in self.scopes}

    def _pragma_finding(self, scope: PragmaScope, built_targets: set[str]) -> PragmaFinding:
        pragma, doubt = scope.pragma, not_compiled(self._unproved)
        if not doubt and (unbuilt := sorted(scope.gpu_targets_tested - built_targets)):
            doubt = f"no lane builds its code for {listing(unbuilt)}"
        by_lane = {lane: lane.judge_pragma(pragma) for lane in self.lanes}
        status, because, sites = _combined(by_lane, doubt)
        first_version = min(catalogue().known_in(pragma.flag), default=0)
        is_too_new = not scope.guarded and first_version > catalogue().versions[0]
        return PragmaFinding(
            pragma.file.path,
            pragma.line,
            pragma.flag,
            status,
            len(sites),
            guarded=scope.guarded,
            floods=tuple(sorted(set(self._compilers_warning_about(scope)))),
            too_new_for=f"clang-{first_version - 1}" if is_too_new else None,
            leaks=scope.leaks,
            in_macro=pragma.definition is not None,
            because=because,
            needed_on=_needed_on(by_lane),
        )

    def _is_searched(self, flag: str) -> bool:
        """Whether we compile without this suppression, to see what it hides.

        For `--flag -Wunused-variable` we also leave out an entry for its group, -Wunused. Otherwise the group
        would still hide the same sites.
        """
        members = catalogue().descendants(flag) if flag in self._entries else ()
        return any(map(self._is_asked, [flag, *members]))

    def _judge_flag(self, flag: str, lane: LaneSearch) -> Judgement:
        """A child's entry may only seem unused: without it, the generated file turns the child back on."""
        judgement = lane.judge_flag(flag)
        if judgement.status == UNUSED and flag in self._entries:
            rest = {other: entry for other, entry in self._entries.items() if other != flag}
            steps = make_plan(with_entries(self._configs, rest)).steps()
            back_on = {
                label for step in steps if step.restores for label in lane.baseline.covered_by(step.flag)
            }
            if sites := {site.key for site in lane.hidden_by(flag) if site.label in back_on}:
                return Judgement(NEEDED, None, sites)
        return judgement

    def _stale_paths(self, flag: str) -> tuple[str, ...]:
        used = {path for lane in self.lanes for path in lane.paths_with_sites(flag)}
        return tuple(
            path for path in self._entries[flag].paths if path not in used and not path.startswith("!")
        )

    def _compilers_warning_about(self, scope: PragmaScope) -> Iterator[str]:
        """The lanes' compilers that warn about the pragma itself, whether or not they were run."""
        # None where no compile shows whether the compiler reaches the pragma.
        reaches: dict[Compiler, bool | None] = {}
        for lane in self.lanes:
            compiler, pragmas = lane.baseline.lane.compiler, lane.pragmas
            is_reached = scope.pragma in pragmas.reached if scope.pragma in pragmas.searched else None
            reaches[compiler] = reaches.get(compiler) or is_reached
        were_run = {compiler.name for compiler in reaches}
        for config in self._configs:
            if config.compiler and config.compiler.name not in were_run:
                reaches[config.compiler] = None
        for compiler, is_reached in reaches.items():
            known = catalogue().flags_of(compiler) or (compiler.family == "gcc" and catalogue().gcc_flags)
            if known and scope.is_warned_about(compiler, known, is_reached):
                yield compiler.name


def configs_that_know(configs: Sequence[Budget], wanted: Sequence[str]) -> list[Budget]:
    """The configs whose compiler may have one of these flags. Only those can need its suppression."""
    members = {member for flag in wanted for member in (flag, *catalogue().descendants(flag))}

    def may_know(compiler: Compiler | None) -> bool:
        # A name alone may be that of a vendor's or a trunk build, which has more flags than the release.
        known = catalogue().flags_of(compiler) if compiler and compiler.base else None
        return known is None or not known.isdisjoint(members)

    return [config for config in configs if may_know(config.compiler)]


def not_compiled(unproved: Sequence[Budget]) -> str | None:
    names = ", ".join(
        f"{config.config} ({config.compiler.name})" if config.compiler else config.config
        for config in unproved
    )
    return f"nothing was compiled for {names}" if names else None


def _combined(by_lane: Mapping[LaneSearch, Judgement], doubt: str | None) -> Judgement:
    """`doubt` says which way of building was not tried. It turns `unused` into `unknown`."""
    for status in (NEEDED, UNKNOWN, UNUSED):
        if agreeing := [judgement for judgement in by_lane.values() if judgement.status == status]:
            if status == UNUSED and doubt:
                return Judgement(UNKNOWN, doubt)
            sites = set[SiteKey]().union(*(judgement.sites for judgement in agreeing))
            return Judgement(status, agreeing[0].because, sites)
    reasons = dict.fromkeys(judgement.because or "" for judgement in by_lane.values())
    # Say "no compile reads its file" only if that is true on every lane.
    return Judgement(UNKNOWN, "; ".join(reason for reason in reasons if reason != NOT_READ) or NOT_READ)


def _needed_on(by_lane: Mapping[LaneSearch, Judgement]) -> tuple[str, ...]:
    names = (lane.baseline.lane.name for lane, judgement in by_lane.items() if judgement.status == NEEDED)
    return tuple(dict.fromkeys(names))
