"""Suppressions as a header of guarded pragmas."""

import re
from collections.abc import Collection

from warnbudget.budget.model import DEMOTE, SILENCE
from warnbudget.model.flags import BYPASS_MACRO
from warnbudget.support.words import listing
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan

# gcc cannot parse __has_warning(...) even after a false `defined`, so each use is nested in an #if of this.
IS_CLANG = "defined(__clang__) && defined(__has_warning)"
_IGNORING = r'(?m)^#pragma clang diagnostic ignored "(-W[^"]+)"'
# clang prints these about the command line, before it reads any pragma.
_BEFORE_ANY_SOURCE = ("-Wunused-command-line-argument", "-Woption-ignored", "-Wunknown-warning-option")


def _as_header(plan: Plan) -> Rendered:
    return Rendered(_guarded(plan.headline("pragma"), _pragmas(plan)), _remarks(plan))


def _as_push(plan: Plan) -> Rendered:
    return Rendered(
        _guarded(plan.headline("pragma-push"), ["#pragma clang diagnostic push", *_pragmas(plan)]),
        _remarks(plan),
    )


def _as_pop(plan: Plan) -> Rendered:
    return Rendered(_guarded(plan.headline("pragma-pop"), ["#pragma clang diagnostic pop"]))


def _arguments(text: str, build: BuildCompiler) -> list[str]:
    return ["-include", str(build.file_with(text))]


def silenced_in(text: str) -> set[str]:
    """The flags that this generated header silences."""
    return set(re.findall(_IGNORING, text))


def without(text: str, flags: Collection[str]) -> str:
    """This generated header, with no pragma that silences one of these flags."""
    return re.sub(_IGNORING, lambda pragma: "" if pragma[1] in flags else pragma[0], text)


def _guarded(headline: str, lines: list[str]) -> str:
    guard = f"#if {IS_CLANG} && !defined({BYPASS_MACRO})"
    return "\n".join([comment(headline), guard, *lines, "#endif", ""])


def _pragmas(plan: Plan) -> list[str]:
    lines = []
    for step in plan.steps():
        # The `warning` state is never promoted by -Werror.
        state = "ignored" if step.action == SILENCE else "warning"
        pragma = f'#pragma clang diagnostic {state} "{step.flag}"'
        lines += [comment(step.comment), f'#if __has_warning("{step.flag}")', pragma, "#endif"]
    return lines


def comment(text: str) -> str:
    return "/* " + text.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?") + " */"


def _remarks(plan: Plan) -> tuple[str, ...]:
    remarks = plan.left_out_for_scope("a pragma")
    if demoted := [step.flag for step in plan.steps() if step.action == DEMOTE]:
        remarks.append(
            f"a pragma cannot demote without turning on, so {listing(demoted)} will warn in every file"
        )
    remarks += [
        f"a pragma cannot reach {flag} when the command line causes it; use --format flags"
        for flag in plan.entries
        if flag in _BEFORE_ANY_SOURCE
    ]
    return tuple(remarks)


HEADER, PUSH, POP = (
    OutputFormat(render, _arguments, comment=r"/\*.*\*/") for render in (_as_header, _as_push, _as_pop)
)
