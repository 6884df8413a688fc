"""Progress on stderr: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from typing import TYPE_CHECKING

from warnbudget.cli import console
from warnbudget.support.words import count, printable

if TYPE_CHECKING:
    import rich.progress

    from warnbudget.compile.progress import Progress

_PATIENCE_SECONDS = 0.5


class Bar:
    """It shows only on a terminal. A `patient` one waits until the work has proved slow."""

    def __init__(self, title: str, patient: bool = True) -> None:
        self.title = title
        delay = _PATIENCE_SECONDS if patient else 0
        self._due = time.monotonic() + delay if sys.stderr.isatty() else None
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A later `update` shows it again."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    def update(self, done: int, total: int | None, status: str | None = None) -> None:
        """`status` replaces the percentage and the bar's own estimate of the time left."""
        if self._due is None or time.monotonic() < self._due:
            return
        self._bar = self._bar or _started(self.title, total, status)
        self._bar.update(
            self._bar.task_ids[0], description=self.title, completed=done, total=total, status=status
        )


class CompileDisplay:
    """Shows the step, the units done and the time left, and at the end how much came from the cache."""

    def __init__(self, most_silent_seconds: float) -> None:
        self._bar = Bar("", patient=False)
        self._most_silent_seconds, self._spoke_at = most_silent_seconds, time.monotonic()
        self._said: set[str] = set()

    def show(self, progress: "Progress") -> None:
        remarks = [text for text in (*progress.remarks, progress.trouble) if text and text not in self._said]
        is_compiling = progress.done < progress.total and not progress.finished
        if remarks or not is_compiling:
            self._bar.close()
        for text in remarks:
            self._said.add(text)
            console.complain(text)
        if is_compiling:
            self._show_step(progress)
        elif progress.finished:
            console.aside(_summary(progress))

    def _show_step(self, progress: "Progress") -> None:
        self._bar.title = printable(progress.title or "Compiling")
        status = f"{progress.done:,} of {progress.total:,}, {_duration(progress.seconds)} so far"
        if progress.seconds_left:
            status += f", about {_duration(progress.seconds_left)} left"
        self._bar.update(progress.done, progress.total, status)
        if time.monotonic() - self._spoke_at >= self._most_silent_seconds and not sys.stderr.isatty():
            self._spoke_at = time.monotonic()
            console.aside(f"{self._bar.title}: {status}\n")


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return f"{max(1, round(seconds))} s"
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _summary(progress: "Progress") -> str:
    """Such as `40 files: 2 compiled, 38 from the cache, 1.9 s`."""
    if not progress.units:
        return ""
    # `fix` compiles one file several times, and "2 files: 6 compiled" would read as a mistake.
    has_repeats = progress.compiled + progress.cached > progress.units
    parts = [count(progress.compiled, "compile") if has_repeats else f"{progress.compiled:,} compiled"]
    if progress.remote:
        parts[0] += f" ({progress.remote:,} on the cluster)"
    if progress.preprocessed:
        parts.append(f"{progress.preprocessed:,} only preprocessed")
    if progress.cached:
        parts.append(f"{progress.cached:,} from the cache")
    title = f"{progress.title}: " if progress.title else ""
    return f"{title}{count(progress.units, 'file')}: {', '.join(parts)}, {progress.seconds:.1f} s\n"


def _started(title: str, total: int | None, status: str | None) -> "rich.progress.Progress":
    from rich import progress as parts
    from rich.console import Console

    own_estimate = parts.TaskProgressColumn(), parts.TimeRemainingColumn(), parts.TextColumn("left")
    bar = parts.Progress(
        parts.TextColumn("{task.description}", markup=False),
        parts.BarColumn(),
        *([parts.TextColumn("{task.fields[status]}", markup=False)] if status else own_estimate),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(title, total=total, status=status)
    bar.start()
    return bar
