"""Where the edit for a site comes from: the compiler's fix-it, one of its choices, or one of our writers."""

from collections.abc import Iterator
from functools import partial

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.offers.attribute_macros import AttributeMacros
from warnbudget.edits.offers.choices import Choices, Options
from warnbudget.edits.proof.blame import Blamed
from warnbudget.edits.proof.safety import EditSafety, is_neutral
from warnbudget.edits.proof.trial import SiteIdentity, Trial, TrialRunner
from warnbudget.edits.reasons import Reason, Why
from warnbudget.edits.scope import Scope
from warnbudget.edits.writers.fallthrough import already_marked
from warnbudget.edits.writers.pragma_guards import guard
from warnbudget.edits.writers.request import EditRequest
from warnbudget.edits.writers.table import write_edits
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import FixIt, Site
from warnbudget.source.file import SourceFile

NO_FIX = Reason(Why.NO_FIX, "the compiler offers no fix")
_NOT_NAMED = Reason(Why.NOT_NAMED, "the fix is a choice, made only for a flag named with --flag")
# After these refusals a site's next edit may do better, as const_cast may where static_cast fails.
_WORTH_ANOTHER_TRY = (Why.DOES_NOT_COMPILE, Why.STAYS, Why.CHANGES_CODE)


class Offers:
    def __init__(self, runner: TrialRunner, rules: EditSafety, scope: Scope, macros: AttributeMacros) -> None:
        self._runner, self._rules, self._scope, self._macros = runner, rules, scope, macros
        self._choices = Choices(runner, rules)
        # The changes that our writers made, and the casts among them that can lose part of a value.
        self.written: set[Change] = set()
        self.narrowing: set[Change] = set()
        # The sites whose every edit was refused. They are not tried again when the text beside them changes.
        self._given_up: dict[tuple[Lane, SiteIdentity, str], Reason] = {}
        self._is_read_as_c: dict[str, bool] = {}

    def for_site(self, trial: Trial, site: Site, is_new: bool, refused: Blamed) -> Change | Reason | None:
        """The best change that has not been refused, or why there is none.

        A new site is fixed whatever its flag is, since the edit that brought it up is kept only if it goes.
        """
        lane = trial.unit.lane
        if not (self._scope.holds(site, lane) or (is_new and lane.is_own)):
            return None
        if not (site.fixits or self._scope.guards(site) or site.label in self._scope.written_flags):
            return NO_FIX
        key = lane, trial.identity(site), site.message
        if key in self._given_up:
            return self._given_up[key]
        reasons, was_tried = [], False
        for candidate in self._candidates(trial, site):
            if isinstance(candidate, Reason):
                reasons.append(candidate)
            elif candidate not in refused:
                return candidate
            else:
                was_tried = True
                reasons.append(self._macros.explained(candidate, refused[candidate]))
                if candidate in self.written and reasons[-1].kind not in _WORTH_ANOTHER_TRY:
                    break
        # Of several casts, those that do not compile were only wrong guesses.
        telling = (reason for reason in reasons if reason.kind not in (Why.DOES_NOT_COMPILE, Why.NOT_NAMED))
        reason = next(telling, reasons[0]) if reasons else NO_FIX
        if was_tried and not is_new:
            self._given_up[key] = reason
        return reason

    def needs_macro(self, trial: Trial, site: Site) -> bool:
        """Whether another compiler rejects the attribute that the site's own fix-it adds."""
        compiler = trial.unit.lane.compiler
        own = (fixit for fixit in site.fixits if fixit.note is None)
        changes = (self._change(fixit, site, trial.draft, compiler) for fixit in own)
        return any(
            isinstance(change, Change) and isinstance(self._macros.portable(change, trial), Reason)
            for change in changes
        )

    def _candidates(self, trial: Trial, site: Site) -> Iterator[Change | Reason]:
        """The best first."""
        scope, compiler = self._scope, trial.unit.lane.compiler
        if not site.fixits and (refusal := self._rules.file_refusal([site.path or "<no file>"])):
            yield refusal
            return
        if scope.guards(site) and not site.fixits:
            yield self._guard(site, trial.draft)
            return
        is_read = site.path and self._runner.sources.file(site.path) in trial.reads
        if is_read and (why := already_marked(site, _file_of(site, trial.draft))):
            yield Reason(Why.NOT_WRITTEN, why)
            return
        for fixit in site.fixits:
            if fixit.note is None:
                change = self._with_macros(fixit, trial, site)
                yield change._replace(may_alter_code=scope.unsafe) if isinstance(change, Change) else change
        if site.label in scope.written_flags and not self._rules.file_refusal([site.path or "<no file>"]):
            written = list(self._written(trial, site))
            # gcc has a fix-it of its own for a C cast. It is the next best thing without clang.
            if compiler.family == "clang" or isinstance(written[0], Change) or not site.fixits:
                yield from written
                return
        if any(fixit.note is not None for fixit in site.fixits):
            yield self._choice(trial, site) if site.label in scope.named else _NOT_NAMED

    def _guard(self, site: Site, draft: Draft) -> Change | Reason:
        if not (fixit := guard(site, _file_of(site, draft).data)):
            return Reason(Why.NO_FIX, "the pragma shares its line with other code, so it cannot be guarded")
        change = self._change(fixit, site, draft, None)
        # A guard adds lines, and so changes __LINE__ below it.
        return change._replace(may_alter_code=True) if isinstance(change, Change) else change

    def _written(self, trial: Trial, site: Site) -> Iterator[Change | Reason]:
        compiler, file = trial.unit.lane.compiler, _file_of(site, trial.draft)
        files = partial(self._project_files, trial)
        edits = write_edits(EditRequest(site, file, compiler, self._is_c(file.path), trial.sites, files))
        if isinstance(edits, str):
            yield Reason(Why.NOT_WRITTEN, edits)
            return
        for edit in edits:
            change = self._change(edit.fixit, site, trial.draft, compiler)
            if isinstance(change, Change):
                self.written.add(change)
                if edit.narrows:
                    self.narrowing.add(change)
            yield change

    def _choice(self, trial: Trial, site: Site) -> Change | Reason:
        """The compiler's notes offer several fixes. Take the only one that leaves the code as it is."""
        options = self._options(trial, site)
        if isinstance(options, (Change, Reason)):
            return options

        def all_in_trial() -> Iterator[Options]:
            for other in trial.sites:
                if other.label in self._scope.named and self._scope.holds(other, trial.unit.lane):
                    found = self._options(trial, other)
                    if not isinstance(found, (Change, Reason)):
                        yield found

        return self._choices.choose(trial, options, all_in_trial)

    def _options(self, trial: Trial, site: Site) -> Options | Change | Reason:
        """A choice of one needs only the usual proof.

        If one option cannot be tried, none can be ruled out.
        """
        notes = [fixit for fixit in site.fixits if fixit.note is not None]
        options = list(dict.fromkeys(self._with_macros(fixit, trial, site) for fixit in notes))
        changes = tuple(option for option in options if isinstance(option, Change))
        if len(changes) == len(options) > 1:
            return changes
        return next(
            (option for option in options if isinstance(option, Reason)), changes[0] if changes else NO_FIX
        )

    def _with_macros(self, fixit: FixIt, trial: Trial, site: Site) -> Change | Reason:
        change = self._change(fixit, site, trial.draft, trial.unit.lane.compiler)
        return self._macros.portable(change, trial) if isinstance(change, Change) else change

    def _change(self, fixit: FixIt, site: Site, draft: Draft, compiler: Compiler | None) -> Change | Reason:
        paths = [edit.path for edit in fixit.edits]
        if refusal := self._rules.file_refusal(paths):
            return refusal
        if not all(map(self._scope.has_path, paths)):
            return Reason(Why.NOT_EDITABLE, "the fix is in a file that --path leaves out")
        by_path = draft.splices_for(fixit.edits, compiler) or {}
        for path, splices in by_path.items():
            if refusal := self._rules.text_refusal(site, draft.text(path), splices):
                return refusal
        change = draft.change_for(fixit.edits, compiler)
        if change is None:
            return Reason(Why.NO_FIX, "the fix does not fit the file")
        neutral = (is_neutral(site, draft.text(path), splices[0].start) for path, splices in by_path.items())
        return change._replace(is_neutral=all(neutral))

    def _project_files(self, trial: Trial) -> Iterator[SourceFile]:
        sources = self._runner.sources
        return (trial.draft.text(file) for file in sorted(trial.reads) if sources.is_in_root(file))

    def _is_c(self, path: str) -> bool:
        """Whether some unit that reads the file is compiled as C."""
        if path not in self._is_read_as_c:
            file = self._runner.sources.file(path)
            readers = (unit for unit, trial in self._runner.first.items() if file in trial.reads)
            self._is_read_as_c[path] = any(
                unit.entry.spoken_language in ("c", "c-header") for unit in readers
            )
        return self._is_read_as_c[path]


def _file_of(site: Site, draft: Draft) -> SourceFile:
    """The site's file under the name that the site has for it."""
    file = draft.text(site.path or "")
    return file if file.path == site.path else SourceFile(site.path or "", file.data)
