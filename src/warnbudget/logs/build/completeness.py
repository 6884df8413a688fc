"""The reasons why a log may lack some of its build's warnings, such as a failure or a cut."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from warnbudget.logs.build.evidence import Evidence, Seen
from warnbudget.logs.build.failures import FailureKind
from warnbudget.logs.build.last_lines import failure_at_the_end
from warnbudget.logs.counting.passes import Passes
from warnbudget.logs.input.windows import Window
from warnbudget.logs.syntax import context, dialects, grammar
from warnbudget.model.problem import Problem, ProblemKind
from warnbudget.model.site import Site
from warnbudget.model.unit import UnitResult
from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.words import clip, count, listing

_START_OF_A_WARNING = lazy_regex(r"\.[a-z+]+:(?:\d+:?){0,2}(?: [a-z]*)?$|In file included")
_ALWAYS_FLAGGED = lazy_regex(r"unused (?:variable|parameter|function)|comparison of|implicit conversion")
_GCC_INSERTS = " +++ |+"
# Lines that a compiler's output may end with: marks and fix-its below quoted source, or the end of JSON.
_MAY_BE_LAST = lazy_regex(r'(?:    |\+\+\+) \||fix-it:".*"$|(?:\[|\}|\])\]\}?$|\.(?:o|obj)$')


def problems(
    evidence: Evidence,
    passes: Passes,
    sites: Sequence[Site],
    results: Sequence[UnitResult],
    last_window: Window,
    still_running: str | None,
    ends_in_ninja: bool,
) -> list[Problem]:
    """`still_running` is a tool that has not left its directory by the end of the log."""
    failed = [result.unit.name for result in results if not result.compiled]
    failed_unit = failed[0] if len(failed) == 1 else None
    found = [Problem(text, ProblemKind.FAILED, failed_unit) for text in _failures(evidence, sites)]
    found = found or [
        Problem(text, ProblemKind.CUT) for text in _cuts(evidence, passes, last_window, still_running)
    ]
    # An error after a build that is known to have ended is about something else, such as an upload.
    has_ended = evidence.progress.showed_an_end or ends_in_ninja
    if not (found or has_ended) and (line := failure_at_the_end(last_window)):
        found.append(
            Problem(f"the build seems to have failed: {clip(line.strip(), 300)}", ProblemKind.FAILED)
        )
    found += [Problem(text, ProblemKind.LOST) for text in _losses(evidence, passes)]
    found += [Problem(text, ProblemKind.NO_FLAGS) for text in _missing_flags(evidence, sites)]
    if (line := evidence.not_understood) and not (passes.missing or evidence.torn_lines):
        sentence = f"this line looks like a diagnostic, but is cut or in a form that is not read: {line}"
        found.append(Problem(clip(sentence, 300), ProblemKind.NOT_UNDERSTOOD))
    if Seen.ECHO in evidence.seen and Seen.ANNOUNCEMENT not in evidence.seen:
        found.append(
            Problem("nothing was compiled: the log is of a dry run (make -n)", ProblemKind.NOTHING_COMPILED)
        )
    has_compiler_output = Seen.DOCUMENT in evidence.seen or any(site.flag or site.column for site in sites)
    if not (found or has_compiler_output or results or passes.summaries):
        why = "the log is empty, or is not a build log"
        if evidence.seen & {Seen.BUILD_TOOL, Seen.MSBUILD}:
            why = "the build had no work to do; use the log of a clean build"
        found.append(Problem(f"nothing was compiled: {why}", ProblemKind.NOTHING_COMPILED))
    return found


def remarks(evidence: Evidence, sites: Sequence[Site]) -> list[str]:
    if Seen.FLAGS_HIDDEN in evidence.seen and not _has_no_flags(evidence, sites):
        return ["some files were built with -fno-diagnostics-show-option, so their warnings are `unflagged`"]
    return []


def _failures(evidence: Evidence, sites: Sequence[Site]) -> Iterator[str]:
    if evidence.errors:
        yield f"the build failed: {clip(str(evidence.errors[0]), 300)}"
    if fatal := sum(site.is_fatal for site in sites):
        yield f"the build failed on warnings that are errors (-Werror) at {count(fatal, 'site')}"
    failure = evidence.failures.get(FailureKind.FAILED)
    if not (evidence.errors or fatal) and (failure or Seen.COUNTED_ERRORS in evidence.seen):
        yield f"the build failed: {clip(failure or 'the compiler counted errors', 300)}"
    if evidence.skipped_targets:
        yield f"the passes for {listing(sorted(evidence.skipped_targets))} never ran where it failed"
    elif evidence.failed_targets:
        yield f"the passes after {listing(sorted(evidence.failed_targets))} never ran where it failed"
    if Seen.ERROR_LIMIT in evidence.seen:
        yield "clang stopped at its error limit (-ferror-limit)"


def _cuts(evidence: Evidence, passes: Passes, last_window: Window, still_running: str | None) -> list[str]:
    if gaps := evidence.progress.gaps():
        return gaps
    if (died := evidence.failures.get(FailureKind.JOB_DIED)) and not evidence.progress.showed_an_end:
        return [f"the job ended before the build did: {clip(died, 200)}"]
    if still_running:
        return [f"the log stops before {still_running.lower()} leaves the directory that it entered"]
    # clang prints a summary whenever it quotes source. gcc quotes source and prints none.
    only_clang = (passes.summaries or evidence.last_command.was_clang) and not evidence.saw_gcc
    abandoned = only_clang and passes.unclaimed and not passes.missing and evidence.abandoned_pass
    if abandoned and context.quotes_source(*abandoned):
        return ["lines are lost: one of clang's passes has no `N warnings generated` line"]
    if _ends_abruptly(last_window, evidence) or (
        only_clang and evidence.open_pass and context.quotes_source(*evidence.open_pass)
    ):
        return ["the log stops in the middle of a compiler's output"]
    return []


def _losses(evidence: Evidence, passes: Passes) -> Iterator[str]:
    if dropped := evidence.failures.get(FailureKind.DROPPED):
        yield f"a tool dropped some of the output: {clip(dropped, 200)}"
    if Seen.DIAGNOSTICS_IN_FILES in evidence.seen:
        yield "gcc wrote its diagnostics to files (-fdiagnostics-format); give those files instead of the log"
    if passes.missing or evidence.torn_lines:
        detail = f"{count(evidence.torn_lines, 'line')} mixed with other output"
        if passes.missing:
            detail = f"clang counted {count(passes.missing, 'diagnostic')} more than the log shows"
        yield f"lines are torn or lost ({detail}); build with `make -O` or ninja for a clean log"


def _missing_flags(evidence: Evidence, sites: Sequence[Site]) -> Iterator[str]:
    if Seen.CLANGS_SARIF in evidence.seen:
        yield (
            "clang's SARIF names no flags, so its warnings cannot be charged to a budget; "
            "build without -fdiagnostics-format=sarif"
        )
    elif _has_no_flags(evidence, sites):
        yield (
            "no warning names its flag, so none can be charged to a budget; "
            "build without -fno-diagnostics-show-option"
        )


def _ends_abruptly(last_window: Window, evidence: Evidence) -> bool:
    """Whether the log ends in the middle of a line, or on a line that a compiler never prints last."""
    lines = last_window.before(len(last_window.data))
    line = next(lines, "")
    if grammar.gutter(line):
        # Quoted source is followed by a caret line, except around a line that gcc suggests inserting.
        return not any(
            _GCC_INSERTS in above for above in takewhile(lambda above: "|" in above, islice(lines, 5))
        )
    if grammar.INCLUDED.search(line, 0, grammar.LONG_HEAD_CHARS):
        return True
    if last_window.data.endswith(b"\n\n") or grammar.summary(line) or grammar.caret_lead(line) is not None:
        return False
    if found := dialects.located(line):
        return found.severity != "note" and not (found.flag or grammar.bracket(found.text))
    if _START_OF_A_WARNING.search(line[-200:]):
        return True
    return evidence.progress.ends_on_a_compile and not (
        grammar.bracket(line) or _MAY_BE_LAST.search(line[-4096:])
    )


def _has_no_flags(evidence: Evidence, sites: Sequence[Site]) -> bool:
    if not sites or any(site.flag for site in sites):
        return False
    return Seen.FLAGS_HIDDEN in evidence.seen or any(_ALWAYS_FLAGGED.match(site.message) for site in sites)
