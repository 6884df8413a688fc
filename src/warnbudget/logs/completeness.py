"""Why a log's counts are only a lower bound."""

import re
from collections.abc import Iterator, Sequence

from warnbudget.logs import context, grammar
from warnbudget.logs.evidence import Evidence
from warnbudget.logs.framing import Window
from warnbudget.logs.passes import Passes
from warnbudget.model.problem import Kind, Problem
from warnbudget.model.site import Site
from warnbudget.model.unit import Result
from warnbudget.support.words import clip, count, listing

_START_OF_A_HEADER = re.compile(r"\.[a-z+]+:(?:\d+:?){0,2}(?: [a-z]*)?$|In file included")
_ALWAYS_FLAGGED = re.compile(r"unused (?:variable|parameter|function)|comparison of|implicit conversion")


def problems(
    evidence: Evidence, passes: Passes, sites: Sequence[Site], results: Sequence[Result], last: Window
) -> list[Problem]:
    failed = [result.unit.name for result in results if not result.compiled]
    to_blame = failed[0] if len(failed) == 1 else None
    found = [Problem(each, Kind.FAILED, to_blame) for each in _failures(evidence, sites)]
    found = found or [Problem(each, Kind.CUT) for each in _cuts(evidence, passes, last)]
    if passes.missing or evidence.torn_lines:
        sign = f"{count(evidence.torn_lines, 'line')} mixed with other output"
        if passes.missing:
            sign = f"clang counted {count(passes.missing, 'diagnostic')} more than the log shows"
        found.append(
            Problem(
                f"lines are torn or lost ({sign}); build with `make -O` or ninja for a clean log", Kind.LOST
            )
        )
    if _has_no_flags(evidence, sites):
        found.append(
            Problem(
                "no warning names its flag, so none can be charged to a budget; "
                "build without -fno-diagnostics-show-option",
                Kind.NO_FLAGS,
            )
        )
    compiler_spoke = any(site.flag or site.column for site in sites)
    if not (found or compiler_spoke or results or passes.summaries):
        found.append(
            Problem(
                "nothing was compiled: the build had no work to do; use the log of a clean build"
                if evidence.saw_tool
                else "nothing was compiled: the log is empty, or is not a build log",
                Kind.NOTHING_COMPILED,
            )
        )
    return found


def remarks(evidence: Evidence, sites: Sequence[Site]) -> list[str]:
    if evidence.flags_hidden and not _has_no_flags(evidence, sites):
        return ["some files were built with -fno-diagnostics-show-option, so their warnings are `unflagged`"]
    return []


def _failures(evidence: Evidence, sites: Sequence[Site]) -> Iterator[str]:
    if evidence.errors:
        yield f"the build failed: {clip(str(evidence.errors[0]), 300)}"
    if fatal := sum(site.is_fatal for site in sites):
        yield f"the build failed on warnings that are errors (-Werror) at {count(fatal, 'site')}"
    if not (evidence.errors or fatal) and (evidence.failure or evidence.counted_errors):
        yield f"the build failed: {clip(evidence.failure or 'the compiler counted errors', 300)}"
    if evidence.skipped_targets:
        yield f"the passes for {listing(sorted(evidence.skipped_targets))} never ran where it failed"
    elif evidence.failed_targets:
        yield f"the passes after {listing(sorted(evidence.failed_targets))} never ran where it failed"
    if evidence.hit_error_limit:
        yield "clang stopped at its error limit (-ferror-limit)"


def _cuts(evidence: Evidence, passes: Passes, last: Window) -> list[str]:
    if gaps := evidence.progress.gaps():
        return gaps
    if evidence.job_died and not evidence.progress.showed_an_end:
        return [f"the job ended before the build did: {clip(evidence.job_died, 200)}"]
    if evidence.directories.make_is_running:
        return ["the log stops before make leaves the directory that it entered"]
    # clang prints a summary whenever it quotes source. gcc quotes source and prints none.
    only_clang = (passes.summaries or evidence.last_command.was_clang) and not evidence.saw_gcc
    abandoned = only_clang and passes.unclaimed and not passes.missing and evidence.abandoned_pass
    if abandoned and context.quotes_source(*abandoned):
        return ["lines are lost: one of clang's passes has no `N warnings generated` line"]
    if _ends_abruptly(last, evidence) or (
        only_clang and evidence.open_pass and context.quotes_source(*evidence.open_pass)
    ):
        return ["the log stops in the middle of a compiler's output"]
    return []


def _ends_abruptly(last: Window, evidence: Evidence) -> bool:
    """Whether the last line is one that never ends a compiler's output, or only part of one that does."""
    line = next(last.before(len(last.data)), "")
    if grammar.INCLUDED.search(line, 0, 8192) or grammar.gutter(line):
        return True
    if last.data.endswith(b"\n\n") or grammar.summary(line) or grammar.caret_lead(line) is not None:
        return False
    if found := grammar.located(line):
        return found.severity != "note" and not grammar.bracket(found.text)
    if _START_OF_A_HEADER.search(line[-200:]):
        return True
    return evidence.progress.ends_on_a_compile and not (
        grammar.bracket(line) or line.endswith((".o", ".obj"))
    )


def _has_no_flags(evidence: Evidence, sites: Sequence[Site]) -> bool:
    if not sites or any(site.flag for site in sites):
        return False
    return evidence.flags_hidden or any(_ALWAYS_FLAGGED.match(site.message) for site in sites)
