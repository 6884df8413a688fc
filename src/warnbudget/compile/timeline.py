"""When a log's compiles ran. The log does not say, so it is told from the files that they left behind."""

import os
import shutil
import time
from functools import cached_property
from pathlib import Path

from warnbudget.compile.database import Entry
from warnbudget.compile.process import output_of

_MILLISECOND = 10**6
# A build tool prints its last line as it ends. Another build, however small, takes longer than this.
_LAST_LINE_LAG = 20 * _MILLISECOND
_NINJA_LAG = 100 * _MILLISECOND
_IMPORTED = time.time_ns()


class Timeline:
    """Make it once the log has been read to its end. Times are in nanoseconds."""

    def __init__(self, log: str, home: Path) -> None:
        """`log` is its file's name, or any other name for a pipe. `home` is the top of the build."""
        self._home = home
        if os.path.isfile(log):
            self.opened, self.ended = _birth(log), os.stat(log).st_mtime_ns
            # The build tool touches one of these last. A log that went on later is of some other build.
            marks = [_modified(home / name) or 0 for name in (".ninja_log", "CMakeFiles")]
            self.is_of_this_build = self.ended <= max(marks) + _LAST_LINE_LAG
        else:
            self.opened, self.ended, self.is_of_this_build = _start_of_process(), time.time_ns(), True

    def is_ninjas(self, entry: Entry) -> bool:
        return entry.output in self._ninja_steps

    def began(self, entry: Entry) -> int | None:
        """A time no later than the start of the entry's compile. None if the log did not make its object."""
        written = _modified(Path(entry.directory, entry.output or Path(entry.file).with_suffix(".o").name))
        if written is None or not (self.opened or 0) <= written <= self.ended:
            return None
        if not (self.is_ninjas(entry) and self.is_of_this_build):
            return self.opened
        start, end = self._ninja_steps[str(entry.output)]
        began = written - (end - start)
        # That is early by the time that the compiler took to exit. ninja's own last write is more exact.
        by_ninja = (_modified(self._home / ".ninja_log") or 0) - self._ninja_steps[""][1] + start
        return max(self.opened or 0, by_ninja if began < by_ninja < began + _NINJA_LAG else began)

    @cached_property
    def _ninja_steps(self) -> dict[str, tuple[int, int]]:
        """When each output's step started and ended, from the start of its run. The last is also under ""."""
        steps = {}
        record = self._home / ".ninja_log"
        for line in os.fsdecode(record.read_bytes()).splitlines() if record.is_file() else ():
            match line.split("\t"):
                case [start, end, _, output, _] if start.isdecimal() and end.isdecimal():
                    steps[output] = steps[""] = int(start) * _MILLISECOND, int(end) * _MILLISECOND
        return steps


def _modified(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def _birth(file: str) -> int | None:
    """Python has no birth time on Linux, and `stat` has."""
    if seconds := getattr(os.stat(file), "st_birthtime", None):
        return int(seconds * 10**9)
    said = output_of([stat, "-L", "-c", "%.9W", "--", file]) if (stat := shutil.which("stat")) else ""
    digits = "".join(filter(str.isdecimal, said))
    return int(digits or 0) or None


def _start_of_process() -> int:
    """The commands of a pipeline start together, and Python then takes as long as a small compile."""
    try:
        ticks = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19])
    except OSError:
        return _IMPORTED
    booted = time.time_ns() - time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    return booted + (ticks + 1) * 10**9 // os.sysconf("SC_CLK_TCK")
