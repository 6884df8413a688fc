"""Suppressions as a CMake file that probes each compiler."""

import re
from collections.abc import Iterator

from warnbudget.budget.model import SILENCE
from warnbudget.model import flags
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.words import listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.formats import mappings, probing
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.plan import Plan, accepted_flags

# One call of _warnbudget_option or _warnbudget_section, as `_render` writes them.
_CALL = re.compile(
    r'^ *_warnbudget_option\("(?P<families>[a-z|]+)" "[^"]*" (?P<options>.*)\)$'
    r'|^ *_warnbudget_section\("(?P<name>[^"]*)" "(?P<fallback>[^"]*)" \[==\[\n(?P<rules>(?s:.*?))\]==\]\)',
    re.M,
)


def _render(plan: Plan) -> Rendered:
    steps = [f"  {line}" for line in (*_option_lines(plan), *_section_lines(plan))]
    remarks = []
    if by_path := _silenced_by_path(plan):
        remarks.append(
            f"{listing(by_path)}: silenced by path on clang {mappings.FIRST_VERSION} and later. "
            "Other compilers fall back to -Wno-error=x for the whole project"
        )
    if demoted := [flag for flag in plan.scoped if flag not in by_path]:
        remarks.append(
            f"{listing(demoted)}: no compiler can demote by path, so this holds for the whole project"
        )
    text = probing.fill_template("template.cmake", plan.headline("cmake"), steps, mark=GENERATED_MARK)
    return Rendered(text, tuple(remarks))


def _arguments(text: str, build: BuildCompiler) -> list[str]:
    """What the functions of template.cmake work out at configure time."""
    known = accepted_flags(build.compiler) or frozenset()
    options: list[str] = []
    rules = ""
    for call in _CALL.finditer(text):
        if call["families"]:
            options += probing.accepted([(call["families"], call["options"].replace('"', "").split())], build)
        elif f"-W{call['name']}" in known and mappings.is_read_by(build.compiler):
            rules += call["rules"]
        else:
            options += probing.accepted([("clang|gcc", call["fallback"].split())], build)
    return options + (mappings.arguments(f"# {GENERATED_MARK}.\n{rules}", build) if rules else [])


def _silenced_by_path(plan: Plan) -> list[str]:
    return [flag for flag in plan.scoped if plan.entries[flag].mode == SILENCE]


def _option_lines(plan: Plan) -> Iterator[str]:
    for step, families in probing.all_steps(plan, _silenced_by_path(plan)):
        yield f"# {step.comment}"
        calls: dict[tuple[str, ...], list[str]] = {}
        for family in families:
            asked = gcc.turning_on(step.flag) if family == "gcc" else step.flag
            calls.setdefault((asked[2:], *step.options(family)), []).append(family)
        for arguments, sharing in calls.items():
            quoted = " ".join(f'"{word}"' for word in ("|".join(sharing), *arguments))
            yield f"_warnbudget_option({quoted})"


def _section_lines(plan: Plan) -> Iterator[str]:
    sections = mappings.sections(plan, _silenced_by_path(plan))
    if sections:
        empty_file = "${CMAKE_BINARY_DIR}/warnbudget/probe.c"
        yield f'_warnbudget_accepts("--warning-suppression-mappings={empty_file}" has_mappings)'
    for section in sections:
        fallback = "" if section.restores else flags.demoting(section.flag)
        # The reason stays out of the mapping file, where a change to it would rebuild the whole project.
        yield f"# {section.comment}"
        # The rules cannot hold `]==]`, since a path's `=` is written as `?`.
        yield f'_warnbudget_section("{section.flag[2:]}" "{fallback}" [==[\n\n{section.rules}]==])'
        if not section.restores and gcc.demoting(section.flag) != [fallback]:
            spelled = " ".join(f'"{word}"' for word in gcc.demoting(section.flag))
            yield f'_warnbudget_option("gcc" "{gcc.turning_on(section.flag)[2:]}" {spelled})'


FORMAT = OutputFormat(
    _render, _arguments, probes=True, from_budget=r'_warnbudget_(?:option|section)\(".*|\[.*\]|src:.*'
)
