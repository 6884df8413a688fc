"""Whether the code or the compiler is to blame for a flag's excess."""

from collections.abc import Iterable

from warnbudget.budget.model import Budget
from warnbudget.model.catalogue import Catalogue
from warnbudget.model.flags import UNFLAGGED
from warnbudget.model.snapshot import Snapshot
from warnbudget.verdict.model import CODE, NEW_FLAG, UNKNOWN, WIDENED


class Causes:
    def __init__(self, seen: Iterable[str], snapshot: Snapshot, budget: Budget, catalogue: Catalogue) -> None:
        self._budget = budget
        self._known = catalogue.flags_of(budget.compiler)
        self._known_before_bump = catalogue.flags_of(budget.bumped_from)
        ours = budget.compiler
        differs = ours is not None and any(ours.differs_from(each) for each in snapshot.compilers)
        self.another_compiler = differs or any(map(self._is_new, seen))
        self._same_compiler = bool(ours and snapshot.compiler and not self.another_compiler)

    def of(self, flag: str) -> str:
        if self._is_new(flag):
            return NEW_FLAG
        if flag not in self._budget.flags and self._known is None and not self._same_compiler:
            return UNKNOWN
        return WIDENED if self.another_compiler else CODE

    def _is_new(self, flag: str) -> bool:
        if flag == UNFLAGGED or flag in self._budget.flags:
            return False
        before = None if flag in self._budget.suppress else self._known_before_bump
        return any(known is not None and flag not in known for known in (self._known, before))
