"""Telling whether a header is written for C too, although every lane may compile it as C++."""

import re

from warnbudget.source.file import SourceFile
from warnbudget.support.paths import is_source

_TESTS_FOR_CPP = re.compile(r"(?:defined[ (]*)?__cplusplus\b")


def is_only_for_cpp(file: SourceFile, offset: int) -> bool:
    """Whether the code at this offset is under `#ifdef __cplusplus`."""
    tests = (branch.opening for branch in file.branches_at(offset))
    return any(test.name != "ifndef" and _TESTS_FOR_CPP.match(test.text) for test in tests)


def is_offered_to_c(file: SourceFile, offset: int) -> bool:
    """Whether C programs may compile the code at this offset.

    We assume so in a header that has the usual `#ifdef __cplusplus` / `extern "C" {` guard.
    """
    if is_source(file.path) or '"C"' not in file.text or is_only_for_cpp(file, offset):
        return False
    return any(token.text == '"C"' and is_only_for_cpp(file, token.start) for token in file.tokens)
