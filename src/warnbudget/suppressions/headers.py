"""Choosing which headers to wrap in pragmas, and for which flags."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from warnbudget.budget.model import Suppression
from warnbudget.compile.session import CompileSession
from warnbudget.edits.change import Change
from warnbudget.edits.proof import ProvedEdits, prove
from warnbudget.edits.reasons import Why
from warnbudget.edits.sources import Sources
from warnbudget.experiment.lane import Lane
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import silencing
from warnbudget.model.site import Site, SiteKey
from warnbudget.model.snapshot import Snapshot
from warnbudget.source.directives import SourceFile
from warnbudget.source.pragmas import COMPLAINTS
from warnbudget.support.paths import is_file
from warnbudget.support.patterns import Patterns
from warnbudget.support.words import count, listing
from warnbudget.suppressions.advice import about_bugs
from warnbudget.suppressions.wrap import Ignored, wrapped


class Headers:
    def __init__(
        self,
        sources: Sources,
        notes: Mapping[str, str],
        entries: Mapping[str, Suppression],
        catalogue: Catalogue,
    ) -> None:
        """`entries` are the flags to hide, and `notes` what to write beside each."""
        self._sources, self._notes, self._entries, self._catalogue = sources, notes, entries, catalogue
        # For each header, the sites to hide with their lanes and notes.
        self._sites: dict[str, list[tuple[Lane, Site, str]]] = {}
        # How many sites each edit that was kept hides.
        self.hidden: dict[str, int] = {}
        self._elsewhere: dict[str, set[Site]] = {}

    def proved(self, session: CompileSession, lanes: Sequence[Lane]) -> ProvedEdits:
        """Wrap the headers that warn on any lane, and keep each edit that helps and does no harm."""
        for lane in lanes:
            self._add(lane, session.run(lane.entries, lane.overrides))
        proof = prove(session, self._sources, lanes, self._changes())
        if any(reason.kind is Why.NEW_SITE for reason in proof.refused.values()):
            self._add_revealed(session, lanes)
            proof = prove(session, self._sources, lanes, self._changes())
        wrapped_paths = [change.splices[0].path for change in proof.draft.changes]
        staying = {path: self._staying(path, proof) for path in wrapped_paths}
        self.hidden = {path: len(self._keys(path)) - len(staying[path]) for path in wrapped_paths}
        for sites in filter(None, staying.values()):
            self._elsewhere.setdefault("that a pragma in the header does not reach", set()).update(sites)
        if useless := [path for path in wrapped_paths if self.hidden[path] <= 0]:
            for path in useless:
                del self._sites[path], self.hidden[path]
            proof = prove(session, self._sources, lanes, self._changes())
        return proof

    def flags(self, path: str) -> tuple[str, ...]:
        return tuple(sorted({site.label for _, site, _ in self._sites[path]}))

    def remarks(self) -> Iterator[str]:
        for flag in sorted({flag for path in self.hidden for flag in self.flags(path)}):
            yield from about_bugs(flag)
        for why, sites in self._elsewhere.items():
            places = sorted({site.location for site in sites})
            yield f"left {count(len({site.key for site in sites}), 'site')} {why}: {listing(places, 3)}"

    def _add(self, lane: Lane, snapshot: Snapshot) -> None:
        sites = snapshot.by_flag()
        for flag, entry in self._entries.items():
            scope = Patterns(entry.paths or ["**"])
            # A group stands for its members. A flag with warnings of its own stands for those only.
            is_group = flag not in sites and not self._catalogue.prints_in(flag)
            labels = self._catalogue.switched_by([flag], lane.compiler) if is_group else [flag]
            for site in (site for label in labels for site in sites.get(label, ()) if scope.match(site.path)):
                if why := self._why_not(site):
                    self._elsewhere.setdefault(why, set()).add(site)
                else:
                    self._sites.setdefault(self._sources.name(site.path or ""), []).append(
                        (lane, site, self._notes[flag])
                    )

    def _keys(self, path: str) -> set[SiteKey]:
        return {site.key for _, site, _ in self._sites[path]}

    def _staying(self, path: str, proof: ProvedEdits) -> list[Site]:
        labels = self.flags(path)
        sites = (site for each in proof.sites.values() for site in each if site.label in labels)
        return list(
            {site.key: site for site in sites if self._sources.name(site.path or "") == path}.values()
        )

    def _add_revealed(self, session: CompileSession, lanes: Iterable[Lane]) -> None:
        """Silencing one flag can make a relative print at the same place, which then has to go with it."""
        for lane in lanes:
            own = [(site, note) for each in self._sites.values() for its, site, note in each if its is lane]
            places = {(site.path, site.line, site.column): (site, note) for site, note in own}
            flags = sorted({site.label for site, _ in own if self._catalogue.parents(site.label)})
            units = {site.unit for site, _ in own if site.label in flags}
            entries = [entry for entry in lane.entries if session.name_of(entry) in units]
            before = {site.key for site in session.run(entries, lane.overrides).sites}
            quiet = replace(lane.overrides, extra=(*lane.overrides.extra, *map(silencing, flags)))
            for site in session.run(entries, quiet).sites:
                if (
                    site.key not in before
                    and site.flag
                    and (found := places.get((site.path, site.line, site.column)))
                ):
                    self._sites[self._sources.name(site.path or "")].append((lane, site, found[1]))

    def _changes(self) -> Iterator[Change]:
        for path, sites in sorted(self._sites.items()):
            notes: dict[Ignored, str] = {}
            for lane, site, note in sorted(
                sites, key=lambda each: (each[1].label, each[0].compiler.version or 0)
            ):
                is_gcc = lane.compiler.family == "gcc"
                if not any(each.flag == site.label and bool(each.gcc) == is_gcc for each in notes):
                    notes[Ignored(site.label, lane.compiler if is_gcc else None)] = note
            file = SourceFile(path, self._sources.read(path))
            yield wrapped(file, [site.line or 1 for _, site, _ in sites], notes, self._catalogue)

    def _why_not(self, site: Site) -> str | None:
        if not (site.path and site.line and is_file(site.path)) or site.path == site.unit:
            return "outside any header"
        if site.flag in COMPLAINTS:
            return "at pragmas, which `warnbudget fix` can guard"
        refusal = self._sources.refusal(site.path)
        return refusal and f"whose file {refusal}"
