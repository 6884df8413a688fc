"""Which of a compiler's fix-its may be tried for a site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from warnbudget.edits.bench import Bench, Trial
from warnbudget.edits.change import Change
from warnbudget.edits.draft import Draft
from warnbudget.edits.reasons import Reason, Why
from warnbudget.edits.writers.pragma_guards import guard
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import Edit, FixIt, Site
from warnbudget.source.pragmas import COMPLAINTS
from warnbudget.support.patterns import Patterns

# A unit that generates no code for a site takes every choice alike. So many are asked before giving up.
_MOST_UNITS_ASKED = 8
_NO_FIX = Reason(Why.NO_FIX, "the compiler offers no fix")
_NOT_NAMED = Reason(Why.NOT_NAMED, "the fix is a choice, made only for a flag named with --flag")
_UNDECIDED = Reason(Why.UNDECIDED, "the generated code does not tell the compiler's choices apart")
_ALL_ALTER_CODE = Reason(Why.CHANGES_CODE, "each of the compiler's choices would change the generated code")


@dataclass(frozen=True)
class Scope:
    """What the user asked to have fixed."""

    named: frozenset[str] = frozenset()
    # The named flags and their children.
    flags: frozenset[str] = frozenset()
    paths: Patterns | None = None
    unsafe: bool = False

    def holds(self, site: Site, lane: Lane) -> bool:
        is_wanted = not self.flags or site.label in self.flags
        return ((is_wanted and lane.is_own) or self.guards(site)) and self.has_path(site.path)

    def may_edit(self, bench: Bench) -> bool:
        """Without an edit to prove, or a pragma for them to complain of, other compilers need not run."""
        return not self.named.isdisjoint(COMPLAINTS) or any(
            (fixit.note is None or site.label in self.named) and self.holds(site, unit.lane)
            for unit, trial in bench.first.items()
            for site in trial.outcome.snapshot.sites
            for fixit in site.fixits
        )

    def guards(self, site: Site) -> bool:
        return site.label in self.named and site.label in COMPLAINTS

    def has_path(self, path: str | None) -> bool:
        return self.paths is None or self.paths.match(path)


class Offers:
    def __init__(self, bench: Bench, scope: Scope) -> None:
        self._bench, self._scope = bench, scope
        self._chosen: dict[tuple[Change, ...], Change | Reason] = {}
        self._asked: dict[tuple[Change, ...], set[object]] = {}

    def for_site(self, trial: Trial, site: Site, draft: Draft, is_new: bool) -> Iterator[Change | Reason]:
        """The cascade is followed into any flag, since its edits stand only if nothing new is left."""
        lane, scope = trial.unit.lane, self._scope
        if not (scope.holds(site, lane) or (is_new and lane.is_own)):
            return
        if scope.guards(site) and site.path and not site.fixits:
            yield self._guard(site, site.path, draft)
            return
        for fixit in site.fixits:
            if fixit.note is None:
                change = self._change(fixit, site, draft, lane.compiler)
                yield change._replace(may_alter_code=scope.unsafe) if isinstance(change, Change) else change
        if notes := [fixit for fixit in site.fixits if fixit.note is not None]:
            yield self._choice(notes, trial, site, draft) if site.label in scope.named else _NOT_NAMED
        yield _NO_FIX

    def _guard(self, site: Site, path: str, draft: Draft) -> Change | Reason:
        if refusal := self._bench.refusal([path]):
            return refusal
        if not (fixit := guard(site, draft.text(path).data)):
            return Reason(Why.NO_FIX, "it is no pragma on lines of its own, so it cannot be guarded")
        change = self._change(fixit, site, draft, None)
        # A guard adds lines, and so changes __LINE__ below it.
        return change._replace(may_alter_code=True) if isinstance(change, Change) else change

    def _change(self, fixit: FixIt, site: Site, draft: Draft, compiler: Compiler | None) -> Change | Reason:
        paths = [edit.path for edit in fixit.edits]
        if refusal := self._bench.refusal(paths):
            return refusal
        if not all(map(self._scope.has_path, paths)):
            return Reason(Why.NOT_EDITABLE, "the fix is in a file that --path leaves out")
        if any(_is_for_one_use_of_a_macro(edit, site, draft, compiler) for edit in fixit.edits):
            return Reason(Why.NOT_EDITABLE, "the fix is in a macro's definition, which has other uses")
        return draft.change_for(fixit.edits, compiler) or Reason(Why.NO_FIX, "the fix does not fit the file")

    def _choice(self, notes: Sequence[FixIt], trial: Trial, site: Site, draft: Draft) -> Change | Reason:
        """The one choice that leaves the code as it is. The usual proof does for a choice of one."""
        options = [self._change(fixit, site, draft, trial.unit.lane.compiler) for fixit in notes]
        changes = tuple(dict.fromkeys(each for each in options if isinstance(each, Change)))
        if len(set(options)) == 1 or not all(isinstance(each, Change) for each in options):
            return next((each for each in options if isinstance(each, Reason)), options[0])
        asked = self._asked.setdefault(changes, set())
        is_open = self._chosen.get(changes, _UNDECIDED) is _UNDECIDED
        if is_open and trial.unit not in asked and len(asked) < _MOST_UNITS_ASKED:
            asked.add(trial.unit)
            codes = {
                each: self._bench.one(trial.unit, [*draft.changes, each]).outcome.code for each in changes
            }
            same = [change for change, code in codes.items() if code and code == trial.outcome.code]
            self._chosen[changes] = same[0] if len(same) == 1 else _UNDECIDED if same else _ALL_ALTER_CODE
        return self._chosen[changes]


def _is_for_one_use_of_a_macro(edit: Edit, site: Site, draft: Draft, compiler: Compiler | None) -> bool:
    """A warning about the `#define` itself lies in it, and has no notes on how it was expanded."""
    text = draft.text(edit.path)
    definition = text.macro_around(text.offset(edit.line, edit.column, compiler) or 0)
    if definition is None:
        return False
    lines = range(text.position(definition[0])[0], text.position(definition[-1])[0] + 1)
    return bool(site.notes) or site.path != edit.path or site.line not in lines
