"""Finding which of a trial's changes did the harm that it shows."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from warnbudget.compile.command.database import Entry
from warnbudget.edits.bench import Bench, SiteIdentity, Trial, problem_of
from warnbudget.edits.change import Change, without
from warnbudget.edits.reasons import Reason, Why
from warnbudget.experiment.lane import Lane
from warnbudget.model.site import Diagnostic, Site
from warnbudget.support.paths import is_source

Blamed = dict[Change, Reason]


class Blame:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        # Changes that some unit has been seen to take well. They are tried last, and all together.
        self._cleared: set[Change] = set()

    def damage(self, trial: Trial) -> Reason | None:
        """The harm that no further edit would mend: the unit fails, or its code is another."""
        unit, lane = trial.unit, trial.unit.lane
        if not trial.compiled:
            sentence = f"the edit does not compile on {lane.compiler.name}"
            return Reason(Why.DOES_NOT_COMPILE, sentence, problem_of(trial.outcome), lane.compiler)
        strict = {change for change in trial.changes if not change.may_alter_code}
        if not (lane.compares_code and strict):
            return None
        if unit.before.code is None and not _is_header(unit.before.entry):
            return Reason(Why.NO_CODE, "no code can be generated for a file that reads it", unit.name)
        if trial.outcome.code != unit.before.code:
            waived = without(trial.changes, strict)
            if not waived or trial.outcome.code != self._bench.one(unit, waived).outcome.code:
                return Reason(Why.CHANGES_CODE, "the edit would change the generated code", unit.name)
        return None

    def for_damage(self, trial: Trial, damage: Reason) -> Blamed:
        if damage.kind is Why.NO_CODE:
            return {change: damage for change in trial.changes if not change.may_alter_code}
        errors = ((error, damage._replace(detail=str(error))) for error in trial.outcome.snapshot.errors)
        if direct := in_own_text(trial, errors):
            return direct
        blamed = self._sifted(trial, self.damage, set(trial.changes) - self._cleared)
        self._cleared.update(without(trial.changes, blamed))
        return blamed

    def for_sites(self, trial: Trial, sites: Mapping[Site, Reason], likely: Collection[Change]) -> Blamed:
        """`sites` are new ones that nothing will fix, each with what to say of the change behind it."""
        if direct := in_own_text(trial, sites.items()):
            return direct
        reasons: dict[SiteIdentity, Reason] = {trial.mark(site): reason for site, reason in sites.items()}

        def harm(probe: Trial) -> Reason | None:
            if not probe.compiled:
                return self.damage(probe)
            return next((reasons[mark] for mark in map(probe.mark, probe.new) if mark in reasons), None)

        return self._sifted(trial, harm, likely)

    def _sifted(
        self, trial: Trial, harm: Callable[[Trial], Reason | None], likely: Collection[Change]
    ) -> Blamed:
        """Add the changes back by halves, and keep each half that does no harm."""
        everything = trial.changes
        answers = {frozenset(everything): harm(trial), frozenset(): None}
        blamed: Blamed = {}

        def sift(kept: set[Change], suspects: Sequence[Change]) -> set[Change]:
            changes = without(everything, set(everything).difference(kept, suspects))
            if (question := frozenset(changes)) not in answers:
                answers[question] = harm(self._bench.one(trial.unit, changes))
            reason = answers[question]
            if reason is None:
                return set(changes)
            if len(suspects) == 1:
                blamed[suspects[0]] = reason
                return kept
            middle = len(suspects) // 2
            return sift(sift(kept, suspects[:middle]), suspects[middle:])

        unlikely = dict.fromkeys(without(everything, likely))
        sift(sift(set(), list(unlikely)), [change for change in everything if change not in unlikely])
        return blamed


def for_new_site(site: Site, lane: Lane) -> Reason:
    where = "" if lane.is_own else f" on {lane.compiler.name}"
    sentence = f"the edit would add {site.label}{where}"
    return Reason(Why.NEW_SITE, sentence, str(site), lane.compiler, site.label)


def in_own_text(trial: Trial, findings: Iterable[tuple[Diagnostic, Reason]]) -> Blamed:
    """A diagnostic in the very text that a change wrote needs no search."""
    blamed: Blamed = {}
    for diagnostic, reason in findings:
        origin = trial.draft.origin(diagnostic, trial.unit.lane.compiler, trial.reads)
        if change := origin and trial.draft.change_at(origin):
            blamed.setdefault(change, reason)
    return blamed


def _is_header(entry: Entry) -> bool:
    """A build can compile a header alone, to precompile it. That makes no code."""
    return entry.language.endswith("-header") if entry.language else not is_source(entry.file)
