"""One run of `fix`: survey the lanes, run the loop, and write what it proved."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from warnbudget.compile.command.database import Entry
from warnbudget.edits import tally
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.offers.attribute_macros import AttributeMacros
from warnbudget.edits.offers.offers import Offers
from warnbudget.edits.proof.fix_loop import FixLoop
from warnbudget.edits.proof.layout import Layout
from warnbudget.edits.proof.safety import EditSafety
from warnbudget.edits.proof.trial import Trial, TrialRunner
from warnbudget.edits.scope import Scope
from warnbudget.edits.writers.attributes import Macro, inserted_by, macros_for
from warnbudget.experiment.difference import CodeStatus
from warnbudget.experiment.lane import LaneUnit
from warnbudget.model.shipped import catalogue
from warnbudget.support import files
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import count, listing

# The survey pauses after this many units, to see whether an attribute needs a macro.
_PAUSES = (4, 32)


class Fixer:
    def __init__(
        self,
        runner: TrialRunner,
        scope: Scope,
        macro_header: str | None,
        skipped: Sequence[Entry],
        format_lines: bool,
        notify: Callable[[str], None],
    ) -> None:
        """`skipped` are the compiles of the build that we cannot run, such as nvcc's."""
        self.runner, self.scope, self._sources = runner, scope, runner.sources
        self._session, self._macro_header, self._skipped = runner.experiment.session, macro_header, skipped
        self._rules = EditSafety(runner)
        self._macros = AttributeMacros(runner, self._rules, macro_header, skipped, notify)
        self._layout = Layout(runner, self._rules) if format_lines else None
        self.offers = Offers(runner, self._rules, scope, self._macros)
        self.loop = FixLoop(runner, self._rules, offer=self.offers.for_site, layout=self._layout)
        self._with_sites = [unit for unit in runner.experiment.units if scope.may_have_sites(unit.lane)]
        self._changed: set[str] = set()

    def survey(self) -> None:
        """Find the sites. It stops early if each named flag needs a macro that is not there yet."""
        for units in self._survey_steps():
            self.runner.name_step(f"Finding the sites in {count(len(self._with_sites), 'unit')}")
            compiled = self._session.compiled
            trials = self.runner.survey(units)
            # While the cache has the units, going on costs nothing and gives the full count.
            was_cached = self._session.compiled == compiled
            if self._needs_only_a_macro(trials) and not was_cached:
                return
        if self._macro_header and self._sources.file(self._macro_header) not in self.runner.reads:
            raise WarnbudgetError(
                f"--macro-in {self._macro_header} is a file that no source includes. Name a header that "
                "every file includes."
            )

    @property
    def has_every_site(self) -> bool:
        return set(self.runner.unsurveyed).isdisjoint(self._with_sites)

    def run(self) -> None:
        self.loop.run()
        self._changed = self._changed_files()
        self.loop.take_back_for(self._changed)

    def write(self) -> None:
        proved = {file for trial in self.loop.latest.values() if trial.changes for file in trial.reads}
        updates = self._sources.updates(self.loop.result.contents)
        files.write_all(updates, lambda: map(self._sources.name, self._changed_files() & proved))

    @property
    def macros_to_define(self) -> tuple[Macro, ...]:
        header = self._sources.text(self.header_for_macros) if self.header_for_macros else None
        return macros_for(self._rejected_attributes(), self._sources.root.name, header)

    @cached_property
    def header_for_macros(self) -> str | None:
        return self._macros.best_header(self._rejected_attributes())

    @property
    def code_statuses(self) -> set[CodeStatus]:
        return {trial.difference.code for trial in self.loop.latest.values() if trial.difference}

    def remarks(self) -> Iterator[str]:
        yield from self.runner.failure_remarks()
        yield from self._layout.remarks if self._layout else ()
        for name in sorted(map(self._sources.name, self._changed)):
            yield f"{name} changed while warnbudget ran, so it and what is compiled with it were left alone"
        if not self.has_every_site:
            surveyed = count(len({unit.name for unit in self.runner.first}), "file")
            yield f"stopped after {surveyed}, since the edits need a macro. Other files may have sites too"
        if CodeStatus.LINES_MOVED in self.code_statuses:
            yield "some lines moved, so the line numbers in the code, such as those of `assert`, have changed"
        for compiler, sources in self.untried_readers().items():
            yield (
                f"{listing(sources, 3)} may include an edited file, and nothing is proved for {compiler}. "
                "Build with it before you commit"
            )

    def untried_readers(self) -> dict[str, list[str]]:
        """By compiler, the skipped sources that may read an edited file."""
        readers: dict[str, list[str]] = {}
        for entry in self._skipped:
            if any(self._rules.includes.may_read(entry, file) for file in self.loop.result.contents):
                names = readers.setdefault(os.path.basename(entry.compiler), [])
                if (name := self._sources.name(entry.file)) not in names:
                    names.append(name)
        return readers

    def _rejected_attributes(self) -> list[Change]:
        return list(filter(inserted_by, [*self._macros.rejected, *tally.rejected_elsewhere(self.loop)]))

    def _changed_files(self) -> set[str]:
        return self._sources.changed(self.runner.reads).union(self._session.changed_files())

    def _survey_steps(self) -> Iterator[list[LaneUnit]]:
        """Ever longer lists of units, the last of them with all."""
        units = self._with_sites
        has_other_compilers = len({lane.compiler for lane in self.runner.lanes}) > 1 or self._skipped
        first_lane = sum(unit.lane is units[0].lane for unit in units)
        pauses = (*_PAUSES, first_lane) if has_other_compilers and not self._macro_header else ()
        for size in sorted({*pauses, len(units)}):
            yield units[:size]

    def _needs_only_a_macro(self, trials: Sequence[Trial]) -> bool:
        """Whether each named flag has sites here, and every one of their edits needs a macro."""
        if self._macro_header:
            return False
        rejected: set[str] = set()
        has_other_edits = False
        for trial in trials:
            for site in trial.sites:
                if site.has_own_fixit and self.scope.holds(site, trial.unit.lane):
                    has_attribute = any("[[" in edit.text for fixit in site.fixits for edit in fixit.edits)
                    if has_attribute and self.offers.needs_macro(trial, site):
                        rejected.add(site.label)
                    else:
                        has_other_edits = True
        groups = rejected.union(*map(catalogue().ancestors, rejected))
        return bool(self.scope.named) and self.scope.named <= groups and not has_other_edits
