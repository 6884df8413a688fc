"""The flags that one lane's build silences, and how to compile as if it did not.

A build can silence a flag with a -Wno-x option, a line of a generated header, or a section of a generated
mapping file. `prune` takes all three for one suppression of that flag.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from warnbudget.budget.configs import BudgetConfigs
from warnbudget.budget.model import SILENCE
from warnbudget.compile.command.arguments import parse_arguments
from warnbudget.compile.command.rewrite import CompileOverrides
from warnbudget.experiment.experiment import Outcomes
from warnbudget.experiment.lane import LaneUnit
from warnbudget.support.files import is_generated
from warnbudget.suppressions.formats import mappings, pragma
from warnbudget.suppressions.plan import make_plan
from warnbudget.suppressions.prune.baseline import LaneBaseline
from warnbudget.suppressions.unsuppressed import silenced_by, silencing_options


class SilencedFlags:
    def __init__(self, baseline: LaneBaseline, is_searched: Callable[[str], bool]) -> None:
        self._lane, self._budget = baseline.lane, baseline.budget
        entries = self._budget.suppress
        # For each flag, its -Wno-x options as the commands spell them.
        self.options = silencing_options(self._lane.entries)
        paths = filter(Path.is_file, map(Path, baseline.reads if entries else ()))
        self._generated = {
            str(path): path.read_text("utf-8-sig", "replace") for path in paths if is_generated(path)
        }
        self._in_generated = {
            flag
            for text in self._generated.values()
            for flag in (*pragma.silenced_in(text), *mappings.flags_in(text))
            if flag in entries and entries[flag].mode == SILENCE
        }
        # The flags that a config file, a wrapper or the environment silences. We cannot take those away.
        self.out_of_reach = _silenced_outside_the_commands(baseline.outcomes)
        # The flags to take away. With --flag, the others stay in place.
        self.searched = set(filter(is_searched, {*self.options, *self._in_generated}))

    def applies_to(self, flag: str, unit: LaneUnit) -> bool:
        return flag in self._in_generated or not self.options[flag].isdisjoint(unit.entry.arguments)

    def overrides_without(self, flags: Collection[str]) -> CompileOverrides:
        """How to compile the lane as if nothing silenced these flags."""
        overrides, contents = self._lane.overrides, dict(self._lane.overrides.contents)
        if not self._in_generated.isdisjoint(flags):
            for path, text in self._generated.items():
                edit = self._mappings_without if mappings.flags_in(text) else pragma.without
                contents[path] = edit(text, flags).encode()
        without = overrides.without.union(*(self.options.get(flag, ()) for flag in flags))
        return replace(overrides, without=without, contents=contents)

    def _mappings_without(self, text: str, flags: Collection[str]) -> str:
        """A child's section repeats its parent's paths, so the sections are made again and not only cut."""
        present = mappings.flags_in(text)
        entries = {flag: entry for flag, entry in self._budget.suppress.items() if flag not in flags}
        plan = make_plan(BudgetConfigs.of(replace(self._budget, suppress=entries)))
        sections = mappings.sections(plan, self._in_generated & present & entries.keys())
        return "".join(section.text for section in sections if section.flag in present) or "\n"


def _silenced_outside_the_commands(outcomes: Outcomes) -> set[str]:
    """A unit's result has the warning options that the driver really passes on."""
    added: set[str] = set()
    for unit, outcome in outcomes.items():
        for result in outcome.without_sites.results:
            in_effect = (argument.option for argument in parse_arguments(result.options or ()))
            added |= set(in_effect).difference(unit.entry.arguments)
    return set(silenced_by(added))
