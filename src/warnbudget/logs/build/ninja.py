"""Telling which run of ninja each `[3/9]` belongs to. A log may hold several runs, even interleaved."""

from collections.abc import Iterable
from dataclasses import dataclass

_MOST_OPEN_RUNS = 64
# A script that numbers its own few stages may skip some.
_LEAST_COMPILES_TO_MISS_A_STEP = 4


@dataclass(slots=True)
class NinjaSteps:
    """One status line, or consecutive compiles from `[first/total]` to `[last/total]`."""

    first: int
    last: int
    total: int
    compiles: bool
    installs: bool = False
    configures: bool = False


@dataclass
class _NinjaRun:
    first: int
    done: int
    total: int
    # After CMake has checked its globs or run again, ninja 1.12's total may count this many steps too many.
    spare: int = 0
    ends_on_a_compile: bool = False
    compiles: int = 0
    last_job_started: bool = False
    last_step_repeats: bool = False
    # Whether every number should appear once. A console job, a terminal or NINJA_STATUS changes that.
    is_in_order: bool = True
    skipped: NinjaSteps | None = None

    @property
    def finished(self) -> bool:
        return self.done >= self.total or self.last_job_started

    @property
    def may_be_finished(self) -> bool:
        """Whether the only steps left are the `spare` ones, which may never run.

        An older ninja's total has none of those, so a run that stops on a compile is taken to be cut.
        """
        left = self.total - self.done - self.last_step_repeats
        return self.spare > 0 and left == self.spare and not self.ends_on_a_compile

    @property
    def is_real(self) -> bool:
        """False if it is only `[0/2] Re-checking globbed directories`, or a CI job's label like `[1/2]`."""
        return self.compiles > 0 or self.done > max(self.first, 1)

    def take(self, steps: NinjaSteps) -> None:
        # A console job such as `install` is announced as it starts, so its number repeats the one before.
        repeats = steps.first == self.done
        is_last_but_one = steps.first == steps.total - 1 and not steps.compiles
        self.last_job_started = is_last_but_one and (repeats or steps.installs)
        self.last_step_repeats, self.ends_on_a_compile = repeats, steps.compiles
        self.is_in_order &= not repeats
        if steps.first > self.done + 1 and not self.skipped:
            self.skipped = NinjaSteps(self.done + 1, steps.first - 1, steps.total, compiles=False)
        self.done, self.total = steps.last, steps.total
        self.compiles += steps.compiles * (steps.last - steps.first + 1)


class NinjaRuns:
    def __init__(self, statuses: Iterable[NinjaSteps]) -> None:
        self._open: list[_NinjaRun] = []
        # The first status of a run whose earlier steps are not in the log.
        self.late_start: tuple[int, int] | None = None
        self._spare = 0
        # The first gap in the numbers of each finished run, by the run's total.
        self.skipped: dict[int, list[NinjaSteps]] = {}
        previous = 0, 0
        for steps in statuses:
            self._add(steps, repeats=previous == (steps.first, steps.total))
            previous = steps.last, steps.total

    @property
    def stopped(self) -> list[tuple[int, int]]:
        """The last status of each run that never ends."""
        return [(run.done, run.total) for run in self._open if run.is_real and not run.may_be_finished]

    def _add(self, steps: NinjaSteps, repeats: bool) -> None:
        done, total, compiles = steps.first, steps.total, steps.compiles
        if steps.configures:
            # From ninja 1.12, the next total still counts steps that were planned to regenerate the build.
            self._spare = max(1, total - 1)
            return
        if repeats and done == total > 1:
            # The last number repeats, so NINJA_STATUS counts started jobs. Then it may skip numbers anyway.
            self.late_start = None
            self.skipped.pop(total, None)
            return
        run = self._continued_by(done, total)
        if run is None:
            run, self._spare = _NinjaRun(done, done - 1, total, self._spare, is_in_order=done > 0), 0
            self._open = [*self._open[-_MOST_OPEN_RUNS:], run]
        run.take(steps)
        if repeats and compiles and run.first == steps.last > 0:
            run.compiles, self.late_start = 0, None  # A CI job's label, before each of make's commands.
        elif run.first > 1 and run.is_real:
            self.late_start = self.late_start or (run.first, total)
        if run.finished or run.may_be_finished:
            self._open = [other for other in self._open if other is not run or not run.finished]
            if run.skipped and run.is_in_order and run.compiles >= _LEAST_COMPILES_TO_MISS_A_STEP:
                self.skipped.setdefault(run.skipped.total, []).append(run.skipped)
                run.skipped = None

    def _continued_by(self, done: int, total: int) -> _NinjaRun | None:
        if self._open and (self._open[-1].done, self._open[-1].total) == (done - 1, total):
            return self._open[-1]
        same_total = [run for run in reversed(self._open) if run.total == total and run.done <= done]
        if same_total:
            return max(same_total, key=lambda run: (run.done < done, run.done))
        # ninja changes the total as it finds steps to add or to skip.
        return next((run for run in reversed(self._open) if done > 1 and 0 <= done - run.done <= 1), None)
