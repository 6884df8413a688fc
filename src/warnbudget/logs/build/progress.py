"""Whether the log runs from the start of the build to its end, going by `[3/9]` and `[ 50%]`."""

from warnbudget.logs.build.ninja import NinjaRuns, NinjaSteps
from warnbudget.logs.build.tools import LIKE_A_STATUS
from warnbudget.logs.syntax.grammar import LONG_HEAD_CHARS
from warnbudget.support.lazy_regex import lazy_regex

_COMPILES = lazy_regex(r"Building|Compiling|CC |CXX |.* -c ")
_INSTALLS = lazy_regex(r"Install|.*-P cmake_install")
_CONFIGURES = lazy_regex(r"Re-checking globbed|VerifyGlobs|Re-running CMake|Regenerating build|regenerate")


class BuildProgress:
    def __init__(self) -> None:
        self._statuses: list[NinjaSteps] = []
        self._percent: tuple[int, str] | None = None
        # The numbers in lines that look like a status and were not taken as one, such as `[3/9] COPY a b`.
        self._doubtful: set[tuple[int, int]] = set()
        # ninja prints a job's output after its status. If the last job is a compile, its output may be cut.
        self.ends_on_a_compile = False
        # Whether a compile followed the last status, as when a plain make runs after a dependency's CMake.
        self.compiled_after_status = False

    @property
    def showed_an_end(self) -> bool:
        """Whether the status lines show that the build ran to its end."""
        return self._has_status and not (self.gaps() or self.ends_on_a_compile or self.compiled_after_status)

    @property
    def _has_status(self) -> bool:
        return bool(self._percent or self._statuses)

    def merge(self, later: "BuildProgress") -> None:
        for steps in later._statuses:
            self._add(steps)
        self.ends_on_a_compile = later.ends_on_a_compile if later._statuses else self.ends_on_a_compile
        self.compiled_after_status = later.compiled_after_status or (
            self.compiled_after_status and not later._has_status
        )
        self._percent = later._percent or self._percent
        self._doubtful |= later._doubtful

    def add_ninja_status(self, done: int, total: int, description: str) -> None:
        compiles = _COMPILES.match(description) is not None
        self.ends_on_a_compile = compiles or "Building".startswith(description)
        configures = done == 0 and _CONFIGURES.search(description) is not None
        steps = NinjaSteps(done, done, total, compiles, _INSTALLS.match(description) is not None, configures)
        if not (compiles and self.add_next_compile(done, total)):
            self._add(steps)

    def add_next_compile(self, done: int, total: int) -> bool:
        """Add a compile's status quickly. False unless it directly follows another, and is not the last."""
        if not self._statuses:
            return False
        steps = self._statuses[-1]
        if follows := steps.compiles and steps.last + 1 == done < total == steps.total:
            steps.last = done
        return follows

    def add_other_line(self, line: str) -> None:
        if found := LIKE_A_STATUS.search(line, 0, LONG_HEAD_CHARS):
            self._doubtful.add((int(found[1]), int(found[2])))

    def add_make_status(self, percent: int, description: str) -> None:
        self._percent = percent, description

    def gaps(self) -> list[str]:
        """A sentence for each part of the build that the status lines show to be missing."""
        runs, doubtful_totals = NinjaRuns(self._statuses), {total for _, total in self._doubtful}
        found = [
            f"the log stops at step {done:,} of {total:,}, before the end of the build"
            for done, total in runs.stopped
            if not self._are_doubtful(done + 1, total, total)
        ]
        if self._percent and (self._percent[0] < 100 or self._percent[1].startswith("Building")):
            found.append(f"the log stops at {self._percent[0]}%, before the end of the build")
        if (late := runs.late_start) and not self._are_doubtful(1, late[0] - 1, late[1]):
            found.append(f"the log starts at [{late[0]}/{late[1]}], after the start of the build")
        return found + [
            f"the log goes from step {steps.first - 1:,} to step {steps.last + 1:,} of {steps.total:,}, "
            "so the output of those between is lost"
            for total, skipped in runs.skipped.items()
            if total not in doubtful_totals
            for steps in skipped
        ]

    def _are_doubtful(self, first: int, last: int, total: int) -> bool:
        return all((step, total) in self._doubtful for step in range(first, last + 1))

    def _add(self, steps: NinjaSteps) -> None:
        # A CI label such as `[1/2] ` is on every line. Keeping it twice is enough to recognize it.
        if self._statuses[-2:] != [steps, steps]:
            self._statuses.append(steps)
