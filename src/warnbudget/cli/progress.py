"""A progress bar on stderr: on a terminal only, and only once the work has proved slow."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.5


class Bar:
    def __init__(self, title: str, patient: bool = True, enabled: bool = True) -> None:
        self._title = title
        self._due = (
            time.monotonic() + _PATIENCE_SECONDS * patient if enabled and sys.stderr.isatty() else None
        )
        self._progress: Progress | None = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress:
            self._progress.stop()

    def update(self, done: int, total: int | None) -> None:
        if self._due is None or time.monotonic() < self._due:
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            self._progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._progress.add_task(self._title, total=total)
            self._progress.start()
        self._progress.update(self._progress.task_ids[0], completed=done, total=total)
