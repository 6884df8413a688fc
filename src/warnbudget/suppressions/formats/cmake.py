"""Suppressions as a CMake file that probes each compiler."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from warnbudget.budget.model import SILENCE
from warnbudget.model import flags
from warnbudget.model.compiler import Compiler
from warnbudget.support.words import listing
from warnbudget.suppressions.formats import mappings, options
from warnbudget.suppressions.plan import Plan, Rendered


def as_file(plan: Plan) -> Rendered:
    results = ['set(options "${options}" PARENT_SCOPE)', 'set(mappings "${mappings}" PARENT_SCOPE)']
    steps = "\n".join(f"  {line}" for line in [*_option_lines(plan), *_section_lines(plan), *results])
    # Names of its own, so that a subproject's generated file cannot replace this one's functions.
    identity = hashlib.sha256(steps.encode()).hexdigest()[:8]
    template = Path(__file__).with_name("template.cmake").read_text(encoding="utf-8")
    body = (
        template.replace("@ID@", identity).replace("@MARK@", flags.GENERATED_MARK).replace("@STEPS@", steps)
    )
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


def equivalent(plan: Plan, compiler: Compiler, has_mappings: bool) -> tuple[list[str], str]:
    """The options and the mapping file that the CMake file gives this compiler."""
    known = plan.catalogue.flags_of(compiler) or frozenset()
    by_path = _silenced_by_path(plan) if has_mappings else []
    demoted = [flags.demoting(flag) for flag in plan.scoped if flag in known and flag not in by_path]
    text = "".join(section.text for section in mappings.sections(plan, by_path) if section.flag in known)
    return [*options.exact_options(plan, compiler), *demoted], text


def _silenced_by_path(plan: Plan) -> list[str]:
    return [flag for flag in plan.scoped if plan.entries[flag].mode == SILENCE]


def _option_lines(plan: Plan) -> Iterator[str]:
    clang, gcc = plan.steps(), options.steps_for_gcc(plan)
    for step in dict.fromkeys([*clang, *gcc]):
        family = "|".join(name for name, steps in (("clang", clang), ("gcc", gcc)) if step in steps)
        yield f"# {step.comment}"
        yield _call("option", family, step.flag[2:], *step.options)
    for flag in plan.scoped:
        if flag not in _silenced_by_path(plan):
            yield f"# {plan.comment(flag)}; no compiler can demote by path"
            yield _call("option", "clang|gcc", flag[2:], flags.demoting(flag))


def _section_lines(plan: Plan) -> Iterator[str]:
    sections = mappings.sections(plan, _silenced_by_path(plan))
    if sections:
        empty_file = "${CMAKE_BINARY_DIR}/warnbudget/probe.c"
        yield f'_warnbudget_accepts("--warning-suppression-mappings={empty_file}" has_mappings)'
    for section in sections:
        fallback = "" if section.restores else flags.demoting(section.flag)
        # No section holds `]==]`: a path's `=` is written `?`, and a comment's `]=` is spaced.
        yield f'_warnbudget_section("{section.flag[2:]}" "{fallback}" [==[\n{section.text}]==])'


def _call(function: str, *arguments: str) -> str:
    return f"_warnbudget_{function}(" + " ".join(f'"{argument}"' for argument in arguments) + ")"
