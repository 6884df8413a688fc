"""Reconciling headers with clang's `N warnings generated`, which also says which target they were for.

A summary follows its headers, so one that claims more than have been seen means that lines were torn or lost.
Headers left over mean another job is still printing, or a compiler that prints no summary. Which of the two
shows only later, so targets stay tentative until the books balance or the log ends.
"""

from collections import Counter, defaultdict

from warnbudget.logs.tally import Tally

Target = str | None
_MOST_LISTED = 50_000


class Passes:
    def __init__(self, maybe_counted: int = 0) -> None:
        # One entry for each counted header since the last summary. The scanner appends to it directly.
        self.printed: list[Tally] = []
        self.summaries = 0
        self.missing = 0
        self._earlier: Counter[Tally] = Counter()
        self._earlier_count = 0
        self.unclaimed = 0
        self.maybe_counted = maybe_counted
        self._settled: defaultdict[Target, list[Tally]] = defaultdict(list)
        self._tentative: defaultdict[Target, set[Tally]] = defaultdict(set)
        self._loose: set[Tally] = set()
        self._open_targets: set[Target] = set()
        self._interleaved = False

    @property
    def are_balanced(self) -> bool:
        return not (self.printed or self._earlier_count or self.unclaimed)

    def follow(self, earlier: "Passes") -> None:
        earlier.fold()
        self.summaries += earlier.summaries
        self.missing += earlier.missing

    def count_other(self, certain: bool) -> None:
        """A header that is no site: a hard error, or a bare `warning:` that may not be clang's."""
        if certain:
            self._earlier_count += 1
        else:
            self.maybe_counted += 1

    def start_job(self) -> None:
        if self.printed or self._earlier_count:
            self.put_aside()
            self.unclaimed += self._earlier_count
            self._loose.update(self._count_earlier())
            self._earlier_count = 0

    def close(self, claimed: int, target: Target) -> bool:
        """Whether the count is that of the warnings and errors since the last one."""
        self.summaries += 1
        if claimed == len(self.printed) and not (self.unclaimed or self._earlier_count):
            self._settled[target] += self.printed
            self.printed.clear()
            return True
        self.put_aside()
        surplus, self._earlier_count = self._earlier_count - claimed, 0
        if surplus < 0 and self.unclaimed + surplus != 0:
            explained = min(-surplus, self.maybe_counted)
            self.maybe_counted -= explained
            surplus += explained
        (self._loose if surplus else self._tentative[target]).update(self._count_earlier())
        self._open_targets.add(target)
        self._interleaved |= surplus < 0 < self.unclaimed
        self.missing += max(0, -(self.unclaimed + surplus))
        self.unclaimed = max(0, self.unclaimed + surplus)
        if not self.unclaimed:
            self._settle()
        return not surplus

    def keep_memory_flat(self) -> None:
        if sum(map(len, self._settled.values())) > _MOST_LISTED:
            self.fold()

    def fold(self) -> None:
        """Turn the lists of occurrences into counts."""
        for target, printed in self._settled.items():
            for tally, occurrences in Counter(printed).items():
                tally.occurrences += occurrences
                _add_target(tally, target)
        self._settled.clear()

    def finish(self) -> None:
        self.fold()
        self.start_job()
        self._settle()

    def put_aside(self) -> None:
        self._earlier.update(self.printed)
        self._earlier_count += len(self.printed)
        self.printed.clear()

    def _count_earlier(self) -> Counter[Tally]:
        earlier, self._earlier = self._earlier, Counter()
        for tally, occurrences in earlier.items():
            tally.occurrences += occurrences
        return earlier

    def _settle(self) -> None:
        if len(self._open_targets) == 1 and not self.unclaimed:
            self._tentative[self._open_targets.pop()] |= self._loose
            self._loose = set()
        elif self._interleaved:
            self._loose.update(*self._tentative.values())
            self._tentative.clear()
        for target, tallies in self._tentative.items():
            for tally in tallies:
                _add_target(tally, target)
        if any(self._open_targets):
            for tally in self._loose:
                tally.uncertain = True
        self._tentative.clear()
        self._loose, self._open_targets, self._interleaved = set(), set(), False


def _add_target(tally: Tally, target: Target) -> None:
    if target and target not in tally.targets:
        tally.targets += (target,)
