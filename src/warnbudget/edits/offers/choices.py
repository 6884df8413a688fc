"""Choosing between the fixes that a compiler's notes offer, such as `[[fallthrough]];` and `break;`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from warnbudget.edits.drafts.change import Change, not_touching
from warnbudget.edits.proof.blame import HarmedTrial, blame
from warnbudget.edits.proof.safety import EditSafety
from warnbudget.edits.proof.trial import Trial, TrialRunner
from warnbudget.edits.reasons import Reason, Why
from warnbudget.experiment.lane import LaneUnit

# The fixes for one site.
Options = tuple[Change, ...]
# In a unit that generates no code for a site, every fix looks harmless. We then ask this many others.
_MOST_UNITS_ASKED = 8
_UNDECIDED = Reason(Why.UNDECIDED, "the generated code does not tell the compiler's choices apart")
_ALL_ALTER_CODE = Reason(Why.CHANGES_CODE, "each of the compiler's choices would change the generated code")


class Choices:
    def __init__(self, runner: TrialRunner, rules: EditSafety) -> None:
        self._runner, self._rules = runner, rules
        self._chosen: dict[Options, Change | Reason] = {}
        self._asked: dict[Options, set[LaneUnit]] = {}

    def choose(
        self, trial: Trial, options: Options, others: Callable[[], Iterable[Options]]
    ) -> Change | Reason:
        """The one option that leaves the code the same.

        `others` gives the options of the trial's other sites. They are all decided in the same compiles.
        """
        if self._is_open(options, trial.unit):
            sites = [site for site in dict.fromkeys([options, *others()]) if self._is_open(site, trial.unit)]
            harmless: set[Change] = set()
            # Every site's first option is tried together, then every site's second, and so on.
            for column in zip_longest(*sites):
                harmless |= self._harmless(trial, [option for option in column if option])
            for site in sites:
                self._asked.setdefault(site, set()).add(trial.unit)
                same = [option for option in site if option in harmless]
                self._chosen[site] = same[0] if len(same) == 1 else _UNDECIDED if same else _ALL_ALTER_CODE
        return self._chosen.get(options, _UNDECIDED)

    def _is_open(self, options: Options, unit: LaneUnit) -> bool:
        asked = self._asked.get(options, ())
        is_undecided = self._chosen.get(options, _UNDECIDED) is _UNDECIDED
        return is_undecided and unit not in asked and len(asked) < _MOST_UNITS_ASKED

    def _harmless(self, trial: Trial, options: Sequence[Change]) -> set[Change]:
        harmless: set[Change] = set()
        waiting = list(dict.fromkeys(options))
        while batch := list(not_touching(waiting)):
            [probe] = self._runner.run([trial.unit], trial.draft.plus(batch))
            if harms := self._rules.damage(probe):
                case = HarmedTrial(probe, harms, self._rules.damage, innocent=set(trial.draft.changes))
                decided = set(blame(self._runner, [case]))
            else:
                decided = set(batch)
                harmless |= decided
            waiting = [option for option in waiting if option not in decided]
        return harmless
