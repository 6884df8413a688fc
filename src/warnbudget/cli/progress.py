"""A progress bar on stderr: on a terminal only, and only once the work has proved slow."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.5


class Bar:
    def __init__(self, title: str, patient: bool = True, counts: bool = False) -> None:
        """With `counts`, it shows how many are done, and not only what share."""
        self._title, self._counts = title, counts
        self._due = time.monotonic() + _PATIENCE_SECONDS * patient if sys.stderr.isatty() else None
        self._progress: Progress | None = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()

    def update(self, done: int, total: int | None) -> None:
        if self._due is None or time.monotonic() < self._due:
            return
        if self._progress is None:
            self._progress = _started(self._title, total, self._counts)
        self._progress.update(self._progress.task_ids[0], completed=done, total=total)


def _started(title: str, total: int | None, counts: bool) -> "Progress":
    from rich import progress as parts
    from rich.console import Console

    progress = parts.Progress(
        parts.TextColumn("{task.description}", markup=False),
        parts.BarColumn(),
        parts.MofNCompleteColumn() if counts else parts.TaskProgressColumn(),
        parts.TimeRemainingColumn(),
        parts.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        # One file can take minutes, and the usual half minute would then hold nothing to estimate from.
        speed_estimate_period=3600,
    )
    progress.add_task(title, total=total)
    progress.start()
    return progress
