"""Markdown for a step summary or a pull request. It stays under the 65,536 characters of a comment."""

import re
from collections.abc import Iterable, Sequence

from warnbudget.compare.audit import Audit
from warnbudget.model.site import Site
from warnbudget.report.inert import inert
from warnbudget.report.views import audit as audit_view
from warnbudget.report.views import hotspots
from warnbudget.report.views.gate import Gate
from warnbudget.report.views.next_steps import next_steps
from warnbudget.support.words import clip, count, printable

_MOST_ITEMS = 50
_MOST_CHARS_A_LIST = 9_000
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def of_check(gate: Gate) -> str:
    verdict = gate.verdict
    lines = [f"### warnbudget: {gate.title}", "", _code(gate.summary), ""]
    results = [*verdict.over, *(each for each in verdict.flags if not each.overruns)]
    rows = [
        (_code(each.flag), f"{len(each.sites):,}", f"{each.budget:,}", each.cause or "") for each in results
    ]
    lines += _table(("Flag", "Sites", "Budget", "Cause"), rows)
    lines += _section("The counts are a lower bound", map(_code, verdict.incomplete_because))
    lines += _section("Expired", (_code(why) for _, why in verdict.expired))
    lines += _sites("New sites", [site for site in gate.culprits if site.key in gate.new_keys])
    lines += _sites("Over budget", [site for site in gate.culprits if site.key not in gate.new_keys])
    lines += _section("Proposed", map(_code, verdict.proposed))
    lines += _section("Remarks", map(_code, verdict.remarks))
    if verdict.over or verdict.status != "pass":
        lines += _section(
            "Next", (f"{purpose}: {_code(command, 2000)}" for purpose, command in next_steps(gate))
        )
    return inert("\n".join(lines))


def of_audit(audit: Audit) -> str:
    lines = ["### warnbudget audit", "", _code(audit_view.summary(audit)), ""]
    rows = [
        (_code(each.flag), f"{each.old:,}", f"{each.new:,}", each.cause or "", _code(each.group or ""))
        for each in audit_view.changed_flags(audit)
    ]
    lines += _table(("Flag", "Before", "After", "Cause", "Group"), rows)
    lines += _section("The comparison is partial", map(_code, audit.incomplete_because))
    lines += _section("Regrouped", map(_code, audit_view.moves(audit)))
    loudest, files = hotspots.loudest_sites(audit.new_sites, 5), hotspots.loudest_files(audit.new_sites, 5)
    starts = [f"{_code(site.location or site.label)} prints {site.occurrences:,} times" for site in loudest]
    starts += [
        f"{_code(path)}: {count(sites, 'site')}, {count(printed, 'line')}" for path, sites, printed in files
    ]
    lines += _section("Where to start", starts)
    lonely = hotspots.on_one_gpu(audit.sites, audit.new)
    lines += _section(
        "On one GPU target only", (_code(f"{site.targets[0]} {site.location}") for site in lonely)
    )
    lines += _section("In the budget, and unknown to the new compiler", map(_code, audit.obsolete))
    return inert(
        "\n".join([*lines, *_sites("New sites", audit.new_sites), *_sites("Fixed sites", audit.fixed_sites)])
    )


def _code(text: str, most: int = 400) -> str:
    """As code, where nothing is a link, a mention or a tag."""
    text = printable(clip(text, most)).strip()
    if not re.search(r"[`<>|\[\]\\]", text):
        return f"`{text}`" if text else ""
    return "<code>" + _PUNCTUATION.sub(lambda found: f"&#{ord(found[0])};", text) + "</code>"


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    if not rows:
        return []
    rule = ["--:" if name in ("Sites", "Budget", "Before", "After") else "---" for name in heading]
    lines = ["| " + " | ".join(row) + " |" for row in (heading, rule, *rows[:_MOST_ITEMS])]
    return [*lines, "", *_left_out(len(rows) - _MOST_ITEMS)]


def _sites(title: str, sites: Sequence[Site]) -> list[str]:
    items = (
        f"{_code(site.location)} {_code(site.message, 200)} {_code(site.label)}"
        for site in sites[:_MOST_ITEMS]
    )
    return _section(title, items, len(sites))


def _section(title: str, items: Iterable[str], total: int | None = None) -> list[str]:
    listed = list(items)
    shown, size = [], 0
    for item in listed[:_MOST_ITEMS]:
        size += len(item)
        if size > _MOST_CHARS_A_LIST:
            break
        shown.append(f"- {item.strip()}")
    return [f"**{title}**", "", *shown, "", *_left_out((total or len(listed)) - len(shown))] if listed else []


def _left_out(number: int) -> list[str]:
    return [f"{number:,} more left out.", ""] if number > 0 else []
