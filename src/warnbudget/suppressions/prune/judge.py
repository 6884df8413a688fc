"""Judging every suppression on every lane, and adding up the answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import Budget
from warnbudget.edits.sources import Sources
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.source.pragmas import Pragma
from warnbudget.suppressions.plan import make_plan, with_entries
from warnbudget.suppressions.prune.baseline import Baseline
from warnbudget.suppressions.prune.declarations import Declarations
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
from warnbudget.suppressions.prune.lanes import concerned, not_compiled
from warnbudget.suppressions.prune.options import OptionJudge
from warnbudget.suppressions.prune.pragmas import PragmaJudge
from warnbudget.suppressions.prune.reach import Reach, reaches
from warnbudget.suppressions.wrap import is_ours


@dataclass(frozen=True)
class _Judges:
    baseline: Baseline
    options: OptionJudge
    pragmas: PragmaJudge


class Judge:
    def __init__(
        self,
        baselines: Mapping[str, Baseline],
        pragmas: Sequence[Pragma],
        sources: Sources,
        configs: BudgetConfigs,
        unproved: Sequence[Budget],
        catalogue: Catalogue,
        is_asked: Callable[[str], bool],
    ) -> None:
        """Runs the compiles. `unproved` are the configs that no lane stands for.

        The suppressions of a flag that is not asked about stay in place, and are not judged.
        """
        self._configs, self._catalogue, self._is_asked = configs, catalogue, is_asked
        self._reaches = [each for each in reaches(pragmas) if is_asked(each.pragma.flag)]
        # With one config, the answer is for the compiler that was asked for.
        self._unproved = unproved if len(configs) > 1 else []
        self._lanes = {name: self._judges(baseline, sources) for name, baseline in baselines.items()}

    def flags(self, declarations: Declarations) -> Iterator[FlagFinding]:
        entries = self._configs.shared.suppress
        in_commands = {flag for lane in self._lanes.values() for flag in lane.options.in_commands}
        for flag in sorted(filter(self._is_asked, {*in_commands, *entries})):
            judgements = {name: self._of_flag(flag, lane) for name, lane in self._lanes.items()}
            unproved = concerned(self._unproved, [flag], self._catalogue)
            status, because, sites = on_every_lane(judgements, not_compiled(unproved))
            if flags.is_number(flag):
                because = "suppressions do not cover the numbers of nvcc and cl.exe"
            places, text_match = declarations.of(flag) if flag in in_commands else ((), False)
            is_sure = not unproved and all(each.status != UNKNOWN for each in judgements.values())
            yield FlagFinding(
                flag,
                status,
                len(sites),
                flag in entries,
                flag in in_commands,
                because,
                needed_on(judgements),
                places,
                text_match,
                self._stale_paths(flag) if flag in entries and status != UNKNOWN and is_sure else (),
            )

    def pragmas(self) -> Iterator[tuple[Pragma, PragmaFinding]]:
        for reach in self._reaches:
            pragma = reach.pragma
            judgements = {name: lane.pragmas.judgement(pragma) for name, lane in self._lanes.items()}
            status, because, sites = on_every_lane(judgements, not_compiled(self._unproved))
            first = min(self._catalogue.known_in(pragma.flag), default=0)
            is_too_new = not reach.guarded and first > self._catalogue.versions[0]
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

    def _judges(self, baseline: Baseline, sources: Sources) -> _Judges:
        options = OptionJudge(baseline, self._is_searched)
        # A header that --in-place wrapped is for users who do not get the project's options.
        wrapped = {each.pragma.flag for each in self._reaches if is_ours(each.pragma.file, each.pragma.end)}
        lacked = [flag for flag in options.in_commands if wrapped & baseline.covered_by(flag)]
        overrides = options.recipe_without([*options.spare, *lacked])
        compared_with = baseline.having(overrides) if set(lacked) - set(options.spare) else baseline
        return _Judges(baseline, options, PragmaJudge(compared_with, overrides, self._reaches, sources))

    def _is_searched(self, flag: str) -> bool:
        """Also a parent's entry, which stops hiding a child that loses its own."""
        is_entry = flag in self._configs.shared.suppress
        return self._is_asked(flag) or (
            is_entry and any(map(self._is_asked, self._catalogue.descendants(flag)))
        )

    def _of_flag(self, flag: str, lane: _Judges) -> Judgement:
        """A parent's entry hides a child's sites only as long as the child has an entry too."""
        judgement, entries = lane.options.judgement(flag), self._configs.shared.suppress
        if judgement.status == UNUSED and flag in entries:
            rest = with_entries(self._configs, {each: entries[each] for each in entries if each != flag})
            restored = [step.flag for step in make_plan(rest, self._catalogue).steps() if step.restores]
            back = set[str]().union(*map(lane.baseline.covered_by, restored))
            if sites := {site.key for site in lane.options.hidden_by(flag) if site.label in back}:
                return Judgement(NEEDED, None, sites)
        return judgement

    def _stale_paths(self, flag: str) -> tuple[str, ...]:
        matched = {path for lane in self._lanes.values() for path in lane.options.matched_paths(flag)}
        paths = self._configs.shared.suppress[flag].paths
        return tuple(path for path in paths if path not in matched and not path.startswith("!"))

    def _flooded(self, reach: Reach) -> Iterator[str]:
        """A lane that compiled the pragma shows it. For any other, the #if lines around it have to."""
        shown: dict[Compiler, bool | None] = {}
        for lane in self._lanes.values():
            is_met = reach.pragma in lane.pragmas.met if lane.pragmas.has_judged(reach.pragma) else None
            compiler = lane.baseline.lane.compiler
            shown[compiler] = shown.get(compiler) or is_met
        tried = {compiler.name for compiler in shown}
        shown |= {
            each.compiler: None for each in self._configs if each.compiler and each.compiler.name not in tried
        }
        for compiler, is_met in shown.items():
            named_gcc = self._catalogue.gcc_flags if compiler.family == "gcc" else None
            known = self._catalogue.flags_of(compiler) or named_gcc
            if known and reach.floods(compiler, known, is_met):
                yield compiler.name
