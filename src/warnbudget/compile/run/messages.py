"""What a worker is asked, and what it answers. All of it is plain data, which can be pickled."""

from collections.abc import Sequence
from typing import NamedTuple

from warnbudget.compile.cache.dependencies import Dependencies
from warnbudget.compile.job import Job
from warnbudget.model.problem import Problem
from warnbudget.model.site import Diagnostic


class CompileRequest(NamedTuple):
    job: Job
    # What the unit read last time. It lets us set up the overlay of edited contents in one go.
    likely_reads: Sequence[str] = ()
    # Given when the caller lacks only the code. `likely_reads` then lists what the sites came from.
    known_sites: str | None = None


class CompileResult(NamedTuple):
    # The `DriverPlan.fingerprint` of the compiler that ran.
    fingerprint: str
    # As `records.to_text` writes them.
    sites: str = ""
    # Whether a compile for the warnings alone would give the same sites.
    has_usual_sites: bool = True
    # Why it did not compile, or None.
    failure: str | None = None
    errors: tuple[Diagnostic, ...] = ()
    # Why some of its output could not be read.
    doubts: tuple[Problem, ...] = ()
    code: str | None = None
    reads: Sequence[str] = ()
    # What it read and looked for, the `state` of that, and a digest of each file that it read.
    dependencies: Dependencies | None = None
    state: bytes = b""
    digests: Sequence[bytes | None] = ()
    # Why `dependencies` is None.
    too_hard: str | None = None


class TimedResult(NamedTuple):
    result: CompileResult
    seconds: float
    # The worker's address, or None for this machine.
    worker: str | None = None
