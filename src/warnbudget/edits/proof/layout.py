"""The project's clang-format on the changed lines, as further changes on top of a draft."""

from warnbudget.edits.drafts.change import Change
from warnbudget.edits.drafts.draft import Draft
from warnbudget.edits.proof import safety
from warnbudget.edits.proof.blame import HarmedTrial, blame
from warnbudget.edits.proof.safety import EditSafety, Harm, Harms
from warnbudget.edits.proof.trial import Trial, TrialRunner
from warnbudget.edits.writers.formatting import ClangFormat


class Layout:
    def __init__(self, runner: TrialRunner, rules: EditSafety) -> None:
        self._runner, self._rules, self._clang_format = runner, rules, ClangFormat()
        self._changes: dict[tuple[str, frozenset[Change]], list[Change]] = {}
        self._harmful: set[Change] = set()

    @property
    def remarks(self) -> list[str]:
        return self._clang_format.remarks

    def formatted(self, draft: Draft) -> Draft:
        changes = [change for file in draft.contents for change in self._changes_for(file, draft)]
        return draft.plus(change for change in changes if change not in self._harmful)

    def leave_out_what_harms(self, trial: Trial, unformatted: Draft) -> None:
        """White space can matter: `assert(a+b)` and `assert(a + b)` put different strings in the code."""
        case = HarmedTrial(trial, self._harms(trial), self._harms, innocent=set(unformatted.changes))
        self._harmful.update(blame(self._runner, [case]))

    def _harms(self, trial: Trial) -> Harms:
        new_sites: Harms = {trial.identity(site): Harm(safety.new_site(trial, site)) for site in trial.new}
        return self._rules.damage(trial) or new_sites

    def _changes_for(self, file: str, draft: Draft) -> list[Change]:
        key = file, frozenset(draft.reaching({file}))
        if key not in self._changes:
            fixit = self._clang_format.edits(file, draft.text(file), draft.edited_lines(file))
            self._changes[key] = draft.pieces_for(fixit.edits) if fixit else []
        return self._changes[key]
