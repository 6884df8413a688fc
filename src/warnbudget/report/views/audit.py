"""An audit, put in the words and the order that every format shares."""

from collections import Counter
from collections.abc import Iterator

from warnbudget.report.views.invocation import Invocation
from warnbudget.support.words import count
from warnbudget.verdict.compare.audit import Audit, FlagChange
from warnbudget.verdict.model import NEW_FLAG, UNKNOWN, WIDENED


def summary(audit: Audit) -> str:
    parts = [f"{'' if audit.new.complete else 'at least '}{count(len(audit.new_sites), 'new site')}"]
    if audit.new.complete:
        parts.append(f"{len(audit.fixed_sites):,} fixed")
    if audit.regrouped:
        parts.append(f"{len(audit.regrouped):,} regrouped")
    old, new = audit.old.compiler, audit.new.compiler
    return (f"{old.name} -> {new.name}: " if old and new else "") + ", ".join(parts)


def changed_flags(audit: Audit) -> list[FlagChange]:
    """The largest growth first, with the members of a group together."""
    changed = [change for change in audit.flags if change.cause or change.old != change.new]
    growth = {change.flag: change.new - change.old for change in changed}
    for group in {change.group for change in changed if change.group}:
        growth[f"group {group}"] = sum(change.new for change in changed if change.group == group)
    return sorted(
        changed,
        key=lambda each: (
            -growth[f"group {each.group}" if each.group else each.flag],
            each.group or "",
            -each.new,
        ),
    )


def moves(audit: Audit) -> Iterator[str]:
    pairs = Counter((old.label, new.label) for old, new in audit.regrouped)
    for (before, after), sites in sorted(pairs.items()):
        yield f"{count(sites, 'site')} moved from {before} to {after}"


def remarks(audit: Audit) -> list[str]:
    said = list(dict.fromkeys([*audit.old.remarks, *audit.new.remarks]))
    if any(change.cause == UNKNOWN for change in audit.flags):
        said.append("the old compiler's flags are not known, so neither is the cause. Pass --old-compiler")
    return said


def next_steps(audit: Audit, ran: Invocation) -> list[tuple[str, str]]:
    if audit.new.failed and not audit.new.lists_every_unit:
        return [ran.full_count(another_compiler=True)]
    steps = list(ran.fixing({site.label for site in audit.new_sites if site.has_own_fixit}, audit.new))
    if any(change.cause in (NEW_FLAG, WIDENED) for change in audit.flags):
        steps.append(("Propose suppressions", ran.on_input("suppress", "--format", ran.generated.syntax)))
    return steps
