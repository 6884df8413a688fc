"""Adding up what the lanes say about each suppression."""

from collections.abc import Callable, Iterator, Sequence

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.edits.sources import Sources
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.model.problem import Problem
from warnbudget.model.shipped import catalogue
from warnbudget.source.pragmas import Pragma
from warnbudget.support.words import listing
from warnbudget.suppressions.plan import make_plan, with_entries
from warnbudget.suppressions.prune.findings import (
    NEEDED,
    UNKNOWN,
    UNUSED,
    FlagFinding,
    Judgement,
    PragmaFinding,
    needed_on,
    on_every_lane,
)
from warnbudget.suppressions.prune.lane_facts import LaneFacts
from warnbudget.suppressions.prune.lane_judge import LaneJudge
from warnbudget.suppressions.prune.lanes import concerned, not_compiled
from warnbudget.suppressions.prune.pragmas import gpu_targets_tested
from warnbudget.suppressions.prune.reach import Reach, reaches


class ProjectJudge:
    def __init__(
        self,
        lanes: Sequence[LaneFacts],
        pragmas: Sequence[Pragma],
        sources: Sources,
        configs: BudgetConfigs,
        unproved: Sequence[Budget],
        is_asked: Callable[[str], bool],
    ) -> None:
        """`unproved` are the configs that no lane stands for, and `is_asked` says which flags to judge."""
        self._configs, self._is_asked = configs, is_asked
        self._reaches = [reach for reach in reaches(pragmas) if is_asked(reach.pragma.flag)]
        # With only one config, the answer is about whichever compiler the user asked for.
        self._unproved = unproved if len(configs) > 1 else []
        self.lanes = [LaneJudge(facts, self._reaches, sources, self._is_searched) for facts in lanes]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(problem for lane in self.lanes for problem in lane.facts.problems))

    def search(self, confirm: bool = True) -> None:
        for lane in self.lanes:
            lane.facts.experiment.session.title = f"Without suppressions on {lane.facts.lane.name}"
            lane.search(confirm)

    def flags(self) -> Iterator[FlagFinding]:
        entries = self._configs.shared.suppress
        in_commands = {flag for lane in self.lanes for flag in lane.in_commands}
        for flag in sorted(filter(self._is_asked, {*in_commands, *entries})):
            judgements = [(lane.facts.lane.name, self._judge_flag(flag, lane)) for lane in self.lanes]
            unproved = concerned(self._unproved, [flag], catalogue())
            status, because, sites = on_every_lane(judgements, not_compiled(unproved))
            if flags.is_number(flag):
                because = "suppressions do not cover the numbers of nvcc and cl.exe"
            is_sure = not unproved and all(judgement.status != UNKNOWN for _, judgement in judgements)
            yield FlagFinding(
                flag,
                status,
                len(sites),
                flag in entries,
                flag in in_commands,
                because,
                needed_on(judgements),
                stale_paths=self._stale_paths(flag)
                if flag in entries and status != UNKNOWN and is_sure
                else (),
            )

    def pragmas(self) -> Iterator[tuple[Pragma, PragmaFinding]]:
        built = {target for lane in self.lanes for target in lane.facts.snapshot.targets}
        for reach in self._reaches:
            pragma = reach.pragma
            judgements = [(lane.facts.lane.name, lane.judge_pragma(pragma)) for lane in self.lanes]
            unbuilt = listing(sorted(gpu_targets_tested(reach) - built))
            doubt = not_compiled(self._unproved) or (unbuilt and f"no lane builds its code for {unbuilt}")
            status, because, sites = on_every_lane(judgements, doubt)
            first = min(catalogue().known_in(pragma.flag), default=0)
            is_too_new = not reach.guarded and first > catalogue().versions[0]
            finding = PragmaFinding(
                pragma.file.path,
                pragma.line,
                pragma.flag,
                status,
                len(sites),
                reach.guarded,
                tuple(sorted(set(self._flooded(reach)))),
                f"clang-{first - 1}" if is_too_new else None,
                reach.leaks,
                pragma.definition is not None,
                because,
                needed_on(judgements),
            )
            yield pragma, finding

    def _is_searched(self, flag: str) -> bool:
        """A parent's entry is searched too, because it stops hiding a child that loses its own entry."""
        is_entry = flag in self._configs.shared.suppress
        return self._is_asked(flag) or (is_entry and any(map(self._is_asked, catalogue().descendants(flag))))

    def _judge_flag(self, flag: str, lane: LaneJudge) -> Judgement:
        """A child's entry may only seem unused: without it, the generated file turns the child back on."""
        judgement, entries = lane.judge_flag(flag), self._configs.shared.suppress
        if judgement.status == UNUSED and flag in entries:
            rest = with_entries(self._configs, {other: entries[other] for other in entries if other != flag})
            restored = [step.flag for step in make_plan(rest, catalogue()).steps() if step.restores]
            back_on = set[str]().union(*map(lane.facts.covered_by, restored))
            if sites := {site.key for site in lane.hidden_by(flag) if site.label in back_on}:
                return Judgement(NEEDED, None, sites)
        return judgement

    def _stale_paths(self, flag: str) -> tuple[str, ...]:
        matched = {path for lane in self.lanes for path in lane.matched_paths(flag)}
        paths = self._configs.shared.suppress[flag].paths
        return tuple(path for path in paths if path not in matched and not path.startswith("!"))

    def _flooded(self, reach: Reach) -> Iterator[str]:
        """The compilers that warn about the pragma itself, whether or not they were run."""
        # None where no compile shows whether the compiler meets the pragma.
        meets: dict[Compiler, bool | None] = {}
        for lane in self.lanes:
            is_met = reach.pragma in lane.pragmas.met if reach.pragma in lane.pragmas.numbers else None
            compiler = lane.facts.lane.compiler
            meets[compiler] = meets.get(compiler) or is_met
        tried = {compiler.name for compiler in meets}
        for config in self._configs:
            if config.compiler and config.compiler.name not in tried:
                meets[config.compiler] = None
        for compiler, is_met in meets.items():
            known = catalogue().flags_of(compiler) or (compiler.family == "gcc" and catalogue().gcc_flags)
            if known and reach.floods(compiler, known, is_met):
                yield compiler.name
