"""Keeping a diagnostic pragma from the compilers that do not know it."""

import re

from warnbudget.model.shipped import catalogue
from warnbudget.model.site import FixIt, Site
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import COMPLAINTS, IGNORED, Pragma, find_pragmas

_VERSION_TEST = re.compile(r"__clang_major__|__GNUC__\s*[<>=*]|(?i:version|_ver\b|prereq|at_least)")


def guard(site: Site, file: SourceFile) -> FixIt | None:
    """The edit that puts an #if around the pragma of this warning. None if it shares a line with code."""
    if site.flag not in COMPLAINTS or not site.line:
        return None
    # The warning shows that a macro on this line expands to a pragma, even if we have not seen its #define.
    line = file.code[file.start_of(site.line) : file.start_of(site.line + 1)]
    use = re.match(r'\s*(\w+)\s*\(\s*"-W', line)
    pragmas = find_pragmas(file, {use[1]: frozenset([IGNORED])} if use else None)
    pragma = next((found for found in pragmas if found.line <= site.line <= file.line_of(found.end)), None)
    if pragma is None or pragma.definition or not (span := file.whole_lines(pragma.start, pragma.end)):
        return None
    code = file.text[pragma.start : pragma.end]
    if not (lines := _guard_lines(pragma, code, by_gcc=site.flag != "-Wunknown-warning-option")):
        return None
    before, after = (file.newline.join(side) for side in lines)
    # The pragma's own bytes stay where they are, with their comment and encoding.
    end = span[0] + len(file.text[slice(*span)].rstrip("\r\n"))
    return FixIt(
        (file.edit(span[0], span[0], before + file.newline), file.edit(end, end, file.newline + after))
    )


def is_guarded(pragma: Pragma) -> bool:
    """Whether an #if around the pragma tests for its flag, or for a version of the compiler."""
    return any(
        (f'"{pragma.option}"' in condition and not condition.startswith("!("))
        or _VERSION_TEST.search(condition)
        for condition in pragma.conditions
        if not re.fullmatch(r"!\w+", condition)  # An include guard such as VERSION_H tests no version.
    )


def _guard_lines(pragma: Pragma, code: str, by_gcc: bool) -> tuple[list[str], list[str]] | None:
    """The lines before the pragma and after it."""
    if not pragma.option:
        return (["#if defined(__clang__)"], ["#endif"]) if pragma.namespace == "clang" else None
    has_it = f'__has_warning("{pragma.option}")'
    gcc_may_know = pragma.flag in catalogue().gcc_flags or pragma.flag not in catalogue().names
    if pragma.namespace == "clang" or by_gcc or not gcc_may_know:
        if by_gcc and pragma.namespace != "clang" and pragma.flag not in catalogue().names:
            return None  # The flag is from a newer gcc, and gcc has nothing like __has_warning.
        # gcc cannot parse __has_warning(...) even after a false `defined`, so the two are nested.
        return ["#if defined(__has_warning)", f"#if {has_it}"], ["#endif", "#endif"]
    if pragma.flag not in catalogue().names and pragma.flag in catalogue().gcc_flags:
        return ["#if !defined(__clang__)"], ["#endif"]
    # gcc takes the pragma as it stands, and clang takes a copy of it if it knows the flag.
    copy = code.encode("ascii", "ignore").decode()
    return ["#if !defined(__has_warning)"], [f"#elif {has_it}", copy, "#endif"]
