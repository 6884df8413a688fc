"""Which config a log's suppressions are for, and what `--save` changes in it."""

from dataclasses import dataclass, replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, Budget
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import listing
from warnbudget.suppressions.plan import silenced_everywhere
from warnbudget.suppressions.propose import Proposal
from warnbudget.verdict import ratchet


@dataclass(frozen=True)
class Destination:
    lanes: BudgetConfigs
    # What the log is judged against.
    yardstick: Budget
    # The config that gets the log's compiler and counts, which may be a new one. None if there is none.
    config: str | None

    @classmethod
    def of(cls, snapshot: Snapshot, lanes: BudgetConfigs, name: str | None) -> "Destination":
        compiler = snapshot.main_compiler
        may_add = lanes.version > 1 and compiler is not None and not compiler.is_vague
        if compiler and may_add and name is None and not lanes.fitting(compiler):
            return cls(lanes, lanes.shared, lanes.name_for(compiler))
        lane = lanes.choose(name, compiler)
        ours = lane.compiler
        if not (ours and compiler and compiler.differs_from(ours)) or compiler.name == ours.name:
            return cls(lanes, lane, lane.config)
        is_unlisted = all(not each.compiler or each.compiler.name != compiler.name for each in lanes)
        if may_add and (is_unlisted or compiler.may_succeed(ours)):
            return cls(lanes, lane, lanes.name_for(compiler, after=lane))
        return cls(lanes, lane, lane.config if compiler.may_succeed(ours) else None)

    @property
    def others(self) -> list[Budget]:
        return [lane for lane in self.lanes if lane.config != self.config]

    def saved(self, proposal: Proposal) -> tuple[BudgetConfigs, list[str]]:
        """The budget with the proposal, the log's compiler, and a number for each demoted flag."""
        budget, verdict, proposed = self.yardstick, proposal.verdict, proposal.budget
        if self.config is None:
            ours = budget.compiler.name if budget.compiler else budget.config
            return self.lanes.having(proposed), [
                f"the log is not from {ours} or a newer release of it, so the budget's compiler and numbers "
                "stay. `warnbudget init LOG --config NAME` gives the log's lane its own"
            ]
        demoted = [
            flag
            for flag in proposal.chosen
            if flag in proposed.suppress and proposed.suppress[flag].mode == DEMOTE
        ]
        uncounted = []
        if demoted and not verdict.complete and proposal.proposer.request.mode != DEMOTE:
            uncounted.append(
                f"the input is incomplete, so the budget has no number yet for {listing(demoted)}. Build "
                "again, and then run `warnbudget check`"
            )
            demoted = []
        is_first_of_its_kind = self.config not in self.lanes.configs and budget.compiler is None
        takes_all_counts = is_first_of_its_kind and verdict.complete
        silenced = silenced_everywhere(proposed.suppress)
        assert verdict.proof is not None
        allowances = dict(budget.flags) | {
            result.flag: ratchet.covering(result.flag, verdict.proof)
            for result in verdict.flags
            if result.flag in demoted or (takes_all_counts and result.flag not in silenced)
        }
        compiler, remarks = ratchet.moved_compiler(verdict)
        bumped_from = budget.bumped_from
        if verdict.complete:
            bumped_from = None
        elif budget.compiler and compiler and compiler.differs_from(budget.compiler):
            bumped_from = bumped_from or Compiler(budget.compiler.name)
        lane = replace(
            proposed, config=self.config, compiler=compiler, bumped_from=bumped_from, flags=allowances
        )
        if takes_all_counts:
            lane = ratchet.with_units(lane, verdict.snapshot)
        return self.lanes.having(lane), [*remarks, *uncounted]
