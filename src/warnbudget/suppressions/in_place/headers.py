"""Choosing which headers to wrap in pragmas, and for which flags."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from warnbudget.budget.model import Suppression
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.compile.session import CompileSession
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.proof.prove import ProvedEdits, prove
from warnbudget.edits.reasons import Why
from warnbudget.edits.sources import Sources
from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.lane import Lane
from warnbudget.experiment.variant import Variant
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot, merge
from warnbudget.source.file import SourceFile
from warnbudget.source.pragmas import COMPLAINTS
from warnbudget.support.paths import names_a_file
from warnbudget.support.words import count, listing
from warnbudget.suppressions.advice import about_bugs
from warnbudget.suppressions.entries import comment_on
from warnbudget.suppressions.in_place.pragma_text import Ignored, wrapped
from warnbudget.suppressions.unsuppressed import also_silencing


class _SiteToHide(NamedTuple):
    lane: Lane
    site: Site
    # The comment beside its pragma.
    note: str


class HeaderEdits:
    def __init__(self, sources: Sources, entries: Mapping[str, Suppression], today: date) -> None:
        """`entries` are the flags to hide. Each pragma has `today` and its entry's reason beside it."""
        self._sources, self._entries, self._today = sources, entries, today
        self._by_header: dict[str, list[_SiteToHide]] = {}
        # For each header that is wrapped, how many sites that hides.
        self.hidden: dict[str, int] = {}
        # The sites that stay, by the words that say why.
        self._left: dict[str, set[Site]] = {}

    def proved(self, session: CompileSession, lanes: Sequence[Lane]) -> ProvedEdits:
        """Wrap the headers that warn on any lane, and keep each edit that hides a site and adds none."""
        experiment = Experiment(session, lanes)
        baseline = experiment.baseline()
        for lane in lanes:
            self._add_sites(lane, merge(baseline[unit].snapshot for unit in experiment.units_of(lane)))
        proof = prove(session, self._sources, lanes, self._changes())
        if any(reason.kind is Why.NEW_SITE for reason in proof.refused.values()):
            self._add_related_flags(experiment)
            proof = prove(session, self._sources, lanes, self._changes())
        for path in (change.splices[0].path for change in proof.draft.changes):
            staying = self._staying(path, proof)
            self.hidden[path] = len({wanted.site.key for wanted in self._by_header[path]}) - len(staying)
            if staying:
                self._left.setdefault("that a pragma in the header does not reach", set()).update(staying)
        # A header whose pragmas hide nothing is left alone, and the other edits are proved without it.
        if useless := [path for path, sites in self.hidden.items() if sites <= 0]:
            for path in useless:
                del self._by_header[path], self.hidden[path]
            proof = prove(session, self._sources, lanes, self._changes())
        return proof

    def flags(self, path: str) -> tuple[str, ...]:
        return tuple(sorted({wanted.site.label for wanted in self._by_header[path]}))

    def remarks(self) -> Iterator[str]:
        for flag in sorted({flag for path in self.hidden for flag in self.flags(path)}):
            yield from about_bugs(flag)
        for why, sites in self._left.items():
            places = sorted({site.location for site in sites})
            yield f"left {count(len({site.key for site in sites}), 'site')} {why}: {listing(places, 3)}"

    def _add_sites(self, lane: Lane, snapshot: Snapshot) -> None:
        sites = snapshot.by_flag()
        for flag, entry in self._entries.items():
            note = comment_on(str(self._today), entry)
            # A group with no warnings of its own, such as -Wunused, stands for its members.
            is_group = flag not in sites and not catalogue().prints_in(flag)
            labels = catalogue().switched_by([flag], lane.compiler) if is_group else [flag]
            for site in (site for label in labels for site in sites.get(label, ()) if entry.covers(site)):
                if why := self._why_left(site):
                    self._left.setdefault(why, set()).add(site)
                else:
                    header = self._sources.name(site.path or "")
                    self._by_header.setdefault(header, []).append(_SiteToHide(lane, site, note))

    def _add_related_flags(self, experiment: Experiment) -> None:
        """Silencing one flag can make a related flag print in its place. That one is then hidden too."""
        wanted = {
            (found.lane, found.site.location): found
            for own in self._by_header.values()
            for found in own
            if catalogue().parents(found.site.label)
        }

        def silenced(lane: Lane) -> CompileOverrides:
            flags = {found.site.label for found in wanted.values() if found.lane is lane}
            return also_silencing(lane.overrides, flags)

        printers = {(found.lane, found.site.unit) for found in wanted.values()}
        units = [unit for unit in experiment.units if (unit.lane, unit.name) in printers]
        for difference in experiment.compare(Variant(overrides=silenced), units):
            for site in difference.new_sites:
                if site.flag and (found := wanted.get((difference.unit.lane, site.location))):
                    self._by_header[self._sources.name(site.path or "")].append(found._replace(site=site))

    def _staying(self, path: str, proof: ProvedEdits) -> list[Site]:
        """The header's sites that still print with the pragmas."""
        labels = self.flags(path)
        sites = (site for of_lane in proof.sites.values() for site in of_lane if site.label in labels)
        return list(
            {site.key: site for site in sites if self._sources.name(site.path or "") == path}.values()
        )

    def _changes(self) -> Iterator[Change]:
        for path, wanted in sorted(self._by_header.items()):
            notes: dict[Ignored, str] = {}
            oldest_first = sorted(
                wanted, key=lambda found: (found.site.label, found.lane.compiler.version or 0)
            )
            for lane, site, note in oldest_first:
                is_gcc = lane.compiler.family == "gcc"
                if not any(ignored.flag == site.label and bool(ignored.gcc) == is_gcc for ignored in notes):
                    notes[Ignored(site.label, lane.compiler if is_gcc else None)] = note
            file = SourceFile(path, self._sources.read(path))
            yield wrapped(file, [found.site.line or 1 for found in wanted], notes)

    def _why_left(self, site: Site) -> str | None:
        if not (site.path and site.line and names_a_file(site.path)) or site.path == site.unit:
            return "outside any header"
        if site.flag in COMPLAINTS:
            return "at pragmas, which `warnbudget fix` can guard"
        refusal = self._sources.refusal(site.path)
        return refusal and f"whose file {refusal}"
