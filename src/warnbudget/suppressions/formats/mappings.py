"""Suppressions as a file for clang's --warning-suppression-mappings."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from warnbudget.budget.model import SILENCE, Suppression
from warnbudget.model.compiler import Compiler
from warnbudget.model.option_table import MAPPINGS_OPTION
from warnbudget.model.shipped import catalogue
from warnbudget.support.words import listing
from warnbudget.suppressions.children import parents_first
from warnbudget.suppressions.formats.interface import BuildCompiler, OutputFormat, Rendered
from warnbudget.suppressions.formats.options import TOLERATE_UNKNOWN
from warnbudget.suppressions.plan import Plan

FIRST_VERSION = 20
_ANY_DIRECTORY = "{,*/}"
_ONE_STAR = re.compile(r"(?<![*\\])\*(?!\*)")
_TOKEN = re.compile(r"\\.|\*\*/|\*+|\?|\[[!^]?[\w.-]+\]|.", re.S)


@dataclass(frozen=True)
class Section:
    flag: str
    comment: str
    # The heading, such as [shadow], and a line for each glob.
    rules: str
    # The section silences nothing. It only keeps a parent's section from covering this flag.
    restores: bool

    @property
    def text(self) -> str:
        return f"\n# {self.comment}\n{self.rules}"


def _render(plan: Plan) -> Rendered:
    silenced = [flag for flag, entry in plan.entries.items() if entry.mode == SILENCE]
    known = catalogue().flags_of(plan.only_for)
    versions = {version for version in catalogue().versions if version >= FIRST_VERSION}
    # An unknown section fails a -Werror build. So a child gets one only if every clang that can use the
    # rest of the file knows that child.
    usable = versions.intersection(*(catalogue().known_in(flag) for flag in silenced))
    kept: list[Section] = []
    dropped: list[Section] = []
    for section in sections(plan, silenced):
        fits = not section.restores or usable <= catalogue().known_in(section.flag)
        (kept if (fits if known is None else section.flag in known) else dropped).append(section)
    remarks = [
        f"{flag} is left out: a mapping file can only silence. Use --format cmake or --format flags"
        for flag in plan.entries
        if flag not in silenced
    ]
    if dropped and known is None:
        hidden = listing(section.flag for section in dropped)
        remarks.append(f"the file also hides {hidden} in those paths; --compiler and --format cmake do not")
    if any("/" in path and _ONE_STAR.search(path) for flag in silenced for path in plan.entries[flag].paths):
        remarks.append("in a mapping file, * also matches /, so a pattern with it covers subdirectories too")
    usage = f"needs clang {FIRST_VERSION} or later: pass --warning-suppression-mappings=FILE"
    if known is None and usable != versions:
        usage += f" and {TOLERATE_UNKNOWN}, as not every clang knows these flags"
    remarks.append(f"the file {usage}. Build tools miss edits to it; --format cmake handles all of this")
    return Rendered(
        f"# {plan.headline('mappings')}\n# It {usage}.\n" + "".join(section.text for section in kept),
        tuple(remarks),
    )


def arguments(text: str, build: BuildCompiler) -> list[str]:
    """The options that the file's own comment asks for."""
    is_tolerant = any(line.startswith("# It needs") and TOLERATE_UNKNOWN in line for line in text.split("\n"))
    return [f"{MAPPINGS_OPTION}{build.file_with(text)}", *([TOLERATE_UNKNOWN] if is_tolerant else [])]


def is_read_by(compiler: Compiler) -> bool:
    """Apple numbers its releases differently, so the version is that of the closest upstream clang."""
    return compiler.family == "clang" and (catalogue().version_of(compiler) or 0) >= FIRST_VERSION


def flags_in(text: str) -> set[str]:
    """The flags that have a section in this mapping file."""
    return {f"-W{name}" for name in re.findall(r"^\[(.+)\]$", text, re.M)}


def sections(plan: Plan, silenced: Collection[str]) -> list[Section]:
    """A warning obeys only the last section that covers it, so a child's repeats its parents' rules."""
    children = {child for flag in silenced for child in catalogue().printing_descendants(flag)}
    found = []
    for flag in parents_first({*silenced, *children}):
        if flag in silenced:
            ancestors = [group for group in silenced if flag in catalogue().descendants(group)]
            rules = [rule for owner in (*ancestors, flag) for rule in _rules(plan.entries[owner])]
            comment, lines = plan.comment(flag), _in_precedence_order(rules)
        else:
            comment, lines = f"{flag}: not silenced with its parent", ["src:*=emit"]
        found.append(Section(flag, comment, "\n".join([f"[{flag[2:]}]", *lines, ""]), flag not in silenced))
    return found


def _rules(entry: Suppression) -> list[tuple[str, bool]]:
    """Each path as a glob, in the budget's order, and whether it is an exception such as `!vendor/ours`."""
    rules = [(_glob(pattern.removeprefix("!")), pattern.startswith("!")) for pattern in entry.paths or ["**"]]
    for spelling in entry.spellings:
        # `a.c` means this file only when compiled from its own folder, so it must not match `other/a.c`.
        anywhere = _ANY_DIRECTORY if ".." in spelling else ""
        rules.append((anywhere + "".join(map(_literal, spelling.removeprefix("./"))), False))
    return rules


def _in_precedence_order(rules: list[tuple[str, bool]]) -> list[str]:
    """The `src:` lines. Of several matching globs, clang 20 and 21 obey the longest, and later ones the last.

    So each glob is made longer than the one before it.
    """
    if not any(exempts for _, exempts in rules):
        return [
            f"src:{glob}" for glob in sorted({glob for glob, _ in rules}, key=lambda glob: (len(glob), glob))
        ]
    lines, longest = [], 0
    for glob, exempts in rules:
        glob = glob.replace("*", "*" * max(1, longest + 2 - len(glob)), 1)  # ** matches what * does.
        longest = len(glob)
        lines.append(f"src:{glob}=emit" if exempts else f"src:{glob}")
    return lines


def _glob(pattern: str) -> str:
    """A gitignore pattern as a glob that matches the path however the command line spells its start."""
    pattern = re.sub(r"^(?:\.?/|\*\*/)", "", pattern)
    if pattern in ("**", "*", ""):
        return "*"
    may_be_directory = not re.search(r"[*/]$|\.\w+$", pattern)
    parts = []
    for token in _TOKEN.findall(f"{pattern}*" if pattern.endswith("/") else pattern):
        if token.startswith("*"):
            parts.append(_ANY_DIRECTORY if token == "**/" else "*")
        else:
            parts.append(
                token if token == "?" or (token[0] == "[" and len(token) > 1) else _literal(token[-1])
            )
    return _ANY_DIRECTORY + "".join(parts) + ("{,/*}" if may_be_directory else "")


def _literal(char: str) -> str:
    if char == "\ufffd" or not (char.isprintable() or char.isascii()):
        return "*"
    if char == "=" or not char.isprintable():
        return "?"  # `=` would start the category.
    return f"\\{char}" if char in "\\*?[]{}," else char


FORMAT = OutputFormat(_render, arguments, by_path=True)
