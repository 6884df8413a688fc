"""Suppressions as a CMake file that probes each compiler."""

import hashlib
import os
from collections.abc import Iterator

from warnbudget.budget.model import SILENCE
from warnbudget.compile.command.probe import accepts
from warnbudget.compile.command.rewrite import MAPPINGS_OPTION
from warnbudget.model import flags
from warnbudget.support.files import GENERATED_MARK
from warnbudget.support.words import listing
from warnbudget.suppressions import gcc
from warnbudget.suppressions.formats import mappings, probing
from warnbudget.suppressions.formats.syntax import Rendered, Syntax, TrialCompiler
from warnbudget.suppressions.plan import Plan


def _render(plan: Plan) -> Rendered:
    results = ['set(options "${options}" PARENT_SCOPE)', 'set(mappings "${mappings}" PARENT_SCOPE)']
    steps = "\n".join(f"  {line}" for line in [*_option_lines(plan), *_section_lines(plan), *results])
    # Names of its own, so that a subproject's generated file cannot replace this one's functions.
    identity = hashlib.sha256(steps.encode()).hexdigest()[:8]
    body = probing.filled("template.cmake", id=identity, mark=GENERATED_MARK, steps=steps)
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
    return Rendered(f"# {plan.headline('cmake')}\n{body}", tuple(remarks))


def _arguments(plan: Plan, trial: TrialCompiler) -> list[str]:
    has_mappings = plan.scoped and accepts(trial.executable, f"{MAPPINGS_OPTION}{os.devnull}")
    mapped = _silenced_by_path(plan) if has_mappings else []
    known = plan.known_to(trial.compiler) or frozenset()
    text = "".join(section.text for section in mappings.sections(plan, mapped) if section.flag in known)
    return [
        *probing.arguments(plan, trial, mapped),
        *([mappings.option_for(text, trial)] if text else []),
    ]


def _silenced_by_path(plan: Plan) -> list[str]:
    return [flag for flag in plan.scoped if plan.entries[flag].mode == SILENCE]


def _option_lines(plan: Plan) -> Iterator[str]:
    for step, families in probing.all_steps(plan, _silenced_by_path(plan)):
        yield f"# {step.comment}"
        calls: dict[tuple[str, ...], list[str]] = {}
        for family in families:
            asked = gcc.turning_on(step.flag) if family == "gcc" else step.flag
            calls.setdefault((asked[2:], *step.options(family)), []).append(family)
        for arguments, alike in calls.items():
            quoted = " ".join(f'"{word}"' for word in ("|".join(alike), *arguments))
            yield f"_warnbudget_option({quoted})"


def _section_lines(plan: Plan) -> Iterator[str]:
    sections = mappings.sections(plan, _silenced_by_path(plan))
    if sections:
        empty_file = "${CMAKE_BINARY_DIR}/warnbudget/probe.c"
        yield f'_warnbudget_accepts("--warning-suppression-mappings={empty_file}" has_mappings)'
    for section in sections:
        fallback = "" if section.restores else flags.demoting(section.flag)
        # No section holds `]==]`: a path's `=` is written `?`, and a comment's `]=` is spaced.
        yield f'_warnbudget_section("{section.flag[2:]}" "{fallback}" [==[\n{section.text}]==])'
        if not section.restores and gcc.demoting(section.flag) != [fallback]:
            spelled = " ".join(f'"{word}"' for word in gcc.demoting(section.flag))
            yield f'_warnbudget_option("gcc" "{gcc.turning_on(section.flag)[2:]}" {spelled})'


SYNTAX = Syntax(_render, _arguments, probes=True)
