"""An audit, in the words and the order that every format shares."""

from collections import Counter
from collections.abc import Iterator

from warnbudget.support.words import count
from warnbudget.verdict.compare.audit import Audit, FlagChange
from warnbudget.verdict.model import DROPPED, NARROWED, UNKNOWN


def summary(audit: Audit) -> str:
    parts = [f"{'' if audit.new.complete else 'at least '}{count(len(audit.new_sites), 'new site')}"]
    if audit.new.complete:
        parts.append(f"{len(audit.fixed_sites):,} {word_for_fixed(audit)}")
    if audit.regrouped:
        parts.append(f"{len(audit.regrouped):,} regrouped")
    old, new = audit.old.compiler, audit.new.compiler
    return (f"{old.name} -> {new.name}: " if old and new else "") + ", ".join(parts)


def word_for_fixed(audit: Audit) -> str:
    """When the compiler changed, a site can go away although nobody fixed it."""
    old, new = audit.old.main_compiler, audit.new.main_compiler
    by_compiler = any(change.cause in (NARROWED, DROPPED) for change in audit.flags)
    return "gone" if by_compiler or (old and new and old.differs_from(new)) else "fixed"


def changed_flags(audit: Audit) -> list[FlagChange]:
    """The largest growth first, with the members of a group together."""
    changed = [change for change in audit.flags if change.cause or change.old != change.new]
    group_sizes: Counter[str | None] = Counter()
    for change in changed:
        group_sizes[change.group] += change.new

    def order(change: FlagChange) -> tuple[int, str, int]:
        growth = group_sizes[change.group] if change.group else change.new - change.old
        return -growth, change.group or "", -change.new

    return sorted(changed, key=order)


def moves(audit: Audit) -> Iterator[str]:
    pairs = Counter((old.label, new.label) for old, new in audit.regrouped)
    for (before, after), sites in sorted(pairs.items()):
        yield f"{count(sites, 'site')} moved from {before} to {after}"


def remarks(audit: Audit) -> list[str]:
    remarks = list(dict.fromkeys([*audit.old.remarks, *audit.new.remarks]))
    if any(change.cause == UNKNOWN for change in audit.flags):
        remarks.append("the old compiler's flags are not known, so neither is the cause. Pass --old-compiler")
    return remarks
