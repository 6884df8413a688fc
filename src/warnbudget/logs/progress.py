"""Whether the log runs from the start of the build to its end, by each build tool's own evidence."""

import re
from dataclasses import dataclass

_COMPILES = re.compile(r"Building|Compiling|CC |CXX |.* -c ")
_MOST_OPEN_RUNS = 64


@dataclass
class _NinjaRun:
    first: int
    done: int
    total: int
    compiled: bool
    last_job_started: bool = False

    @property
    def finished(self) -> bool:
        return self.done >= self.total or self.last_job_started

    @property
    def is_real(self) -> bool:
        """False for `[0/2] Re-checking globbed directories` and for a job's label."""
        return self.compiled or self.done > max(self.first, 1)


class Progress:
    def __init__(self) -> None:
        self._open: list[_NinjaRun] = []
        self._late_start: str | None = None
        self._percent: tuple[int, str] | None = None
        # ninja prints a job's output after its status, so a build that ends on a compile shows no end.
        self.ends_on_a_compile = False
        self._last_status = 0, 0

    @property
    def showed_an_end(self) -> bool:
        return bool(self._percent or any(self._last_status)) and not (self.gaps() or self.ends_on_a_compile)

    def ninja_status(self, done: int, total: int, description: str) -> None:
        compiles = _COMPILES.match(description) is not None
        self.ends_on_a_compile = compiles or "Building".startswith(description)
        previous, self._last_status = self._last_status, (done, total)
        if done == total > 1 and previous == self._last_status:
            self._late_start = None  # NINJA_STATUS counts started jobs, so it began at the number of cores.
            return
        run = self._run_continued_by(done, total)
        if run is None:
            run = _NinjaRun(done, -1, total, compiles)
            self._open = [*self._open[-_MOST_OPEN_RUNS:], run]
        # A console job such as `install` is announced as it starts, so its number repeats the one before.
        is_last_but_one = done == total - 1 and not compiles
        run.last_job_started = is_last_but_one and (run.done == done or description.startswith("Install"))
        run.done, run.total, run.compiled = done, total, run.compiled or compiles
        if previous == self._last_status and compiles and run.first == done > 0:
            run.compiled, self._late_start = False, None  # A shard's label, before each command of make's.
        elif run.first > 1 and run.is_real:
            self._late_start = self._late_start or f"[{run.first}/{total}]"
        if run.finished:
            self._open.remove(run)

    def make_status(self, percent: int, description: str) -> None:
        self._percent = percent, description

    def gaps(self) -> list[str]:
        found = [
            f"the log stops at step {run.done:,} of {run.total:,}, before the end of the build"
            for run in self._open
            if run.is_real
        ]
        if self._percent and (self._percent[0] < 100 or self._percent[1].startswith("Building")):
            found.append(f"the log stops at {self._percent[0]}%, before the end of the build")
        if self._late_start:
            found.append(f"the log starts at {self._late_start}, after the start of the build")
        return found

    def _run_continued_by(self, done: int, total: int) -> _NinjaRun | None:
        if self._open and (self._open[-1].done, self._open[-1].total) == (done - 1, total):
            return self._open[-1]
        same_total = [run for run in self._open if run.total == total and run.done <= done]
        if same_total:
            return max(same_total, key=lambda run: (run.done < done, run.done))
        # ninja changes the total as it finds steps to add or to skip.
        return next((run for run in reversed(self._open) if done > 1 and 0 <= done - run.done <= 1), None)
