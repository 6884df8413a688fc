"""Which files `-o` may replace: no input of the command, and no file that someone wrote by hand."""

import re
from collections.abc import Iterable
from pathlib import Path

from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.files import GENERATED_MARK, identity_of, is_stream, opening_of
from warnbudget.support.lazy_regex import lazy_regex

# Some of our outputs have no room for GENERATED_MARK, so we know them by their start:
# compiler options, a patch, and JSON.
_OUR_OUTPUT = lazy_regex(
    rb'-Wno-\S+\s+(?:-W\S+\s+)*\S*\Z|diff --git |\{\s*"version": \d+,\s*"|\{\s*"options": \['
)
# A report has one of these suffixes, or a lower-case name without one, such as `report`.
_REPORT_NAME = lazy_regex(r".+\.(?:sarif|json|xml|html?|md|csv|txt|log|out|patch|diff)|[a-z][^.]*")
# Files that people write, although their names fit that pattern.
_PROJECT_FILE_NAME = lazy_regex(
    r"(?:readme|changelog|changes|news|licen[cs]e|copying|contributing|authors|install|todo)(?:\.\w+)?"
    r"|(?:cmake\w+|meson_options|conanfile|requirements[\w-]*|compile_(?:commands|flags)|vcpkg|package|pom)\.\w+"
    r"|makefile|configure|wscript",
    re.IGNORECASE,
)


def protect(
    inputs: Iterable[str | Path | None], outputs: Iterable[str | Path | None], any_content: bool = False
) -> None:
    """Refuse, before any work, an output that would replace an input, another output or a file of the user's.

    None and `-` stand for a standard stream. The file on standard input is always an input.
    `any_content` is for a caller that decides for itself whether an existing file may be replaced.
    """
    taken = {identity_of(path): "read" for path in inputs if path and path != "-"}
    taken[identity_of(0)] = "read, on standard input,"
    for output in [Path(path) for path in outputs if path and path != "-"]:
        if output.is_dir():
            raise WarnbudgetError(f"{output} is a directory; name a file to write.")
        identity = identity_of(output)
        if identity and identity in taken:
            raise WarnbudgetError(
                f"{output} is also {taken[identity]} by this command; write to another file."
            )
        if not is_stream(output):
            taken[identity] = "written"
            if not (any_content or may_replace(output)):
                raise WarnbudgetError(
                    f"{output} is a file that warnbudget did not write, and it does not look like a report. "
                    "Name another file, or delete this one first."
                )


def may_replace(path: Path) -> bool:
    """Whether the file is missing, empty, written by warnbudget, or plainly a report."""
    if not path.is_file():
        return True
    try:
        opening = opening_of(path)
    except OSError as error:
        raise WarnbudgetError(f"cannot write {path}: {error.strerror}.") from error
    if GENERATED_MARK.encode() in opening or not opening.strip():
        return True
    name = path.resolve().name
    if _PROJECT_FILE_NAME.fullmatch(name) or opening.startswith(b"#!"):
        return False
    return bool(_REPORT_NAME.fullmatch(name) or _OUR_OUTPUT.match(opening))
