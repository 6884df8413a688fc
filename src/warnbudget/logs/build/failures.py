"""The lines in which a tool says that the build failed, was stopped, or lost some of its output."""
# ruff: noqa: RUF001

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from warnbudget.support.lazy_regex import lazy_regex
from warnbudget.support.paths import C_FILE_SUFFIX


class FailureKind(Enum):
    FAILED = "failed"
    # A tool left out some of the output.
    DROPPED = "dropped"
    # The CI job ended. That may have been in a later step, so it counts only if the build had not finished.
    JOB_DIED = "job died"


class Failure(NamedTuple):
    kind: FailureKind
    at: int
    text: str
    # The object file that failed, if the line names one.
    output: str | None


_SIGNAL = r"(?:Killed|Terminated|Aborted|Segmentation fault|Bus error|Illegal instruction)"
_MAKE = r"make(?:\.exe)?(?:\[\d+\])? ?[:：] ?"
# Each of these needs one of the words in input/search.py, or its line is never looked at.
_FAILED = (
    rf"{_MAKE}(?:\*\*\* (?!Warning|.*\(ignored\)$)|stopped (?:in|making) |Fatal error|Target .* not remade)",
    r": \*\*\* .*Stop\.$",
    r"(?<![\w*])\*\*\* (?:\[[^\]]+\] )?(?:Error (?:code )?\d+|Signal \w+)(?: \(continuing\))?$",
    r"ninja: (?:build stopped|fatal)|\bsamu: (?:job|subcommand) failed",
    r"FAILED: (?:\[code=\d+\] )?\S+\.(?:o|obj|a|so)\b",
    r"CMake Error|configure: error: |meson\.build:\d+:\d+: ERROR: ",
    r"Build FAILED|(?:\*\* )?BUILD FAIL(?:ED|URE)|FAILURE: Build (?:failed|completed with)",
    r"> Task :\S+ FAILED$",
    r"Build did NOT complete|(?<![a-z] )Build failed(?:$| in |[.:!] ?)|\[FAILED\] Took |Failed +<<< ",
    r"scons: (?:\*\*\* |building terminated|done building targets \(errors)",
    r"\.\.\.failed updating \d",
    r"error: command '.+' failed|ERROR: Failed building wheel|gyp ERR! build error|error: Bad exit status",
    r"undefined reference to [`'‘«]|ld returned \d|\bld: symbol\(s\) not found|\bld(?:\.\w+)?: cannot find ",
    r"\b(?:ld(?:\.\w+|64)?|mold): fatal: |\bmold: error: ",
    r"\b(?:nvcc|ptxas|nvlink|fatbinary|cicc)\b.{0,200}\b(?:fatal|error) +: ",
    r"\d errors? detected in the compil",
    r"\berror (?:LNK|MSB|U)\d{4} ?: ",
    r"PLEASE submit a bug report|LLVM ERROR: |virtual memory exhausted|cc1\w*: out of memory",
    rf"line \d+: +\d+ {_SIGNAL}\b.* -c |(?:cc|\+\+|clang)[\d.-]*: (?:command )?not found$",
)
_DROPPED = (
    r"exceeds maximum size of .*; skipping|\[output clipped, log limit",
    r"(?i:\b(?:log|output)s? (?:size |length |file )?(?:limit |size )?(?:has |was |is |has been )?"
    r"(?:exceeded|truncated|clipped)\b)",
    r"(?i:exceed(?:ed|s) (?:the )?(?:max(?:imum)? |allowed )*(?:log|output) (?:length|size|limit))",
    r"(?i:\btruncated (?:due to its large size|\d[\d,]* (?:lines|bytes|char))|\btruncated (?:log|output)\b)",
    r"(?i:\d (?:lines|bytes|characters) (?:of output )?(?:were |have been )?"
    r"(?:truncated|omitted|skipped|dropped))",
    r"(?i:[\[<(.]{1,3} ?truncated ?[\]>).]{1,3}$)|\bSkipping [\d,]+ KB\.\.|Max Log Size reached",
    r"The rest of the test output was removed|Your output is too large",
)
_JOB_DIED = (
    r"The operation was canceled|Process completed with exit code",
    r"ERROR: Job failed|ERROR: failed to (?:solve|build)",
    r"##\[error\](?:We stopped hearing|The job |The runner |Bash exited|The Operation)",
    r"lost communication with the server|received a shutdown signal|Agent went offline|Agent was removed",
    r"Finished: (?:FAILURE|ABORTED)|Build timed out|Build was aborted|Too long with no output",
    r"Exited with code",
    r"No output has been received in|job exceeded the maximum time|Timeout has been exceeded",
    r"DUE TO TIME LIMIT",
    rf"\b{_SIGNAL}(?:: \d+)?(?: \(core dumped\))?$|\bout of memory\b|OOMKilled|No space left on device",
)
_PATTERNS = {
    FailureKind.FAILED: lazy_regex("|".join(_FAILED)),
    FailureKind.DROPPED: lazy_regex("|".join(_DROPPED)),
    FailureKind.JOB_DIED: lazy_regex("|".join(_JOB_DIED)),
}
# `make: [clean] Error 1 (ignored)` in any language, and BSD make's form, which names no target.
IGNORED_BY_MAKE = lazy_regex(
    rf"{_MAKE}(?:\*\*\* )?\[(?:[^\]]*[:：] ?)?([^\]]+)\] .+[(（][^()]+[)）]$"
    r"|\*\*\* (?:Error code|Signal) .*\(ignored\)$"
)
_HOUSEKEEPING = lazy_regex(r"(?i:clean|install|check|test|lint|doc|tags|dirs?\b|dist|depend|version)")
_FILE_TOOL = lazy_regex(r"(?:^|[\s/])(?:rm|rmdir|mkdir|ln|cp|mv|chmod|strip|ranlib|touch|git|test|find)[: ]")
_COMPILED = lazy_regex(rf"(?:\.(?:o|obj|lo)|{C_FILE_SUFFIX})$")
_OUTPUT = lazy_regex(r"(?:FAILED: (?:\[code=\d+\] )?|\[(?:[^\]]*: )?)([^\s\]]+\.(?:o|obj|lo))\b")


def read(line: str, above: Iterator[str]) -> Failure | None:
    """`above` has the lines before this one, nearest first."""
    if ignored := IGNORED_BY_MAKE.search(line):
        is_harmless = _is_harmless(ignored[1] or "", next(above, ""))
        return None if is_harmless else _failure(FailureKind.FAILED, ignored)
    for kind, pattern in _PATTERNS.items():
        if found := pattern.search(line):
            return _failure(kind, found)
    return None


def _is_harmless(target: str, above: str) -> bool:
    """Whether an error that make ignored is from a step like `-rm x`. `make -i` also ignores a compile's."""
    if _FILE_TOOL.search(above) and " -c " not in above:
        return True
    return bool(_HOUSEKEEPING.search(target)) and not _COMPILED.search(target)


def _failure(kind: FailureKind, found: re.Match[str]) -> Failure:
    text = found.string[found.start() :]
    output = _OUTPUT.search(text)
    return Failure(kind, found.start(), text, output and output[1])
