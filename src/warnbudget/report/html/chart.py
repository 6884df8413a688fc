"""The axes and lines of the history chart. Positions are in percent of its width and height."""

import math
from collections.abc import Sequence
from datetime import datetime, timezone
from itertools import accumulate

_INTERVALS = 4
_DAY = 24 * 60 * 60
# The lines run on past the last revision, into the margin, or its number would have no line.
_RUN_OUT = "H103"


class Chart:
    def __init__(self, times: Sequence[int], largest: int) -> None:
        # A rebase can leave a commit dated before its parent.
        self._times = list(accumulate(times, max))
        self._span = self._times[-1] - self._times[0]
        step = max(1, largest) / _INTERVALS
        power = 10 ** max(0, math.floor(math.log10(step)))
        self._step: int = next(
            round(size * power) for size in (1, 2, 3, 4, 5, 6, 8, 10) if size * power >= step
        )

    @property
    def value_labels(self) -> list[int]:
        return [index * self._step for index in range(_INTERVALS + 1)]

    @property
    def time_labels(self) -> list[str]:
        """Evenly spaced, in UTC."""
        form = "%Y-%m-%d" if self._span >= _INTERVALS * _DAY else "%b %d %H:%M"
        times = (self._times[0] + self._span * index / _INTERVALS for index in range(_INTERVALS + 1))
        labels = [datetime.fromtimestamp(time, timezone.utc).strftime(form) for time in times]
        return labels if self._span else labels[:1]

    def x(self, revision: int) -> float:
        if not self._span:
            return 100 * revision / len(self._times)
        return 100 * (self._times[revision] - self._times[0]) / self._span

    def y(self, value: int) -> float:
        return 100 - 100 * value / (self._step * _INTERVALS)

    def stairs(self, values: Sequence[int | None]) -> str:
        """An SVG path. A budget holds until the next revision, and None is a gap."""
        path = []
        for revision, (before, value) in enumerate(zip([None, *values], values, strict=False)):
            if before is not None and value != before:
                path.append(f"H{self.x(revision):.2f}")
            if value is not None and value != before:
                start = f"M{self.x(revision):.2f} " if before is None else "V"
                path.append(f"{start}{self.y(value):.2f}")
        if values[-1] is not None:
            path.append(_RUN_OUT)
        return "".join(path)
