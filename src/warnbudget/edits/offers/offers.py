"""Which edit to try for a site: the compiler's fix-it, one of its choices, or an edit that we write."""

from collections.abc import Iterator
from functools import cache, partial

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.offers.attribute_macros import AttributeMacros
from warnbudget.edits.proof.blame import Blamed
from warnbudget.edits.proof.safety import EditSafety, is_neutral
from warnbudget.edits.proof.trial import SiteIdentity, Trial, TrialRunner
from warnbudget.edits.reasons import NO_FIX, Reason, Why
from warnbudget.edits.scope import Scope
from warnbudget.edits.writers.pragma_guards import guard
from warnbudget.edits.writers.request import EditRequest
from warnbudget.edits.writers.table import has_writer, write_edits
from warnbudget.experiment.lane import Lane
from warnbudget.model.compiler import Compiler
from warnbudget.model.site import FixIt, Site
from warnbudget.source.file import SourceFile

_NOT_NAMED = Reason(Why.NOT_NAMED, "the fix is a choice, made only for a flag named with --flag")
_WRITTEN_IF_NAMED = Reason(Why.NO_FIX, "edited only if --flag names it")
_UNDECIDED = Reason(Why.UNDECIDED, "the generated code does not tell the compiler's choices apart")
# This needs no compile. A search would be slow, since each such edit changes its callers too.
_CHANGES_LINKAGE = Reason(Why.CHANGES_CODE, "the fix adds `static`, which changes the linkage")
# After these refusals a site's next edit may do better, as const_cast may where static_cast fails.
_WORTH_ANOTHER_TRY = (Why.DOES_NOT_COMPILE, Why.STAYS, Why.CHANGES_CODE)


class Offers:
    def __init__(self, runner: TrialRunner, rules: EditSafety, scope: Scope, macros: AttributeMacros) -> None:
        self._runner, self._rules, self._scope, self._macros = runner, rules, scope, macros
        # The changes that our writers made, and the casts among them that can lose part of a value.
        self.written: set[Change] = set()
        self.narrowing: set[Change] = set()
        # The sites whose every edit was refused. They are not tried again when the text beside them changes.
        self._given_up: dict[tuple[Lane, SiteIdentity, str], Reason] = {}
        self._is_read_as_c = cache(self._has_c_reader)

    def for_site(self, trial: Trial, site: Site, is_new: bool, refused: Blamed) -> Change | Reason | None:
        """The best change that has not been refused, or why there is none. None if nobody asked for the site.

        A new site is fixed whatever its flag is, since the edit that brought it up is kept only if it goes.
        """
        lane = trial.unit.lane
        if not (self._scope.holds(site, lane) or (is_new and lane.is_own)):
            return None
        if not (site.fixits or self._scope.guards(site) or site.label in self._scope.written_flags):
            return _WRITTEN_IF_NAMED if has_writer(site) else NO_FIX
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
        reason = _most_telling(reasons, site)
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
        scope, file_refusal = self._scope, self._rules.file_refusal([site.path or "<no file>"])
        if not site.fixits and (file_refusal or scope.guards(site)):
            yield file_refusal or self._guard(site, trial.draft)
            return
        for fixit in site.fixits:
            if fixit.note is None:
                change = self._portable_change(fixit, trial, site)
                yield change._replace(may_alter_code=scope.unsafe) if isinstance(change, Change) else change
        if site.label in scope.written_flags and not file_refusal:
            yield from self._written(trial, site)
            # gcc offers a named cast in a note. Without clang on a lane, that is the next best edit.
            if trial.unit.lane.compiler.family == "clang":
                return
        choices = _choices(site)
        if [edit.text.strip() for choice in choices for edit in choice.edits] == ["static"]:
            yield _CHANGES_LINKAGE
        elif choices:
            yield self._choose(choices, trial, site) if site.label in scope.named else _NOT_NAMED

    def _guard(self, site: Site, draft: Draft) -> Change | Reason:
        if not (fixit := guard(site, _file_of(site, draft))):
            return Reason(Why.NO_FIX, "the pragma shares its line with other code, so it cannot be guarded")
        change = self._change(fixit, site, draft, None)
        # A guard adds lines, and so changes __LINE__ below it.
        return change._replace(may_alter_code=True) if isinstance(change, Change) else change

    def _written(self, trial: Trial, site: Site) -> Iterator[Change | Reason]:
        compiler, file = trial.unit.lane.compiler, _file_of(site, trial.draft)
        is_c, files = self._is_read_as_c(file.path), partial(self._project_files, trial)
        edits = write_edits(EditRequest(site, file, compiler, is_c, trial.sites, files))
        if isinstance(edits, str):
            yield Reason(Why.NOT_WRITTEN, edits)
            return
        for edit in edits:
            change = self._portable_change(edit.fixit, trial, site)
            if isinstance(change, Change):
                self.written.add(change)
                if edit.narrows:
                    self.narrowing.add(change)
            yield change

    def _choose(self, choices: list[FixIt], trial: Trial, site: Site) -> Change | Reason:
        """Of several choices, the one that the compiler offers "to silence this warning".

        The others are for code that has a bug, as `==` is for `if (x = 3)`.
        """
        silencing = [choice for choice in choices if len(choices) == 1 or "silence" in (choice.note or "")]
        return self._portable_change(silencing[0], trial, site) if len(silencing) == 1 else _UNDECIDED

    def _portable_change(self, fixit: FixIt, trial: Trial, site: Site) -> Change | Reason:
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

    def _has_c_reader(self, path: str) -> bool:
        """Whether some unit that reads the file is compiled as C."""
        file = self._runner.sources.file(path)
        readers = (unit for unit, trial in self._runner.first.items() if file in trial.reads)
        return any(unit.entry.source_language in ("c", "c-header") for unit in readers)


def _choices(site: Site) -> list[FixIt]:
    """The fix-its of the warning's notes. Each instantiation of a template prints them again."""
    return list({fixit.edits: fixit for fixit in site.fixits if fixit.note is not None}.values())


def _most_telling(reasons: list[Reason], site: Site) -> Reason:
    """Of the reasons why each of a site's edits was refused, the one to report."""
    # Of several casts, those that do not compile were only wrong guesses.
    telling = (reason for reason in reasons if reason.kind not in (Why.DOES_NOT_COMPILE, Why.NOT_NAMED))
    reason = next(telling, reasons[0]) if reasons else NO_FIX
    return _UNDECIDED if reason.kind is Why.NOT_COMPILED and len(_choices(site)) > 1 else reason


def _file_of(site: Site, draft: Draft) -> SourceFile:
    """The site's file under the name that the site has for it."""
    file = draft.text(site.path or "")
    return file if file.path == site.path else SourceFile(site.path or "", file.data)
