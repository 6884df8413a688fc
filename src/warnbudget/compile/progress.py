"""How far the compiles of a run have got, and how long the rest will take."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace


@dataclass
class Progress:
    """`done` and `total` are for the current step, and count only the units that the cache did not have."""

    # The step, such as "Round 2".
    title: str
    done: int = 0
    total: int = 0
    compiled: int = 0
    cached: int = 0
    # Always 0. Release 0.2.0 counted here the units that it took from a log.
    logged: int = 0
    seconds: float = 0
    finished: bool = False
    # Why the cache could not be used, if it could not.
    trouble: str | None = None
    # How many different units were asked for. `compiled` and `cached` count a unit each time.
    units: int = 0
    # For the current step. None until there is something to estimate from.
    seconds_left: float | None = None
    # How many of `compiled` the cluster did.
    remote: int = 0
    # How many units were only preprocessed, to learn which files they read.
    preprocessed: int = 0
    # Notes on how the work was done, such as why a unit did not use the cluster. They change no result.
    remarks: tuple[str, ...] = ()


class ProgressTracker:
    def __init__(self, title: str, report: Callable[[Progress], None] | None) -> None:
        self.state = Progress(title)
        self._report = report
        self._units: set[Hashable] = set()
        self._remarks: dict[str, str] = {}
        self._began = self._last_done_at = time.monotonic()
        # A unit's "work" is its time in an earlier run, or this mean if it was never timed.
        self._usual_seconds: float | None = None
        self._work_left = self._work_done = self._seconds_spent = 0.0

    def begin_step(self, past_seconds: Sequence[float | None]) -> None:
        """`past_seconds` has, for each unit to compile, how long it took last time."""
        known = [seconds for seconds in past_seconds if seconds]
        self._usual_seconds = sum(known) / len(known) if known else None
        self._work_left = sum(map(self._work, past_seconds))
        self._work_done = self._seconds_spent = 0.0
        self._last_done_at = time.monotonic()
        self.state.done, self.state.total = 0, len(past_seconds)

    def count_unit(self, unit: Hashable) -> None:
        self._units.add(unit)
        self.state.units = len(self._units)

    def count_compile(
        self,
        past_seconds: float | None,
        seconds: float,
        is_remote: bool = False,
        only_preprocessed: bool = False,
    ) -> None:
        self.state.done += 1
        if only_preprocessed:
            self.state.preprocessed += 1
        else:
            self.state.compiled += 1
            self.state.remote += is_remote
        self._work_left -= self._work(past_seconds)
        self._work_done += self._work(past_seconds)
        self._seconds_spent += seconds
        self._last_done_at = time.monotonic()

    def remark(self, topic: str, text: str) -> None:
        """Only a topic's first remark is kept, as one bad worker would give one for every unit."""
        self._remarks.setdefault(topic, text)
        self.state.remarks = tuple(self._remarks.values())

    def finish(self, title: str, trouble: str | None) -> None:
        self.state = replace(self.state, title=title, finished=True, trouble=trouble)
        self.report()

    def report(self, slots: int = 1) -> None:
        """`slots` is how many compilers run at once."""
        if self._report:
            seconds = time.monotonic() - self._began
            self._report(replace(self.state, seconds=seconds, seconds_left=self._seconds_left(slots)))

    def _work(self, past_seconds: float | None) -> float:
        return past_seconds or self._usual_seconds or 1.0

    def _seconds_left(self, slots: int) -> float | None:
        if not (self._work_done or self._usual_seconds):
            return None
        pace = self._seconds_spent / self._work_done if self._work_done else 1.0
        busy = max(1, min(slots, self.state.total - self.state.done))
        left = pace * self._work_left / busy - (time.monotonic() - self._last_done_at)
        return left if left > 0 else None
