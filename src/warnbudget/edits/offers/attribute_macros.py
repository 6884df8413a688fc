"""An attribute that one compiler asks for and another rejects, such as `[[clang::lifetimebound]]` on gcc.

With --macro-in, edits use a macro that is empty where the attribute is unknown. Without it, one compile on
each other lane shows whether a macro is needed, before a whole cascade of edits is built on the attribute.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from warnbudget.compile.command.database import Entry
from warnbudget.edits.drafts.change import Change
from warnbudget.edits.proof import safety
from warnbudget.edits.proof.blame import in_own_text
from warnbudget.edits.proof.safety import EditSafety, Harm, Harms
from warnbudget.edits.proof.trial import Trial, TrialRunner
from warnbudget.edits.reasons import Reason, Why
from warnbudget.edits.writers.attributes import Macro, definition_in, inserted_by, macros_for
from warnbudget.experiment.lane import Lane, LaneUnit
from warnbudget.source.c_headers import is_offered_to_c
from warnbudget.source.splice import Splice
from warnbudget.support.paths import is_source


class AttributeMacros:
    def __init__(
        self,
        runner: TrialRunner,
        rules: EditSafety,
        header: str | None,
        skipped: Sequence[Entry],
        notify: Callable[[str], None],
    ) -> None:
        """`header` is that of --macro-in. `skipped` are the compiles that we cannot run, such as nvcc's."""
        self._runner, self._rules, self._sources = runner, rules, runner.sources
        self._header, self._skipped, self._notify = header, skipped, notify
        self._units = {(unit.lane, unit.name): unit for unit in runner.experiment.units}
        self._probed: dict[tuple[Lane, str], Reason | None] = {}
        # The changes that were refused for want of a macro.
        self.rejected: set[Change] = set()
        # The macros of `header` that edits use, each with the splices that define it if it is new.
        self._in_header: dict[Macro, tuple[Splice, ...]] = {}

    def portable(self, change: Change, trial: Trial) -> Change | Reason:
        """The change in a form that every lane may accept, or why one of them will not."""
        if self._header:
            return self._with_macros(change, self._header)
        for attribute in inserted_by(change):
            if reason := self._rejection(attribute, change, trial):
                if not self.rejected:
                    self._notify(
                        f"[[{attribute}]] needs a macro, as {reason.sentence}. To have it defined and used "
                        "in one run, add --macro-in HEADER, with a header that every file includes"
                    )
                self.rejected.add(change)
                return reason
        return change

    def explained(self, change: Change, reason: Reason) -> Reason:
        """An edit with the macro fails to compile where the header is included too late."""
        if reason.kind is Why.DOES_NOT_COMPILE and self._macros_in(change):
            return self._not_visible(change.splices[0].path)
        return reason

    def best_header(self, changes: Iterable[Change]) -> str | None:
        """A header to suggest for --macro-in: the one that most of these changes' files include."""
        includes, sources = self._rules.includes, self._sources
        files = {sources.file(change.splices[0].path) for change in changes}
        reaches = Counter(
            header
            for file in files
            for header in includes.included_by(file)
            if not is_source(header) and self._is_read_with(header, file) and not sources.refusal(header)
        )
        # Of equals, the most basic one: it includes the fewest others.
        ranked = sorted(
            reaches, key=lambda header: (-reaches[header], len(includes.included_by(header)), header)
        )
        return sources.name(ranked[0]) if ranked else None

    def _is_read_with(self, header: str, file: str) -> bool:
        """Whether each unit that reads the file reads the header too. Both are real paths."""
        return all(header in trial.reads for trial in self._runner.first.values() if file in trial.reads)

    # With --macro-in.

    def _with_macros(self, change: Change, header: str) -> Change | Reason:
        splices = change.splices
        for macro in macros_for([change], self._sources.root.name, self._sources.text(header)):
            # A standard attribute, such as [[fallthrough]], needs no macro.
            if "::" in macro.attribute:
                old, new = f"[[{macro.attribute}]]".encode(), self._defined(macro, header).name.encode()
                splices = tuple(splice._replace(text=splice.text.replace(old, new)) for splice in splices)
        change = change._replace(splices=splices)
        # Once the macro is defined, clang suggests it by itself. Those edits need the definition too.
        if not (macros := self._macros_in(change)):
            return change
        for splice in splices:
            if not self._is_read_with(self._sources.file(header), self._sources.file(splice.path)):
                return self._not_visible(splice.path)
        return change._replace(shared=tuple(splice for macro in macros for splice in self._in_header[macro]))

    def _defined(self, macro: Macro, header: str) -> Macro:
        """The header's own macro for the attribute, or else `macro`."""
        file = self._sources.text(header)
        names = (own.name for own in file.macros if own.body == f"[[{macro.attribute}]]")
        macro = macro._replace(name=next(names, macro.name))
        if macro not in self._in_header:
            fixit = definition_in(file, [macro])
            definition = fixit and self._runner.untouched.change_for(fixit.edits)
            self._in_header[macro] = definition.splices if definition else ()
        return macro

    def _macros_in(self, change: Change) -> list[Macro]:
        words = {word for splice in change.splices for word in re.findall(rb"\w+", splice.text)}
        return [macro for macro in self._in_header if macro.name.encode() in words]

    def _not_visible(self, path: str) -> Reason:
        return Reason(Why.MACRO_NOT_VISIBLE, f"{self._header} is not included before this place", path)

    # Without it.

    def _rejection(self, attribute: str, change: Change, trial: Trial) -> Reason | None:
        """Why some build needs a macro for the attribute. With None, the trials may still find one."""
        file = self._sources.file(change.splices[0].path)
        if any(is_offered_to_c(self._sources.text(splice.path), splice.start) for splice in change.splices):
            return Reason(Why.UNSAFE_TEXT, "the header is also for C", change.splices[0].path)
        for entry in self._skipped if "::" in attribute else ():
            if self._rules.includes.may_read(entry, file):
                sentence = f"{entry.compiler.rpartition('/')[2]} may read the file, and we cannot try it"
                return Reason(Why.NOT_EDITABLE, sentence, self._sources.name(entry.file))
        for lane in self._runner.lanes:
            unit = self._units.get((lane, trial.unit.name))
            if unit and lane.compiler != trial.unit.lane.compiler:
                if (lane, attribute) not in self._probed:
                    self._probed[lane, attribute] = self._probe(unit, change, trial)
                first = self._runner.first.get(unit)
                is_spared = unit in self._runner.failed or (first and file not in first.reads)
                if (reason := self._probed[lane, attribute]) and not is_spared:
                    return reason
        return None

    def _probe(self, unit: LaneUnit, change: Change, trial: Trial) -> Reason | None:
        """Compile one use of the attribute. We keep only "unknown attribute", which holds for every use."""
        self._runner.survey([unit])
        if unit in self._runner.failed:
            return None
        [probe] = self._runner.run([unit], trial.draft.plus([change]), with_code=False)
        harms: Harms = {
            site: Harm(reason, probe.draft.origin(site, unit.lane.compiler, probe.reads))
            for site in probe.new
            if (reason := safety.new_site(probe, site)).is_unknown_syntax
        }
        return in_own_text(probe, harms).get(change)
