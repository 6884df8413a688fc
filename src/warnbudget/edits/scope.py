"""What the user asked `fix` to fix."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from warnbudget.edits.writers.table import WRITTEN_FLAGS
from warnbudget.experiment.lane import Lane
from warnbudget.model.shipped import catalogue
from warnbudget.model.site import Site
from warnbudget.source.pragmas import COMPLAINTS
from warnbudget.support.patterns import Patterns


@dataclass(frozen=True)
class Scope:
    # The lanes whose sites are fixed. The others are only there for the proof.
    lanes: Collection[Lane]
    # The flags of --flag. With none, every flag is fixed.
    named: frozenset[str]
    # The named flags and their children.
    flags: frozenset[str]
    paths: Patterns | None
    unsafe: bool
    # If the user chose only gcc lanes, a clang lane supplies the sites of the edits that we write.
    clang_lane: Lane | None

    @classmethod
    def of(
        cls,
        chosen: Sequence[Lane],
        lanes: Sequence[Lane],
        named: frozenset[str],
        paths: Sequence[str],
        unsafe: bool,
    ) -> "Scope":
        """`chosen` are those of `lanes` that the user chose."""
        clang_lanes = [lane for lane in lanes if lane.compiler.family == "clang"]
        clang_lane = clang_lanes[0] if clang_lanes and set(clang_lanes).isdisjoint(chosen) else None
        compilers = {lane.compiler for lane in (*chosen, clang_lane) if lane}
        flags = frozenset(flag for compiler in compilers for flag in catalogue().switched_by(named, compiler))
        return cls(chosen, named, flags, Patterns(paths) if paths else None, unsafe, clang_lane)

    @property
    def written_flags(self) -> frozenset[str]:
        """The flags that were asked for and whose edits we write ourselves."""
        return self.flags & WRITTEN_FLAGS

    def holds(self, site: Site, lane: Lane) -> bool:
        if lane in self.lanes:
            is_wanted = not self.flags or site.label in self.flags
        else:
            is_wanted = self.guards(site) or (lane is self.clang_lane and site.label in self.written_flags)
        return is_wanted and self.has_path(site.path)

    def may_have_sites(self, lane: Lane) -> bool:
        """If not, the lane needs no compile until there is an edit to prove."""
        if not self.named.isdisjoint(COMPLAINTS) or (lane is self.clang_lane and self.written_flags):
            return True
        known = catalogue().flags_of(lane.compiler)
        lacks_the_flags = self.named and known and known.isdisjoint(self.flags)
        return lane in self.lanes and not (lacks_the_flags and self.named <= catalogue().names)

    def guards(self, site: Site) -> bool:
        """Whether the site is a complaint about a pragma, which the user asked us to guard."""
        return site.label in self.named and site.label in COMPLAINTS

    def has_path(self, path: str | None) -> bool:
        return self.paths is None or self.paths.match(path)
