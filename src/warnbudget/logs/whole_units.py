"""A snapshot for each unit that a log shows compiled from start to end."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import IO

from warnbudget.logs.build.attribution import UnitJobs
from warnbudget.logs.build.jobs import Job
from warnbudget.logs.build.results import warning_options
from warnbudget.logs.counting.findings import Findings
from warnbudget.logs.input.search import with_hits
from warnbudget.logs.input.windows import windows
from warnbudget.logs.scanner import Scanner, scan
from warnbudget.model.problem import Kind
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import Result
from warnbudget.support.paths import Roots


def whole_units(texts: Iterable[str], roots: Roots, build_dir: str | None) -> Iterator[Snapshot]:
    """Only the end of a log shows which units can be trusted, so their output waits in a file."""
    found = Findings(roots, build_dir)
    scanner = Scanner(found)
    with tempfile.TemporaryFile() as copy:
        for window, hits in with_hits(windows(texts)):
            scanner.read(window, hits)
            copy.write(memoryview(window.data)[window.start : window.end])
        log = found.snapshot()
        following = {job.offset: after for job, after in pairwise([*found.jobs, Job(copy.tell())])}
        for unit, result in _trusted(log, found.results, found.jobs, following):
            start, end = unit.jobs[0].offset, following[unit.jobs[-1].offset].offset
            alone = scan(_text(copy, start, end), roots, unit.jobs[0].directory)
            # A cut is no news, since one job is never a whole build.
            if all(problem.kind is Kind.CUT for problem in alone.problems):
                yield _with_result(alone, result)


def _trusted(
    log: Snapshot, results: Sequence[tuple[UnitJobs, Result]], jobs: Sequence[Job], following: dict[int, Job]
) -> Iterator[tuple[UnitJobs, Result]]:
    kinds = {problem.kind for problem in log.problems}
    if kinds - {Kind.FAILED, Kind.CUT}:
        return
    # Under `make -j`, any job may still have been running when the log stopped.
    make_ended = not kinds and not jobs[-1].compiles
    for unit, result in results:
        last = unit.jobs[-1]
        after = following[last.offset]
        is_one_piece = all(following[job.offset] is later for job, later in pairwise(unit.jobs))
        was_repeated = len({job.command or job.announced for job in unit.jobs}) < len(unit.jobs)
        if (step := unit.jobs[0].step) is not None:
            has_ended = after.step == step + 1 or (not kinds and (last.ended or last is not jobs[-1]))
        else:
            has_ended = make_ended or (not kinds and last.ended)
        if has_ended and is_one_piece and not was_repeated and result.compiled and result.printed is not None:
            yield unit, result


def _text(file: IO[bytes], start: int, end: int) -> Iterator[str]:
    file.seek(start)
    while (left := end - file.tell()) > 0:
        block = file.read(min(left, 1 << 20))
        yield (block if block.endswith(b"\n") else block + file.readline()).decode()


def _with_result(alone: Snapshot, result: Result) -> Snapshot:
    return replace(
        alone,
        problems=(),
        compilers=(result.compiler,) if result.compiler else (),
        units=frozenset(),
        results=(result,),
        warning_options=warning_options([result]),
    )
