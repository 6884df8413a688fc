"""Which config an input's suppressions are for, and what `--save` changes in it."""

from dataclasses import dataclass, replace

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import DEMOTE, Budget
from warnbudget.model.compiler import Compiler
from warnbudget.model.snapshot import Snapshot
from warnbudget.support.words import listing
from warnbudget.suppressions.entries import silenced_everywhere
from warnbudget.suppressions.propose import SuppressionProposal
from warnbudget.verdict import ratchet


@dataclass(frozen=True)
class SaveTarget:
    configs: BudgetConfigs
    # The config that the input is compared with.
    judged_against: Budget
    # The name of the config that gets the input's compiler and counts. It may be a new config.
    # None if the input is from an older compiler, or another family, than the budget's only config.
    config: str | None
    # If the input is a build folder: that config with the folder's `build`, `executable` and so on.
    as_compiled: Budget | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, configs: BudgetConfigs, name: str | None) -> "SaveTarget":
        """`name` is that of --config. A budget of version 1 cannot get a second config."""
        compiler = snapshot.main_compiler
        may_add = configs.version > 1 and compiler is not None and not compiler.is_vague
        if compiler and may_add and name is None and not configs.fitting(compiler):
            # A compiler that no config is for starts a new one, with no numbers.
            return cls(configs, configs.shared, configs.name_for(compiler))
        chosen = configs.choose(name, compiler)
        recorded = chosen.compiler
        if not (recorded and compiler and compiler.differs_from(recorded)) or compiler.name == recorded.name:
            return cls(configs, chosen, chosen.config)
        # The input is from another compiler than the chosen config's.
        is_unlisted = all(not config.compiler or config.compiler.name != compiler.name for config in configs)
        if may_add and (is_unlisted or compiler.is_same_or_newer_than(recorded)):
            return cls(configs, chosen, configs.name_for(compiler, after=chosen))
        return cls(configs, chosen, chosen.config if compiler.is_same_or_newer_than(recorded) else None)

    @property
    def others(self) -> list[Budget]:
        return [config for config in self.configs if config.config != self.config]

    def saved(self, proposal: SuppressionProposal) -> tuple[BudgetConfigs, list[str]]:
        """The budget with the proposal, the input's compiler, and a number for each demoted flag."""
        old, verdict, proposed = self.judged_against, proposal.verdict, proposal.budget
        if self.config is None:
            name = old.compiler.name if old.compiler else old.config
            return self.configs.with_config(proposed), [
                f"the log is not from {name} or a newer release of it, so the budget's compiler and numbers "
                "stay. `warnbudget init LOG --config NAME` gives the log's lane its own"
            ]
        compiler, remarks = ratchet.accepted_compiler(verdict)
        demoted = [
            flag
            for flag in proposal.chosen
            if flag in proposed.suppress and proposed.suppress[flag].mode == DEMOTE
        ]
        if demoted and not verdict.complete and proposal.proposer.request.mode != DEMOTE:
            remarks.append(
                f"the input is incomplete, so the budget has no number yet for {listing(demoted)}. Build "
                "again, and then run `warnbudget check`"
            )
            demoted = []
        # A config for a new family of compilers has no numbers to start from.
        takes_all_counts = (
            self.config not in self.configs.configs and old.compiler is None and verdict.complete
        )
        silenced = silenced_everywhere(proposed.suppress)
        assert verdict.proof is not None
        allowances = dict(old.flags) | {
            result.flag: ratchet.raised_allowance(result.flag, verdict.proof)
            for result in verdict.flags
            if result.flag in demoted or (takes_all_counts and result.flag not in silenced)
        }
        new = replace(
            old, config=self.config, suppress=proposed.suppress, compiler=compiler, flags=allowances
        )
        if compiler and (old.compiler is None or compiler.differs_from(old.compiler)):
            new = self._on_another_compiler(new)
        if verdict.complete:
            new = replace(new, bumped_from=None)
        if takes_all_counts:
            new = ratchet.with_units(new, verdict.snapshot)
        return self.configs.with_config(new), remarks

    def _on_another_compiler(self, new: Budget) -> Budget:
        """Drop or replace the keys that describe the old compiler. A config that is added gets no folder."""
        old, compiled = self.judged_against, self.as_compiled
        new = replace(new, bumped_from=old.bumped_from or (old.compiler and Compiler(old.compiler.name)))
        if compiled:
            return replace(
                new,
                build=compiled.build,
                executable=compiled.executable,
                env=compiled.env,
                compiler_version=compiled.compiler_version,
                gpu_targets=compiled.gpu_targets,
            )
        build = old.build if self.config in self.configs.configs else None
        return replace(new, build=build, executable=None, compiler_version=None)
