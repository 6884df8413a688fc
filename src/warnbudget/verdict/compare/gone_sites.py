"""Whether a site that an older build printed, and a newer one lacks, is really gone."""

from collections.abc import Callable
from functools import cached_property

from warnbudget.model.options import turns_off
from warnbudget.model.site import Site
from warnbudget.model.snapshot import Snapshot
from warnbudget.model.unit import UnitResult
from warnbudget.support.paths import is_source, stem_of
from warnbudget.verdict.proof import Proof, why_a_survey_misses


class GoneSites:
    """A site is gone only if each unit that may have printed it was removed, or compiled with the flag on."""

    def __init__(self, old: Snapshot, proof: Proof, exists: Callable[[str], bool]) -> None:
        """`proof` is the newer build's. `exists` says whether a source file is in the checkout."""
        self._old, self._new, self._proof, self._exists = old, proof.snapshot, proof, exists
        self._answers: dict[object, bool] = {}

    def is_gone(self, site: Site) -> bool:
        proof, old, new = self._proof, self._old, self._new
        old_build_missed_it_too = why_a_survey_misses(old, site.label, proof.catalogue)
        if proof.of_the_input or (proof.why_hidden(site.label) and not old_build_missed_it_too):
            return False
        # A site of a GPU target that the new build did not compile may still be there.
        if new.targets and not all(map(proof.has_target, site.targets)):
            return False
        if not old.results:
            return not new.results or proof.units_with_flag_off(site.label) < len(new.results)
        printers = old.printers.get(site.key, [])
        # The sites of one flag in one file mostly have the same units, and so the same answer.
        question = site.label, site.path, site.unit, *map(id, printers)
        if question not in self._answers:
            self._answers[question] = all(
                self._no_longer_prints(unit, site)
                for unit in self._units_that_may_have_printed(site, printers)
            )
        return self._answers[question]

    def _units_that_may_have_printed(self, site: Site, printers: list[UnitResult]) -> list[UnitResult]:
        """A site in a.c is from a.c's unit. One in a header may be from any unit whose output is unknown."""
        if site.path and is_source(site.path) and site.unit == site.path:
            return printers or self._unattributed_by_stem.get(stem_of(site.path)) or self._unattributed
        return [*printers, *self._unattributed]

    def _no_longer_prints(self, old: UnitResult, site: Site) -> bool:
        keys = (*old.unit.keys, old.unit.source)
        new = next((self._recompiled[key] for key in keys if key in self._recompiled), None)
        if new is None:
            own_file = site.unit if old.printed is not None or site.unit == site.path else None
            return self._was_removed(old.unit.source or own_file)

        def is_off(result: UnitResult) -> bool:
            compiler = new.compiler or self._new.compiler
            options, catalogue = result.options, self._proof.catalogue
            return options is not None and turns_off(options, site.label, compiler, catalogue)

        return not is_off(new) or is_off(old)

    def _was_removed(self, source: str | None) -> bool:
        """Whether a unit that the new build lacks has left the build. In a log it may just be up to date."""
        if self._new.lists_every_unit:
            return True
        if source and self._checkout_is_here:
            return not self._exists(source)
        return len(self._new.units) >= len(self._old.units)

    @cached_property
    def _recompiled(self) -> dict[str | None, UnitResult]:
        """The new results by each of their unit's keys, and by source if the unit's output has moved."""
        old_keys = {key for result in self._old.results for key in result.unit.keys}
        moved = (
            result
            for result in self._new.results
            if result.unit.source and old_keys.isdisjoint(result.unit.keys)
        )
        by_source: dict[str | None, UnitResult] = {result.unit.source: result for result in moved}
        return by_source | {key: result for result in self._new.results for key in result.unit.keys}

    @cached_property
    def _unattributed(self) -> list[UnitResult]:
        """The old units for which the log does not show what they printed."""
        return [result for result in self._old.results if result.printed is None]

    @cached_property
    def _unattributed_by_stem(self) -> dict[str, list[UnitResult]]:
        found: dict[str, list[UnitResult]] = {}
        for result in self._unattributed:
            found.setdefault(stem_of(result.unit.source or result.unit.name), []).append(result)
        return found

    @cached_property
    def _checkout_is_here(self) -> bool:
        sources = {result.unit.source for result in self._old.results}
        sources.update(site.unit for site in self._old.sites)
        return any(map(self._exists, filter(None, sources)))
