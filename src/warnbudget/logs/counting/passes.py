"""Checking warnings against clang's `N warnings generated`, which also says which target they were for.

A pass is one run of the compiler over one source. A HIP compile has one for each GPU target and the host.

That summary line follows its warnings. If it counts more than were seen, lines are torn or lost. If it counts
fewer, the rest are from a job that is still printing, or from a compiler that prints no summary. Only later
lines show which, so the targets of those warnings stay tentative until the counts add up or the log ends.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from warnbudget.logs.counting.tally import SiteTally
from warnbudget.model.site import SiteKey

Target = str | None


@dataclass(slots=True, eq=False)
class Pass:
    """The warnings of one compile for one target. Compiles that print the same warnings share one."""

    target: Target
    sites: tuple[SiteKey, ...]
    times: int = 0


class Passes:
    def __init__(self, maybe_counted: int = 0) -> None:
        # The warnings since the last summary that clang's count would include, and those that it would not.
        self.counted: list[SiteTally] = []
        self.uncounted: list[SiteTally] = []
        self.summaries = 0
        # How many more the summaries count than the log shows, and how many no summary has counted yet.
        self.missing = 0
        self.unclaimed = 0
        # Bare `warning:` lines, which may or may not be clang's.
        self.maybe_counted = maybe_counted
        self._errors = 0
        self._distinct: dict[tuple[Target, tuple[SiteTally, ...]], Pass] = {}
        self._tentative: defaultdict[Target, set[SiteTally]] = defaultdict(set)
        self._without_target: set[SiteTally] = set()
        self._open_targets: set[Target] = set()
        self._interleaved = False

    @property
    def add_up(self) -> bool:
        return not (self.counted or self.uncounted or self._errors or self.unclaimed)

    def merge(self, later: "Passes") -> None:
        self.summaries += later.summaries
        self.missing += later.missing
        self.unclaimed, self.maybe_counted = later.unclaimed, later.maybe_counted

    def count_other(self, certain: bool) -> None:
        """Count a diagnostic that is not a site: an error, or a bare `warning:` that may not be clang's."""
        if certain:
            self._errors += 1
        else:
            self.maybe_counted += 1

    def close(self, claimed: int, target: Target) -> tuple[Pass, bool]:
        """The pass that this summary ends, and whether it has as many diagnostics as the summary says."""
        self.summaries += 1
        surplus, self._errors = len(self.counted) + self._errors - claimed, 0
        if not (surplus or self.unclaimed):
            return self._take(target, self.counted), True
        if surplus < 0 and self.unclaimed + surplus != 0:  # Bare `warning:` lines may make up the difference.
            explained = min(-surplus, self.maybe_counted)
            self.maybe_counted -= explained
            surplus += explained
        (self._without_target if surplus else self._tentative[target]).update(self.counted)
        is_certain = not (surplus or self.unclaimed)
        self._open_targets.add(target)
        self._interleaved |= surplus < 0 < self.unclaimed
        self.missing += max(0, -(self.unclaimed + surplus))
        self.unclaimed = max(0, self.unclaimed + surplus)
        if not self.unclaimed:
            self._settle()
        return self._take(target if is_certain else None, self.counted), not surplus

    def end_job(self) -> Pass | None:
        """A pass of the job's warnings that no summary followed, such as gcc's. None if there are none."""
        self.unclaimed += len(self.counted) + self._errors
        self._errors = 0
        if not (self.counted or self.uncounted):
            return None
        self._without_target.update(self.counted)
        self.counted += self.uncounted
        self.uncounted.clear()
        return self._take(None, self.counted)

    def finish(self) -> None:
        """Give each site its number of occurrences and its targets."""
        self._settle()
        for (target, tallies), one_pass in self._distinct.items():
            for tally in tallies:
                tally.occurrences += one_pass.times
            _add_target(tallies, target)
        self._distinct.clear()

    def _take(self, target: Target, tallies: list[SiteTally]) -> Pass:
        key = target, tuple(tallies)
        if (found := self._distinct.get(key)) is None:
            found = self._distinct[key] = Pass(target, tuple([tally.key for tally in tallies]))
        found.times += 1
        tallies.clear()
        return found

    def _settle(self) -> None:
        """Decide the tentative targets. Where the passes of several targets were mixed, none is certain."""
        if len(self._open_targets) == 1 and not self.unclaimed:
            self._tentative[self._open_targets.pop()] |= self._without_target
            self._without_target = set()
        elif self._interleaved:
            self._without_target.update(*self._tentative.values())
            self._tentative.clear()
        for target, tallies in self._tentative.items():
            _add_target(tallies, target)
        if any(self._open_targets):
            for tally in self._without_target:
                tally.targets_uncertain = True
        self._tentative.clear()
        self._without_target, self._open_targets, self._interleaved = set(), set(), False


def _add_target(tallies: Iterable[SiteTally], target: Target) -> None:
    if target:
        for tally in tallies:
            if target not in tally.targets:
                tally.targets += (target,)
