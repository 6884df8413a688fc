"""Choosing suppressions for a log, and recording them in a budget."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from warnbudget.budget.model import DEMOTE, SILENCE, Allowance, Budget, Suppression
from warnbudget.model import flags
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.paths import is_file
from warnbudget.support.patterns import exactly
from warnbudget.support.words import count, did_you_mean, listing
from warnbudget.suppressions.children import to_restore
from warnbudget.suppressions.plan import silenced_everywhere
from warnbudget.verdict import ratchet
from warnbudget.verdict.model import Verdict

PROJECT, DIRECTORY, FILE = "project", "directory", "file"
_LIKELY_BUG = re.compile(
    r"dangling(?!-else)|use-after|stack-addr|return-local|invalidation|uninitialized|-Wformat(?!-pedantic)"
    r"|return-type$|return-mismatch|array-bounds|null-dereference|nonnull$|infinite-recursion|division-by-zero"
    r"|delete-(?:non|abstract|incomplete)|mismatched-new|free-nonheap|memaccess|memcall|fortify|overflow"
    r"|unsequenced|thread-safety|sizeof-|implicit-function|-Wint-conversion|incompatible-(?:function-)?pointer"
)


@dataclass(frozen=True)
class Wishes:
    flags: tuple[str, ...] = ()
    everything: bool = False
    mode: str = SILENCE
    scope: str = PROJECT
    reason: str | None = None
    expires: date | None = None


def choose(verdict: Verdict, wishes: Wishes, catalogue: Catalogue) -> list[str]:
    """The flags to suppress. A group stands for those of its descendants that the log shows."""
    present = verdict.snapshot.by_flag()
    if wishes.everything:
        return list(present)
    if wishes.flags:
        chosen = []
        for flag in wishes.flags:
            found = [flag] if flag in present else sorted(catalogue.descendants(flag) & present.keys())
            if not found:
                raise WarnbudgetError(f"--flag {flag}: it is not in the log.{did_you_mean(flag, present)}")
            chosen += found
        return chosen
    # `ignore` keeps a site out of the gate, but not from failing the compile.
    known = catalogue.flags_of(verdict.budget.compiler)
    fatal = {site.label for site in verdict.snapshot.sites if site.is_fatal and site.flag}
    ignored = fatal - {each.flag for each in verdict.flags} - known if known else set()
    return sorted({*verdict.blamed_on_compiler, *ignored})


def with_suppressions(
    budget: Budget, chosen: Sequence[str], snapshot: Snapshot, wishes: Wishes, catalogue: Catalogue
) -> Budget:
    sites = snapshot.by_flag()
    entries = dict(budget.suppress)
    chosen = [flag for flag in chosen if flags.can_be_suppressed(flag)]
    for flag in chosen:
        entries[flag] = _entry(entries.get(flag), sites[flag], wishes)
    silenced = silenced_everywhere(entries)
    printing = {*sites, *(flag for flag, allowance in budget.flags.items() if allowance.total)}
    for flag in silenced.intersection(chosen):
        if entries[flag].children is None and set(catalogue.printing_descendants(flag)) - silenced:
            children = to_restore(flag, silenced, printing, snapshot.warning_options, catalogue)
            entries[flag] = replace(entries[flag], children=children)
    return replace(budget, suppress=entries)


def to_save(verdict: Verdict, proposed: Budget, chosen: Sequence[str]) -> tuple[Budget, list[str]]:
    """The proposal with what `--save` adds: the new compiler, and a budget for each demoted flag."""
    budget = verdict.budget
    allowances = dict(budget.flags)
    for result in verdict.flags:
        entry = proposed.suppress.get(result.flag)
        if entry and entry.mode == DEMOTE and result.flag in chosen:
            ratchet.require_complete(verdict.incomplete_because)
            allowances[result.flag] = ratchet.raised(allowances.get(result.flag, Allowance()), result.sites)
    compiler, remarks = ratchet.moved_compiler(verdict)
    bumped_from = budget.bumped_from
    if verdict.complete:
        bumped_from = None
    elif budget.compiler and compiler and compiler.differs_from(budget.compiler):
        bumped_from = bumped_from or Compiler(budget.compiler.name)
    return replace(proposed, compiler=compiler, bumped_from=bumped_from, flags=allowances), remarks


def advice(
    verdict: Verdict, chosen: Sequence[str], entries: Mapping[str, Suppression], catalogue: Catalogue
) -> Iterator[str]:
    sites = verdict.snapshot.by_flag()
    for flag in chosen:
        if flag not in entries:
            yield (
                f"{count(len(sites[flag]), 'site')} with no flag of its own cannot be suppressed, such as "
                f"{sites[flag][0].location or sites[flag][0].message}; fix the code"
            )
        elif flag in sites:
            yield from _about(flag, sites[flag], entries, verdict.budget, catalogue)
    yield from verdict.regroupings
    if skipped := [each.flag for each in verdict.over if each.flag not in chosen]:
        yield (
            f"not proposed, as nothing shows that the compiler caused the excess: {listing(skipped)}. "
            "Fix the code, or choose with --flag"
        )


def _about(
    flag: str, sites: Sequence[Site], entries: Mapping[str, Suppression], budget: Budget, catalogue: Catalogue
) -> Iterator[str]:
    entry = entries[flag]
    others = [each for each in catalogue.printing_descendants(flag) if each not in entries]
    if entry.mode == DEMOTE:
        if others:
            yield f"{flags.demoting(flag)} also keeps {listing(others)} from being errors"
        return
    if _LIKELY_BUG.search(flag):
        yield f"{flag} points at likely bugs. Better fix them, or use --mode demote, than silence it"
    if budget.flags.get(flag, Allowance()).total and not entry.paths:
        yield f"silencing {flag} also hides its budgeted sites; --mode demote keeps them counted"
    if entry.paths and not all(is_file(site.path) for site in sites):
        yield f"{flag} also warns outside any file, where no path can silence it; use --scope project"
    restored = {each for child in entry.children or () for each in (child, *catalogue.descendants(child))}
    if back := [each for each in others if each in restored]:
        yield f"{flags.silencing(flag)} would also hide {listing(back)}; turned back on where the format can"
    if not entry.paths and (hidden := [each for each in others if each not in restored]):
        yield f"{flags.silencing(flag)} also hides {listing(hidden)}, which the build is not known to enable"


def _entry(old: Suppression | None, sites: Sequence[Site], wishes: Wishes) -> Suppression:
    entry = old or Suppression()
    entry = replace(
        entry, mode=wishes.mode, reason=wishes.reason or entry.reason, expires=wishes.expires or entry.expires
    )
    if wishes.mode == DEMOTE:
        return replace(entry, paths=(), spellings=(), children=None)
    scope = FILE if wishes.scope == PROJECT and entry.paths else wishes.scope  # Never widen by accident.
    in_files = [site for site in sites if is_file(site.path)]
    if scope == PROJECT or not in_files or (old and old.mode == SILENCE and not old.paths):
        return entry
    paths = sorted({_pattern(site.path or "", scope) for site in in_files})
    spellings = sorted({spelling for site in in_files for spelling in site.spellings})
    return replace(
        entry,
        paths=tuple(dict.fromkeys([*entry.paths, *paths])),
        spellings=tuple(dict.fromkeys([*entry.spellings, *spellings])),
    )


def _pattern(path: str, scope: str) -> str:
    folder = posixpath.dirname(path).strip("/")
    return f"{exactly(folder)}/**" if scope == DIRECTORY and folder else exactly(path)
