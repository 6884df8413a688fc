"""A whole check: its lanes side by side, and what it found about the budget file itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from warnbudget.budget.model import GeneratedEntry
from warnbudget.commands.check import Check, LaneCheck
from warnbudget.model.flags import silencing
from warnbudget.project.lanes.choosing import input_for
from warnbudget.project.warnings.inputs import Input
from warnbudget.report.views.check.lane import LaneView, after_their_names, said_once
from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count, listing
from warnbudget.verdict import model
from warnbudget.verdict.likely_bugs import is_likely_bug
from warnbudget.verdict.model import FlagResult

if TYPE_CHECKING:
    from warnbudget.vcs.repository import Repository


class FlagRow(NamedTuple):
    flag: str
    # One for each lane: None where the flag has no site and no budget.
    results: tuple[FlagResult | None, ...]
    # It is over budget, or --strict or --fail-on-new fails it.
    needs_attention: bool

    @property
    def excess(self) -> int:
        return sum(result.excess for result in self.results if result)

    @property
    def sites(self) -> int:
        return sum(len(result.sites) for result in self.results if result)


class BudgetFailure(NamedTuple):
    """A failure that belongs to no lane, such as a generated file that is out of date."""

    title: str
    text: str


@dataclass(frozen=True, eq=False)
class CheckView:
    check: Check
    lanes: tuple[LaneView, ...]

    @classmethod
    def of(cls, check: Check, budget_option: str | None = None) -> "CheckView":
        """`budget_option` is the value of -b, which suggested commands repeat."""
        lanes = (LaneView(check, lane, _invocation(check, lane, budget_option)) for lane in check.lanes)
        return cls(check, tuple(lanes))

    @property
    def has_several_lanes(self) -> bool:
        return len(self.lanes) > 1

    @property
    def on_build_folders(self) -> "CheckView | None":
        """The same result, with commands for an author who has the lanes' folders and not CI's snapshots."""
        lanes = []
        for lane in self.lanes:
            given, verdict = lane.invocation.given, lane.verdict
            if given.has_folder or not (verdict.snapshot.lists_every_unit and verdict.budget.build):
                return None
            folder = input_for(self.check.project, verdict.budget, Input())
            lanes.append(replace(lane, invocation=replace(lane.invocation, given=folder)))
        return CheckView(self.check, tuple(lanes))

    @cached_property
    def budget_in_repository(self) -> str | None:
        """The budget file as a site's path is named. None if -b names one outside the project."""
        return self.check.project.from_root(self.check.path)

    @property
    def budget_name(self) -> str:
        return self.budget_in_repository or str(self.check.path)

    @property
    def absent(self) -> list[str]:
        return [lane.config.config for lane in self.check.absent]

    @property
    def drifted(self) -> list[GeneratedEntry]:
        return [entry for entry in self.check.configs.shared.generate if entry.path in self.check.drifted]

    @property
    def repository(self) -> "Repository":
        return self.check.project.repository

    @cached_property
    def worst(self) -> LaneView:
        return max(
            self.lanes,
            key=lambda lane: (model.SEVERITY.index(lane.verdict.status), not lane.verdict.complete),
        )

    @property
    def failing(self) -> list[LaneView]:
        return [lane for lane in self.lanes if not lane.passes]

    @property
    def status(self) -> str:
        return self.check.status

    @cached_property
    def budget_failures(self) -> list[BudgetFailure]:
        """Those that exit 1 come first."""
        check = self.check
        failures = [
            BudgetFailure("OUT OF DATE", f"{path} does not match the budget") for path in check.drifted
        ]
        if check.loosened and check.options.fail_on_raise:
            ways = count(len(check.loosened), "way")
            text = f"this change loosens the budget in {ways}, and --fail-on-raise allows none"
            failures.append(BudgetFailure("BUDGET LOOSENED", text))
        if check.absent and check.options.all_lanes:
            text = (
                f"--all-lanes needs every lane, and these were not checked: {listing(map(str, check.absent))}"
            )
            failures.append(BudgetFailure("INCOMPLETE", text))
        return failures

    @property
    def leading_failure(self) -> BudgetFailure | None:
        """The failure that the headline tells, when it is worse than any lane's verdict."""
        return self.budget_failures[0] if self.status != self.worst.verdict.status else None

    @property
    def other_failures(self) -> list[str]:
        return [failure.text for failure in self.budget_failures if failure != self.leading_failure]

    @property
    def loosened(self) -> list[str]:
        """How the change loosens the budget, each with the reason that the budget gives."""
        # A format may cut the list, so raised numbers, which are the mildest changes, come last.
        changes = sorted(self.check.loosened, key=lambda change: change.kind == "raised")
        return self._by_config(
            (change.config, f"{change.text} ({_why(change.reason)})") for change in changes
        )

    @property
    def lowered(self) -> list[str]:
        return self._by_config((change.config, change.text) for change in self.check.lowered)

    def _by_config(self, changes: Iterable[tuple[str | None, str]]) -> list[str]:
        """The name of a budget's only config would tell the reader nothing."""
        configs = list(self.check.configs.configs)
        return after_their_names((None if [config] == configs else config, text) for config, text in changes)

    @property
    def problems(self) -> list[str]:
        """Why the counts are only a lower bound."""
        return said_once((lane, text) for lane in self.lanes for text in lane.verdict.incomplete_because)

    @property
    def expired(self) -> list[str]:
        """A suppression's date passes for every lane at once, so each is told once."""
        return list(dict.fromkeys(why for lane in self.lanes for _, why in lane.verdict.expired))

    @cached_property
    def likely_bugs(self) -> list[FlagResult]:
        """Each flag once, with the result of the lane where it is most over budget."""
        results = sorted((bug for lane in self.lanes for bug in lane.likely_bugs), key=lambda bug: bug.excess)
        return sorted({bug.flag: bug for bug in results}.values(), key=lambda bug: (-bug.excess, bug.flag))

    @cached_property
    def noise(self) -> list[str]:
        """The flags that may be silenced. A suppression holds for every lane, so every lane must agree."""
        noise: set[str] = set()
        kept: set[str] = set()
        for lane in self.lanes:
            proposed = set(lane.verdict.proposed)
            for flag in lane.verdict.blamed_on_compiler:
                (noise if silencing(flag) in proposed else kept).add(flag)
        return sorted(noise - kept)

    @property
    def proposed(self) -> list[str]:
        return list(map(silencing, self.noise))

    @cached_property
    def rows(self) -> list[FlagRow]:
        """A row for each flag. Flags that fail come first: likely bugs, then the largest excess and count."""
        tables = [
            {flag: result for flag, result in lane.flags.items() if result.sites or result.budget}
            for lane in self.lanes
        ]
        failing = {flag for lane in self.lanes for flag in _flags_to_look_at(lane)}
        rows = (
            FlagRow(flag, tuple(table.get(flag) for table in tables), flag in failing)
            for flag in sorted(set().union(*tables))
        )
        return sorted(
            rows,
            key=lambda row: (
                not row.needs_attention,
                not (row.excess and is_likely_bug(row.flag)),
                -row.excess,
                -row.sites,
            ),
        )


def _why(reason: str | None) -> str:
    return f"reason: {reason}" if reason else "no reason given"


def _invocation(check: Check, lane: LaneCheck, budget_option: str | None) -> Invocation:
    verdict = lane.verdict
    source = next((site.unit for result in verdict.over for site in result.suspects[:1] if site.unit), None)
    return Invocation(
        lane.given,
        project=check.project,
        budget_option=budget_option,
        source=source,
        compiler=verdict.compiler,
        check_options=check.options,
    )


def _flags_to_look_at(lane: LaneView) -> Iterator[str]:
    yield from (result.flag for result in lane.verdict.over)
    yield from lane.verdict.slack_failures
    if lane.verdict.fails_on_new:
        yield from (site.label for site in lane.verdict.new_sites or ())
